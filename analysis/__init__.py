"""Find tables, form fields and layout among a page's words, and write them to files."""

from msgspec import Struct

from analysis.diagnostics import warn_on_error
from analysis.forms import Field
from analysis.tables import Table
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
    return AnalysedPage(page, found if tables else [], fields)
