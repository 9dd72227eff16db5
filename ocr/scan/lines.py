"""Find the lines of clean print by chaining components into runs, and runs into lines."""

from dataclasses import dataclass

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import neighbours
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion

SHARED = -1  # stands for the component's index in each half of one that two lines share


@dataclass
class Runs:
    """Boxes grouped into runs. Only those flagged as `letters` determine a run's height."""

    boxes: np.ndarray
    group: np.ndarray
    letters: np.ndarray

    def __post_init__(self) -> None:
        self.outlines = bx.around(self.boxes, self.group)
        self.counts = np.bincount(self.group, self.letters)
        self.heights = np.bincount(self.group, bx.heights(self.boxes) * self.letters) / self.counts

    def joined(self, i: np.ndarray, j: np.ndarray, letters: np.ndarray) -> "Runs":
        return Runs(self.boxes, bx.groups(len(self.counts), i, j)[self.group], letters)


def find_lines(scan: PreparedScan) -> list[LineRegion]:
    ids = np.flatnonzero(~scan.pictorial & ~_box_ends(scan))  # the components that may be text
    sideways = _sideways_runs(scan.components.boxes[ids], scan.letter)
    regions = [LineRegion(Box(*box), turn=270, suspect=True) for box in sideways.tolist()]
    ids = np.delete(ids, bx.meeting(scan.components.boxes[ids], bx.grown(sideways, -1, -1))[0])
    if not len(ids):
        return regions

    boxes, ids = _split_between_lines(scan, ids)
    dividers = scan.rules.vertical
    pairs = _undivided(boxes, *neighbours(boxes, th.MAX_LETTER_GAP), dividers)
    runs = Runs(boxes, bx.groups(len(boxes), *pairs), np.ones(len(boxes), bool))
    runs = _with_punctuation(runs, scan.letter, dividers)
    runs = _with_strays(_joined_across_spaces(runs, dividers), dividers)

    is_text = _is_text(runs, scan)
    owned = np.zeros(len(scan.components.boxes) + 1, bool)
    owned[ids[is_text[runs.group] & (ids != SHARED)] + 1] = True
    for number, own in enumerate(bx.members(runs.group)):
        if is_text[number]:
            region = _region(boxes[own], runs.letters[own])
            region.foreign = owned.copy()
            region.foreign[ids[own] + 1] = False
            regions.append(region)
    return regions


def _box_ends(scan: PreparedScan) -> np.ndarray:
    """Flag the components that join the ends of two rules: the short sides of a flat box."""
    boxes, rules = scan.components.boxes, scan.rules.horizontal
    reach = th.BOX_END_REACH * scan.letter
    ends = np.vstack([rules[:, [side, bx.TOP, side, bx.BOTTOM]] for side in (bx.LEFT, bx.RIGHT)])
    touching = bx.meeting(bx.grown(ends, reach, reach), boxes)[1]
    is_thin = (bx.widths(boxes) < th.MAX_BOX_END * scan.letter) & (bx.heights(boxes) > scan.letter)
    return is_thin & (np.bincount(touching, minlength=len(boxes)) >= 2)


def _sideways_runs(boxes: np.ndarray, letter: float) -> np.ndarray:
    """The boxes of vertical words: close stacks of components with nothing beside them."""
    sizeable = np.maximum(bx.widths(boxes), bx.heights(boxes)) >= th.SIZEABLE * letter
    boxes = bx.transposed(boxes[sizeable])
    if not len(boxes):
        return boxes
    stack = bx.groups(len(boxes), *neighbours(boxes, reach=th.STACK_GAP))
    beside = np.zeros(len(boxes))
    beside[np.concatenate(neighbours(bx.transposed(boxes), reach=th.BESIDE_GAP))] = 1
    outlines, count = bx.around(boxes, stack), np.bincount(stack)
    thickness = bx.heights(outlines)
    free = np.bincount(stack, beside) <= th.MAX_BESIDE * count
    words = free & (bx.widths(outlines) > 2 * thickness) & (thickness > 0.7 * letter)
    sure = words & (count >= 3)
    if not sure.any():
        return np.empty((0, 4))
    # A certain word also takes in the shorter stacks that are in line with it.
    parts, sure = outlines[free], sure[free]
    line = bx.groups(len(parts), *neighbours(parts, reach=th.STACK_WORD_GAP))
    return bx.transposed(bx.around(parts, line)[np.bincount(line, sure) > 0])


