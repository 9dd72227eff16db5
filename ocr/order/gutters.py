"""Find the white strip between two columns of text, and tell it from one inside a table.

Columns start at a common edge, so a plumb line is dropped just before each such edge. Where it
falls freely past several rows, the text on its two sides decides: columns of prose are read one
after the other, and anything else across. Distances are in line heights (`unit`).
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from ocr.order.blocks import are_separate_blocks
from ocr.order.mending import MARKER
from ocr.order.pieces import Piece, Row, left_of
from ocr.page import Box

NARROWEST_COLUMN = 6.0
EDGE_NOISE = 0.5  # by which the lines of one column may start apart
CLEARANCE = 0.3  # from the plumb line to the edge
BREAK = 0.9  # white across both sides that is deep enough to end a section
CLOSE = 2.5
FULL_LINE = 0.7  # of the widest line beside it
FLOWING = 0.4  # of the lines of prose, at least, run on in lower case
LONG_LINE = 4  # words
HEADING_SIZE = 1.12
MIXED_TYPE = 1.45  # line heights: type too large for a cell
# The left edges tried in one region. A page of text has far fewer, but a map has thousands.
MAX_EDGES = 100

# German nouns start with a capital in mid-sentence, so the word before has to give them away.
BEFORE_A_NOUN = re.compile("d(?:er|ie|as|en|em|es)|ein(?:e[nr]?)?|[ia]m|vom|zu[mr]|und|für|mit")

_top, _bottom = attrgetter("top"), attrgetter("bottom")


class Gutter(NamedTuple):
    x: float
    start: int  # the first row that it divides
    stop: int  # the row after the last


class Section:
    """Rows that follow closely on one another, with the pieces next to the plumb line."""

    def __init__(self, rows: list[Row], start: int, stop: int, x: float) -> None:
        self.start, self.stop = start, stop
        self.rows = rows[start:stop]
        self.left: list[Piece] = []
        self.right: list[Piece] = []
        for row in self.rows:
            split = bisect_left(row, x, key=left_of)
            self.left += row[max(split - 1, 0) : split]
            self.right += row[split : split + 1]
        self.top = min(map(_top, self.rows[0]))
        self.bottom = max(map(_bottom, self.rows[-1]))

    @property
    def two_sided(self) -> bool:
        return bool(self.left and self.right)


class Surroundings(NamedTuple):
    unit: float
    level_rules: list[Box]  # from the top down
    figures: Sequence[Box]

    def rule_crosses(self, x: float, top: float, bottom: float) -> bool:
        """Whether one runs on to both sides, as the border of a table beside prose does not."""
        first = bisect_left(self.level_rules, top, key=lambda rule: rule.top)
        last = bisect_left(self.level_rules, bottom, key=lambda rule: rule.top)
        rules = self.level_rules[first:last]
        return any(rule.left + self.unit < x < rule.right - self.unit for rule in rules)

    def figure_faces(self, section: Section, x: float) -> bool:
        """Whether a picture fills the side on which the section has no text."""
        return any(
            figure.top < section.bottom
            and section.top < figure.bottom
            and (figure.centre[0] > x) == bool(section.left)
            for figure in self.figures
        )


def tallest_gutter(rows: list[Row], page: Surroundings) -> Gutter | None:
    gutters = [
        gutter
        for x in _plumb_lines(rows, page.unit)
        for start, stop in _free_falls(rows, x)
        for gutter in _gutters_along(rows, start, stop, x, page)
    ]
    return max(gutters, key=lambda gutter: gutter.stop - gutter.start, default=None)


def _gutters_along(
    rows: list[Row], start: int, stop: int, x: float, page: Surroundings
) -> list[Gutter]:
    """Rules may end columns but make none: between two rules, a table's row can look like them."""
    unruled = page._replace(level_rules=[])
    by_text = list(_gutters(list(_sections(rows, start, stop, x, unruled)), x, unruled))
    if not by_text or not page.level_rules:
        return by_text
    return [
        gutter
        for gutter in _gutters(list(_sections(rows, start, stop, x, page)), x, page)
        if any(gutter.start < other.stop and other.start < gutter.stop for other in by_text)
    ]


def _plumb_lines(rows: list[Row], unit: float) -> list[float]:
    """A place just before each edge at which several pieces start that are not all figures.

    Each costs a pass over the rows, so only the edges that start the most pieces are kept.
    """
    narrowest = NARROWEST_COLUMN * unit
    pieces = [piece for row in rows for piece in row]
    if sum(piece.right - piece.left >= narrowest for piece in pieces) < 3:
        return []
    pieces.sort(key=left_of)
    starts: Counter[float] = Counter()
    index = bisect_right(pieces, pieces[0].left + narrowest / 2, key=left_of)
    while index < len(pieces):
        edge = pieces[index].left
        after = bisect_left(pieces, edge + EDGE_NOISE * unit, index + 1, key=left_of)
        if after - index >= 2 and any(map(Piece.word_count, pieces[index:after])):
            starts[edge - CLEARANCE * unit] = after - index
        index = after
    return sorted(x for x, _ in starts.most_common(MAX_EDGES))


