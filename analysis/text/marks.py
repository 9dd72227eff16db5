"""A page's checkboxes, and the combs (rows of boxes for one character each) that resemble them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from analysis.text import thresholds as th
from analysis.text.geometry import SpatialIndex, in_rows, split_runs
from analysis.text.words import gap
from ocr.page import Box, Mark, Page, Word

CHECKED, UNCHECKED = "☑", "☐"


def page_marks(page: Page, typed: Iterable[Mark] = ()) -> list[Mark]:
    """Collect interactive buttons, printed boxes and `typed` ones, the first for each place."""
    marks = [Mark(w.box, w.checked) for w in page.widgets if w.kind in ("checkbox", "radio")]
    for group in _outside_combs(page), typed:
        known = SpatialIndex(page, ((mark.box, mark) for mark in marks))
        marks += [mark for mark in group if not known.at(mark.box.centre)]
    return marks


def _outside_combs(page: Page) -> list[Mark]:
    """The squares of a comb are checkboxes only if one of them is ticked."""
    if not page.marks:
        return []
    combs = find_combs(page)
    ticked = {comb for mark in page.marks if mark.checked for comb in combs.at(mark.box.centre)}
    return [mark for mark in page.marks if ticked.issuperset(combs.at(mark.box.centre))]


def mark_sign(mark: Mark) -> str:
    return CHECKED if mark.checked else UNCHECKED


def draws_mark(word: Word, mark: Mark) -> bool:
    """Whether the word is a checkbox typed as a character, or the cross typed into one."""
    return len(word.text) == 1 and mark.box.contains(word.box.centre)


class Comb(NamedTuple):
    box: Box
    pitch: float  # the width of one box

    def holds(self, rule: Box) -> bool:
        return self.box.grown(th.COMB_TOLERANCE).encloses(rule)

    def sides(self) -> list[Box]:
        left, top, right, bottom = self.box
        horizontal = [Box(left, y, right, y) for y in (top, bottom)]
        return horizontal + [Box(x, top, x, bottom) for x in (left, right)]

    def spell(self, words: list[Word]) -> str:
        """Join the characters. An empty box gives a space, as does a divider between words."""
        texts = [words[0].text]
        for before, after in pairwise(words):
            crowded = any(len(w.text) > 1 and w.box.width < self.pitch for w in (before, after))
            apart = gap(before, after) > self.pitch
            texts.append(" " * (crowded or apart) + after.text)
        return "".join(texts)


def find_combs(page: Page) -> SpatialIndex[Comb]:
    dividers = [rule for rule in page.rules if rule.width < rule.height < th.MAX_COMB_HEIGHT]
    runs = [run for row in in_rows(dividers, lambda divider: divider) for run in _close_runs(row)]
    rules = SpatialIndex(page, ((rule, rule) for rule in page.rules if runs))
    combs = filter(None, (_comb(run, rules) for run in runs))
    return SpatialIndex(page, ((comb.box.grown(th.COMB_TOLERANCE), comb) for comb in combs))


def _close_runs(dividers: list[Box]) -> list[list[Box]]:
    runs = split_runs(dividers, lambda run, divider: divider.left - run[-1].left > th.MAX_COMB_BOX)
    return [run for run in runs if len(run) > th.MIN_COMB_BOXES]


def _comb(dividers: list[Box], rules: SpatialIndex[Box]) -> Comb | None:
    box, divider = Box.around(dividers), dividers[len(dividers) // 2]
    # Boxes that are drawn one by one have two vertical lines between them.
    boxes = [(a, b) for a, b in pairwise(dividers) if b.left - a.left > th.MIN_COMB_BOX]
    middles, outer = [(a.left + b.left) / 2 for a, b in boxes], box.grown(th.COMB_TOLERANCE)
    # Gaps between checkboxes have no bottom edge, and a table's dividers continue up or down.
    above_edge = box.bottom - th.COMB_TOLERANCE
    closed = sum(bool(rules.touching(Box(x, above_edge, x, outer.bottom))) for x in middles)
    goes_on = any(rules.at((divider.centre[0], y)) for y in (outer.top, outer.bottom))
    if goes_on or closed < max(th.MIN_COMB_BOXES, th.MIN_CLOSED_BOXES * len(middles)):
        return None
    return Comb(box, box.width / len(middles))
