"""Structure from words: tables, form fields and layout, with their file formats."""

from msgspec import Struct

from analysis.forms import Field, find_fields
from analysis.tables import Table, find_tables
from ocr.page import Page

__all__ = ["AnalysedPage", "analyse"]


class AnalysedPage(Struct):
    page: Page
    tables: list[Table] = []
    fields: list[Field] = []


def analyse(page: Page, *, tables: bool, forms: bool) -> AnalysedPage:
    """The page with its tables and its form fields, each only if asked for."""
    # Fields are the same whether or not tables are wanted, and a table's cells are not fields.
    found = find_tables(page) if tables or forms else []
    return AnalysedPage(page, found if tables else [], find_fields(page, found) if forms else [])
