"""Gutters narrower than an em, as newspapers have. One line alone cannot tell them from spaces."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ocr.page import Line

# In ems.
NARROWEST = 0.7
OUT_OF_LINE = 0.15  # between the words that start one column
FURTHEST_ROW = 1.7
FEWEST_ROWS = 6


class Gap(NamedTuple):
    right: float
    top: float
    size: float
    fragment: int
    word: int  # the one after it


def cut_at_channels(fragments: list[Line]) -> list[Line]:
    """The fragments, cut where wide spaces end at one place in row after row."""
    gaps = [
        Gap(word.box[0], word.box[1], word.size, number, index)
        for number, line in enumerate(fragments)
        if len(line.words) > 1
        for index, (last, word) in enumerate(pairwise(line.words), 1)
        if word.box[0] - last.box[2] > NARROWEST * word.size
    ]
    if not gaps:
        return fragments
    starts = ((number, line.words[0]) for number, line in enumerate(fragments) if line.words)
    gaps += [Gap(word.box[0], word.box[1], word.size, number, 0) for number, word in starts]
    cuts = defaultdict(list)
    for channel in _runs(gaps, lambda gap: gap.right, OUT_OF_LINE):
        if any(_runs(channel, lambda gap: gap.top, FURTHEST_ROW)):
            for gap in (gap for gap in channel if gap.word):
                cuts[gap.fragment].append(gap.word)
    if not cuts:
        return fragments
    return [
        Line(line.words[start:stop])
        for number, line in enumerate(fragments)
        for start, stop in pairwise([0, *cuts[number], len(line.words)])
    ]


def _runs(gaps: list[Gap], place: Callable[[Gap], float], step: float) -> Iterator[list[Gap]]:
    """The long runs of gaps in which each is within `step` of the next."""
    gaps = sorted(gaps, key=place)
    breaks = [
        at for at, (a, b) in enumerate(pairwise(gaps), 1) if place(b) - place(a) > step * b.size
    ]
    runs = (gaps[start:stop] for start, stop in pairwise([0, *breaks, len(gaps)]))
    return (run for run in runs if len(run) >= FEWEST_ROWS)
