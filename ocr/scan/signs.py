"""Recognise by shape the lone signs that recognisers miss: dashes, bullets, ticks, + : and %."""

import cv2
import numpy as np

from ocr.page import Box, Word
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.prepared import PreparedScan


def find_signs(scan: PreparedScan, words: list[Word]) -> list[Word]:
    """The signs among the components outside every word. Boxes are in the scan's pixels."""
    boxes, letter = scan.components.boxes, scan.letter
    places = np.array([word.box for word in words]).reshape(-1, 4)
    width, height = bx.widths(boxes), bx.heights(boxes)
    longer = np.maximum(width, height)
    ids = np.flatnonzero((longer >= th.MIN_DOT * letter) & (longer <= th.MAX_SIGN * letter))
    ids = ids[~scan.pictorial[ids]]
    boxes = boxes[np.delete(ids, bx.meeting(boxes[ids], bx.grown(places, 1, 0))[0])]
    across, down = (share * letter for share in th.SIGN_PARTS)
    group = bx.groups(len(boxes), *bx.meeting(bx.grown(boxes, across, down), boxes))
    boxes, parts = bx.around(boxes, group), np.bincount(group)
    ids = np.flatnonzero((bx.widths(boxes) >= th.MIN_SIGN * letter) | (parts == 2))
    # A dashed line, a texture and dirt all have more of their kind close by.
    i, j = bx.meeting(bx.grown(boxes[ids], th.SIGN_CLEARANCE * letter, letter / 3), boxes[ids])
    signs = []
    for index in np.delete(ids, i[i != j]).tolist():
        box = Box(*boxes[index].tolist())
        offsets = np.abs(box.centre[1] - bx.middles(places)) / bx.heights(places)
        row = [words[at] for at in np.flatnonzero(offsets < th.MAX_SIGN_OFFSET).tolist()]
        text = _sign(scan, box) if row else ""
        if text and (beside := _bulleted(box, row) if text == "•" else _host(text, box, row)):
            place = beside.box._replace(left=box.left, right=box.right)
            signs.append(Word(text, place, beside.size, th.SIGN_CONFIDENCE, scanned=True))
    extent = bx.around(places, np.zeros(len(places), int))
    return [sign for sign in signs if sign.text != "-" or _is_among(sign.box, Box(*extent[0]))]


def _sign(scan: PreparedScan, box: Box) -> str:
    """The sign that the ink in this box has the shape of, if any."""
    left, top, right, bottom = map(int, box.scaled(scan.factor))
    patch = scan.image[top:bottom, left:right]
    if patch.min() > th.MAX_SIGN_TONE:
        return ""
    dark = patch < (int(patch.min()) + 255) // 2
    x, y, width, height = cv2.boundingRect(dark.view(np.uint8))
    dark = dark[y : y + height, x : x + width]
    if compound := _colon_or_percent(dark):
        return compound
    is_square = abs(width - height) <= 1 + 0.15 * height
    if dark.mean() > th.MIN_SIGN_FILL:
        if width >= max(th.MIN_DASH_ASPECT * height, th.MIN_DASH):
            return "-"
        return "•" if is_square and 3 <= box.height <= th.MAX_BULLET * scan.letter else ""
    if min(width, height) < th.MIN_SHAPED_SIGN:
        return ""
    return "+" if is_square and _is_plus(dark) else "✓" if is_tick(dark) else ""


def _colon_or_percent(dark: np.ndarray) -> str:
    """A colon is two equal dots above each other, and a % two rings that a stroke keeps apart."""
    mask = dark.astype(np.uint8)
    count, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count < 3:
        return ""
    _, _, widths, heights, areas = stats[1:].T
    is_dot = (np.abs(widths - heights) <= 1 + widths / 3) & (
        areas > th.MIN_SIGN_FILL * widths * heights
    )
    if count == 3 and is_dot.all() and widths.min() >= mask.shape[1] - 1 - mask.shape[1] // 4:
        return ":" if heights.sum() < th.MIN_SIGN_FILL * len(mask) and areas.min() > 2 else ""
    count, _, _, centres = cv2.connectedComponentsWithStats(
        np.pad(1 - mask, 1, constant_values=1), connectivity=4
    )
    if count != 4:  # the ink, the paper around it, and two holes
        return ""
    across, down = centres[3] - centres[2]
    return "%" if across > 0 and down > len(mask) / 3 else ""


def _is_plus(dark: np.ndarray) -> bool:
    """Whether a full stroke runs through the middle each way, and the corners are empty."""
    rows, columns = (side // 3 for side in dark.shape)
    across, down = dark[rows:-rows].any(axis=0), dark[:, columns:-columns].any(axis=1)
    corners = dark[np.r_[:rows, -rows:0]][:, np.r_[:columns, -columns:0]]
    return bool(across.all() and down.all() and corners.mean() < 0.05)


def is_tick(dark: np.ndarray) -> bool:
    """Whether it is one stroke that falls a little, and then rises further to the top right."""
    height, width = dark.shape
    if not (0.5 < width / height < 2 and dark.any(axis=0).all()):
        return False
    tops, bottoms = dark.argmax(axis=0), height - dark[::-1].argmax(axis=0)
    turn = round(np.flatnonzero(bottoms == height).mean())
    # The arms are judged by their lower edge, since a steep arm hides part of the other from above.
    falls, rises = np.diff(bottoms[: turn + 1]), -np.diff(bottoms[turn:])
    is_angle = (
        falls.min(initial=0) >= -1 and rises.min(initial=0) >= -1 and 0.1 < turn / width < 0.5
    )
    is_open = np.mean(dark.sum(axis=0) >= bottoms - tops - 1) > 0.7 and dark.mean() < 0.5
    has_ends = (
        0.25 < tops[0] / height < 0.85 and bottoms[0] < height - 1 and tops[-1] < 0.2 * height
    )
    return bool(is_angle and is_open and has_ends and bottoms[-1] < 0.4 * height)


def _host(text: str, box: Box, row: list[Word]) -> Word | None:
    """The nearest word in the sign's row, if their sizes fit."""
    nearest = max(row, key=lambda word: box.x_overlap(word.box))
    height = nearest.box.height
    if text == ":":
        is_sized = th.MIN_SIGN * height < box.height < th.MAX_COLON * height
        return nearest if is_sized and any(word.box.left < box.left for word in row) else None
    is_thin = text != "-" or box.height < th.MAX_DASH_HEIGHT * height
    return nearest if is_thin and box.width > 0.2 * height else None


def _bulleted(box: Box, row: list[Word]) -> Word | None:
    """The word that follows this bullet, unless another word comes just before it."""
    near = [word for word in row if -box.x_overlap(word.box) < th.MAX_BULLET_GAP * word.box.height]
    if any(w.box.left < box.left and -box.x_overlap(w.box) < w.box.height for w in near):
        return None
    return min((w for w in near if w.box.left > box.left), key=lambda w: w.box.left, default=None)


def _is_among(dash: Box, text: Box) -> bool:
    """Whether a dash is within the width of the page's text. Further out it is a fold mark."""
    return dash.x_overlap(text) > -th.MAX_BULLET_GAP * dash.height
