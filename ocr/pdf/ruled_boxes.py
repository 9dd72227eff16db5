"""Find the checkboxes that are no square of their own, but a small space between four rules.

Tax software and word processors draw each side apart, and insurance forms use cells of their grid.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ocr.page import Box, Mark, Page
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import CentreIndex
from ocr.pdf.marks import TICKS
from ocr.pdf.objects import Shape, is_white


class Cell(NamedTuple):
    box: Box
    is_free: bool  # its rules end at its corners, so it is no part of a grid


def find_ruled_boxes(page: Page, shapes: list[Shape]) -> list[Mark]:
    """The checkboxes between the page's rules that are not yet among its marks."""
    if not (cells := list(_cells(page.rules))):
        return []
    words, neighbours = CentreIndex(page.words), CentreIndex(cells)
    strokes = CentreIndex([s for s in shapes if s.slanted and not is_white(s.stroke or s.fill)])
    taken = [*page.figures, *(mark.box for mark in page.marks)]
    # A small shade is the key of a legend.
    taken += [shade for shade in page.shades if shade.width <= th.MAX_CHECKBOX]
    texts = {cell: [word.text for word in words.within(cell.box)] for cell in cells}
    # A cell that holds text shows its whole column to be a table's.
    columns = {round(cell.box.left) for cell in cells if not TICKS.issuperset(texts[cell])}

    def is_checkbox(cell: Cell) -> bool:
        box, width = cell.box, cell.box.width
        if not TICKS.issuperset(texts[cell]) or (not cell.is_free and round(box.left) in columns):
            return False
        row = box._replace(left=box.left - width, right=box.right + width)
        if any(other is not cell for other in neighbours.within(row)):
            return False  # the boxes for the characters of a number
        if any(each.contains(box.centre) for each in taken):
            return False
        reach = th.MAX_LABEL_DISTANCE
        level = words.within(box._replace(left=box.left - reach, right=box.right + reach))
        labels = [word.box for word in level if word.text not in TICKS]
        if any(label.contains(box.centre) for label in labels):
            return False  # the frame of a link to a footnote
        return any(cell.is_free or 0 < label.left - box.right < width for label in labels)

    found = {
        cell: bool(texts[cell]) or any(strokes.within(cell.box))
        for cell in filter(is_checkbox, cells)
    }
    # A grid's small cells may just be empty, unless some cell of their width is ticked.
    ticked = {round(cell.box.width) for cell, is_ticked in found.items() if is_ticked}
    return [
        Mark(cell.box, is_ticked, th.OUTLINED_CONFIDENCE if cell.is_free else th.SOLID_CONFIDENCE)
        for cell, is_ticked in found.items()
        if cell.is_free or round(cell.box.width) in ticked
    ]


def _cells(rules: list[Box]) -> Iterator[Cell]:
    """The empty rectangles of a checkbox's size that the rules enclose."""
    if len(rules) > th.MAX_FORM_RULES:
        return
    down = sorted((rule for rule in rules if rule.height > rule.width), key=lambda r: r.centre[0])
    across = sorted((rule for rule in rules if rule.height < rule.width), key=lambda r: r.centre[1])
    xs, ys, slack = [r.centre[0] for r in down], [r.centre[1] for r in across], th.MAX_BORDER
    for index, left in enumerate(down):
        near = range(index + 1, bisect(xs, xs[index] + th.MAX_CHECKBOX))
        for at in (at for at in near if xs[at] - xs[index] >= th.MIN_CHECKBOX):
            right, x0, x1 = down[at], xs[index], xs[at]
            top, bottom = max(left.top, right.top) - slack, min(left.bottom, right.bottom) + slack
            level = across[bisect(ys, top) : bisect(ys, bottom)]
            spanning = [
                rule for rule in level if rule.left < x0 + slack and rule.right > x1 - slack
            ]
            for above, below in pairwise(spanning):
                box = Box(x0, above.centre[1], x1, below.centre[1])
                inner = box.grown(-slack)
                is_divided = any(
                    r.y_overlap(inner) > 0 < r.x_overlap(inner) for r in down[index:at]
                )
                if (
                    not is_divided
                    and th.MIN_RULED_ASPECT < box.height / box.width < th.MAX_RULED_ASPECT
                ):
                    ending = sum(map(box.grown(slack).encloses, (left, right, above, below)))
                    yield Cell(box, ending >= 3)
