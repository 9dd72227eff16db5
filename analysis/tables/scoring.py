"""Score how well a grid explains the text under it, row by row.

A table repeats itself: the cells of a column hold one kind of thing and line up. Each such cell
adds to the score, and each sign of a form, of prose or of a misplaced divider takes from it.
"""

import re
from collections import Counter, defaultdict
from enum import Enum, auto
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from analysis.tables import Cell, Table, are_bold
from analysis.tables import thresholds as th
from analysis.tables.grid import Grid
from analysis.tables.rulings import Rulings, bridged
from analysis.text import patterns
from analysis.text.geometry import SpatialIndex, misalignment
from analysis.text.words import are_one_number, gap
from ocr.page import Box, Line

_CODE = re.compile(r"\d{5}(?![.,]\d)|\d:\d\d")
_SERIAL = re.compile(r"\d{7}")
_MAIL = re.compile(r"\w@\w+\.[a-z]")
_PRICE = re.compile(r"\d[.,]\d\d(?![.,:]?\d)")
_LINE_NUMBER = re.compile(r"(\d{1,2}[a-z]?)\.?")
_MEASURE = re.compile(r"[-−]?\d[\d.,' ]* ?[^\W\d]{1,4}")  # a number with its unit
_FIELD = re.compile(r"[^\W\d][^:]{1,30}: ?\S{0,9} ?\d")


class Content(Enum):
    NUMBER = auto()
    NIL = auto()  # a dash or a checkbox, which fits any column
    DATE = auto()
    TEXT = auto()


class RowScore(NamedTuple):
    score: float
    misfits: int  # cells that speak against the grid
    is_heading: bool = False  # it has words over columns of numbers, as a table's header has
    is_form: bool = False  # it is a row of labelled boxes, or a numbered line of a form


