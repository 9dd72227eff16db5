"""Merge the slots of a grid into cells, where a rule is left out or text runs across."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from analysis import wording
from analysis.tables.frames import NARROWEST_CELL
from analysis.tables.grid import Grid
from analysis.tables.phrases import Phrase, phrases_of
from analysis.tables.rulings import Drawing


@dataclass(slots=True, eq=False)
class Span:
    """A cell in the making. Its rows and columns run from the first to the last, inclusive."""

    top: int
    bottom: int
    first: int
    last: int
    phrases: list[Phrase]


def find_spans(grid: Grid, drawing: Drawing) -> list[Span]:
    """Spans that cover the grid once, row by row."""
    ruled = [_ruled_dividers(grid, row, drawing) for row in range(len(grid.rows))]
    # Where a rule parts most rows, leaving it out means something.
    parted = sum(map(bool, ruled))
    counts = Counter(column for dividers in ruled for column in dividers)
    usual = {column for column, count in counts.items() if 2 * count >= parted}
    stacks: list[list[Span]] = []
    above: dict[tuple[int, int], list[Span]] = {}
    for row, dividers in enumerate(ruled):
        optional = usual.union(*ruled[: grid.header_rows + 1]) if row < grid.header_rows else usual
        reached = {}
        for span in _spans_in_row(grid, row, dividers, optional):
            stack = above.get((span.first, span.last))
            if stack is None or not _is_open_above(span, grid, drawing):
                stacks.append(stack := [])
            stack.append(span)
            reached[span.first, span.last] = stack
        above = reached
    spans = [span for stack in stacks for span in _merged(stack, grid)]
    return sorted(spans, key=lambda span: (span.top, span.first))


def _ruled_dividers(grid: Grid, row: int, drawing: Drawing) -> set[int]:
    """The columns that have a line at their left in this row."""
    middle = (grid.ys[row] + grid.ys[row + 1]) / 2
    return {
        column
        for column, x in enumerate(grid.xs[1:-1], 1)
        if x in grid.drawn_xs and drawing.plumb.cross(x - 0.1, x + NARROWEST_CELL, middle)
    }


def _spans_in_row(grid: Grid, row: int, ruled: set[int], optional: set[int]) -> Iterator[Span]:
    count = len(grid.xs) - 1
    phrases = phrases_of(grid.rows[row])
    crossed = {c for phrase in phrases for c in range(phrase.first + 1, phrase.last + 1)} - ruled
    edges = [column for column in range(count + 1) if column not in crossed]
    spans = [Span(row, row, first, end - 1, []) for first, end in pairwise(edges)]
    span_at = [span for span in spans for _ in range(span.first, span.last + 1)]
    for phrase in phrases:
        span_at[_home_column(phrase, grid.xs)].phrases.append(phrase)
    run: list[Span] = []
    for span in spans:
        if run and (span.first in ruled or span.first not in optional):
            yield from _side_by_side(run)
            run = []
        run.append(span)
    yield from _side_by_side(run)


def _home_column(phrase: Phrase, xs: list[float]) -> int:
    columns = range(phrase.first, phrase.last)
    return next((column for column in columns if phrase.centre < xs[column + 1]), phrase.last)


def _side_by_side(run: list[Span]) -> list[Span]:
    """Slots with no rule between them are one cell, unless several have text of their own."""
    filled = [span for span in run if span.phrases]
    if len(run) == 1 or len(filled) > 1:
        return run
    phrases = filled[0].phrases if filled else []
    return [Span(run[0].top, run[0].bottom, run[0].first, run[-1].last, phrases)]


def _is_open_above(span: Span, grid: Grid, drawing: Drawing) -> bool:
    y = grid.ys[span.top]
    if y not in grid.drawn_ys:
        return span.top < grid.header_rows or _carries_on_label(span, grid)
    if len(grid.drawn_xs) == 2 and not (span.first == 0 and _has_sublabels(span.top, grid)):
        return False  # without plumb lines, a rule may stop short just because it marks a sum
    left, right = grid.xs[span.first], grid.xs[span.last + 1]
    rulings = drawing.level.between(y - 0.1, y + NARROWEST_CELL)
    drawn = sum(ruling.length_within(left, right) for ruling in rulings)
    return drawn < (right - left) / 2


def _has_sublabels(row: int, grid: Grid) -> bool:
    """Whether this row and the one above are named in the second column."""
    return row < grid.header_rows or all(
        any(phrase.first == 1 and not wording.is_value(phrase.text) for phrase in phrases_of(each))
        for each in grid.rows[row - 1 : row + 1]
    )


def _carries_on_label(span: Span, grid: Grid) -> bool:
    """Whether a label that stands for several unruled rows reaches down into this one."""
    above = grid.rows[span.top - 1]
    if span.last > 0 or span.top <= grid.header_rows or not above:
        return False
    label = above[-1].phrases[0]
    if label.last > 0:
        return False
    if not span.phrases:  # it is centred on the two rows
        return len(above) > 1 and len(above[-1].phrases) == 1 and above[0].phrases[0].first > 0
    # Rows that are all in lower case, or the odd "iPhone", carry nothing on.
    return (
        len(above[-1].phrases) > 2
        and label.text[0].isupper()
        and span.phrases[0].text.islower()
        and not wording.is_value(above[-1].phrases[1].text)
    )


def _merged(stack: list[Span], grid: Grid) -> list[Span]:
    if len(stack) == 1 or _are_separate_entries(stack, grid):
        return stack
    phrases = [phrase for span in stack for phrase in span.phrases]
    return [Span(stack[0].top, stack[-1].bottom, stack[0].first, stack[0].last, phrases)]


def _are_separate_entries(stack: list[Span], grid: Grid) -> bool:
    """Whether slots with no rule between them still hold an entry for each row."""
    filled = [span for span in stack if span.phrases]
    if len(filled) < 2 or _is_one_heading(stack, grid):
        return False
    openings = [span.phrases[0] for span in filled]
    if all(wording.is_value(phrase.text) for phrase in openings):
        return True
    if any(wording.starts_midway(phrase.text) for phrase in openings[1:]):
        return False
    if all(
        below.phrases[0].top - above.phrases[-1].bottom > 1.5 * below.phrases[0].size
        for above, below in pairwise(filled)
    ):
        return True
    return len(filled) == len(stack) and all(_is_level_with_its_row(span, grid) for span in filled)


def _is_one_heading(stack: list[Span], grid: Grid) -> bool:
    if stack[-1].top < grid.header_rows:
        return True
    beside_last = phrases_of(grid.rows[stack[-1].top])
    return stack[-1].top == grid.header_rows and not any(
        wording.is_amount(phrase.text) for phrase in beside_last
    )


def _is_level_with_its_row(span: Span, grid: Grid) -> bool:
    own = span.phrases[0]
    return any(
        phrase.first != own.first and abs(phrase.middle - own.middle) < own.size / 8
        for phrase in phrases_of(grid.rows[span.top])
    )
