"""A recogniser as the second pass uses it, and the likelihood that it gives a text."""

import math
import re
from collections.abc import Callable
from enum import StrEnum
from itertools import starmap
from typing import NamedTuple

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION, Posteriors

# Only the convnet has learnt these. The others read them as any character, or none.
RARE_SIGN = re.compile(r"(?<![^\W\d])[₹₽₺₩](?![.,]?[^\W\d])|(?<=[\dNn])[ºª](?!\d)")
REPEAT = re.compile(r"([filtI1])\1")


class Model(StrEnum):
    TESSERACT = "tesseract"
    CONVNET = "convnet"
    PPOCR = "ppocr"


class Reader(NamedTuple):
    """A recogniser with the settings for one reading."""

    model: Model
    read: Callable[[np.ndarray], Posteriors]
    weight: float = 1.0  # of its log-likelihoods
    misses_spaces: bool = False  # it yields to another reader that sees a narrow space


class Reading(NamedTuple):
    """What one reader made of one word."""

    reader: Reader
    posteriors: Posteriors

    @property
    def model(self) -> Model:
        return self.reader.model

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.posteriors.glyphs).strip()

    def log_likelihood(self, text: str) -> float:
        """That of the text, with only a small cost for what this model is known to miss."""
        posteriors = self.posteriors
        likelihood = posteriors.log_likelihood(text)
        if not text.isascii() and self._stands_for(text):
            cost = th.RARE_SIGN_COST if RARE_SIGN.search(text) else th.FOREIGN_COST
            return max(likelihood, posteriors.log_likelihood(self.text) - cost)
        if self.model == Model.PPOCR and self.text in _with_a_repeat_dropped(text):
            return max(likelihood, posteriors.log_likelihood(self.text) - th.REPEAT_COST)
        if self.reader.misses_spaces and " " in text:
            return max(likelihood, posteriors.log_likelihood(text.replace(" ", "")) - th.SPACE_COST)
        return likelihood

    def chance(self, text: str) -> float:
        """A quick estimate of the text's probability, which is 0 unless it is the best reading."""
        if self.text.translate(PLAIN_PUNCTUATION) != text.translate(PLAIN_PUNCTUATION):
            return 0.0
        return math.prod(glyph.probability for glyph in self.posteriors.glyphs if glyph.text != " ")

    def vote(self, text: str) -> float:
        """The weighted log-likelihood, limited so that no reader has a veto."""
        likelihood, floor = self.log_likelihood(text), th.VOTE_FLOOR
        limited = likelihood if likelihood > floor else floor + max(-3, (likelihood - floor) / 10)
        return self.reader.weight * limited

    def _stands_for(self, text: str) -> bool:
        """Whether it read the text, but with characters that it has for those that it lacks."""
        known = self.posteriors.alphabet.characters

        def pattern(at: int, character: str) -> str:
            if self.model != Model.CONVNET and RARE_SIGN.match(text, at):
                return ".?"
            if self.model == Model.PPOCR or character.translate(PLAIN_PUNCTUATION) in known:
                return re.escape(character)
            return r"[^\0-\x7f]"

        return bool(re.fullmatch("".join(starmap(pattern, enumerate(text))), self.text))


def _with_a_repeat_dropped(text: str) -> list[str]:
    """PP-OCR's time steps are wide, so it reads two equal narrow characters as one."""
    return [text[: each.start()] + text[each.start() + 1 :] for each in REPEAT.finditer(text)]
