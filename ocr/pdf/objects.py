"""List what a page draws, inside Form XObjects too."""

from itertools import repeat

import pypdfium2 as pdfium
from msgspec import Struct
from pypdfium2 import raw

from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf.geometry import Matrix, View


class Placed(Struct, gc=False):
    handle: calls.Handle
    outer: Matrix  # from the page or form that holds it to the view
    box: Box

    @property
    def matrix(self) -> Matrix:
        """From the object's own coordinates to the view."""
        return Matrix(*calls.matrix(self.handle)).then(self.outer)


class Objects:
    """A page's objects by kind, each list in the order of drawing."""

    def __init__(self, page: pdfium.PdfPage, view: View) -> None:
        self.texts: list[calls.Handle] = []
        self.paths: list[Placed] = []
        self.images: list[Placed] = []
        self.texts_before: dict[calls.Handle, int] = {}  # for each image
        handle = calls.handle_of(page.raw)
        count = calls.page_object_count(handle)
        self._add(list(map(calls.page_object, repeat(handle), range(count))), view.matrix)

    def _add(self, handles: list[calls.Handle], outer: Matrix) -> None:
        for handle, kind in zip(handles, map(calls.object_type, handles), strict=True):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.append(handle)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self.paths.append(Placed(handle, outer, outer.box(*calls.bounds(handle))))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.images.append(Placed(handle, outer, outer.box(*calls.bounds(handle))))
                self.texts_before[handle] = len(self.texts)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                count = calls.form_object_count(handle)
                inner = list(map(calls.form_object, repeat(handle), range(count)))
                self._add(inner, Matrix(*calls.matrix(handle)).then(outer))
