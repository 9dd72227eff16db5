"""Combs: the rows of small boxes into which a value is written, one character to a box."""

from itertools import pairwise
from typing import NamedTuple

from analysis.geometry import in_rows
from analysis.nearby import Nearby
from analysis.words import gap
from ocr.page import Box, Page, Word

# In points.
NARROWEST_BOX, WIDEST_BOX = 7, 24
TALLEST_WALL = 30
SLACK = 2

FEWEST_BOXES = 4


class Comb(NamedTuple):
    box: Box
    pitch: float  # the width of one box

    def holds(self, rule: Box) -> bool:
        area = self.box.grown(SLACK)
        return area.contains(rule[:2]) and area.contains(rule[2:])

    def sides(self) -> list[Box]:
        left, top, right, bottom = self.box
        level = [Box(left, y, right, y) for y in (top, bottom)]
        return level + [Box(x, top, x, bottom) for x in (left, right)]

    def spell(self, words: list[Word]) -> str:
        """What is written in it. An empty box is a space; so is a wall between whole words."""
        texts = [words[0].text]
        for before, after in pairwise(words):
            crowded = any(len(w.text) > 1 and w.box.width < self.pitch for w in (before, after))
            apart = gap(before, after) > self.pitch
            texts.append(" " * (crowded or apart) + after.text)
        return "".join(texts)


def find_combs(page: Page) -> Nearby[Comb]:
    walls = [rule for rule in page.rules if rule.width < rule.height < TALLEST_WALL]
    runs = [run for row in in_rows(walls, lambda wall: wall) for run in _close_runs(row)]
    rules = Nearby(page, ((rule, rule) for rule in page.rules if runs))
    combs = filter(None, (_comb(run, rules) for run in runs))
    return Nearby(page, ((comb.box.grown(SLACK), comb) for comb in combs))


def _close_runs(walls: list[Box]) -> list[list[Box]]:
    runs = [walls[:1]]
    for before, wall in pairwise(walls):
        if wall.left - before.left > WIDEST_BOX:
            runs.append([])
        runs[-1].append(wall)
    return [run for run in runs if len(run) > FEWEST_BOXES]


def _comb(walls: list[Box], rules: Nearby[Box]) -> Comb | None:
    box, wall = Box.around(walls), walls[len(walls) // 2]
    # Boxes that are drawn one by one have two walls between them.
    middles = [(a.left + b.left) / 2 for a, b in pairwise(walls) if b.left - a.left > NARROWEST_BOX]
    # The white between checkboxes has no floor, and a table's walls go on into the next row.
    floored = sum(
        bool(rules.touching(Box(x, box.bottom - SLACK, x, box.bottom + SLACK))) for x in middles
    )
    goes_on = any(rules.at((wall.centre[0], y)) for y in (box.top - SLACK, box.bottom + SLACK))
    if goes_on or floored < max(FEWEST_BOXES, 0.75 * len(middles)):
        return None
    return Comb(box, box.width / len(middles))
