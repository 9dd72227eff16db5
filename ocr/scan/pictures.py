"""Where the page has photographs, drawings and stains rather than print."""

import cv2
import numpy as np

from ocr.scan import boxes as bx
from ocr.scan.blobs import SHORTEST_RUN, Blobs
from ocr.scan.pixels import morph

SPRAWLING = 5.5  # letter heights; a blob this high is a headline's letter or no letter at all


def find_pictures(blobs: Blobs, ground: np.ndarray, letter: float) -> tuple[np.ndarray, np.ndarray]:
    """The pictures' boxes, and which blobs are theirs. `ground` maps how light the paper is."""
    boxes = blobs.boxes
    height, width = bx.heights(boxes), bx.widths(boxes)
    sprawling = (height > SPRAWLING * letter) & (blobs.run_lengths < SHORTEST_RUN)
    grain = np.maximum(height, width) < 0.45 * letter

    cell = max(4, round(1.5 * letter))
    rows, columns = (side // cell + 1 for side in blobs.labels.shape)
    row, column = ((boxes[:, [1, 0]] + boxes[:, [3, 2]]) // (2 * cell)).astype(int).T
    place = row * columns + column
    covered = (np.bincount(place, grain, rows * columns) >= 5).reshape(rows, columns)
    for index in np.flatnonzero(sprawling).tolist():
        window = blobs.window(index)
        y, x = np.nonzero(blobs.shape(index)[::2, ::2])
        cells = (2 * y + window[0].start) // cell * columns + (2 * x + window[1].start) // cell
        covered |= np.bincount(cells, minlength=covered.size).reshape(rows, columns) > cell**2 / 40
    covered |= cv2.resize(ground, (columns, rows)) < 0.6 * np.percentile(ground[::4, ::4], 90)

    mask = morph(morph(covered.view(np.uint8), cv2.MORPH_CLOSE, 3, 3), cv2.MORPH_OPEN, 3, 3)
    inside = mask.ravel()[place] > 0
    lettered = (blobs.run_lengths > SHORTEST_RUN) & (height > 0.6 * letter)
    is_initial = (height < 2 * SPRAWLING * letter) & (width < 1.5 * height)
    return Blobs.of(mask).boxes * cell, (inside & ~lettered) | (sprawling & ~is_initial)
