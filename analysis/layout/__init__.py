"""Divide a page into titles, paragraphs, lists, tables and the like, in reading order.

Every word of the page is in exactly one region.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from analysis.failures import warn_on_error
from analysis.forms import Field, words_in
from analysis.layout.headings import LARGER, mark_headings
from analysis.layout.lists import gather_lists
from analysis.layout.margins import lift_margins
from analysis.layout.model import Kind, Region, SetLine, body_size, steady_sizes
from analysis.layout.paragraphs import into_paragraphs, line_pitch
from analysis.layout.rejoining import rejoined
from analysis.nearby import Nearby
from analysis.tables import Table
from analysis.words import identity
from ocr.page import Box, Page

__all__ = ["Kind", "Region", "SetLine", "find_layout", "rejoined"]

BACKDROP = 0.6  # a picture over this share of the page, with text on it, is the page's paper
MOST_WORDS_IN_A_FIGURE_LINE = 6


def find_layout(page: Page, tables: Sequence[Table], fields: Sequence[Field] = ()) -> list[Region]:
    """The page's regions. If finding them fails, each line becomes a paragraph."""
    with warn_on_error(page, "find the headings, paragraphs and lists"):
        return _find_regions(page, tables, fields)
    return [Region.of(Kind.TEXT, [SetLine.of(line.words)]) for line in page.lines]


def _find_regions(page: Page, tables: Sequence[Table], fields: Sequence[Field]) -> list[Region]:
    lines, holders = _lines_and_tables(page, tables)
    free = [line for line in lines if line not in holders]
    # Beside a table there may be little but small print, and in it the type may be small too.
    body = max(body_size(lines), body_size(free) if sum(len(f.words) for f in free) > 30 else 0)
    steady_sizes(free, body)
    head, free, foot = lift_margins(page, free, body)
    figures = _fill_figures(page, free, body, holders)
    kept = set(free)
    regions = list(_regions([line for line in lines if line in kept or line in holders], holders))
    mark_headings(regions, body, page.number)
    regions = gather_lists(regions)
    _mark_key_values(regions, fields)
    return [*head, *_with_wordless(page, regions, figures), *foot]


def _lines_and_tables(
    page: Page, tables: Sequence[Table]
) -> tuple[list[SetLine], dict[SetLine, Region]]:
    """The lines, cut where they enter a table, and the table's region for those inside one."""
    owners = {}
    signs = [word for word in page.words if tables and not any(map(str.isalnum, word.text))]
    for table in tables:
        region = Region(Kind.TABLE, table.box, table=table)
        # Leaders and typed rules are in no cell.
        owners.update({identity(w): region for w in signs if table.box.contains(w.box.centre)})
        owners.update({identity(word): region for cell in table.cells for word in cell.words})
    lines, holders = [], {}
    for line in page.lines:
        for owner, words in groupby(line.words, lambda word: owners.get(identity(word))):
            lines.append(SetLine.of(list(words)))
            if owner:
                holders[lines[-1]] = owner
    return lines, holders


def _fill_figures(
    page: Page, lines: list[SetLine], body: float, holders: dict[SetLine, Region]
) -> list[Region]:
    """Give each figure its lettering, and return those that have none."""
    if not page.figures:
        return []
    near = Nearby(page, ((line.box, line) for line in lines))
    wordless = []
    for box in page.figures:
        inside = [
            line
            for line in near.touching(box)
            if line not in holders
            and box.grown(body / 2).contains(line.box[:2])
            and box.grown(body / 2).contains(line.box[2:])
        ]
        if inside and box.area > BACKDROP * page.width * page.height:
            continue
        region = Region(Kind.FIGURE, box)
        if inside and not any(_is_body_or_heading(line, body) for line in inside):
            holders.update(dict.fromkeys(inside, region))
        else:
            wordless.append(region)
    return wordless


def _is_body_or_heading(line: SetLine, body: float) -> bool:
    is_long = sum(word.text.isalpha() for word in line.words) > MOST_WORDS_IN_A_FIGURE_LINE
    return line.size > 1.3 * LARGER * body or (is_long and line.size * LARGER > body)


def _regions(lines: list[SetLine], holders: dict[SetLine, Region]) -> Iterator[Region]:
    """Paragraphs, and each table or figure at the place of its first line."""
    pitch = line_pitch([line for line in lines if line not in holders])
    for holder, group in groupby(lines, holders.get):
        if holder is None:
            yield from (Region.of(Kind.TEXT, each) for each in into_paragraphs(list(group), pitch))
            continue
        if not holder.lines:
            yield holder
        holder.lines += group


def _mark_key_values(regions: list[Region], fields: Sequence[Field]) -> None:
    in_fields = words_in(fields)
    for region in regions if in_fields else ():
        taken = [identity(word) in in_fields for line in region.lines for word in line.words]
        if region.kind is Kind.TEXT and 2 * sum(taken) > len(taken):
            region.kind = Kind.KEY_VALUE


def _with_wordless(page: Page, regions: list[Region], figures: list[Region]) -> Iterator[Region]:
    """Put each figure before the first region that starts under it, or else last."""
    near = Nearby(page, ((region.box, index) for index, region in enumerate(regions) if figures))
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
