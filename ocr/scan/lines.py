"""Find the lines of clean print from its blobs: letters chain into runs, runs into strips."""

from dataclasses import dataclass

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan.blobs import neighbours
from ocr.scan.sheet import Sheet
from ocr.scan.strips import Strip

# The widest gaps, in letter heights: within a run, and between the runs of a strip.
LETTER_GAP, WORD_GAP = 0.8, 1.5
SHARED = -1  # in place of a blob's index, for a piece of one that two lines share


@dataclass
class Runs:
    """Boxes in groups. Only those that are `letters` say where a group's line is."""

    boxes: np.ndarray
    group: np.ndarray
    letters: np.ndarray

    def __post_init__(self) -> None:
        self.outlines = bx.around(self.boxes, self.group)
        self.counts = np.bincount(self.group, self.letters)
        self.heights = np.bincount(self.group, bx.heights(self.boxes) * self.letters) / self.counts

    def joined(self, i: np.ndarray, j: np.ndarray, letters: np.ndarray) -> "Runs":
        return Runs(self.boxes, bx.groups(len(self.counts), i, j)[self.group], letters)


def find_lines(sheet: Sheet) -> list[Strip]:
    blobs = np.flatnonzero(~sheet.pictorial & ~_box_ends(sheet))
    sideways = _sideways_runs(sheet.blobs.boxes[blobs], sheet.letter)
    strips = [Strip(Box(*box), turn=270, suspect=True) for box in sideways.tolist()]
    blobs = np.delete(blobs, bx.meeting(sheet.blobs.boxes[blobs], bx.grown(sideways, -1, -1))[0])
    if not len(blobs):
        return strips

    boxes, blobs = _parted_between_lines(sheet, blobs)
    walls = sheet.rules.vertical
    pairs = _unwalled(boxes, *neighbours(boxes, LETTER_GAP), walls)
    runs = Runs(boxes, bx.groups(len(boxes), *pairs), np.ones(len(boxes), bool))
    runs = _with_punctuation(runs, sheet.letter, walls)
    runs = _with_strays(_joined_across_spaces(runs, walls), walls)

    is_text = _is_text(runs, sheet)
    owned = np.zeros(len(sheet.blobs.boxes) + 1, bool)
    owned[blobs[is_text[runs.group] & (blobs != SHARED)] + 1] = True
    for number, own in enumerate(bx.members(runs.group)):
        if is_text[number]:
            strip = _strip(boxes[own], runs.letters[own])
            strip.foreign = owned.copy()
            strip.foreign[blobs[own] + 1] = False
            strips.append(strip)
    return strips


def _box_ends(sheet: Sheet) -> np.ndarray:
    """Which blobs join the ends of two rules: a flat box's sides, too short to be rules."""
    boxes, rules, reach = sheet.blobs.boxes, sheet.rules.horizontal, 0.3 * sheet.letter
    ends = np.vstack([rules[:, [side, bx.TOP, side, bx.BOTTOM]] for side in (bx.LEFT, bx.RIGHT)])
    touching = bx.meeting(bx.grown(ends, reach, reach), boxes)[1]
    is_thin = (bx.widths(boxes) < 0.4 * sheet.letter) & (bx.heights(boxes) > sheet.letter)
    return is_thin & (np.bincount(touching, minlength=len(boxes)) >= 2)


def _sideways_runs(boxes: np.ndarray, letter: float) -> np.ndarray:
    """Words that run up or down the page: close stacks of blobs with nothing beside them."""
    sizeable = np.maximum(bx.widths(boxes), bx.heights(boxes)) >= 0.6 * letter
    boxes = bx.transposed(boxes[sizeable])
    if not len(boxes):
        return boxes
    stack = bx.groups(len(boxes), *neighbours(boxes, reach=0.3))
    beside = np.zeros(len(boxes))
    beside[np.concatenate(neighbours(bx.transposed(boxes), reach=0.4))] = 1
    outlines, count = bx.around(boxes, stack), np.bincount(stack)
    thickness = bx.heights(outlines)
    free = np.bincount(stack, beside) <= 0.2 * count
    words = free & (bx.widths(outlines) > 2 * thickness) & (thickness > 0.7 * letter)
    sure = words & (count >= 3)
    if not sure.any():
        return np.empty((0, 4))
    # A sure word takes in the shorter ones in line with it.
    parts, sure = outlines[free], sure[free]
    line = bx.groups(len(parts), *neighbours(parts, reach=0.7))
    return bx.transposed(bx.around(parts, line)[np.bincount(line, sure) > 0])


