"""Connected components of ink, and the letter height and skew that they show."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan import thresholds as th

SMOOTHING = 1.0, 2.0, 3.0, 2.0, 1.0  # of a projection, over thirds of a row


@dataclass
class Components:
    labels: np.ndarray  # for each pixel, its component's index plus one
    boxes: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> "Components":
        # The corners give the boxes in a third of the time of cv2.connectedComponentsWithStats.
        _, labels = cv2.connectedComponents(mask)
        padded = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        is_covered = cv2.max(padded[1:-1, :-2], padded[:-2, 1:-1])  # on the left or above
        cv2.min(is_covered, cv2.max(padded[1:-1, 2:], padded[2:, 1:-1]), is_covered)
        corners = np.flatnonzero(mask > is_covered)
        y, x = np.divmod(corners, mask.shape[1])
        pixels = np.array([x, y, x + 1, y + 1], float).T
        return cls(labels, bx.around(pixels, labels.ravel()[corners] - 1))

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

    def sharpness(angles: np.ndarray, row_height: float) -> np.ndarray:
        radians = np.radians(angles)[:, None]
        place = (y * np.cos(radians) - x * np.sin(radians)) / row_height
        rows = (3 * (place - place.min(axis=1, keepdims=True))).astype(int)
        size = rows.max() + len(SMOOTHING)  # each angle has a stretch of one long histogram
        rows += size * np.arange(len(angles))[:, None]
        counts = np.bincount(rows.ravel(), minlength=size * len(angles)).astype(float)
        smooth = np.convolve(counts, SMOOTHING)[: len(counts)].reshape(-1, size)
        return np.square(smooth).sum(axis=1)

    def best(angles: np.ndarray, row_height: float) -> float:
        angles = angles[np.argsort(np.abs(angles), kind="stable")]
        return float(angles[sharpness(angles, row_height).argmax()])

    rough = best(np.arange(-th.MAX_SKEW, th.MAX_SKEW + 0.1, th.SKEW_STEP), height / 1.5)
    fine = best(rough + np.linspace(-0.5, 0.5, 21), height / 5)
    deskewed, level = sharpness(np.array([fine, 0]), height / 5)
    helps = deskewed > th.MIN_DESKEW_GAIN * level
    return round(fine, 2) if helps and abs(round(fine, 2)) >= th.MIN_SKEW else 0.0