class _Entry:
    """A cell that is not empty."""

    def __init__(self, cell: Cell) -> None:
        self.cell, self.text = cell, cell.text
        self.box = Line(cell.words).box if cell.words else cell.marks[0].box
        sizes = sorted(word.size for word in cell.words) or [self.box.height]
        self.size = sizes[len(sizes) // 2] or 1.0
        self.is_mixed = sizes[-1] > th.MIXED_TYPE * self.size  # as a key figure over its caption
        self.content = _content(self.text)


def _content(text: str) -> Content:
    if patterns.is_nil(text):
        return Content.NIL
    if patterns.is_date(text):
        return Content.DATE
    return Content.NUMBER if patterns.is_value(text) or _MEASURE.fullmatch(text) else Content.TEXT


class _Column:
    """What the cells of a column have in common."""

    def __init__(self, entries: list[_Entry], records: set[int]) -> None:
        """`records` are the rows with several numbers, which show best what a column holds."""
        typical = [entry for entry in entries if entry.cell.row in records] or entries
        numbers = sum(entry.content is Content.NUMBER for entry in typical)
        others = sum(entry.content in (Content.TEXT, Content.DATE) for entry in typical)
        self.is_numeric = numbers > others
        prices = sum(bool(_PRICE.search(e.text)) and len(e.text) < th.MAX_PRICE for e in entries)
        self.has_prices = 2 * prices > len(entries) - (prices > 2)
        self.texts = Counter(entry.text for entry in entries)
        self.above = {below: above for above, below in pairwise(entries)}
        self.aligned = set(entries) if len(entries) == 1 else set()
        for distance in 1, 2, 3:
            for above, below in zip(entries, entries[distance:], strict=False):
                if below not in self.aligned or above not in self.aligned:
                    self.aligned.update((above, below) if _line_up(above, below) else ())


def _line_up(above: _Entry, below: _Entry) -> bool:
    if Content.TEXT not in (above.content, below.content) and above.box.x_overlap(below.box) > 0:
        return True  # numbers may be aligned at the decimal point
    is_alike = max(above.size, below.size) < th.LARGE_TYPE * min(above.size, below.size)
    return is_alike and misalignment(above.box, below.box) < th.ALIGNED_CELL * below.size


def score_rows(
    table: Table, grid: Grid, horizontal: Rulings, inputs: SpatialIndex[Box]
) -> list[RowScore]:
    """`inputs` holds the boxes of the page's interactive fields."""
    return _Scorer(table, grid, horizontal, inputs).rows()


class _Scorer:
    def __init__(
        self, table: Table, grid: Grid, horizontal: Rulings, inputs: SpatialIndex[Box]
    ) -> None:
        self.table, self.grid, self.horizontal, self.inputs = table, grid, horizontal, inputs
        self.by_row: list[list[_Entry]] = [[] for _ in range(table.rows)]
        self.empty: Counter[int] = Counter()
        for cell in table.cells:
            if cell.words or cell.marks:
                self.by_row[cell.row].append(_Entry(cell))
            else:
                self.empty[cell.row] += 1
        self.header_rows = table.header_rows
        body = [row for row in self.by_row[self.header_rows :] if len(row) > 1]
        by_column = defaultdict(list)
        for entry in (entry for row in body for entry in row):
            by_column[entry.cell.column].append(entry)
        counts = ((row, sum(entry.content is Content.NUMBER for entry in row)) for row in body)
        records = {row[0].cell.row for row, numbers in counts if numbers > 1}
        records = records if 4 * len(records) >= len(body) or len(body) < 9 else set()
        self.columns = [_Column(by_column[column], records) for column in range(table.columns)]
        self.numeric = {n for n, column in enumerate(self.columns) if n and column.is_numeric}
        sizes = [entry.size for row in body or self.by_row for entry in row]
        self.size = median(sizes) if sizes else 1.0
        spanned = sum(any(entry.cell.column_span > 1 for entry in row) for row in body)
        self.spans = Counter((e.cell.column, e.cell.column_span) for row in body for e in row)
        self.is_regular = 2 * spanned <= len(body)
        rest = self.by_row[self.header_rows :]
        self.is_blank = len(rest) > 1 and not any(rest[:2])  # a table to fill in
        self.is_ruled = len(grid.drawn_xs) > 2
        headings = [entry for row in self.by_row[: self.header_rows] for entry in row]
        is_sure = bool(self.numeric) or are_bold([entry.cell for entry in headings])
        self.headings = {(entry.cell.column, entry.text) for entry in headings if is_sure}
        self.is_plain = 2 * sum(are_bold([e.cell for e in row]) for row in body) < len(body)
        self.headed = {entry.cell.column: entry for entry in headings}  # the lowest of each column
        # A heading over each column shows a header, even in much larger type than the rows.
        is_whole = len(self.numeric) > 1 and len(self.headed) >= max(3, table.columns - 1)
        is_whole |= self.is_ruled and len(self.headed) == table.columns and not self.numeric
        usual = median(entry.size for entry in self.headed.values()) if is_whole else 0
        self.heading_size = max(self.size, usual)

    def rows(self) -> list[RowScore]:
        numbered = [number for number, row in enumerate(self.by_row) if self._repeats_number(row)]
        # A single row may be the first item of a list, of which one was bought.
        are_lines = len({self.by_row[number][0].text.split()[0] for number in numbered}) > 1
        form_lines = set(numbered) if are_lines else set()
        return [self._row(n, row, n in form_lines) for n, row in enumerate(self.by_row)]

    def _row(self, number: int, row: list[_Entry], is_form_line: bool) -> RowScore:
        in_header = number < self.header_rows
        is_heading = not in_header and self._is_heading(row)
        if is_form := is_form_line or self._are_form_boxes(row):
            scores = [th.MISFIT] * max(len(row), 2)
        elif not in_header and self._is_caption(row):
            scores, is_heading = [th.MISFIT] * self.table.columns, True
        elif in_header:
            scores = [self._heading(entry) for entry in row]
            if len(row) == 2 and min(scores) < 0:  # one heading alone makes no header
                scores = [min(score, 0) for score in scores]
        elif is_heading and number == self.header_rows > 0:
            scores, is_heading = [th.WEAK_FIT] * len(row), False  # more of the header
        elif len(row) == 1:
            scores = [th.MISFIT if is_heading else self._lone(row[0])]
        else:
            scores = [th.MISFIT if is_heading else self._cell(entry, row) for entry in row]
            most = self._most_for_a_cell(row) if sum(score > 0 for score in scores) > 1 else 0
            scores = [min(score, most) for score in scores]
        is_open = len(row) > 1 and not in_header
        total = sum(scores) + th.EMPTY_CELL * self.empty[number] * is_open
        return RowScore(total, sum(score < 0 for score in scores), is_heading, is_form)

    def _is_caption(self, row: list[_Entry]) -> bool:
        """Whether it is the caption of another table, which runs across the columns."""
        is_wide = len(row) == 1 and row[0].cell.column_span > 1
        return is_wide and patterns.caption_label(row[0].text).startswith("tab")

    def _most_for_a_cell(self, row: list[_Entry]) -> float:
        """Words line up by chance more often than numbers, so they count for less among them."""
        is_wordy = all(entry.content is Content.TEXT for entry in row)
        return th.WEAK_FIT if is_wordy and self.numeric else th.FIT

    def _is_heading(self, row: list[_Entry]) -> bool:
        """Whether it repeats the header, is bold words, or has words over columns of numbers."""
        if not row or any(entry.content is Content.NIL or entry.cell.marks for entry in row):
            return False
        repeats = [(e.cell.column, e.text) in self.headings for e in row if e.cell.column]
        if 2 * sum(repeats) > len(repeats) and row[-1].content is Content.TEXT:
            return True
        are_words = not any(patterns.has_digit(entry.text) for entry in row)
        if are_words and len(row) > 2 and self.is_plain and are_bold([e.cell for e in row]):
            return not any(word.scanned for word in row[0].cell.words)
        over = [entry for entry in row if entry.cell.column in self.numeric]
        if not over or 2 * len(over) < len(self.numeric):
            return False
        is_set_off = row[0].cell.column or (self.is_plain and are_bold([e.cell for e in row]))
        if is_set_off and all(self._is_year_over_amounts(e) for e in over):
            return len(over) > 1
        labels = (entry.text.lstrip("0123456789 ") for entry in over)  # a form numbers its boxes
        if any(e.content is not Content.TEXT for e in over) or any(map(patterns.has_digit, labels)):
            return False
        if not all(sum(map(str.isalpha, entry.text)) > 1 or "%" in entry.text for entry in over):
            return False
        if len(over) > 1:
            return len({entry.text for entry in over}) > 1 or row[0].cell.row == self.header_rows
        is_new = self.columns[over[0].cell.column].texts[over[0].text] < 2
        is_bold = self.is_plain and are_bold([entry.cell for entry in over])
        return is_bold or (is_new and len(row) == 1)

    def _is_year_over_amounts(self, entry: _Entry) -> bool:
        texts = self.columns[entry.cell.column].texts
        is_year = patterns.is_year(entry.text.split()[0])
        return is_year and 2 * sum(map(patterns.is_amount, texts)) > len(texts)

    def _heading(self, entry: _Entry) -> float:
        cell, text = entry.cell, entry.text
        is_large = entry.size > th.LARGE_TYPE * self.heading_size
        is_over_all = not cell.row and 2 * cell.column_span > self.table.columns > 2
        is_apart = _is_scattered(cell) or (
            is_over_all and entry.size > th.TITLE_SIZE * self.heading_size
        )
        if is_large or entry.is_mixed or (is_apart and not self._is_boxed(cell)):
            return th.MISFIT
        if self.size > th.LARGE_TYPE * entry.size and not (self.numeric or self._is_boxed(cell)):
            return th.MISFIT  # a running head over a title, or a label over its value
        is_label = text.endswith(":") and cell.column in self.numeric and self.header_rows == 1
        is_datum = is_label or patterns.is_price(text) or _FIELD.match(text) or _CODE.search(text)
        if (is_datum or _MAIL.search(text)) and entry.content is not Content.DATE:
            is_set_off = self._is_boxed(cell) or (cell.words[0].bold and not _SERIAL.search(text))
            is_placed = cell.column_span == 1 or (
                cell.column and self.headed[cell.column] is not entry
            )
            return 0 if is_set_off and is_placed else th.MISFIT
        is_title = cell.column == 0 and 2 * cell.column_span > self.table.columns > 2
        if is_title or cell.column_span == self.table.columns or len(cell.words) > th.LONG_HEADING:
            return 0 if self._is_boxed(cell) else th.MISFIT
        if cell.column_span > 1:
            return th.WEAK_FIT * (1 if self.headed[cell.column] is entry else cell.column_span)
        return th.FIT if self.headed[cell.column] is entry else th.WEAK_FIT

    def _lone(self, entry: _Entry) -> float:
        """The only cell of its row is a section's heading, or else text that has strayed in."""
        is_prose = entry.cell.column_span > 1 and len(entry.cell.words) > th.MAX_SECTION_WORDS
        is_prose = is_prose and not (self._is_boxed(entry.cell) and entry.cell.words[-1].bold)
        is_large = entry.size > th.LARGE_TYPE * self.size and entry.content is Content.TEXT
        return th.MISFIT if is_prose or is_large or _amounts_in(entry.cell) > 1 else 0

    def _cell(self, entry: _Entry, row: list[_Entry]) -> float:
        cell, column = entry.cell, self.columns[entry.cell.column]
        if (amounts := _amounts_in(cell)) > 1:
            return th.MISFIT * (amounts - 1)
        if entry.text in patterns.CURRENCY_SIGNS or entry.text in (")", "%)", "."):
            is_blank = len(row) > 2 and all(other.text == entry.text for other in row[1:])
            return 0 if is_blank else th.MISFIT  # a row for amounts to be filled in
        last = self.columns[cell.column + cell.column_span - 1]
        if (
            cell.column
            and last.has_prices
            and _CODE.search(entry.text)
            and not _PRICE.search(entry.text)
        ):
            return th.MISFIT
        if entry.content is Content.TEXT and (score := self._text(entry, row)) is not None:
            return score
        is_boxed = self._is_boxed(cell) and entry.size < th.LARGE_TYPE * self.size
        return th.FIT if entry in column.aligned or is_boxed else 0

    def _text(self, entry: _Entry, row: list[_Entry]) -> float | None:
        """The score of a cell of words, or None if only its alignment decides."""
        cell, column = entry.cell, self.columns[entry.cell.column]
        has_number = any(other.content is Content.NUMBER for other in row)
        if _wide_gaps(cell) >= th.MAX_GAPS_IN_CELL:
            return th.MISFIT
        if self._is_boxed(cell) and self.is_regular and cell.column_span == 1:
            return th.MISFIT if entry.is_mixed else None
        if cell.column_span > 1 and self._is_boxed(cell):
            return self._spanning(cell)
        if column.is_numeric and cell.column:
            is_word = len(cell.words) < 3 and entry in column.aligned
            is_word = is_word and not (column.has_prices and patterns.has_digit(entry.text))
            is_remark = not entry.text[0].isalpha() or self._is_boxed(cell)
            return th.WEAK_FIT if is_word or is_remark else th.MISFIT
        if cell.column_span > 1:
            return th.WEAK_FIT if has_number and entry is row[0] else self._spanning(cell)
        if entry.is_mixed or self._goes_on(column.above.get(entry), entry):
            return th.MISFIT
        are_rows = _is_stack(cell) and sum(_is_stack(other.cell) for other in row) > 1
        is_headed = bool(self.headings) and self.table.rows > th.MIN_DENSE_ROWS
        is_adrift = not self._is_under_rule(cell) and _is_adrift(entry, row, is_headed)
        if (are_rows or is_adrift) and not self._is_enclosed(cell, row):
            return th.MISFIT
        if self._runs_into_next(entry, row):
            return 0
        if _FIELD.match(entry.text) and not any(_PRICE.search(other.text) for other in row):
            return 0 if self._is_boxed(cell) or len(cell.words) > th.WORDY_CELL else th.MISFIT
        if entry.text.endswith(":") and self.numeric and not has_number:
            return th.MISFIT if row[-1].cell.column < max(self.numeric) else 0
        return th.FIT if entry is row[0] and has_number else None  # labels are indented at will

    def _is_under_rule(self, cell: Cell) -> bool:
        """Whether its column has a heading, over a rule that runs under the whole header."""
        if len(self.headed) < max(3, self.table.columns):
            return False
        y, left = self.grid.ys[self.header_rows], self.grid.xs[1]
        rules = bridged(self.horizontal.between(y, y))
        return any(rule.start < left and cell.box.centre[0] < rule.end for rule in rules)

    def _runs_into_next(self, entry: _Entry, row: list[_Entry]) -> bool:
        """Whether only a typewriter's space parts it from more words, in a grid without header."""
        after = next((other for other in row if other.cell.column > entry.cell.column), None)
        if not after or after.content is not Content.TEXT or self.header_rows or self.is_ruled:
            return False
        return after.box.left - entry.box.right < th.MAX_TYPEWRITER_SPACE * entry.size

    def _spanning(self, cell: Cell) -> float:
        is_sure = self.is_regular or len(self.headed) == self.table.columns > 2
        is_usual = self.spans[cell.column, cell.column_span] >= th.MIN_SPARSE_ROWS
        is_sure |= is_usual and len(self.headed) >= th.MIN_HEADED_COLUMNS
        return (
            th.WEAK_FIT * min(cell.column_span, 3)
            if is_sure and self._is_boxed(cell)
            else th.MISFIT
        )

    def _is_enclosed(self, cell: Cell, row: list[_Entry]) -> bool:
        """Whether rules show it to be a cell of its row: at its sides, or along the whole row."""
        if self._is_boxed(cell):
            return True
        left, right = row[0].box.centre[0], row[-1].box.centre[0]
        inner = (y for y in (cell.box.top, cell.box.bottom) if y in self.grid.ys[1:-1])
        found = [
            any(r.start < left and right < r.end for r in bridged(self.horizontal.between(y, y)))
            for y in inner
        ]
        return self.grid.has_ruled_rows and bool(found) and all(found)

    def _is_boxed(self, cell: Cell) -> bool:
        drawn = self.grid.drawn_xs
        return self.is_ruled and cell.box.left in drawn and cell.box.right in drawn

    def _goes_on(self, above: _Entry | None, entry: _Entry) -> bool:
        """Whether it continues a sentence in the cell above, which the grid has then cut."""
        if not above or not entry.text[0].islower() or above.text[-1] in ".:":
            return False
        if entry.text.split()[0] == above.text.split()[0]:
            return False  # entries of one pattern, such as "with A" and "with B"
        is_close = entry.box.top - above.box.bottom < entry.size / 2
        is_ruled = entry.cell.box.top in self.grid.drawn_ys
        return is_close and not is_ruled and min(len(e.cell.words) for e in (above, entry)) > 2

    def _are_form_boxes(self, row: list[_Entry]) -> bool:
        """Whether most cells hold a label together with its value or the space for one."""
        texts = [entry for entry in row if entry.content is Content.TEXT]
        if not texts:
            return False
        labelled = sum(
            entry.cell.has_own_label or bool(entry.cell.marks) or self._has_input(entry)
            for entry in texts
        )
        if (
            2 * labelled > len(row)
            and not (self.is_blank and row[0].cell.header)
            and (len(row) > 1 or not self.is_regular)
        ):
            return True
        if row[0].cell.header and (self.numeric or self.is_blank):
            return False
        if self.is_plain and len(self.headings) == self.table.columns > 2:
            return False  # the cells of a tall row are set at its top
        return len(row) > 1 and len(texts) == len(row) and all(map(self._has_room, texts))

    def _has_input(self, entry: _Entry) -> bool:
        """Whether an interactive field lies under the text, in the same cell."""
        return bool(entry.cell.words) and any(
            entry.cell.box.contains(box.centre) and box.centre[1] > entry.cell.words[0].box.bottom
            for box in self.inputs.touching(entry.cell.box)
        )

    def _has_room(self, entry: _Entry) -> bool:
        """Whether it is small print at the top of a box that is otherwise blank."""
        box = entry.cell.box
        above, below = entry.box.top - box.top, box.bottom - entry.box.bottom
        is_boxed = self._is_boxed(entry.cell) and box.bottom in self.grid.drawn_ys
        return is_boxed and entry.size < th.SMALL_PRINT and below > above + entry.size

    def _repeats_number(self, row: list[_Entry]) -> bool:
        """Whether it repeats its number before the place for its amount, as on a tax form."""
        label = max(row, key=lambda entry: sum(map(str.isalpha, entry.text)), default=None)
        if not label or label.content is not Content.TEXT:
            return False
        place = row.index(label)
        starts = {entry.text.split()[-1].rstrip(".") for entry in row[:place]}
        starts.add(label.text.split()[0].rstrip("."))
        for entry in row[place + 1 :]:
            if number := _LINE_NUMBER.fullmatch(entry.text.split()[-1]):
                after = [h.text for column, h in self.headed.items() if column > entry.cell.column]
                is_headed = sum(text[0].isalpha() for text in after) > 1
                repeats = {number[1], number[1].lstrip("0123456789"), number[1].replace("b", "a")}
                return not is_headed and not starts.isdisjoint(repeats - {""})
        return False


def _is_adrift(entry: _Entry, row: list[_Entry], has_header: bool) -> bool:
    """Whether it ends the row like a side note: in a zone of its own, or level with nothing."""
    if entry not in (row[0], row[-1]) or entry.cell.row_span > 1:
        return False
    if len(row) < 3 and len(entry.cell.words) <= th.WORDY_CELL:
        return False
    zones = {word.zone for other in row if other is not entry for word in other.cell.words[:1]}
    if entry.cell.words and zones and entry.cell.words[0].zone not in zones:
        return len(row) > 2 or row[-1].content is Content.NUMBER
    scanned = any(word.scanned for word in entry.cell.words[:1])
    is_label = entry is row[0] and all(other.content is not Content.TEXT for other in row[1:])
    slack = entry.size * (th.SAME_LINE if scanned or (is_label and has_header) else th.LEVEL_CELLS)
    pairs = (zip(_levels(entry), _levels(e), strict=True) for e in row if e is not entry)
    return len(row) > 2 and not any(abs(a - b) < slack for pair in pairs for a, b in pair)


def _is_scattered(cell: Cell) -> bool:
    """Whether a blank line lies between its words, which then are no single heading."""
    level = [word for word in cell.words if not word.turn]
    return any(b.box.top - a.box.bottom > th.ENTRY_GAP * b.size for a, b in pairwise(level))


def _wide_gaps(cell: Cell) -> int:
    """Count the gaps in its lines that would separate cells, if this were not a part of a form."""
    gaps = (b.box.left - a.box.right > th.TABLE_GAP * b.size for a, b in pairwise(cell.words))
    return sum(gaps)


def _is_stack(cell: Cell) -> bool:
    """Whether it has three lines or more that each start anew, like the labels of several rows."""
    starts = [b.text for a, b in pairwise(cell.words) if b.box.centre[1] > a.box.bottom]
    return len(starts) > 1 and not any(map(patterns.starts_lower, starts))


def _levels(entry: _Entry) -> tuple[float, float, float]:
    """The middles of its first line, of its text and of its last line."""
    words = entry.cell.words
    first, last = (words[0].box, words[-1].box) if words else (entry.box, entry.box)
    return first.centre[1], entry.box.centre[1], last.centre[1]


def _amounts_in(cell: Cell) -> int:
    """The number of amounts that follow one another in a cell without any words."""
    if len(cell.words) < 2 or any(patterns.has_letters(word.text) for word in cell.words):
        return 1
    space = th.MAX_SPACE if len(cell.words) == 2 else th.MIN_GUTTER  # as in a typed "05 11"
    return 1 + sum(
        patterns.is_amount(before.text)
        and patterns.is_amount(after.text)
        and not (_is_group(before.text) and gap(before, after) < after.size * space)
        and not are_one_number(before, after)
        and after.text[0] not in "([+-−±↑↓▲▼"
        and before.text[-1] not in ",/-–"
        for before, after in pairwise(cell.words)
    )


def _is_group(text: str) -> bool:
    """Whether it may be a group of digits in a longer number, such as an article's."""
    return len(text) < 4 or (len(text) == 4 and text.isdecimal() and not patterns.is_year(text))
