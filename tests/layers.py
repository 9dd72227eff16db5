"""Pages with known words, and what independent readers make of a searchable PDF."""

import io
import subprocess

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pdfminer.high_level import extract_text
from reportlab.pdfbase import pdfmetrics, ttfonts

from ocr import Box, Line, Page, Word
from ocr.searchable import add_text, save
from tests import needs
from tests.printing import render

PROSE = [
    "The harbour office opens at seven and closes when the last ferry has left for the",
    "islands. Tickets bought on board cost 2.50 more than those from the machine by",
    "the gate, which takes cards as well as coins. Bicycles travel free of charge, but",
    "I am told that a dog needs a lead and a ticket of its own on every crossing made",
    "after the first of May.",
]


def line_of(text, left=60, top=70, size=12, scanned=True):
    """Words at half an em a character."""
    words = []
    for word in text.split():
        right = left + len(word) * size / 2
        words.append(Word(word, Box(left, top, right, top + size), size, scanned=scanned))
        left = right + size / 3
    return Line(words)


def page_of(texts, width=595, height=842, **attributes):
    lines = [line_of(text, top=70 + 15 * row) for row, text in enumerate(texts)]
    return Page(1, width, height, lines, **attributes)


def vera():
    """The name of a font that ReportLab carries and embeds."""
    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    return "Vera"


def blank_pdf(**entries):
    pdf = pikepdf.new()
    sheet = pdf.add_blank_page(page_size=(595, 842))
    for key, value in entries.items():
        sheet[f"/{key}"] = value
    return pdf


def searchable(pdf, pages, folder):
    """The path of the searchable copy of a PDF that is open, or given as bytes."""
    target = folder / "searchable.pdf"
    pdf = pikepdf.open(io.BytesIO(pdf)) if isinstance(pdf, bytes) else pdf
    add_text(pdf, pages)
    save(pdf, target)
    return target


def pdfium_text(path, password=None):
    with pdfium.PdfDocument(path, password=password) as document:
        texts = [page.get_textpage().get_text_range() for page in document]
    return "\f".join(texts).replace("\r\n", "\n")


def poppler_text(path):
    command = [needs.program("pdftotext"), path, "-"]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    return text.translate(dict.fromkeys(range(0x202A, 0x202F)))  # its marks of direction


READERS = [pdfium_text, poppler_text, extract_text]


def lines_in(text):
    return [line for line in text.splitlines() if line.strip()]


def shown_centre(path, word):
    """Where a viewer shows the word's middle, as shares of the page's width and height."""
    with pdfium.PdfDocument(path) as document:
        page = document[0]
        text = page.get_textpage()
        start, count = text.search(word, match_case=True).get_next()
        boxes = np.array([text.get_charbox(index) for index in range(start, start + count)])
        x, y = (boxes[:, :2].min(axis=0) + boxes[:, 2:].max(axis=0)) / 2
        fine = 100_000
        across, down = pdfium.PdfPosConv(page, (0, 0, fine, fine, 0)).to_bitmap(x, y)
    return across / fine, down / fine


def looks_the_same(one, other):
    pairs = zip(render(one, 72), render(other, 72), strict=True)
    return all(np.array_equal(np.asarray(a), np.asarray(b)) for a, b in pairs)


def image_streams(path):
    with pikepdf.open(path) as pdf:
        streams = [each for each in pdf.objects if isinstance(each, pikepdf.Stream)]
        return sorted(each.read_raw_bytes() for each in streams if each.get("/Subtype") == "/Image")


def signed(data):
    """The PDF with the structures of a visible, certifying signature."""
    pdf, buffer = pikepdf.open(io.BytesIO(data)), io.BytesIO()
    name, indirect = pikepdf.Name, lambda **keys: pdf.make_indirect(pikepdf.Dictionary(**keys))
    value = indirect(Type=name.Sig, ByteRange=[0, 10, 20, 10], Contents=b"\x30\x00")
    look = pdf.make_stream(b"0 0 9 9 re f", Type=name.XObject, Subtype=name.Form, BBox=[0, 0, 9, 9])
    widget = {"Subtype": name.Widget, "Rect": [0, 0, 9, 9], "F": 4, "AP": {"/N": look}}
    field = indirect(FT=name.Sig, T="Signature", V=value, **widget)
    pdf.pages[0].Annots = [field]
    pdf.Root.AcroForm = indirect(Fields=[field], SigFlags=3)
    pdf.Root.Perms = indirect(DocMDP=value)
    pdf.save(buffer)
    return buffer.getvalue()
