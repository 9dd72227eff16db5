"""Find lines where blobs cannot: PP-OCRv6's detector, for faxes, receipts, photos and pictures."""

from functools import cache

import cv2
import numpy as np
from onnxruntime import InferenceSession

from ocr.page import Box
from ocr.scan.pixels import as_input, resized
from ocr.scan.readers import runtime
from ocr.scan.strips import Strip

GRID = 32  # the network needs sides that are multiples of this
TILE, TILE_OVERLAP = 864, 64  # memory grows with the area of one call
IS_TEXT, LEAST_SCORE = 0.3, 0.5
# The network marks the core of each line. This much of area over perimeter gives back its letters.
REGROWTH = 0.9


@cache
def _session() -> InferenceSession:
    return runtime.session(runtime.paddle_model("det"))


def detect_lines(image: np.ndarray, area: Box, scale: float) -> list[Strip]:
    """The strips within `area`, looked at with each pixel enlarged by `scale`."""
    left, top, right, bottom = (max(0, round(side)) for side in area)
    part = image[top:bottom, left:right]
    height, width = (max(1, round(side * scale / GRID)) * GRID for side in part.shape)
    chances = _text_chances(resized(part, width, height))
    stretch = np.array([part.shape[1] / width, part.shape[0] / height])
    cores = (chances > IS_TEXT).view(np.uint8)
    strips = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        own = cv2.drawContours(np.zeros((h, w), np.uint8), [contour], 0, [1], -1, offset=(-x, -y))
        rows, columns = np.nonzero(own)
        if min(w, h) >= 3 and chances[rows + y, columns + x].mean() >= LEAST_SCORE:
            points = (np.column_stack([columns + x, rows + y]) + 0.5) * stretch + [left, top]
            strips.append(_strip(points, stretch))
    return strips


def _text_chances(image: np.ndarray) -> np.ndarray:
    height, width = image.shape
    if height * width <= TILE**2:
        return _session().run(None, {"x": as_input(image, channels=3)})[0][0, 0]
    if width > height:
        middle = width // 2 // GRID * GRID
        left = _text_chances(image[:, : middle + TILE_OVERLAP])[:, :middle]
        return np.hstack([left, _text_chances(image[:, middle - TILE_OVERLAP :])[:, TILE_OVERLAP:]])
    middle = height // 2 // GRID * GRID
    upper = _text_chances(image[: middle + TILE_OVERLAP])[:middle]
    return np.vstack([upper, _text_chances(image[middle - TILE_OVERLAP :])[TILE_OVERLAP:]])


def _strip(points: np.ndarray, pixel: np.ndarray) -> Strip:
    """The strip whose core is made of these points, each `pixel` wide and high."""
    x, y = points.T
    left, right = x.min() - pixel[0] / 2, x.max() + pixel[0] / 2
    thickness = len(x) * pixel.prod() / (right - left)
    x = x - (left + right) / 2
    slope = float(np.polyfit(x, y, 1)[0]) if right - left > 4 * thickness else 0.0
    if abs(slope) * (right - left) < 0.3 * thickness:
        slope = 0.0
    y = y - slope * x
    top, bottom = np.percentile(y, [1, 99]) + np.array([-0.5, 0.5]) * pixel[1]
    width, height = right - left, bottom - top
    growth = REGROWTH * width * height / (2 * (width + height))
    box = Box(*map(float, (left, top, right, bottom))).grown(float(growth))
    return Strip(box, slope, turn=270 if height > 2.5 * width else 0, suspect=width < 2 * height)
