"""Find tables, form fields and layout among a page's words, and write them to files."""

from msgspec import Struct

from analysis.diagnostics import warn_on_error
from analysis.forms import Field
from analysis.tables import Table
from analysis.text.geometry import overlaps_mostly, split_sheets
from analysis.text.words import unread_boxes
from ocr.page import Page

__all__ = ["AnalysedPage", "analyse"]


class AnalysedPage(Struct):
    page: Page
    tables: list[Table] = []
    fields: list[Field] = []
    annotated: dict[str, bytes] = {}  # by module: see `annotations.annotate_ahead`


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

    # Tables are found even if unwanted, because their cells must not be taken for fields.
    found: list[Table] = []
    fields: list[Field] = []
    with warn_on_error(page, "find the tables"):
        found = find_tables(page)
    with warn_on_error(page, "find the form fields"):
        fields = find_fields(page, found) if forms else []
    return found, fields


def _mark_unread(page: Page, tables: list[Table], fields: list[Field]) -> None:
    """Take the confidence from cells and values with unread ink, which would pass as complete."""
    for box in unread_boxes(page):
        for cell in (cell for table in tables for cell in table.cells):
            if overlaps_mostly(box, cell.box):
                cell.max_confidence = 0.0
        for field in (field for field in fields if not field.mark):
            if overlaps_mostly(box, field.value_box):
                field.confidence = 0.0
