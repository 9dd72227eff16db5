"""Choose the recogniser and the language that read each line best."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from ocr.languages import installed
from ocr.scan import thresholds as th
from ocr.scan.crops import ppocr_rows, without_neighbours
from ocr.scan.hypotheses import LineHypothesis, split_words
from ocr.scan.readers import Model
from ocr.scan.recognisers import convnet
from ocr.scan.recognisers.ctc import Posteriors
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.recognisers.tesseract import Tesseract, load_tesseract
from ocr.scan.regions import LineImage

EAST_ASIAN_SCRIPTS = {"Han", "Hiragana", "Katakana"}
FIRST_BATCH, MAX_BATCH = 4, 16  # lines read together; more, the longer the language stays the same


class Recognisers:
    """The recognisers that the chosen languages allow. The first Tesseract one is tried first."""

    def __init__(self, languages: Sequence[str]) -> None:
        files = installed()
        codes = languages or sorted(files, key=lambda code: code != "eng")
        chosen = [load_tesseract(files[code]) for code in codes]
        # PP-OCR is much better than Tesseract at Chinese and Japanese.
        self.tesseract = [each for each in chosen if each.script not in EAST_ASIAN_SCRIPTS]
        self.east_asian = not languages or len(self.tesseract) < len(chosen)

    @property
    def other_scripts(self) -> list[Tesseract]:
        """One Tesseract recogniser for each script that PP-OCR lacks."""
        first = {recogniser.script: recogniser for recogniser in reversed(self.tesseract)}
        return [recogniser for script, recogniser in first.items() if script != "Latin"]

    def latin_for(self, hypotheses: list[LineHypothesis]) -> Tesseract | None:
        """The Latin-script recogniser whose lexicon has the most of these lines' words."""
        sample = sorted(hypotheses, key=lambda hypothesis: -hypothesis.length)[: th.LEXICON_SAMPLE]
        latin = [recogniser for recogniser in self.tesseract if recogniser.script == "Latin"]
        return max(latin, key=lambda r: sum(each.listed_in(r) for each in sample), default=None)

    def recognise(
        self, line: LineImage, recogniser: Tesseract | None, stretch: float = th.SQUEEZE
    ) -> LineHypothesis:
        """Read a line with a Tesseract recogniser, or with PP-OCR at `stretch` of its width."""
        if recogniser:
            return self.recognise_all([line], recogniser)[0]
        posteriors = load_ppocr().read(line.image[ppocr_rows(line)], self.east_asian, stretch)
        return _hypothesis(line, Model.PPOCR, posteriors)

    def recognise_all(
        self, lines: list[LineImage], recogniser: Tesseract | None
    ) -> list[LineHypothesis]:
        """Read several lines, which Tesseract does faster together than one by one.

        Without a Tesseract recogniser, PP-OCR gets only those that the convnet reads badly.
        """
        if recogniser is None:
            return [self._by_convnet(line) or self.recognise(line, None) for line in lines]
        images, spares = [], []
        for line in lines:
            # With wider margins at the ends, Tesseract invents quotes and full stops there.
            spare = max(0, line.margin - round(th.TESSERACT_END_MARGIN * line.height))
            images.append(line.image[line.rows(th.TESSERACT_MARGIN), spare : line.width - spare])
            spares.append(spare)
        outputs = zip(lines, recogniser.read_all(images), spares, strict=True)
        return [
            _hypothesis(line, Model.TESSERACT, output, recogniser, spare)
            for line, output, spare in outputs
        ]

    def _by_convnet(self, line: LineImage) -> LineHypothesis | None:
        """None if it is unsure, or if it skipped ink, as it does with a script that it lacks."""
        if line.region.suspect or line.region.length < th.MIN_CONVNET_LENGTH:
            return None
        posteriors = convnet.read(line.image[ppocr_rows(line)])
        hypothesis = _hypothesis(line, Model.CONVNET, posteriors)
        is_foreign = any(convnet.UNKNOWN in word.text for word in hypothesis.words)
        if is_foreign or hypothesis.confidence < th.SURE_CONVNET_LINE:
            return None
        step = line.width / len(posteriors.probabilities)
        places = [round(glyph.first * step) for glyph in posteriors.glyphs if glyph.text != " "]
        inked = np.cumsum(line.columns)[[line.margin, *places, -line.margin]]
        return hypothesis if np.diff(inked).max() < th.MAX_SKIPPED_INK * line.height else None


