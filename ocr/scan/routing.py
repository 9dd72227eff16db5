"""Choose the cheapest line finder and recogniser that read a page reliably."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.detector import detect_lines
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.lines import find_lines
from ocr.scan.postprocess import is_sure_number, postprocess
from ocr.scan.prepared import PreparedScan
from ocr.scan.recognisers.tesseract import Tesseract
from ocr.scan.regions import LineImage, LineRegion
from ocr.scan.second_pass import is_doubtful
from ocr.scan.selection import LanguageSelector, Recognisers


class LineFinder:
    """A page's line regions, from its components or, only when needed, from the text detector."""

    def __init__(self, scan: PreparedScan) -> None:
        self.scan, self.printed = scan, find_lines(scan)
        self.letter = scan.letter * scan.factor  # the letter height in pixels of the original image

    @cached_property
    def detected(self) -> list[LineRegion]:
        least, most = (np.sqrt(pixels / self.scan.image.size) for pixels in th.DETECTOR_PAGE)
        wanted = th.DETECTOR_LETTER / self.letter
        scale = min(max(wanted, min(least, 1.5 * wanted)), most)
        return self._detect(Box(0, 0, *self.scan.small.shape[::-1]), scale)

    def in_pictures(self) -> list[LineRegion]:
        """The captions, labels and headlines that lie on pictures."""
        regions = []
        for box in self.scan.pictures.tolist():
            area = Box(*box).grown(self.scan.letter)
            most = np.sqrt(th.MAX_DETECTOR_PICTURE / area.area) / self.scan.factor
            regions += self._detect(area, min(th.DETECTOR_LETTER / self.letter, most))
        return [replace(region, suspect=True) for region in regions]

    def _detect(self, area: Box, scale: float) -> list[LineRegion]:
        factor = self.scan.factor
        regions = detect_lines(self.scan.underlined, area.scaled(factor), scale)
        return [replace(region, box=region.box.scaled(1 / factor)) for region in regions]


def read_lines(
    finder: LineFinder, recognisers: Recognisers, first: Tesseract | None
) -> list[LineHypothesis]:
    """Recognise and postprocess every line. `first` is the recogniser for the page's script."""

    def read(regions: list[LineRegion], start: Tesseract | None = None) -> list[LineHypothesis]:
        lines = [LineImage(finder.scan, each) for each in sorted(regions, key=lambda r: r.box.top)]
        return LanguageSelector(recognisers, start).read(lines)

    if first and first.script != "Latin":
        regions = finder.detected if first.script == "Arabic" else finder.printed
        return postprocess(read(regions, first), recognisers)
    # Tesseract is tried on small print only if it did well on the sample lines.
    smallest = th.MIN_TESSERACT_LETTER if first else th.SMALL_LETTER
    if recognisers.tesseract and finder.letter >= smallest:
        hypotheses = read(finder.printed, first or recognisers.tesseract[0])
        allowed = th.MAX_DOUBT if finder.letter >= th.SMALL_LETTER else th.MAX_DOUBT_IF_SMALL
        if _doubt(hypotheses) <= allowed:
            hypotheses = postprocess(hypotheses, recognisers)
            labels = postprocess(read(_apart_from(hypotheses, finder.in_pictures())), recognisers)
            return hypotheses + [label for label in labels if label.length > 1]
    hypotheses = postprocess(read(finder.detected), recognisers)
    digits = postprocess(read(_missed_digits(finder, hypotheses)), recognisers)
    return hypotheses + [each for each in digits if is_sure_number(each)]


def _missed_digits(finder: LineFinder, hypotheses: list[LineHypothesis]) -> list[LineRegion]:
    """Regions that may be a digit alone in a table's row, which the detector often misses."""
    letter = finder.scan.letter
    rows = [each.line.region.box for each in hypotheses if not each.line.region.turn]
    return [
        region
        for region in _apart_from(hypotheses, finder.printed)
        if th.MIN_DIGIT_ASPECT < region.length < 1
        and th.MIN_DIGIT_HEIGHT * letter < region.box.height < th.MAX_DIGIT_HEIGHT * letter
        and any(r.y_overlap(region.box) > th.MIN_DIGIT_OVERLAP * region.box.height for r in rows)
    ]


def _doubt(hypotheses: list[LineHypothesis]) -> float:
    """The share of the lines' total width that Tesseract read with low confidence."""
    doubtful = total = 0.0
    for each in hypotheses:
        total += each.line.width
        if each.recogniser is None or each.confidence < th.POOR_LINE:
            doubtful += each.line.width
        else:
            unsure = (word for word in each.words if is_doubtful(word, each.recogniser.lexicon))
            doubtful += sum(word.right - word.left for word in unsure)
    return doubtful / total if total else 1.0


def _apart_from(hypotheses: list[LineHypothesis], regions: list[LineRegion]) -> list[LineRegion]:
    """The regions that overlap no line that has been read."""
    read = np.array([hypothesis.line.region.box for hypothesis in hypotheses]).reshape(-1, 4)
    cores = [each.box.grown(-0.3 * min(each.box.height, each.box.width)) for each in regions]
    taken = set(bx.meeting(np.array(cores).reshape(-1, 4), read)[0].tolist())
    return [region for index, region in enumerate(regions) if index not in taken]
