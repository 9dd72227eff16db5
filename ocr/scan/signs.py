"""What the readers make nothing of alone, and its shape and place explain: bullets and dashes."""

import numpy as np

from ocr.page import Box, Word
from ocr.scan import boxes as bx
from ocr.scan.blobs import Blobs

FURTHEST_BULLET = 3.0  # type sizes before its line


def find_signs(blobs: Blobs, letter: float, words: list[Word]) -> list[Word]:
    """Solid blobs outside every word, at the middle height of a row. Boxes are the blobs'."""
    width, height = bx.widths(blobs.boxes), bx.heights(blobs.boxes)
    is_dash = (width >= 1.6 * height) & (width >= 0.35 * letter) & (width <= 2.5 * letter)
    is_round = (np.abs(width - height) <= 1 + 0.15 * height) & (height >= max(3, 0.33 * letter))
    is_bullet = is_round & (height <= 1.3 * letter)
    candidates = np.flatnonzero(is_dash | is_bullet)
    places = np.array([word.box for word in words]).reshape(-1, 4)
    candidates = np.delete(
        candidates, bx.meeting(blobs.boxes[candidates], bx.grown(places, 1, 0))[0]
    )

    signs = []
    for index in (at for at in candidates.tolist() if blobs.shape(at).mean() > 0.68):
        box = Box(*blobs.boxes[index].tolist())
        level = np.abs(box.centre[1] - bx.middles(places)) < 0.22 * bx.heights(places)
        row = [words[at] for at in np.flatnonzero(level).tolist()]
        if beside := (_dashed if is_dash[index] else _bulleted)(box, row):
            place = beside.box._replace(left=box.left, right=box.right)
            signs.append(
                Word("-" if is_dash[index] else "•", place, beside.size, 0.9, scanned=True)
            )
    return signs


def _dashed(box: Box, row: list[Word]) -> Word | None:
    """The nearest word, if this is a table's nil or a minus sign in its row."""
    nearest = max(row, key=lambda word: box.x_overlap(word.box), default=None)
    fits = (
        nearest and box.height < 0.25 * nearest.box.height and box.width > 0.2 * nearest.box.height
    )
    return nearest if fits else None


def _bulleted(box: Box, row: list[Word]) -> Word | None:
    """The word that this is the bullet of."""
    near = [word for word in row if -box.x_overlap(word.box) < FURTHEST_BULLET * word.box.height]
    if any(
        word.box.left < box.left and -box.x_overlap(word.box) < word.box.height for word in near
    ):
        return None
    return min(
        (word for word in near if word.box.left > box.left), key=lambda w: w.box.left, default=None
    )
