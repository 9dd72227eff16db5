"""Tell unread text from the rules, barcodes and patterns that the detector also finds."""

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import thresholds as th
from ocr.scan.prepared import PreparedScan
from ocr.scan.recognisers.ppocr import load_ppocr


def is_ornament(scan: PreparedScan, box: Box) -> bool:
    """Whether it is a rule or an icon, or repeats itself as a barcode or asterisks do."""
    if _is_slice(scan, box):
        return True
    left, top, right, bottom = (max(0, int(side)) for side in box.scaled(scan.factor))
    patch: np.ndarray = scan.image[top:bottom, left:right].astype(np.float32)
    patch = patch.T if box.height > box.width else patch
    height, width = patch.shape
    is_thin = height < max(4, th.SIZEABLE * scan.letter * scan.factor)
    if is_thin or width < th.MIN_UNREAD_ASPECT * height:
        return True
    # A masked or zero-filled number repeats itself too, but not at its end.
    ends = patch[:, : th.PATTERN_END * height], patch[:, -th.PATTERN_END * height :]
    blurred = cv2.GaussianBlur(patch, (0, 0), height / 20)  # the dots of a halftone repeat too
    return _repeats(blurred) and not any(_has_number(end.astype(np.uint8)) for end in ends)


def _has_number(strip: np.ndarray) -> bool:
    """Whether PP-OCR reads several different digits in a level strip."""
    glyphs = load_ppocr().read(np.ascontiguousarray(strip)).glyphs
    sure = {glyph.text for glyph in glyphs if glyph.probability > th.POOR_LINE}
    return sum(map(str.isdecimal, sure)) >= th.MIN_RUN


def _repeats(patch: np.ndarray) -> bool:
    """Whether a level strip resembles itself when it is shifted along, or across as bars do."""
    height, width = patch.shape
    patch = patch - patch.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft2(patch, (2 * height, 2 * width))) ** 2
    alike = np.fft.irfft2(power) / (np.square(patch).sum() + 1)
    along = alike[0, : min(2 * height, width // 2)]
    repeats = (along * (np.minimum.accumulate(along) < 0.2)).max() > th.MAX_SELF_SIMILARITY
    return bool(repeats or alike[height // 4, 0] > th.MAX_SELF_SIMILARITY)


def _is_slice(scan: PreparedScan, box: Box) -> bool:
    """Whether dense ink goes on above or below it, as in a QR code. Text has paper there."""
    left, top, right, bottom = (max(0, int(side)) for side in box)
    reach = round(th.SLICE_REACH * min(box.width, box.height))
    dark = scan.small[max(0, top - reach) : bottom + reach, left:right] < th.LINE_INK
    is_dense = dark.mean(axis=1) > th.MIN_SLICE_INK
    return bool(is_dense[:-reach].all() or is_dense[reach:].all()) if reach and dark.size else False
