"""Read a page's annotations: form fields, typed notes, stamps and other marks."""

import ctypes
import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal

import pypdfium2 as pdfium
from pypdfium2 import raw

from ocr.page import Box, Line, Widget, Word
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import View, intersection
from ocr.pdf.objects import PageObjects

KINDS: dict[int, Literal["text", "choice", "checkbox", "radio"]] = {
    raw.FPDF_FORMFIELD_TEXTFIELD: "text",
    raw.FPDF_FORMFIELD_COMBOBOX: "choice",
    raw.FPDF_FORMFIELD_LISTBOX: "choice",
    raw.FPDF_FORMFIELD_CHECKBOX: "checkbox",
    raw.FPDF_FORMFIELD_RADIOBUTTON: "radio",
}
INVISIBLE = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
# A field that a script has calculated stores its binary error, which the viewer rounds away.
ROUNDING_ERROR = re.compile(r"(?=.{16})-?\d{1,9}\.\d*(0{7}|9{7})\d{1,3}")
UNPAINTED = {raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP}
# A widget that is no field of a known kind is a signature or a button.
STAMPS = {
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_WATERMARK,
    raw.FPDF_ANNOT_WIDGET,
    raw.FPDF_ANNOT_FREETEXT,
}


class Annotations:
    """What the visible annotations add to a page."""

    def __init__(self, page: pdfium.PdfPage, view: View) -> None:
        self._page, self._view = page, view
        self.widgets: list[Widget] = []
        self.typed: list[Line] = []  # the text of fields and free-text annotations
        self.backgrounds: list[Box] = []  # the opaque boxes behind that text
        self.drawn: list[Box] = []  # all others that paint on the page
        self.stamps: list[Box] = []  # those of them that may show text
        self.strikes: list[Box] = []
        self.pen_strokes: list[Box] = []
        self._known: list[int] = []  # the indexes of those that OCR need not see
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            with self._opened(index) as annotation:
                subtype = raw.FPDFAnnot_GetSubtype(annotation)
                if subtype not in UNPAINTED and (box := _box(annotation, view)):
                    self._add(index, annotation, subtype, box)

    @contextmanager
    def _opened(self, index: int) -> Iterator[Any]:
        annotation = raw.FPDFPage_GetAnnot(self._page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)

    def _add(self, index: int, annotation: Any, subtype: int, box: Box) -> None:
        text = None
        if subtype == raw.FPDF_ANNOT_FREETEXT:
            text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents") or None
        elif subtype == raw.FPDF_ANNOT_WIDGET and (widget := _widget(self._page, annotation, box)):
            self.widgets.append(widget)
            text = widget.value if widget.kind in ("text", "choice") else ""
        if text is not None:
            self._known.append(index)
            self.typed += _lay_out(text, box)
            if text and _has_background(annotation, self._view, box):
                self.backgrounds.append(box)
        elif subtype == raw.FPDF_ANNOT_STRIKEOUT:
            self._known.append(index)
            self.strikes += _strikes(annotation, self._view)
        else:
            self.drawn.append(box)
            if subtype == raw.FPDF_ANNOT_INK:
                self.pen_strokes.append(box)
            if subtype in STAMPS and not _is_button(self._page, annotation):
                appearance = _appearance(annotation, self._view)
                if appearance.texts or appearance.images or subtype == raw.FPDF_ANNOT_STAMP:
                    self.stamps.append(box)

    @contextmanager
    def without_known(self) -> Iterator[None]:
        """Keep the annotations whose content is already known out of renderings."""
        with ExitStack() as stack:
            for index in self._known:
                annotation = stack.enter_context(self._opened(index))
                flags = raw.FPDFAnnot_GetFlags(annotation)
                raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
                stack.callback(raw.FPDFAnnot_SetFlags, annotation, flags)
            yield


def _appearance(annotation: Any, view: View) -> PageObjects:
    """The objects that an annotation draws. Their sizes are right, but not their places."""
    count = raw.FPDFAnnot_GetObjectCount(annotation)
    objects = (raw.FPDFAnnot_GetObject(annotation, index) for index in range(count))
    return PageObjects(list(map(calls.handle_of, objects)), view.matrix)


def _has_background(annotation: Any, view: View, box: Box) -> bool:
    return any(
        2 * path.box.area > box.area
        and calls.draw_mode(path.handle)[0]
        and calls.fill(path.handle)[3] >= th.MIN_COVER_ALPHA
        for path in _appearance(annotation, view).paths
    )


def _is_button(page: pdfium.PdfPage, annotation: Any) -> bool:
    kind = raw.FPDFAnnot_GetFormFieldType(page.formenv, annotation) if page.formenv else None
    return kind == raw.FPDF_FORMFIELD_PUSHBUTTON


def _strikes(annotation: Any, view: View) -> Iterator[Box]:
    """The line through the middle of each piece of text that is marked as struck out."""
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        middle = (min(ys) + max(ys)) / 2
        yield view.matrix.box(min(xs), middle, max(xs), middle)


def _box(annotation: Any, view: View) -> Box | None:
    """Where the annotation is, if it can be seen."""
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    box = view.matrix.box(rect.left, rect.bottom, rect.right, rect.top)
    hidden = raw.FPDFAnnot_GetFlags(annotation) & INVISIBLE
    return box if intersection(box, view.box) and not hidden else None


def _widget(page: pdfium.PdfPage, annotation: Any, box: Box) -> Widget | None:
    form = page.formenv
    kind = KINDS.get(raw.FPDFAnnot_GetFormFieldType(form, annotation)) if form else None
    if kind is None:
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
    elif ROUNDING_ERROR.fullmatch(value):
        value = f"{float(value):.12g}"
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
