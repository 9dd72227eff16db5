"""Race `docflow process` against OCRmyPDF, from one scanned PDF to a searchable one.

Both run as whole commands on every core, start-up included. OCRmyPDF is told the language and
does no optimising or PDF/A conversion; docflow has its defaults. The text layers are scored as
PDFium extracts them. With no folder, pages are typeset from Python's own documentation.
"""

import argparse
import io
import pydoc_data.topics
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import img2pdf
import pypdfium2 as pdfium
from PIL import Image

from benchmarks.scoring import pages_with_truth, score_pages
from tests.printing import render, typeset, worn

LINES_PER_PAGE = 40
FONTS = ("Times-Roman", "Helvetica")


def generated_pages(folder, count):
    prose = " ".join(
        paragraph
        for topic in pydoc_data.topics.topics.values()
        for paragraph in topic.split("\n\n")
        if re.fullmatch(r"[A-Z][\w\s,.;()-]{200,}", paragraph, re.ASCII)
    )
    lines = textwrap.wrap(" ".join(prose.split()), 80, break_on_hyphens=False)
    for number in range(count):
        start = number * LINES_PER_PAGE % (len(lines) - LINES_PER_PAGE)
        page = lines[start : start + LINES_PER_PAGE]
        (image,) = render(typeset(page, font=FONTS[number % len(FONTS)]))
        image = worn(image, skew=(number % 5 - 2) / 4, seed=number)
        image.convert("1", dither=Image.Dither.NONE).save(folder / f"{number:04}.png")
        (folder / f"{number:04}.txt").write_text("\n".join(page))
    return pages_with_truth(folder)


def as_scanned(path, colour):
    """The page as a scanner would store it."""
    buffer = io.BytesIO()
    with Image.open(path) as image:
        if colour:
            worn(image.convert("L")).convert("RGB").save(buffer, "JPEG", quality=75)
        elif image.mode == "1":
            image.save(buffer, "TIFF", compression="group4", strip_size=2**30)
        else:
            return path.read_bytes()
    return buffer.getvalue()


def best_seconds(command, runs):
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def race(pages, folder, arguments):
    scan, theirs = folder / "scan.pdf", folder / "ocrmypdf.pdf"
    layout = img2pdf.get_fixed_dpi_layout_fun((arguments.dpi, arguments.dpi))
    images = [as_scanned(path, arguments.colour) for path in pages]
    scan.write_bytes(img2pdf.convert(images, layout_fun=layout))

    def run(name, command, result):
        seconds = best_seconds(command, arguments.runs)
        with pdfium.PdfDocument(result) as pdf:
            texts = [page.get_textpage().get_text_range() for page in pdf]
        growth = result.stat().st_size / scan.stat().st_size
        score = score_pages(pages.values(), texts)
        print(f"{name}: {len(pages)} pages in {seconds:.2f} s, {score}, size x{growth:.3f}")
        return seconds

    docflow = [sys.executable, "-m", "docflow", "process", "--outputs", "pdf", "--out", folder]
    ours = run("docflow", [*docflow, scan], folder / "scan" / "searchable.pdf")
    if arguments.ocrmypdf:
        options = ["--quiet", "-l", arguments.language, "--output-type", "pdf", "--optimize", "0"]
        peer = run("OCRmyPDF", [arguments.ocrmypdf, *options, scan, theirs], theirs)
        print(f"speed-up: {peer / ours:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="page images, each with a truth file")
    parser.add_argument("--match", default="*", help="only the images whose names match this")
    parser.add_argument("--pages", type=int, default=32, help="at most this many (default: 32)")
    parser.add_argument("--dpi", type=int, default=300, help="of the images (default: 300)")
    parser.add_argument("--colour", action="store_true", help="store them as colour JPEG scans")
    parser.add_argument("--language", default="eng", help="for OCRmyPDF (default: eng)")
    parser.add_argument("--runs", type=int, default=1, help="take the best of this many")
    parser.add_argument(
        "--ocrmypdf",
        default=shutil.which("ocrmypdf") or Path(sys.executable).with_name("ocrmypdf"),
        help="the program, which needs Tesseract and Ghostscript; '' runs docflow alone",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.folder:
            pages = pages_with_truth(arguments.folder, arguments.match)
        else:
            pages = generated_pages(Path(scratch), arguments.pages)
        if not pages:
            parser.error(f"{arguments.folder} has no image with a truth file beside it")
        race(dict(list(pages.items())[: arguments.pages]), Path(scratch), arguments)


if __name__ == "__main__":
    main()
