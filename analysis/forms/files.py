"""The `forms` output: forms.json."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from analysis import AnalysedPage
from analysis.forms import Field
from analysis.jsonfile import json_list, shown
from ocr.page import Page


def write_forms(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    checkboxes: list[dict[str, Any]] = []
    with json_list(folder / "forms.json", "fields", lambda: {"checkboxes": checkboxes}) as add:
        for analysed in pages:
            page, fields = analysed.page, analysed.fields
            add([_describe_field(page, field) for field in fields if field.is_pair])
            checkboxes += [_describe_checkbox(page, field) for field in fields if field.mark]
    return ["forms.json"]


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
        "cell": field.cell and dict(zip(("table", "row", "column"), field.cell, strict=True)),
        "box": shown(page, field.mark.box),
        "confidence": round(field.confidence, 3),
    }


def _bare(key: str) -> str:
    """Without the colon, so that `Name:` and `Name` are one key to a program."""
    return key.rstrip(":： ") or key