def _split_between_lines(scan: PreparedScan, ids: np.ndarray) -> bx.Pair:
    """The components' boxes, each cut in two where a descender touches the line below."""
    boxes, letter = scan.components.boxes[ids], scan.letter
    height, middle = bx.heights(boxes), bx.middles(boxes)
    tall = np.flatnonzero((height > th.MIN_JOINED * letter) & (height < th.MAX_JOINED * letter))
    i, j = bx.meeting(bx.grown(boxes[tall], 1.5 * letter, -0.4 * letter), boxes)
    i, j = tall[i], j
    fits = (height[j] > th.MIN_NEIGHBOUR * letter) & (height[j] < th.MAX_NEIGHBOUR * height[i])
    offset = (middle[j] - middle[i]) / height[i]
    parted, halves = [], []
    for index in np.intersect1d(i[fits & (offset < -0.15)], i[fits & (offset > 0.15)]).tolist():
        shape = scan.components.shape(ids[index])
        third = len(shape) // 3
        neck = third + int(shape[third:-third].sum(axis=1).argmin())
        if shape[neck].sum() <= th.MAX_NECK * letter:
            parted.append(index)
            for start, stop in (0, neck), (neck + 1, len(shape)):
                inked = np.flatnonzero(shape[start:stop].any(axis=0))
                corner = boxes[index, [bx.LEFT, bx.TOP] * 2]
                halves.append(corner + np.array([inked[0], start, inked[-1] + 1, stop]))
    boxes = np.vstack([np.delete(boxes, parted, axis=0), *halves])
    return boxes, np.append(np.delete(ids, parted), np.full(len(halves), SHARED))


def _undivided(boxes: np.ndarray, i: np.ndarray, j: np.ndarray, dividers: np.ndarray) -> bx.Pair:
    """The pairs that no vertical rule separates."""
    if not len(dividers):
        return i, j
    a, b = boxes[i], boxes[j]
    ends = np.minimum(a[:, bx.RIGHT], b[:, bx.RIGHT]), np.maximum(a[:, bx.LEFT], b[:, bx.LEFT])
    y = (bx.middles(a) + bx.middles(b)) / 2
    gaps = np.column_stack([np.minimum(*ends), y, np.maximum(*ends), y])
    divided = bx.meeting(gaps, dividers)[0]
    return np.delete(i, divided), np.delete(j, divided)


def _with_punctuation(runs: Runs, letter: float, dividers: np.ndarray) -> Runs:
    """Attach dots, accents, quotes and dashes to the nearest suitable letter."""
    typical = runs.heights[runs.group]
    is_plausible = (typical < th.MAX_HOST * letter) | (runs.counts[runs.group] > 1)
    hosts = np.flatnonzero((typical > th.MIN_HOST * letter) & is_plausible)
    reach = bx.grown(runs.boxes[hosts], typical[hosts], th.SIGN_REACH * typical[hosts])
    part, host = bx.meeting(runs.outlines, reach)
    host = hosts[host]
    small, own, size = runs.outlines[part], runs.boxes[host], typical[host]
    outside = np.maximum(own[:, bx.TOP] - bx.middles(small), bx.middles(small) - own[:, bx.BOTTOM])
    width, height = bx.widths(small), bx.heights(small)
    is_dash = (height < th.MAX_DASH_HEIGHT * size) & (width < th.MAX_DASH_WIDTH * size)
    is_dash &= outside < 0
    is_sign = (runs.heights[part] < th.MAX_SIGN_HEIGHT * size) & (width < th.MAX_SIGN_WIDTH * size)
    is_sign &= (runs.counts[part] <= 4) & (outside < th.SIGN_REACH * size)
    # Beside a headline, something as large as the page's letters may be a word of its own.
    is_sign &= (runs.heights[part] < 0.8 * letter) | (runs.counts[part] <= 2)
    # Beside a drop cap, a signature or two joined letters, it is a letter of another line.
    is_letter = (runs.heights[part] >= th.MIN_LONE_SIZE * letter) & (size > th.LARGE_HOST * letter)
    is_sign &= ~is_letter | ((runs.counts[runs.group[host]] > 1) & (outside < 0))
    distance = 2 * bx.y_gaps(small, own).clip(0) + bx.x_gaps(small, own).clip(0)
    # A dot between two lines belongs to the letter under it.
    is_under = (small[:, bx.TOP] > own[:, bx.BOTTOM]) & (width < 0.4 * size)
    distance = np.where(is_dash | is_sign, distance + 0.4 * size * is_under, np.inf)
    return _attached(runs, part, runs.group[host], distance, dividers)


def _with_strays(runs: Runs, dividers: np.ndarray) -> Runs:
    """Attach to each line the large commas and parts of broken letters that lie within it."""
    part, host = bx.meeting(runs.outlines, bx.grown(runs.outlines, runs.heights / 2, 0))
    stray, line, size = runs.outlines[part], runs.outlines[host], runs.heights[host]
    fits = (runs.counts[part] <= 2) & (runs.counts[host] > runs.counts[part])
    fits &= bx.widths(stray) < th.MAX_STRAY_WIDTH * size
    fits &= bx.heights(stray) < th.MAX_STRAY_HEIGHT * size
    distance = np.abs(bx.middles(stray) - bx.middles(line))
    fits &= distance < bx.heights(line) / 2 + th.STRAY_REACH * size
    return _attached(runs, part, host, np.where(fits, distance, np.inf), dividers)


