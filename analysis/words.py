"""Small things that forms, layout and blocks all do with the words of a line."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from ocr.page import Box, Line, Word

WIDE_GAP = 1.0  # in type sizes
WIDEST_JUSTIFIED_GAP = 2.0
LEADER = r"_{2,}|[.·]{4,}|^\.\.+(?=\d)|-{3,}|-[-~]$|…{2,}|(?<=\w)\.{3}$"
# A leader, or the place after a label's colon: not that of a time, a ratio or a web address.
_JOINT = re.compile(rf"({LEADER})|(?<=[^\W\d_][^\W\d]:|\w[.#]:)(?=[^/\\:])|(?<=：)")

WordKey = tuple[str, Box]


def identity(word: Word) -> WordKey:
    """What tells one word from another, also once a page has been stored and loaded."""
    return word.text, word.box


def gap(before: Word, after: Word) -> float:
    """The white between two words of a line, whichever way it runs."""
    first, second = before.box, after.box
    if before.turn % 180:
        return max(second.top - first.bottom, first.top - second.bottom)
    return max(second.left - first.right, first.left - second.right)


def runs(line: Line) -> Iterator[Line]:
    """The line cut at its wide gaps. The even spaces of a justified line are not gaps."""
    words = line.words
    gaps = [gap(before, after) / (before.size or 1) for before, after in pairwise(words)]
    wide = WIDE_GAP
    if len(gaps) >= 2 and max(gaps) < min(WIDEST_JUSTIFIED_GAP, 1.4 * min(gaps)):
        is_prose = sum(word.text.islower() for word in words) >= 2
        wide = WIDEST_JUSTIFIED_GAP if is_prose else wide
    cuts = [index for index, width in enumerate(gaps, 1) if width > wide]
    for start, stop in pairwise([0, *cuts, len(words)]):
        yield Line(words[start:stop])


def unglued(word: Word) -> list[Word]:
    """The parts of a word such as `Date:3/4/21` or `Name____Ann`, each with a share of the box."""
    if word.text.isalnum() or word.turn:
        return [word]
    texts = [text for text in _JOINT.split(word.text) if text]
    if len(texts) < 2:
        return [word]
    left, top, _, bottom = word.box
    parts = []
    for text in texts:
        right = left + word.box.width * len(text) / len(word.text)
        parts.append(replace(word, text=text, box=Box(left, top, right, bottom)))
        left = right
    return parts
