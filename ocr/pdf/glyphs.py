"""Extract a page's characters as text items, which are cut at spaces and gaps.

Calls into PDFium take most of the time, so there is only one for each character (its box), one for
each item, and a few for each text object.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise, repeat
from operator import neg, sub
from statistics import median_low
from typing import Any

import pypdfium2 as pdfium
from msgspec import Struct
from pypdfium2 import raw

from ocr.direction import RIGHT_TO_LEFT, reverse_word
from ocr.pdf import calls, fonts
from ocr.pdf import thresholds as th

HYPHEN_MARK = "\ufffe"  # PDFium writes this for a hyphen at a line's end, and omits the break
BOXES = "☐☑☒❏❐❑❒□◻◯○❍◉⦿"
# Each spacing accent, and the combining form that follows a space in its decomposition.
ACCENTS = {accent: unicodedata.normalize("NFKD", accent)[1] for accent in "´˜¯˘˙¨˚˝¸˛"}
ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"}

# Unmapped glyphs come as control codes, which `\s` would take for spaces.
_SPACE = " \t\r\n\xa0\u2000-\u200b\u2028\u2029\u202f\u3000"
SPACE = re.compile(f"[{_SPACE}]")
_ITEM = f"[^{_SPACE}\ufffe{BOXES}]+\ufffe?|[\ufffe{BOXES}]"
_SPACED_LETTERS = r"[^\W\d_](?: [^\W\d_]){3,}(?!\S)"
# Latin, Greek and Cyrillic letters and common signs: no accent on its own, ligature or space.
_PLAIN = f"[!-_a-~£§©°±À-ɏΑ-ѿ‐-‧€]++(?=[{_SPACE}]|$)"
ITEMS = re.compile(f"{_SPACED_LETTERS}|({_PLAIN})|{_ITEM}")
NO_GAPS = [0.0]
LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]+")
INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Style(Struct, gc=False, eq=False):
    """What the characters of one text object share."""

    handle: calls.Handle
    font_handle: calls.Handle
    font: fonts.Font
    size: float
    bold: bool
    direction: int  # degrees clockwise, to the nearest quarter turn
    baseline: float | None  # None for slanted text and vertical writing
    slanted: bool
    invisible: bool
    colour: calls.Rgba
    nominal_size: float  # as the file states it; the glyphs of a Type 3 font may have any size
    shear: float  # how far its letters are made to lean, for each unit of height


class TextItem(Struct, gc=False, eq=False):
    """A word or part of one, in PDF units, rotated to read from left to right with y down."""

    text: str
    start: float
    end: float
    top: float
    bottom: float
    style: Style
    after_space: bool  # the file has a space character just before it
    first: int  # the place of its first character among the page's
    stop: int  # the place after its last
    tracking: float  # the usual gap between its letters
    row: float = 0.0
    struck: bool = False
    confidence: float = 1.0


class Edges:
    """The edges of every character's box, in the coordinates of one writing direction."""

    def __init__(self, boxes: "memoryview[float]", direction: int) -> None:
        self._boxes, self._quarters = boxes, direction // 90
        self.starts, self.ends = self._side(0), self._side(2)
        self.gaps = list(map(sub, self.starts[1:], self.ends))

    def _side(self, side: int, first: int = 0, stop: int | None = None) -> list[float]:
        # PDFium gives left, top, right, bottom, with y running up.
        offset = (side + self._quarters) % 4
        values: Any = self._boxes[4 * first + offset : stop and 4 * stop : 4]
        return list(map(neg, values)) if (offset % 2 == 1) != self._flips(side) else values.tolist()

    def _flips(self, side: int) -> bool:
        return self._quarters in ((2, 3) if side % 2 == 0 else (1, 2))

    def remove_shear(self, first: int, stop: int, shear: float, baseline: float) -> None:
        """Narrow the boxes of an artificial italic, which reach across the spaces beside them."""
        starts, tops, ends, bottoms = (self._side(side, first, stop) for side in range(4))
        self.starts[first:stop] = [
            x + shear * (y - baseline) for x, y in zip(starts, bottoms, strict=True)
        ]
        self.ends[first:stop] = [
            x - shear * (baseline - y) for x, y in zip(ends, tops, strict=True)
        ]
        for index in range(max(first - 1, 0), min(stop, len(self.gaps))):
            self.gaps[index] = self.starts[index + 1] - self.ends[index]

    def extent(self, first: int, stop: int) -> tuple[float, float]:
        """The top and bottom of a run of characters."""
        return min(self._side(1, first, stop)), max(self._side(3, first, stop))


