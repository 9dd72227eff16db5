"""Find the segments to the left and right of a box, and above and below it."""

from functools import cache
from math import inf

from analysis.forms import thresholds as th
from analysis.forms.rows import RowIndex
from analysis.forms.segments import Segment
from analysis.text.geometry import misalignment
from ocr.page import Box


class Neighbours:
    def __init__(self, segments: list[Segment]) -> None:
        self._near = RowIndex([(segment.box, segment) for segment in segments])
        self.after, self.before = cache(self._after), cache(self._before)
        self.below, self._row = cache(self._below), cache(self._in_row)

    def within(self, area: Box) -> list[Segment]:
        return [each for each in self._near.touching(area) if area.contains(each.box.centre)]

    def _after(self, box: Box) -> Segment | None:
        """The next segment in the same row."""
        start = box.right - box.height / 2
        later = [e for e in self._row(box) if e.box.left > start and e.box.right >= box.right]
        if not later:
            return None
        first = min(later, key=lambda each: each.box.left)
        stacked = [each for each in later if each.box.left < first.box.right]
        return max(stacked or [first], key=lambda each: each.box.y_overlap(box))

    def _before(self, box: Box) -> Segment | None:
        end = box.left + box.height / 2
        earlier = [e for e in self._row(box) if e.box.right < end and e.box.left <= box.left]
        return max(earlier, key=lambda each: each.box.right, default=None)

    def _below(self, box: Box, reach: float) -> Segment | None:
        """The first segment under the box, no more than `reach` points away."""
        area = Box(box.left, box.bottom, box.right, box.bottom + reach)
        found = [each for each in self._near.touching(area) if each.box.centre[1] > box.bottom]
        if not found:
            return None
        first = min(found, key=lambda each: each.box.top)
        row = [each for each in found if same_row(each.box, first.box)]
        return min(row or [first], key=lambda each: each.box.left)

    def above(self, box: Box, reach: float) -> Segment | None:
        area = Box(box.left, box.top - reach, box.right, box.top)
        found = [each for each in self._near.touching(area) if each.box.centre[1] < box.top]
        return max(found, key=lambda each: each.box.bottom, default=None)

    def _in_row(self, box: Box) -> list[Segment]:
        level = self._near.touching(Box(-inf, box.top, inf, box.bottom))
        return [each for each in level if each.box != box and same_row(each.box, box)]


def same_row(first: Box, second: Box) -> bool:
    return first.y_overlap(second) > th.SAME_ROW * min(first.height, second.height)


def flush(first: Segment, second: Segment) -> bool:
    return abs(first.box.left - second.box.left) < th.ALIGNED * first.size


def aligned(first: Segment, second: Segment) -> bool:
    return misalignment(first.box, second.box) < th.ALIGNED * first.size
