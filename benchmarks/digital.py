"""Time docflow against pdfplumber on digital PDFs, for text and for tables, on one core.

Each side runs as a whole process, start-up included, and writes what it found. Figures are CPU
seconds, the best of the runs. docflow also reads the lettering in pictures, which pdfplumber does
not, so the files without pictures are timed apart as well.
"""

import argparse
import resource
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

PEER = """
import pathlib, sys, pdfplumber
output, folder, *paths = sys.argv[1:]
for path in map(pathlib.Path, paths):
    with pdfplumber.open(path) as pdf, open(f"{folder}/{path.stem}.txt", "w") as file:
        for page in pdf.pages:
            found = page.extract_text() if output == "text" else page.extract_tables()
            print(found, file=file)
            page.close()
"""


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(output: str, paths: list[str]) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        options = ["--out", f"{folder}/docflow", "--outputs", output, "--workers", "1"]
        ours = cpu_seconds([sys.executable, "-m", "docflow", "process", *paths, *options])
        return ours, cpu_seconds([sys.executable, "-c", PEER, output, folder, *paths])


def has_pictures(path: str) -> bool:
    with pdfium.PdfDocument(path) as pdf:
        return any(any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])) for page in pdf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of digital PDFs")
    parser.add_argument("--files", type=int, help="use only the first so many")
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()
    paths = [str(path) for path in sorted(arguments.folder.glob("*.pdf"))][: arguments.files]
    if not paths:
        parser.error(f"no PDFs in {arguments.folder}")
    plain = [path for path in paths if not has_pictures(path)]
    for output, files in product(("text", "tables"), filter(None, (paths, plain))):
        runs = [race(output, files) for _ in range(arguments.runs)]
        ours, peer = map(min, zip(*runs, strict=True))
        print(
            f"{output}: {len(files)} files{' without pictures' * (files is plain)}, "
            f"docflow {ours:.2f} s, pdfplumber {peer:.2f} s, speed-up {peer / ours:.1f}"
        )


if __name__ == "__main__":
    main()