# Maps a font's name and a character code to the text that the glyph's name stands for.
GlyphSpeller = Callable[[str, int], str]


class Characters:
    """The page's text, hidden or not, in the order in which it is drawn."""

    def __init__(self, page: pdfium.PdfPage, spell_glyph: GlyphSpeller) -> None:
        self._text_page = page.get_textpage()  # it is closed with the page
        text_page = self._text_page.raw
        self._spell_glyph = spell_glyph
        self._page = ctypes.byref(text_page.contents)
        self._count = max(raw.FPDFText_CountChars(text_page), 0)
        self.text = self._read_text(text_page)
        self._boxes = calls.char_boxes(self._page, self._count)
        self._edges: dict[int, Edges] = {}
        self._fonts: dict[calls.Handle, fonts.Font] = {}
        self.font_starts: dict[calls.Handle, int] = {}  # the place of each font's first character

    def _read_text(self, text_page: raw.FPDF_TEXTPAGE) -> str:
        """The page's text, with exactly one character for each of PDFium's character indexes."""
        buffer = (ctypes.c_ushort * (2 * self._count + 1))()
        written = raw.FPDFText_GetText(text_page, 0, self._count, buffer)
        text = bytes(buffer)[: 2 * max(written - 1, 0)].decode("utf-16-le", "replace")
        if len(text) == self._count:
            return text
        codes = map(calls.char_code, repeat(self._page), range(self._count))
        return "".join(chr(code) if 2 < code < 0x110000 else "\ufffe" for code in codes)

    @property
    def has_unmapped_signs(self) -> bool:
        return any(font.has_unmapped_signs for font in self._fonts.values())

    @property
    def has_dingbats(self) -> bool:
        return any(font.is_dingbats for font in self._fonts.values())

    def owners(self) -> list[calls.Handle]:
        """The text object of each character."""
        return list(map(calls.char_object, repeat(self._page), range(self._count)))

    def owner(self, index: int) -> calls.Handle:
        return calls.char_object(self._page, index)

    def glyph_key(self, index: int) -> Hashable:
        """What tells a glyph from the others of the file, even one mapped to the same character."""
        style = self._style(self.owner(index), index)
        left, bottom, right, top = calls.ink_box(self._page, index)
        shape = round((right - left) / style.size, 2), round((top - bottom) / style.size, 2)
        return style.font.name, self.text[index], shape

    def respelled(self, item: TextItem, spellings: dict[int, str]) -> str:
        """An item's text, with other text in the place of some characters."""
        run = [index for index in range(item.first, item.stop) if self.text[index] != " "]
        return self._decode(run, self._edges_for(item.style.direction), item.style, spellings)

    def ink_box(self, index: int) -> tuple[float, float, float, float] | None:
        """Left, bottom, right and top of a character's outline, if it has one."""
        left, bottom, right, top = box = calls.ink_box(self._page, index)
        return box if left < right and bottom < top and not SPACE.match(self.text[index]) else None

    def inked_spaces(self) -> list[tuple[float, float, float, float]]:
        """The outline of each no-break space, which has no height unless it is a wrong mapping."""
        return [calls.ink_box(self._page, each.start()) for each in re.finditer("\xa0", self.text)]

    def omit(self, indexes: Iterable[int]) -> None:
        """Leave these characters out of the items from now on."""
        letters = list(self.text)
        for index in indexes:
            letters[index] = "\n"
            # Without extent, it is not taken for a space that the file prints.
            self._boxes[4 * index + 2 : 4 * index + 4] = self._boxes[4 * index : 4 * index + 2]
        self._edges.clear()
        self.text = "".join(letters)

    def _edges_for(self, direction: int) -> Edges:
        if direction not in self._edges:
            self._edges[direction] = Edges(self._boxes, direction)
        return self._edges[direction]

    def items(self) -> list[TextItem]:
        items: list[TextItem] = []
        page, current, direction = self._page, None, None
        char_object, matches = calls.char_object, list(ITEMS.finditer(self.text))
        handles = [*map(char_object, repeat(page), map(re.Match.start, matches)), None]
        for match, handle, following in zip(matches, handles, handles[1:], strict=False):
            if handle is None:
                continue
            first, stop = match.span()
            if handle != current:
                current, style = handle, self._style(handle, first)
                if style.direction != direction:
                    direction, edges = style.direction, self._edges_for(style.direction)
                    starts, ends, gaps = edges.starts, edges.ends, edges.gaps
                widest, narrowest = th.WORD_GAP * style.size, -th.MAX_BACKWARD_STEP * style.size
                plain = style.baseline is not None and not style.font.symbols
                top, bottom = _line_extent(style)
            is_whole = handle == following or char_object(page, stop - 1) == handle
            if style.shear and style.baseline and self._is_sheared(stop - 1):
                edges.remove_shear(first, stop, style.shear, style.baseline)
            if not is_whole and self._is_mixed(first, stop, style):
                items.extend(self._cut_by_style(first, stop, style))
                continue
            # Most items are one plain word, which needs no further calls.
            text, inner = match[1], sorted(gaps[first : stop - 1]) or NO_GAPS
            usual = inner[(len(inner) - 1) // 2]
            if plain and text and narrowest < inner[0] and inner[-1] < widest + min(usual, 0):
                start, end = starts[first], ends[stop - 1]
                spaced = first > 0 and starts[first - 1] != ends[first - 1]
                items.append(
                    TextItem(text, start, end, top, bottom, style, spaced, first, stop, usual)
                )
            else:
                items.extend(self._cut(first, stop, style))
        return items

    def by_position(self, row: list[TextItem]) -> Iterator[TextItem]:
        """Cut items on one baseline anew, as their characters were not drawn in reading order."""
        style, edges = row[0].style, self._edges_for(row[0].style.direction)
        indexes = [i for item in row for i in range(item.first, item.stop) if self.text[i] != " "]
        indexes.sort(key=edges.starts.__getitem__)
        runs = [indexes[:1]]
        for last, index in pairwise(indexes):
            is_spaced = index - last == 2 and self.text[index - 1] == " "
            if is_spaced or edges.starts[index] - edges.ends[last] > th.WORD_GAP * style.size:
                runs.append([])
            runs[-1].append(index)
        for run in runs:
            if text := self._decode(run, edges, style, {}):
                yield self._item(text, run, style)

    def _is_sheared(self, index: int) -> bool:
        return bool((handle := self.owner(index)) and self._style(handle, index).shear)

    def _is_mixed(self, first: int, stop: int, style: Style) -> bool:
        """Whether a run of characters may change its size, baseline or colour on the way."""
        if style.baseline is None:
            return False
        if style.font.symbols:  # its table must not be applied to the label after a box
            return True
        side = (3 + style.direction // 90) % 4
        bottoms = self._boxes[4 * first + side : 4 * stop : 4].tolist()
        if max(bottoms) - min(bottoms) > th.MIN_LOWERING / 2 * style.size:
            return not RIGHT_TO_LEFT.search(self.text, first, stop)
        return calls.text_colour(self._page, stop - 1) != style.colour

    def _cut_by_style(self, first: int, stop: int, style: Style) -> Iterator[TextItem]:
        handle = style.handle
        for index in range(first + 1, stop):
            letter, own = self.text[index], calls.char_object(self._page, index)
            if own in (handle, None) or letter == " " or unicodedata.combining(letter):
                continue
            handle, other = own, self._style(own, index)
            # An accent that is placed by hand belongs to its letter, wherever it stands.
            is_accent = not ACCENTS.keys().isdisjoint(self.text[index - 1 : index + 1])
            if not (is_accent or _looks_alike(style, other)):
                yield from self._cut(first, index, style)
                first, style = index, other
        yield from self._cut(first, stop, style)

    def _style(self, handle: calls.Handle, index: int) -> Style:
        font_handle = calls.text_font(handle)
        font = self._fonts.get(font_handle)
        if font is None:
            self.font_starts[font_handle] = index
            unmapped = calls.char_is_unmapped(self._page, index) == 1
            font = self._fonts[font_handle] = fonts.describe(font_handle, unmapped)
        a, b, c, d, e, f = calls.text_matrix(self._page, index)
        size = calls.char_font_size(self._page, index)
        if size < 0:
            a, b = -a, -b
        baseline: float | None
        if b == 0 and a > 0:  # nearly all text
            size, direction, baseline = abs(size * d), 0, -f
        else:
            size = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1.0)
            direction, baseline = _direction_and_baseline(a, b, e, f)
        slanted, nominal = baseline is None, size
        if direction == 0 and self.text[index] >= "\u2e80" and self._runs_down(handle, index):
            direction, baseline = 90, None
        elif not font.has_metrics:
            size = self._measured_size(size, direction, index)
        mode = calls.text_render_mode(handle)
        bold = font.bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        invisible = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        colour = calls.text_colour(self._page, index)
        if mode == raw.FPDF_TEXTRENDERMODE_STROKE:
            red, green, blue, alpha = calls.stroke(handle)
            colour = red, green, blue, alpha
        size = size or 1.0
        shear = max(0.0, (a * c + b * d) / (a * d - b * c or 1.0))
        placing = direction, baseline, slanted
        return Style(
            handle, font_handle, font, size, bold, *placing, invisible, colour, nominal, shear
        )

    def _runs_down(self, handle: calls.Handle, index: int) -> bool:
        """Whether the next character stands below this one, as in vertical Chinese or Japanese."""
        if index + 1 >= self._count or calls.char_object(self._page, index + 1) != handle:
            return False
        left, top, _, _, next_left, next_top = self._boxes[4 * index : 4 * index + 6]
        return top - next_top > abs(next_left - left)

    def _measured_size(self, nominal: float, direction: int, index: int) -> float:
        """A font's size by its outlines. The boxes that its faulty metrics give may be any size."""
        nearby = range(max(index - 8, 0), min(index + 16, self._count))
        side = 0 if direction % 180 else 1
        boxes = filter(None, map(self.ink_box, nearby))
        tallest = max((box[side + 2] - box[side] for box in boxes), default=nominal)
        is_confirmed = th.MIN_TYPE3_GLYPH * nominal < tallest < th.MAX_TYPE3_GLYPH * nominal
        return nominal if is_confirmed else tallest / th.TALLEST_GLYPH

    def _cut(self, first: int, stop: int, style: Style) -> Iterator[TextItem]:
        """The items in a run of characters that may contain gaps or be letter-spaced."""
        edges = self._edges_for(style.direction)
        indexes = [index for index in range(first, stop) if self.text[index] != " "]
        if RIGHT_TO_LEFT.search(self.text, first, stop):
            # PDFium reorders right-to-left text inconsistently, so sort it by position.
            # The two letters of a lam-alef ligature share a box, and the alef is on the left.
            indexes.sort(key=lambda at: (edges.starts[at], self.text[at] not in "اأإآ", -at))
        for run in self._runs(indexes, edges, style):
            # An unmapped sign that starts a word, as in µg, says nothing about the word's font.
            at = next((index for index in run if self.text[index].isprintable()), run[0])
            own = calls.char_object(self._page, at)
            run_style = style if own in (style.handle, None) else self._style(own, at)
            if text := self._decode(run, edges, style if at > run[0] else run_style, {}):
                yield self._item(text, run, run_style)

    def _runs(self, indexes: list[int], edges: Edges, style: Style) -> Iterator[list[int]]:
        gaps = [(edges.starts[b] - edges.ends[a]) / style.size for a, b in pairwise(indexes)]
        tracking = self._tracking(indexes, gaps)
        widest = tracking + word_gap(median_low(gaps) if len(gaps) > th.MIN_TIGHT_RUN else 0.0)
        run = indexes[:1]
        for index, gap in zip(indexes[1:], gaps, strict=True):
            spaced = index - run[-1] == 2 and self.text[index - 1] == " "
            if spaced and not (tracking and calls.char_is_generated(self._page, index - 1)):
                apart = True
            elif style.baseline is None or unicodedata.combining(self.text[index]):
                apart = False
            else:
                apart = not -th.MAX_BACKWARD_STEP < gap < widest
            if apart:
                yield run
                run = []
            run.append(index)
        yield run

    def _tracking(self, indexes: list[int], gaps: list[float]) -> float:
        """The uniform letter spacing of a run in ems, as in a spaced-out heading, or zero."""
        if not gaps or (len(gaps) == 1 and not self.text[indexes[0]].isalpha()):
            return 0.0
        usual = median_low(gaps)
        if len(gaps) == 1 and self.text[indexes[0]].islower():
            return 0.0
        return usual if 0 < usual < th.MAX_TRACKING else 0.0

    def _decode(self, run: list[int], edges: Edges, style: Style, spellings: dict[int, str]) -> str:
        letters = [spellings.get(index) or self.text[index] for index in run]
        if letters[-1] == HYPHEN_MARK and calls.char_is_hyphen(self._page, run[-1]):
            letters[-1] = "-"
        if not ACCENTS.keys().isdisjoint(letters):
            letters = _with_accents_placed(letters, [(edges.starts[i], edges.ends[i]) for i in run])
        text = "".join(letters)
        if style.font.symbols:
            text = text.translate(style.font.symbols)
        if RIGHT_TO_LEFT.search(text):
            text = reverse_word(text)
        text = LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        # Characters outside the basic plane come as two surrogates.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = INVISIBLE.sub("", text).replace("\xad", "-")
        text = UNPRINTABLE.sub(lambda m: self._spell_glyph(style.font.name, ord(m[0])), text)
        return unicodedata.normalize("NFC", text).strip()

    def _item(self, text: str, run: list[int], style: Style) -> TextItem:
        edges, first = self._edges_for(style.direction), min(run)
        start, end = min(edges.starts[i] for i in run), max(edges.ends[i] for i in run)
        horizontal = style.baseline is not None
        top, bottom = _line_extent(style) if horizontal else edges.extent(first, max(run) + 1)
        spaced = first > 0 and self.text[first - 1].isspace()
        spaced = spaced and edges.starts[first - 1] != edges.ends[first - 1]
        usual = median_low([edges.starts[b] - edges.ends[a] for a, b in pairwise(run)] or NO_GAPS)
        return TextItem(text, start, end, top, bottom, style, spaced, first, max(run) + 1, usual)


def word_gap(tracking: float) -> float:
    """The narrowest gap between words, in ems. Where letters are set tight, so are spaces."""
    return th.WORD_GAP + max(min(tracking, 0.0), -th.WORD_GAP / 2)


def _looks_alike(one: Style, other: Style) -> bool:
    if one.baseline is None or other.baseline is None:
        return True
    is_level = abs(one.baseline - other.baseline) < th.MIN_LOWERING * max(one.size, other.size)
    smaller, larger = sorted((one.size, other.size))
    is_same_size = larger < th.MIN_DROP_CAP_SCALE * smaller
    is_same_kind = one.colour == other.colour and one.font.symbols is other.font.symbols
    return is_level and is_same_size and is_same_kind


def _direction_and_baseline(dx: float, dy: float, x: float, y: float) -> tuple[int, float | None]:
    """The direction and baseline of text that starts at (x, y) and advances by (dx, dy)."""
    if abs(dx) >= abs(dy):
        direction, baseline = (0, -y) if dx > 0 else (180, y)
        return direction, baseline if abs(dy) <= th.MAX_SLANT * abs(dx) else None
    direction, baseline = (90, -x) if dy < 0 else (270, x)
    return direction, baseline if abs(dx) <= th.MAX_SLANT * abs(dy) else None


def _line_extent(style: Style) -> tuple[float, float]:
    # The ascents that fonts state are unreliable, so typical proportions are used instead.
    baseline = style.baseline or 0.0
    return baseline - th.ASCENT * style.size, baseline + th.DESCENT * style.size


def _with_accents_placed(letters: list[str], spans: list[tuple[float, float]]) -> list[str]:
    """Join an accent to the letter that it is printed over, which is how TeX makes é."""
    for at, letter in enumerate(letters):
        if letter not in ACCENTS:
            continue
        middle = sum(spans[at]) / 2
        for base in (at + 1, at - 1):
            if 0 <= base < len(letters) and spans[base][0] < middle < spans[base][1]:
                letters[base], letters[at] = letters[base].replace("ı", "i") + ACCENTS[letter], ""
                break
    return letters
