"""The rules, boxes, combs and input fields that are drawn on a form."""

from functools import cache

from analysis.forms import thresholds as th
from analysis.text.geometry import SpatialIndex, split_runs
from analysis.text.marks import find_combs
from ocr.direction import runs_right_to_left
from ocr.page import Box, Mark, Page, Widget


def text_widgets(page: Page) -> list[Widget]:
    return [widget for widget in page.widgets if widget.kind in ("text", "choice")]


class Graphics:
    """Methods take and return boxes that are mirrored on a right-to-left page: see `mirror`."""

    def __init__(self, page: Page, marks: list[Mark]) -> None:
        self.page = page
        self._mirrored = runs_right_to_left(page.text)
        self.combs = find_combs(page)
        # A comb is one box for one value.
        drawn = [r for r in page.rules if not any(c.holds(r) for c in self.combs.at(r.centre))]
        drawn += [side for comb in self.combs for side in comb.sides()]
        rules = [self.mirror(r) for r in drawn if max(r.width, r.height) > th.MAX_DOT]
        self._horizontal = SpatialIndex(page, ((r, r) for r in rules if r.width > r.height))
        self._vertical = SpatialIndex(page, ((r, r) for r in rules if r.width <= r.height))
        self._borders = self._horizontal
        if any(line.words[0].scanned for line in page.lines[:1]):
            mended = self._mended([rule for rule in rules if rule.width > rule.height])
            self._borders = SpatialIndex(page, ((rule, rule) for rule in mended))
        self._marks = SpatialIndex(page, ((self.mirror(mark.box), mark) for mark in marks))
        self._has_boxes = any(rule.width <= rule.height for rule in rules)
        self.box_around = cache(self._box_around)
        self.inputs = SpatialIndex(page, ((self.mirror(w.box), w) for w in text_widgets(page)))

    def _mended(self, rules: list[Box]) -> list[Box]:
        """Join the pieces into which a scan breaks a horizontal rule where letters touch it."""

        def is_lower(row: list[Box], rule: Box) -> bool:
            return rule.centre[1] - row[0].centre[1] > th.DOUBLE_RULE

        def is_other(pieces: list[Box], rule: Box) -> bool:
            gap = rule._replace(left=pieces[-1].right, right=rule.left)
            if not 0 <= gap.width < th.RULE_BREAK:
                return True
            return bool(self._vertical.touching(gap.grown(th.DOUBLE_RULE)))

        rows = split_runs(sorted(rules, key=lambda rule: rule.centre[1]), is_lower)
        return [Box.around(pieces) for row in rows for pieces in split_runs(sorted(row), is_other)]

    def mirror(self, box: Box) -> Box:
        """On a right-to-left page, mirror a box so that text runs left to right, or back again."""
        if not self._mirrored:
            return box
        return Box(self.page.width - box.right, box.top, self.page.width - box.left, box.bottom)

    def rule_under(self, box: Box) -> Box | None:
        """The rule on which the text stands."""
        if not self.page.rules:
            return None
        x, y = box.centre
        area = Box(x, y + th.RULE_CLEARANCE * box.height, x, y + th.RULE_BELOW * box.height)
        rules = self._horizontal.touching(area)
        return min(rules, key=lambda rule: rule.top, default=None)

    def is_underlined(self, box: Box) -> bool:
        rule = self.rule_under(box)
        return bool(rule and rule.width < box.width + th.UNDERLINE_SLACK * box.height)

    def rule_over(self, box: Box) -> Box | None:
        x, y = box.centre
        rules = self._horizontal.touching(Box(x, y - th.RULE_ABOVE * box.height, x, y))
        return max(rules, key=lambda rule: rule.top, default=None)

    def blank_after(self, box: Box) -> Box | None:
        """The line to write on that starts soon after the text."""
        size = box.height
        right, bottom = box.right + th.BLANK_REACH * size, box.bottom + th.BLANK_DROP * size
        area = Box(box.right, box.centre[1], right, bottom)
        rules = [rule for rule in self._horizontal.touching(area) if rule.left > box.right - size]
        first = min((rule.left for rule in rules), default=0)
        stacked = (rule for rule in rules if rule.left < first + size)
        return min(stacked, key=lambda rule: abs(rule.top - box.bottom), default=None)

    def dividers_between(self, first: Box, second: Box) -> int:
        if not self._has_boxes:
            return 0
        y = (max(first.top, second.top) + min(first.bottom, second.bottom)) / 2
        dividers = self._vertical.touching(Box(first.right - 1, y, second.left + 1, y))
        tall = (divider for divider in dividers if divider.height > th.MIN_DIVIDER * first.height)
        return len({round(divider.left / th.DOUBLE_RULE) for divider in tall})

    def separates(self, before: Box, after: Box) -> bool:
        """Whether a vertical rule or a checkbox stands between two boxes, not yet mirrored."""
        first, second = self.mirror(before), self.mirror(after)
        if second.left - first.right < th.DIVIDER_GAP * first.height:
            return False
        x, y = (first.right + second.left) / 2, first.centre[1]
        return bool(self.dividers_between(first, second) or self._marks.at((x, y)))

    def rules_between(self, upper: Box, lower: Box) -> list[Box]:
        x = (max(upper.left, lower.left) + min(upper.right, lower.right)) / 2
        return self._horizontal.touching(Box(x, upper.centre[1], x, lower.centre[1]))

    def _box_around(self, box: Box, lines: float = th.MAX_BOX_HEIGHT) -> Box | None:
        """The ruled box that the text stands in."""
        if not self._has_boxes:
            return None
        x, y = box.centre
        reach = lines * box.height
        rules = self._borders.touching(Box(x, y - reach, x, y + reach))
        top = max((rule for rule in rules if rule.top < y), key=lambda r: r.top, default=None)
        bottom = min((rule for rule in rules if rule.top > y), key=lambda r: r.top, default=None)
        if not top or not bottom:
            return None
        span = Box(max(top.left, bottom.left), y, min(top.right, bottom.right), y)
        dividers = [divider.left for divider in self._vertical.touching(span.grown(2))]
        if not dividers:
            return None
        left = max((divider for divider in dividers if divider < x), default=span.left)
        right = min((divider for divider in dividers if divider > x), default=span.right)
        return Box(left, top.top, right, bottom.top)

    def is_corner(self, box: Box) -> bool:
        """Whether the text starts right after a vertical rule that runs on below it."""
        y = box.centre[1]
        rules = self._vertical.touching(Box(box.left - box.height, y, box.left, y))
        return any(rule.bottom > box.bottom + box.height for rule in rules)

    def box_after(self, box: Box) -> Box | None:
        """The ruled box that starts soon after the text."""
        y = box.centre[1]
        reach = box.right + th.BLANK_REACH * box.height
        dividers = self._vertical.touching(Box(box.right, y, reach, y))
        if not dividers:
            return None
        x = min(divider.right for divider in dividers) + box.height / 2
        return self.box_around(box._replace(left=x, right=x))

    def square_before(self, box: Box) -> Box | None:
        """The ruled square, about the size of a checkbox, that stands just before the text."""
        y, size = box.centre[1], box.height
        dividers = self._vertical.touching(Box(box.left - th.SQUARE_GAP * size, y, box.left, y))
        if not dividers:
            return None
        x = max(divider.left for divider in dividers) - size / 2
        square = self.box_around(box._replace(left=x, right=x))
        is_small = square and max(square.width, square.height) < th.MAX_SQUARE * size
        return square if is_small else None

    def has_input_after(self, box: Box, limit: float) -> bool:
        """Whether an interactive text field follows the text, starting before `limit`."""
        return bool(self.inputs.touching(Box(box.right, box.centre[1], limit, box.centre[1])))

    def has_input_in(self, box: Box) -> bool:
        """Whether a checkbox or an interactive field is in the box."""
        inner = box.grown(-th.DOUBLE_RULE / 2)
        marks = (self.mirror(mark.box) for mark in self._marks.touching(inner))
        return any(box.contains(mark.centre) for mark in marks) or bool(self.inputs.touching(inner))

    def label_two_marks(self, before: Box, after: Box) -> bool:
        """Whether each of two words, not yet mirrored, stands over a checkbox of its own."""
        if not self.page.marks:
            return False
        first, second = (
            self._marks.touching(box._replace(bottom=box.bottom + th.MARK_BELOW * box.height))
            for box in map(self.mirror, (before, after))
        )
        return bool(first and second) and not any(mark in second for mark in first)

    def has_mark_between(self, first: Box, second: Box) -> bool:
        y = first.centre[1]
        return bool(self._marks.touching(Box(first.right, y, second.left, y)))

    def has_mark_beside(self, box: Box) -> bool:
        y, reach = box.centre[1], 3 * box.height
        return bool(self._marks.touching(Box(box.left - reach, y, box.right + reach, y)))
