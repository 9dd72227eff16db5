"""Find the lines of clean print by chaining components into runs, and runs into lines."""

from dataclasses import dataclass
from itertools import compress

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
    dividers = scan.rules.dividers
    pairs = _undivided(boxes, *neighbours(boxes, th.MAX_LETTER_GAP), dividers)
    runs = Runs(boxes, bx.groups(len(boxes), *pairs), np.ones(len(boxes), bool))
    runs = _with_punctuation(runs, scan.letter, dividers)
    runs = _with_strays(_joined_across_spaces(runs, dividers), dividers)

    is_text = _is_text(runs, scan)
    owned = np.zeros(len(scan.components.boxes) + 1, bool)
    owned[ids[is_text[runs.group] & (ids != SHARED)] + 1] = True
    for region, own in compress(zip(_regions(runs), bx.members(runs.group), strict=True), is_text):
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


def _regions(runs: Runs) -> list[LineRegion]:
    boxes, group, letters, size = runs.boxes, runs.group, runs.letters, runs.heights
    left, _, right, _ = runs.outlines.T
    x = (boxes[:, bx.LEFT] + boxes[:, bx.RIGHT] - left[group] - right[group]) / 2
    slope, bend = _baselines(x[letters], boxes[letters, bx.BOTTOM], group[letters], size)
    level = boxes - np.outer((slope[group] + bend[group] * x) * x, [0, 1, 0, 1])
    whole, core = bx.around(level, group), bx.around(level[letters], group[letters])
    # Accents and commas extend the box, but only so far, in case they are specks.
    top = np.maximum(whole[:, bx.TOP], core[:, bx.TOP] - th.MAX_ACCENT * size)
    bottom = np.minimum(whole[:, bx.BOTTOM], core[:, bx.BOTTOM] + th.MAX_COMMA * size)
    is_suspect = (runs.counts < th.MIN_RUN) & (right - left < 2 * (bottom - top))
    rows = np.column_stack([left, top, right, bottom, slope, bend, is_suspect]).tolist()
    return [LineRegion(Box(*row[:4]), row[4], row[5], suspect=bool(row[6])) for row in rows]


def _baselines(x: np.ndarray, bottoms: np.ndarray, line: np.ndarray, size: np.ndarray) -> bx.Pair:
    """Each line's slope and curvature, by a robust fit to its letters that discounts descenders."""
    count, reach = np.bincount(line), np.ones(len(size))
    np.maximum.at(reach, line, np.abs(x))
    powers = np.vander(x / reach[line], 5, increasing=True).T
    degrees = np.add.outer(range(3), range(3))
    is_fitted = np.arange(3) < np.where(count >= th.MIN_BEND_LETTERS, 3, 2)[:, None]
    weight = np.ones(len(x))
    for _ in range(4):
        # The normal equations of all lines at once, without the terms that a line does not get.
        sums = np.array([np.bincount(line, weight * p) for p in (*powers, *powers[:3] * bottoms)]).T
        matrices = sums[:, degrees] * is_fitted[:, None] * is_fitted[:, :, None] + 1e-6 * np.eye(3)
        fit = np.linalg.solve(matrices, (sums[:, 5:] * is_fitted)[:, :, None])[:, :, 0].T
        below = bottoms - (powers[:3] * fit[:, line]).sum(axis=0)
        scale = np.where(below > 0, th.BELOW_SCALE, th.ABOVE_SCALE) * size[line]
        weight = 1 / (1 + (below / scale) ** 2)
    _, slope, bend = fit
    is_sloped = (count >= th.MIN_SLOPE_LETTERS) & (reach >= th.MIN_SLOPE_REACH * size)
    is_sloped &= np.abs(slope) + np.abs(bend) >= th.MIN_DRIFT * size
    return np.where(is_sloped, slope / reach, 0), np.where(is_sloped, bend / reach**2, 0)
