"""Read barcodes and QR codes with zxing-cpp.

One search of a whole page costs a fifth as much as OCR, and misses small and slanted codes. Every
code is a dark patch, so only such patches are searched, and there is time to try each in several
ways.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from ocr.page import Barcode, Box
from ocr.scan import boxes as bx
from ocr.scan.pixels import morph
from ocr.separation import thresholds as th
from ocr.separation.raster import Raster

# Not the variants of Code 39, which would rewrite a label that happens to fit them, such as AB/CD.
FORMAT_NAMES = (
    "Code39Std Code93 Code128 Codabar ITF EAN13 EAN8 UPCA UPCE DataBar "
    "QRCode DataMatrix AztecCode PDF417"
)
FORMATS = zxingcpp.BarcodeFormats([BarcodeFormat[name] for name in FORMAT_NAMES.split()])


def find_candidates(small: Raster, text: Iterable[Box] = ()) -> list[Box]:
    """The dark patches of a page, apart from its known text. Boxes are in millimetres."""
    coarse = small.reduced(th.CANDIDATE_RESOLUTION)
    grey, per_mm, paper = coarse.grey.copy(), coarse.per_mm, coarse.paper
    for box in text:
        left, top, right, bottom = (max(0, round(side * per_mm)) for side in box)
        grey[top:bottom, left:right] = paper
    window, least, gap = map(coarse.pixels, (th.TONE_WINDOW, th.MIN_CODE_SIDE, th.MAX_CODE_GAP))
    is_dark = cv2.blur(grey, (window, window)) < th.MAX_CODE_TONE * paper
    patches = morph(is_dark.view(np.uint8), cv2.MORPH_OPEN, least, least)
    # A large code has wide spaces, so its tone is averaged over a larger window.
    wide = coarse.pixels(th.WIDE_TONE_WINDOW)
    is_dark = cv2.blur(grey, (wide, wide)) < th.MAX_WIDE_CODE_TONE * paper
    patches |= morph(is_dark.view(np.uint8), cv2.MORPH_OPEN, wide, wide)
    patches = morph(patches, cv2.MORPH_CLOSE, gap, gap)
    # A code that a scanner's black border surrounds is an inner contour.
    contours, _ = cv2.findContours(patches, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outer = (each for each in contours if cv2.contourArea(each, oriented=True) <= 0)
    boxes = (
        Box(x, y, x + w, y + h).scaled(1 / per_mm) for x, y, w, h in map(cv2.boundingRect, outer)
    )
    return [box for box in boxes if max(box.width, box.height) >= th.MIN_CODE_LENGTH]


def read_barcodes(full: Raster, candidates: list[Box]) -> list[Barcode]:
    """The codes in and around these patches. Boxes are in millimetres."""
    found: list[Barcode] = []

    def search(patches: list[Box]) -> list[Box]:
        """Returns the patches that hold no code."""
        for box in patches:
            if not _holds_any(box, found):
                codes = _read_patch(full, box)
                found.extend(c for c in codes if not any(_is_same(c, other) for other in found))
        return [box for box in patches if not _holds_any(box, found)]

    # A wide space or a crease can cut a code into patches, none of which can be read alone.
    left = search(sorted(candidates, key=lambda box: box.area)[-th.MAX_CANDIDATES :])
    search([box for box in _joined(left) if box not in left])
    return found


def _holds_any(patch: Box, codes: list[Barcode]) -> bool:
    """Whether the codes that were found account for most of a patch."""
    boxes = (code.box.grown(th.TONE_WINDOW) for code in codes)
    shared = sum(max(patch.x_overlap(box), 0) * max(patch.y_overlap(box), 0) for box in boxes)
    return shared >= th.MIN_CODE_SHARE * patch.area


def _joined(patches: list[Box]) -> list[Box]:
    if not patches:
        return []
    boxes = np.array(patches)
    reach = th.MAX_GAP_SHARE * np.maximum(bx.widths(boxes), bx.heights(boxes))
    group = bx.groups(len(boxes), *bx.meeting(bx.grown(boxes, reach, reach), boxes))
    return [Box(*each) for each in bx.around(boxes, group).tolist()]


def _is_same(one: Barcode, other: Barcode) -> bool:
    overlap = min(one.box.x_overlap(other.box), one.box.y_overlap(other.box))
    return one.text == other.text and overlap > -th.MAX_CODE_GAP


def _read_patch(full: Raster, box: Box) -> list[Barcode]:
    margin = th.QUIET_ZONE + th.QUIET_SHARE * min(box.width, box.height)
    left, top, right, bottom = (max(0, round(side * full.per_mm)) for side in box.grown(margin))
    crop = full.grey[top:bottom, left:right]
    if not crop.size:
        return []
    is_busy = _edge_length(crop, full.per_mm) >= th.MIN_EDGE_DENSITY * box.area
    # A code at the page's edge needs its quiet zone too.
    border = full.pixels(th.MAX_CODE_GAP)
    crop = np.pad(crop, border, constant_values=crop.max())
    origin = np.array([left - border, top - border])
    for image, matrix in islice(_variants(crop, full.per_mm), None if is_busy else 1):
        if codes := zxingcpp.read_barcodes(image, FORMATS, try_invert=False):
            back = cv2.invertAffineTransform(matrix)
            return [_placed(code, back, origin, full.per_mm) for code in codes if code.text.strip()]
    return []


def _edge_length(crop: np.ndarray, per_mm: float) -> float:
    """The millimetres of outline, of which a code has many, and a band or a blot few."""
    ink = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    across, down = ink[:, 1:] != ink[:, :-1], ink[1:] != ink[:-1]
    return (np.count_nonzero(across) + np.count_nonzero(down)) / per_mm


def _variants(crop: np.ndarray, per_mm: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Images to try, each with the matrix that maps the crop to it."""
    yield crop, np.eye(2, 3)
    if crop.size > th.MAX_RETRY_AREA * per_mm**2:
        return
    # Bars are read along rows of pixels, so a label that is stuck on askew is straightened. Thin
    # bars and small modules are read better when enlarged, and grainy ones when smoothed.
    angle, (height, width) = _slope(crop), crop.shape
    scale = min(max(th.RETRY_RESOLUTION / per_mm, 1), th.MAX_ENLARGEMENT)
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    size = round(scale * (width * cos + height * sin)), round(scale * (width * sin + height * cos))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, scale)
    matrix[:, 2] += (size[0] - width) / 2, (size[1] - height) / 2
    straight = cv2.warpAffine(crop, matrix, size, borderValue=[int(crop.max())])
    soft = cv2.GaussianBlur(straight, (0, 0), scale)
    yield cv2.addWeighted(straight, 2, soft, -1, 0), matrix
    yield soft, matrix


def _slope(crop: np.ndarray) -> float:
    """The degrees by which the main edges slope clockwise, from the structure tensor."""
    across, down = (each.astype(np.float32).ravel() for each in cv2.spatialGradient(crop))
    return math.degrees(math.atan2(2 * across @ down, across @ across - down @ down)) / 2


def _placed(code: zxingcpp.Barcode, back: np.ndarray, origin: np.ndarray, per_mm: float) -> Barcode:
    place = code.position
    corners = place.top_left, place.top_right, place.bottom_right, place.bottom_left
    points = (np.array([(each.x, each.y, 1) for each in corners]) @ back.T + origin) / per_mm
    return Barcode(code.format.name, code.text, Box(*points.min(axis=0), *points.max(axis=0)))
