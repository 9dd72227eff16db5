"""Detect a page's orientation and script by reading a few sample lines."""

from typing import NamedTuple

from ocr.scan import thresholds as th
from ocr.scan.prepared import PreparedScan
from ocr.scan.recognisers.tesseract import Tesseract
from ocr.scan.regions import LineImage, LineRegion
from ocr.scan.selection import Recognisers


class Orientation(NamedTuple):
    turn: int  # degrees clockwise by which the text is printed
    recogniser: Tesseract | None  # None for the convnet and PP-OCR
    confidence: float
    characters: int

    @property
    def is_convincing(self) -> bool:
        return self.confidence >= th.CONVINCING and self.characters >= th.CONVINCING_LENGTH


def detect_orientation(
    scan: PreparedScan, regions: list[LineRegion], recognisers: Recognisers, may_turn: bool
) -> Orientation:
    """Try the cheapest and likeliest combinations first, and stop at a convincing one."""
    horizontal = [region for region in regions if not region.turn]
    sideways = [region for region in regions if region.turn]
    if may_turn and _total_length(sideways) > 2 * _total_length(horizontal):
        horizontal = sideways
    longest = sorted(horizontal, key=lambda region: -region.length)[: 3 * th.SAMPLES]
    spread = longest[:: len(longest) // th.SAMPLES or 1][: th.SAMPLES]
    samples = [region.shortened(th.SAMPLE_LENGTH) for region in spread]
    ways = [samples, [region.flipped() for region in samples]] if may_turn else [samples]
    lines = [[LineImage(scan, region) for region in way] for way in ways if way]

    trials = []
    for recogniser in dict.fromkeys([*recognisers.tesseract[:1], None, *recognisers.other_scripts]):
        for way in lines:
            trials.append(last := _trial(way, recogniser, recognisers))
            if last.is_convincing and (not last.turn or max(trials, key=_score) is last):
                return last
    nothing = Orientation(0, None, 0.0, 0)
    best = max(trials, key=_score, default=nothing)
    is_weak = best.confidence < th.MIN_SAMPLE_CONFIDENCE or best.characters < th.MIN_SAMPLE_LENGTH
    return nothing if is_weak else best


def _total_length(regions: list[LineRegion]) -> float:
    return sum(region.length for region in regions if region.length > th.MIN_VOTING_LENGTH)


def _trial(
    lines: list[LineImage], recogniser: Tesseract | None, allowed: Recognisers
) -> Orientation:
    hypotheses = allowed.recognise_all(lines, recogniser)
    characters = sum(hypothesis.length for hypothesis in hypotheses)
    # A recogniser that skips what it cannot read may be very confident of the little that is left.
    expected = th.MIN_DENSITY * sum(line.region.length for line in lines)
    total = sum(hypothesis.confidence * hypothesis.length for hypothesis in hypotheses)
    if recogniser in allowed.other_scripts and recogniser is not allowed.tesseract[0]:
        total *= 1 if any(hypothesis.is_fluent for hypothesis in hypotheses) else th.FOREIGN_FACTOR
    confidence = total / max(characters, expected)
    return Orientation(lines[0].region.turn, recogniser, confidence, characters)


def _score(orientation: Orientation) -> float:
    return orientation.confidence - th.TURN_PENALTY * bool(orientation.turn)
