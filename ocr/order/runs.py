"""What the order in which a PDF draws its text shows about the page's blocks and columns.

A block is drawn in one go, whereas a table is drawn row by row. So two runs of that order that
stand side by side are likely to be separate blocks.
"""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment, Row
from ocr.order.gutters import Gutter, PageContext


class Proposal(NamedTuple):
    x: float
    rows: range
    left: list[Fragment]  # the blocks that face each other across the gap
    right: list[Fragment]
    is_ruled: bool = False  # it is proposed by a rule, and not by the drawing order


class Run:
    """Fragments that are drawn one after the other, from left to right and then downwards."""

    def __init__(self, fragment: Fragment, row: int) -> None:
        self.fragments, self.first_row, self.last_row = [fragment], row, row
        self.left, self.right = fragment.left, fragment.right

    def take(self, fragment: Fragment, row: int, unit: float) -> bool:
        last = self.fragments[-1]
        if fragment.words[0].scanned != last.words[0].scanned:
            return False
        if row == self.last_row:
            # OCR reads each picture apart, but it has no drawing order to tell them by.
            is_far = last.words[0].scanned and fragment.left - last.right > th.FAR_APART * unit
            if fragment.right < last.left or is_far:
                return False
        else:
            is_under = fragment.left < self.right + unit and self.left - unit < fragment.right
            is_close = fragment.top - last.bottom < th.MAX_RUN_GAP * unit
            if row < self.last_row or not (is_under and is_close):
                return False
        self.fragments.append(fragment)
        self.last_row = row
        self.left, self.right = min(self.left, fragment.left), max(self.right, fragment.right)
        return True


def between_runs(rows: list[Row], unit: float) -> Iterator[Proposal]:
    """The gaps between runs that stand side by side, each as far as it is clear."""
    run_of = _runs(rows, unit)
    done: dict[tuple[Run, Run], int] = {}  # the row at which the last gap between them ended
    for index, before, after in _neighbours(rows) if len(set(run_of.values())) > 1 else ():
        one, other = run_of.get(before), run_of.get(after)
        if not one or not other or one is other or index < done.get((one, other), 0):
            continue
        gap = _Gap(before.right, after.left, {one: False, other: True}, run_of)
        span = gap.extent(rows, index)
        done[one, other] = span.stop
        if span:
            within = {fragment for row in rows[span.start : span.stop] for fragment in row}
            left, right = ([f for f in run.fragments if f in within] for run in (one, other))
            if left and right:
                yield Proposal(gap.x, span, left, right)


def _runs(rows: list[Row], unit: float) -> dict[Fragment, Run]:
    """On a digital page, the lettering that OCR found in pictures makes runs of its own."""
    placed = [(fragment, index) for index, row in enumerate(rows) for fragment in row]
    drawn = [each for each in placed if each[0].words[0].drawn >= 0]
    drawn.sort(key=lambda each: each[0].words[0].drawn)
    pictured = [each for each in placed if each[0].words[0].scanned] if drawn else []
    run_of: dict[Fragment, Run] = {}
    run = None
    for fragment, index in drawn:
        if not (run and run.take(fragment, index, unit)):
            run = Run(fragment, index)
        run_of[fragment] = run
    recent: list[Run] = []
    for fragment, index in pictured if len(pictured) < th.MAX_PICTURED * len(drawn) else ():
        run = next((run for run in recent if run.take(fragment, index, unit)), None)
        if run is None:
            recent = [run := Run(fragment, index), *recent[: th.MAX_DIVIDES]]
        run_of[fragment] = run
    return run_of


def _neighbours(rows: list[Row]) -> Iterator[tuple[int, Fragment, Fragment]]:
    """Fragments that face each other, in a row or in two rows that follow closely, left first."""
    for index, row in enumerate(rows):
        yield from ((index, *pair) for pair in pairwise(row))
        if index and len(row) == 1:
            for one, other in (rows[index - 1][-1], row[0]), (row[0], rows[index - 1][0]):
                if one.right < other.left:
                    yield index, one, other


class _Gap:
    """The space between two runs. It narrows as it is followed up and down."""

    def __init__(
        self, left: float, right: float, sides: dict[Run, bool], run_of: dict[Fragment, Run]
    ) -> None:
        self._left, self._right, self._run_of = left, right, run_of
        self._is_right = sides  # for each run that has been met

    @property
    def x(self) -> float:
        return (self._left + self._right) / 2

    def extent(self, rows: list[Row], index: int) -> range:
        """The rows around this one that the runs beside the gap reach, and that leave it clear."""
        start = stop = index
        while True:
            first = min(run.first_row for run in self._is_right)
            last = max(run.last_row for run in self._is_right)
            if stop <= last and self._passes(rows[stop]):
                stop += 1
            elif start > first and stop > start and self._passes(rows[start - 1]):
                start -= 1
            else:
                return range(start, stop)

    def _passes(self, row: Row) -> bool:
        left, right = self._left, self._right
        met: dict[Run, bool] = {}
        for fragment in row:
            run = self._run_of.get(fragment)
            is_right = fragment.left - left > right - fragment.right
            if run:
                is_right = met.setdefault(run, self._is_right.get(run, is_right))
            if is_right:
                right = min(right, fragment.left)
            else:
                left = max(left, fragment.right)
        if left >= right:
            return False
        self._left, self._right = left, right
        self._is_right |= met
        return True


def extended(gutter: Gutter, rows: list[Row], page: PageContext) -> Gutter:
    """The gutter, taken past figures and tables as far as the drawing order shows it to go.

    What is drawn between the two columns is the foot of the first or the head of the second.
    """
    beside = [f for row in rows[gutter.start : gutter.stop] for f in row if f.words[0].drawn >= 0]
    first = [f.words[0].drawn for f in beside if f.left < gutter.x]
    second = [f.words[0].drawn for f in beside if f.left >= gutter.x]
    if not (first and second):
        return gutter
    low, high = median(first), median(second)
    if max(first) > high or min(second) < low:
        return gutter

    def reach(indexes: range, on_right: bool) -> int | None:
        reached = None
        for index in indexes:
            top, bottom = sorted(rows[n][0].middle for n in (index, index - indexes.step))
            is_ruled_off = page.rule_crosses(gutter.x, top, bottom)
            if is_ruled_off or any(f.left < gutter.x < f.right for f in rows[index]):
                break
            own = (f.words[0].drawn for f in rows[index] if (f.left >= gutter.x) == on_right)
            if any(low < drawn < high for drawn in own):
                reached = index
        return reached

    top = reach(range(gutter.start - 1, -1, -1), on_right=True)
    bottom = reach(range(gutter.stop, len(rows)), on_right=False)
    start, last = gutter.start if top is None else top, bottom or gutter.stop - 1
    return gutter._replace(start=start, stop=last + 1)