def _parted_between_lines(sheet: Sheet, blobs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The blobs' boxes, cut in two where a descender has run into the line below."""
    boxes, letter = sheet.blobs.boxes[blobs], sheet.letter
    height, middle = bx.heights(boxes), bx.middles(boxes)
    tall = np.flatnonzero((height > 2.2 * letter) & (height < 6 * letter))
    i, j = bx.meeting(bx.grown(boxes[tall], 1.5 * letter, -0.4 * letter), boxes)
    i, j = tall[i], j
    fits = (height[j] > 0.7 * letter) & (height[j] < 0.62 * height[i])
    offset = (middle[j] - middle[i]) / height[i]
    parted, pieces = [], []
    for index in np.intersect1d(i[fits & (offset < -0.15)], i[fits & (offset > 0.15)]).tolist():
        shape = sheet.blobs.shape(blobs[index])
        third = len(shape) // 3
        neck = third + int(shape[third:-third].sum(axis=1).argmin())
        if shape[neck].sum() <= 0.4 * letter:
            parted.append(index)
            for start, stop in (0, neck), (neck + 1, len(shape)):
                inked = np.flatnonzero(shape[start:stop].any(axis=0))
                corner = boxes[index, [bx.LEFT, bx.TOP] * 2]
                pieces.append(corner + np.array([inked[0], start, inked[-1] + 1, stop]))
    boxes = np.vstack([np.delete(boxes, parted, axis=0), *pieces])
    return boxes, np.append(np.delete(blobs, parted), np.full(len(pieces), SHARED))


def _unwalled(
    boxes: np.ndarray, i: np.ndarray, j: np.ndarray, walls: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that no ruling divides."""
    if not len(walls):
        return i, j
    a, b = boxes[i], boxes[j]
    ends = np.minimum(a[:, bx.RIGHT], b[:, bx.RIGHT]), np.maximum(a[:, bx.LEFT], b[:, bx.LEFT])
    level = (bx.middles(a) + bx.middles(b)) / 2
    gaps = np.column_stack([np.minimum(*ends), level, np.maximum(*ends), level])
    divided = bx.meeting(gaps, walls)[0]
    return np.delete(i, divided), np.delete(j, divided)


def _with_punctuation(runs: Runs, letter: float, walls: np.ndarray) -> Runs:
    """Give dots, accents, quotes and dashes to the nearest letter that can own them."""
    typical = runs.heights[runs.group]
    can_own = (typical > 0.55 * letter) & ((typical < 2.2 * letter) | (runs.counts[runs.group] > 1))
    hosts = np.flatnonzero(can_own)
    reach = bx.grown(runs.boxes[hosts], typical[hosts], 0.6 * typical[hosts])
    guest, host = bx.meeting(runs.outlines, reach)
    host = hosts[host]
    small, own, size = runs.outlines[guest], runs.boxes[host], typical[host]
    outside = np.maximum(own[:, bx.TOP] - bx.middles(small), bx.middles(small) - own[:, bx.BOTTOM])
    is_dash = (bx.heights(small) < 0.35 * size) & (bx.widths(small) < 5 * size) & (outside < 0)
    is_sign = (runs.counts[guest] <= 4) & (bx.widths(small) < 1.7 * size) & (outside < 0.6 * size)
    is_sign &= runs.heights[guest] < 0.7 * size
    # Beside a headline, what is as large as the page's letters may be a word of its own.
    is_sign &= (runs.heights[guest] < 0.8 * letter) | (runs.counts[guest] <= 2)
    distance = 2 * bx.y_gaps(small, own).clip(0) + bx.x_gaps(small, own).clip(0)
    # A dot between two lines belongs to the letter under it.
    distance += (
        0.4 * size * ((small[:, bx.TOP] > own[:, bx.BOTTOM]) & (bx.widths(small) < 0.4 * size))
    )
    return _adopted(
        runs, guest, runs.group[host], np.where(is_dash | is_sign, distance, np.inf), walls
    )


def _with_strays(runs: Runs, walls: np.ndarray) -> Runs:
    """Give a line the large commas and pieces of broken letters that lie within it."""
    guest, host = bx.meeting(runs.outlines, bx.grown(runs.outlines, runs.heights / 2, 0))
    stray, line, size = runs.outlines[guest], runs.outlines[host], runs.heights[host]
    fits = (runs.counts[guest] <= 2) & (runs.counts[host] > runs.counts[guest])
    fits &= (bx.widths(stray) < 2 * size) & (bx.heights(stray) < 1.5 * size)
    distance = np.abs(bx.middles(stray) - bx.middles(line))
    fits &= distance < bx.heights(line) / 2 + 0.35 * size
    return _adopted(runs, guest, host, np.where(fits, distance, np.inf), walls)


def _adopted(
    runs: Runs, guest: np.ndarray, host: np.ndarray, distance: np.ndarray, walls: np.ndarray
) -> Runs:
    """Each guest joins its nearest host, and is no longer taken for a letter."""
    order = np.argsort(distance, kind="stable")
    order = order[np.isfinite(distance[order]) & (guest != host)[order]]
    guest, host = _unwalled(runs.outlines, guest[order], host[order], walls)
    guest, nearest = np.unique(guest, return_index=True)
    return runs.joined(guest, host[nearest], runs.letters & ~np.isin(runs.group, guest))


def _joined_across_spaces(runs: Runs, walls: np.ndarray) -> Runs:
    cores = bx.around(runs.boxes[runs.letters], runs.group[runs.letters])
    cores[:, [bx.LEFT, bx.RIGHT]] = runs.outlines[:, [bx.LEFT, bx.RIGHT]]
    size, height = runs.heights, bx.heights(cores)
    i, j = bx.meeting(bx.grown(cores, WORD_GAP * size, 0), cores)
    shorter, taller = np.minimum(height[i], height[j]), np.maximum(height[i], height[j])
    level = -bx.y_gaps(cores[i], cores[j]) > np.maximum(0.65 * shorter, 0.3 * taller)
    alike = (size[i] < 2 * size[j]) & (size[j] < 2 * size[i])
    return runs.joined(*_unwalled(cores, i[level & alike], j[level & alike], walls), runs.letters)


def _is_text(runs: Runs, sheet: Sheet) -> np.ndarray:
    """Small print has to be as long as a word to be believed; specks and leader dots never are."""
    width, height = bx.widths(runs.outlines), bx.heights(runs.outlines)
    pixels = runs.heights * sheet.factor
    is_word = (width >= 2 * height) & ((runs.heights >= 0.42 * sheet.letter) | (pixels >= 10))
    is_sized = is_word | (runs.heights >= 0.62 * sheet.letter)
    return is_sized & (pixels >= 4) & (height < 3.5 * runs.heights) & (width > 0.08 * height)


def _strip(boxes: np.ndarray, letters: np.ndarray) -> Strip:
    left, right = boxes[:, bx.LEFT].min(), boxes[:, bx.RIGHT].max()
    x = (boxes[:, bx.LEFT] + boxes[:, bx.RIGHT] - left - right) / 2
    size = float(bx.heights(boxes[letters]).mean())
    slope, bend = _baseline(x[letters], boxes[letters, bx.BOTTOM], size)
    drop = (slope + bend * x) * x
    tops, bottoms = boxes[:, bx.TOP] - drop, boxes[:, bx.BOTTOM] - drop
    # Accents and commas count, but a speck may not pull the box far.
    top = max(tops.min(), tops[letters].min() - 0.4 * size)
    bottom = min(bottoms.max(), bottoms[letters].max() + 0.45 * size)
    box = Box(*map(float, (left, top, right, bottom)))
    return Strip(box, slope, bend, suspect=int(letters.sum()) < 3 and box.width < 2 * box.height)


def _baseline(x: np.ndarray, feet: np.ndarray, size: float) -> tuple[float, float]:
    """The slope and bend of the curve through the letters' feet, descenders aside."""
    reach = float(np.abs(x).max())
    if len(x) < 8 or reach < 5 * size:
        return 0.0, 0.0
    terms = np.vander(x / reach, 3 if len(x) >= 20 else 2, increasing=True)
    weight = np.ones(len(x))
    for _ in range(4):
        weighted = terms.T * weight
        fit = np.linalg.solve(weighted @ terms + 1e-6 * np.eye(terms.shape[1]), weighted @ feet)
        below = feet - terms @ fit
        weight = 1 / (1 + (below / np.where(below > 0, 0.06, 0.15) / size) ** 2)
    _, slope, bend = np.append(fit, 0)[:3].tolist()
    if abs(slope) + abs(bend) < 0.1 * size:
        return 0.0, 0.0
    return slope / reach, bend / reach**2
