"""Structure from words: tables, form fields and layout, with their file formats."""

from msgspec import Struct

from analysis.failures import warn_on_error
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
    """The page with its tables and its form fields, each only if asked for."""
    if not (tables or forms):
        return AnalysedPage(page)
    # Imported here, so that a run for text alone does not load them.
    from analysis.forms.finder import find_fields
    from analysis.tables.finder import find_tables

    # Fields are the same whether or not tables are wanted, and a table's cells are not fields.
    found: list[Table] = []
    fields: list[Field] = []
    with warn_on_error(page, "find the tables"):
        found = find_tables(page)
    with warn_on_error(page, "find the form fields"):
        fields = find_fields(page, found) if forms else []
    return AnalysedPage(page, found if tables else [], fields)
