"""From a network's class probabilities, step by step along a line, to text.

Both readers are trained with connectionist temporal classification (Graves et al., 2006): a
letter may last several steps, and a blank class stands between letters.
"""

import math
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

BEAM_WIDTH = 6
WORTH_TRYING = 0.01  # classes less likely than this at a step are left out of the search
# Variants that one network tells apart and the other does not, or only by chance.
PLAIN_PUNCTUATION = str.maketrans("‘’“”„–—−", '\'\'"""---')


class Glyph(NamedTuple):
    text: str
    first: int  # step
    last: int
    probability: float


class Alphabet:
    def __init__(self, spellings: dict[tuple[int, ...], str], blank: int) -> None:
        self.spellings, self.blank = spellings, blank
        self.longest = max(map(len, spellings))
        self.letters = {codes[0]: text for codes, text in spellings.items() if len(codes) == 1}
        self.characters = set(spellings.values())
        self.space = next(code for code, text in self.letters.items() if text == " ")
        self._codes: dict[str, list[int]] = defaultdict(list)
        for code, text in self.letters.items():
            self._codes[text.translate(PLAIN_PUNCTUATION)].append(code)

    def codes(self, character: str) -> list[int]:
        """The classes that stand for a character, or else for it without its accent."""
        character = character.translate(PLAIN_PUNCTUATION)
        base = unicodedata.normalize("NFD", character)[0]
        return self._codes.get(character) or self._codes.get(base, [])


@dataclass
class Reading:
    probabilities: np.ndarray  # (steps, classes)
    alphabet: Alphabet

    def part(self, start: int, stop: int) -> "Reading":
        return Reading(self.probabilities[start:stop], self.alphabet)

    @cached_property
    def glyphs(self) -> list[Glyph]:
        """The characters on the likeliest path, spaces included, from left to right."""
        best = self.probabilities.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        peaks = np.maximum.reduceat(self.probabilities[np.arange(len(best)), best], starts)
        runs = np.column_stack([best[starts], starts, np.append(starts[1:], len(best)) - 1])
        printed = runs[:, 0] != self.alphabet.blank
        codes, firsts, lasts = runs[printed].T.tolist()
        chances = peaks[printed].tolist()
        spellings, glyphs, at = self.alphabet.spellings, [], 0
        while at < len(codes):
            end = min(at + self.alphabet.longest, len(codes))
            while end > at + 1 and tuple(codes[at:end]) not in spellings:
                end -= 1
            if text := spellings.get(tuple(codes[at:end])):
                glyphs.append(Glyph(text, firsts[at], lasts[end - 1], min(chances[at:end])))
            at = end
        return glyphs

    def alternatives(self) -> dict[str, float]:
        """The likeliest texts with their probabilities, by a beam search over prefixes."""
        letters, blank = self.alphabet.letters, self.alphabet.blank
        steps: dict[int, list[tuple[int, float]]] = defaultdict(list)
        where = np.nonzero(self.probabilities > WORTH_TRYING)
        chances = self.probabilities[where].tolist()
        for step, code, chance in zip(*(axis.tolist() for axis in where), chances, strict=True):
            steps[step].append((code, chance))
        beams = {("", blank): 1.0}
        for choices in steps.values():
            grown: dict[tuple[str, int], float] = defaultdict(float)
            for (text, previous), so_far in beams.items():
                for code, chance in choices:
                    letter = "" if code in (blank, previous) else letters.get(code, "")
                    grown[text + letter, code] += so_far * chance
            beams = dict(sorted(grown.items(), key=lambda item: -item[1])[: 2 * BEAM_WIDTH])
        texts: dict[str, float] = defaultdict(float)
        for (text, _), chance in beams.items():
            texts[" ".join(text.split())] += chance
        return dict(sorted(texts.items(), key=lambda item: -item[1])[:BEAM_WIDTH])

    def log_likelihood(self, text: str) -> float:
        """The log of the probability of all paths that spell `text`, with any spaces around it."""
        chances = self.probabilities.astype(np.float64)
        states = np.empty((len(chances), 2 * len(text) + 1))
        states[:, ::2] = chances[:, [self.alphabet.blank]]
        states[:, [0, -1]] += chances[:, [self.alphabet.space]]
        for place, character in enumerate(text):
            states[:, 2 * place + 1] = chances[:, self.alphabet.codes(character)].sum(axis=1)
        may_skip = np.zeros(states.shape[1])  # the blank between two different letters
        may_skip[3::2] = [a != b for a, b in pairwise(text)]
        paths = np.zeros(states.shape[1] + 2)  # two spare cells make the shifts below simple
        paths[2] = 1
        for step in states:
            paths[2:] = (paths[2:] + paths[1:-1] + paths[:-2] * may_skip) * step
        return math.log(paths[-2:].sum() + 1e-300)
