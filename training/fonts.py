"""Fonts as sets of glyph pictures, all with capitals of one height."""

import difflib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr.scan.recognisers.ppocr import load_ppocr

CAP, BASELINE, ROWS = 26, 44, 64  # pixels: a capital's height, and the rows of a glyph's picture
SAMPLE = "Quick brown Fog jumps 2357"
UNUSED = re.compile(
    r"Thin|Hairline|Extra.?Light|Ultra.?Light|Outline|Initials|Keyboard|Black|Heavy|\[|OCRB[XLS]|"
    r"Noto(?!(Sans|Serif|SansMono|Mono|SansDisplay|SerifDisplay)-)|"
    r"KOI8|ISO8859-(?!1\.)|ter-u(?!.*unicode)|(08|10)(-ISO8859-1)?\.pcf"
)
# The typefaces of most business documents, and their clones.
COMMON = re.compile(
    r"Liberation|Nimbus|Carlito|Caladea|DejaVu|Free(Sans|Serif|Mono)|texgyre|tahoma|Roboto|"
    r"OpenSans|Courier|cmun(rm|tt|bx)|OCRB\.|Typ"
)


class Glyph(NamedTuple):
    ink: np.ndarray  # ROWS high, from 0 to 255
    bearing: int  # from the pen to the picture's left edge
    advance: float


class Font:
    def __init__(self, path: Path) -> None:
        self.path, self.is_bitmap = path, path.suffix == ".gz"
        self._face = _face(path, range(8, 35) if self.is_bitmap else [72])
        self.dot = CAP / -self._face.getbbox("H", anchor="ls")[1]  # a bitmap pixel's size
        self._glyphs: dict[str, Glyph | None] = {}
        self._missing = bytes(self._face.getmask("\U0010fff0"))
        self.is_fixed = self._face.getlength("i") == self._face.getlength("M")

    def glyph(self, character: str) -> Glyph | None:
        """None if the font lacks it."""
        if character not in self._glyphs:
            self._glyphs[character] = self._drawn(character)
        return self._glyphs[character]

    def _drawn(self, character: str) -> Glyph | None:
        mask = bytes(self._face.getmask(character))
        if character != " " and (mask == self._missing or not any(mask)):
            return None
        left, _, right, _ = self._face.getbbox(character, anchor="ls")
        baseline = round(BASELINE / self.dot)
        image = Image.new("L", (max(1, int(right - left)), baseline + round(CAP / self.dot)))
        ImageDraw.Draw(image).text((-left, baseline), character, 255, self._face, "ls")
        ink = np.asarray(image).repeat(4, 0).repeat(4, 1)
        size = max(1, round(image.width * self.dot)), round(image.height * self.dot)
        ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)[:ROWS]
        return Glyph(ink, round(left * self.dot), self._face.getlength(character) * self.dot)

    def is_legible(self) -> bool:
        """Whether it has ordinary letters, rather than symbols or small capitals."""
        if not all(map(self.glyph, SAMPLE)) or self._face.getbbox("g", anchor="ls")[3] <= 0:
            return False
        glyphs = [self.glyph(character) for character in SAMPLE]
        line = 255 - np.hstack([np.pad(glyph.ink, ((0, 0), (1, 1))) for glyph in glyphs])
        read = "".join(glyph.text for glyph in load_ppocr().read(line[10:58]).glyphs)
        texts = (text.replace(" ", "") for text in (read, SAMPLE))
        return difflib.SequenceMatcher(None, *texts).ratio() > 0.9


def _face(path: Path, sizes: Iterable[int]) -> ImageFont.FreeTypeFont:
    """A bitmap font opens only at its own size."""
    for size in sizes:
        with suppress(OSError):
            return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
    raise OSError(f"{path} is no font of a usable size.")


def find_fonts(share: Path) -> dict[Font, float]:
    """The legible fonts in a folder, each with the weight by which it is chosen."""
    paths = [*share.rglob("*.[ot]t[fc]"), *share.rglob("*.pcf.gz")]
    fonts = []
    for path in sorted({path.name: path for path in sorted(paths)}.values()):
        with suppress(OSError, ZeroDivisionError):
            if not UNUSED.search(path.name) and (font := Font(path)).dot < 4 and font.is_legible():
                fonts.append(font)
    folders = [font.path.parent for font in fonts]

    def weight(font: Font) -> float:
        name = font.path.name
        share = folders.count(font.path.parent) ** -0.5
        share *= 0.3 if re.search(r"Italic|Oblique|italic|It\b|[IO]\d", name) else 1
        share *= 5 if COMMON.search(name) else 1
        return share * (7 if font.is_bitmap and font.is_fixed else 1)

    return {font: weight(font) for font in fonts}
