"""Divide a page into titles, paragraphs, lists, tables and the like, in reading order.

Every word of the page is in exactly one region.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from analysis.diagnostics import warn_on_error
from analysis.forms import Field, words_in
from analysis.layout import thresholds as th
from analysis.layout.headings import mark_headings
from analysis.layout.lists import gather_lists
from analysis.layout.margins import split_margins
from analysis.layout.model import Kind, Region, StyledLine, body_size, normalise_sizes
from analysis.layout.paragraphs import into_paragraphs, join_broken, line_pitch
from analysis.tables import Table
from analysis.text.geometry import SpatialIndex, encloses, split_sheets
from analysis.text.words import word_key
from ocr.page import Box, Page

__all__ = ["Kind", "Region", "StyledLine", "find_layout", "join_broken"]
Containers = dict[StyledLine, Region]  # the table or figure that a line is in


def find_layout(page: Page, tables: Sequence[Table], fields: Sequence[Field] = ()) -> list[Region]:
    """The page's regions. If finding them fails, each line becomes a paragraph."""
    with warn_on_error(page, "find the headings, paragraphs and lists"):
        regions = []
        for sheet in split_sheets(page):
            regions += _find_regions(sheet, tables, fields)
        return regions
    return [Region.of(Kind.TEXT, [StyledLine.of(line.words)]) for line in page.lines]


def _find_regions(page: Page, tables: Sequence[Table], fields: Sequence[Field]) -> list[Region]:
    lines, containers = _lines_and_tables(page, tables)
    free = [line for line in lines if line not in containers]
    # A table, or the notes beside it, may be in small type, so the larger estimate is used.
    has_prose = sum(len(line.words) for line in free) > th.MIN_BODY_WORDS
    body = max(body_size(lines), body_size(free) if has_prose else 0)
    normalise_sizes(free, body)
    head, free, foot = split_margins(page, free, body)
    figures = _fill_figures(page, free, body, containers)
    kept = set(free)
    in_body = [line for line in lines if line in kept or line in containers]
    regions = list(_regions(in_body, containers))
    mark_headings(regions, body, page.number)
    regions = gather_lists(regions)
    _mark_key_values(regions, fields)
    return [*head, *_with_wordless(page, regions, figures), *foot]


def _lines_and_tables(page: Page, tables: Sequence[Table]) -> tuple[list[StyledLine], Containers]:
    """Cut lines where they enter a table, and map the parts inside to the table's region."""
    owners = {}
    signs = [word for word in page.words if tables and not any(map(str.isalnum, word.text))]
    for table in tables:
        region = Region(Kind.TABLE, table.box, table=table)
        # Leaders and typed rules are in no cell.
        owners.update({word_key(w): region for w in signs if table.box.contains(w.box.centre)})
        owners.update({word_key(word): region for cell in table.cells for word in cell.words})
    lines, containers = [], {}
    for line in page.lines:
        for owner, words in groupby(line.words, lambda word: owners.get(word_key(word))):
            lines.append(StyledLine.of(list(words)))
            if owner:
                containers[lines[-1]] = owner
    return lines, containers


def _fill_figures(
    page: Page, lines: list[StyledLine], body: float, containers: Containers
) -> list[Region]:
    """Assign each figure the text inside it, and return the figures that have none."""
    if not page.figures:
        return []
    near = SpatialIndex(page, ((line.box, line) for line in lines))
    wordless = []
    for box in page.figures:
        near_lines = (line for line in near.touching(box) if line not in containers)
        inside = [line for line in near_lines if encloses(box.grown(body / 2), line.box)]
        if inside and box.area > th.BACKGROUND_AREA * page.width * page.height:
            continue
        region = Region(Kind.FIGURE, box)
        if inside and not any(_is_body_or_heading(line, body) for line in inside):
            containers.update(dict.fromkeys(inside, region))
        else:
            wordless.append(region)
    return wordless


def _is_body_or_heading(line: StyledLine, body: float) -> bool:
    is_long = sum(word.text.isalpha() for word in line.words) > th.MAX_FIGURE_WORDS
    is_large = line.size > th.MAX_FIGURE_TEXT * th.HEADING_SIZE * body
    return is_large or (is_long and line.size * th.HEADING_SIZE > body)


def _regions(lines: list[StyledLine], containers: Containers) -> Iterator[Region]:
    """Paragraphs, and each table or figure at the place of its first line."""
    pitch = line_pitch([line for line in lines if line not in containers])
    for container, group in groupby(lines, containers.get):
        if container is None:
            yield from (Region.of(Kind.TEXT, each) for each in into_paragraphs(list(group), pitch))
            continue
        if not container.lines:
            yield container
        container.lines += group


def _mark_key_values(regions: list[Region], fields: Sequence[Field]) -> None:
    in_fields = words_in(fields)
    for region in regions if in_fields else ():
        taken = [word_key(word) in in_fields for line in region.lines for word in line.words]
        if region.kind is Kind.TEXT and 2 * sum(taken) > len(taken):
            region.kind = Kind.KEY_VALUE


def _with_wordless(page: Page, regions: list[Region], figures: list[Region]) -> Iterator[Region]:
    """Put each figure before the first region that starts under it, or else last."""
    near = SpatialIndex(page, ((region.box, n) for n, region in enumerate(regions) if figures))
    before: dict[int, list[Region]] = {}
    for figure in figures:
        left, top, right, bottom = figure.box
        under = near.touching(Box(left, (top + bottom) / 2, right, page.height))
        place = next((index for index in under if regions[index].box.top > top), len(regions))
        before.setdefault(place, []).append(figure)
    for index, region in enumerate(regions):
        yield from before.get(index, ())
        yield region
    yield from before.get(len(regions), ())
