"""Vectorised geometry on arrays of boxes. Each row is left, top, right, bottom."""

import numpy as np

Pair = tuple[np.ndarray, np.ndarray]
LEFT, TOP, RIGHT, BOTTOM = range(4)
GRID = 128  # the most cells along a side of the grid that `meeting` uses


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
    return np.column_stack([left - x, top - y, right + x, bottom + y])


def x_gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The distance between each pair; negative where they overlap."""
    return np.maximum(a[:, LEFT], b[:, LEFT]) - np.minimum(a[:, RIGHT], b[:, RIGHT])


def y_gaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.maximum(a[:, TOP], b[:, TOP]) - np.minimum(a[:, BOTTOM], b[:, BOTTOM])


def shared_areas(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return x_gaps(a, b).clip(max=0) * y_gaps(a, b).clip(max=0)


def meeting(a: np.ndarray, b: np.ndarray) -> Pair:
    """The indexes of every pair, one from each array, that overlap or touch."""
    if not len(a) or not len(b):
        return np.empty(0, int), np.empty(0, int)
    origin = np.minimum(a.min(), b.min())
    extent = max(a.max(), b.max()) - origin
    cell = max(float(np.sort(widths(a) + heights(a))[len(a) // 2]) * 0.6, extent / (GRID - 1), 1)
    (in_a, cells_a), (in_b, cells_b) = (_cells((boxes - origin) / cell) for boxes in (a, b))
    order = np.argsort(cells_b)
    counts = np.bincount(cells_b, minlength=GRID**2)
    starts = (np.cumsum(counts) - counts)[cells_a]
    entry, offset = _counted(counts[cells_a])
    i, j = in_a[entry], in_b[order[starts[entry] + offset]]
    first, second = a.take(i, axis=0), b.take(j, axis=0)
    meet = (x_gaps(first, second) <= 0) & (y_gaps(first, second) <= 0)
    pairs = np.sort(i[meet] * len(b) + j[meet])  # a pair comes once for each cell that it shares
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(b))


def _cells(boxes: np.ndarray) -> Pair:
    """Each box's index once for every grid cell that it covers, and that cell."""
    left, top, right, bottom = boxes.astype(int).T
    across = right - left + 1
    index, offset = _counted(across * (bottom - top + 1))
    row, column = np.divmod(offset, across[index])
    return index, (top[index] + row) * GRID + left[index] + column


def _counted(counts: np.ndarray) -> Pair:
    """[2, 3] gives [0, 0, 1, 1, 1] and [0, 1, 0, 1, 2]."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]


def groups(count: int, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Label the connected components, from 0, of a graph of `count` nodes with edges `i`, `j`."""
    root = np.arange(count)
    while (root[i] != root[j]).any():
        np.minimum.at(root, np.maximum(root[i], root[j]), np.minimum(root[i], root[j]))
        while (root[root] != root).any():
            root = root[root]
    return np.unique(root, return_inverse=True)[1]


def around(boxes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The box around each group."""
    result = np.tile([np.inf, np.inf, -np.inf, -np.inf], (group.max(initial=-1) + 1, 1))
    for side, extreme in enumerate([np.minimum, np.minimum, np.maximum, np.maximum]):
        extreme.at(result[:, side], group, boxes[:, side])
    return result


def merged(boxes: np.ndarray) -> np.ndarray:
    """Replace the boxes that meet by the box around them, until none do."""
    joined = around(boxes, groups(len(boxes), *meeting(boxes, boxes)))
    return joined if len(joined) == len(boxes) else merged(joined)


def members(group: np.ndarray) -> list[np.ndarray]:
    """The items of each group."""
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group)))[:-1]
