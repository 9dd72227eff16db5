"""Place the cells of a tagged table in a grid, and check that grid against the page.

Authors also use tables to lay out a page, and some producers leave out the spans. Such a table is
not taken from the tags, and is left to the table finder.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby, pairwise, product

from msgspec.structs import replace

from ocr.page import Box, GridCell, Line, Word
from ocr.pdf import thresholds as th
from ocr.pdf.glyphs import BOXES
from ocr.pdf.tags import Element, ObjectId, StructureTree

CELLS = ("TD", "TH")
SIGNS = ("$", "€", "£", "¥", "%", ")", ")%")
Extents = dict[Element, Box]  # of the text in each cell that has any on this page


def find_cells(
    tree: StructureTree, words: dict[Element, list[Word]], fills: Extents
) -> dict[Element, GridCell]:
    """The cells of the page's sound tables, the empty ones included, row by row.

    `fills` has the box of the background that a cell paints, if it paints one.
    """
    contents: dict[Element, dict[Element, list[Word]]] = defaultdict(lambda: defaultdict(list))
    layouts: set[Element] = set()
    for element, own in words.items():
        lineage = list(element.lineage())
        tables = [each for each in lineage if each.role == "Table"]
        cell = next((each for each in lineage if each.role in CELLS), None)
        if cell and cell.parent and cell.parent.role == "TR" and tables:
            contents[tables[0]][cell] += own
            layouts.update(tables[1:])
    found: dict[Element, GridCell] = {}
    for number, (table, cells) in enumerate(contents.items()):
        extents = {cell: Line(own).box for cell, own in cells.items()}
        if table in layouts or any(len(own) > th.MAX_CELL_WORDS for own in cells.values()):
            continue
        if _hide_columns(cells):
            continue
        # Excel tags each block of adjacent cells as a table, which may be any part of one.
        is_range = any(each.source.get("/S") == "/Worksheet" for each in table.lineage())
        if is_range or not (rows := _rows(tree, extents)):
            continue
        continues, goes_on = (
            _starts_on(tree, row.parent, row.path[-1] + step) not in (None, tree.page)
            for row, step in ((rows[0], -1), (rows[-1], 1))
        )
        grid = _grid(tree, rows, number, continues)
        grid = _with_covered_cells_merged(grid, extents | fills)
        texts = {place: Line(cells[cell]).text for cell, place in grid.items() if cell in cells}
        is_part = (continues or goes_on) and len(texts) > 1
        is_table = texts and (is_part or (len(rows) > 1 and not _only_aligns(texts)))
        if is_table and not _has_cells_of_signs(texts) and _matches_page(grid, extents):
            found |= grid
    return found


def is_in_cell(element: Element) -> bool:
    return any(each.role in CELLS for each in element.lineage())


def _hide_columns(cells: dict[Element, list[Word]]) -> bool:
    """Whether most rows have a cell whose words stand far apart, as if in several columns."""

    def wide_gaps(words: list[Word]) -> int:
        return sum(b.box.left - a.box.right > th.MAX_CELL_GAP * b.size for a, b in pairwise(words))

    rows = {cell.parent for cell in cells}
    return 2 * len({cell.parent for cell, own in cells.items() if wide_gaps(own) > 1}) > len(rows)


def _starts_on(tree: StructureTree, section: Element | None, index: int) -> ObjectId | None:
    """The page on which a row starts, if there is such a row and it says so."""
    rows = tree.children(section, index, index + 1) if section and index >= 0 else []
    return rows[0].first_page() if rows and rows[0].role == "TR" else None


def _only_aligns(texts: dict[GridCell, str]) -> bool:
    """Whether the grid only places text, as spacers in both directions or checkboxes show."""
    covered = {cell.column + n for cell in texts for n in range(cell.column_span)}
    rows = {cell.row + n for cell in texts for n in range(cell.row_span)}
    if all(len(used) <= max(used) - min(used) for used in (covered, rows)):
        return True
    if _are_unlike_rows(texts):
        return True
    boxes = sum(len(t) > 1 and (t[0] in BOXES or t[-1] in BOXES) for t in texts.values())
    return 2 * boxes > len(texts) or len({cell.row for cell in texts}) == len(texts)


def _are_unlike_rows(texts: dict[GridCell, str]) -> bool:
    """Whether it is a form's boxes: labels without values, or words that are divided at will."""
    rows: dict[int, list[GridCell]] = defaultdict(list)
    for cell in sorted(texts, key=lambda cell: cell.column):
        rows[cell.row].append(cell)
    if all(texts[row[-1]].endswith(":") for row in rows.values()):
        return True
    numbers = sum(text[0].isdecimal() for text in texts.values())
    if any(cell.header for cell in texts) or 4 * numbers > len(texts):
        return False
    shapes = Counter(tuple((c.column, c.column_span) for c in row) for row in rows.values())
    repeated = sum(count for shape, count in shapes.items() if count > 1 and len(shape) > 1)
    merged = sum(cell.column_span > 1 for cell in texts)
    return 2 * merged >= len(texts) and 2 * repeated < len(rows)


def _has_cells_of_signs(texts: dict[GridCell, str]) -> bool:
    """Financial statements align their amounts by giving each `$` or `)` a cell of its own."""
    amounts = {(c.row, c.column) for c, text in texts.items() if text.lstrip("(")[:1].isdecimal()}
    signs = [c for c, text in texts.items() if text in SIGNS]
    return sum(any((c.row, c.column + side) in amounts for side in (-1, 1)) for c in signs) > 1


