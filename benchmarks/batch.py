"""Split a generated duplex batch, and report how exactly and at what cost in CPU time.

    python -m benchmarks.batch [--pages 200] [--seed 1] [--keep FOLDER]

It has separator sheets of four kinds at any turn, labels, specks, punch holes, show-through, and
backs with one faint line. The exit status is 1 unless the split is exact.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from PIL.Image import Image
from reportlab.pdfgen.canvas import Canvas

from docflow.pipeline import steps
from docflow.pipeline.options import Options
from docflow.pipeline.outputs import DEFAULT_OUTPUTS
from ocr import Page, separation
from ocr.document import Document
from tests import batches
from tests.printing import LETTER, bind

DPI = 300
WORDS = " ".join(LETTER).lower().replace(".", "").replace(",", "").split()
NOTES = ("Received with thanks", "Paid 12.03.", "Ref. 4471", "Continued on the next sheet")


@dataclass
class Truth:
    documents: list[list[int]] = field(default_factory=list)
    names: list[str | None] = field(default_factory=list)
    blank_pages: list[int] = field(default_factory=list)
    separator_pages: list[int] = field(default_factory=list)
    faint_pages: list[int] = field(default_factory=list)


def letter(chance: random.Random, label: str | None = None) -> np.ndarray:
    def draw(canvas: Canvas) -> None:
        if label:
            kind = chance.choice(["Code39", "Code128", "QRCode"])
            size = (36, 36) if kind == "QRCode" else (150, 26)
            batches.barcode(canvas, label, kind, size=size, angle=chance.uniform(-8, 8))
        canvas.setFont("Helvetica-Bold", 16)
        canvas.drawString(70, 700, "Garden Furniture Limited")
        canvas.setFont(chance.choice(["Times-Roman", "Helvetica"]), 11)
        for row in range(chance.randrange(8, 40)):
            canvas.drawString(70, 660 - 15 * row, " ".join(chance.choices(WORDS, k=13)))

    return batches.printed(draw, DPI)


def separator(chance: random.Random) -> np.ndarray:
    kind = chance.choice(["bars", "long bars", "Code39", "QRCode"])

    def draw(canvas: Canvas) -> None:
        if kind == "bars":
            batches.bars(canvas, x=250)
        elif kind == "long bars":
            batches.bars(canvas, x=60, y=60, length=720)
            batches.bars(canvas, batches.PATCH_T[::-1], x=480, y=60, length=720)
        else:
            size = (120, 120) if kind == "QRCode" else (260, 70)
            batches.barcode(canvas, "PATCHT", kind, 170, 400, size)
            canvas.drawString(170, 380, "Separator sheet")

    return batches.printed(draw, DPI)


def sides(count: int, seed: int, truth: Truth) -> Iterator[Image]:
    """Scan both sides of each sheet, and note in `truth` what they are."""
    chance, empty, sheets_left = random.Random(seed), batches.printed([], DPI), 0
    for number in range(1, count, 2):
        turn, is_first = 0, not truth.documents or number - 2 in truth.separator_pages
        if not (sheets_left or is_first):
            front, back, turn = separator(chance), empty, chance.randrange(4)
            truth.separator_pages.append(number)
        else:
            label = f"ASN{number:05}" if is_first and chance.random() < 0.6 else None
            if is_first:
                sheets_left = chance.randint(1, 5)
                truth.documents.append([])
                truth.names.append(label)
            sheets_left -= 1
            front, back = letter(chance, label), empty
            if (kind := chance.random()) < 0.3:
                back = letter(chance)
            elif kind < 0.55:
                look = chance.uniform(0.65, 0.85), chance.randint(8, 12), chance.randint(50, 780)
                back = batches.printed(batches.faint_line(chance.choice(NOTES), *look), DPI)
                truth.faint_pages.append(number + 1)
            truth.documents[-1] += [number] if back is empty else [number, number + 1]
        if back is empty:
            truth.blank_pages.append(number + 1)
        paper = {"show_through": chance.uniform(0.03, 0.16), "holes": chance.random() < 0.6}
        for one, other in (front, back), (back, front):
            side = batches.scanned(one, other, DPI, chance.randrange(10**9), **paper)
            yield side.rotate(90 * turn, expand=True)


class Timer:
    """CPU seconds, by what they were spent on. Those of an inner call count only for that call."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()

    def run(self, name: str, step: Callable[..., Any], *arguments: Any) -> Any:
        start = time.process_time() - self.seconds.total()
        result = step(*arguments)
        self.seconds[name] += time.process_time() - self.seconds.total() - start
        return result


def run(path: Path, count: int, folder: Path) -> tuple[float, float]:
    """The CPU seconds of the default outputs, and those that `documents` adds."""
    options, timer, examine = (
        Options((*DEFAULT_OUTPUTS, "documents")),
        Timer(),
        separation.read_and_examine,
    )

    def timed(document: Document, read: Callable[[], Page]) -> Page:
        return timer.run("added", examine, document, partial(timer.run, "plain", read))

    steps.warm_up()
    with mock.patch.object(separation, "read_and_examine", timed):
        pages = [timer.run("plain", steps.read_page, path, options, n + 1) for n in range(count)]
    timer.run("plain assembly", steps.assemble, path, Options(), pages, folder / "plain")
    timer.run("added", steps.assemble, path, options, pages, folder / "split")
    assembly = timer.seconds["plain assembly"]
    return timer.seconds["plain"] + assembly, timer.seconds["added"] - assembly


def report(truth: Truth, found: dict) -> bool:
    expected = list(zip(truth.documents, truth.names, strict=True))
    documents = [(each["pages"], each["name"]) for each in found["documents"]]
    exact = sum(each in expected for each in documents)
    print(f"documents exact, with their names: {exact} of {len(expected)}; {len(documents)} found")
    is_exact = documents == expected
    for name in ("blank_pages", "separator_pages"):
        true, given = set(getattr(truth, name)), set(found[name])
        is_exact &= true == given
        missed, wrong = sorted(true - given), sorted(given - true)
        print(f"{name}: {len(true & given)} of {len(true)}; missed {missed}; wrong {wrong}")
    lost = set(truth.faint_pages) & set(found["blank_pages"])
    print(f"pages with one faint line called blank: {len(lost)} of {len(truth.faint_pages)}")
    return is_exact


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pages", type=int, default=200, help="an even number")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the batch and its results")
    arguments = parser.parse_args()
    count = arguments.pages // 2 * 2
    with tempfile.TemporaryDirectory() as scratch:
        folder, truth = arguments.keep or Path(scratch), Truth()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "batch.pdf").write_bytes(bind(sides(count, arguments.seed, truth), DPI))
        plain, added = run(folder / "batch.pdf", count, folder)
        is_exact = report(truth, json.loads((folder / "split/documents.json").read_bytes()))
    print(f"CPU seconds: {plain:.1f} for the default outputs, and {added:.1f} more for documents")
    print(f"added: {added / plain:.1%}, or {1000 * added / count:.0f} ms a page")
    return 0 if is_exact else 1


if __name__ == "__main__":
    sys.exit(main())
