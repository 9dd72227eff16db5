"""Typeset tables in the styles that documents use, and read them back."""

import io

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from analysis.tables.finder import find_tables
from ocr.document import open_document
from tests.analysis.sketching import sketched

BLACK = colors.black
ALL, HEADER, BODY = ((0, 0), (-1, -1)), ((0, 0), (-1, 0)), ((0, 1), (-1, -1))
STYLES = {
    "grid": [("GRID", *ALL, 0.5, BLACK)],
    "rule under each row": [("LINEBELOW", *ALL, 0.5, BLACK)],
    "three rules": [
        ("LINEABOVE", *HEADER, 1, BLACK),
        ("LINEBELOW", *HEADER, 0.5, BLACK),
        ("LINEBELOW", (0, -1), (-1, -1), 1, BLACK),
    ],
    "rules that hide rows": [
        ("BOX", *ALL, 0.5, BLACK),
        ("LINEBELOW", *HEADER, 0.5, BLACK),
        ("LINEAFTER", *ALL, 0.5, BLACK),
    ],
    "rules that hide columns": [
        ("BOX", *ALL, 0.5, BLACK),
        ("LINEBELOW", *ALL, 0.5, BLACK),
        ("LINEAFTER", (0, 0), (0, -1), 0.5, BLACK),
    ],
    "open header": [("GRID", *BODY, 0.5, BLACK)],
    "boxed header": [("GRID", *HEADER, 0.5, BLACK)],
    "stripes": [("ROWBACKGROUNDS", *ALL, [colors.lightgrey, None])],
    "unruled": [],
}

ORDER = [
    ["Code", "Article", "Quantity", "Amount"],
    ["00417", "Garden chair", "4", "180.00"],
    ["00032", "Parasol with base", "1", "1,089.90"],
    ["01250", "Cushion", "12", "54.00"],
    ["00009", "Returned lamp", "1", "-12.50"],
]
PROSE = (
    "The committee reviewed the annual figures and found that the cost of maintenance had risen "
    "faster than the income from the contracts which were signed in the period before. "
)


def table(rows, style="grid", *commands, header_rows=1, **options):
    bold = [("FONT", (0, 0), (-1, header_rows - 1), "Helvetica-Bold")] if header_rows else []
    commands = [("VALIGN", *ALL, "TOP"), *STYLES[style], *bold, *commands]
    return Table(rows, style=commands, spaceBefore=14, spaceAfter=14, **options)


def paragraph(text=PROSE * 3, style="BodyText", **options):
    return Paragraph(text, getSampleStyleSheet()[style], **options)


def document(*flowables, size=A4, on_page=lambda canvas, template: None):
    buffer = io.BytesIO()
    template = SimpleDocTemplate(buffer, pagesize=size, invariant=True)
    template.build(list(flowables), onFirstPage=on_page, onLaterPages=on_page)
    return buffer.getvalue()


def read(pdf, folder):
    path = folder / "document.pdf"
    path.write_bytes(pdf)
    with open_document(path) as opened:
        return [opened.read_page(number + 1) for number in range(opened.page_count)]


def tables_in(pdf, folder):
    return [found for page in read(pdf, folder) for found in find_tables(page)]


def texts(found):
    """A table's text by row and column, with a merged cell's in its first place."""
    rows = [[""] * found.columns for _ in range(found.rows)]
    for cell in found.cells:
        rows[cell.row][cell.column] = cell.text
    return rows


def sketched_tables(sketch, bold_rows=0, scanned=False):
    page = sketched(sketch)
    for row, line in enumerate(page.lines):
        for word in line.words:
            word.bold, word.scanned = row < bold_rows, scanned
    return [texts(found) for found in find_tables(page)]


def unwrapped(rows):
    return [[" ".join(text.split()) for text in row] for row in rows]
