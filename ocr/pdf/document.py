"""A PDF file."""

from pathlib import Path

import pypdfium2 as pdfium

from ocr.document import Document
from ocr.page import Page
from ocr.pdf import drawings as dr, words
from ocr.pdf.geometry import View
from ocr.pdf.glyphs import read_pieces
from ocr.pdf.objects import Objects
from ocr.pdf.shapes import read_shapes


class PdfDocument(Document):
    kind = "pdf"

    def __init__(self, path: Path, password: str) -> None:
        self.path, self.warnings, self._password = path, [], password
        self._pdf = pdfium.PdfDocument(path, password or None)
        self.page_count = len(self._pdf)

    def read_page(self, number, languages=(), *, drawings=True, trust_text=False):
        source = self._pdf[number - 1]
        view = View.of(source.get_bbox(), source.get_rotation(), 1.0)
        pieces = words.on_page(read_pieces(source), view)
        turn = words.upright_turn(pieces, view)
        view = view.turned(turn)
        page = Page(number, view.width, view.height, turn=turn)
        if not pieces:
            import numpy as np
            from ocr.scan import read_scan

            grey = np.asarray(source.render(300 / 72, grayscale=True).to_pil())
            return read_scan(
                grey, number=number, width=view.width, height=view.height, languages=languages
            )
        if drawings:
            objects = Objects(source, view)
            shapes, images = read_shapes(objects.paths), [i.box for i in objects.images]
            page.shades = dr.find_shades(shapes, view.box)
            page.rules = dr.find_rules(shapes, images, page.shades, view.box)
            page.figures = dr.find_figures(shapes, images, view.box)
        from ocr.order import arrange

        page.lines = arrange(words.fragments(pieces, view), page.rules, page.figures)
        return page

    def render_page(self, number, longest_side, turn=0):
        page = self._pdf[number - 1]
        return page.render(longest_side / max(page.get_size()), rotation=turn).to_pil()

    def as_pdf(self):
        import pikepdf

        return pikepdf.open(self.path, password=self._password)

    def close(self):
        self._pdf.close()
