"""Divide a page into titles, paragraphs, lists, tables and the like, in reading order.

Every word of the page is in exactly one region.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from analysis import AnalysedPage
from analysis.diagnostics import warn_on_error
from analysis.forms import Field, words_in
from analysis.layout.boxes import box_by_box
from analysis.layout.code import find_code
from analysis.layout.contents import find_contents
from analysis.layout.figures import fill_figures, gather_labels, with_wordless
from analysis.layout.flow import join_broken
from analysis.layout.headings import find_bookmarked, mark_headings
from analysis.layout.known import KINDS, known_regions
from analysis.layout.lists import gather_lists
from analysis.layout.margins import split_margins
from analysis.layout.model import Containers, Kind, Place, Region, StyledLine, normalise_sizes
from analysis.layout.notes import mark_captions, mark_footnotes, mark_formulas, split_captions
from analysis.layout.paragraphs import into_paragraphs, line_pitch, mark_wraps, runs_into
from analysis.layout.profile import Profile
from analysis.tables import Table
from analysis.text.geometry import output_box, split_runs, split_sheets
from analysis.text.words import word_key
from ocr.page import MARGIN_MARKS, Line, Page, Word

__all__ = ["Kind", "Profile", "Region", "StyledLine", "find_layout", "join_broken"]


def find_layout(
    page: Page,
    tables: Sequence[Table],
    fields: Sequence[Field] = (),
    profile: Profile | None = None,
) -> list[Region]:
    """The page's regions. If finding them fails, each line becomes a paragraph.

    `profile` is that of the whole document. Without it the page is judged alone.
    """
    regions = None
    with warn_on_error(page, "find the headings, paragraphs and lists"):
        profile = profile or Profile([AnalysedPage(page, list(tables))])
        sheets = split_sheets(page)
        regions = [each for s in sheets for each in _find_regions(s, tables, fields, profile)]
    if regions is None:
        regions = [Region.of(Kind.TEXT, [StyledLine.of(line.words)]) for line in page.lines]
    for region in regions:
        region.places = [Place(page.number, output_box(page, region.box))]
    return regions


def _find_regions(
    page: Page, tables: Sequence[Table], fields: Sequence[Field], profile: Profile
) -> list[Region]:
    lines, containers, numbers = _cut_lines(box_by_box(page, tables), tables)
    free = [line for line in lines if line not in containers]
    body = profile.body_size_among(lines, free)
    normalise_sizes(free, body)
    containers |= known_regions(page, free)
    free = [line for line in free if line not in containers]
    head, free, foot = split_margins(page, free, [t.box for t in tables], body, profile.repeats)
    kept = set(free)
    in_body = [line for line in lines if line in kept or line in containers]

    def unclaimed() -> list[StyledLine]:
        return [line for line in free if line not in containers]

    containers |= find_contents(free)
    containers |= find_bookmarked(unclaimed(), page.bookmarks)
    containers |= find_code(in_body, containers, profile.code_fonts)
    figures = fill_figures(page, unclaimed(), body, containers)
    regions = mark_captions(list(_regions(page, in_body, containers, profile)))
    regions = gather_labels(list(with_wordless(page, regions, figures)), body, profile.body_font)
    regions = mark_formulas(regions)
    mark_footnotes(regions, page.rules, body)
    regions = mark_headings(regions, body, page, profile)
    regions = gather_lists(regions)
    _mark_key_values(regions, fields)
    return [*head, *regions, *numbers, *foot]


def _cut_lines(
    page: Page, tables: Sequence[Table]
) -> tuple[list[StyledLine], Containers, list[Region]]:
    """Cut lines where they enter a table, and take out the line numbers.

    Returns the lines, the table that each part inside one belongs to, and the numbers' region.
    """
    owners = {}
    signs = [word for word in page.words if tables and not any(map(str.isalnum, word.text))]
    for table in tables:
        region = Region(Kind.TABLE, table.box, table=table)
        # Leaders and typed rules are in no cell.
        owners.update({word_key(w): region for w in signs if table.box.contains(w.box.centre)})
        owners.update({word_key(word): region for cell in table.cells for word in cell.words})
    numbers = [word for word in page.words if page.region_of(word).kind in MARGIN_MARKS]
    taken = set(map(word_key, numbers))
    lines: list[StyledLine] = []
    containers: Containers = {}
    known = {n for n, each in enumerate(page.regions) if each.kind in KINDS and each.kind != "code"}

    def part_of(word: Word) -> tuple[Region | None, int]:
        return owners.get(word_key(word)), word.region if word.region in known else -1

    for line in page.lines:
        rest = Line([w for w in line.words if word_key(w) not in taken]) if taken else line
        for (owner, _), words in groupby(rest.words, part_of):
            parts = [StyledLine.of(part) for part in split_captions(list(words))]
            lines += parts
            containers |= dict.fromkeys(parts, owner) if owner else {}
    column = [StyledLine.of([word]) for word in numbers]
    return lines, containers, [Region.of(Kind.LINE_NUMBERS, column)] if column else []


def _regions(
    page: Page, lines: list[StyledLine], containers: Containers, profile: Profile
) -> Iterator[Region]:
    """Paragraphs, and each of the other regions at the place of its first line."""
    pitch = line_pitch([line for line in lines if line not in containers])
    placed = set()
    for container, group in groupby(lines, containers.get):
        if container is None:
            yield from _paragraphs(page, list(group), pitch, profile)
            continue
        if container not in placed:
            placed.add(container)
            container.lines = []
            yield container
        container.lines += group


def _paragraphs(
    page: Page, lines: list[StyledLine], pitch: float, profile: Profile
) -> Iterator[Region]:

    def is_apart(run: list[StyledLine], line: StyledLine) -> bool:
        is_other = line.words[-1].region != run[-1].words[-1].region
        return is_other and not runs_into(run[-1], line, pitch)

    for own in split_runs(lines, is_apart):
        tagged = page.region_of(own[0].words[-1])
        if tagged.kind in ("paragraph", "item"):
            mark_wraps(own)
            yield replace(Region.of(Kind.TEXT, own), tagged=tagged)
        else:
            paragraphs = into_paragraphs(own, pitch, profile.heading_styles)
            yield from (Region.of(Kind.TEXT, each) for each in paragraphs)


def _mark_key_values(regions: list[Region], fields: Sequence[Field]) -> None:
    in_fields = words_in(fields)
    for region in regions if in_fields else ():
        taken = [word_key(word) in in_fields for line in region.lines for word in line.words]
        if region.kind is Kind.TEXT and 2 * sum(taken) > len(taken):
            region.kind = Kind.KEY_VALUE
