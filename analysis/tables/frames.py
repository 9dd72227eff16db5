"""Find frames: the grids that intersecting rules draw (the "lattice" method)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, TextLine, phrases_of, to_lines
from analysis.tables.rulings import Drawing, Ruling, Rulings
from analysis.text import patterns
from analysis.text.geometry import slot
from ocr.page import Box

Component = tuple[list[Ruling], list[Ruling]]  # horizontal and vertical rules that are connected


class TableFrame(NamedTuple):
    """The positions of a table's rules, including outer edges that are not drawn."""

    xs: list[float]
    ys: list[float]
    lines: list[TextLine]

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def around(self, lines: list[TextLine], vertical: Rulings) -> "TableFrame | None":
        """The frame cut back or extended to these lines, if any of its dividers runs past them."""
        first, last = lines[0], lines[-1]
        before = [line.middle for line in self.lines if line.middle < first.middle]
        after = [line.middle for line in self.lines if line.middle > last.middle]
        over = [y for y in self.ys if max(before, default=-inf) < y < first.middle]
        under = [y for y in self.ys if last.middle < y < min(after, default=inf)]
        top = over[-1 if before else 0] if over else first.top - 1
        bottom = under[0 if after else -1] if under else last.bottom + 1
        dividers = [
            x
            for x in self.xs[1:-1]
            if any(vertical.cross(x - 0.1, x + th.MIN_CELL, line.middle) for line in lines)
        ]
        ys = [top, *(y for y in self.ys if top < y < bottom), bottom]
        return TableFrame([self.xs[0], *dividers, self.xs[-1]], ys, lines) if dividers else None


class _Band(NamedTuple):
    top: float
    bottom: float
    dividers: set[float]  # the vertical rules inside this band between two horizontal ones
    lines: list[TextLine]

    @property
    def has_columns(self) -> bool:
        if self.dividers:
            return True
        separated = [line for line in self.lines if len(line.phrases) > 1]
        if not separated or patterns.is_caption_or_note(self.lines[0].text):
            return False
        has_values = any(patterns.is_value(line.phrases[-1].text) for line in separated)
        return has_values or len(separated) * 2 > len(self.lines)


def find_frames(drawing: Drawing, phrases: list[Phrase]) -> Iterator[TableFrame]:
    """Yield the smallest frame first, so that a table comes before a border around it."""
    by_height = sorted(phrases, key=lambda phrase: phrase.middle)
    middles = [phrase.middle for phrase in by_height]

    def within(box: Box) -> list[Phrase]:
        nearby = by_height[bisect_left(middles, box.top) : bisect_left(middles, box.bottom)]
        return [phrase for phrase in nearby if box.left <= phrase.centre <= box.right]

    for rules in sorted(connected_rules(drawing), key=lambda rules: extent(*rules).area):
        box = extent(*rules)
        for bands in _sections(_bands(box, rules, within(box), drawing.vertical)):
            dividers = {x for band in bands for x in band.dividers}
            lines = [line for band in bands for line in band.lines]
            if dividers and lines and len(bands) > 1:
                ys = [bands[0].top, *(band.bottom for band in bands)]
                yield TableFrame(_distinct(box.left, box.right, dividers), ys, lines)


def inner_grids(drawing: Drawing) -> Iterator[Drawing]:
    """Yield the complete grids that are joined to other rules, such as a drawing's or a form's.

    Each is horizontal rules of one extent, with the vertical ones that run past them all.
    """
    for horizontal, vertical in connected_rules(drawing):
        alike: dict[tuple[int, int], list[Ruling]] = defaultdict(list)
        for rule in sorted(horizontal):
            alike[round(rule.start / th.MIN_CELL), round(rule.end / th.MIN_CELL)].append(rule)
        for own in alike.values():
            if not th.MIN_RECORD_ROWS < len(own) < len(horizontal):
                continue
            box = extent(own, [])
            outer, inner = box.grown(th.JOIN_TOLERANCE), box.grown(-th.JOIN_TOLERANCE)
            walls = [
                Ruling(at, box.top, box.bottom)
                for at, start, end in vertical
                if outer.left < at < outer.right and start < inner.top and inner.bottom < end
            ]
            if len(walls) > 2:
                yield Drawing(Rulings(own), Rulings(walls))


