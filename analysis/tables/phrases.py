"""Group words into phrases, which cells are made of, and phrases into text lines."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, zip_longest

from analysis.tables import thresholds as th
from analysis.tables.rulings import Rulings
from analysis.text import patterns
from analysis.text.geometry import SpatialIndex, misalignment, split_runs
from analysis.text.marks import CHECKED, UNCHECKED, draws_mark, mark_sign, page_marks
from analysis.text.words import are_one_number
from ocr.page import Box, Mark, Page, Word

_WHOLE_NUMBER = re.compile(r"[-−($]*\d+(?:[.,]\d+)+\)?%?")
_LEADER_CHARACTERS = ".…·_-=+─┌┬┐├┼┤└┴┘"
_DELIMITERS = "()[]{}|√ "
_NUMBER_ENDS = frozenset("0123456789)%=")
_DASHES = frozenset("-–")
_COMPARISONS = frozenset(["<", ">", "≤", "≥", "<=", ">="])
_ENDS_IN_PRICE = re.compile(r"\d[.,]\d\d=?$")
_TYPED_BORDERS = frozenset("|│")


class MarkWord(Word, kw_only=True):
    """A checkbox represented as a word, so that it fills a cell as words do."""

    mark: Mark
    typed: list[Word]  # the character that draws it or ticks it, if there is one


class Phrase:
    """Words on one line with no more than a space between them, from left to right."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = words[0].box.left, words[-1].box.right
        # Measure the longest word, since a footnote sign or a dash has an untypical height.
        body = max(words, key=lambda word: len(word.text))
        self.top, self.bottom, self.size = body.box.top, body.box.bottom, max(body.size, 1.0)
        self.text = " ".join([word.text for word in words])
        self.first = self.last = 0  # the columns that it covers, once they are known
        self.centre, self.middle = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.zone = words[0].zone
        self.width, self.bold = self.right - self.left, words[0].bold

    def move_to(self, box: Box) -> None:
        """Give it another extent than that of its words, for grouping into lines and columns."""
        self.left, self.top, self.right, self.bottom = box
        (self.centre, self.middle), self.width = box.centre, box.width

    def starts_item(self, below: "Phrase") -> bool:
        """Whether it is a quantity and a name, under which the name goes on."""
        if len(self.words) < 2 or not self.words[0].text.isdecimal():
            return False
        return abs(self.words[1].box.left - below.left) < self.size / 2 < below.left - self.left

    def aligns_with(self, other: "Phrase", within: float = 0.5) -> bool:
        return misalignment(self, other) < within * self.size


class TextLine:
    """The phrases at one height, from left to right. A table's row has one or more text lines."""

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


def page_phrases(page: Page, vertical: Rulings) -> list[Phrase]:
    phrases: list[Phrase] = []
    marks = [
        MarkWord(mark_sign(m), m.box, m.box.height, mark=m, typed=[]) for m in page_marks(page)
    ]
    by_place = SpatialIndex(page, ((mark.box, mark) for mark in marks))
    for line in page.lines:
        words = [word for word in line.words if not word.turn]
        if marks:
            words = [word for word in words if not _is_taken_by_mark(word, by_place)]
        words.sort(key=lambda word: word.box.left)
        phrases += _cut(_without_leaders(_without_typed_borders(words)), vertical)
        phrases += [Phrase([word]) for word in line.words if word.turn]
    near = SpatialIndex(page, ((word.box, word) for word in page.words) if marks else ())
    for mark in marks:  # it is in the zone of the nearest word in its row
        x, y = mark.box.centre
        beside = near.touching(Box(0, y, page.width, y))
        mark.zone = min(beside, key=lambda word: abs(word.box.left - x), default=mark).zone
    _level_delimiters(phrases)
    return phrases + [Phrase([mark]) for mark in marks]


def to_lines(phrases: Iterable[Phrase], vertical: Rulings) -> list[TextLine]:
    groups: list[list[Phrase]] = []
    middle = size = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        if groups and phrase.middle - middle <= th.SAME_LINE * max(size, phrase.size):
            groups[-1].append(phrase)
            middle += (phrase.middle - middle) / len(groups[-1])
        else:
            groups.append([phrase])
            middle, size = phrase.middle, phrase.size
    rows = (sorted(group, key=lambda phrase: phrase.left) for group in _with_offset_joined(groups))
    return [TextLine(_merge_adjacent(row, vertical)) for row in rows]


def _with_offset_joined(groups: list[list[Phrase]]) -> Iterator[list[Phrase]]:
    """Join a label and its numbers that are set half a line apart, with no other line as near."""

    def is_clear(run: list[list[Phrase]], group: list[Phrase]) -> bool:
        return group[0].middle - run[-1][-1].middle >= th.INTERLEAVED * group[0].size

    for run in split_runs(groups, is_clear):
        if len(run) == 2:
            label, numbers = sorted(run, key=lambda group: min(phrase.left for phrase in group))
            is_beside = len(label) == 1 and all(label[0].right < p.left for p in numbers)
            is_close = run[1][0].middle - run[0][0].middle < th.OFFSET_LABEL * label[0].size
            if is_beside and is_close and all(patterns.is_amount(p.text) for p in numbers):
                run = [label + numbers]
        yield from run


