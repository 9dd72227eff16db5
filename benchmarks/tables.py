"""Measure tables: growth with size, exactness on scans, and speed beside pdfplumber.

Times are CPU seconds of one process. The comparison runs if a folder of digital PDFs is given.
"""

import argparse
import io
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from analysis import AnalysedPage, analyse
from analysis.tables import Table
from analysis.tables.finder import find_tables
from analysis.tables.joining import join_tables
from analysis.writers.tables import write_tables
from ocr.document import open_document
from ocr.page import Page
from ocr.scan import warm_up
from tests.printing import bind, render, worn

Rows = list[list[str]]

ROWS_A_PAGE = 40
ROW_HEIGHT, COLUMN_WIDTH, MARGIN = 17, 80, 50  # points
FONTS = "Helvetica", "Times-Roman", "Courier"
ARTICLES = "Chairs", "Tables", "Lamps", "Shelves", "Carpets", "Mirrors"


def number(chance: random.Random, column: int) -> str:
    kinds = [
        f"{chance.randint(0, 9999):05}",
        str(chance.randint(0, 30)),
        f"{chance.uniform(-99, 99):.2f}",
        f"{chance.uniform(0, 99999):,.2f}",
        f"{chance.uniform(0, 100):.1f}%",
    ]
    return kinds[column % len(kinds)]


def made_up_rows(rows: int, columns: int, seed: int = 0) -> Rows:
    chance = random.Random(seed)
    return [
        [chance.choice(ARTICLES), *(number(chance, column) for column in range(columns - 1))]
        for _ in range(rows)
    ]


def printed(pages: list[Rows], ruled: bool, font: str = FONTS[0]) -> bytes:
    """One table with its header on every page, on paper as large as it needs."""
    columns = len(pages[0][0])
    width = max(A4[0], 2 * MARGIN + columns * COLUMN_WIDTH)
    height = max(A4[1], 2 * MARGIN + (len(pages[0]) + 1) * ROW_HEIGHT)
    header = ["Article", *(f"Store {column}" for column in range(1, columns))]
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(width, height))
    for rows in pages:
        canvas.setFont(font, 10)
        xs = [MARGIN + column * COLUMN_WIDTH for column in range(columns + 1)]
        ys = [height - MARGIN - row * ROW_HEIGHT for row in range(len(rows) + 2)]
        for y, (label, *values) in zip(ys[1:], [header, *rows], strict=True):
            canvas.drawString(xs[0] + 5, y + 5, label)
            for x, value in zip(xs[2:], values, strict=True):
                canvas.drawRightString(x - 5, y + 5, value)
        if ruled:
            canvas.grid(xs, ys)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def read(path: Path) -> list[Page]:
    with open_document(path) as document:
        return [document.read_page(index + 1) for index in range(document.page_count)]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def extract(path: Path, folder: Path) -> list[AnalysedPage]:
    pages = [analyse(page, tables=True, forms=False) for page in read(path)]
    write_tables(pages, folder)
    return pages


def report_growth(folder: Path, scale: float) -> None:
    path = folder / "large.pdf"
    for ruled in True, False:
        sizes = [(5, ROWS_A_PAGE, 6), (50, ROWS_A_PAGE, 6), (1, 25, 20), (1, 100, 50)]
        for pages, rows, columns in sizes:
            pages, rows = max(1, round(pages * scale)), max(3, round(rows * scale))
            path.write_bytes(printed([made_up_rows(rows, columns, n) for n in range(pages)], ruled))
            found = join_tables((each.page, each.tables) for each in extract(path, folder))
            shapes = ", ".join(f"{len(table.rows) - 1} x {table.columns}" for table in found)
            spent = min(seconds(partial(extract, path, folder)) for _ in range(2))
            print(
                f"{'ruled' if ruled else 'unruled'}, {pages * rows} x {columns} on {pages} pages:"
                f" {spent:.3f} s, {spent / (pages * rows * columns) * 1e6:.0f} µs a cell"
                f" from file to results; found {shapes}"
            )


def exact_cells(rows: Rows, tables: list[Table]) -> int:
    """Numbers that are in the right row and column, character for character."""
    found = {(cell.row, cell.column): cell.text for table in tables[:1] for cell in table.cells}
    return sum(
        found.get((row, column)) == text
        for row, texts in enumerate(rows, 1)
        for column, text in enumerate(texts[1:], 1)
    )


def report_scans(folder: Path, count: int, dpi: int) -> None:
    warm_up()
    path = folder / "scan.pdf"
    exact = total = 0
    reading = analysing = 0.0
    for seed in range(count):
        rows = made_up_rows(30, 6, seed)
        (image,) = render(printed([rows], ruled=seed % 2 == 0, font=FONTS[seed % len(FONTS)]), dpi)
        skew = random.Random(seed).uniform(-1, 1)
        path.write_bytes(bind([worn(image, skew, blur=dpi / 350, seed=seed)], dpi))
        start = time.process_time()
        (page,) = read(path)
        reading += time.process_time() - start
        analysing += seconds(partial(analyse, page, tables=True, forms=True))
        exact += exact_cells(rows, find_tables(page))
        total += sum(len(row) - 1 for row in rows)
    print(f"scans at {dpi} dpi: {exact} of {total} numeric cells exact ({exact / total:.2%})")
    print(f"scans at {dpi} dpi: tables and forms add {analysing / reading:.1%} to reading")


def report_speed(corpus: Path) -> None:
    """docflow also reads the text in pictures, which pdfplumber passes over."""
    import pdfplumber

    timings = []  # for each page: our time, theirs, and whether it has pictures
    for path in sorted(corpus.glob("*.pdf")):
        with open_document(path) as document, pdfplumber.open(path) as pdf:
            for peer in pdf.pages:
                start = time.process_time()
                find_tables(document.read_page(peer.page_number))
                ours = time.process_time() - start
                timings.append((ours, seconds(peer.find_tables), bool(peer.images)))
                peer.close()
    plain = [timing for timing in timings if not timing[2]]
    for name, pages in ("digital pages", timings), ("of them without pictures", plain):
        if pages:
            ours, theirs = (fmean(timing[side] for timing in pages) * 1000 for side in (0, 1))
            print(
                f"{len(pages)} {name}: docflow {ours:.1f} ms a page from file to tables,"
                f" pdfplumber {theirs:.1f} ms ({theirs / ours:.1f} times)"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a folder of digital PDFs")
    parser.add_argument("--scale", type=float, default=1, help="of the large tables; 0 skips them")
    parser.add_argument("--scans", type=int, default=12, help="pages to scan; 0 skips them")
    parser.add_argument("--dpi", type=int, default=200, help="of the scans")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.scale:
            report_growth(Path(folder), arguments.scale)
        if arguments.scans:
            report_scans(Path(folder), arguments.scans, arguments.dpi)
    if arguments.corpus:
        report_speed(arguments.corpus)


if __name__ == "__main__":
    main()
