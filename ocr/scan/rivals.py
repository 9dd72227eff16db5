"""Choose between two readings of the same part of a page."""

from itertools import compress

import numpy as np

from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.regions import cores


def best_of(old: list[LineHypothesis], new: list[LineHypothesis]) -> list[LineHypothesis]:
    """Wherever two readings of a page overlap, the lines of the one that explains more."""
    # Any smudge reads as a character or two.
    both = old + [each for each in new if each.length > 2 or each.confidence > th.SURE_LINE]
    middles = cores([each.line.region for each in both])
    i, j = bx.meeting(middles[: len(old)], middles[len(old) :])
    j += len(old)
    # A confident line is no rival of a much larger one around it, such as a signature.
    size = np.minimum(bx.widths(middles), bx.heights(middles))
    thinner = np.where(size[i] < size[j], i, j)
    is_sure = np.array([e.confidence > th.SURE_LINE and e.length > th.MIN_RUN for e in both], bool)
    is_inside = np.maximum(size[i], size[j]) > th.MAX_SIZE_RATIO * size[thinner]
    rivals = ~(is_inside & is_sure[thinner])
    place = bx.groups(len(both), i[rivals], j[rivals])
    is_new = np.arange(len(both)) >= len(old)
    merit = merits(both)
    gain = np.bincount(place, np.where(is_new, merit, -merit))
    needed = np.where(np.bincount(place, ~is_new) > 0, th.MIN_REPLACING_GAIN, th.MIN_ADDING_GAIN)
    # A new line may stop short, where the area that was searched ends.
    spans = np.array([each.span for each in both[len(old) :]]).reshape(-1, 4)
    for index in np.flatnonzero((gain > needed)[place] & ~is_new).tolist():
        is_legible = (
            old[index].confidence > th.LEGIBLE_CONFIDENCE and old[index].length > th.MIN_RUN
        )
        if is_legible and bx.share_in(old[index].span, spans) < th.MIN_COVERED:
            gain[place[index]] = 0
    return [each for each, wins in zip(both, (gain > needed)[place] == is_new, strict=True) if wins]


def without_crossing(lines: list[LineHypothesis]) -> list[LineHypothesis]:
    """Drop each vertical line whose ink has been read in level ones: it is a column of figures."""
    is_level = [not each.line.region.turn for each in lines]
    if all(is_level):
        return lines
    level = compress(lines, is_level)
    sure = [each.span for each in level if each.confidence > th.SURE_LINE and each.length > 1]
    spans = np.reshape(sure, (-1, 4))
    return [
        each
        for each, is_kept in zip(lines, is_level, strict=True)
        if is_kept or bx.share_in(each.span, spans) < th.MIN_COVERED
    ]


def merits(lines: list[LineHypothesis]) -> np.ndarray:
    """How much text each accounts for. Between two confident ones, only the length decides."""
    confidence = np.minimum([each.confidence for each in lines], th.CONVINCING)
    return (confidence - th.MIN_LINE_CONFIDENCE) * [
        sum(len(w.text) for w in e.words) for e in lines
    ]
