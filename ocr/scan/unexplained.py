"""Search the original page with the text detector, wherever no word explains its edges."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components
from ocr.scan.detector import detect_lines
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.pixels import morph, shrunk
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion, cores, outlines


class Gapped(NamedTuple):
    """A detected line, and the stretches of it that no word covers."""

    line: LineRegion
    parts: list[LineRegion]  # each can hold a word
    scraps: list[LineRegion]  # shorter, beside or between the words that were read


def gapped_lines(scan: PreparedScan, hypotheses: list[LineHypothesis]) -> Iterator[Gapped]:
    """The lines of ordinary size around the edges that no word explains."""
    is_large = _thicknesses(hypotheses)[1]
    pairs = zip(hypotheses, is_large, strict=True)
    sure = [each for each, large in pairs if each.confidence > th.CONVINCING or not large]
    words = np.vstack([word_boxes(sure), _marks(scan)])
    # On a clean black and white page, line finding has seen every lone character.
    is_clean = not scan.original.has_tones and any(each.recogniser for each in hypotheses)
    shortest = th.MIN_JOINED_WORD if is_clean else th.MIN_WORD_SIZE
    rows, notes = _rows_of_edges(scan, words, 1, shortest), _margin_notes(scan, words)
    seeds, sizes = np.vstack([rows, notes]), np.append(bx.heights(rows), bx.widths(notes))
    sizes = sizes.clip(th.SIZEABLE * scan.letter, scan.letter)
    for line in _detected(scan, seeds, sizes, th.RESIDUAL_LETTER, th.RESIDUAL_PIXELS):
        met = words[bx.meeting(cores([line]), words)[1]]
        scraps = _scraps(line, met, scan.letter) if len(met) and not line.turn else []
        inked = [replace(line, box=box) for box in scraps if bx.share_in(box, seeds)]
        yield Gapped(line, _outside(line, met), inked)


def headlines(scan: PreparedScan, hypotheses: list[LineHypothesis]) -> list[LineRegion]:
    """The large lines, read or not. At their scale the detector overlooks ordinary print."""
    lines = outlines([replace(each.line.region, box=each.span) for each in hypotheses])
    # A large line may be two, or may have lost its stems to the search for rules.
    thickness, is_large = _thicknesses(hypotheses)
    is_scrap = np.array([each.length <= 2 for each in hypotheses], bool)
    known, least = lines[~is_large & ~is_scrap], th.MIN_HEADLINE * scan.letter
    seeds, sizes = lines[is_large], thickness[is_large]
    if scan.original.has_tones:  # preprocessing loses little of a black and white page
        for factor in 1, th.HEADLINE_FACTOR:
            found = _rows_of_edges(scan, np.vstack([lines[~is_large], _marks(scan)]), factor, 1)
            found = found[bx.heights(found) > least]
            limits = factor * scan.letter * np.array([1, th.MAX_LETTER])
            seeds = np.vstack([seeds, found])
            sizes = np.append(sizes, bx.heights(found).clip(*limits))
    regions = _detected(scan, seeds, sizes, th.HEADLINE_LINE, th.HEADLINE_PIXELS)
    parts = (part for each in regions if not each.turn for part in _outside(each, known))
    return [p for p in parts if p.box.height > least and bx.share_in(p.box, seeds) > th.MIN_SEEDED]


def word_boxes(hypotheses: list[LineHypothesis]) -> np.ndarray:
    """The boxes of these lines' words on the prepared scan. A turned line has one box."""
    boxes = [np.empty((0, 4))]
    for each in hypotheses:
        region, span = each.line.region, each.span
        if region.turn:
            boxes.append(np.array([span]))
            continue
        ends = np.array([(word.left, word.right) for word in each.words]) - each.words[0].left
        left, right = (span.left + ends / each.line.scan.factor).T
        drop = region.drop((left + right) / 2)
        boxes.append(np.array([left, span.top + drop, right, span.bottom + drop]).T)
    return np.vstack(boxes)


def _thicknesses(hypotheses: list[LineHypothesis]) -> bx.Pair:
    """Each line's extent across its direction, and whether that is far above the usual one."""
    lines = outlines([each.line.region for each in hypotheses])
    is_turned = [each.line.region.turn % 180 for each in hypotheses]
    thickness = np.where(is_turned, bx.widths(lines), bx.heights(lines))
    return thickness, thickness > th.MIN_HEADLINE * (np.median(thickness) if len(lines) else 0)


def _marks(scan: PreparedScan) -> np.ndarray:
    return np.reshape([mark.box for mark in scan.marks], (-1, 4))


