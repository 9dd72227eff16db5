"""Choose the cheapest line finder and recogniser that read a page reliably."""

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.backwards import right_way_up
from ocr.scan.coverage import second_look
from ocr.scan.finder import LineFinder
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.postprocess import postprocess
from ocr.scan.recognisers.tesseract import Tesseract
from ocr.scan.regions import LineImage, LineRegion
from ocr.scan.second_pass import is_doubtful
from ocr.scan.selection import LanguageSelector, Recognisers


def read_lines(
    finder: LineFinder, recognisers: Recognisers, first: Tesseract | None
) -> tuple[list[LineHypothesis], list[Box]]:
    """Every line, postprocessed, and the boxes of the text that could not be read.

    `first` is the recogniser for the page's script.
    """

    def read(
        regions: list[LineRegion], start: Tesseract | None = None, max_doubt: float = np.inf
    ) -> list[LineHypothesis]:
        """Read the regions, or give up once too large a share of them is in doubt."""
        lines = [LineImage(finder.scan, each) for each in sorted(regions, key=lambda r: r.box.top)]
        spare = max_doubt * sum(line.width for line in lines)

        def is_hopeless(hypothesis: LineHypothesis) -> bool:
            nonlocal spare
            spare -= _doubtful_width(hypothesis)
            return spare < 0

        hypotheses = LanguageSelector(recognisers, start).read(lines, is_hopeless)
        return right_way_up([_widened(each, recognisers) for each in hypotheses], recognisers)

    def completed(
        hypotheses: list[LineHypothesis], start: Tesseract | None, labels: list[LineRegion]
    ) -> tuple[list[LineHypothesis], list[Box]]:
        def read_again(regions: list[LineRegion]) -> list[LineHypothesis]:
            needs_ppocr = regions[0].is_original and start is not None and start.script == "Latin"
            return postprocess(read(regions, None if needs_ppocr else start), recognisers)

        return second_look(finder, hypotheses, read_again, labels)

    if first and first.script != "Latin":
        regions = finder.detected if first.script == "Arabic" else finder.printed
        return completed(postprocess(read(regions, first), recognisers), first, [])
    # Tesseract is tried on small print only if it did well on the sample lines.
    smallest = th.MIN_TESSERACT_LETTER if first else th.SMALL_LETTER
    if recognisers.tesseract and finder.letter >= smallest:
        allowed = th.MAX_DOUBT if finder.letter >= th.SMALL_LETTER else th.MAX_DOUBT_IF_SMALL
        hypotheses = read(
            finder.printed, first or recognisers.tesseract[0], allowed + th.DOUBT_SLACK
        )
        if _doubt(hypotheses) <= allowed:
            hypotheses = postprocess(hypotheses, recognisers)
            regions = _apart_from(hypotheses, finder.in_pictures())
            labels = postprocess(read(regions), recognisers)
            hypotheses += [label for label in labels if label.length > 1]
            return completed(hypotheses, first, regions)
    return completed(postprocess(read(finder.detected), recognisers), None, [])


def _widened(hypothesis: LineHypothesis, recognisers: Recognisers) -> LineHypothesis:
    """Read a poor line again, stretched. PP-OCR loses the narrow letters of handwriting."""
    is_long = hypothesis.line.region.length > th.MIN_VOTING_LENGTH
    if hypothesis.recogniser or not is_long or hypothesis.confidence > th.CONVINCING:
        return hypothesis
    wide = recognisers.recognise(hypothesis.line, None, th.HANDWRITING_STRETCH)
    return max(hypothesis, wide, key=lambda each: each.confidence)


def _doubt(hypotheses: list[LineHypothesis]) -> float:
    """The share of the lines' total width that Tesseract read with low confidence."""
    total = sum(each.line.width for each in hypotheses)
    return sum(map(_doubtful_width, hypotheses)) / total if total else 1.0


def _doubtful_width(hypothesis: LineHypothesis) -> int:
    if hypothesis.recogniser is None or hypothesis.confidence < th.POOR_LINE:
        return hypothesis.line.width
    unsure = (word for word in hypothesis.words if is_doubtful(word, hypothesis.recogniser.lexicon))
    return sum(word.right - word.left for word in unsure)


def _apart_from(hypotheses: list[LineHypothesis], regions: list[LineRegion]) -> list[LineRegion]:
    """The regions that overlap no line that has been read."""
    read = np.array([hypothesis.line.region.box for hypothesis in hypotheses]).reshape(-1, 4)
    cores = [each.box.grown(-0.3 * min(each.box.height, each.box.width)) for each in regions]
    taken = set(bx.meeting(np.array(cores).reshape(-1, 4), read)[0].tolist())
    return [region for index, region in enumerate(regions) if index not in taken]
