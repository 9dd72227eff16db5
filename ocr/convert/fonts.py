"""Shape words in any script, and embed their glyphs so that they extract as the same text.

Each cluster of glyphs becomes one glyph of a new TrueType font, and maps to the cluster's text. So
the text is kept exactly even where no installed font can draw it, and an empty box is shown.
"""

import io
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name, Pdf

from ocr.direction import RIGHT_TO_LEFT
from ocr.errors import DocumentError
from ocr.searchable.font import CREATED, deflated, unicode_map

NAME = "DocflowText"
EM = 1000  # font units
ASCENT, DESCENT = 0.8, 0.22  # ems
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
FIXED_PITCH = ("LiberationMono-Regular.ttf", "DejaVuSansMono.ttf", "NotoSansMono-Regular.ttf")
MAX_GLYPHS = 65_000
BOLD_WEIGHT, ITALIC_SLANT = 0.025, 0.2
# These would make several glyphs out of one letter.
FEATURES = {"kern": False, "liga": False}
JOINERS = re.compile("[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f]")


class Typeface(NamedTuple):
    is_fixed_pitch: bool = False
    bold: bool = False
    italic: bool = False


class Cluster(NamedTuple):
    text: str
    font: hb.Font
    glyphs: tuple[tuple[int, int, int], ...]  # each with its x and y
    advance: int


class Shaped(NamedTuple):
    width: float  # in ems
    codes: str  # in hexadecimal, from left to right


