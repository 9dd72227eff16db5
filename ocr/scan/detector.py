"""Find lines with PP-OCRv6's text detector, in faxes, receipts, photos and pictures."""

from functools import cache

import cv2
import numpy as np
from onnxruntime import InferenceSession

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.pixels import as_input, resized, stretched
from ocr.scan.recognisers import runtime
from ocr.scan.regions import LineRegion

GRID = 32  # the network needs sides that are multiples of this


@cache
def _session() -> InferenceSession:
    return runtime.session(runtime.converted(runtime.paddle_model("det"), "paddle_detector"))


def detect_lines(image: np.ndarray, area: Box, scale: float) -> list[LineRegion]:
    """The line regions within `area`, which is resized by `scale` for the network."""
    left, top, right, bottom = (max(0, round(side)) for side in area)
    part = image[top:bottom, left:right]
    height, width = (max(1, round(side * scale / GRID)) * GRID for side in part.shape)
    signal = resized(part, width, height)
    scores = _text_map(stretched(signal, th.PALE_INK) if signal.min() > th.LINE_INK else signal)
    stretch = np.array([part.shape[1] / width, part.shape[0] / height])
    cores = (scores > th.MIN_PIXEL_SCORE).view(np.uint8)
    pieces = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        own = cv2.drawContours(np.zeros((h, w), np.uint8), [contour], 0, [1], -1, offset=(-x, -y))
        rows, columns = np.nonzero(own)
        if min(w, h) >= 3 and scores[rows + y, columns + x].mean() >= th.MIN_LINE_SCORE:
            pieces.append((np.column_stack([columns + x, rows + y]) + 0.5) * stretch + [left, top])
    regions = [_region(points, stretch) for points in pieces]
    return [
        _region(np.vstack([pieces[i] for i in own]), stretch) if len(own) > 1 else regions[own[0]]
        for own in bx.members(_lines_of(regions))
    ]


def _lines_of(pieces: list[LineRegion]) -> np.ndarray:
    """Group the pieces of a line that overlap, since a letter in both would be read twice."""
    boxes = np.array([piece.box for piece in pieces]).reshape(-1, 4)
    height, is_level = bx.heights(boxes), np.array([not piece.turn for piece in pieces], bool)
    i, j = bx.meeting(bx.grown(boxes, th.MAX_PIECE_GAP * height, 0), boxes)
    needed = th.MIN_PIECE_OVERLAP * np.maximum(height[i], height[j])
    in_row = (-bx.y_gaps(boxes[i], boxes[j]) > needed) & is_level[i] & is_level[j]
    return bx.groups(len(boxes), i[in_row], j[in_row])


def detect_vertical_lines(image: np.ndarray, area: Box, scale: float) -> list[LineRegion]:
    """The lines in an area if they run up or down it, and there are several."""
    left, top, right, bottom = (max(0, round(side)) for side in area.grown(GRID / 2 / scale))
    level = np.ascontiguousarray(np.rot90(image[top:bottom, left:right], -1))
    length = level.shape[1]
    regions = []
    for line in detect_lines(level, Box(0, 0, *level.shape[::-1]), scale):
        a, b, c, d = line.box
        box = Box(left + b, top + length - c, left + d, top + length - a)
        if not (line.suspect or line.turn) and area.contains(box.centre):
            regions.append(LineRegion(box, turn=270))
    return regions if len(regions) > 1 else []


def _text_map(image: np.ndarray) -> np.ndarray:
    """Each pixel's probability of being text. A large image is processed in overlapping halves."""
    height, width = image.shape
    if height * width <= th.TILE**2:
        return _session().run(None, {"x": as_input(image)})[0][0, 0]
    axis, overlap = int(width > height), th.TILE_OVERLAP
    middle = image.shape[axis] // 2 // GRID * GRID
    first = _text_map(np.split(image, [middle + overlap], axis)[0])
    second = _text_map(np.split(image, [middle - overlap], axis)[1])
    halves = np.split(first, [middle], axis)[0], np.split(second, [overlap], axis)[1]
    return np.concatenate(halves, axis)


def _region(points: np.ndarray, pixel: np.ndarray) -> LineRegion:
    """The line region around a detected core of these points, each `pixel` wide and high."""
    x, y = points.T
    left, right = x.min() - pixel[0] / 2, x.max() + pixel[0] / 2
    thickness = len(x) * pixel.prod() / (right - left)
    x = x - (left + right) / 2
    is_long = right - left > th.MIN_SLOPED_LENGTH * thickness
    slope = float(np.polyfit(x, y, 1)[0]) if is_long else 0.0
    if abs(slope) * (right - left) < th.MIN_SLOPED_RISE * thickness:
        slope = 0.0
    y = y - slope * x
    top, bottom = np.percentile(y, [1, 99]) + np.array([-0.5, 0.5]) * pixel[1]
    width, height = right - left, bottom - top
    growth = th.UNCLIP_RATIO * width * height / (2 * (width + height))
    box = Box(*map(float, (left, top, right, bottom))).grown(float(growth))
    turn = 270 if height > th.MIN_VERTICAL_ASPECT * width else 0
    return LineRegion(box, slope, turn=turn, suspect=width < 2 * height)
