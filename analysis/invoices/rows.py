"""A page as rows of text, in which a pattern's match can be traced back to its place."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from analysis.invoices import thresholds as th
from analysis.invoices.dates import PrintedDate, find_dates
from analysis.invoices.folding import fold
from analysis.invoices.record import Value
from analysis.invoices.terms import Concepts, Term, concepts_of, find_terms
from analysis.text.geometry import output_box
from analysis.text.words import are_one_number
from ocr.page import Box, Line, Page, Word

WIDE_GAP, GROUP_GAP = "\t", "\u00a0"  # between phrases; between the digit groups of 1 240,00
_PHRASE = re.compile(r"[^\t]+")
_MAIL_HEADER = re.compile(r"(?:From|Reply-To|To|Cc|Bcc|Date|Subject|Attachments):")
_DIGITS = re.compile(r"\d")


class Row:
    """The words on one baseline, across all of the page's columns."""

    def __init__(self, page: Page, words: list[Word], above: "Row | None") -> None:
        self.page, self.words, self.above = page, words, above
        self.below: Row | None = None
        self.position: tuple[int, int] = page.number, above.position[1] + 1 if above else 0
        self.box = Line(words).box
        self.is_scanned = any(word.scanned for word in words)
        self.text, self._starts = "", []
        for index, word in enumerate(words):
            self.text += _separator(words[index - 1], word) if index else ""
            self._starts.append(len(self.text))
            self.text += word.text
        self.folded = fold(self.text)

    @cached_property
    def terms(self) -> list[Term]:
        return find_terms(self.folded, self.is_scanned)

    @cached_property
    def concepts(self) -> Concepts:
        return concepts_of(self.terms)

    @cached_property
    def phrases(self) -> list["Span"]:
        return [Span(self, *match.span()) for match in _PHRASE.finditer(self.text)]

    @cached_property
    def dates(self) -> list[PrintedDate]:
        return find_dates(self.folded) if len(_DIGITS.findall(self.text)) > 2 else []

    @cached_property
    def is_mail_header(self) -> bool:
        """Whether it is one of the lines, such as "To:", that are set above an e-mail's text."""
        part = self.page.part
        if part is None or part.message != part.number:
            return False
        return bool(_MAIL_HEADER.match(self.text)) and (not self.above or self.above.is_mail_header)

    def find(self, pattern: re.Pattern[str], group: int | str = 0) -> list["Span"]:
        return [Span(self, *match.span(group)) for match in pattern.finditer(self.text)]

    def words_between(self, start: int, end: int) -> Iterator[tuple[int, Word]]:
        """The words that these characters touch, each with the position of its first character."""
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, max(start, end - 1)))
        return zip(self._starts[first : last + 1], self.words[first : last + 1], strict=True)

    def upwards(self, count: int) -> Iterator["Row"]:
        row = self
        while row.above and (count := count - 1) >= 0:
            yield (row := row.above)

    def downwards(self, count: int) -> Iterator["Row"]:
        row = self
        while row.below and (count := count - 1) >= 0:
            yield (row := row.below)


