"""One of the grids that compete for a part of the page, and the choice among them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from analysis.diagnostics import record
from analysis.tables import Table, are_bold
from analysis.tables import thresholds as th
from analysis.tables.frames import TableFrame
from analysis.tables.grid import Grid
from analysis.tables.phrases import TextLine
from analysis.tables.scoring import RowScore
from analysis.text.patterns import has_digit, is_amount
from ocr.page import Box

Source = Literal["frame", "stack", "text"]  # what encloses it: a grid, horizontal rules or nothing


@dataclass(eq=False)
class Candidate:
    source: Source
    lines: list[TextLine]
    frame: TableFrame | None
    grid: Grid
    table: Table
    rows: list[RowScore]
    cut_blocks: int  # the paragraphs and addresses that its top or bottom edge runs through

    def __post_init__(self) -> None:
        self.box = self.table.box
        self.score = sum(row.score for row in self.rows) - th.TABLE_COST
        self.score += th.RULED_BONUS * bool(self.frame) + th.CUT_BLOCK * self.cut_blocks
        self.misfits = sum(row.misfits for row in self.rows)
        filled = sum(bool(cell.words or cell.marks) for cell in self.table.cells)
        self.fit = (sum(row.score for row in self.rows) - self.misfits) / max(filled, 1)
        self.doubt(min(max(self.fit / th.SURE_FIT, th.MIN_CERTAINTY), 1))
        if not self.frame:  # a few cells may line up by chance
            self.doubt(min(max(self.score / th.SURE_SCORE, th.FEW_CELLS), 1))
        # The lines of a scan overlap a little.
        self._core = self.box.grown(-max(th.OVERLAP_TOLERANCE, self.lines[0].size / 2))

    @property
    def has_header(self) -> bool:
        """Whether all columns but one have a heading, and none of these looks out of place."""
        table = self.table
        if any(row.misfits for row in self.rows[: table.header_rows]):
            return False
        headings = [c for c in table.cells if c.header and c.words and not is_amount(c.text)]
        if len(headings) > 2 and len({cell.text for cell in headings}) == 1:
            return False
        headed = {cell.column + n for cell in headings for n in range(cell.column_span)}
        return len(headed) >= max(2, table.columns - 1) or headed == {1} == {table.columns - 1}

    @property
    def has_sure_header(self) -> bool:
        """Whether its header differs from its rows, so that it is more than the first of them."""
        if not self.has_header:
            return False
        cells = [cell for cell in self.table.cells if cell.words]
        if are_bold([cell for cell in cells if cell.header]) and not are_bold(cells):
            return True
        with_digits = [cell for cell in cells if has_digit(cell.text)]
        return bool(with_digits) and not any(cell.header for cell in with_digits)

    @property
    def has_ruled_header(self) -> bool:
        """Whether a rule sets off a header of many columns, which shows a table of any text."""
        return self.table.columns >= th.MIN_HEADED_COLUMNS and self.is_header_ruled_off

    @property
    def is_header_ruled_off(self) -> bool:
        return self.has_header and self.grid.ys[self.table.header_rows] in self.grid.drawn_ys

    def doubt(self, certainty: float) -> None:
        self.table.confidence = round(self.table.confidence * certainty, 2)

    def overlaps(self, box: Box) -> bool:
        return self._core.x_overlap(box) > 0 and self._core.y_overlap(box) > 0

    def record(self, kept: bool, reason: str) -> None:
        shape = {"rows": self.table.rows, "columns": self.table.columns}
        record("table", self.box, kept, reason, **shape, score=round(self.score, 1))


def total(candidates: Iterable[Candidate]) -> float:
    return sum(max(candidate.score, th.MIN_SCORE) for candidate in candidates)


def choose(candidates: list[Candidate]) -> list[Candidate]:
    """Those that do not overlap and score most together. Among equals, the earlier one wins."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    chosen = _greedily(ranked, [])
    for winner in list(chosen):  # several smaller grids may be better than the one that beat each
        others = [each for each in chosen if each is not winner]
        rivals = [each for each in ranked if each is not winner and each.overlaps(winner.box)]
        if total(rivals := _greedily(rivals, others)) > total([winner]):
            chosen = others + rivals
    for loser in (each for each in ranked if each not in chosen):
        if all(loser.box != each.box for each in chosen):
            loser.record(False, "choose: a competing grid scores higher")
    return chosen


def _greedily(ranked: list[Candidate], fixed: list[Candidate]) -> list[Candidate]:
    taken: list[Candidate] = []
    for candidate in ranked:
        if not any(candidate.overlaps(other.box) for other in fixed + taken):
            taken.append(candidate)
    return taken
