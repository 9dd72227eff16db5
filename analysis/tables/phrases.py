"""Words grouped into phrases, the pieces that cells are made of, and phrases into strips."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from analysis import wording
from analysis.geometry import misalignment
from analysis.marks import CHECKED, UNCHECKED, draws_mark, mark_sign, page_marks
from analysis.nearby import Nearby
from analysis.tables.rulings import Rulings
from ocr.page import Box, Mark, Page, Word

# Distances are in ems unless they say otherwise.
WIDEST_SPACE = 0.75
WIDEST_TYPEWRITER_SPACE = 1.2
NARROWEST_GUTTER = 0.45
SAME_LINE = 0.42
SHORTEST_LEADER = 4  # dots; up to three stand for a missing value

_WHOLE_NUMBER = re.compile(r"[-−($]*\d+(?:[.,]\d+)+\)?%?")
_LEADER_CHARACTERS = ".…·_-=+─┌┬┐├┼┤└┴┘"
_TYPED_BORDERS = frozenset("|│")


class MarkWord(Word, kw_only=True):
    """A checkbox, standing among the words so that it fills a cell as they do."""

    mark: Mark
    typed: list[Word]  # the character that draws it or ticks it, if there is one


class Phrase:
    """Words on one line with no more than a space between them, from left to right."""

    __slots__ = ("bottom", "first", "last", "left", "right", "size", "text", "top", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].box.left, words[-1].box.right
        # The longest word, since a footnote sign or a dash says little about the line.
        body = max(words, key=lambda word: len(word.text))
        self.top, self.bottom, self.size = body.box.top, body.box.bottom, max(body.size, 1.0)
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

    def aligns_with(self, other: "Phrase", within: float = 0.5) -> bool:
        return misalignment(self, other) < within * self.size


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
    phrases: list[Phrase] = []
    marks = [
        MarkWord(mark_sign(mark), mark.box, mark.box.height, mark=mark, typed=[])
        for mark in page_marks(page)
    ]
    by_place = Nearby(page, ((mark.box, mark) for mark in marks))
    for line in page.lines:
        words = [word for word in line.words if not word.turn]
        if marks:
            words = [word for word in words if not _is_taken_by_mark(word, by_place)]
        words.sort(key=lambda word: word.box.left)
        phrases += _cut(_without_leaders(_without_typed_borders(words)), plumb)
        phrases += [Phrase([word]) for word in line.words if word.turn]
    return phrases + [Phrase([mark]) for mark in marks]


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


def _is_taken_by_mark(word: Word, marks: Nearby[MarkWord]) -> bool:
    for mark in marks.at(word.box.centre) if len(word.text) == 1 else ():
        if draws_mark(word, mark.mark):
            mark.typed.append(word)
            return True
    return False


def _without_typed_borders(words: list[Word]) -> list[Word]:
    """Plain-text reports draw their tables with characters."""
    if words and words[0].text in _TYPED_BORDERS and words[-1].text in _TYPED_BORDERS:
        return [word for word in words if word.text not in _TYPED_BORDERS]
    return words


def _without_leaders(words: list[Word]) -> list[Word]:
    """Drop the rows of dots or dashes that only guide the eye."""
    kept = []
    for is_filler, group in groupby(words, lambda word: not word.text.strip(_LEADER_CHARACTERS)):
        run = list(group)
        if not (is_filler and _is_leader(run)):
            kept += run
    return kept


def _is_leader(run: list[Word]) -> bool:
    if any(len(word.text) >= SHORTEST_LEADER and word.text.strip("+") for word in run):
        return True
    close = sum(after.box.left - word.box.right < word.size for word, after in pairwise(run))
    return close >= SHORTEST_LEADER - 2


def _cut(words: list[Word], plumb: Rulings) -> Iterator[Phrase]:
    gaps = [after.box.left - before.box.right for before, after in pairwise(words)]
    space = min((gap / (word.size or 1) for gap, word in zip(gaps, words, strict=False)), default=0)
    start = 0
    justified = _is_justified(words, gaps)
    for index, gap in enumerate(gaps, 1):
        before, after = words[index - 1], words[index]
        if (
            (not justified and _is_wide(gap, space, before, after))
            or _are_two_numbers(before, after, gap)
            or plumb.cross(before.box.right - 1, after.box.left + 1, after.box.centre[1])
        ):
            yield Phrase(words[start:index])
            start = index
    if words:
        yield Phrase(words[start:])


def _is_justified(words: list[Word], gaps: list[float]) -> bool:
    """Whether a line is prose whose spaces were all stretched alike."""
    if len(words) < 4 or max(gaps) > 3 * words[0].size:
        return False
    slack = words[0].size * (0.4 if words[0].scanned else 0.1)
    even = max(gaps) - min(gaps) < slack
    return even and sum(word.text.islower() for word in words) > len(words) / 2


def _is_wide(gap: float, space: float, before: Word, after: Word) -> bool:
    """`space` is the narrowest gap on the line, in ems."""
    size = max(before.size, after.size)
    if gap < NARROWEST_GUTTER * size:
        return False
    if gap > WIDEST_TYPEWRITER_SPACE * size:
        return True
    # A typewriter's space is as wide as a letter, and wider still from ink to ink.
    letter = (before.box.width + after.box.width) / (len(before.text) + len(after.text))
    if gap < (1.7 if before.scanned and space > NARROWEST_GUTTER else 1.25) * letter:
        return False
    if gap > WIDEST_SPACE * size:
        return True
    return gap > 2 * space * size and space > 0.2 and before.text[-1] not in ".,:;?!"


def _are_two_numbers(before: Word, after: Word, gap: float) -> bool:
    """Columns of numbers may be a mere space apart, but so are the groups in 12 500."""
    if before.text[-1] not in "0123456789)%":
        return False
    if after.text == "$":
        return wording.is_value(before.text)
    whole = [bool(_WHOLE_NUMBER.fullmatch(word.text)) for word in (before, after)]
    if gap > NARROWEST_GUTTER * before.size:
        return all(whole) or (any(whole) and (before.text.isdigit() or after.text.isdigit()))
    has_error_in_brackets = after.text[0] == "(" and before.text[-1] != ")"
    return all(whole) and not has_error_in_brackets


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
