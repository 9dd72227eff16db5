"""Detect fonts whose extracted text differs from what the page shows."""

import re
import unicodedata
from collections import defaultdict
from enum import Enum
from itertools import groupby
from operator import attrgetter

from ocr.pdf import calls
from ocr.pdf import thresholds as th
from ocr.pdf.glyphs import TextItem

MEANINGLESS = re.compile("[\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]")
COMMON_LETTERS = re.compile("[aeinorst]")
VOWELS = re.compile("[aeiouy]")
LATIN_WORD = re.compile("[a-z]{4,}")
ACCENTED = re.compile("[\xc0-\u024f]")
SIGNS = re.compile(r"[!-&*+;-@\[-`{-~]")
SIGN_IN_WORD = re.compile(r"[A-Z\d][;<=>?@\\^]+[A-Z\d]")
# Acrobat's OCR can replace a scan by text in fonts that it traces from it, which hide its errors.
TRACED_NAME = re.compile(r"(\*.+-\d{3,}|Fd\d{3,})(-Identity-H)?")
IDEOGRAPHS = re.compile("[\u3400-\u9fff\uac00-\ud7af]{2,}")


class TextQuality(Enum):
    GOOD = "good"
    DOUBTFUL = "doubtful"  # unusual, but so are part numbers, and only OCR can tell
    GARBAGE = "garbage"


def by_font(items: list[TextItem]) -> dict[calls.Handle, list[TextItem]]:
    fonts: dict[calls.Handle, list[TextItem]] = defaultdict(list)
    for font, own in groupby(items, attrgetter("style.font_handle")):
        fonts[font] += own
    return fonts


def assess(items: list[TextItem]) -> TextQuality:
    """Judge the text that a page has in one font."""
    font, sample = items[0].style.font, items[: th.SAMPLE_WORDS]
    if TRACED_NAME.fullmatch(font.name.rpartition("+")[2]) or _loses_repeats(sample):
        return TextQuality.GARBAGE
    # Bullets and icons are single characters, and OCR would not read them better.
    words = list({item.text for item in sample if len(item.text) > 2})
    text = " ".join(words)
    characters = set(text) - {" "}
    if font.pictorial or len(characters) < 2:
        return TextQuality.GOOD
    meaningless = len(MEANINGLESS.findall(text)) / len(text)
    if meaningless > th.MAX_UNMAPPED_SHARE:
        return TextQuality.GARBAGE
    if len(characters) < 3:
        return TextQuality.GOOD
    if meaningless > th.MAX_LIGATURE_SHARE or _has_signs_for_letters(words):
        return TextQuality.DOUBTFUL
    if not text.isascii():
        accented = len(ACCENTED.findall(text))
        if _has_narrow_ideographs(sample) or accented > th.MAX_ACCENTED_SHARE * len(text):
            return TextQuality.DOUBTFUL
    spelt = _has_usual_letters(text)
    if spelt is False or _is_mostly_symbols(text) or (font.unmapped and spelt is None):
        return TextQuality.DOUBTFUL
    return TextQuality.GOOD


def _has_usual_letters(text: str) -> bool | None:
    """Whether letter frequencies fit a Latin-script language. None if the sample is too small."""
    unaccented = unicodedata.normalize("NFD", text.lower()).encode("ascii", "ignore").decode()
    letters = "".join(LATIN_WORD.findall(unaccented))
    if len(letters) < th.SHORT_SAMPLE // 2:
        return None
    # A small sample deviates further from its language's average than a page does.
    leeway = 1.0 if len(letters) >= 3 * th.SHORT_SAMPLE else th.MEDIUM_LEEWAY
    if len(letters) < th.SHORT_SAMPLE:
        leeway = th.SHORT_LEEWAY
    common, vowels = (len(kind.findall(letters)) for kind in (COMMON_LETTERS, VOWELS))
    expected = leeway * len(letters)
    return common >= th.MIN_COMMON_SHARE * expected and vowels >= th.MIN_VOWEL_SHARE * expected


def _is_mostly_symbols(text: str) -> bool:
    """Whether the text looks like !"#$%&, as from a subset font numbered in order of use."""
    signs = SIGNS.findall(text)
    is_varied = len(set(signs)) >= (th.MIN_SYMBOLS if " " in text else th.MIN_WORD_SYMBOLS)
    return is_varied and len(signs) > th.MAX_SYMBOL_SHARE * len(text)


def _loses_repeats(items: list[TextItem]) -> bool:
    """Whether the glyphs are so small for their nominal size that 1,000.00 extracts as 1,0.0.

    PDFium takes a character that repeats within a fourteenth of that size for overprinting.
    Converters of mainframe print streams write such Type 3 fonts.
    """
    if items[0].style.font.name:
        return False
    ems = sum((item.end - item.start) / (item.style.nominal_size or 1.0) for item in items)
    return ems < th.MIN_MEAN_WIDTH * sum(len(item.text) for item in items)


def _has_signs_for_letters(words: list[str]) -> bool:
    """Whether most words are like 0?4@>6, as when every code is shifted by the same amount."""
    return 2 * sum(bool(SIGN_IN_WORD.search(w)) and "." not in w for w in words) >= len(words)


def _has_narrow_ideographs(items: list[TextItem]) -> bool:
    """Pairs of Latin bytes decoded as UTF-16 look like Chinese, but keep their Latin widths."""
    runs = [item for item in items if IDEOGRAPHS.fullmatch(item.text)]
    width = sum((item.end - item.start) / item.style.size for item in runs)
    return width < th.MIN_IDEOGRAPH_WIDTH * sum(len(item.text) for item in runs)