def phrases_of(lines: Iterable[TextLine]) -> list[Phrase]:
    return [phrase for line in lines for phrase in line.phrases]


def box_around(phrases: Iterable[Phrase]) -> Box:
    return Box.around(Box(p.left, p.top, p.right, p.bottom) for p in phrases)


def outside(boxes: list[Box], phrases: list[Phrase]) -> list[Phrase]:
    for box in boxes:
        phrases = [p for p in phrases if not box.contains((p.centre, p.middle))]
    return phrases


def _level_delimiters(phrases: list[Phrase]) -> None:
    """Put a formula's large brackets and roots on its line. They hang from a higher baseline."""
    signs = [p for p in phrases if p.words[0].drawn >= 0 and not p.text.strip(_DELIMITERS)]
    if not signs:
        return
    others = sorted((p for p in phrases if p.text.strip(_DELIMITERS)), key=_drawn)
    for sign in signs:
        place = bisect(others, _drawn(sign), key=_drawn)
        for beside in others[max(place - 1, 0) : place + 1][::-1]:
            gap = max(sign.left, beside.left) - min(sign.right, beside.right)
            if gap < beside.size and 0 < beside.middle - sign.middle < th.HANGING_SIGN * sign.size:
                sign.move_to(Box(sign.left, beside.top, sign.right, beside.bottom))
                break


def _drawn(phrase: Phrase) -> int:
    return phrase.words[0].drawn


def _is_taken_by_mark(word: Word, marks: SpatialIndex[MarkWord]) -> bool:
    for mark in marks.at(word.box.centre) if len(word.text) == 1 else ():
        if draws_mark(word, mark.mark):
            mark.typed.append(word)
            return True
    return False


def _without_typed_borders(words: list[Word]) -> list[Word]:
    """Drop the bars with which plain-text reports draw their tables."""
    if words and words[0].text in _TYPED_BORDERS and words[-1].text in _TYPED_BORDERS:
        return [word for word in words if word.text not in _TYPED_BORDERS]
    return words


def _without_leaders(words: list[Word]) -> list[Word]:
    """Drop the rows of dots or dashes that only guide the eye."""
    if all(word.text.strip(_LEADER_CHARACTERS) for word in words):
        return words
    groups = groupby(words, lambda word: not word.text.strip(_LEADER_CHARACTERS))
    runs = ((is_filler, list(group)) for is_filler, group in groups)
    return [word for is_filler, run in runs if not (is_filler and _is_leader(run)) for word in run]


def _is_leader(run: list[Word]) -> bool:
    if any(len(word.text) >= th.MIN_LEADER and word.text.strip("+") for word in run):
        return True
    if len(run) > 1 and all(word.scanned and word.text == "." for word in run):
        return True  # OCR reads only some of its dots
    widest = th.LEADER_GAP if run[0].text == "." else 1
    close = sum(b.box.left - a.box.right < widest * a.size for a, b in pairwise(run))
    return close >= th.MIN_LEADER - 2


def _cut(words: list[Word], vertical: Rulings) -> list[Phrase]:
    gaps = [after.box.left - before.box.right for before, after in pairwise(words)]
    if words and _is_plain(words, gaps, vertical):
        return [Phrase(words)]
    space = min((gap / (word.size or 1) for gap, word in zip(gaps, words, strict=False)), default=0)
    justified = _is_justified(words, gaps)
    following = {id(word): after for word, after in pairwise(words) if len(word.text) == 1}

    def is_break(run: list[Word], after: Word) -> bool:
        before, gap = run[-1], after.box.left - run[-1].box.right
        if vertical.cross(before.box.right - 1, after.box.left + 1, after.box.centre[1]):
            return True
        is_wide = not justified and _is_wide(gap, space, before, after)
        if after.text == "$" and following.get(id(after), after).text.isalpha():
            return is_wide  # "2022 $ million"
        apart = is_wide or _are_two_numbers(before, after, gap)
        if after.text in _DASHES and _is_range(before, after, following.get(id(after))):
            return False
        return (apart or _ends_with_price(before, after, gap)) and not are_one_number(before, after)

    return [Phrase(run) for run in split_runs(words, is_break)]


def _is_plain(words: list[Word], gaps: list[float], vertical: Rulings) -> bool:
    """A quick test for most lines of prose: no wide gap, rule or number's end can part them."""
    if max(gaps, default=0) >= th.MIN_GUTTER * min([word.size for word in words]):
        return False
    if vertical.between(words[0].box.left - 1, max([word.box.right for word in words]) + 1):
        return False
    return _NUMBER_ENDS.isdisjoint([word.text[-1] for word in words[:-1]])


def _is_range(low: Word, dash: Word, high: Word | None) -> bool:
    """Whether a dash stands evenly between two numbers, as in 3.5 - 5.2, and so is no minus."""
    if not (high and low.text[-1].isdecimal() and high.text[0].isdecimal()):
        return False
    before, after = dash.box.left - low.box.right, high.box.left - dash.box.right
    is_close = max(before, after) < th.MAX_TYPEWRITER_SPACE * high.size
    return is_close and low.scanned and before < after + th.MIN_GUTTER * high.size