class ComposedFont:
    """The font of one PDF. `embed` completes `dictionary` once all words are shaped."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._shaped: dict[tuple[str, Typeface], Shaped] = {}
        self._codes: dict[Cluster, str] = {}
        self.dictionary = pdf.make_indirect(
            Dictionary(
                Type=Name.Font,
                Subtype=Name.Type0,
                BaseFont=Name(f"/{NAME}"),
                Encoding=Name("/Identity-H"),
            )
        )

    def shape(self, word: str, typeface: Typeface) -> Shaped:
        if (word, typeface) not in self._shaped:
            clusters = _clusters(word, typeface)
            codes = (self._codes.setdefault(c, f"{len(self._codes) + 1:04x}") for c in clusters)
            width = sum(cluster.advance for cluster in clusters) / EM
            self._shaped[word, typeface] = Shaped(width, "".join(codes))
            if len(self._codes) > MAX_GLYPHS:
                message = f"The text has over {MAX_GLYPHS:,} different letters. Send it in parts."
                raise DocumentError("file_too_large", message)
        return self._shaped[word, typeface]

    def embed(self) -> None:
        program = _true_type(list(self._codes))
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=self.dictionary.BaseFont,
            Flags=4,  # symbolic
            FontBBox=[0, -DESCENT * EM, EM, ASCENT * EM],
            ItalicAngle=0,
            Ascent=ASCENT * EM,
            Descent=-DESCENT * EM,
            CapHeight=ASCENT * EM,
            StemV=80,
            FontFile2=deflated(self._pdf, program, Length1=len(program)),
        )
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=self.dictionary.BaseFont,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=self._pdf.make_indirect(descriptor),
            CIDToGIDMap=Name.Identity,
            W=[0, [0, *(cluster.advance for cluster in self._codes)]],
        )
        self.dictionary.DescendantFonts = [self._pdf.make_indirect(descendant)]
        texts = {code: cluster.text for cluster, code in self._codes.items()}
        self.dictionary.ToUnicode = unicode_map(self._pdf, texts, code_bytes=2)


def _clusters(word: str, typeface: Typeface) -> list[Cluster]:
    """Shape each stretch of one font and direction, and put the stretches in printed order."""
    stretches: list[tuple[Path, bool, str]] = []
    has_backward = bool(RIGHT_TO_LEFT.search(word))
    for character in word:
        path = _font_with(character, typeface.is_fixed_pitch)
        is_own = bool(RIGHT_TO_LEFT.match(character))
        is_neutral = not (is_own or character.isalnum())
        is_backward = is_own or (is_neutral and has_backward)
        if stretches:
            last_path, was_backward, text = stretches[-1]
            fits = JOINERS.match(character) or _has(last_path, character)
            if (is_neutral and fits) or (path, is_backward) == (last_path, was_backward):
                stretches[-1] = last_path, was_backward, text + character
                continue
        stretches.append((path, is_backward, character))
    return [
        cluster
        for path, is_backward, text in stretches[:: -1 if has_backward else 1]
        for cluster in _shape(text, _font(path, typeface.bold, typeface.italic), is_backward)
    ]


def _shape(text: str, font: hb.Font, is_backward: bool) -> list[Cluster]:
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, text)))
    buffer.direction = "rtl" if is_backward else "ltr"
    buffer.guess_segment_properties()
    hb.shape(font, buffer, FEATURES)
    glyphs: dict[int, list[tuple[int, int, int]]] = {}
    advances: dict[int, int] = {}
    for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        x = advances.get(glyph.cluster, 0)
        placed = glyph.codepoint, x + position.x_offset, position.y_offset
        glyphs.setdefault(glyph.cluster, []).append(placed)
        advances[glyph.cluster] = x + position.x_advance
    starts = sorted(glyphs)
    ends = dict(zip(starts, [*starts[1:], len(text)], strict=True))
    return [
        Cluster(text[at : ends[at]], font, tuple(glyphs[at]), max(advances[at], 0)) for at in glyphs
    ]


def _true_type(clusters: list[Cluster]) -> bytes:
    glyphs, advances = {".notdef": TTGlyphPen(None).glyph()}, [0]
    for number, cluster in enumerate(clusters):
        pen = TTGlyphPen(None)
        for glyph, x, y in cluster.glyphs:
            moved = TransformPen(Cu2QuPen(pen, max_err=1), (1, 0, 0, 1, x, y))
            cluster.font.draw_glyph_with_pen(glyph, moved)
        glyphs[f"g{number}"] = pen.glyph()
        advances.append(cluster.advance)
    builder = FontBuilder(EM)
    builder.updateHead(created=CREATED, modified=CREATED)
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(list(glyphs))
    builder.setupGlyf(glyphs)
    bearings = (getattr(glyph, "xMin", 0) for glyph in glyphs.values())
    builder.setupHorizontalMetrics(
        dict(zip(glyphs, zip(advances, bearings, strict=True), strict=True))
    )
    builder.setupHorizontalHeader(ascent=round(ASCENT * EM), descent=-round(DESCENT * EM))
    builder.setupPost(keepGlyphNames=False)
    builder.save(file := io.BytesIO())
    return file.getvalue()


@cache
def _font_with(character: str, is_fixed_pitch: bool) -> Path:
    """The first font that has the character. Other fonts are opened only if the usual lack it."""
    usual = [p for p in _installed() if p.name in FIXED_PITCH] if is_fixed_pitch else []
    for paths in (lambda: [*usual, _bundled()], _installed):
        if found := next((path for path in paths() if _has(path, character)), None):
            return found
    return _bundled()


@cache
def _bundled() -> Path:
    """OCRmyPDF brings Noto Sans, for Latin, Greek and Cyrillic. Importing it would be slow."""
    package = find_spec("ocrmypdf")
    assert package and package.origin
    return Path(package.origin).parent / "data" / "NotoSans-Regular.ttf"


@cache
def _installed() -> list[Path]:
    """The system's fonts, plain sans-serif ones first."""
    paths = (path for folder in FONT_FOLDERS for path in Path(folder).rglob("*"))
    return sorted(
        (path for path in paths if path.suffix.lower() in FONT_SUFFIXES and path.is_file()),
        key=lambda path: (
            bool(re.search("Bold|Italic|Oblique|Light|Emoji|Math", path.name)),
            not path.name.startswith("NotoSans"),
            path.name,
        ),
    )


def _has(path: Path, character: str) -> bool:
    return bool(_font(path, False, False).get_nominal_glyph(ord(character)))


@cache
def _font(path: Path, bold: bool, italic: bool) -> hb.Font:
    font = hb.Font(hb.Face(hb.Blob.from_file_path(path)))
    font.scale = EM, EM
    if bold:
        font.synthetic_bold = BOLD_WEIGHT, BOLD_WEIGHT, True
    if italic:
        font.synthetic_slant = ITALIC_SLANT
    return font
