"""Measure the gaps between words, and cut lines and words into parts."""

import re
from itertools import pairwise

from msgspec.structs import replace

from analysis.text import thresholds as th
from analysis.text.geometry import split_runs
from ocr.page import Box, Line, Word

LEADER = r"_{2,}|[.·]{4,}|^\.\.+(?=\d)|-{3,}|-[-~]$|…{2,}|(?<=\w)\.{3}$"
# Matches a leader, or the point after a label's colon, but not in a time or a web address.
_JOINT = re.compile(rf"({LEADER})|(?<=[^\W\d_][^\W\d]:|\w[.#]:)(?=[^/\\:])|(?<=：)")

WordKey = tuple[str, Box]


def word_key(word: Word) -> WordKey:
    """A key that identifies a word, also after its page has been stored and loaded."""
    return word.text, word.box


def gap(before: Word, after: Word) -> float:
    """The space in points between two words of a line, in any writing direction."""
    first, second = before.box, after.box
    if before.turn % 180:
        return max(second.top - first.bottom, first.top - second.bottom)
    return max(second.left - first.right, first.left - second.right)


def runs(line: Line) -> list[Line]:
    """Cut the line at its wide gaps. The even spaces of a justified line are not gaps."""
    words = line.words
    gaps = [gap(before, after) / (before.size or 1) for before, after in pairwise(words)]
    wide = th.WIDE_GAP
    if len(gaps) >= 2 and max(gaps) < min(th.MAX_JUSTIFIED_GAP, th.EVEN_GAP_RATIO * min(gaps)):
        is_prose = sum(word.text.islower() for word in words) >= 2
        wide = th.MAX_JUSTIFIED_GAP if is_prose else wide
    cut = split_runs(words, lambda run, word: gap(run[-1], word) / (run[-1].size or 1) > wide)
    return [Line(run) for run in cut]


def split_word(word: Word) -> list[Word]:
    """Split a word such as `Date:3/4/21` or `Name____Ann`, and share its box among the parts."""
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