@dataclass(unsafe_hash=True)
class Span:
    """Some consecutive characters of a row."""

    row: Row = field(repr=False)
    start: int
    end: int

    @cached_property
    def text(self) -> str:
        return " ".join(self.row.text[self.start : self.end].split())

    @cached_property
    def words(self) -> list[Word]:
        return [word for _, word in self.row.words_between(self.start, self.end)]

    @cached_property
    def box(self) -> Box:
        boxes = []
        for start, word in self.row.words_between(self.start, self.end):
            left, top, _, bottom = word.box
            step = word.box.width / len(word.text)
            first, last = max(self.start - start, 0), min(self.end - start, len(word.text))
            boxes.append(Box(left + first * step, top, left + last * step, bottom))
        return boxes[0] if len(boxes) == 1 else Box.around(boxes)

    @property
    def confidence(self) -> float:
        return min(word.confidence for word in self.words)

    @cached_property
    def terms(self) -> list[Term]:
        return [term for term in self.row.terms if self.start <= term.start < self.end]

    @cached_property
    def concepts(self) -> Concepts:
        return concepts_of(self.terms)

    @property
    def unknown_words(self) -> int:
        return sum("unknown" in term.concepts for term in self.terms)

    @property
    def has_digit(self) -> bool:
        return bool(_DIGITS.search(self.row.text, self.start, self.end))

    @cached_property
    def phrase(self) -> "Span":
        return next(each for each in self.row.phrases if self.start <= each.end)

    def overlaps(self, other: "Span | PrintedDate") -> bool:
        return self.start < other.end and other.start < self.end

    def stripped(self, characters: str = " \t:") -> "Span":
        text = self.row.text[self.start : self.end]
        start = self.start + len(text) - len(text.lstrip(characters))
        return Span(self.row, start, max(start, self.start + len(text.rstrip(characters))))

    def label_before(self, limit: int = 0) -> "Span | None":
        """The last few words before it, from one phrase and from no further left than `limit`."""
        terms = [term for term in self.row.terms if limit <= term.start and term.end <= self.start]
        if not terms:
            return None
        phrase_start = self.row.text.rfind(WIDE_GAP, 0, terms[-1].start)
        kept = [term for term in terms[-th.MAX_LABEL_WORDS :] if term.start > phrase_start]
        return Span(self.row, kept[0].start, kept[-1].end)

    def in_column(self, rows: Iterator[Row], max_gap: float = th.MAX_LINE_GAP) -> Iterator["Span"]:
        """The phrases of those rows that are in line with it, until there is a vertical gap."""
        last = self.box
        left, _, right, _ = last
        for row in rows:
            if -row.box.y_overlap(last) > max_gap * self.box.height:
                return
            found = [
                each for each in row.phrases if each.box.left < right and left < each.box.right
            ]
            if found:
                phrase = max(found, key=lambda each: each.box.x_overlap(self.box))
                last = phrase.box
                yield phrase

    def label_above(self) -> "Span | None":
        above = next(self.in_column(self.row.upwards(th.MAX_ROWS_TO_LABEL)), None)
        return above if above and above.terms and not above.has_digit else None

    def to_value(self, value: str, label: "Span | None" = None) -> Value:
        page = self.row.page
        return Value(
            value,
            self.text,
            page.number,
            output_box(page, self.box),
            round(self.confidence, 3),
            label=label.text if label else None,
            label_box=output_box(page, label.box) if label else None,
        )


def joined_value(spans: list[Span], separator: str, label: Span | None = None) -> Value:
    """The value of text that runs over several rows of one page."""
    value = spans[0].to_value(separator.join(span.text for span in spans), label)
    value.text = " ".join(span.text for span in spans)
    value.box = output_box(spans[0].row.page, Box.around(span.box for span in spans))
    value.confidence = round(min(span.confidence for span in spans), 3)
    return value


def page_rows(page: Page) -> list[Row]:
    """The rows from the top down. Text that is struck out or printed sideways is left out."""
    kept = ([w for w in line.words if w.text and not (w.struck or w.turn)] for line in page.lines)
    lines = [(Line(words).box.centre[1], _join_spaced(words)) for words in kept if words]
    groups: list[list[Word]] = []
    for _, words in sorted(lines, key=lambda line: line[0]):
        group = next((each for each in groups[:-3:-1] if _share_row(each, words)), None)
        if group:
            group += words
        else:
            groups.append(words)
    rows: list[Row] = []
    for group in groups:
        row = Row(page, sorted(group, key=lambda word: word.box.left), rows[-1] if rows else None)
        if row.above:
            row.above.below = row
        rows.append(row)
    return rows


def _share_row(row: list[Word], line: list[Word]) -> bool:
    """Judged where they are closest, since the rows of a photograph are not level."""
    first, last = line[0].box, line[-1].box
    near = max(row, key=lambda word: max(word.box.x_overlap(first), word.box.x_overlap(last))).box
    own = max(first, last, key=near.x_overlap)
    if near.y_overlap(own) <= th.MIN_ROW_OVERLAP * max(near.height, own.height):
        return False
    return not any(one.box.x_overlap(other.box) > 1 for one in row for other in line)


def _join_spaced(words: list[Word]) -> list[Word]:
    """Make one word of I N V O I C E."""
    joined: list[Word] = []
    for is_letter, group in groupby(
        words, lambda word: len(word.text) == 1 and word.text.isalpha()
    ):
        run = list(group)
        if is_letter and len(run) >= th.MIN_SPACED_LETTERS:
            run = [replace(run[0], text="".join(word.text for word in run), box=Line(run).box)]
        joined += run
    return joined


def _separator(before: Word, after: Word) -> str:
    if after.box.left - before.box.right > th.MIN_PHRASE_GAP * min(before.size, after.size):
        return WIDE_GAP
    return GROUP_GAP if are_one_number(before, after) else " "
