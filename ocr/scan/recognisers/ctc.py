"""Decode a network's class probabilities at each time step along a line into text.

The recognisers are trained with connectionist temporal classification (Graves et al., 2006): a
letter may last several steps, and a blank class stands between letters.
"""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from operator import itemgetter, ne
from typing import NamedTuple, TypeVar

import numpy as np

from ocr.scan import thresholds as th

Key = TypeVar("Key")

# Variants that one network tells apart and the other does not, or only by chance.
PLAIN_PUNCTUATION = str.maketrans("‘’“”„–—−", '\'\'"""---')
WITHOUT_STROKE = str.maketrans("ıłŁøØđĐ", "ilLoOdD")  # letters that Unicode does not decompose


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFD", text.translate(WITHOUT_STROKE))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class Glyph(NamedTuple):
    text: str
    first: int  # time step
    last: int
    probability: float


class Alphabet:
    def __init__(
        self, spellings: dict[tuple[int, ...], str], blank: int, has_every_accent: bool = False
    ) -> None:
        self.spellings, self.blank, self._has_every_accent = spellings, blank, has_every_accent
        self.longest = max(map(len, spellings))
        self.letters = {codes[0]: text for codes, text in spellings.items() if len(codes) == 1}
        self.characters = set(spellings.values())
        self.space = next(code for code, text in self.letters.items() if text == " ")

    @cached_property
    def _codes(self) -> dict[str, list[int]]:
        codes = defaultdict(list)
        for code, text in self.letters.items():
            codes[text if text.isascii() else text.translate(PLAIN_PUNCTUATION)].append(code)
        return codes

    def spell(self, codes: list[int]) -> Iterator[tuple[str, int, int]]:
        """Yield each character and the range of codes that spell it, preferring the longest."""
        start = 0
        while start < len(codes):
            stop = min(start + self.longest, len(codes))
            while stop > start + 1 and tuple(codes[start:stop]) not in self.spellings:
                stop -= 1
            if text := self.spellings.get(tuple(codes[start:stop])):
                yield text, start, stop
            start = stop

    def codes(self, character: str) -> list[int]:
        """The classes for a character, or for its base letter if the alphabet lacks the accent."""
        if codes := self._codes.get(character):
            return codes
        character = character.translate(PLAIN_PUNCTUATION)
        base = character if self._has_every_accent else unaccented(character)
        return self._codes.get(character) or self._codes.get(base, [])


@dataclass
class Posteriors:
    """A recogniser's output for a line or a word."""

    probabilities: np.ndarray  # (steps, classes)
    alphabet: Alphabet
    _likelihoods: dict[str, float] = field(default_factory=dict)

    def part(self, start: int, stop: int) -> "Posteriors":
        return Posteriors(self.probabilities[start:stop], self.alphabet)

    def followed_by(self, other: "Posteriors") -> "Posteriors":
        """This part of an output and the next one together."""
        return Posteriors(np.vstack([self.probabilities, other.probabilities]), self.alphabet)

    @cached_property
    def glyphs(self) -> list[Glyph]:
        """The characters on the likeliest path, spaces included, from left to right."""
        best = self.probabilities.argmax(axis=1)
        limits = np.flatnonzero(np.concatenate(([True], best[1:] != best[:-1], [True])))
        peaks = np.maximum.reduceat(self.probabilities[np.arange(len(best)), best], limits[:-1])
        runs = np.flatnonzero(best[limits[:-1]] != self.alphabet.blank)
        columns = best[limits[runs]], limits[runs], limits[runs + 1] - 1, peaks[runs]
        codes, firsts, lasts, scores = (column.tolist() for column in columns)
        if self.alphabet.longest == 1:
            texts = map(self.alphabet.letters.get, codes, repeat(""))
            return [glyph for glyph in map(Glyph, texts, firsts, lasts, scores) if glyph.text]
        return [
            Glyph(text, firsts[start], lasts[stop - 1], min(scores[start:stop]))
            for text, start, stop in self.alphabet.spell(codes)
        ]

    def alternatives(self) -> dict[str, float]:
        """The likeliest texts with their probabilities, by a beam search over prefixes."""
        return self._alternatives

    @cached_property
    def _alternatives(self) -> dict[str, float]:
        letters, blank = self.alphabet.letters, self.alphabet.blank
        steps: dict[int, list[tuple[int, float]]] = defaultdict(list)
        places = np.flatnonzero(self._telling > th.MIN_SEARCHED)
        for place, chance in zip(places.tolist(), self._telling.take(places).tolist(), strict=True):
            step, code = divmod(place, self.probabilities.shape[1])
            steps[step].append((code, chance))
        beams = {("", blank): 1.0}
        for choices in steps.values():
            grown: dict[tuple[str, int], float] = {}
            for (text, previous), so_far in beams.items():
                for code, chance in choices:
                    is_silent = code in (blank, previous)
                    key = text if is_silent else text + letters.get(code, ""), code
                    grown[key] = grown.get(key, 0) + so_far * chance
            beams = (
                _likeliest(grown, 2 * th.BEAM_WIDTH) if len(grown) > 2 * th.BEAM_WIDTH else grown
            )
        texts: dict[str, float] = defaultdict(float)
        for (text, _), chance in beams.items():
            texts[" ".join(text.split())] += chance
        return _likeliest(texts, th.BEAM_WIDTH)

    def log_likelihood(self, text: str) -> float:
        """The log of the probability of all paths that spell `text`, with any spaces around it."""
        if text not in self._likelihoods:
            self._likelihoods[text] = math.log(self._probability(text) + 1e-300)
        return self._likelihoods[text]

    @cached_property
    def _telling(self) -> np.ndarray:
        """The steps without the inner ones of each run of sure blanks, which change no path."""
        is_blank = self.probabilities[:, self.alphabet.blank] > th.SURE_BLANK
        is_blank[1:] &= is_blank[:-1].copy()
        is_blank[:1] = False
        return self.probabilities[~is_blank]

    def _probability(self, text: str) -> float:
        # The CTC forward algorithm. The states are a blank, the first letter, a blank, and so on.
        alphabet, count = self.alphabet, 2 * len(text) + 1
        classes = np.zeros((self.probabilities.shape[1], count), np.float32)
        classes[alphabet.blank, ::2] = classes[alphabet.space, :: max(1, count - 1)] = 1
        for place, character in enumerate(text):
            for code in alphabet.codes(character):
                classes[code, 2 * place + 1] = 1
        moves, paths = np.zeros((count, count)), np.zeros(count)
        flat = moves.ravel()  # in which a diagonal is a slice
        flat[:: count + 1] = flat[1 :: count + 1] = 1
        # A path may skip the blank between two different letters.
        flat[count + 3 :: 2 * count + 2][: len(text) - 1] = list(map(ne, text, text[1:]))
        paths[0] = 1
        for step in (self._telling @ classes).astype(float):
            paths = paths.dot(moves) * step
        return float(paths[-2:].sum())


def _likeliest(chances: dict[Key, float], count: int) -> dict[Key, float]:
    return dict(sorted(chances.items(), key=itemgetter(1), reverse=True)[:count])
