"""Score the grids that compete for one part of a page, and choose among them."""

from collections import Counter
from itertools import pairwise

from analysis.diagnostics import record
from analysis.tables import Cell, Table
from analysis.tables import thresholds as th
from analysis.text import patterns
from analysis.text.words import are_one_number
from ocr.page import Box


def overlap(box: Box, table: Table) -> bool:
    """Whether they share more than their margins. The lines of a scan overlap a little."""
    size = next((cell.words[0].size for cell in table.cells if cell.words), 0)
    inner = box.grown(-max(th.OVERLAP_TOLERANCE, size / 2))
    return inner.x_overlap(table.box) > 0 and inner.y_overlap(table.box) > 0


def score(table: Table) -> float:
    """About the number of cells that the grid explains, less those that it gets wrong."""
    body = [cell for cell in table.cells if cell.words and not cell.header]
    in_row = Counter(cell.row for cell in body)
    unheaded = {c.column for c in table.cells if c.header and c.column and not c.words}
    lead: Counter[int] = Counter()  # by how many cells a column has more values than words
    for cell in body:
        lead[cell.column] += 1 if patterns.is_value(cell.text) else -1
    misfits = sum(
        cell.column_span > 1
        or (cell.column in unheaded and len(cell.words) >= th.WORDY_CELL)
        or (lead[cell.column] > 0 and cell.text[0].isalpha())
        for cell in body
        if in_row[cell.row] > 1 and not patterns.is_value(cell.text)
    )
    return sum(map(_cell_score, table.cells)) - th.MISFIT_CELL * misfits - th.TABLE_COST


def is_crowded(table: Table) -> bool:
    """Whether several cells each hold more than one amount."""
    return sum(_cell_score(cell) <= -th.CROWDED_CELL for cell in table.cells) > 1


def _cell_score(cell: Cell) -> float:
    if not (cell.words or cell.marks):
        return -th.EMPTY_CELL
    amounts = sum(
        patterns.is_amount(before.text)
        and patterns.is_amount(after.text)
        and not are_one_number(before, after)
        and after.text[0] != "("
        for before, after in pairwise(cell.words)
    )
    if amounts and not any(map(patterns.has_letters, (word.text for word in cell.words))):
        return -th.CROWDED_CELL * amounts
    return 1.0


def choose(found: list[Table], rivals: list[Table]) -> list[Table]:
    """Replace tables by the rivals that overlap them, wherever those score more together."""
    while rivals:
        group, beaten = [rivals.pop()], []
        for rival in group:  # grows until it holds every rival that shares a table with another
            for table in (t for t in found if overlap(t.box, rival) and t not in beaten):
                beaten.append(table)
                group += [each for each in rivals if overlap(each.box, table)]
                rivals = [each for each in rivals if not overlap(each.box, table)]
        # A grid that loses columns has joined tables that have nothing in common.
        joins = len(beaten) > len(group) and max(t.columns for t in group) < max(
            t.columns for t in beaten
        )
        wins = not beaten or (not joins and sum(map(score, group)) > sum(map(score, beaten)))
        for loser in beaten if wins else group:
            reason = "choose: a competing grid scores higher"
            record("table", loser.box, False, reason, score=round(score(loser), 1))
        if wins:
            found = [table for table in found if table not in beaten] + group
    return found
