"""Bullets that are drawn rather than typed, as browsers print those of a list."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from ocr.page import Box, Line, Word

# In points: larger than the joint of two rules, and smaller than a checkbox.
SMALLEST, LARGEST = 2.0, 5.4
FURTHEST = 1.5  # ems before its line


def drawn_bullets(paths: Iterable[Box], fragments: list[Line]) -> list[Line]:
    """A word for each small, round or square path that stands before a line and after nothing."""
    dots = [
        box
        for box in paths
        if SMALLEST <= box[2] - box[0] <= LARGEST and abs(box.height - box.width) < 0.2 * box.width
    ]
    if not dots:
        return []
    lines = sorted((line for line in fragments if not line.words[0].turn), key=_middle)
    bullets = {}
    for dot in dots:
        y, reach = dot.centre[1], 0.7 * dot.height
        row = lines[
            bisect_left(lines, y - reach, key=_middle) : bisect_right(lines, y + reach, key=_middle)
        ]
        near = [line for line in row if -dot.x_overlap(line.box) < FURTHEST * line.words[0].size]
        if len(near) == 1 and (first := near[0].words[0]).box.left > dot.right:
            box = first.box._replace(left=dot.left, right=dot.right)
            bullets[first.box] = Line([Word("•", box, first.size)])
    return list(bullets.values())


def _middle(line: Line) -> float:
    return line.words[0].box.centre[1]
