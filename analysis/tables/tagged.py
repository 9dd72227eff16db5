"""Build the tables that a page's tags describe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from msgspec.structs import replace

from analysis.diagnostics import record
from analysis.tables import Cell, Table
from analysis.text import patterns
from analysis.text.geometry import slot
from analysis.text.marks import page_marks
from ocr.page import Box, GridCell, Line, Page, Word

CELL_MARGIN = 2.0  # points around the text of a table that has no rules
MAX_CELL_PADDING = 30.0  # points from the text to the rule over or under a table
MAX_SPACER_WIDTH = 16.0  # points
MAX_CELL_WIDTH = 300.0  # the same for the rules at its sides

Span = tuple[int, int, float, float]  # a cell's first row or column, the next, and its text's edges


def tagged_tables(page: Page) -> Iterator[Table]:
    grids: dict[int, dict[GridCell, list[Word]]] = defaultdict(dict)
    for region in page.regions:
        if region.cell:
            grids[region.cell.table][region.cell] = []
    for word in page.words if grids else ():
        if cell := page.region_of(word).cell:
            grids[cell.table][cell].append(word)
    for grid in grids.values():
        if any(grid.values()):
            table = _table(page, grid)
            if next(iter(grid)).continues and (header := _repeated_header(page, table)):
                lowered = {replace(cell, row=cell.row + 1): own for cell, own in grid.items()}
                table = _table(page, header | lowered)
            shape = {"rows": table.rows, "columns": table.columns}
            record("table", table.box, True, "tagged_tables: the file's tags describe it", **shape)
            yield table


def _repeated_header(page: Page, table: Table) -> dict[GridCell, list[Word]]:
    """The header that is printed again over a table's later part, where it has no tags."""
    xs = [*sorted({cell.box.left for cell in table.cells}), table.box.right]
    if table.header_rows or len(xs) != table.columns + 1:
        return {}
    loose = (word for word in page.words if page.region_of(word).kind in ("text", "artifact"))
    above = [word for word in loose if word.box.centre[1] < table.box.top]
    top = table.box.top
    # A title or a running head runs across the columns.
    titles = (w.box.bottom for w in above if any(w.box.left + 1 < x < w.box.right - 1 for x in xs))
    ceiling = max(titles, default=0)
    for word in sorted(above, key=lambda word: -word.box.bottom):
        if top - word.box.bottom < word.size and word.box.centre[1] > ceiling:
            top = min(top, word.box.top)
    cells = [GridCell(0, 0, column, header=True) for column in range(table.columns)]
    header: dict[GridCell, list[Word]] = {cell: [] for cell in cells}
    for word in above:
        if word.box.top >= top and word.box.x_overlap(table.box) > 0:
            header[cells[slot(xs, word.box.centre[0])]].append(word)
    return header if 2 * sum(map(bool, header.values())) > len(cells) else {}


def _table(page: Page, grid: dict[GridCell, list[Word]]) -> Table:
    rows = max(cell.row + cell.row_span for cell in grid)
    columns = max(cell.column + cell.column_span for cell in grid)
    spans = ((range(c.row_span), range(c.column_span), c) for c in grid)
    taken = {(c.row + y, c.column + x) for down, across, c in spans for y in down for x in across}
    holes = (place for place in product(range(rows), range(columns)) if place not in taken)
    grid = grid | {GridCell(0, *place): [] for place in holes}  # at the ends of short rows
    boxes = {cell: Line(words).box for cell, words in grid.items() if words}
    first, last = (end(boxes, key=lambda cell: cell.column) for end in (min, max))
    if boxes[first].left > boxes[last].right:  # tags list the columns from the right in Arabic

        def mirrored(cell: GridCell) -> GridCell:
            return replace(cell, column=columns - cell.column - cell.column_span)

        return _table(page, {mirrored(cell): words for cell, words in grid.items()})
    text = Box.around(boxes.values())
    upright, level = _own_rules(page, text)
    across = ((c.column, c.column + c.column_span, b.left, b.right) for c, b in boxes.items())
    down = ((c.row, c.row + c.row_span, b.top, b.bottom) for c, b in boxes.items())
    xs, ys = _edges(columns, across, upright, MAX_CELL_WIDTH), _edges(rows, down, level)
    if (spacer := _spacer(boxes, xs)) is not None:
        return _table(page, _without_column(grid, spacer))
    header_rows = _header_rows(grid, rows)
    cells = []
    for at in sorted(grid, key=lambda cell: (cell.row, cell.column)):
        box = Box(
            xs[at.column], ys[at.row], xs[at.column + at.column_span], ys[at.row + at.row_span]
        )
        place = at.row, at.column, at.row_span, at.column_span
        cells.append(Cell(*place, box, grid[at], header=at.row < header_rows))
    table = Table(page.number, Box(xs[0], ys[0], xs[-1], ys[-1]), rows, columns, cells, 1.0)
    _add_untagged(page, table, xs, ys)
    return table