def _rows(tree: StructureTree, extents: Extents) -> list[Element]:
    """The rows that have text on this page, and its empty ones."""
    filled = sorted({cell.parent for cell in extents if cell.parent}, key=lambda row: row.path)
    rows = []
    for section, group in groupby(filled, lambda row: row.parent):
        if section:
            indexes = [row.path[-1] for row in group]
            start, stop = indexes[0], indexes[-1] + 1
            while start and _starts_on(tree, section, start - 1) == tree.page:
                start -= 1
            while _starts_on(tree, section, stop) == tree.page:
                stop += 1
            rows += tree.children(section, start, stop)
    return [row for row in rows if row.role == "TR"]


def _grid(
    tree: StructureTree, rows: list[Element], table: int, continues: bool
) -> dict[Element, GridCell]:
    """Place the cells as HTML does. The result is empty if they overlap, or spans are missing."""
    grid: dict[Element, GridCell] = {}
    taken: set[tuple[int, int]] = set()
    area, in_header = 0, True
    for row, element in enumerate(rows):
        cells = [cell for cell in tree.children(element) if cell.role in CELLS]
        is_head = element.parent is not None and element.parent.role == "THead"
        # The corner over a column of row headings is often an ordinary cell.
        in_header &= is_head or all(cell.role == "TH" for cell in cells[len(cells) > 1 :])
        column = 0
        for cell in cells:
            while (row, column) in taken:
                column += 1
            down, across = min(cell.span("/RowSpan"), len(rows) - row), cell.span("/ColSpan")
            if (area := area + down * across) > th.MAX_TAGGED_CELLS:
                return {}
            grid[cell] = GridCell(table, row, column, down, across, in_header, continues)
            taken.update((row + y, column + x) for y in range(down) for x in range(across))
    columns = max((column + 1 for _, column in taken), default=0)
    if columns < 2 or area > len(taken):
        return {}
    if area > len(grid):  # this producer gives spans, so a short row is short on the page too
        return grid if columns * len(rows) <= th.MAX_TAGGED_CELLS else {}
    # Word gives no span to the only cell of a row that heads a group of rows.
    widths = Counter(row for row, _ in taken)
    for cell, place in grid.items():
        if widths[place.row] == place.row_span == 1 and not place.column:
            grid[cell], area = replace(place, column_span=columns), area + columns - 1
    return grid if area == columns * len(rows) else {}


def _with_covered_cells_merged(
    grid: dict[Element, GridCell], boxes: Extents
) -> dict[Element, GridCell]:
    """Impress gives no spans, but an element without content for each place that a cell covers."""
    blank = {(at.row, at.column): cell for cell, at in grid.items() if cell.is_childless}
    if not blank or any(at.row_span > 1 or at.column_span > 1 for at in grid.values()):
        return grid
    lefts: dict[int, float] = {}
    tops: dict[int, float] = {}
    for cell in grid.keys() & boxes.keys():
        at, box = grid[cell], boxes[cell]
        lefts[at.column] = min(box.left, lefts.get(at.column, box.left))
        tops[at.row] = min(box.top, tops.get(at.row, box.top))
    merged = dict(grid)
    for cell, at in grid.items():
        if cell not in boxes:
            continue
        _, _, right, bottom = boxes[cell].grown(-th.MAX_CELL_OVERLAP)
        row, column = at.row + 1, at.column + 1
        while (at.row, column) in blank and lefts.get(column, right) < right:
            column += 1
        columns = range(at.column, column)
        while all((row, n) in blank for n in columns) and tops.get(row, bottom) < bottom:
            row += 1
        for place in list(product(range(at.row, row), columns))[1:]:
            del merged[blank.pop(place)]
        merged[cell] = replace(at, row_span=row - at.row, column_span=len(columns))
    return merged


def _matches_page(grid: dict[Element, GridCell], extents: Extents) -> bool:
    """Whether the columns stand side by side, in either direction, and the rows run downwards."""
    if not extents.keys() <= grid.keys():
        return False
    placed = [(grid[cell], box) for cell, box in extents.items()]
    if _has_misplaced_cells(placed):
        return False
    down = ((c.row, c.row + c.row_span, box.top, box.bottom) for c, box in placed)
    across = [(c.column, c.column + c.column_span, box.left, box.right) for c, box in placed]
    mirrored = ((first, stop, -right, -left) for first, stop, left, right in across)
    return _are_in_order(down) and (_are_in_order(across) or _are_in_order(mirrored))


def _has_misplaced_cells(placed: list[tuple[GridCell, Box]]) -> bool:
    """Whether a cell that spans its row starts where the text of a later column does.

    It is then the only cell that is tagged beside merged ones, whose row spans were left out.
    """
    columns = max(cell.column + cell.column_span for cell, _ in placed)
    lefts = {round(box.left, 1) for cell, box in placed if cell.column}
    lefts -= {
        round(box.left, 1) for cell, box in placed if not cell.column and cell.column_span == 1
    }
    return any(cell.column_span == columns and round(box.left, 1) in lefts for cell, box in placed)


def _are_in_order(spans: Iterable[tuple[int, int, float, float]]) -> bool:
    """Whether, at each line of the grid, the text before it ends before the text after it starts.

    Each span is a cell's first row or column, the one after its last, and its text's two edges.
    """
    starts: dict[int, float] = {}
    ends: dict[int, float] = {}
    for first, stop, start, end in spans:
        starts[first] = min(start, starts.get(first, start))
        ends[stop] = max(end, ends.get(stop, end))
    reached = float("-inf")
    for line in sorted(starts.keys() | ends.keys()):
        reached = max(reached, ends.get(line, reached))
        if starts.get(line, reached) < reached - th.MAX_CELL_OVERLAP:
            return False
    return True
