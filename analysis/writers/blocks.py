"""The `blocks` output: pages in the shape of an Amazon Textract response."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from statistics import fmean

from analysis import AnalysedPage
from analysis.diagnostics import warn_on_error
from analysis.forms import Field
from analysis.layout import Kind, Region, StyledLine, find_layout
from analysis.layout.model import HEADINGS, MARGINS
from analysis.tables import Cell, Table
from analysis.text.words import watermarks
from analysis.writers.block_factory import Block, BlockFactory, ContentBlocks, relate
from analysis.writers.jsonfile import json_list
from ocr.page import Box, Mark, Word

FEATURES = ("TABLES", "FORMS", "LAYOUT")
# Textract has no name for the other kinds of region, such as captions and code.
LAYOUT_TYPES = {*HEADINGS, *MARGINS, Kind.LIST, Kind.FIGURE, Kind.TABLE, Kind.KEY_VALUE}
LAYOUT_TYPES -= {Kind.LINE_NUMBERS}


def write_blocks(
    pages: Iterable[AnalysedPage], folder: Path, features: Collection[str] = FEATURES
) -> list[str]:
    metadata = {"Pages": 0}
    with json_list(folder / "blocks.json", "Blocks", lambda: {"DocumentMetadata": metadata}) as add:
        for analysed in pages:
            add(page_blocks(analysed, features))
            metadata["Pages"] += 1
    return ["blocks.json"]


def page_blocks(analysed: AnalysedPage, features: Collection[str] = FEATURES) -> list[Block]:
    """One page's blocks: PAGE, lines, words, tables with their cells, fields, signatures, layout.

    With no features that is text detection. Tables and fields are those that `analysed` holds.
    """
    with warn_on_error(analysed.page, "write the blocks of the tables, fields and layout"):
        return _blocks(analysed, features)
    return _blocks(analysed, ())


def _blocks(analysed: AnalysedPage, features: Collection[str]) -> list[Block]:
    factory = BlockFactory(analysed.page)
    fields = [field for field in analysed.fields if "FORMS" in features and field.is_pair]
    content = ContentBlocks(factory, fields)
    tables = [table_blocks(factory, content, t) for t in analysed.tables if "TABLES" in features]
    pairs = [block for field in fields for block in _field_blocks(factory, content, field)]
    with_layout = "LAYOUT" in features
    regions = find_layout(factory.page, analysed.tables, analysed.fields) if with_layout else []
    if with_layout:
        regions += [
            Region.of(Kind.TEXT, [StyledLine.of(w.words)]) for w in watermarks(factory.page)
        ]
    layout = [block for region in regions for block in _layout_blocks(factory, content, region)]
    for field in analysed.fields:
        if field.mark and "FORMS" in features:
            content.of_mark(field.mark)  # also those that have no label
    signatures = [
        factory.block("SIGNATURE", signature.box, signature.confidence)
        for signature in analysed.signatures or ()
    ]
    children = [*content.lines, *(blocks[0] for blocks in tables), *pairs, *signatures, *layout]
    return [
        relate(factory.page_block(), "CHILD", children),
        *content.lines,
        *content.words,
        *(block for blocks in tables for block in blocks),
        *content.marks.values(),
        *pairs,
        *signatures,
        *layout,
    ]


def _field_blocks(factory: BlockFactory, content: ContentBlocks, field: Field) -> list[Block]:
    key = factory.block("KEY_VALUE_SET", field.key_box, field.confidence, EntityTypes=["KEY"])
    value = factory.block("KEY_VALUE_SET", field.value_box, field.confidence, EntityTypes=["VALUE"])
    relate(key, "VALUE", [value])
    key_words = field.key_words or _unprinted_words(field.key, field.key_box)
    relate(key, "CHILD", content.of_words(key_words))
    if field.mark:
        return [key, relate(value, "CHILD", [content.of_mark(field.mark)])]
    words = field.value_words or _unprinted_words(field.value, field.value_box)
    return [key, relate(value, "CHILD", content.of_words(words))]


def _unprinted_words(text: str, box: Box) -> Iterator[Word]:
    """Make words for text that an interactive field holds but the page does not print."""
    texts = text.split()
    for index, each in enumerate(texts):
        left, right = (box.left + box.width * edge / len(texts) for edge in (index, index + 1))
        yield Word(each, Box(left, box.top, right, box.bottom), box.height)


def _layout_blocks(factory: BlockFactory, content: ContentBlocks, region: Region) -> list[Block]:
    """The region's block, followed by those of its items if it is a list."""
    items = [block for item in region.items for block in _layout_blocks(factory, content, item)]
    children = items or content.take_lines(word for line in region.lines for word in line.words)
    if not children and region.kind is not Kind.FIGURE:
        return []
    confidence = fmean([child["Confidence"] / 100 for child in children] or [1.0])
    name = region.kind if region.kind in LAYOUT_TYPES else Kind.TEXT
    block = factory.block(f"LAYOUT_{name}", region.box, confidence)
    return [relate(block, "CHILD", children), *items]


def table_blocks(factory: BlockFactory, content: ContentBlocks, table: Table) -> list[Block]:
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
        confidence = min(table.confidence, cell.confidence)
        for place, box in parts.items():
            members = _cell_members(cell, place, 1, 1)
            grid[place] = factory.block("CELL", box, confidence, **members)
        # The words all go in the first part, since clients join parts by row and would mix lines.
        corner = cell.row, cell.column
        relate(grid[corner], "CHILD", _children(content, cell))
        if len(parts) > 1:
            members = _cell_members(cell, corner, cell.row_span, cell.column_span)
            block = factory.block("MERGED_CELL", cell.box, confidence, **members)
            merged.append(relate(block, "CHILD", (grid[place] for place in parts)))
    cells = [grid[place] for place in sorted(grid)]
    kind = "STRUCTURED_TABLE" if table.header_rows else "SEMI_STRUCTURED_TABLE"
    block = factory.block("TABLE", table.box, table.confidence, EntityTypes=[kind])
    return [relate(relate(block, "CHILD", cells), "MERGED_CELL", merged), *cells, *merged]


def _children(content: ContentBlocks, cell: Cell) -> Iterator[Block]:
    for part in cell.content:
        if isinstance(part, Mark):
            yield content.of_mark(part)
        elif not part.struck:  # Textract has no way to mark it, and it is not the cell's value
            yield from content.of_words([part])


def _edges(known: dict[int, float], first: int, span: int, start: float, end: float) -> list[float]:
    """The grid's lines inside a merged cell, taken from other cells or else evenly spaced."""
    inner = [known.get(first + n, start + (end - start) * n / span) for n in range(1, span)]
    return sorted([start, *(min(max(edge, start), end) for edge in inner), end])


def _cell_members(cell: Cell, place: tuple[int, int], row_span: int, column_span: int) -> Block:
    return {
        "RowIndex": place[0] + 1,
        "ColumnIndex": place[1] + 1,
        "RowSpan": row_span,
        "ColumnSpan": column_span,
        **({"EntityTypes": ["COLUMN_HEADER"]} if cell.header else {}),
    }
