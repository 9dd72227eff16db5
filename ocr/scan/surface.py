"""Find the table or cloth around the paper in a photo, whose texture would pass for ink."""

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.detector import detect_lines
from ocr.scan.pixels import morph, quantile
from ocr.scan.prepared import Overview
from ocr.scan.regions import outlines


def find_surface(grey: np.ndarray, overview: Overview, background: np.ndarray) -> np.ndarray | None:
    """A mask, as large as `background`, of the dark and textured area outside every sheet.

    Whatever the text detector finds is kept out of it, since that may be paper in deep shadow.
    """
    limit = th.MAX_TEXTURE_TONE * quantile(background, th.PAPER_QUANTILE)
    if quantile(background, th.MIN_SURFACE) > limit:
        return None
    span = max(background.shape) / th.CLOSING_PARTS
    paper = morph((background > limit).view(np.uint8), cv2.MORPH_OPEN, 2 * span, 2 * span)
    boxes, shrink = overview.components.boxes, paper.shape[1] / overview.small.shape[1]
    if np.count_nonzero(_is_outside(_hulls(paper), boxes * shrink)) < th.MIN_TEXTURE_MARKS:
        return None
    scale = np.sqrt(th.DETECTOR_PAGE[0] / grey.size)
    found = detect_lines(grey, Box(0, 0, *grey.shape[::-1]), scale)
    lines = outlines([line for line in found if not line.suspect]) * paper.shape[1] / grey.shape[1]
    if not len(lines) or np.mean(_is_outside(_hulls(paper), lines)) > th.MAX_TEXT_OFF_PAPER:
        return None
    margin = th.BLOCK_GAP * np.minimum(bx.widths(lines), bx.heights(lines))
    for left, top, right, bottom in bx.grown(lines, margin, margin).clip(0).astype(int).tolist():
        paper[top:bottom, left:right] = 1
    return _hulls(paper) == 0


def _hulls(mask: np.ndarray) -> np.ndarray:
    """Fill the convex hull of each area, since dark print cuts bays into the paper's."""
    filled = mask.copy()
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cv2.fillConvexPoly(filled, cv2.convexHull(contour), [1])
    return filled


def _is_outside(mask: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).clip(0, np.subtract(mask.shape[::-1], 1)).T
    return mask[y.astype(int), x.astype(int)] == 0
