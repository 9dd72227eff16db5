"""Connected components of ink, and the letter height and skew that they show."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan import thresholds as th


@dataclass
class Components:
    labels: np.ndarray  # for each pixel, its component's index plus one
    boxes: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> "Components":
        # Tracing contours takes half the time of cv2.connectedComponentsWithStats.
        count, labels = cv2.connectedComponents(mask)
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        if count == 1:
            return cls(labels, np.empty((0, 4)))
        starts = np.cumsum([0, *map(len, outlines[:-1])])
        points = np.concatenate(outlines)[:, 0]
        lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        group = labels[points[starts, 1], points[starts, 0]] - 1
        return cls(labels, bx.around(np.hstack([lows, highs + 1]).astype(float), group))

    @cached_property
    def areas(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels > 0], minlength=1)[1:]

    @cached_property
    def runs(self) -> "HorizontalRuns":
        return HorizontalRuns(self.boxes)

    def window(self, index: int) -> tuple[slice, slice]:
        left, top, right, bottom = self.boxes[index].astype(int).tolist()
        return slice(top, bottom), slice(left, right)

    def shape(self, index: int) -> np.ndarray:
        """A mask of the component's own pixels within its box."""
        return self.labels[self.window(index)] == index + 1


def ink(image: np.ndarray) -> np.ndarray:
    return cv2.threshold(image, th.INK, 255, cv2.THRESH_BINARY_INV)[1]


def neighbours(boxes: np.ndarray, reach: float) -> bx.Pair:
    """The pairs that could be letters of one word: aligned, similar in height, and close.

    `reach` is the widest gap, in heights of the taller one.
    """
    letters = np.flatnonzero(bx.heights(boxes) >= th.MIN_COMPONENT_HEIGHT)
    boxes = boxes[letters]
    height, middle = bx.heights(boxes), bx.middles(boxes)
    i, j = bx.meeting(bx.grown(boxes, reach * height, -0.3 * height), boxes)
    alike = (i != j) & (height[j] <= height[i]) & (height[i] <= th.MAX_HEIGHT_RATIO * height[j])
    aligned = np.abs(middle[i] - middle[j]) <= 0.5 * height[j]
    return letters[i[alike & aligned]], letters[j[alike & aligned]]


class HorizontalRuns:
    """For each box, what its horizontal run shows. Noise forms no long runs."""

    def __init__(self, boxes: np.ndarray) -> None:
        run = bx.groups(len(boxes), *neighbours(boxes, reach=th.RUN_GAP))
        count, width, height = np.bincount(run), bx.widths(boxes), bx.heights(boxes)

        def mean(values: np.ndarray) -> np.ndarray:
            return (np.bincount(run, values) / count)[run]

        self.lengths = count[run]
        is_bars = mean(height > th.MIN_BAR_ASPECT * width) > th.MIN_BARS
        is_even = mean(np.abs(width - mean(width))) < th.MAX_DASH_SPREAD * mean(width)
        is_dashes = is_even & (mean(width) > th.MIN_DASHED_ASPECT * mean(height))
        # Barcodes and dashed lines are runs too.
        self.is_pattern = (is_bars | is_dashes) & (self.lengths >= th.MIN_PATTERN)
        self.is_word = (self.lengths >= th.MIN_RUN) & ~is_bars & ~self.is_pattern


def letter_height(letters: np.ndarray) -> float:
    """The median height, weighted by size so that specks of noise do not decide it."""
    height = np.sort(bx.heights(letters))
    weight = np.cumsum(np.minimum(height, th.MAX_WEIGHED_HEIGHT) ** 2)
    return float(height[np.searchsorted(weight, th.HEIGHT_QUANTILE * weight[-1])])


def skew(letters: np.ndarray) -> float:
    """The clockwise skew in degrees: the angle with the sharpest projection of letter bottoms."""
    height = letter_height(letters)
    letters = letters[bx.heights(letters) > th.SIZEABLE * height]
    letters = letters[:: 1 + len(letters) // th.SKEW_SAMPLE]
    x, y = (letters[:, bx.LEFT] + letters[:, bx.RIGHT]) / 2, letters[:, bx.BOTTOM]
    if len(letters) < th.MIN_SKEW_LETTERS or np.ptp(x) < th.MIN_SKEW_WIDTH * height:
        return 0.0

    def sharpness(angle: float, row_height: float) -> float:
        place = (y * np.cos(np.radians(angle)) - x * np.sin(np.radians(angle))) / row_height
        rows = np.bincount((3 * (place - place.min())).astype(int))
        return float(np.square(np.convolve(rows, [1, 2, 3, 2, 1])).sum())

    def best(angles: np.ndarray, row_height: float) -> float:
        return float(max(sorted(angles, key=abs), key=lambda angle: sharpness(angle, row_height)))

    rough = best(np.arange(-th.MAX_SKEW, th.MAX_SKEW + 0.1, th.SKEW_STEP), height / 1.5)
    fine = best(rough + np.linspace(-0.5, 0.5, 21), height / 5)
    helps = sharpness(fine, height / 5) > th.MIN_DESKEW_GAIN * sharpness(0, height / 5)
    return round(fine, 2) if helps and abs(round(fine, 2)) >= th.MIN_SKEW else 0.0
