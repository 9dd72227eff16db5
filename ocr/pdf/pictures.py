"""Read the lettering of the logos, charts, photographs and stamps on a digital page."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ocr.page import Box, Line, Page, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import Matrix

if TYPE_CHECKING:
    from PIL.Image import Image


class Lettering(NamedTuple):
    lines: list[Line]
    unread: list[Box]  # lines that were found, but not read with any certainty


def read_picture(pixels: Image, region: Box) -> Lettering:
    """The lettering in the rendering of a region, placed on the page."""
    from ocr.scan.lettering import read_lettering

    lines, shift = read_lettering(pixels, region.width), Matrix(e=region.left, f=region.top)
    for word in (word for line in lines for word in line.words):
        word.box = shift.box(*word.box)
    # A single character is more often a shape, unless it is a number in a chart.
    has_words = any(_is_sure(word) and _letters(word) > 1 for line in lines for word in line.words)
    found = Lettering([], [])
    for line in lines:
        sure = filter(_is_sure, line.words)
        if has_words and any(_letters(word) > 1 or word.text.isdecimal() for word in sure):
            found.lines.append(line)
        elif sum(map(_letters, line.words)) >= th.MIN_UNREAD_LETTERS:
            found.unread.append(line.box)
    return found


def may_be_logo(picture: Page) -> bool:
    """Whether what looked like a picture of text gave only a few words, and not with certainty."""
    least = min((word.confidence for word in picture.words), default=0)
    return len(picture.words) <= th.MAX_LOGO_WORDS and least < th.MIN_LETTERING_CONFIDENCE


def _letters(word: Word) -> int:
    return sum(map(str.isalnum, word.text))


def _is_sure(word: Word) -> bool:
    return word.confidence >= th.MIN_LETTERING_CONFIDENCE ** len(word.text)
