"""Find the fields of a form."""

from analysis.forms.model import Field
from analysis.tables import Table
from ocr.page import Page

__all__ = ["Field", "find_fields"]


def find_fields(page: Page, tables: list[Table]) -> list[Field]:
    return [
        Field(widget.label or widget.name, widget.value, widget.box, widget.box, 1.0)
        for widget in page.widgets
    ]
