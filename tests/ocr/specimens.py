"""Awkward files for the tests of reading, and ways to check what was read from them."""

import io

import numpy as np
import pikepdf
from PIL import Image
from reportlab.pdfbase.pdfmetrics import stringWidth

from ocr.document import open_document
from tests.printing import LETTER, render, scan, typeset

CARD = (360, 180)
WORDS = ("garden", "warehouse", "invoice")


def read(folder, data, password="", **options):
    """Every page of a file given as bytes."""
    path = folder / "file"
    path.write_bytes(data)
    with open_document(path, password) as document:
        return [document.read_page(n + 1, **options) for n in range(document.page_count)]


def digital(*pages, **options):
    return typeset(*(pages or [LETTER]), size=CARD, **options)


def scanned(*pages):
    return scan(*(pages or [LETTER]), size=CARD)


def picture(lines=LETTER, dpi=200):
    return render(digital(lines), dpi)[0]


def saved(image, file_format, **options):
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()


def edited(data, change, **saving):
    """A PDF after `change(pdf, first_page)`."""
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(data)) as pdf:
        change(pdf, pdf.pages[0])
        pdf.save(buffer, **saving)
    return buffer.getvalue()


def overlaid(data, *layers, under=False):
    """A PDF with other pages laid on its first, each as a Form XObject."""

    def lay(pdf, page):
        for layer in layers:
            other = pikepdf.open(io.BytesIO(layer))
            form = pdf.copy_foreign(other.pages[0].as_form_xobject())
            (page.add_underlay if under else page.add_overlay)(form)

    return edited(data, lay)


def drawn(content):
    """A page with these instructions, and Helvetica as /F1."""

    def replace(pdf, page):
        page.Contents = pdf.make_stream(content)

    return edited(digital(["x"], font="Helvetica"), replace)


def assert_letter_in_place(page, scale=1, tolerance=3):
    """The letter's words were found once each, where it prints them."""
    for row, (line, text) in enumerate(zip(LETTER, WORDS, strict=True)):
        start = stringWidth(line[: line.index(text)], "Times-Roman", 12)
        place = 60 + start + stringWidth(text, "Times-Roman", 12) / 2, 66.6 + 16.8 * row
        (word,) = (word for word in page.words if word.text == text)
        assert np.allclose(word.box.centre, np.multiply(place, scale), atol=tolerance * scale)


def difference(one, other):
    """The mean difference in grey between two pictures of a page."""
    size = (180, 90)
    one, other = (image.convert("L").resize(size, Image.Resampling.BOX) for image in (one, other))
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()
