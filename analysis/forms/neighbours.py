"""Find the segments to the left and right of a box, and above and below it."""

from collections.abc import Iterator
from functools import cache

from analysis.forms import thresholds as th
from analysis.forms.segments import Segment
from analysis.text.geometry import SpatialIndex, misalignment
from ocr.page import Box, Page


class Neighbours:
    def __init__(self, page: Page, segments: list[Segment]) -> None:
        self._width = page.width
        self._near = SpatialIndex(page, ((segment.box, segment) for segment in segments))
        self.after, self.before = cache(self._after), cache(self._before)

    def within(self, area: Box) -> list[Segment]:
        return [each for each in self._near.touching(area) if area.contains(each.box.centre)]

    def _after(self, box: Box) -> Segment | None:
        """The next segment in the same row."""
        for found in self._strides(box, box.right, 1):
            if later := [each for each in found if each.box.left > box.right - box.height / 2]:
                first = min(later, key=lambda each: each.box.left)
                stacked = [each for each in later if each.box.x_overlap(first.box) > 0]
                return max(stacked or [first], key=lambda each: each.box.y_overlap(box))
        return None

    def _before(self, box: Box) -> Segment | None:
        for found in self._strides(box, box.left, -1):
            if earlier := [each for each in found if each.box.right < box.left + box.height / 2]:
                return max(earlier, key=lambda each: each.box.right)
        return None

    def below(self, box: Box, reach: float) -> Segment | None:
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

    def _strides(self, box: Box, x: float, direction: int) -> Iterator[list[Segment]]:
        step = direction * max(th.SEARCH_STEP * box.height, self._width / 20)
        while -abs(step) < x < self._width + abs(step):
            area = Box(min(x, x + step), box.top, max(x, x + step), box.bottom)
            yield [e for e in self._near.touching(area) if e.box != box and same_row(e.box, box)]
            x += step


def same_row(first: Box, second: Box) -> bool:
    return first.y_overlap(second) > th.SAME_ROW * min(first.height, second.height)


def flush(first: Segment, second: Segment) -> bool:
    return abs(first.box.left - second.box.left) < th.ALIGNED * first.size


def aligned(first: Segment, second: Segment) -> bool:
    return misalignment(first.box, second.box) < th.ALIGNED * first.size
