"""Read pictures of digital pages, and list the numbers and lines that are wrong but not flagged.

Any folder of digital PDFs will do, since each page's own text is the truth. The middle page of each
file becomes a colour JPEG at one of several resolutions. Such pictures are sharp and level, so they
test the designs of real documents, and not the wear of a scan.
"""

import argparse
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.scoring import DOUBTFUL_UNDER
from ocr.document import open_document
from ocr.page import Box, Page, Word

RESOLUTIONS = 100, 150, 200, 300  # dots per inch
JPEG_QUALITY = 75
MIN_WORDS = 20
MIN_LETTERS = 3  # in a line whose loss counts
MIN_EM = 8  # pixels; smaller type is left out, as a person could hardly read it
NUMBER = re.compile(r"(?:(?<![\w-])-)?\d+(?:[.,]\d+)*")
PLAIN_SIGNS = str.maketrans("−–—‐‑·", "-----.")


class Finding(NamedTuple):
    kind: str  # "right", "doubted", "flagged", "wrong number", "lost number" or "lost line"
    printed: str
    read: str
    box: Box

    @property
    def is_silent(self) -> bool:
        return self.kind not in ("right", "doubted", "flagged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the pictures")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.pdf"))
    counts: Counter[str] = Counter()
    scratch = nullcontext(arguments.keep) if arguments.keep else TemporaryDirectory()
    with scratch as out, ProcessPoolExecutor() as pool:
        Path(out).mkdir(exist_ok=True)
        for file, found in zip(files, pool.map(partial(check, out=Path(out)), files), strict=True):
            silent = [each for each in found if each.is_silent]
            counts.update(each.kind for each in found)
            counts.update({"pages": bool(found), "pages with a silent fault": bool(silent)})
            for kind, printed, read, box in silent:
                print(f"{file.name} ({box.left:.0f}, {box.top:.0f}) {kind}: {printed} -> {read}")
    for name, count in sorted(counts.items()):
        print(f"{name:28}{count:6}")


def check(file: Path, out: Path) -> list[Finding]:
    """The findings on a picture of the file's middle page, or none if that is not plain text."""
    dpi = RESOLUTIONS[zlib.crc32(file.name.encode()) % len(RESOLUTIONS)]
    picture = out / f"{file.stem}.jpg"
    with open_document(file) as document:
        number = (document.page_count + 1) // 2
        truth = document.read_page(number, drawings=False)
        is_sound = all(each.code in ("hidden_text", "unread_text") for each in truth.warnings)
        if not is_sound or sum(not word.scanned for word in truth.words) < MIN_WORDS:
            return []
        side = round(max(truth.width, truth.height) * dpi / 72)
        document.render_page(number, side, truth.turn).save(picture, quality=JPEG_QUALITY)
    with open_document(picture) as document:
        return list(compare(truth, document.read_page(1), MIN_EM * 72 / dpi))


def compare(truth: Page, page: Page, smallest: float = 0.0) -> Iterator[Finding]:
    """Judge each number and line of `truth` whose type is larger than `smallest` points."""
    scale = truth.width / page.width
    read = [(page.bounds(word.box).scaled(scale), word) for word in page.all_words]
    unread = [page.bounds(box).scaled(scale) for each in page.warnings for box in each.boxes]

    def words_at(box: Box) -> list[Word]:
        return [word for place, word in read if _meet(box, place)]

    def is_flagged(box: Box) -> bool:
        return any(_meet(box, each) for each in unread)

    for line in (part for whole in truth.lines for part in whole.split_at_gaps()):
        # The words of form fields and of pictures are not drawn as text, and may be misplaced.
        if any(word.drawn < 0 or word.size < smallest for word in line.words):
            continue
        is_long = sum(map(str.isalnum, line.text)) >= MIN_LETTERS
        if is_long and not words_at(line.box) and not is_flagged(line.box):
            yield Finding("lost line", line.text, "", line.box)
            continue
        for word in (word for word in line.words if _numbers(word.text)):
            there = words_at(word.box)
            text = " ".join(each.text for each in there)
            is_doubted = any(each.confidence < DOUBTFUL_UNDER for each in there)
            if not _numbers(word.text) - _numbers(text):
                kind = "doubted" if is_doubted else "right"
            elif is_doubted or is_flagged(word.box):
                kind = "flagged"
            else:
                kind = "wrong number" if there else "lost number"
            yield Finding(kind, word.text, text, word.box)


def _numbers(text: str) -> Counter[str]:
    """Raised digits are left out, so that one which is read as a plain digit changes a number."""
    plain = "".join(" " if unicodedata.category(c) == "No" else c for c in text)
    return Counter(NUMBER.findall(plain.translate(PLAIN_SIGNS)))


def _meet(one: Box, other: Box) -> bool:
    across = one.x_overlap(other) > min(one.width, other.width) / 4
    return across and one.y_overlap(other) > min(one.height, other.height) / 3


if __name__ == "__main__":
    main()
