"""Pages whose lines run across several cells or blocks."""

from msgspec import msgpack

from analysis import AnalysedPage
from ocr import Box, Line, Page, Word

ADDRESSES = [
    ("Quayside Trading", "Hilltop Garden"),
    ("Company Limited", "Centre and Nursery"),
    ("12 Harbour Road", "7 Orchard Lane"),
]


def addresses(canvas):
    for row, cells in enumerate(ADDRESSES):
        for left, text in zip((60, 180), cells, strict=True):
            canvas.drawString(left, 700 - 14 * row, text)


def laid_out(rows, number=1):
    """Each row is one line, with its cells 150 points apart. A word with a ? is read unsurely."""
    lines = []
    for row, cells in enumerate(rows):
        words = []
        for column, cell in enumerate(cells):
            left = 150 * column
            for text in cell.split():
                box = Box(left, 14 * row, left + 5 * len(text), 14 * row + 10)
                words.append(Word(text.rstrip("?"), box, 10, 0.5 if "?" in text else 1))
                left = box.right + 3
        lines.append(Line(words))
    return AnalysedPage(Page(number, 595, 842, lines))


def store(job, analysed):
    """Record the page as read, as a worker does."""
    from django.core.files.base import ContentFile
    from django.core.files.storage import default_storage

    from docflow.search import index
    from docflow.search.passages import page_text

    number = analysed.page.number
    key = default_storage.save(f"{job.folder}/page", ContentFile(msgpack.encode(analysed)))
    job.stored_pages.create(number=number, key=key)
    index.add([index.entry(job.pk, job.client_id, number, page_text(analysed).text)])
