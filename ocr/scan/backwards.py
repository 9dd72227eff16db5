"""Find text that runs backwards on an upright page: show-through, and blocks upside down."""

from collections import Counter
from copy import copy
from statistics import fmean

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.detector import detect_lines
from ocr.scan.finder import LineFinder
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.pixels import quantile, stretched
from ocr.scan.prepared import Overview
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.regions import LineImage, LineRegion, outlines
from ocr.scan.selection import Recognisers


def without_show_through(finder: LineFinder, black: float, recognisers: Recognisers) -> LineFinder:
    """Erase the print on the back of the paper, which is faint and reads better in a mirror.

    `black` is the share of the paper's brightness that normalisation turned into black.
    """
    scan, first = finder.scan, next(iter(recognisers.tesseract), None)
    tones = scan.darkest(outlines(finder.printed))
    is_faint = black + (1 - black) * tones / 255 > th.MIN_SHOW_THROUGH_TONE
    faint = {index: finder.printed[index] for index in np.flatnonzero(is_faint).tolist()}

    def confidence(region: LineRegion, mirrored: bool) -> float:
        best = 0.0
        for way in region, region.flipped():
            line = LineImage(scan, way.shortened(th.SAMPLE_LENGTH))
            if best < th.CONVINCING:
                hypothesis = recognisers.recognise(_mirrored(line) if mirrored else line, first)
                best = max(best, hypothesis.confidence)
        return best

    def is_mirrored(region: LineRegion) -> bool:
        forwards = confidence(region, mirrored=False)
        needed = max(forwards + th.MIN_BACKWARDS_GAIN, th.MIN_BACKWARDS_CONFIDENCE)
        return needed < 1 and confidence(region, mirrored=True) > needed

    long = (index for index, region in faint.items() if region.length > th.MIN_VOTING_LENGTH)
    samples = sorted(long, key=lambda index: -faint[index].length)[: th.SAMPLES]
    mirrored = [index for index in samples if is_mirrored(faint[index])]
    if len(mirrored) < 2 and all(faint[index].length < th.MIN_PRINT_LINE for index in mirrored):
        return finder  # one short word may read well in a mirror by chance
    # Faint print on the front, such as a grey footer, is spared.
    legible = (region for region in faint.values() if confidence(region, False) > th.CONVINCING)
    spared = [region for region in legible if confidence(region, True) < th.CONVINCING]
    scan.whiten(int(tones[mirrored].min()) - th.MIN_CONTRAST, outlines(spared))
    return LineFinder(scan)


