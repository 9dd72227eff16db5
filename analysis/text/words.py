"""Measure the gaps between words, and cut lines and words into parts."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec.structs import replace

from analysis.text import thresholds as th
from analysis.text.geometry import split_runs
from ocr.page import Box, Line, Page, Word

LEADER = r"_{2,}|[.·]{4,}|^\.\.+(?=\d)|-{3,}|-[-~]$|…{2,}|(?<=\w)\.{3}$"
# Matches a leader, or the point after a label's colon, but not in a time or a web address.
_JOINT = re.compile(rf"({LEADER})|(?<=[^\W\d_][^\W\d]:|\w[.#]:)(?=[^/\\:])|(?<=：)")

_LEADING_GROUP = re.compile(r"[-−–+($€£]{0,2}\d{1,3}")
_DIGIT_GROUP = re.compile(r"\d{3}(?:[.,]\d{1,2})?[-)€]?")
STRUCK = re.compile("~~(.+?)~~")  # struck-out text, as `marked_text` writes it

WordKey = tuple[str, Box]


_is_struck = attrgetter("struck")


def word_key(word: Word) -> WordKey:
    """A key that identifies a word, also after its page has been stored and loaded."""
    return word.text, word.box


def marked_text(words: Iterable[Word]) -> str:
    """The words, with each struck-out run between double tildes, as in Markdown."""
    parts = (
        (struck, " ".join([w.text for w in run])) for struck, run in groupby(words, _is_struck)
    )
    return " ".join([f"~~{text}~~" if struck else text for struck, text in parts])


def watermarks(page: Page) -> list[Line]:
    """The page's watermarks and stamps. Text that is repeated as a pattern comes once."""
    return list({line.text: line for line in page.watermarks}.values())


def unread_boxes(page: Page) -> list[Box]:
    """The places where the page has text that could not be read."""
    return [box for each in page.warnings if each.code == "unread_text" for box in each.boxes]


def gap(before: Word, after: Word) -> float:
    """The space in points between two words of a line, in any writing direction."""
    first, second = before.box, after.box
    if before.turn % 180:
        return max(second.top - first.bottom, first.top - second.bottom)
    return max(second.left - first.right, first.left - second.right)


def are_one_number(before: Word, after: Word) -> bool:
    """Whether two words are the digit groups of 1 240,00."""
    if not (_LEADING_GROUP.fullmatch(before.text) and _DIGIT_GROUP.fullmatch(after.text)):
        return False
    return gap(before, after) < th.MAX_GROUP_GAP * after.size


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
