"""Tell unread text from the rules, barcodes and patterns that the detector also finds."""

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.prepared import PreparedScan
from ocr.scan.recognisers.ppocr import load_ppocr


def is_ornament(scan: PreparedScan, box: Box) -> bool:
    """Whether it is a rule or an icon, or repeats itself as a barcode or asterisks do."""
    if _is_slice(scan, box) or _is_in_code(scan, box) or _is_typed_rule(scan, box):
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


def _is_typed_rule(scan: PreparedScan, box: Box) -> bool:
    """Whether small signs of one size fill it, as on a receipt. Their row may be bent."""
    boxes = scan.components.boxes
    boxes = boxes[bx.meeting(boxes, np.array([box]))[0]]
    boxes = boxes[bx.heights(boxes) < th.MAX_RULE_SIGN * scan.letter]
    if len(boxes) < th.MIN_PATTERN:
        return False
    sizes = np.column_stack([bx.widths(boxes), bx.heights(boxes)])
    usual = np.median(sizes, axis=0)
    is_alike = (np.abs(sizes - usual) <= 1).all(axis=1)
    is_filled = sizes[is_alike, 0].sum() > box.width / 2
    return bool(usual[0] >= usual[1] and is_filled and is_alike.mean() > th.MIN_ALIKE_SIGNS)


def _is_in_code(scan: PreparedScan, box: Box) -> bool:
    """Whether it is a matrix code, or the top or the bottom of one."""
    reach = 2 * box.height
    parts = box, box._replace(top=box.top - reach), box._replace(bottom=box.bottom + reach)
    sides = (Box(*map(round, part.scaled(scan.factor))) for part in parts)
    return any(_is_code(scan.original.crop(each)) for each in sides if each.area)


def _is_code(patch: np.ndarray) -> bool:
    """A line of text has only a few strokes above each other, and a block has blank rows."""
    _, mask = cv2.threshold(patch, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    if not len(rows := np.flatnonzero(mask.mean(axis=1) > th.MIN_SLICE_INK)):
        return False
    dark = mask[rows[0] : rows[-1] + 1].view(bool)
    edges = np.count_nonzero(np.diff(dark, axis=0), axis=0).mean()
    is_dense = np.percentile(dark.mean(axis=1), 3) > th.MIN_CODE_INK and dark.mean() < 0.75
    return bool(is_dense and edges > th.MIN_CODE_EDGES)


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
