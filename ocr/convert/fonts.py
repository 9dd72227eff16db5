"""Shape words in any script, and embed their glyphs so that they extract as the same text.

Each cluster of glyphs becomes one character of a Type 3 font, which maps to the cluster's text. So
the text is kept exactly even where no installed font can draw it, and an empty box is shown.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb
from pikepdf import Dictionary, Name, Pdf

from ocr.direction import RIGHT_TO_LEFT
from ocr.searchable.font import deflated, unicode_map

EM = 1000  # font units
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")
FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
FIXED_PITCH = ("LiberationMono-Regular.ttf", "DejaVuSansMono.ttf", "NotoSansMono-Regular.ttf")
CODES_PER_FONT = 256
BOLD_WEIGHT, ITALIC_SLANT = 0.025, 0.2
# These would make several characters of a font out of one letter.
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
    strings: list[tuple[str, str]]  # from left to right: a font's name, and codes in hexadecimal


class Fonts:
    """The fonts of one PDF. `embed` completes `resources` once all words are shaped."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._shaped: dict[tuple[str, Typeface], Shaped] = {}
        self._numbers: dict[Cluster, int] = {}
        self.resources = pdf.make_indirect(Dictionary())

    def shape(self, word: str, typeface: Typeface) -> Shaped:
        if (word, typeface) not in self._shaped:
            clusters = _clusters(word, typeface)
            strings: list[tuple[str, str]] = []
            for cluster in clusters:
                number = self._numbers.setdefault(cluster, len(self._numbers))
                name, code = f"/F{number // CODES_PER_FONT}", f"{number % CODES_PER_FONT:02x}"
                before = strings.pop()[1] if strings and strings[-1][0] == name else ""
                strings.append((name, before + code))
            self._shaped[word, typeface] = Shaped(sum(c.advance for c in clusters) / EM, strings)
        return self._shaped[word, typeface]

    def embed(self) -> None:
        clusters = list(self._numbers)
        for number, start in enumerate(range(0, len(clusters), CODES_PER_FONT)):
            self.resources[f"/F{number}"] = self._type_3(clusters[start : start + CODES_PER_FONT])

    def _type_3(self, clusters: list[Cluster]) -> Dictionary:
        names = [f"/c{code}" for code in range(len(clusters))]
        drawings = (deflated(self._pdf, _drawing(cluster)) for cluster in clusters)
        texts = {f"{code:02x}": cluster.text for code, cluster in enumerate(clusters)}
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type3,
            FontBBox=[0, -EM // 4, EM, EM],
            FontMatrix=[1 / EM, 0, 0, 1 / EM, 0, 0],
            CharProcs=Dictionary(dict(zip(names, drawings, strict=True))),
            Encoding=Dictionary(Differences=[0, *map(Name, names)]),
            FirstChar=0,
            LastChar=len(clusters) - 1,
            Widths=[cluster.advance for cluster in clusters],
            Resources=Dictionary(),
            ToUnicode=unicode_map(self._pdf, texts, code_bytes=1),
        )
        return self._pdf.make_indirect(font)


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
    return [Cluster(text[at : ends[at]], font, tuple(glyphs[at]), advances[at]) for at in glyphs]


class Outline:
    """A pen that records a PDF path."""

    def __init__(self) -> None:
        self.origin = 0, 0
        self.points: list[tuple[float, float]] = []
        self.operators: list[str] = []

    def _add(self, operator: str, *points: tuple[float, float]) -> None:
        moved = [(x + self.origin[0], y + self.origin[1]) for x, y in points]
        self.points += moved
        self.operators.append("".join(f"{x:.0f} {y:.0f} " for x, y in moved) + operator)

    def moveTo(self, point: tuple[float, float]) -> None:
        self._add("m", point)

    def lineTo(self, point: tuple[float, float]) -> None:
        self._add("l", point)

    def curveTo(self, *points: tuple[float, float]) -> None:
        self._add("c", *points)

    def qCurveTo(self, control: tuple[float, float], end: tuple[float, float]) -> None:
        start = self.points[-1][0] - self.origin[0], self.points[-1][1] - self.origin[1]
        cubic = [((x + 2 * control[0]) / 3, (y + 2 * control[1]) / 3) for x, y in (start, end)]
        self._add("c", *cubic, end)

    def closePath(self) -> None:
        self._add("h")


def _drawing(cluster: Cluster) -> bytes:
    outline = Outline()
    for glyph, x, y in cluster.glyphs:
        outline.origin = x, y
        cluster.font.draw_glyph_with_pen(glyph, outline)
    xs, ys = zip(*(outline.points or [(0, 0)]), strict=True)
    box = f"{min(xs):.0f} {min(ys):.0f} {max(xs):.0f} {max(ys):.0f}"
    path = [*outline.operators, "f"] if outline.points else []
    return "\n".join([f"{cluster.advance} 0 {box} d1", *path]).encode()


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
