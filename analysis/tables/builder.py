"""Build and score the candidates of one page, each only once."""

import re
from bisect import bisect
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from analysis.diagnostics import record
from analysis.tables import Table
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate, Source
from analysis.tables.cells import build_table
from analysis.tables.filters import reason_to_drop
from analysis.tables.filters.forms import count_form_rows
from analysis.tables.filters.measures import is_numeric
from analysis.tables.filters.pictures import labelled_bars
from analysis.tables.frames import TableFrame
from analysis.tables.grid import Grid, grid_in_frame, grid_over_text
from analysis.tables.growing import has_amounts, is_row_of_words
from analysis.tables.headers import lines_over_records
from analysis.tables.phrases import Phrase, TextLine, outside, page_phrases, phrases_of
from analysis.tables.rulings import Drawing
from analysis.tables.scoring import RowScore, score_rows
from analysis.tables.stacks import find_charts
from analysis.text import patterns
from analysis.text.geometry import SpatialIndex
from analysis.text.marks import find_combs
from ocr.page import Box, Page

ON_BARS = "labelled_bars: its numbers give the lengths of the bars of a chart"
_PAGE_OF = re.compile(r"(?i)(?:page|seite|página) \d+(?: ?(?:of|von|de|sur|/) ?\d+)?")


class _Reading(NamedTuple):
    grid: Grid
    table: Table
    rows: list[RowScore]