def _rows_of_edges(scan: PreparedScan, known: np.ndarray, factor: int, width: float) -> np.ndarray:
    """What may be words outside the known boxes, with letters `factor` times the usual size.

    Letters of either polarity have upright edges, close together and about equally tall.
    `width` is that of the shortest word, in such letters.
    """
    image, letter = shrunk(scan.original.small, factor), scan.letter
    edges = cv2.absdiff(image, np.roll(image, 2, axis=1))
    edges = cv2.threshold(edges, th.MIN_EDGE, 255, cv2.THRESH_BINARY)[1]
    edges[:, :2] = 0
    if factor == 1 and len(scan.rules.vertical):
        edges = cv2.subtract(edges, morph(scan.rules.vertical_mask, cv2.MORPH_DILATE, 5, 1))
    known = np.vstack([known, scan.components.boxes[scan.components.runs.is_pattern]])
    for left, top, right, bottom in bx.grown(known / factor, 3, 2).clip(0).astype(int).tolist():
        edges[top:bottom, left:right] = 0
    edges = morph(edges, cv2.MORPH_OPEN, 1, 3)
    edges = morph(edges, cv2.MORPH_TOPHAT, 1, th.MAX_LETTER * letter)  # without rules and borders
    rows = morph(edges, cv2.MORPH_CLOSE, letter, 1)
    rows = morph(rows, cv2.MORPH_OPEN, width * letter, th.MIN_WORD_SIZE * letter)
    return factor * Components.of(rows).boxes if cv2.countNonZero(rows) else np.empty((0, 4))


def _margin_notes(scan: PreparedScan, known: np.ndarray) -> np.ndarray:
    """Long, narrow stacks of unread components beside the text, as small sideways print makes."""
    boxes, letter = scan.components.boxes, scan.letter
    if not len(known):
        return np.empty((0, 4))
    left, right = np.percentile(known[:, bx.LEFT], 2), np.percentile(known[:, bx.RIGHT], 98)
    boxes = boxes[(boxes[:, bx.RIGHT] < left) | (boxes[:, bx.LEFT] > right)]
    boxes = boxes[(bx.widths(boxes) >= th.MIN_COMPONENT_HEIGHT) & (bx.widths(boxes) < 2 * letter)]
    boxes = np.delete(boxes, bx.meeting(boxes, known)[0], axis=0)
    group = bx.groups(len(boxes), *bx.meeting(bx.grown(boxes, 0, letter), boxes))
    stacks = bx.around(boxes, group)[np.bincount(group) > th.MIN_RUN]
    return stacks[bx.heights(stacks) > th.MIN_PRINT_LINE * bx.widths(stacks)]


def _detected(
    scan: PreparedScan, seeds: np.ndarray, sizes: np.ndarray, wanted: float, pixels: float
) -> Iterator[LineRegion]:
    """The lines around the seeds, whose `sizes` are scaled to `wanted` pixels.

    Small areas come first, and the search ends once the detector has had so many `pixels`.
    """
    context = np.maximum(sizes / 2, th.RESIDUAL_CONTEXT * scan.letter)
    areas = bx.merged(bx.grown(seeds, th.RESIDUAL_REACH * sizes + context, context))
    areas = areas.clip(0, np.tile(scan.small.shape[::-1], 2))
    thinnest = max(th.MIN_WORD_SIZE * scan.letter, th.MIN_LEGIBLE_LINE / scan.factor)
    budget = pixels
    for box in sorted(map(Box._make, areas.tolist()), key=lambda box: box.area):
        own = bx.meeting(np.array([box]), seeds)[1]
        size = np.exp(np.average(np.log(sizes[own]), weights=bx.areas(seeds[own])))
        scale = min(wanted / size, np.sqrt(pixels / box.area))
        for region in detect_lines(scan.original.small, box, scale):
            if region.box.height > thinnest and len(bx.meeting(cores([region]), seeds)[0]):
                yield replace(region, is_original=True)
        if (budget := budget - box.area * scale**2) < 0:
            return


def _outside(region: LineRegion, known: np.ndarray) -> list[LineRegion]:
    """The parts of a detected line outside the known boxes that can hold a word."""
    met = known[bx.meeting(cores([region]), known)[1]]
    if not len(met) or region.turn:
        return [region] if bx.share_in(region.box, met) < th.MAX_UNREAD_OVERLAP else []
    least = th.MIN_CELL_TEXT * region.box.height
    return [region.part(left, right) for left, right in _gaps(region, met) if right - left > least]


def _scraps(region: LineRegion, met: np.ndarray, letter: float) -> list[Box]:
    """The shorter parts that can hold a letter, each as tall as the words that the line meets."""
    top, bottom = np.median(met[:, [bx.TOP, bx.BOTTOM]], axis=0).tolist()
    gaps = (Box(left, top, right, bottom) for left, right in _gaps(region, met))
    return [gap for gap in gaps if letter < gap.width <= th.MIN_CELL_TEXT * region.box.height]


def _gaps(region: LineRegion, met: np.ndarray) -> Iterator[tuple[float, float]]:
    """The start and end of each stretch of a level line beside the boxes that it meets."""
    met = met[met[:, bx.LEFT].argsort()]
    starts = [region.box.left, *np.maximum.accumulate(met[:, bx.RIGHT]).tolist()]
    return zip(starts, [*met[:, bx.LEFT].tolist(), region.box.right], strict=True)
