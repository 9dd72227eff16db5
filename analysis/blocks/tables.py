"""TABLE, CELL and MERGED_CELL blocks."""

from collections.abc import Iterator

from analysis.blocks.content import Content
from analysis.blocks.sheet import Block, Sheet, relate
from analysis.tables import Cell, Table
from ocr.page import Box, Mark


def table_blocks(sheet: Sheet, content: Content, table: Table) -> list[Block]:
    """The table, every cell of its grid row by row, then its merged cells."""
    xs = {cell.column: cell.box.left for cell in table.cells}
    ys = {cell.row: cell.box.top for cell in table.cells}
    grid: dict[tuple[int, int], Block] = {}
    merged = []
    for cell in table.cells:
        lefts = _edges(xs, cell.column, cell.column_span, cell.box.left, cell.box.right)
        tops = _edges(ys, cell.row, cell.row_span, cell.box.top, cell.box.bottom)
        parts = {
            (cell.row + down, cell.column + across): Box(
                lefts[across], tops[down], lefts[across + 1], tops[down + 1]
            )
            for down in range(cell.row_span)
            for across in range(cell.column_span)
        }
        for place, box in parts.items():
            grid[place] = sheet.block("CELL", box, table.confidence, **_members(cell, place, 1, 1))
        # All in the first part, since readers join the parts row by row and would mix the lines.
        corner = cell.row, cell.column
        relate(grid[corner], "CHILD", _children(content, cell))
        if len(parts) > 1:
            members = _members(cell, corner, cell.row_span, cell.column_span)
            block = sheet.block("MERGED_CELL", cell.box, table.confidence, **members)
            merged.append(relate(block, "CHILD", (grid[place] for place in parts)))
    cells = [grid[place] for place in sorted(grid)]
    kind = "STRUCTURED_TABLE" if table.header_rows else "SEMI_STRUCTURED_TABLE"
    block = sheet.block("TABLE", table.box, table.confidence, EntityTypes=[kind])
    return [relate(relate(block, "CHILD", cells), "MERGED_CELL", merged), *cells, *merged]


def _children(content: Content, cell: Cell) -> Iterator[Block]:
    for part in cell.content:
        yield from [content.of_mark(part)] if isinstance(part, Mark) else content.of_words([part])


def _edges(known: dict[int, float], first: int, span: int, start: float, end: float) -> list[float]:
    """Where the grid's lines cross a cell: as other cells show, or else evenly."""
    inner = [
        known.get(first + step, start + (end - start) * step / span) for step in range(1, span)
    ]
    return sorted([start, *(min(max(edge, start), end) for edge in inner), end])


def _members(cell: Cell, place: tuple[int, int], row_span: int, column_span: int) -> Block:
    return {
        "RowIndex": place[0] + 1,
        "ColumnIndex": place[1] + 1,
        "RowSpan": row_span,
        "ColumnSpan": column_span,
        **({"EntityTypes": ["COLUMN_HEADER"]} if cell.header else {}),
    }
