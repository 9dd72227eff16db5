"""Typeset a line, damage it, and cut it out as the engine does."""

import random
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np

from ocr.scan.pixels import resized
from ocr.scan.recognisers.convnet import CHARACTERS, HEIGHT, SQUEEZE, UNKNOWN
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION
from training.damage import Damage
from training.fonts import BASELINE, CAP, ROWS, Font, Glyph, find_fonts
from training.texts import Texts

MARGIN = 24  # pixels before and after the text


class Lines:
    def __init__(self, share: Path, seed: int) -> None:
        self._rng = random.Random(seed)
        self._texts, self._damage = Texts(share, self._rng), Damage(self._rng)
        weights = find_fonts(share)
        self._fonts, self._weights = list(weights), list(accumulate(weights.values()))
        self._fallbacks = [font for font in weights if font.glyph("₽") and font.glyph("ř")]
        self._fallbacks += [font for font in weights if font.glyph("日") or font.glyph("☑")]

    def sample(self, width: int) -> tuple[np.ndarray, str]:
        """A picture of `width` by `HEIGHT` pixels, and its text."""
        rng = self._rng
        (font,) = rng.choices(self._fonts, cum_weights=self._weights)
        aspect = rng.uniform(0.6, 1.25) if font.is_fixed else rng.triangular(0.7, 1.3, 1)
        above, below = rng.triangular(0, 0.38, 0.13), rng.triangular(0, 0.38, 0.13)
        tokens = self._texts.tokens(width // 40 + 2)
        # The height of the ink is not known yet, so the line is cut to length afterwards.
        ink, words = self._typeset(font, tokens, width * 1.55 / aspect)
        while words:
            text, end = " ".join(word for word, _ in words), words[-1][1]
            rows = np.flatnonzero(ink[:, :end].max(axis=1) > 60)
            if not len(rows):
                break
            top, bottom = rows[0], rows[-1] + 1
            if bottom - top < 0.6 * CAP or rng.random() < 0.25:  # the rest of its line is taller
                top, bottom = min(top, BASELINE - CAP), max(bottom, BASELINE + rng.choice([0, 7]))
            height = bottom - top
            top, bottom = max(0, round(top - above * height)), round(bottom + below * height)
            scale = HEIGHT / (min(bottom, ROWS) - top) * SQUEEZE * aspect
            left, right = MARGIN - rng.randint(1, 20), end + rng.randint(1, 20)
            if (size := round((right - left) * scale)) <= width:
                ink[:, end:] = 0
                grey = self._damage.applied(ink[:, left:right], font, slice(top, bottom), aspect)
                picture = np.full((HEIGHT, width), 255, np.uint8)
                start = rng.choice([0, width - size])
                picture[:, start : start + size] = resized(grey, max(1, size), HEIGHT)[:, :size]
                plain = text.translate(PLAIN_PUNCTUATION)
                return picture, "".join(c if c in CHARACTERS else UNKNOWN for c in plain)
            words.pop()
        return self.sample(width)

    def _typeset(
        self, font: Font, tokens: list[str], length: float
    ) -> tuple[np.ndarray, list[tuple[str, int]]]:
        """The ink of as many tokens as fit, and each token with the column where it ends."""
        rng = self._rng
        tracking = rng.choice([0, 0, 0, rng.uniform(-1.8, 1), rng.uniform(0, 3), rng.uniform(0, 7)])
        space = font.glyph(" ").advance if font.is_fixed else rng.triangular(6.5, 16, 9)
        wobble = rng.choice([0, 0, 0, 0, 0.5, 1.0])  # of a typewriter's letters
        hinting = 0 if font.is_fixed else rng.choice([0, 0, 1, 1.8])  # pixels off a true advance
        is_slashed = rng.random() < (0.3 if font.is_fixed else 0.02)
        has_ligatures = (
            not font.is_fixed and font.glyph("ﬁ") and font.glyph("ﬂ") and rng.random() < 0.5
        )
        ink = np.zeros((ROWS + 8, int(length) + 4 * MARGIN), np.uint8)
        x, words = float(MARGIN), []
        for token in tokens:
            shown = token.replace("fi", "ﬁ").replace("fl", "ﬂ") if has_ligatures else token
            glyphs = [self._glyph(font, character, is_slashed) for character in shown]
            if (
                None in glyphs
                or x + sum(glyph.advance + tracking for glyph in glyphs) > length + MARGIN
            ):
                continue
            end = 0
            for glyph in glyphs:
                left, top, pixels = round(x) + glyph.bearing, 4, glyph.ink
                if wobble:
                    left += round(rng.uniform(-1.5, 1.5) * wobble)
                    top += round(rng.uniform(-2, 2) * wobble)
                    pixels = cv2.convertScaleAbs(pixels, alpha=1 - 0.4 * wobble * rng.random())
                place = ink[top : top + len(pixels), left : left + pixels.shape[1]]
                np.maximum(place, pixels[:, : place.shape[1]], out=place)
                x, end = x + glyph.advance + tracking, left + pixels.shape[1]
                x += hinting * rng.uniform(-1.2, 0.9)
            words.append((token, end))
            x += space * rng.choice([1] * 14 + [2, 4]) + 2 * max(tracking, 0)
        return ink[4:-4], words

    def _glyph(self, font: Font, character: str, is_slashed: bool) -> Glyph | None:
        """The font's own, or else that of another font that has the character."""
        glyph = font.glyph(character)
        for other in () if glyph else self._rng.sample(self._fallbacks, len(self._fallbacks)):
            if glyph := other.glyph(character):
                break
        if glyph and character == "0" and is_slashed:
            rows, columns = (np.flatnonzero(glyph.ink.max(axis=axis) > 99) for axis in (1, 0))
            if len(rows) and glyph.ink[(rows[0] + rows[-1]) // 2, round(columns.mean())] < 60:
                ends = (
                    (int(columns[0] + 2), int(rows[-1] - 4)),
                    (int(columns[-1] - 2), int(rows[0] + 4)),
                )
                return glyph._replace(ink=cv2.line(glyph.ink.copy(), *ends, 255, 2, cv2.LINE_AA))
        return glyph
