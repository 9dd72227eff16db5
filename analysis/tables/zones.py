"""Split a page into zones between unrelated blocks, so that no table includes the one beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median_low
from typing import NamedTuple

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase
from analysis.tables.rulings import Drawing
from analysis.text import patterns
from ocr.order.fragments import Fragment, into_rows
from ocr.order.panels import tallest_divide


class _ZoneBorder(NamedTuple):
    x: float
    top: float
    bottom: float


def split_into_zones(phrases: list[Phrase], drawing: Drawing) -> Iterator[list[Phrase]]:
    """Each column of prose that reading order found is a zone, and the rest is cut at divides."""
    lines = Counter(phrase.zone for phrase in phrases if _is_prose_line(phrase))
    prose = {zone for zone, count in lines.items() if count >= th.MIN_PROSE_LINES}
    narrow = Counter(p.zone for p in phrases if len(p.words) > 2 and patterns.starts_lower(p.text))
    sizes = Counter(phrase.zone for phrase in phrases)
    prose |= {zone for zone, n in narrow.items() if n >= max(th.MIN_NARROW_LINES, sizes[zone] / 2)}
    groups: dict[int | None, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        groups[phrase.zone if phrase.zone in prose else None].append(phrase)
    for group in groups.values():
        yield from _at_divides(group, drawing)


def _is_prose_line(phrase: Phrase) -> bool:
    return len(phrase.words) >= th.MIN_PROSE_WORDS and patterns.starts_lower(phrase.text)


def _at_divides(phrases: list[Phrase], drawing: Drawing) -> Iterator[list[Phrase]]:
    gutter = find_divide(phrases, drawing)
    if gutter is None:
        yield phrases
        return
    sides: dict[str, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        if gutter.top < phrase.middle < gutter.bottom:
            sides["left" if phrase.centre < gutter.x else "right"].append(phrase)
        else:
            sides["above" if phrase.middle <= gutter.top else "below"].append(phrase)
    for side in sides.values():
        yield from _at_divides(side, drawing)


def find_divide(phrases: list[Phrase], drawing: Drawing) -> _ZoneBorder | None:
    """The gap between two unrelated blocks, such as an address and a summary."""
    if not phrases:
        return None
    rows = into_rows([Fragment(p.left, p.top, p.right, p.bottom, p.words) for p in phrases])
    unit = median_low([phrase.bottom - phrase.top for phrase in phrases]) or 1.0
    if not (divide := tallest_divide(rows, unit, drawing.boxes())):
        return None
    middles = [fragment.middle for row in rows[divide.start : divide.stop] for fragment in row]
    return _ZoneBorder(divide.x, min(middles) - 0.1, max(middles) + 0.1)
