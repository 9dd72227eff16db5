"""The `forms` output: forms.json."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from analysis import AnalysedPage
from analysis.forms import Field
from analysis.jsonfile import json_list, shown
from analysis.tables.joining import join_tables
from ocr.page import Page


def write_forms(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    checkboxes: list[dict[str, Any]] = []
    with json_list(folder / "forms.json", "fields", lambda: {"checkboxes": checkboxes}) as add:
        for analysed in pages:
            page, fields = analysed.page, analysed.fields
            add([_describe_field(page, field) for field in fields if field.is_pair])
            checkboxes += [_describe_checkbox(page, field) for field in fields if field.mark]
        _tie_to_cells(checkboxes, pages)
    return ["forms.json"]


def _tie_to_cells(checkboxes: list[dict[str, Any]], pages: Iterable[AnalysedPage]) -> None:
    """Say where each checkbox in a table is, by the numbers that tables.json uses."""
    by_place = {(each["page"], *each["box"]): each for each in checkboxes}
    for table in join_tables((each.page, each.tables) for each in pages) if checkboxes else ():
        for index, row in enumerate(table.rows):
            for cell in row.cells:
                for box in cell.checkboxes:
                    if checkbox := by_place.get((row.page, *box.box)):
                        place = {"table": table.number, "row": index, "column": cell.column}
                        checkbox["cell"] = place


def _describe_field(page: Page, field: Field) -> dict[str, Any]:
    return {
        "page": page.number,
        "type": "checkbox" if field.mark else "text",
        "key": _bare(field.key),
        "value": field.mark.checked if field.mark else field.value,
        "question": _bare(field.question) or None,
        "name": field.name or None,
        "key_box": shown(page, field.key_box) if field.key_words else None,
        "value_box": shown(page, field.value_box),
        "confidence": round(field.confidence, 3),
    }


def _describe_checkbox(page: Page, field: Field) -> dict[str, Any]:
    assert field.mark
    return {
        "page": page.number,
        "checked": field.mark.checked,
        "label": _bare(field.key) or None,
        "question": _bare(field.question) or None,
        "name": field.name or None,
        "cell": None,
        "box": shown(page, field.mark.box),
        "confidence": round(field.confidence, 3),
    }


def _bare(key: str) -> str:
    """Without the colon, so that `Name:` and `Name` are one key to a program."""
    return key.rstrip(":： ") or key
