"""Restore the accent on a capital I, which recognisers read as a plain i, l or f."""

import re
from dataclasses import replace

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.hypotheses import WordHypothesis
from ocr.scan.regions import INKED, LineImage

LIKE_ACCENTED_I = re.compile(r"[ilfI][^\W\d_]{2}")


def with_accented_i(word: WordHypothesis, line: LineImage) -> WordHypothesis:
    """Correct a first letter that is a stem of a capital's height with a mark above it."""
    if not LIKE_ACCENTED_I.match(word.text) or not (spans := line.stretches(word.left, word.right)):
        return word
    ink = line.image[:, slice(*spans[0])] < th.LINE_INK
    runs = _runs(ink.max(axis=1))
    if len(runs) != 2 or ink[0].any():  # ink at the very top belongs to the line above
        return word
    (mark_top, mark_bottom), (top, baseline) = runs
    height = baseline - top
    mark, stem = ink[mark_top:mark_bottom], ink[top:baseline]
    is_mark = th.MIN_CAPITAL_ACCENT < len(mark) / height < th.MAX_CAPITAL_ACCENT
    if height < th.MIN_ACCENTED_STEM or not is_mark or top - mark_bottom > len(mark):
        return word
    if not (stem.all(axis=0).any() and _is_over_x_height(line, spans[1:4], baseline, height)):
        return word
    text = _letter_under(mark) + word.text[1:]
    return replace(word, text=text, confidence=th.SPLIT_CONFIDENCE, evidence=None, is_measured=True)


def _runs(flags: np.ndarray) -> list[tuple[int, int]]:
    return [run.span() for run in INKED.finditer(flags.tobytes())]


def _is_over_x_height(line: LineImage, spans: list[list[int]], baseline: int, height: int) -> bool:
    """Whether one of the next letters is clearly shorter than the stem, as none is after an i."""
    for left, right in spans:
        rows = np.flatnonzero(line.ink[:, left:right].any(axis=1)) + line.margin
        is_on_baseline = abs(rows[-1] - baseline) <= th.MAX_UNEVENNESS * height
        if is_on_baseline and th.MIN_X_SHARE < (baseline - rows[0]) / height < th.MAX_X_SHARE:
            return True
    return False


def _letter_under(mark: np.ndarray) -> str:
    if len(_runs(mark.max(axis=0))) == 2:
        return "Ï"
    rows, columns = np.nonzero(mark)
    if not np.ptp(columns):
        return "İ"
    lean = np.corrcoef(rows, columns)[0, 1]
    if abs(lean) > th.MIN_ACCENT_LEAN:
        return "Ì" if lean > 0 else "Í"
    return "Î" if np.ptp(columns) > th.MIN_CIRCUMFLEX_ASPECT * len(mark) else "İ"
