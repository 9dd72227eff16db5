"""Checkboxes and radio buttons, told from letters by their exact shape."""

from typing import NamedTuple

import cv2
import numpy as np

from ocr.page import Box, Mark
from ocr.scan import boxes as bx
from ocr.scan.blobs import Blobs

SMALLEST, LARGEST = 1.0, 5.5  # in letter heights; the largest includes a tick that runs over


class Found(NamedTuple):
    mark: Mark
    ink: Box  # with its tick


def find_marks(image: np.ndarray, factor: int, blobs: Blobs, letter: float) -> list[Found]:
    """Boxes are the blobs'; `image` is `factor` times as large as their picture."""
    width, height = bx.widths(blobs.boxes), bx.heights(blobs.boxes)
    short, long = np.minimum(width, height), np.maximum(width, height)
    sized = (short >= max(SMALLEST * letter, 7 / factor)) & (long <= LARGEST * letter)
    marks, solids = [], []
    candidates, alone = _outside_words(np.flatnonzero(sized & (long <= 2 * short)), blobs.boxes)
    for index in candidates.tolist():
        blob = Box(*blobs.boxes[index].tolist())
        left, top, right, bottom = map(int, blob.scaled(factor))
        patch = image[top:bottom, left:right]
        dark = patch < (int(patch.min()) + 2 * 255) // 3
        mark = _checkbox(dark, SMALLEST * letter * factor)
        if not mark and index in alone and short[index] >= 1.15 * letter:
            mark = _radio_button(dark)
        if mark:
            a, b, c, d = mark.box
            mark.box = Box(left + a, top + b, left + c, top + d).scaled(1 / factor)
            # A label may touch its box, and a tick may run out of it on any other side.
            marks.append(Found(mark, blob._replace(right=mark.box.right)))
        elif dark.mean() > 0.8 and long[index] < 1.25 * short[index] and dark[[1, -2]].mean() > 0.7:
            solids.append(Found(Mark(blob, checked=True, confidence=0.8), blob))
    # A black square is a filled box where there are empty ones like it, and a bullet elsewhere.
    sizes = np.array([found.mark.box.height for found in marks])
    return marks + [s for s in solids if (np.abs(sizes / s.ink.height - 1) < 0.2).any()]


def _outside_words(candidates: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those that may be checkboxes, and those of them with nothing at all close beside them."""
    own = boxes[candidates]
    height = bx.heights(own)
    i, j = bx.meeting(bx.grown(own, 0.3 * height, -0.3 * height), boxes)
    gap, size = bx.x_gaps(own[i], boxes[j]) / height[i], bx.heights(boxes[j]) / height[i]
    beside = (gap > -0.2) & (size > 0.15)
    # A box may have its smaller label hard by, but only a letter has another before it.
    is_before = boxes[j, bx.LEFT] < own[i, bx.LEFT]
    in_word = beside & np.where(
        is_before, (gap <= 0.22) & (size > 0.55), (gap <= 0.15) & (size > 0.8)
    )
    return np.delete(candidates, i[in_word]), np.delete(candidates, i[beside])


def _checkbox(dark: np.ndarray, smallest: float) -> Mark | None:
    """Four straight sides that meet in corners, and whatever is inside."""
    if not (rows := _sides(dark, smallest)) or not (columns := _sides(dark.T, smallest)):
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
    if 2 * inset + 2 > min(height, width) or (wall > max(2, 0.16 * height) and square.mean() < 0.9):
        return None
    inside = square[inset:-inset, inset:-inset]
    if inside.all(axis=1).any() and not inside.any(axis=1).all() and inside.mean() < 0.6:
        return None  # a bar across it makes it a B or an 8
    if not inside.any() and max(rows.start, len(dark) - rows.stop, columns.start) > 0.2 * height:
        return None  # the bowl of a d or a p
    return _mark(Box(columns.start, rows.start, columns.stop, rows.stop), float(inside.mean()))


def _sides(dark: np.ndarray, smallest: float) -> slice | None:
    """From the first to the last row that holds a side of a box: a long, unbroken run of ink."""
    columns = np.arange(1, dark.shape[1] + 1)
    runs = (columns - np.maximum.accumulate(columns * ~dark, axis=1)).max(axis=1)
    full = np.flatnonzero(runs >= max(0.85 * smallest, 0.7 * runs.max()))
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
