"""The printed side of a form: its rules and boxes. Distances are in type sizes."""

from analysis.combs import find_combs
from analysis.nearby import Nearby
from ocr.direction import runs_right_to_left
from ocr.page import Box, Mark, Page, Widget

TALLEST_BOX = 8
BLANK_REACH = 8  # from a label to the place for its value
LARGEST_DOT = 5  # points; a drawn bullet is no line to write on


def text_widgets(page: Page) -> list[Widget]:
    return [widget for widget in page.widgets if widget.kind in ("text", "choice")]


class Paper:
    """The boxes that its methods take and give are in a frame where text runs left to right."""

    def __init__(self, page: Page, marks: list[Mark]) -> None:
        self.page = page
        self._mirrored = runs_right_to_left(page.text)
        self.combs = find_combs(page)
        # A comb is one box for one value.
        drawn = [r for r in page.rules if not any(c.holds(r) for c in self.combs.at(r.centre))]
        drawn += [side for comb in self.combs for side in comb.sides()]
        rules = [self.frame(r) for r in drawn if max(r.width, r.height) > LARGEST_DOT]
        self._level = Nearby(page, ((r, r) for r in rules if r.width > r.height))
        self._plumb = Nearby(page, ((r, r) for r in rules if r.width <= r.height))
        self._marks = Nearby(page, ((self.frame(mark.box), mark) for mark in marks))
        self.inputs = Nearby(page, ((self.frame(w.box), w) for w in text_widgets(page)))

    def frame(self, box: Box) -> Box:
        """From the page to the frame, or back."""
        if not self._mirrored:
            return box
        return Box(self.page.width - box.right, box.top, self.page.width - box.left, box.bottom)

    def rule_under(self, box: Box) -> Box | None:
        """The rule on which the text stands."""
        x, y = box.centre
        rules = self._level.touching(Box(x, y + 0.1 * box.height, x, y + 1.1 * box.height))
        return min(rules, key=lambda rule: rule.top, default=None)

    def rule_over(self, box: Box) -> Box | None:
        x, y = box.centre
        rules = self._level.touching(Box(x, y - 1.3 * box.height, x, y))
        return max(rules, key=lambda rule: rule.top, default=None)

    def blank_after(self, box: Box) -> Box | None:
        """The line to write on that starts soon after the text."""
        size = box.height
        area = Box(
            box.right, box.centre[1], box.right + BLANK_REACH * size, box.bottom + 0.6 * size
        )
        rules = [rule for rule in self._level.touching(area) if rule.left > box.right - size]
        return min(rules, key=lambda rule: rule.left, default=None)

    def walls_between(self, first: Box, second: Box) -> int:
        y = (max(first.top, second.top) + min(first.bottom, second.bottom)) / 2
        walls = self._plumb.touching(Box(first.right - 1, y, second.left + 1, y))
        return len({round(wall.left / 4) for wall in walls if wall.height > 1.2 * first.height})

    def parts(self, before: Box, after: Box) -> bool:
        """Whether a wall or a checkbox stands between two words, given as on the page."""
        first, second = self.frame(before), self.frame(after)
        if second.left - first.right < 0.3 * first.height:
            return False
        x, y = (first.right + second.left) / 2, first.centre[1]
        return bool(self.walls_between(first, second) or self._marks.at((x, y)))

    def floors_between(self, upper: Box, lower: Box) -> list[Box]:
        x = (max(upper.left, lower.left) + min(upper.right, lower.right)) / 2
        return self._level.touching(Box(x, upper.centre[1], x, lower.centre[1]))

    def box_round(self, box: Box) -> Box | None:
        """The ruled box that the text stands in."""
        x, y = box.centre
        reach = TALLEST_BOX * box.height
        floors = self._level.touching(Box(x, y - reach, x, y + reach))
        top = max((rule for rule in floors if rule.top < y), key=lambda r: r.top, default=None)
        bottom = min((rule for rule in floors if rule.top > y), key=lambda r: r.top, default=None)
        if not top or not bottom:
            return None
        span = Box(max(top.left, bottom.left), y, min(top.right, bottom.right), y)
        walls = [wall.left for wall in self._plumb.touching(span.grown(2))]
        if not walls:
            return None
        left = max((wall for wall in walls if wall < x), default=span.left)
        right = min((wall for wall in walls if wall > x), default=span.right)
        return Box(left, top.top, right, bottom.top)

    def box_after(self, box: Box) -> Box | None:
        """The ruled box that starts soon after the text."""
        y = box.centre[1]
        walls = self._plumb.touching(Box(box.right, y, box.right + BLANK_REACH * box.height, y))
        if not walls:
            return None
        x = min(wall.right for wall in walls) + box.height / 2
        return self.box_round(box._replace(left=x, right=x))

    def has_input_after(self, box: Box, limit: float) -> bool:
        """Whether an interactive text field follows the text, starting before `limit`."""
        return bool(self.inputs.touching(Box(box.right, box.centre[1], limit, box.centre[1])))

    def has_mark_beside(self, box: Box) -> bool:
        y, reach = box.centre[1], 3 * box.height
        return bool(self._marks.touching(Box(box.left - reach, y, box.right + reach, y)))
