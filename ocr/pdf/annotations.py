"""Read a page's form fields and free-text annotations."""

import ctypes
import textwrap
from collections.abc import Callable
from typing import Any, Literal

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocr.page import Box, Line, Widget, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import View

KINDS: dict[int, Literal["text", "choice", "checkbox", "radio"]] = {
    raw.FPDF_FORMFIELD_TEXTFIELD: "text",
    raw.FPDF_FORMFIELD_COMBOBOX: "choice",
    raw.FPDF_FORMFIELD_LISTBOX: "choice",
    raw.FPDF_FORMFIELD_CHECKBOX: "checkbox",
    raw.FPDF_FORMFIELD_RADIOBUTTON: "radio",
}
INVISIBLE = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def read_annotations(page: pdfium.PdfPage, view: View) -> tuple[list[Widget], list[Line]]:
    """The page's widgets, and the text shown by them and by free-text annotations."""
    widgets, lines = [], []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            subtype = raw.FPDFAnnot_GetSubtype(annotation)
            if subtype == raw.FPDF_ANNOT_FREETEXT and (box := _box(annotation, view)):
                contents = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
                lines += _lay_out(contents, box)
            elif subtype == raw.FPDF_ANNOT_WIDGET and (widget := _widget(page, annotation, view)):
                widgets.append(widget)
                if widget.kind in ("text", "choice"):
                    lines += _lay_out(widget.value, widget.box)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return widgets, lines


def _box(annotation: Any, view: View) -> Box | None:
    """Where the annotation is, if it can be seen."""
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    box = view.matrix.box(rect.left, rect.bottom, rect.right, rect.top)
    hidden = raw.FPDFAnnot_GetFlags(annotation) & INVISIBLE
    return box if box.area > 0 and view.box.contains(box.centre) and not hidden else None


def _widget(page: pdfium.PdfPage, annotation: Any, view: View) -> Widget | None:
    form, box = page.formenv, _box(annotation, view)
    kind = KINDS.get(raw.FPDFAnnot_GetFormFieldType(form, annotation)) if form else None
    if kind is None or box is None:
        return None
    name = _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    if kind in ("checkbox", "radio"):
        value = _string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)
        checked = bool(raw.FPDFAnnot_IsChecked(form, annotation))
        return Widget(kind, name, box, label, value, checked)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind == "choice":
        value = "\n".join(_chosen(form, annotation)) or value
    elif raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        value = ""  # a viewer shows only dots
    return Widget(kind, name, box, label, "\n".join(value.splitlines()))


def _chosen(form: Any, annotation: Any) -> list[str]:
    """The selected options as the user saw them, not as the codes that the form submits."""
    return [
        _string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").replace("\0", "")


def _lay_out(text: str, box: Box) -> list[Line]:
    """Estimate where the words lie in a field's box, since PDFium does not report that."""
    size = min(th.FIELD_FONT_SIZE, box.height / th.FIELD_LEADING)
    rows = [row for row in text.splitlines() if row.strip()]
    if box.height >= 2 * th.FIELD_LEADING * size:
        columns = max(int(box.width / (th.FIELD_LETTER_WIDTH * size)), 1)
        wrapper = textwrap.TextWrapper(columns, break_long_words=False, break_on_hyphens=False)
        rows = [part for row in rows for part in wrapper.wrap(row)]
    if not rows:
        return []
    size = min(size, box.height / (th.FIELD_LEADING * len(rows)))
    spare = box.height - th.FIELD_LEADING * size * len(rows)
    top = box.top + min(spare / 2, size / 2) + (th.FIELD_LEADING - 1) * size / 2
    return [_row(row, box, top + n * th.FIELD_LEADING * size, size) for n, row in enumerate(rows)]


def _row(row: str, box: Box, top: float, size: float) -> Line:
    margin = min(2.0, box.width / 10)
    step = min(th.FIELD_LETTER_WIDTH * size, (box.width - 2 * margin) / len(row))
    words, left = [], box.left + margin
    for text in row.split():
        right = left + step * len(text)
        words.append(Word(text, Box(left, top, right, top + size), size))
        left = right + step * 0.6
    return Line(words)
