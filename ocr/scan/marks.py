"""Checkboxes and radio buttons, told from letters by their exact shape."""

import cv2
import numpy as np

from ocr.page import Box, Mark
from ocr.scan import boxes as bx
from ocr.scan.blobs import Blobs

SMALLEST, LARGEST = 1.05, 5.5  # in letter heights; the largest includes a tick that runs over


def find_marks(image: np.ndarray, factor: int, blobs: Blobs, letter: float) -> dict[int, Mark]:
    """The blobs that are marks. `image` is `factor` times as large as the blobs' picture."""
    width, height = bx.widths(blobs.boxes), bx.heights(blobs.boxes)
    short, long = np.minimum(width, height), np.maximum(width, height)
    sized = (short >= max(SMALLEST * letter, 7 / factor)) & (long <= LARGEST * letter)
    candidates = np.flatnonzero(sized & (long <= 2 * short))
    marks = {}
    for index in _apart(candidates, blobs.boxes, letter).tolist():
        left, top, right, bottom = (blobs.boxes[index] * factor).astype(int).tolist()
        patch = image[top:bottom, left:right]
        dark = patch < (int(patch.min()) + 2 * 255) // 3
        if mark := _checkbox(dark, SMALLEST * letter * factor) or _radio_button(dark):
            a, b, c, d = mark.box
            mark.box = Box(left + a, top + b, left + c, top + d).scaled(1 / factor)
            marks[index] = mark
    return marks


def _apart(candidates: np.ndarray, boxes: np.ndarray, letter: float) -> np.ndarray:
    """Those that are no part of a word."""
    others = np.flatnonzero(bx.heights(boxes) > 0.7 * letter)
    own = boxes[candidates]
    i, j = bx.meeting(bx.grown(own, 0.25 * letter, -0.3 * bx.heights(own)), boxes[others])
    beside = bx.x_gaps(own[i], boxes[others[j]]) > -0.2 * letter
    return np.delete(candidates, i[beside])


def _checkbox(dark: np.ndarray, smallest: float) -> Mark | None:
    """Four straight sides that meet in corners, and whatever is inside."""
    rows, columns = _sides(dark, smallest), _sides(dark.T, smallest)
    if rows is None or columns is None:
        return None
    square = dark[rows, columns]
    height, width = square.shape
    if min(height, width) < 0.9 * smallest or not 0.8 <= width / height <= 1.7:
        return None
    rim = max(1, round(0.12 * height))
    edges = square[:rim], square[-rim:], square.T[:rim], square.T[-rim:]
    if min(edge.any(axis=0).mean() for edge in edges) < 0.93:
        return None
    if not all(edge[:, end].any() for edge in edges[:2] for end in (0, 1, -2, -1)):
        return None
    wall = max(_wall(side) for side in (square, square[::-1], square.T, square.T[::-1]))
    inset = max(wall + 1, round(0.2 * height))
    if 2 * inset + 2 > min(height, width):  # solid: a bullet or a blot
        return None
    inside = square[inset:-inset, inset:-inset]
    if inside.all(axis=1).any() and not inside.any(axis=1).all() and inside.mean() < 0.6:
        return None  # a bar across it makes it a B or an 8
    return _mark(Box(columns.start, rows.start, columns.stop, rows.stop), float(inside.mean()))


def _sides(dark: np.ndarray, smallest: float) -> slice | None:
    """From the first to the last row that holds a side of a box."""
    inked = dark.sum(axis=1)
    full = np.flatnonzero(inked >= max(0.85 * smallest, 0.75 * inked.max()))
    return slice(int(full[0]), int(full[-1]) + 1) if len(full) > 1 else None


def _wall(square: np.ndarray) -> int:
    """How many rows at the top are ink from side to side."""
    return int(np.argmin(np.append(square.mean(axis=1) > 0.7, False)))


def _radio_button(dark: np.ndarray) -> Mark | None:
    """A thin, even, true circle, which an O is not, and whatever is at its centre."""
    left, top, width, height = cv2.boundingRect(dark.view(np.uint8))
    if height < 12 or abs(width - height) > max(1, 0.04 * height):
        return None
    disc = dark[top : top + height, left : left + width]
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    radius = np.hypot(x, y)
    ring = disc & (radius > 0.7)
    sectors = np.bincount(((np.arctan2(y, x)[ring] / np.pi + 1) * 5.99).astype(int), minlength=12)
    if disc[radius > 1.12].any() or sectors.min() < 0.55 * sectors.max():
        return None
    filled = float(disc[radius < 0.35].mean())
    if disc[(radius > 0.62) & (radius < 0.72)].mean() > 0.3 or 0.05 < filled < 0.9:
        return None  # a bullet, or a sign such as ©
    return _mark(Box(left, top, left + width, top + height), filled)


def _mark(box: Box, filled: float) -> Mark:
    least = 0.07
    return Mark(box, filled > least, confidence=min(0.99, 0.55 + 6 * abs(filled - least)))
