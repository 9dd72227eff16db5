"""Read from their pixels the single glyphs that a font maps to the wrong character, or to none."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING

from ocr.direction import RIGHT_TO_LEFT
from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.content import PageContent
from ocr.pdf.dictionary import UNKNOWN_GLYPH
from ocr.pdf.garbage import MEANINGLESS
from ocr.pdf.glyphs import Characters, TextItem
from ocr.pdf.objects import is_white
from ocr.pdf.words import box_of

if TYPE_CHECKING:
    from PIL.Image import Image


UNMAPPED = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\ufffe"
SIGNS = r"!-%(-,0-9:-@\[\]^{-~"
# The second kind is a sign among letters, which is what many programs make of a ligature.
SUSPECTS = re.compile(f"[{UNMAPPED}`{SIGNS}](?:(?<![{SIGNS}])|(?<=[a-z].)(?=[a-z]))")
IS_UNMAPPED = re.compile(f"[{UNMAPPED}]")
WORD_WITH_SIGN = re.compile(r"(?=.{5})[^\W\d_]+.[a-z]+[.,;:]?")
NARROW_SIGNS = '!"(),:;[]{|}'
LIGATURE = re.compile("[ft][a-z]{1,2}|[cs]t")
# Fonts made for the rupee sign before Unicode had it put it on the backtick's key.
RUPEE = "₹"
NOTHING = " "  # the reading of an icon or a blank

Readings = dict[Hashable, str | None]  # what each glyph that was examined in the file shows


class Speller:
    """Corrects the items of one page."""

    def __init__(self, content: PageContent, characters: Characters, readings: Readings) -> None:
        self._content, self._view = content, content.view
        self._characters, self._readings = characters, readings
        self._text = characters.text

    def correct(self, items: list[TextItem]) -> list[TextItem]:
        """Rewrite the items in place. Returns the words that keep an unknown glyph."""
        self._items = items
        glyphs = defaultdict(list)
        for place, item in self._suspects():
            glyphs[self._characters.glyph_key(place)].append((place, item))
        if not glyphs:
            return []
        for key, places in glyphs.items():
            if key not in self._readings:
                # The longest words give OCR the most context.
                places.sort(key=lambda each: each[1].first - each[1].stop)
                tried = (self._read(*each) for each in places[: th.MAX_GLYPH_READINGS])
                self._readings[key] = next(filter(None, tried), None)
        letters = {self._text[places[0][0]] for places in glyphs.values()}
        spellings = {
            place: reading
            for place, letter in enumerate(self._text)
            if letter in letters and (key := self._characters.glyph_key(place)) in glyphs
            if (reading := self._readings[key]) and reading != letter
        }
        for item in filter(None, map(self._item_at, spellings)):
            item.text = self._characters.respelled(item, spellings)
            item.confidence = th.SYMBOL_CONFIDENCE
        items[:] = [item for item in items if item.text]
        unknown = [item for item in items if UNKNOWN_GLYPH in item.text]
        for item in unknown:
            item.confidence = 0.0
        return [item for item in unknown if any(map(str.isalnum, item.text))]

    def _item_at(self, place: int) -> TextItem | None:
        at = bisect_right(self._items, place, key=attrgetter("first")) - 1
        return self._items[at] if at >= 0 and place < self._items[at].stop else None

    def _suspects(self) -> Iterator[tuple[int, TextItem]]:
        for match in SUSPECTS.finditer(self._text):
            place, item = match.start(), self._item_at(match.start())
            if item and self._is_suspect(match[0], place, item):
                yield place, item
        # A font of signs may map its minus sign or its bullet to a digit or a letter.
        for place in self._characters.font_starts.values():
            if self._text[place].isalnum() and (item := self._item_at(place)):
                width, height = self._ink_size(place, item)
                if 0 < height < th.MAX_FLAT_GLYPH and width and self._text[place] < "\u0250":
                    yield place, item
        # Without a map, such a font gives each sign as the digit whose key it is on.
        for item in self._items if self._characters.has_unmapped_signs else ():
            is_digit = item.text.isdecimal() and item.stop - item.first == 1
            if is_digit and item.style.font.has_unmapped_signs:
                yield item.first, item
        for item in self._items if self._characters.has_dingbats else ():
            if _is_unlisted_dingbat(item):
                yield item.first, item

    def _is_suspect(self, letter: str, place: int, item: TextItem) -> bool:
        if item.style.baseline is None or RIGHT_TO_LEFT.search(item.text):
            return False
        if IS_UNMAPPED.match(letter):
            return bool(MEANINGLESS.search(item.text))  # unless a table or its name has spelt it
        width, height = self._ink_size(place, item)
        if letter == "`":
            return height > th.MIN_LIGATURE and not item.style.font.pictorial
        is_like_ligature = min(width, height) > th.MIN_LIGATURE or letter not in NARROW_SIGNS
        return is_like_ligature and bool(WORD_WITH_SIGN.fullmatch(item.text))

    def _ink(self, place: int) -> Box | None:
        box = self._characters.ink_box(place)
        return box and self._view.matrix.box(*box)

    def _ink_size(self, place: int, item: TextItem) -> tuple[float, float]:
        """The width and height of a glyph's outline, in ems."""
        left, bottom, right, top = self._characters.ink_box(place) or (0, 0, 0, 0)
        across, up = (right - left) / item.style.size, (top - bottom) / item.style.size
        return (up, across) if item.style.direction % 180 else (across, up)

    def _read(self, place: int, item: TextItem) -> str | None:
        from ocr.pdf import symbols

        letter, box = self._text[place], self._ink(place)
        if letter == "`":
            return RUPEE
        is_unmapped = bool(IS_UNMAPPED.match(letter)) or _is_unlisted_dingbat(item)
        owners = [self._characters.owner(place)]
        ink = box and symbols.ink_of(self._picture(box, item, owners, alone=True))
        if not ink:
            return NOTHING if is_unmapped else None
        symbol, (width, height) = symbols.classify(ink), self._ink_size(place, item)
        if symbol == symbols.CROSS and any(map(str.isdecimal, item.text)):
            return "×" if is_unmapped else None
        if symbol and symbol in "|()[]" and height < th.MIN_ICON and not item.style.font.pictorial:
            symbol = None  # it may as well be a letter l
        if symbol == "▪" and width > th.MIN_LIGATURE:
            return "☐" if is_white(item.style.colour[:3]) else "■"
        if symbol and (
            height < th.MAX_FLAT_GLYPH or (is_unmapped and not item.text[1:2].islower())
        ):
            return symbol
        if len(item.text) == 1 and height > th.MIN_ICON and width > th.MIN_LIGATURE:
            return NOTHING if item.text == UNKNOWN_GLYPH else None
        reading = self._read_in_word(place, item)
        if reading == "E" and self._is_euro(item):
            return "€"
        if reading is None or (is_unmapped and len(item.text) > 1):
            return reading
        # OCR takes an icon for some letter, and may misread a sign that was right.
        return reading if LIGATURE.fullmatch(reading) or not reading.isalnum() else None

    def _is_euro(self, item: TextItem) -> bool:
        """PP-OCR by itself takes a lone euro sign for an E."""
        from ocr.scan.lettering import read_word

        return "€" in read_word(self.picture_of(item))[0]

    def _read_in_word(self, place: int, item: TextItem) -> str | None:
        """What OCR reads between the glyph's neighbours, provided that it reads those right."""
        import numpy as np

        from ocr.scan.recognisers.ppocr import load_ppocr

        picture = np.asarray(self.picture_of(item))
        read = [glyph for glyph in load_ppocr().read(picture).glyphs if glyph.text != " "]
        before, after = self._text[item.first : place], self._text[place + 1 : item.stop]
        pattern = f"{_pattern(before)}(.{{1,3}}){_pattern(after)}"
        match = re.fullmatch(pattern, "".join(glyph.text for glyph in read), re.IGNORECASE)
        chances = [glyph.probability for glyph in read[slice(*match.span(1))]] if match else [0]
        return match[1] if match and min(chances, default=0) >= th.MIN_GLYPH_PROBABILITY else None

    def picture_of(self, item: TextItem) -> Image:
        """A word by itself, upright and dark on white."""
        owners = list(map(self._characters.owner, range(item.first, item.stop)))
        return self._picture(box_of(item, self._view), item, owners, alone=False)

    def _picture(self, box: Box, item: TextItem, owners: list[calls.Handle], alone: bool) -> Image:
        size = item.style.size * self._view.matrix.scale
        turn = (item.style.direction + self._view.rotation) % 360
        is_light = sum(item.style.colour[:3]) > 3 * 128
        margin = 0.0 if alone else th.DESCENT * size
        picture = self._content.renderer.lettering(
            box.grown(margin), th.GLYPH_PIXELS / size, owners, is_light
        )
        return picture.rotate(turn, expand=True)


def _is_unlisted_dingbat(item: TextItem) -> bool:
    """Whether it is a picture that extracts as the key that it is on, as * for a checkbox."""
    return item.style.font.is_dingbats and len(item.text) == 1 and item.text.isascii()


def _pattern(text: str) -> str:
    return "".join(".{1,3}?" if IS_UNMAPPED.match(c) else re.escape(c.strip()) for c in text)
