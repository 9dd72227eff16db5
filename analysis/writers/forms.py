"""The `forms` output: forms.json."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from analysis import AnalysedPage
from analysis.forms import Field
from analysis.signatures import Signature
from analysis.spool import Spool
from analysis.tables.joining import join_tables
from analysis.text.geometry import output_box
from analysis.writers.jsonfile import json_list
from ocr.page import Page

Cells = dict[tuple[float, ...], dict[str, int]]  # by the box of a checkbox


def write_forms(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    checkboxes = Spool(list[dict[str, Any]])
    in_cells = _checkboxes_in_cells(pages)
    cell_page = 0
    cells: Cells = {}
    signatures = Spool(list[dict[str, Any]])
    other_lists = {"checkboxes": checkboxes}
    with json_list(folder / "forms.json", "fields", lambda: other_lists) as add:
        for analysed in pages:
            page, fields = analysed.page, analysed.fields
            add([_describe_field(page, field) for field in fields if field.is_pair])
            found = [_describe_checkbox(page, field) for field in fields if field.mark]
            while found and cell_page < page.number:
                cell_page, cells = next(in_cells, (page.number, {}))
            if cell_page == page.number:
                for box, checkbox in {tuple(each["box"]): each for each in found}.items():
                    checkbox["cell"] = cells.get(box)
            checkboxes.extend(found)
            if analysed.signatures is not None:
                other_lists["signatures"] = signatures
                signatures.extend([_describe_signature(page, one) for one in analysed.signatures])
    return ["forms.json"]


def _checkboxes_in_cells(pages: Iterable[AnalysedPage]) -> Iterator[tuple[int, Cells]]:
    """Each page that has a table, with its checkboxes' cells as tables.json numbers them."""
    tables = join_tables((each.page, each.tables) for each in pages)
    rows = ((table.number, index, row) for table in tables for index, row in enumerate(table.rows))
    for page, on_page in groupby(rows, lambda each: each[2].page):
        cells = {
            tuple(checkbox.box): {"table": number, "row": index, "column": cell.column}
            for number, index, row in on_page
            for cell in row.cells
            for checkbox in cell.checkboxes
        }
        yield page, cells


def _describe_field(page: Page, field: Field) -> dict[str, Any]:
    return {
        "page": page.number,
        "type": "checkbox" if field.mark else "text",
        "key": _bare(field.key),
        "value": field.mark.checked if field.mark else field.value,
        "struck": field.struck or None,
        "question": _bare(field.question) or None,
        "name": field.name or None,
        "key_box": output_box(page, field.key_box) if field.key_words else None,
        "value_box": output_box(page, field.value_box),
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
        "box": output_box(page, field.mark.box),
        "confidence": round(field.confidence, 3),
    }


def _describe_signature(page: Page, signature: Signature) -> dict[str, Any]:
    box = output_box(page, signature.box)
    return {"page": page.number, "box": box, "confidence": signature.confidence}


def _bare(key: str) -> str:
    """Without the colon, so that `Name:` and `Name` are one key to a program."""
    return key.rstrip(":： ") or key