def _hypothesis(
    line: LineImage,
    model: Model,
    posteriors: Posteriors,
    recogniser: Tesseract | None = None,
    spare: int = 0,
) -> LineHypothesis:
    glyphs = [glyph.probability for glyph in posteriors.glyphs if not glyph.text.isspace()]
    confidence = sum(glyphs) / max(1, len(glyphs))
    words = split_words(posteriors, line, spare)
    return LineHypothesis(line, recogniser, words, confidence, len(glyphs), model)


class LanguageSelector:
    """Reads a page's lines in turn, and changes language when another reads a line better."""

    def __init__(self, recognisers: Recognisers, first: Tesseract | None) -> None:
        self._recognisers, self._current = recognisers, first
        self._tried: set[tuple[LineImage, Tesseract]] = set()
        self._wins: Counter[Tesseract] = Counter()
        self._losses: Counter[Tesseract] = Counter()

    def read(
        self,
        lines: list[LineImage],
        is_hopeless: Callable[[LineHypothesis], bool] = lambda _: False,
    ) -> list[LineHypothesis]:
        """Read the lines, or give none if `is_hopeless` holds after one of them."""
        lines, count = [without_neighbours(line) for line in lines], FIRST_BATCH
        hypotheses: list[LineHypothesis] = []
        while ahead := lines[len(hypotheses) :][:count]:
            current, count = self._current, min(2 * count, MAX_BATCH)
            for hypothesis in self._recognisers.recognise_all(ahead, current):
                hypotheses.append(self._settled(hypothesis))
                if is_hopeless(hypotheses[-1]):
                    return []
                if self._current is not current:  # the rest are read again in the new language
                    count = 1
                    break
        # A language may have been detected only after its first lines were read.
        return [self._best_of_rivals(hypothesis) for hypothesis in hypotheses]

    def _settled(self, first: LineHypothesis) -> LineHypothesis:
        if first.recogniser:
            self._tried.add((first.line, first.recogniser))
        best = self._best_of_rivals(first)
        is_win = best.length >= th.MIN_WIN_LENGTH and best.confidence > th.WRONG_SCRIPT
        if best.recogniser and is_win:
            self._wins[best.recogniser] += 1
            self._current = self._current and best.recogniser
        return best

    def _best_of_rivals(self, best: LineHypothesis) -> LineHypothesis:
        """The best hypothesis for a line, after every promising language has been tried."""
        for rival in self._recognisers.tesseract:
            if (best.line, rival) not in self._tried and self._might_win(rival, best):
                self._tried.add((best.line, rival))
                hypothesis = self._recognisers.recognise(best.line, rival)
                is_foreign = rival.script != best.script
                is_proven = not is_foreign or self._wins[rival] >= 2 or hypothesis.is_fluent
                if self._score(hypothesis) > self._score(best) and is_proven:
                    best = hypothesis
                else:
                    self._losses[rival] += 1
        return best

    def _score(self, hypothesis: LineHypothesis) -> float:
        """A score for comparing hypotheses. Near ties go to the page's main language."""
        recogniser = hypothesis.recogniser
        share = self._wins[recogniser] / (1 + self._wins.total()) if recogniser else 0
        is_latin = recogniser is not None and recogniser.script == "Latin"
        support = 2 * hypothesis.listed + is_latin * min(hypothesis.accented, 2) + share / 2
        return hypothesis.confidence + th.LANGUAGE_WEIGHT * support

    def _might_win(self, rival: Tesseract, best: LineHypothesis) -> bool:
        """Whether reading the line again with `rival` is worth the time."""
        if best.recogniser is None and rival.script == "Latin":
            return False
        wins = self._wins[rival]
        is_promising = self._losses[rival] < th.MAX_LOSSES + 2 * wins
        if rival.script != best.script:
            if wins >= 2:
                return best.confidence < th.RIGHT_SCRIPT or best.is_gibberish
            is_suspect = best.confidence < th.WRONG_SCRIPT or best.is_gibberish
            return is_suspect and is_promising and best.line.region.length >= th.MIN_TRIAL_LENGTH
        # A recogniser confidently drops the accents that it lacks, so a language already seen on
        # this page is tried on most lines. English has no accents to restore.
        if wins and is_promising and rival.language != "eng":
            return best.listed_in(rival) >= best.listed - th.SEEN_TOLERANCE
        # Most lines need no look-up of every word in every lexicon.
        if best.listed == 1 or not best.has_new_word_in(rival):
            return False
        listed = best.listed_in(rival)
        is_close = listed >= best.listed - th.NEW_TOLERANCE
        return (is_promising and is_close) or listed > best.listed + th.NEW_TOLERANCE
