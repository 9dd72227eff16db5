"""Compare what was read with the page's original pixels, and read the strokes that are left.

Preprocessing loses text: light letters on a colour, tall digits that pass for rules, pale print.
No step that sees only its result can notice that.
"""

from dataclasses import replace

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components
from ocr.scan.detector import detect_lines
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.leftovers import Read
from ocr.scan.ornaments import is_ornament
from ocr.scan.pixels import morph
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
    unread = [box for box in unread if bx.share_in(box, added) < th.MIN_COVERED]
    known = np.vstack([spans, np.reshape(unread, (-1, 4))])
    long = (region.box for region in regions if region.length > th.MIN_UNREAD_LINE)
    left = (box for box in long if bx.share_in(box, known) < th.MAX_UNREAD_OVERLAP)
    return hypotheses, unread + [
        b for b in left if _is_strong(scan, b) and not is_ornament(scan, b)
    ]


def _is_lettering(found: LineHypothesis) -> bool:
    """The ticks of an axis and other patterns are read as one or two letters, over and over."""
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
    letter = scan.letter
    lines = outlines([replace(each.line.region, box=each.span) for each in hypotheses])
    is_turned = [each.line.region.turn % 180 for each in hypotheses]
    thickness = np.where(is_turned, bx.widths(lines), bx.heights(lines))
    # A large line may be two, or may have lost its stems to the search for rules.
    is_large = thickness > th.MIN_HEADLINE * (np.median(thickness) if len(lines) else 0)
    words = _word_like(scan, lines[~is_large])
    if not len(seeds := np.vstack([words, lines[is_large]])):
        return []
    sizes = np.append(bx.heights(words).clip(letter, th.MAX_LETTER * letter), thickness[is_large])
    areas = bx.merged(bx.grown(seeds, 2 * sizes, sizes))
    area, seed = bx.meeting(areas, seeds)
    regions, budget = [], float(th.RESIDUAL_PIXELS)
    for own in sorted(bx.members(area), key=lambda own: bx.areas(areas)[area[own[0]]]):
        box = Box(*areas[area[own[0]]])
        scale = th.RESIDUAL_LINE / float(np.median(sizes[seed[own]]))
        scale = min(scale, np.sqrt(th.RESIDUAL_PIXELS / box.area))
        if budget > 0:
            budget -= box.area * scale**2
            found = detect_lines(scan.original.small, box, scale)
            regions += [
                _trimmed(r, seeds[seed[own]]) if _is_cut(r.box, box, scan) else r for r in found
            ]
    regions = [regions[index] for index in np.unique(bx.meeting(cores(regions), seeds)[0])]
    return [
        replace(region, is_original=True)
        for region, core in zip(regions, map(Box._make, cores(regions)), strict=True)
        if bx.share_in(core, lines[~is_large]) < th.MAX_EXPLAINED
    ]


def _trimmed(region: LineRegion, seeds: np.ndarray) -> LineRegion:
    """The part of a line that has seeds. The rest has been read with the line that it continues."""
    own = seeds[bx.meeting(cores([region]), seeds)[1]]
    if not len(own) or region.turn:
        return region
    left = max(region.box.left, own[:, bx.LEFT].min() - 1)
    right = min(region.box.right, own[:, bx.RIGHT].max() + 1)
    return region.part(float(left), float(right))


def _is_cut(line: Box, area: Box, scan: PreparedScan) -> bool:
    """Whether a line runs out of the area that was searched."""
    is_cut_before = line.left < area.left + scan.letter / 2 and area.left > 0
    is_cut_after = line.right > area.right - scan.letter / 2
    return is_cut_before or (is_cut_after and area.right < scan.small.shape[1])


def _word_like(scan: PreparedScan, lines: np.ndarray) -> np.ndarray:
    """The boxes of the rows of upright edges outside these lines, in either polarity."""
    small, letter = scan.original.small, scan.letter
    edges = np.zeros_like(small)
    cv2.threshold(cv2.absdiff(small[:, 2:], small[:, :-2]), th.MIN_EDGE, 255, 0, edges[:, 1:-1])
    patterns = scan.components.boxes[scan.components.runs.is_pattern]
    marks = np.reshape([mark.box for mark in scan.marks], (-1, 4))
    known = bx.grown(np.vstack([lines, patterns, marks]), 2, 2).clip(0).astype(int)
    for left, top, right, bottom in known.tolist():
        edges[top:bottom, left:right] = 0
    edges = morph(edges, cv2.MORPH_OPEN, 1, 3)
    edges &= ~morph(edges, cv2.MORPH_OPEN, 1, th.MAX_LETTER * letter)  # rules, and sides of panels
    rows = morph(
        morph(edges, cv2.MORPH_CLOSE, letter, 1), cv2.MORPH_OPEN, letter, th.SIZEABLE * letter - 1
    )
    if not cv2.countNonZero(rows):
        return np.empty((0, 4))
    return Components.of(rows).boxes
