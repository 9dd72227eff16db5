"""Find tables, form fields and layout among a page's words, and write them to files."""

from msgspec import Struct
from msgspec.structs import replace

from analysis.diagnostics import warn_on_error
from analysis.forms import Field
from analysis.signatures import Signature
from analysis.tables import Table
from analysis.text.geometry import overlaps_mostly, split_sheets
from analysis.text.words import unread_boxes
from ocr.page import MARGIN_MARKS, Box, Line, Page

__all__ = ["AnalysedPage", "analyse"]

NOT_IN_TABLES = (*MARGIN_MARKS, "title", "contents", "code")  # kinds of region
TABLE_BORDER = 1.0  # points around a table in which a rule is still its own


class AnalysedPage(Struct):
    page: Page
    tables: list[Table] = []
    fields: list[Field] = []
    annotated: dict[str, bytes] = {}  # by module: see `annotations.annotate_ahead`
    signatures: list[Signature] | None = None  # None where they were not looked for


def analyse(page: Page, *, tables: bool, forms: bool) -> AnalysedPage:
    """Find the page's tables and form fields, each only if it is asked for."""
    if not (tables or forms):
        return AnalysedPage(page)
    analysed = AnalysedPage(page)
    for sheet in split_sheets(page):
        found, fields = _analyse_sheet(sheet, forms)
        _mark_unread(page, found, fields)
        analysed.tables += found if tables else []
        analysed.fields += fields
    return analysed


def _analyse_sheet(page: Page, forms: bool) -> tuple[list[Table], list[Field]]:
    # Imported here, so that a run for text alone does not load them.
    from analysis.forms.finder import find_fields
    from analysis.tables.finder import find_tables
    from analysis.tables.tagged import tagged_tables

    # Tables are found even if unwanted, because their cells must not be taken for fields.
    found: list[Table] = []
    fields: list[Field] = []
    with warn_on_error(page, "find the tables"):
        found = list(tagged_tables(page))
        found += find_tables(_without(page, found))
        found.sort(key=lambda table: (round(table.box.top), table.box.left))
    with warn_on_error(page, "find the form fields"):
        fields = find_fields(page, found) if forms else []
    return found, fields


def _without(page: Page, tables: list[Table]) -> Page:
    """The page without these tables, and without the regions that are never part of a table."""
    if not page.regions:
        return page
    areas = [table.box.grown(TABLE_BORDER) for table in tables]

    def is_free(box: Box) -> bool:
        return not any(area.contains(box.centre) for area in areas)

    lines = (
        [w for w in line.words if is_free(w.box) and page.region_of(w).kind not in NOT_IN_TABLES]
        for line in page.lines
    )
    return replace(
        page,
        lines=[Line(words) for words in lines if words],
        rules=list(filter(is_free, page.rules)),
        shades=list(filter(is_free, page.shades)),
        marks=[mark for mark in page.marks if is_free(mark.box)],
        widgets=[widget for widget in page.widgets if is_free(widget.box)],
    )


def _mark_unread(page: Page, tables: list[Table], fields: list[Field]) -> None:
    """Take the confidence from cells and values with unread ink, which would pass as complete."""
    for box in unread_boxes(page):
        for cell in (cell for table in tables for cell in table.cells):
            if overlaps_mostly(box, cell.box):
                cell.max_confidence = 0.0
        for field in (field for field in fields if not field.mark):
            if overlaps_mostly(box, field.value_box):
                field.confidence = 0.0
