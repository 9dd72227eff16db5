"""Vectorised geometry on arrays of boxes. Each row is left, top, right, bottom."""

from itertools import pairwise

import numpy as np

Pair = tuple[np.ndarray, np.ndarray]
LEFT, TOP, RIGHT, BOTTOM = range(4)
MAX_COMPARED = 30_000  # pairs; `meeting` compares so few directly
MAX_BANDS = 256  # into which it cuts the page otherwise


def widths(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, RIGHT] - boxes[:, LEFT]


def heights(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, BOTTOM] - boxes[:, TOP]


def areas(boxes: np.ndarray) -> np.ndarray:
    return widths(boxes) * heights(boxes)


def middles(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, TOP] + boxes[:, BOTTOM]) / 2


def transposed(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, [TOP, LEFT, BOTTOM, RIGHT]]


def grown(boxes: np.ndarray, x: float | np.ndarray, y: float | np.ndarray) -> np.ndarray:
    left, top, right, bottom = boxes.T
    return np.array([left - x, top - y, right + x, bottom + y]).T


def x_gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The distance between each pair; negative where they overlap."""
    return np.maximum(a[:, LEFT], b[:, LEFT]) - np.minimum(a[:, RIGHT], b[:, RIGHT])


def y_gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.maximum(a[:, TOP], b[:, TOP]) - np.minimum(a[:, BOTTOM], b[:, BOTTOM])


def shared_areas(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return x_gaps(a, b).clip(max=0) * y_gaps(a, b).clip(max=0)


def share_in(box: tuple[float, ...], others: np.ndarray) -> float:
    """The share of a box's area that lies in the others. Where they overlap, it counts twice."""
    own = np.array([box])
    return float(shared_areas(others, own).sum() / max(areas(own)[0], 1))


def meeting(a: np.ndarray, b: np.ndarray) -> Pair:
    """The indexes of every pair, one from each array, that overlap or touch, in ascending order."""
    if not len(a) or not len(b):
        return np.empty(0, int), np.empty(0, int)
    if len(a) * len(b) <= MAX_COMPARED:
        left, top, right, bottom = a.T[:, :, None]
        meet = (left <= b[:, RIGHT]) & (b[:, LEFT] <= right)
        meet &= (top <= b[:, BOTTOM]) & (b[:, TOP] <= bottom)
        meet &= _is_proper(a)[:, None] & _is_proper(b)
        return np.divmod(np.flatnonzero(meet), len(b))
    origin = min(a.min(), b.min())
    extent = max(a.max(), b.max()) - origin + 1
    band = max(2 * heights(a).mean(), 2 * heights(b).mean(), extent / MAX_BANDS)
    (in_a, lefts_a, rights_a), (in_b, lefts_b, rights_b) = (
        _intervals(boxes - origin, band, extent) for boxes in (a, b)
    )
    # Of two intervals that overlap, one starts within the other.
    i, j = _within(lefts_a, rights_a, lefts_b)
    k, m = _within(lefts_b, rights_b, lefts_a)
    i, j = in_a[np.concatenate([i, m])], in_b[np.concatenate([j, k])]
    meet = (a[:, TOP][i] <= b[:, BOTTOM][j]) & (b[:, TOP][j] <= a[:, BOTTOM][i])
    pairs = np.sort((i * len(b) + j)[meet])  # a pair comes once for each band that it shares
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(b))


def _is_proper(boxes: np.ndarray) -> np.ndarray:
    """A box that was shrunk by more than its size meets nothing."""
    return np.minimum(widths(boxes), heights(boxes)) >= 0


def _intervals(boxes: np.ndarray, band: float, extent: float) -> tuple[np.ndarray, ...]:
    """Lay the page's horizontal bands end to end, and sort the boxes' pieces along that line.

    Returns each piece's box, start and end.
    """
    first, last = (boxes[:, [TOP, BOTTOM]] / band).astype(int).T
    index, offset = _counted((last - first + 1) * _is_proper(boxes))
    shift = (first[index] + offset) * extent
    lefts, rights = boxes[:, LEFT][index] + shift, boxes[:, RIGHT][index] + shift
    order = np.argsort(lefts)
    return index[order], lefts[order], rights[order]


def _within(starts: np.ndarray, ends: np.ndarray, points: np.ndarray) -> Pair:
    """The indexes of each interval and of each of the sorted points that lie in it."""
    first = np.searchsorted(points, starts)
    interval, offset = _counted(np.searchsorted(points, ends, "right") - first)
    return interval, first[interval] + offset


def _counted(counts: np.ndarray) -> Pair:
    """[2, 3] gives [0, 0, 1, 1, 1] and [0, 1, 0, 1, 2]."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]


def groups(count: int, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Label the connected components, from 0, of a graph of `count` nodes with edges `i`, `j`."""
    root = np.arange(count)
    while len(i):
        np.minimum.at(root, np.maximum(i, j), np.minimum(i, j))
        while ((above := root[root]) != root).any():
            root = above
        i, j = root[i], root[j]
        i, j = i[i != j], j[i != j]
    return np.cumsum(root == np.arange(count))[root] - 1


def around(boxes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The box around each group."""
    sides = np.repeat([[np.inf], [np.inf], [-np.inf], [-np.inf]], group.max(initial=-1) + 1, axis=1)
    for side, extreme in enumerate([np.minimum, np.minimum, np.maximum, np.maximum]):
        extreme.at(sides[side], group, boxes[:, side])
    return sides.T


def merged(boxes: np.ndarray) -> np.ndarray:
    """Replace the boxes that meet by the box around them, until none do."""
    joined = around(boxes, groups(len(boxes), *meeting(boxes, boxes)))
    return joined if len(joined) == len(boxes) else merged(joined)


def members(group: np.ndarray) -> list[np.ndarray]:
    """The items of each group."""
    order, ends = np.argsort(group, kind="stable"), np.cumsum(np.bincount(group)).tolist()
    return [order[start:stop] for start, stop in pairwise([0, *ends])]
