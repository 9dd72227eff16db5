"""The `blocks` output: pages in the shape of an Amazon Textract response."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from statistics import fmean

from analysis import AnalysedPage
from analysis.blocks.content import Content
from analysis.blocks.sheet import Block, Sheet, relate
from analysis.blocks.tables import table_blocks
from analysis.failures import warn_on_error
from analysis.forms import Field
from analysis.jsonfile import json_list
from analysis.layout import Kind, Region, find_layout
from ocr.page import Box, Word

__all__ = ["FEATURES", "Block", "page_blocks", "write_blocks"]

FEATURES = ("TABLES", "FORMS", "LAYOUT")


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
    """One page's blocks: PAGE, lines, words, tables with their cells, fields, then layout.

    With no features that is text detection. Tables and fields are those that `analysed` holds.
    """
    with warn_on_error(analysed.page, "write the blocks of the tables, fields and layout"):
        return _blocks(analysed, features)
    return _blocks(analysed, ())


def _blocks(analysed: AnalysedPage, features: Collection[str]) -> list[Block]:
    sheet = Sheet(analysed.page)
    fields = [field for field in analysed.fields if "FORMS" in features and field.is_pair]
    content = Content(sheet, fields)
    tables = [table_blocks(sheet, content, t) for t in analysed.tables if "TABLES" in features]
    pairs = [block for field in fields for block in _field_blocks(sheet, content, field)]
    regions = (
        find_layout(analysed.page, analysed.tables, analysed.fields) if "LAYOUT" in features else []
    )
    layout = [block for region in regions for block in _layout_blocks(sheet, content, region)]
    for field in analysed.fields:
        if field.mark and "FORMS" in features:
            content.of_mark(field.mark)  # also those that have no label
    children = [*content.lines, *(blocks[0] for blocks in tables), *pairs, *layout]
    return [
        relate(sheet.page_block(), "CHILD", children),
        *content.lines,
        *content.words,
        *(block for blocks in tables for block in blocks),
        *content.marks.values(),
        *pairs,
        *layout,
    ]


def _field_blocks(sheet: Sheet, content: Content, field: Field) -> list[Block]:
    key = sheet.block("KEY_VALUE_SET", field.key_box, field.confidence, EntityTypes=["KEY"])
    value = sheet.block("KEY_VALUE_SET", field.value_box, field.confidence, EntityTypes=["VALUE"])
    relate(key, "VALUE", [value])
    relate(key, "CHILD", content.of_words(field.key_words or _spelt(field.key, field.key_box)))
    if field.mark:
        return [key, relate(value, "CHILD", [content.of_mark(field.mark)])]
    words = field.value_words or _spelt(field.value, field.value_box)
    return [key, relate(value, "CHILD", content.of_words(words))]


def _spelt(text: str, box: Box) -> Iterator[Word]:
    """Words for what an interactive field holds but the page does not print."""
    texts = text.split()
    for index, each in enumerate(texts):
        left, right = (box.left + box.width * edge / len(texts) for edge in (index, index + 1))
        yield Word(each, Box(left, box.top, right, box.bottom), box.height)


def _layout_blocks(sheet: Sheet, content: Content, region: Region) -> list[Block]:
    """The region's block, followed by those of its items if it is a list."""
    items = [block for item in region.items for block in _layout_blocks(sheet, content, item)]
    children = items or content.take_lines(word for line in region.lines for word in line.words)
    if not children and region.kind is not Kind.FIGURE:
        return []
    confidence = fmean([child["Confidence"] / 100 for child in children] or [1.0])
    block = sheet.block(f"LAYOUT_{region.kind}", region.box, confidence)
    return [relate(block, "CHILD", children), *items]