class Builder:
    def __init__(self, page: Page) -> None:
        self.page, self.drawing = page, Drawing.of(page)
        self.phrases = page_phrases(page, self.drawing.vertical)
        for chart in list(find_charts(self.drawing, self.phrases)):
            record("table", chart, False, "find_charts: the numbers of an axis stand on its rules")
            self.phrases = outside([chart], self.phrases)
        self.phrases = outside(list(_numbered_footers(page, self.phrases)), self.phrases)
        # Neither a chart's axis title nor the characters in a comb make cells without rules.
        combs = find_combs(page)
        level = (p for p in self.phrases if not (p.words[0].turn or combs.at((p.centre, p.middle))))
        self.level = sorted(level, key=lambda phrase: phrase.middle)
        self._middles = [phrase.middle for phrase in self.level]
        typed = (widget.box for widget in page.widgets if widget.kind in ("text", "choice"))
        self._inputs = SpatialIndex(page, ((box, box) for box in typed))
        self._known: dict[Hashable, Candidate] = {}
        self._budget = th.BUDGET + th.BUDGET_A_PHRASE * len(self.phrases)
        self.bars: set[Box] = set()  # of the charts that candidates have led to
        self._form_rows: set[int] = set()  # the heights of such rows in any candidate

    @property
    def is_form(self) -> bool:
        """Whether the page is a form, judged by its fields and by the candidates built so far."""
        fields = len(self.page.widgets) or len(self.page.marks)
        if fields >= th.MIN_FORM_FIELDS or len(self._form_rows) >= th.MIN_FORM_ROWS:
            return True
        return count_form_rows(self.level, self.drawing) >= th.MIN_FORM_ROWS

    @property
    def is_spent(self) -> bool:
        """Whether the search has done enough. The labels of a map would keep it busy for long."""
        return self._budget < 0

    def reason_to_drop(self, candidate: Candidate) -> str:
        if reason := reason_to_drop(candidate, self.page.figures, self.drawing):
            return reason
        self.bars.update(labelled_bars(candidate.table, self.page.shades))
        if any(map(candidate.overlaps, self.bars)):
            return ON_BARS
        # A table may be captioned as a figure too, but then it is regular.
        is_rough = candidate.misfits * th.CELLS_A_MISFIT > len(candidate.table.cells)
        is_rough = is_rough or (candidate.table.columns == 2 and not is_numeric(candidate.table))
        if (is_rough or not candidate.has_header) and self._is_over_figure_caption(candidate):
            return "is_diagram: it is irregular or has no header, and is captioned as a figure"
        return ""

    def _is_over_figure_caption(self, candidate: Candidate) -> bool:
        """Whether the next caption or sentence under it is a figure's caption."""
        box, size = candidate.box, max(candidate.lines[0].size, th.SMALL_PRINT)
        top, bottom = box.top - th.MAX_HEADER_GAP * size, box.bottom + th.CAPTION_REACH * size
        for phrase in self.level[bisect(self._middles, top) : bisect(self._middles, bottom)]:
            if box.left < phrase.right and phrase.left < box.right:
                label, is_below = patterns.caption_label(phrase.text), phrase.middle > box.bottom
                if label or (is_below and len(phrase.words) > th.MAX_SECTION_WORDS):
                    return is_below and label.startswith(("fig", "abb"))
        return False

    def build(
        self,
        source: Source,
        lines: list[TextLine],
        frame: TableFrame | None = None,
        drawing: Drawing | None = None,
    ) -> Candidate:
        words = tuple(id(phrase.words[0]) for phrase in phrases_of(lines))
        key = source, words, tuple(frame.xs + frame.ys) if frame else ()
        if key not in self._known:  # different cuts often lead to the same lines
            built = self._known[key] = self._build(source, lines, frame, drawing or self.drawing)
            self._budget -= max(len(words), len(built.table.cells))
        return self._known[key]

    def _build(
        self, source: Source, lines: list[TextLine], frame: TableFrame | None, drawing: Drawing
    ) -> Candidate:
        grid, table, rows = self._best_reading(lines, frame, drawing)
        scored = zip(grid.rows, rows, strict=True)
        self._form_rows |= {round(row[0].middle) for row, score in scored if row and score.is_form}
        cut_blocks = sum(
            self._goes_on(phrase, direction)
            for line, direction in ((lines[0], -1), (lines[-1], 1))
            if not (has_amounts(line) or (direction < 0 and self._is_under_numbers(line)))
            for phrase in line.phrases
        )
        # One such neighbour may be the table's title or a note on it.
        return Candidate(source, lines, frame, grid, table, rows, max(cut_blocks - 1, 0))

    def _best_reading(
        self, lines: list[TextLine], frame: TableFrame | None, drawing: Drawing
    ) -> _Reading:
        """If the rows under the header do not fit, they may be more of the header."""
        first = self._read(lines, frame, drawing, None)
        depth = first.table.header_rows
        is_ruled_off = depth and first.grid.ys[depth] in first.grid.drawn_ys
        below = first.rows[depth : depth + th.MAX_HEADING_LINES]
        if is_ruled_off or not any(row.misfits for row in below):
            return first
        placed = [line for row in first.grid.rows for line in row]
        count = lines_over_records(placed) or len(first.grid.rows[0]) * first.rows[0].is_heading
        if count <= sum(map(len, first.grid.rows[:depth])):
            return first
        second = self._read(lines, frame, drawing, count)
        if any(row.misfits for row in second.rows[: second.table.header_rows]):
            return first
        return max(first, second, key=lambda each: sum(row.score for row in each.rows))

    def _read(
        self, lines: list[TextLine], frame: TableFrame | None, drawing: Drawing, header: int | None
    ) -> _Reading:
        own = [TextLine(line.phrases) for line in lines]  # a grid cuts phrases at its dividers
        if frame:
            grid = grid_in_frame(frame._replace(lines=own), drawing, header)
        else:
            grid = grid_over_text(own, drawing, header)
        table = build_table(self.page, grid, drawing)
        return _Reading(grid, table, score_rows(table, grid, drawing.horizontal, self._inputs))

    def _is_under_numbers(self, line: TextLine) -> bool:
        """Whether the line heads a table right under the numbers of another."""
        low = bisect(self._middles, line.middle - th.BLOCK_PITCH * line.size)
        above = self.level[low : bisect(self._middles, line.top)]
        return is_row_of_words(line) and sum(patterns.is_amount(p.text) for p in above) > 1

    def _goes_on(self, phrase: Phrase, direction: int) -> bool:
        """Whether the next line up or down continues the block of text that the phrase is in."""
        near, far = (phrase.middle + direction * phrase.size * ems for ems in (0.5, th.BLOCK_PITCH))
        low, high = sorted((near, far))
        if self.drawing.horizontal.cross(
            min(low, phrase.middle), max(high, phrase.middle), phrase.centre
        ):
            return False
        return any(
            phrase.aligns_with(other)
            and max(other.size, phrase.size) < th.TITLE_SIZE * min(other.size, phrase.size)
            and not patterns.is_caption_or_note(other.text)
            for other in self.level[bisect(self._middles, low) : bisect(self._middles, high)]
        )


def _numbered_footers(page: Page, phrases: list[Phrase]) -> Iterator[Box]:
    """The page's foot, from a line that says "Page 2 of 5"."""
    for phrase in phrases:
        if phrase.top > (1 - th.PAGE_MARGIN) * page.height and _PAGE_OF.fullmatch(phrase.text):
            yield Box(0, phrase.top, page.width, page.height)
