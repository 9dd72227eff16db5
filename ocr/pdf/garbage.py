"""Spot fonts whose text does not extract as what the page shows."""

import re
import unicodedata
from collections import defaultdict
from enum import Enum

from ocr.pdf import calls
from ocr.pdf.glyphs import Piece

SAMPLE_WORDS = 120

MEANINGLESS = re.compile("[\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]")
MEANINGLESS_SHARE = 0.25

# In every language written in Latin letters these make up more than half of a text. Where the
# letters are shifted or shuffled, they make up about a third.
COMMON_LETTERS = re.compile("[aeinorst]")
COMMON_SHARE = 0.42
VOWELS = re.compile("[aeiouy]")
VOWEL_SHARE = 0.24
FEWEST_LETTERS = 24
LATIN_WORD = re.compile("[a-z]{4,}")

ACCENTED = re.compile("[\xc0-\u024f]")
SIGNS = re.compile(r"[!-&*+;-@\[-`{-~]")
IDEOGRAPHS = re.compile("[\u3400-\u9fff\uac00-\ud7af]{2,}")
NARROWEST_IDEOGRAPH = 0.75  # in ems


class Verdict(Enum):
    GOOD = "good"
    DOUBTFUL = "doubtful"  # odd, but so are part numbers: only the pixels can tell
    GARBAGE = "garbage"


def by_font(pieces: list[Piece]) -> dict[calls.Handle, list[Piece]]:
    fonts: dict[calls.Handle, list[Piece]] = defaultdict(list)
    for piece in pieces:
        fonts[piece.style.font_handle].append(piece)
    return fonts


def judge(pieces: list[Piece]) -> Verdict:
    """Judge the text that a page has in one font."""
    font, sample = pieces[0].style.font, pieces[:SAMPLE_WORDS]
    # Bullets and icons stand alone, and OCR would make nothing better of them.
    words = list({piece.text for piece in sample if len(piece.text) > 2})
    text = " ".join(words)
    if font.pictorial or len(set(text)) < 3:
        return Verdict.GOOD
    if not text.isascii():
        if len(MEANINGLESS.findall(text)) > MEANINGLESS_SHARE * len(text):
            return Verdict.GARBAGE
        if _has_narrow_ideographs(sample) or len(ACCENTED.findall(text)) > 0.6 * len(text):
            return Verdict.DOUBTFUL
    spelt = _is_spelt_like_language(text)
    if spelt is False or _is_strewn_with_signs(text) or (font.unmapped and spelt is None):
        return Verdict.DOUBTFUL
    return Verdict.GOOD


def _is_spelt_like_language(text: str) -> bool | None:
    """None if there are too few Latin letters to tell."""
    unaccented = unicodedata.normalize("NFD", text.lower()).encode("ascii", "ignore").decode()
    letters = "".join(LATIN_WORD.findall(unaccented))
    if len(letters) < FEWEST_LETTERS // 2:
        return None
    # A few words stray further from their language's average than a page does.
    leeway = 1.0 if len(letters) >= 3 * FEWEST_LETTERS else 0.85
    if len(letters) < FEWEST_LETTERS:
        leeway = 0.6
    common, vowels = (len(kind.findall(letters)) for kind in (COMMON_LETTERS, VOWELS))
    expected = leeway * len(letters)
    return common >= COMMON_SHARE * expected and vowels >= VOWEL_SHARE * expected


def _is_strewn_with_signs(text: str) -> bool:
    """A subset font numbers its glyphs in order of use, which reads as !"#$%&."""
    signs = SIGNS.findall(text)
    return len(set(signs)) >= (5 if " " in text else 3) and len(signs) > 0.25 * len(text)


def _has_narrow_ideographs(pieces: list[Piece]) -> bool:
    """Pairs of Latin bytes taken for UTF-16 read as Chinese, but keep their Latin widths."""
    runs = [piece for piece in pieces if IDEOGRAPHS.fullmatch(piece.text)]
    width = sum((piece.end - piece.start) / piece.style.size for piece in runs)
    return width < NARROWEST_IDEOGRAPH * sum(len(piece.text) for piece in runs)
