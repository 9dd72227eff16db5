"""Compare what was read with the page's original pixels, and read the strokes that are left.

Preprocessing loses text: light letters on a colour, tall digits that pass for rules, pale print.
No step that sees only its result can notice that.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.backwards import is_show_through
from ocr.scan.components import Components
from ocr.scan.detector import detect_lines
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.leftovers import Read
from ocr.scan.ornaments import is_ornament
from ocr.scan.pixels import morph, shrunk
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion, cores, outlines
from ocr.scan.rivals import best_of


def with_residual(
    scan: PreparedScan, hypotheses: list[LineHypothesis], unread: list[Box], read: Read
) -> tuple[list[LineHypothesis], list[Box]]:
    """Add the lines that only the original shows, and update the boxes of unread text."""
    if not (regions := _residual_lines(scan, hypotheses)):
        return hypotheses, unread
    hypotheses = best_of(hypotheses, list(filter(_is_lettering, read(regions))))
    spans = np.array([each.span for each in hypotheses]).reshape(-1, 4)
    added = spans[[each.line.region.is_original for each in hypotheses]]
    # The tips of a headline's letters may have been read as characters.
    hypotheses = [
        each
        for each in hypotheses
        if each.line.region.is_original
        or each.length > 2
        or bx.share_in(each.span, added) < th.MIN_COVERED
    ]
    unread = [box for box in unread if bx.share_in(box, added) < th.MIN_COVERED]
    known = np.vstack([spans, np.reshape(unread, (-1, 4))])
    long = (region.box for region in regions if region.length > th.MIN_UNREAD_LINE)
    left = (box for box in long if bx.share_in(box, known) < th.MAX_UNREAD_OVERLAP)
    return hypotheses, unread + [
        b for b in left if _is_strong(scan, b) and not is_ornament(scan, b)
    ]


def _is_lettering(found: LineHypothesis) -> bool:
    """The ticks of an axis and other patterns are read as one or two letters, over and over."""
    if is_show_through(found.line):
        return False
    text = "".join(word.text for word in found.words)
    different = len(set(filter(str.isalnum, text)))
    if found.confidence > th.LEGIBLE_CONFIDENCE:
        return different > 1 or len(text) < th.MIN_RUN or text.isdecimal()
    return different > th.MIN_RUN and _is_strong(found.line.scan, found.line.region.box)


def _is_strong(scan: PreparedScan, box: Box) -> bool:
    """Faint strokes may shine through from the back, so they count only if they read well."""
    left, top, right, bottom = (max(0, round(side)) for side in box)
    pixels = scan.original.small[top:bottom, left:right]
    return bool(pixels.size and np.ptp(pixels) > th.MIN_STRONG_CONTRAST)


def _residual_lines(scan: PreparedScan, hypotheses: list[LineHypothesis]) -> list[LineRegion]:
    """The lines that the detector finds in the original, where no sure line explains the edges."""
    lines = outlines([replace(each.line.region, box=each.span) for each in hypotheses])
    is_turned = [each.line.region.turn % 180 for each in hypotheses]
    thickness = np.where(is_turned, bx.widths(lines), bx.heights(lines))
    # A large line may be two, or may have lost its stems to the search for rules.
    is_large = thickness > th.MIN_HEADLINE * (np.median(thickness) if len(lines) else 0)
    words, sizes = _word_like(scan, lines[~is_large])
    if not len(seeds := np.vstack([words, lines[is_large]])):
        return []
    sizes = np.append(sizes, thickness[is_large])
    level = (region for region in _detected(scan, seeds, sizes) if not region.turn)
    thinnest = max(th.MIN_LONE_SIZE * scan.letter, th.MIN_LEGIBLE_LINE / scan.factor)
    found = (region for region in level if region.box.height > thinnest)
    parts = filter(None, (_unexplained(region, lines[~is_large]) for region in found))
    seeded = (part for part in parts if bx.share_in(part.box, seeds) > th.MIN_SEEDED)
    return [replace(part, is_original=True) for part in seeded]


def _detected(scan: PreparedScan, seeds: np.ndarray, sizes: np.ndarray) -> Iterator[LineRegion]:
    """The lines around the seeds, whose letters have these sizes. Small areas come first."""
    areas = bx.merged(bx.grown(seeds, th.RESIDUAL_REACH * sizes, sizes / 2))
    areas = areas.clip(0, np.tile(scan.small.shape[::-1], 2))
    budget = float(th.RESIDUAL_PIXELS)
    for box in sorted(map(Box._make, areas.tolist()), key=lambda box: box.area):
        own = bx.meeting(np.array([box]), seeds)[1]
        size = np.exp(np.average(np.log(sizes[own]), weights=bx.areas(seeds[own])))
        scale = min(th.RESIDUAL_LINE / size, np.sqrt(th.RESIDUAL_PIXELS / box.area))
        yield from detect_lines(scan.original.small, box, scale)
        if (budget := budget - box.area * scale**2) < 0:
            return


def _unexplained(region: LineRegion, lines: np.ndarray) -> LineRegion | None:
    """The longest part of a detected line outside these lines, if it can hold a word."""
    met = lines[bx.meeting(cores([region]), lines)[1]]
    if not len(met):
        return region
    met = met[met[:, bx.LEFT].argsort()]
    starts = [region.box.left, *np.maximum.accumulate(met[:, bx.RIGHT]).tolist()]
    ends = [*met[:, bx.LEFT].tolist(), region.box.right]
    left, right = max(zip(starts, ends, strict=True), key=lambda part: part[1] - part[0])
    is_word = right - left > th.MIN_CELL_TEXT * region.box.height
    return region.part(left, right) if is_word else None


def _word_like(scan: PreparedScan, lines: np.ndarray) -> bx.Pair:
    """The boxes of what may be words outside these lines, and the heights of their letters."""
    if not scan.original.has_tones:  # preprocessing loses little of a black and white page
        return np.empty((0, 4)), np.empty(0)
    patterns = scan.components.boxes[scan.components.runs.is_pattern]
    marks = np.reshape([mark.box for mark in scan.marks], (-1, 4))
    known, small = np.vstack([lines, patterns, marks]), scan.original.small
    boxes, sizes = [], []
    for factor in 1, th.HEADLINE_FACTOR:
        found = _rows_of_edges(shrunk(small, factor), known / factor, scan.letter)
        boxes.append(factor * found)
        sizes.append(factor * bx.heights(found).clip(scan.letter, th.MAX_LETTER * scan.letter))
    return np.vstack(boxes), np.concatenate(sizes)


def _rows_of_edges(image: np.ndarray, known: np.ndarray, letter: float) -> np.ndarray:
    """Letters of either polarity have upright edges, close together and about equally tall."""
    edges = cv2.absdiff(image, np.roll(image, 2, axis=1))
    edges = cv2.threshold(edges, th.MIN_EDGE, 255, cv2.THRESH_BINARY)[1]
    edges[:, :2] = 0
    for left, top, right, bottom in bx.grown(known, 3, 2).clip(0).astype(int).tolist():
        edges[top:bottom, left:right] = 0
    edges = morph(edges, cv2.MORPH_OPEN, 1, 3)
    edges = morph(edges, cv2.MORPH_TOPHAT, 1, th.MAX_LETTER * letter)  # without rules and borders
    rows = morph(edges, cv2.MORPH_CLOSE, letter, 1)
    rows = morph(rows, cv2.MORPH_OPEN, letter, th.SIZEABLE * letter - 1)
    return Components.of(rows).boxes if cv2.countNonZero(rows) else np.empty((0, 4))
