"""Which phrase lies next to which. Distances are in type sizes."""

from collections.abc import Iterator
from functools import cache

from analysis.forms.phrases import Phrase
from analysis.geometry import misalignment
from analysis.nearby import Nearby
from ocr.page import Box, Page

STRIDE = 8  # searched at a time, so that a near neighbour is found without looking far
ALIGNED = 0.8


class Neighbours:
    def __init__(self, page: Page, phrases: list[Phrase]) -> None:
        self._width = page.width
        self._near = Nearby(page, ((phrase.box, phrase) for phrase in phrases))
        self.after, self.before = cache(self._after), cache(self._before)

    def within(self, area: Box) -> list[Phrase]:
        return [each for each in self._near.touching(area) if area.contains(each.box.centre)]

    def _after(self, box: Box) -> Phrase | None:
        """The next phrase in the same row."""
        for found in self._strides(box, box.right, 1):
            if later := [each for each in found if each.box.left > box.right - box.height / 2]:
                first = min(later, key=lambda each: each.box.left)
                stacked = [each for each in later if each.box.x_overlap(first.box) > 0]
                return max(stacked or [first], key=lambda each: each.box.y_overlap(box))
        return None

    def _before(self, box: Box) -> Phrase | None:
        for found in self._strides(box, box.left, -1):
            if earlier := [each for each in found if each.box.right < box.left + box.height / 2]:
                return max(earlier, key=lambda each: each.box.right)
        return None

    def below(self, box: Box, reach: float) -> Phrase | None:
        """The first phrase under the box, with no more than `reach` points of white between."""
        area = Box(box.left, box.bottom, box.right, box.bottom + reach)
        found = [each for each in self._near.touching(area) if each.box.centre[1] > box.bottom]
        if not found:
            return None
        first = min(found, key=lambda each: each.box.top)
        row = [each for each in found if level(each.box, first.box)]
        return min(row or [first], key=lambda each: each.box.left)

    def above(self, box: Box, reach: float) -> Phrase | None:
        area = Box(box.left, box.top - reach, box.right, box.top)
        found = [each for each in self._near.touching(area) if each.box.centre[1] < box.top]
        return max(found, key=lambda each: each.box.bottom, default=None)

    def _strides(self, box: Box, x: float, direction: int) -> Iterator[list[Phrase]]:
        step = direction * max(STRIDE * box.height, self._width / 20)
        while -abs(step) < x < self._width + abs(step):
            area = Box(min(x, x + step), box.top, max(x, x + step), box.bottom)
            yield [e for e in self._near.touching(area) if e.box != box and level(e.box, box)]
            x += step


def level(first: Box, second: Box) -> bool:
    return first.y_overlap(second) > 0.3 * min(first.height, second.height)


def flush(first: Phrase, second: Phrase) -> bool:
    return abs(first.box.left - second.box.left) < ALIGNED * first.size


def aligned(first: Phrase, second: Phrase) -> bool:
    return misalignment(first.box, second.box) < ALIGNED * first.size