def _attached(
    runs: Runs, part: np.ndarray, host: np.ndarray, distance: np.ndarray, dividers: np.ndarray
) -> Runs:
    """Attach each small run to its nearest host run, where it no longer counts as a letter."""
    order = np.argsort(distance, kind="stable")
    order = order[np.isfinite(distance[order]) & (part != host)[order]]
    part, host = _undivided(runs.outlines, part[order], host[order], dividers)
    part, nearest = np.unique(part, return_index=True)
    return runs.joined(part, host[nearest], runs.letters & ~np.isin(runs.group, part))


def _joined_across_spaces(runs: Runs, dividers: np.ndarray) -> Runs:
    cores = bx.around(runs.boxes[runs.letters], runs.group[runs.letters])
    cores[:, [bx.LEFT, bx.RIGHT]] = runs.outlines[:, [bx.LEFT, bx.RIGHT]]
    size, height = runs.heights, bx.heights(cores)
    i, j = bx.meeting(bx.grown(cores, th.MAX_WORD_GAP * size, 0), cores)
    shorter, taller = np.minimum(height[i], height[j]), np.maximum(height[i], height[j])
    needed = np.maximum(th.MIN_SHORT_OVERLAP * shorter, th.MIN_TALL_OVERLAP * taller)
    fits = -bx.y_gaps(cores[i], cores[j]) > needed
    fits &= (size[i] < 2 * size[j]) & (size[j] < 2 * size[i])
    return runs.joined(*_undivided(cores, i[fits], j[fits], dividers), runs.letters)


def _is_text(runs: Runs, scan: PreparedScan) -> np.ndarray:
    """Flag the runs that are text. Small ones must be as long as a word, unlike specks and dots."""
    width, height = bx.widths(runs.outlines), bx.heights(runs.outlines)
    pixels = runs.heights * scan.factor
    is_readable = (runs.heights >= th.MIN_WORD_SIZE * scan.letter) | (pixels >= th.READABLE_SIZE)
    is_word = is_readable & (width >= 2 * height)
    is_sized = is_word | (runs.heights >= th.MIN_LONE_SIZE * scan.letter)
    is_line = (height < th.MAX_LINE_HEIGHT * runs.heights) & (width > 0.08 * height)
    return is_sized & is_line & (pixels >= th.MIN_TEXT_SIZE)


def _region(boxes: np.ndarray, letters: np.ndarray) -> LineRegion:
    left, right = boxes[:, bx.LEFT].min(), boxes[:, bx.RIGHT].max()
    x = (boxes[:, bx.LEFT] + boxes[:, bx.RIGHT] - left - right) / 2
    size = float(bx.heights(boxes[letters]).mean())
    slope, bend = _baseline(x[letters], boxes[letters, bx.BOTTOM], size)
    drop = (slope + bend * x) * x
    tops, bottoms = boxes[:, bx.TOP] - drop, boxes[:, bx.BOTTOM] - drop
    # Accents and commas extend the box, but only so far, in case they are specks.
    top = max(tops.min(), tops[letters].min() - th.MAX_ACCENT * size)
    bottom = min(bottoms.max(), bottoms[letters].max() + th.MAX_COMMA * size)
    box = Box(*map(float, (left, top, right, bottom)))
    suspect = int(letters.sum()) < th.MIN_RUN and box.width < 2 * box.height
    return LineRegion(box, slope, bend, suspect=suspect)


def _baseline(x: np.ndarray, bottoms: np.ndarray, size: float) -> tuple[float, float]:
    """The slope and curvature of the baseline, by a robust fit that discounts descenders."""
    reach = float(np.abs(x).max())
    if len(x) < th.MIN_SLOPE_LETTERS or reach < th.MIN_SLOPE_REACH * size:
        return 0.0, 0.0
    terms = np.vander(x / reach, 3 if len(x) >= th.MIN_BEND_LETTERS else 2, increasing=True)
    weight = np.ones(len(x))
    for _ in range(4):
        weighted = terms.T * weight
        fit = np.linalg.solve(weighted @ terms + 1e-6 * np.eye(terms.shape[1]), weighted @ bottoms)
        below = bottoms - terms @ fit
        weight = 1 / (1 + (below / np.where(below > 0, th.BELOW_SCALE, th.ABOVE_SCALE) / size) ** 2)
    _, slope, bend = np.append(fit, 0)[:3].tolist()
    if abs(slope) + abs(bend) < th.MIN_DRIFT * size:
        return 0.0, 0.0
    return slope / reach, bend / reach**2