def _own_rules(page: Page, text: Box) -> tuple[list[float], list[float]]:
    """The upright and the level rules, up to the tagged text around the table."""
    prose = [
        w.box for w in page.words if page.region_of(w).kind in ("paragraph", "heading", "item")
    ]
    near = [box for box in prose if box.x_overlap(text) > 0]
    top = max((box.bottom for box in near if box.centre[1] < text.top), default=0)
    bottom = min((box.top for box in near if box.centre[1] > text.bottom), default=page.height)
    beside = [box for box in prose if box.y_overlap(text) > 0]
    left = max((box.right for box in beside if box.right < text.left), default=0)
    right = min((box.left for box in beside if box.left > text.right), default=page.width)
    upright = (r.centre[0] for r in page.rules if r.height > r.width and r.y_overlap(text) > 0)
    level = (r.centre[1] for r in page.rules if r.width > r.height and r.x_overlap(text) > 0)
    return (
        [x for x in upright if left <= x <= right],
        [y for y in level if min(top, text.top) - 1 < y < max(bottom, text.bottom) + 1],
    )


def _spacer(filled: Iterable[GridCell], xs: list[float]) -> int | None:
    """An inner column that is empty and too narrow for any text."""
    starts = {cell.column for cell in filled}
    inner = (column for column in range(1, len(xs) - 2) if column not in starts)
    return next((n for n in inner if xs[n + 1] - xs[n] < MAX_SPACER_WIDTH), None)


def _without_column(grid: dict[GridCell, list[Word]], column: int) -> dict[GridCell, list[Word]]:
    narrowed = {}
    for cell, words in grid.items():
        first, stop = (n - (n > column) for n in (cell.column, cell.column + cell.column_span))
        if first < stop:
            narrowed[replace(cell, column=first, column_span=stop - first)] = words
    return narrowed


def _edges(
    count: int, spans: Iterable[Span], rules: list[float], reach: float = MAX_CELL_PADDING
) -> list[float]:
    """The lines of the grid in one direction: the rules between the texts, or else the middles.

    The last line is a rule up to `reach` points after the text.
    """
    ends, starts = [float("-inf")] * (count + 1), [float("inf")] * (count + 1)
    for first, stop, start, end in spans:
        starts[first], ends[stop] = min(starts[first], start), max(ends[stop], end)
    for line in range(count):
        ends[line + 1] = max(ends[line : line + 2])
        starts[count - line - 1] = min(starts[count - line - 1 : count - line + 1])
    # The lines around an empty row or column all lie in one gap.
    gaps: dict[tuple[float, float], int] = defaultdict(int)
    for gap in zip(ends, starts, strict=True):
        gaps[gap] += 1
    edges: list[float] = []
    for (low, high), lines in gaps.items():
        ruled = sorted({round(at) for at in rules if low - 1 < at < high + 1})
        if low == float("-inf"):
            ruled = [at for at in ruled[-lines:] if at > high - lines * reach]
            low = high - CELL_MARGIN * (lines + 1)
        elif high == float("inf"):
            ruled = [at for at in ruled[:lines] if at < low + lines * reach]
            high = low + CELL_MARGIN * (lines + 1)
        even = [low + (high - low) * (n + 1) / (lines + 1) for n in range(lines)]
        edges += ruled[:lines] if len(ruled) >= lines else even
    return sorted(map(float, edges))


def _header_rows(grid: dict[GridCell, list[Word]], rows: int) -> int:
    """As tagged. Few authors mark a header, so otherwise it is a first row without amounts."""
    head = [cell for cell in grid if cell.header]
    if not head:
        head = [cell for cell in grid if cell.row == 0]
        texts = [Line(grid[cell]).text for cell in head if grid[cell]]
        if head[0].continues or any(text.endswith(":") or not _is_heading(text) for text in texts):
            return 0
    depth = max(cell.row + cell.row_span for cell in head)
    return depth if depth < rows else 0


def _is_heading(text: str) -> bool:
    words = text.split()
    return patterns.has_letters(text) or all(
        patterns.is_year(w) or patterns.is_unit(w) for w in words
    )


def _add_untagged(page: Page, table: Table, xs: list[float], ys: list[float]) -> None:
    """Add the checkboxes in the table, and words such as the values of a form's fields."""
    marks = [mark for mark in page_marks(page) if table.box.contains(mark.box.centre)]
    placed = {id(word) for cell in table.cells for word in cell.words}
    loose = (w for w in page.words if not (id(w) in placed or page.region_of(w).cell))
    words = [word for word in loose if table.box.contains(word.box.centre)]
    if not (marks or words):
        return
    cells = {
        (cell.row + y, cell.column + x): cell
        for cell in table.cells
        for y in range(cell.row_span)
        for x in range(cell.column_span)
    }

    def cell_at(box: Box) -> Cell:
        return cells[slot(ys, box.centre[1]), slot(xs, box.centre[0])]

    for word in words:
        cell_at(word.box).words.append(word)
    order = {id(word): index for index, word in enumerate(page.words if words else ())}
    for cell in table.cells if words else ():
        cell.words.sort(key=lambda word: order[id(word)])
    for mark in marks:
        cell_at(mark.box).marks.append(mark)
