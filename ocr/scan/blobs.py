"""Connected patches of ink, and what their arrangement says about the page."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ocr.scan import boxes as bx

INK = 195  # on evenly lit paper, anything darker
SMALLEST_LETTER = 3  # pixels
SHORTEST_RUN = 3  # blobs in a row that are taken for letters
MAX_SKEW = 45  # degrees


@dataclass
class Blobs:
    labels: np.ndarray  # for each pixel, its blob's index plus one
    boxes: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> "Blobs":
        # Tracing outlines takes half the time of asking for the components' statistics.
        count, labels = cv2.connectedComponents(mask)
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        if count == 1:
            return cls(labels, np.empty((0, 4)))
        starts = np.cumsum([0, *map(len, outlines[:-1])])
        points = np.concatenate(outlines)[:, 0]
        boxes = np.hstack(
            [np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts) + 1]
        )
        return cls(
            labels, bx.around(boxes.astype(float), labels[points[starts, 1], points[starts, 0]] - 1)
        )

    @cached_property
    def areas(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels > 0], minlength=1)[1:]

    @cached_property
    def run_lengths(self) -> np.ndarray:
        return run_lengths(self.boxes)

    def window(self, index: int) -> tuple[slice, slice]:
        left, top, right, bottom = self.boxes[index].astype(int).tolist()
        return slice(top, bottom), slice(left, right)

    def shape(self, index: int) -> np.ndarray:
        """The blob's own pixels within its box."""
        return self.labels[self.window(index)] == index + 1


def ink(image: np.ndarray) -> np.ndarray:
    return cv2.threshold(image, INK, 255, cv2.THRESH_BINARY_INV)[1]


def neighbours(boxes: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs that could be letters of one word: level, alike in height, and close.

    `reach` is the widest gap, in heights of the taller one.
    """
    letters = np.flatnonzero(bx.heights(boxes) >= SMALLEST_LETTER)
    boxes = boxes[letters]
    height, middle = bx.heights(boxes), bx.middles(boxes)
    i, j = bx.meeting(bx.grown(boxes, reach * height, -0.3 * height), boxes)
    alike = (i != j) & (height[j] <= height[i]) & (height[i] <= 2.2 * height[j])
    level = np.abs(middle[i] - middle[j]) <= 0.5 * height[j]
    return letters[i[alike & level]], letters[j[alike & level]]


def run_lengths(boxes: np.ndarray) -> np.ndarray:
    """For each box, how many stand with it in a level run, as letters do and specks do not."""
    run = bx.groups(len(boxes), *neighbours(boxes, reach=0.6))
    return np.bincount(run)[run]


def letter_height(letters: np.ndarray) -> float:
    """The median height, with each letter counting by its size so that grain cannot win."""
    height = np.sort(bx.heights(letters))
    weight = np.cumsum(np.minimum(height, 25) ** 2)
    return float(height[np.searchsorted(weight, 0.4 * weight[-1])])


def skew(letters: np.ndarray) -> float:
    """The clockwise slope, in degrees, at which the letters' feet fall into the sharpest rows."""
    height = letter_height(letters)
    letters = letters[bx.heights(letters) > 0.6 * height]
    letters = letters[:: 1 + len(letters) // 3000]
    x, y = (letters[:, bx.LEFT] + letters[:, bx.RIGHT]) / 2, letters[:, bx.BOTTOM]
    if len(letters) < 8 or np.ptp(x) < 8 * height:
        return 0.0

    def sharpness(angle: float, row_height: float) -> float:
        place = (y * np.cos(np.radians(angle)) - x * np.sin(np.radians(angle))) / row_height
        rows = np.bincount((3 * (place - place.min())).astype(int))
        return float(np.square(np.convolve(rows, [1, 2, 3, 2, 1])).sum())

    def best(angles: np.ndarray, row_height: float) -> float:
        return float(max(sorted(angles, key=abs), key=lambda angle: sharpness(angle, row_height)))

    rough = best(np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.75), height / 1.5)
    fine = best(rough + np.linspace(-0.5, 0.5, 21), height / 5)
    return round(fine, 2) if sharpness(fine, height / 5) > 1.02 * sharpness(0, height / 5) else 0.0