def _free_falls(rows: list[Row], x: float) -> Iterator[tuple[int, int]]:
    """The runs of two rows or more in which nothing is printed across `x`."""
    start = 0
    for index, row in enumerate(rows):
        for piece in row:
            if piece.right > x:
                if piece.left < x:
                    if index - start >= 2:
                        yield start, index
                    start = index + 1
                break
    if len(rows) - start >= 2:
        yield start, len(rows)


def _sections(
    rows: list[Row], start: int, stop: int, x: float, page: Surroundings
) -> Iterator[Section]:
    """Cut the rows wherever white or a rule runs across both sides."""
    tops = [min(map(_top, row)) for row in rows[start:stop]]
    bottoms = [max(map(_bottom, row)) for row in rows[start:stop]]
    gaps = [top - bottom for top, bottom in zip(tops[1:], bottoms, strict=False)]
    # Double-spaced text has deep white under every line, which ends nothing.
    deep = BREAK * page.unit + min(max(median(gaps), 0), 1.5 * page.unit) * (len(gaps) > 2)
    first = start
    for index, gap in enumerate(gaps, start + 1):
        # A running head or a footer may sit closer than that.
        nearer = BREAK / 2 * page.unit if index in (1, len(rows) - 1) else 0
        if gap > deep - nearer or (
            page.level_rules
            and page.rule_crosses(x, rows[index - 1][0].middle, rows[index][0].middle)
        ):
            yield Section(rows, first, index, x)
            first = index
    yield Section(rows, first, stop, x)


def _gutters(sections: list[Section], x: float, page: Surroundings) -> Iterator[Gutter]:
    """Join the sections that are in columns, with what lies between and hangs on to them."""
    in_columns = [index for index, each in enumerate(sections) if _in_columns(each, page.unit)]
    if not in_columns:
        blocks = (
            each for each in sections if are_separate_blocks(each.left, each.right, page.unit)
        )
        yield from (Gutter(x, each.start, each.stop) for each in blocks)
        return
    groups = [[in_columns[0]]]
    for previous, index in pairwise(in_columns):
        if _parted(sections[previous : index + 1], x, page):
            groups.append([])
        groups[-1].append(index)
    floor = 0
    for group, ceiling in zip(groups, [*(g[0] for g in groups[1:]), len(sections)], strict=True):
        first, last = group[0], group[-1]
        while first > floor and _hangs_on(sections[first - 1], sections[first], x, page):
            first -= 1
        while last + 1 < ceiling and (
            _hangs_on(sections[last + 1], sections[last], x, page)
            or _first_column_goes_on(sections[last : min(last + 3, ceiling)], page.unit)
        ):
            last += 1
        yield Gutter(x, sections[first].start, sections[last].stop)
        floor = last + 1


def _parted(sections: list[Section], x: float, page: Surroundings) -> bool:
    """Whether a rule, a table or a heading of both columns lies between the first and last."""
    before, *between, after = sections
    if page.rule_crosses(x, before.bottom - page.unit / 2, after.top + page.unit / 2):
        return True
    body = before.left[-1].words[0]
    for section in between:
        if section.two_sided:
            if _is_tabular(section, page.unit) and len(section.rows) > 1:
                return True
        elif section.left and not page.figure_faces(section, x):
            word = section.left[0].words[0]
            stands_out = word.size > HEADING_SIZE * body.size or (word.bold and not body.bold)
            if stands_out and len(between) == 1 and len(section.rows) <= 2:
                return True
    return False


def _hangs_on(outer: Section, inner: Section, x: float, page: Surroundings) -> bool:
    """Whether a section above or below columns is part of them, as a running head is not."""
    above = outer.start < inner.start
    gap = inner.top - outer.bottom if above else outer.top - inner.bottom
    close = gap < CLOSE * page.unit
    # The second column starts at the gutter, where a date or a page number does not.
    flush = not outer.right or outer.right[0].left < x + CLOSE * page.unit
    if outer.two_sided:
        if len(outer.rows) == 1:
            return above and close and flush
        return close and not _is_tabular(outer, page.unit)
    if page.figure_faces(outer, x) or (above and close and flush):
        return True
    own, other = (inner.left, inner.right) if outer.left else (inner.right, inner.left)
    if not own or (len(outer.rows) == 1 and gap > 2 * page.unit):
        return False
    edge, next_to = (own[0], outer.rows[-1][0]) if above else (own[-1], outer.rows[0][0])
    if not other or (gap < BREAK * page.unit and _same_type(edge, next_to)):
        return True
    lead = other[0].top - own[0].top if above else own[-1].bottom - other[-1].bottom
    return lead > 1.5 * page.unit