def loose_ends(rules: Drawing, drawing: Drawing) -> Iterator[tuple[float, float]]:
    """Yield the points at which connected rules stop short or turn a corner, inside their outline.

    A table's rules run on to another rule or to its edge. Those of a diagram or a form do not.
    `drawing` also has the edges of shades, on which a rule may end.
    """
    for horizontal, vertical in connected_rules(rules):
        left, top, right, bottom = extent(horizontal, vertical).grown(-2 * th.SNAP)
        for rule in horizontal:
            ends = (x for x in rule[1:] if left < x < right)
            is_inner = top < rule.at < bottom
            yield from (
                (x, rule.at) for x in ends if _is_loose(rule, x, is_inner, drawing.vertical)
            )
        for rule in vertical:
            ends = (y for y in rule[1:] if top < y < bottom)
            is_inner = left < rule.at < right
            yield from (
                (rule.at, y) for y in ends if _is_loose(rule, y, is_inner, drawing.horizontal)
            )


def _is_loose(rule: Ruling, end: float, is_inner: bool, across: Rulings) -> bool:
    """Whether the end meets nothing, or only the end of another rule away from the outline."""
    slack = -th.JOIN_TOLERANCE if is_inner else th.JOIN_TOLERANCE
    near = across.between(end - th.JOIN_TOLERANCE, end + th.JOIN_TOLERANCE)
    return not any(other.start - slack <= rule.at <= other.end + slack for other in near)


def connected_rules(drawing: Drawing) -> Iterator[Component]:
    """Yield each connected component of horizontal and vertical rules."""
    meeting: dict[Ruling, list[Ruling]] = {}  # the horizontal rules that meet each vertical one
    met_by: dict[Ruling, list[Ruling]] = defaultdict(list)
    for vertical in drawing.vertical.all:
        slack = th.JOIN_TOLERANCE
        nearby = drawing.horizontal.between(vertical.start - slack, vertical.end + slack)
        meeting[vertical] = [r for r in nearby if r.start - slack <= vertical.at <= r.end + slack]
        for horizontal in meeting[vertical]:
            met_by[horizontal].append(vertical)
    while meeting:
        verticals, horizontals = [next(iter(meeting))], []
        for vertical in verticals:  # grows as the search goes
            for horizontal in meeting.pop(vertical, ()):
                if horizontal in met_by:
                    horizontals.append(horizontal)
                    verticals += met_by.pop(horizontal)
        if horizontals:
            yield horizontals, list(set(verticals))


def extent(horizontal: list[Ruling], vertical: list[Ruling]) -> Box:
    across = [Box(start, at, end, at) for at, start, end in horizontal]
    return Box.around(across + [Box(at, start, at, end) for at, start, end in vertical])


def _distinct(low: float, high: float, positions: set[float]) -> list[float]:
    kept = [low]
    for position in sorted(positions):
        if position - kept[-1] >= th.MIN_CELL and high - position >= th.MIN_CELL:
            kept.append(position)
    return [*kept, high]


def _bands(box: Box, rules: Component, phrases: list[Phrase], all_vertical: Rulings) -> list[_Band]:
    horizontal, vertical = rules
    ys = _distinct(box.top, box.bottom, {ruling.at for ruling in horizontal})
    held: list[list[Phrase]] = [[] for _ in ys[1:]]
    for phrase in phrases:
        held[slot(ys, phrase.middle)].append(phrase)
    inner = [r for r in vertical if box.left + th.MIN_CELL < r.at < box.right - th.MIN_CELL]
    middles = [(top + bottom) / 2 for top, bottom in pairwise(ys)]
    dividers: list[set[float]] = [set() for _ in middles]
    for at, start, end in inner:
        for index in range(bisect_left(middles, start), bisect_right(middles, end)):
            dividers[index].add(at)
    bands = zip(pairwise(ys), dividers, held, strict=True)
    return [_Band(*edges, xs, to_lines(inside, all_vertical)) for edges, xs, inside in bands]


def _sections(bands: list[_Band]) -> Iterator[list[_Band]]:
    """Yield runs of bands with the same columns. One border may also hold titles and forms."""
    section: list[_Band] = []
    undivided: list[_Band] = []  # section headings, if the same columns resume after them
    dividers: set[float] = set()
    for band in bands:
        if not band.has_columns:
            undivided.append(band)
            continue
        if section and _resumes(band, dividers, undivided):
            section += undivided
        else:
            yield section
            section, dividers = [], set()
        section.append(band)
        dividers |= band.dividers
        undivided = []
    yield section


def _resumes(band: _Band, dividers: set[float], undivided: list[_Band]) -> bool:
    if len(undivided) > th.MAX_UNDIVIDED_ROWS or any(len(each.lines) > 2 for each in undivided):
        return False
    if not band.dividers or not dividers:
        phrases = phrases_of(band.lines)
        crossed = sum(any(p.left < x < p.right for p in phrases) for x in dividers)
        return crossed * 2 <= len(dividers) and bool(dividers or not undivided)
    shared = len(band.dividers & dividers)
    if shared == len(band.dividers):
        return True
    return not undivided and shared * 2 > min(len(band.dividers), len(dividers))
