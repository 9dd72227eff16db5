"""Words grouped into phrases, the pieces that cells are made of, and phrases into strips."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from analysis.tables import wording
from analysis.tables.model import CHECKED, UNCHECKED
from analysis.tables.rulings import Rulings
from ocr.page import Box, Mark, Page, Word

# Distances are in ems unless they say otherwise.
WIDEST_SPACE = 0.75
WIDEST_SPACE_IN_LETTERS = 1.7  # typewriter spaces are as wide as a letter
WIDEST_SPACE_IN_NUMBER = 0.45
SAME_LINE = 0.42
SHORTEST_LEADER = 4  # dots; up to three stand for a missing value

_WHOLE_NUMBER = re.compile(r"[-−($]*\d+(?:[.,]\d+)+\)?%?")
_LEADER_CHARACTERS = ".…_-=·"


class MarkWord(Word, kw_only=True):
    """A checkbox, standing among the words so that it fills a cell as they do."""

    mark: Mark


class Phrase:
    """Words on one line with no more than a space between them, from left to right."""

    __slots__ = ("bottom", "first", "last", "left", "right", "size", "text", "top", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].box.left, words[-1].box.right
        # The longest word, since a footnote sign or a dash says little about the line.
        body = max(words, key=lambda word: len(word.text))
        self.top, self.bottom, self.size = body.box.top, body.box.bottom, body.size
        self.text = " ".join([word.text for word in words])
        self.first = self.last = 0  # the columns that it covers, once they are known

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def bold(self) -> bool:
        return self.words[0].bold

    def aligns_with(self, other: "Phrase") -> bool:
        slack = self.size / 2
        return (
            abs(self.left - other.left) < slack
            or abs(self.right - other.right) < slack
            or abs(self.centre - other.centre) < slack
        )


class Strip:
    """The phrases at one height, from left to right. A row of a table is one strip or several."""

    __slots__ = ("bottom", "middle", "phrases", "size", "top")

    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        by_height = sorted(phrases, key=lambda phrase: phrase.bottom - phrase.top)
        typical = by_height[len(phrases) // 2]
        self.top, self.bottom = typical.top, typical.bottom
        self.middle, self.size = typical.middle, typical.size

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def bold(self) -> bool:
        return all(phrase.bold for phrase in self.phrases)


def page_phrases(page: Page, plumb: Rulings) -> list[Phrase]:
    phrases = []
    for line in page.lines:
        words = sorted((word for word in line.words if not word.turn), key=lambda w: w.box.left)
        phrases += _cut(_without_leaders(words), plumb)
        phrases += [Phrase([word]) for word in line.words if word.turn]
    for mark in page.marks:
        sign = CHECKED if mark.checked else UNCHECKED
        phrases.append(Phrase([MarkWord(sign, mark.box, mark.box.height, mark=mark)]))
    return phrases


def to_strips(phrases: Iterable[Phrase], plumb: Rulings) -> list[Strip]:
    groups: list[list[Phrase]] = []
    middle = size = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if groups and phrase.middle - middle <= SAME_LINE * max(size, phrase.size):
            groups[-1].append(phrase)
            middle += (phrase.middle - middle) / len(groups[-1])
        else:
            groups.append([phrase])
            middle, size = phrase.middle, phrase.size
    return [Strip(_mended(sorted(group, key=lambda p: p.left), plumb)) for group in groups]


def phrases_of(strips: Iterable[Strip]) -> list[Phrase]:
    return [phrase for strip in strips for phrase in strip.phrases]


def box_around(phrases: Iterable[Phrase]) -> Box:
    return Box.around(Box(p.left, p.top, p.right, p.bottom) for p in phrases)


def _without_leaders(words: list[Word]) -> list[Word]:
    """Drop the rows of dots or dashes that only guide the eye."""
    kept = []
    for is_filler, group in groupby(words, lambda word: not word.text.strip(_LEADER_CHARACTERS)):
        run = list(group)
        if not (is_filler and _is_leader(run)):
            kept += run
    return kept


def _is_leader(run: list[Word]) -> bool:
    if any(len(word.text) >= SHORTEST_LEADER for word in run):
        return True
    close = sum(after.box.left - word.box.right < word.size for word, after in pairwise(run))
    return close >= SHORTEST_LEADER - 2


def _cut(words: list[Word], plumb: Rulings) -> Iterator[Phrase]:
    start = 0
    for index in range(1, len(words)):
        if _are_apart(words[index - 1], words[index], plumb):
            yield Phrase(words[start:index])
            start = index
    if words:
        yield Phrase(words[start:])


def _are_apart(before: Word, after: Word, plumb: Rulings) -> bool:
    left, top, end, bottom = before.box
    start, _, right, _ = after.box
    gap, size = start - end, max(before.size, after.size)
    if gap > WIDEST_SPACE * size:
        letter = (end - left + right - start) / (len(before.text) + len(after.text))
        if gap > min(WIDEST_SPACE_IN_LETTERS * letter, 1.2 * size):
            return True
    if before.text[-1] in "0123456789)%" and _are_two_numbers(before, after, gap / size):
        return True
    return bool(plumb.all) and plumb.cross(end - 1, start + 1, (top + bottom) / 2)


def _are_two_numbers(before: Word, after: Word, gap: float) -> bool:
    if after.text == "$":
        return wording.is_value(before.text)
    if not _WHOLE_NUMBER.fullmatch(after.text) and not _WHOLE_NUMBER.fullmatch(before.text):
        return False
    if after.text[0] == "(" and before.text[-1] != ")" and gap < WIDEST_SPACE_IN_NUMBER:
        return False  # an estimate and its error
    if _WHOLE_NUMBER.fullmatch(before.text) and _WHOLE_NUMBER.fullmatch(after.text):
        return True
    return gap > WIDEST_SPACE_IN_NUMBER and before.text.isdigit() | after.text.isdigit()


def _mended(phrases: list[Phrase], plumb: Rulings) -> list[Phrase]:
    mended = phrases[:1]
    for phrase in phrases[1:]:
        before = mended[-1]
        if _belong_together(before, phrase) and not plumb.cross(
            before.right - 1, phrase.left + 1, phrase.middle
        ):
            mended[-1] = Phrase(before.words + phrase.words)
        else:
            mended.append(phrase)
    return mended


def _belong_together(before: Phrase, after: Phrase) -> bool:
    """A sign set apart from what it introduces, or pieces that all but touch."""
    gap = (after.left - before.right) / max(before.size, after.size)
    if before.text in wording.CURRENCY_SIGNS:
        return wording.is_value(after.text)
    if before.text in (CHECKED, UNCHECKED):
        return gap < 1.2 and not wording.is_value(after.text)
    if len(before.text) == 1 and wording.is_bullet(before.text):
        return gap < 3 and not wording.is_value(after.text) and len(after.text) > 1
    return gap < 0.15