def _ends_with_price(before: Word, after: Word, gap: float) -> bool:
    """Whether a price is followed by another, as in `2x1,99= 3,98`, or by the next cell's words."""
    if not _ENDS_IN_PRICE.search(before.text):
        return False
    if after.text[0].isdecimal():
        return patterns.is_price(after.text)
    is_word = after.text[:3].isalpha() and after.text[0].isupper() and len(after.text) > 2
    return is_word and gap > th.MIN_GUTTER * after.size and not patterns.is_currency(after.text)


def _is_justified(words: list[Word], gaps: list[float]) -> bool:
    """Whether a line is prose whose spaces were all stretched alike."""
    if len(words) < th.MIN_JUSTIFIED_WORDS or max(gaps) > th.MAX_STRETCHED_SPACE * words[0].size:
        return False
    slack = words[0].size * (th.SCAN_EVEN_GAPS if words[0].scanned else th.EVEN_GAPS)
    even = max(gaps) - min(gaps) < slack
    return even and sum(word.text.islower() for word in words) > len(words) / 2


def _is_wide(gap: float, space: float, before: Word, after: Word) -> bool:
    """Whether a gap separates two cells. `space` is the narrowest gap on the line, in ems."""
    size = max(before.size, after.size)
    if gap < th.MIN_GUTTER * size:
        return False
    if gap > th.MAX_TYPEWRITER_SPACE * size:
        return True
    # A typewriter's space is as wide as a letter, and wider on a scan, where boxes hug the ink.
    letter = (before.box.width + after.box.width) / (len(before.text) + len(after.text))
    is_loose = before.scanned and space > th.MIN_GUTTER
    if gap < (th.SCAN_LETTER_GAP if is_loose else th.LETTER_GAP) * letter:
        return False
    if gap > th.MAX_SPACE * size:
        return True
    return gap > 2 * space * size and space > th.MIN_SPACE and before.text[-1] not in ".,:;?!"


def _are_two_numbers(before: Word, after: Word, gap: float) -> bool:
    """Columns of numbers may be a mere space apart, but so are the groups in 12 500."""
    if before.text[-1] not in "0123456789)%":
        return False
    if after.text == "$":
        return patterns.is_value(before.text) or before.text in ("%", ")", ")%", "%)")
    whole = [bool(_WHOLE_NUMBER.fullmatch(word.text)) for word in (before, after)]
    if gap > th.MIN_GUTTER * before.size:
        return all(whole) or (any(whole) and (before.text.isdigit() or after.text.isdigit()))
    has_error_in_brackets = after.text[0] == "(" and before.text[-1] != ")"
    return all(whole) and not has_error_in_brackets


def _merge_adjacent(phrases: list[Phrase], vertical: Rulings) -> list[Phrase]:
    merged = phrases[:1]
    for phrase, following in zip_longest(phrases[1:], phrases[2:]):
        before = merged[-1]
        is_suffix = _is_suffix(before, phrase, following)
        together = is_suffix or _belong_together(before, phrase)
        # Accounts give each sign a cell of its own.
        is_sign = is_suffix and phrase.left - before.right < th.CLOSE_SUFFIX * before.size
        is_sign = is_sign or before.text in patterns.CURRENCY_SIGNS
        if together and (
            is_sign or not vertical.cross(before.right - 1, phrase.left + 1, phrase.middle)
        ):
            merged[-1] = Phrase(before.words + phrase.words)
        else:
            merged.append(phrase)
    return merged


def _is_suffix(amount: Phrase, sign: Phrase, following: Phrase | None) -> bool:
    """Whether a sign set apart ends the amount before it: a percent, bracket or currency."""
    if len(sign.text) > 2 or not amount.text[-1].isdecimal() or not patterns.is_amount(amount.text):
        return False
    if sign.left - amount.right > th.SUFFIX_GAP * amount.size:
        return False
    if sign.text in patterns.CURRENCY_SIGNS:
        leads = following and patterns.is_value(following.text) and amount.text[-3:-2] != ","
        return not leads and amount.text[0] not in patterns.CURRENCY_SIGNS
    return sign.text in ("%", "%)") or (sign.text in (")", ")%") and "(" in amount.text)


def _belong_together(before: Phrase, after: Phrase) -> bool:
    """Whether a sign, checkbox or bullet introduces the next phrase, or they touch."""
    gap = (after.left - before.right) / max(before.size, after.size)
    if before.text.lstrip("-−(") in patterns.CURRENCY_SIGNS:
        return patterns.is_value(after.text)
    if before.words[-1].text in _COMPARISONS and after.text[0].isdecimal():
        return gap < th.SUFFIX_GAP
    if before.text in (CHECKED, UNCHECKED):
        return gap < th.CHECKBOX_GAP and not patterns.is_value(after.text)
    if len(before.text) == 1 and patterns.is_bullet(before.text):
        return gap < th.BULLET_GAP and not patterns.is_value(after.text) and len(after.text) > 1
    return gap < th.TOUCHING