def _first_column_goes_on(sections: list[Section], unit: float) -> bool:
    """Whether prose that wraps at the gutter follows the first section, perhaps under a heading."""
    for upper, lower in pairwise(sections):
        if lower.right or lower.top - upper.bottom > CLOSE * unit:
            break
        if _prose_lines(lower.left, unit)[1]:
            return True
    return False


def _same_type(first: Piece, second: Piece) -> bool:
    sizes = first.words[0].size, second.words[0].size
    return max(sizes) <= HEADING_SIZE * min(sizes)


def _in_columns(section: Section, unit: float) -> bool:
    left, right = section.left, section.right
    if not section.two_sided or max(len(left), len(right)) < 2:
        return False
    left_full, left_flowing = _prose_lines(left, unit)
    right_full, right_flowing = _prose_lines(right, unit)
    if _is_mostly_prose(left, left_full) and _is_mostly_prose(right, right_full):
        enough = min(len(left), len(right)) >= 2 or max(left_flowing, right_flowing) >= 3
        both_flow = min(left_flowing / len(left), right_flowing / len(right)) >= FLOWING
        if enough and (both_flow or not _is_tabular(section, unit)):
            return True
    return _stands_alone(left, left_flowing, right, unit) or _stands_alone(
        right, right_flowing, left, unit
    )


def _is_mostly_prose(side: list[Piece], full: int) -> bool:
    """The items of a list under a paragraph are short, and count for neither."""
    start = next((at for at, piece in enumerate(side) if MARKER.fullmatch(piece.words[0].text)), 0)
    return 2 * full >= (start if start >= 2 and full >= 2 else len(side))


def _prose_lines(side: list[Piece], unit: float) -> tuple[int, int]:
    """How many lines fill their column, and how many of those run on into the next line."""
    widths = sorted([piece.right - piece.left for piece in side])
    enough = max(FULL_LINE * widths[len(widths) * 2 // 3], NARROWEST_COLUMN * unit)
    full = flowing = 0
    for piece, following in pairwise([*side, None]):
        if piece and piece.right - piece.left >= enough:
            runs_on = following is not None and _continues(piece, following)
            count = piece.word_count()
            full += count >= LONG_LINE or (count >= 2 and runs_on)
            flowing += count >= 2 and runs_on
    return full, flowing


def _continues(piece: Piece, following: Piece) -> bool:
    """Whether a sentence runs on. Entries that repeat their first word only look so."""
    first = following.words[0].text
    if first == piece.words[0].text or piece.words[-1].text[-1] in ".;":
        return False
    return (first[0].isalpha() and not first[0].isupper()) or bool(
        BEFORE_A_NOUN.fullmatch(piece.words[-1].text)
    )


def _is_tabular(section: Section, unit: float) -> bool:
    """Whether most rows hold several pieces, a short one among them, and none a large heading."""
    narrow = NARROWEST_COLUMN * unit
    with_cells = sum(
        len(row) > 1 and any(piece.right - piece.left < narrow for piece in row)
        for row in section.rows
    )
    heights = [piece.height for piece in (*section.left, *section.right)]
    level = len(section.left) + len(section.right) > 1.5 * len(section.rows)
    return level and with_cells > 0.7 * len(section.rows) and max(heights) < MIXED_TYPE * unit


def _stands_alone(prose: list[Piece], flowing: int, other: list[Piece], unit: float) -> bool:
    """Whether prose runs past a list, a table or a side bar that has nothing to do with it.

    The wrapped cells of a table are prose too, but their neighbours are level with a line of
    theirs and leave the other lines alone.
    """
    if flowing < 3 or flowing < FLOWING * len(prose) or len(other) < 2:
        return False
    middles = [piece.middle for piece in prose]
    nearest = [bisect_left(middles, piece.middle - unit / 4) for piece in other]
    level = [
        index < len(middles) and middles[index] < piece.middle + unit / 4
        for index, piece in zip(nearest, other, strict=True)
    ]
    if not any(piece.word_count() for piece in other):
        return False  # line numbers or amounts
    steps = (after.top - before.bottom < BREAK * unit for before, after in pairwise(other))
    longest_stack = 1 + max((len(list(run)) for close, run in groupby(steps) if close), default=0)
    return longest_stack >= 4 or (longest_stack >= 2 and 2 * sum(level) <= len(level))
