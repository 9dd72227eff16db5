"""The search for tables: first where lines draw them, then where text lines up."""

from collections.abc import Iterator

from analysis.combs import find_combs
from analysis.tables.cells import build_table
from analysis.tables.frames import Frame, find_frames
from analysis.tables.grid import grid_in_frame, grid_over_text
from analysis.tables.lookalikes import is_ruled_table, is_unruled_table
from analysis.tables.model import Table
from analysis.tables.phrases import Phrase, page_phrases, to_strips
from analysis.tables.regions import find_regions
from analysis.tables.rulings import Drawing
from analysis.tables.sideways import sideways_tables
from analysis.tables.splitting import split_by_rows, split_by_rules, split_off_sums
from analysis.tables.zones import split_into_zones
from ocr.page import Box, Page


def find_tables(page: Page) -> list[Table]:
    """The page's tables, from the top down. No two overlap."""
    sideways = list(sideways_tables(page, _upright_tables))
    upright = [table for table in _upright_tables(page) if not _overlaps(table.box, sideways)]
    return sorted(sideways + upright, key=lambda table: (round(table.box.top), table.box.left))


def _upright_tables(page: Page) -> list[Table]:
    drawing = Drawing.of(page)
    phrases = page_phrases(page, drawing.plumb)
    found: list[Table] = []
    fragments: list[Table] = []  # ruled, but perhaps only part of an unruled table
    for frame in find_frames(drawing, phrases):
        if _overlaps(frame.box, found + fragments):
            continue
        table = build_table(page, grid_in_frame(frame, drawing), drawing)
        if is_ruled_table(table, page.figures):
            (fragments if _may_be_a_part(frame) else found).append(table)
    for table in _unruled_tables(page, _outside(found, phrases), drawing):
        parts = [part for part in fragments if _overlaps(part.box, [table])]
        if not _overlaps(table.box, found) and _outgrows(table, parts):
            found.append(table)
            fragments = [part for part in fragments if part not in parts]
    return found + fragments


def _may_be_a_part(frame: Frame) -> bool:
    """A boxed header or a few shaded rows may belong to a table that is otherwise unruled."""
    return len(frame.ys) <= 4 and len(frame.strips) <= 5


def _outgrows(table: Table, parts: list[Table]) -> bool:
    if not parts:
        return True
    # Boxes of a form, such as "Bill to", may stand over a small table that is complete.
    top = min(part.box.top for part in parts)
    above = [bool(cell.words) for cell in table.cells if cell.box.centre[1] < top]
    if table.box.bottom <= max(part.box.bottom for part in parts) and 2 * sum(above) <= len(above):
        return False
    return table.rows >= sum(part.rows for part in parts) + 2 and all(
        table.columns >= part.columns for part in parts
    )


def _unruled_tables(page: Page, phrases: list[Phrase], drawing: Drawing) -> Iterator[Table]:
    # Neither a chart's axis title nor the characters in a comb make cells.
    combs = find_combs(page)
    upright = [p for p in phrases if not p.words[0].turn and not combs.at((p.centre, p.middle))]
    zones = list(split_into_zones(upright, drawing.level))
    while zones:
        for strips in find_regions(to_strips(zones.pop(), drawing.plumb), drawing.level):
            if neighbours := split_by_rules(strips, drawing.level) or split_off_sums(strips):
                zones += neighbours
                continue
            grid = grid_over_text(strips, drawing)
            table = build_table(page, grid, drawing)
            ruled_off = len(grid.drawn_ys) > 2
            if not ruled_off and (neighbours := split_by_rows(table, strips)):
                zones += neighbours
            elif is_unruled_table(table, page.figures, ruled_off):
                yield table


def _outside(tables: list[Table], phrases: list[Phrase]) -> list[Phrase]:
    for table in tables:
        phrases = [p for p in phrases if not table.box.contains((p.centre, p.middle))]
    return phrases


def _overlaps(box: Box, tables: list[Table]) -> bool:
    inner = box.grown(-3)
    return any(inner.x_overlap(t.box) > 0 and inner.y_overlap(t.box) > 0 for t in tables)
