"""What a recogniser read in a line image: hypotheses for its words and for the whole line."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from ocr.direction import RIGHT_TO_LEFT, reverse_word
from ocr.page import Box
from ocr.scan import thresholds as th
from ocr.scan.readers import Model
from ocr.scan.recognisers.ctc import Glyph, Posteriors
from ocr.scan.recognisers.ppocr import is_east_asian
from ocr.scan.recognisers.tesseract import Tesseract
from ocr.scan.regions import LineImage

LETTERS = re.compile(r"[^\W\d_]+")
SHORT_LETTERS = re.compile(r"[acegmnopqrsuvwxyz\W]+")


class Vote(NamedTuple):
    """How one reading stands to the text that the second pass chose."""

    model: Model
    text: str  # its own best
    chance: float  # the probability that it gives the chosen text


class Evidence(NamedTuple):
    """What the second pass found for the text that it chose."""

    share: float  # its probability among the candidates
    votes: list[Vote]  # in the order of reading
    is_listed: bool
    support: float  # the weight of the proposals that agree with it
    opposition: float  # the weight of the others
    rivals: dict[str, float]  # the probabilities of the other candidates

    def chances(self, model: Model) -> list[float]:
        return [vote.chance for vote in self.votes if vote.model == model]

    @property
    def is_agreed(self) -> bool:
        """Whether two different models read one text, and both find the chosen one likely."""
        likely = {(vote.text, vote.model) for vote in self.votes if vote.chance > th.MIN_AGREEING}
        return len(likely) > len({text for text, _ in likely})

    @property
    def is_disputed(self) -> bool:
        """Whether one reading alone found the text, which is typical of a smudge."""
        is_unseen = max(self.chances(Model.TESSERACT), default=1) < th.MIN_PROBABILITY
        is_unsure = min(self.chances(Model.PPOCR), default=1) < th.MIN_SHORT_WORD
        return is_unseen and is_unsure and not self.is_agreed


@dataclass
class WordHypothesis:
    text: str
    left: int  # in pixels of the line image
    right: int
    confidence: float  # the probability of its least likely character
    posteriors: Posteriors  # the time steps from the space before it to the space after
    space: float = 1.0  # the probability of the space before it
    evidence: Evidence | None = None  # None if it was read only once
    is_measured: bool = False  # whether its text and confidence come from its shape


Words = list[WordHypothesis]


def join_words(
    words: Words, is_one: Callable[[WordHypothesis, WordHypothesis, int], bool], between: str = ""
) -> Words:
    """Join each word to the one before where `is_one(before, word, index of the gap)` holds."""
    joined = words[:1]
    for index, word in enumerate(words[1:]):
        if is_one(last := joined[-1], word, index):
            joined[-1] = replace(
                min(last, word, key=lambda each: each.confidence),
                text=last.text + between + word.text,
                left=last.left,
                right=word.right,
                posteriors=last.posteriors.followed_by(word.posteriors),
                space=last.space,
            )
        else:
            joined.append(word)
    return joined


def split_words(posteriors: Posteriors, line: LineImage, spare: int) -> Words:
    """Split a line's output into words. The input lacked `spare` columns at each end."""
    left, right = spare, line.width - spare
    steps = len(posteriors.probabilities)
    step = (right - left) / steps
    runs = groupby(posteriors.glyphs, key=lambda glyph: glyph.text.isspace())
    groups = [list(glyphs) for is_space, glyphs in runs if not is_space]
    if not groups:
        return []

    def place(glyph: Glyph) -> int:
        return left + int((glyph.first + glyph.last + 1) / 2 * step)

    cuts = [widest_gap(line, place(a[-1]), place(b[0])) for a, b in pairwise(groups)]
    limits = [0, *((a[-1].last + b[0].first + 1) // 2 for a, b in pairwise(groups)), steps]
    spans, words = pairwise([left, *cuts, right]), []
    spaces = {b.first: a.probability for a, b in pairwise(posteriors.glyphs) if a.text == " "}
    for glyphs, span, times in zip(groups, spans, pairwise(limits), strict=True):
        text, lowest = "".join(g.text for g in glyphs), min(g.probability for g in glyphs)
        part, space = posteriors.part(*times), spaces.get(glyphs[0].first, 1.0)
        (start, stop), first, last = inked(line, *span), place(glyphs[0]), place(glyphs[-1])
        reach = round(th.MAX_GLYPH_REACH * line.height)  # ink that lies further off was skipped
        if start < first - reach or stop > last + reach:
            start, stop = inked(line, max(start, first - reach), min(stop, last + reach))
        if stop - start < th.MIN_INKED_SHARE * (last - first):  # too pale beside something dark
            half = (last - first) // (2 * len(glyphs) - 2)
            start, stop = max(first - half, span[0]), min(last + half, span[1])
        words.append(WordHypothesis(text, start, stop, lowest, part, space))
    return words


def widest_gap(line: LineImage, left: int, right: int) -> int:
    """The pixel column in the middle of the widest blank run between `left` and `right`."""
    columns = line.columns[left:right].tobytes()
    gap = max(columns.split(b"\1"), key=len)
    return left + columns.find(gap) + len(gap) // 2 if gap else (left + right) // 2


def inked(line: LineImage, left: int, right: int) -> tuple[int, int]:
    """Narrow a range of pixel columns to the part that has ink."""
    left, right = max(left, line.margin - 1), min(right, line.width - line.margin + 1)
    columns = line.columns[left:right].tobytes()
    if (first := columns.find(1)) < 0:
        return left, max(right, left + 1)
    return left + first, left + columns.rfind(1) + 1


def line_metrics(line: LineImage, words: Words) -> tuple[int, float]:
    """The baseline's row and the font size in pixels, from the horizontal projection of the ink."""
    text = "".join(word.text for word in words)
    top, baseline = line.top_and_baseline
    if is_east_asian(max(text)) or not any(character.isalnum() for character in text):
        return line.margin + round(th.ASCENT * line.height), line.height
    share = th.X_HEIGHT if SHORT_LETTERS.fullmatch(text) else th.CAP_HEIGHT
    return line.margin + baseline, max(baseline - top, th.MIN_ASCENT * line.height) / share


@dataclass
class LineHypothesis:
    """What one recogniser read in one line image."""

    line: LineImage
    recogniser: Tesseract | None  # None for the recognisers of poor print
    words: Words
    confidence: float  # the mean probability of its characters
    length: int  # in characters
    model: Model

    @property
    def script(self) -> str:
        return self.recogniser.script if self.recogniser else "Latin"

    @cached_property
    def span(self) -> Box:
        """The part of its region from its first word to its last."""
        region = self.line.region
        if region.turn:
            return region.box
        ends = self.line.on_scan(Box(self.words[0].left, 0, self.words[-1].right, 1))
        return region.box._replace(left=ends.left, right=ends.right)

    @cached_property
    def _spellings(self) -> list[str]:
        """Its words of three letters or more. Shorter ones are in every language's lexicon."""
        runs = (run for word in self.words for run in spellings(word.text))
        return [run for run in runs if len(run) >= 3]

    def listed_in(self, recogniser: Tesseract) -> float:
        """The share of its words that are in a recogniser's lexicon."""
        listed = sum(word in recogniser.lexicon for word in self._spellings)
        return listed / max(1, len(self._spellings))

    def has_new_word_in(self, other: Tesseract) -> bool:
        """Whether the other language's lexicon has one of its words that its own lacks."""
        own = self.recogniser.lexicon if self.recogniser else ()
        return any(word not in own and word in other.lexicon for word in self._spellings)

    @property
    def accented(self) -> int:
        """The number of confident words with accents, which some languages cannot output."""
        sure = (word.text for word in self.words if word.confidence > th.ACCENT_CONFIDENCE)
        return sum(not word.isascii() for word in spellings(" ".join(sure)))

    @cached_property
    def listed(self) -> float:
        return self.listed_in(self.recogniser) if self.recogniser else 0.0

    @property
    def is_east_asian(self) -> bool:
        return any(is_east_asian(max(word.text)) for word in self.words)

    @property
    def is_gibberish(self) -> bool:
        is_testable = self.recogniser is not None and len(self._spellings) >= th.MIN_GIBBERISH_WORDS
        return is_testable and self.listed < th.GIBBERISH_SHARE

    @property
    def is_fluent(self) -> bool:
        """Whether it is made of known words, which a line in another script seldom is."""
        is_long = sum(map(len, self._spellings)) >= th.MIN_FLUENT_LETTERS
        return self.confidence > th.FLUENT_CONFIDENCE and self.listed > th.FLUENT_SHARE and is_long


def spellings(text: str) -> list[str]:
    """The text's runs of letters, each in logical order, as a lexicon stores them."""
    return [reverse_word(run) if RIGHT_TO_LEFT.match(run) else run for run in LETTERS.findall(text)]