def is_blank_back(overview: Overview) -> bool:
    """Whether a page has no dark words, and its pale lines read better in a mirror."""
    patches = (overview.small[t:b, a:c] for a, t, c, b in overview.letters.astype(int))
    if any(patch.min() < th.LINE_INK for patch in patches):
        return False
    pale = np.where(overview.image < th.LINE_INK, 255, overview.image).astype(np.uint8)
    pale = stretched(pale.clip(min=quantile(pale, th.INK_QUANTILE / 5)), th.PALE_INK)
    lines = detect_lines(
        pale, Box(0, 0, *pale.shape[::-1]), np.sqrt(th.DETECTOR_PAGE[0] / pale.size)
    )
    forwards, mirrored = [], []
    for line in sorted(lines, key=lambda line: -line.box.area)[: th.SAMPLES]:
        left, top, right, bottom = (max(0, round(side)) for side in line.box)
        strip = np.rot90(pale[top:bottom, left:right], line.turn // 90)
        strip = strip[:, : th.SAMPLE_LENGTH * len(strip)]
        forwards.append(max(_legibility(strip), _legibility(strip[::-1, ::-1])))
        mirrored.append(max(_legibility(strip[::-1]), _legibility(strip[:, ::-1])))
    if not lines or max(forwards) > th.CONVINCING:
        return False
    return fmean(mirrored) > max(th.MIN_BLANK_BACK, fmean(forwards) + th.MIN_BACKWARDS_GAIN)


def is_show_through(line: LineImage) -> bool:
    """Whether a line is faint in the original, and reads better in a mirror."""
    if line.original.min() < th.MIN_SHOW_THROUGH_TONE * 255:
        return False
    if line.region.length < th.MIN_VOTING_LENGTH:
        return False  # a few characters may read well either way
    strip = line.image[line.rows(th.PPOCR_MARGIN)]
    return max(_legibility(strip[::-1]), _legibility(strip[:, ::-1])) > _legibility(strip)


def _legibility(strip: np.ndarray) -> float:
    glyphs = load_ppocr().read(np.ascontiguousarray(strip)).glyphs
    expected = th.MIN_DENSITY * strip.shape[1] / len(strip)
    return sum(glyph.probability for glyph in glyphs) / max(len(glyphs), expected)


def main_turn(hypotheses: list[LineHypothesis]) -> int:
    """The turn of most of the legible words, which shows a page's orientation to be mistaken."""
    amounts: Counter[int] = Counter({0: th.CONVINCING_LENGTH})
    for each in hypotheses:
        if each.confidence > th.CONVINCING and each.length > th.MIN_RUN:
            amounts[each.line.region.turn] += each.length
    turn, amount = amounts.most_common(1)[0]
    return turn if amount > 2 * amounts[0] else 0


def is_skewed_by_mistake(hypotheses: list[LineHypothesis], skew: float) -> bool:
    """Whether the lines slope as if the page had been level before it was deskewed by `skew`."""
    regions = (each.line.region for each in hypotheses if not each.line.region.turn)
    slopes = [region.slope for region in regions if region.length > th.MIN_SLOPED_LENGTH]
    if abs(skew) < th.MIN_MISTAKEN_SKEW or len(slopes) < th.SAMPLES:
        return False
    return bool(abs(skew + np.degrees(np.arctan(np.median(slopes)))) < abs(skew) / 2)


def _mirrored(line: LineImage) -> LineImage:
    line = copy(line)
    line.image = np.ascontiguousarray(line.image[:, ::-1])
    return line


def right_way_up(
    hypotheses: list[LineHypothesis], recognisers: Recognisers
) -> list[LineHypothesis]:
    """Read again, turned by 180 degrees, each block whose doubtful lines read better so.

    A whole block is turned, because a number may read well either way.
    """
    if all(each.confidence > 1 - th.MIN_BACKWARDS_GAIN for each in hypotheses):
        return hypotheses
    level = [each for each in hypotheses if not each.line.region.turn]
    boxes = outlines([each.line.region for each in level])
    reach = th.BLOCK_GAP * np.minimum(bx.heights(boxes), bx.widths(boxes))
    block = bx.groups(len(boxes), *bx.meeting(bx.grown(boxes, reach, reach), boxes))

    def flipped(hypothesis: LineHypothesis) -> LineHypothesis:
        line = LineImage(hypothesis.line.scan, hypothesis.line.region.flipped())
        return recognisers.recognise(line, hypothesis.recogniser)

    result = [each for each in hypotheses if each.line.region.turn]
    for members in bx.members(block):
        lines = [level[index] for index in members]
        longest = max(lines, key=lambda each: each.line.region.length)
        needed = max(_mean(lines) + th.MIN_BACKWARDS_GAIN, th.MIN_BACKWARDS_CONFIDENCE)
        is_testable = needed < 1 and longest.line.region.length > th.MIN_BACKWARDS_LENGTH
        if is_testable and flipped(longest).confidence > needed:
            turned = [flipped(each) for each in lines]
            lines = turned if _mean(turned) > needed else lines
        result += lines
    return sorted(result, key=lambda each: each.line.region.box.top)


def _mean(hypotheses: list[LineHypothesis]) -> float:
    """The confidence of these lines, weighted by their lengths."""
    lengths = [each.line.region.length for each in hypotheses]
    return float(np.average([each.confidence for each in hypotheses], weights=lengths))
