"""Find Kodak's patch T: four long bars, narrow and wide by turns, with narrow spaces between.

Narrow bars and spaces measure 0.08 inches, and wide bars 0.2. Only the proportions are tested,
since sheets are often printed or scanned at another scale. Upside down, it is the same as patch 3.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ocr.page import Box
from ocr.scan.pixels import morph
from ocr.separation import thresholds as th
from ocr.separation.raster import Raster

BARS = np.array([1, 2.5, 1, 2.5])  # in modules, the width of a narrow bar
MODULES = 10  # across the four bars and three spaces


def find_patch_t(small: Raster) -> list[Box]:
    """The box of each patch code, in millimetres."""
    darkest = int(cv2.blur(small.grey, (3, 3)).min())
    level = max((darkest + small.paper) / 2, th.MIN_PATCH_THRESHOLD * small.paper)
    ink, per_mm = small.grey < level, small.per_mm
    lying = _crossed_by_rows(ink.T, per_mm)
    return _crossed_by_rows(ink, per_mm) + [Box(b.top, b.left, b.bottom, b.right) for b in lying]


def _crossed_by_rows(ink: np.ndarray, per_mm: float) -> list[Box]:
    step = max(1, round(th.SCAN_LINE_STEP * per_mm))
    rows: np.ndarray = np.ascontiguousarray(ink[::step]).view(np.uint8)
    if not rows.any():
        return []
    # Fill white streaks in a bar, and drop specks in a space.
    rows = cv2.medianBlur(rows, 3)
    hits = np.zeros_like(rows)
    for row, start, end in _matches(rows, per_mm):
        hits[row, start:end] = 1
    if not hits.any():
        return []
    hits = morph(hits, cv2.MORPH_CLOSE, 1, th.MAX_MISSED_LINES + 1)
    found = []
    for left, top, width, count, area in cv2.connectedComponentsWithStats(hits)[2][1:].tolist():
        if count * step >= th.MIN_PATCH_ASPECT * area / count:
            box = Box(left, top * step, left + width, (top + count) * step)
            found.append(box.scaled(1 / per_mm))
    return found


def _matches(rows: np.ndarray, per_mm: float) -> list[list[int]]:
    """The row, start and end of each place where runs of ink have the patch's proportions."""
    margin = rows.shape[1] // 4  # the page's edge counts as a quiet zone
    padded = np.pad(rows, ((0, 0), (margin + 1, 1)))
    edges = np.r_[0, np.flatnonzero(np.diff(padded.ravel())) + 1, padded.size]
    if len(edges) < 10:
        return []
    windows = sliding_window_view(edges, 10)[::2]  # a quiet zone, seven runs, and a quiet zone
    runs = np.diff(windows)
    module = runs[:, 1:8].sum(axis=1) / MODULES
    runs = runs / module[:, None]
    spaces, quiet = runs[:, 2:7:2], runs[:, [0, 8]]
    space = spaces.mean(axis=1, keepdims=True)
    bars = runs[:, 1:8:2] + (space - 1)  # toner that spreads narrows the spaces as much
    error = np.minimum(np.abs(bars - BARS).max(axis=1), np.abs(bars - BARS[::-1]).max(axis=1))
    error = np.maximum(error, np.abs(np.hstack([spaces - space, space - 1])).max(axis=1))
    fits = (error <= th.MAX_BAR_ERROR) & (quiet.min(axis=1) >= th.MIN_QUIET_MODULES)
    fits &= quiet.max(axis=1) >= th.MIN_CLEAR_MODULES
    fits &= (module >= th.MIN_MODULE * per_mm) & (module <= th.MAX_MODULE * per_mm)
    row, start = np.divmod(windows[fits, 1], padded.shape[1])
    start -= margin + 1
    return np.column_stack([row, start, start + windows[fits, 8] - windows[fits, 1]]).tolist()
