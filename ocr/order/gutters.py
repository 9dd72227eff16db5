"""Find the gutter between two columns of text, and tell it from a gap inside a table.

The lines of a column share a left edge, so the position just before each such edge is a candidate.
Where no text crosses it for several rows, the text on its two sides decides: columns of prose are
read one after the other, and anything else across. `unit` is the page's median line height.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, starmap
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from ocr.order import thresholds as th
from ocr.order.blocks import are_labels_of, differ_in_pitch
from ocr.order.fragments import Fragment, Row, left_of
from ocr.order.gaps import MARKER, is_drawn_next
from ocr.page import Box, Page

# A German sentence can continue with a capitalised noun, which follows words such as these.
BEFORE_A_NOUN = re.compile("d(?:er|ie|as|en|em|es)|ein(?:e[nr]?)?|[ia]m|vom|zu[mr]|und|für|mit")

_top, _bottom = attrgetter("top"), attrgetter("bottom")


class Gutter(NamedTuple):
    x: float
    start: int  # the first row that it divides
    stop: int  # the row after the last
    in_table: bool = False  # it may only divide the cells of a row, which stay in one zone
    between_columns: bool = False  # of prose, as opposed to blocks


class Section:
    """Closely spaced rows, with the fragments that are next to a candidate gutter on each side."""

    def __init__(self, rows: list[Row], start: int, stop: int, x: float) -> None:
        self.start, self.stop = start, stop
        self.rows = rows[start:stop]
        self.left: list[Fragment] = []
        self.right: list[Fragment] = []
        for row in self.rows:
            split = bisect_left(row, x, key=left_of)
            self.left += row[max(split - 1, 0) : split]
            self.right += row[split : split + 1]
        self.top = min(map(_top, self.rows[0]))
        self.bottom = max(map(_bottom, self.rows[-1]))

    @property
    def two_sided(self) -> bool:
        return bool(self.left and self.right)


class PageContext(NamedTuple):
    unit: float
    horizontal_rules: list[Box]  # sorted from the top down
    figures: Sequence[Box]

    def rule_crosses(self, x: float, top: float, bottom: float) -> bool:
        """Whether a rule extends to both sides of `x`, unlike one that is inside a column."""
        first = bisect_left(self.horizontal_rules, top, key=lambda rule: rule.top)
        last = bisect_left(self.horizontal_rules, bottom, key=lambda rule: rule.top)
        rules = self.horizontal_rules[first:last]
        return any(rule.left + self.unit < x < rule.right - self.unit for rule in rules)

    def figure_faces(self, section: Section, x: float) -> bool:
        """Whether a figure fills the side on which the section has no text."""
        return any(
            figure.top < section.bottom
            and section.top < figure.bottom
            and (figure.centre[0] > x) == bool(section.left)
            for figure in self.figures
        )


def tallest_gutter(rows: list[Row], page: PageContext) -> Gutter | None:
    gutters = [
        gutter
        for x in _candidates(rows, page.unit)
        for start, stop in clear_runs(rows, x)
        for gutter in _gutters_along(rows, start, stop, x, page)
    ]
    gutters.sort(key=lambda gutter: gutter.start - gutter.stop)
    real = (each for each in gutters if not _is_river(rows, each, page.unit))
    gutter = next((each for each in real if not _is_drawn_across(rows, each, page.unit)), None)
    return gutter and _before_markers(gutter, rows, page.unit)


def ruled_gutter(rows: list[Row], page: PageContext, column_rules: list[Box]) -> Gutter | None:
    """The tallest gutter that a rule runs down, between prose, as far as the rule goes."""
    for rule in column_rules:
        x = rule.centre[0]
        beside = [n for n, row in enumerate(rows) if rule.top < row[0].middle < rule.bottom]
        if len(beside) < max(th.MIN_TALL_CUT, len(rows) / 2):
            continue
        section = Section(rows, beside[0], beside[-1] + 1, x)
        if not section.two_sided or any(fragment.right > x for fragment in section.left):
            continue
        sides = section.left, section.right
        if all(_prose_lines(side, page.unit)[1] >= th.MIN_FLOW_LINES for side in sides):
            return Gutter(x, section.start, section.stop, between_columns=True)
    return None


def find_column_rules(rules: Sequence[Box], page: PageContext) -> list[Box]:
    """The tall vertical rules that no horizontal one meets, unlike a table's. Tallest first."""
    tall = [rule for rule in rules if rule.height > max(rule.width, th.MIN_TALL_CUT * page.unit)]
    tall.sort(key=lambda rule: -rule.height)
    return [
        rule
        for rule in tall[: th.MAX_DIVIDES]
        if not any(
            rule.top + page.unit < across.top < rule.bottom - page.unit
            and across.x_overlap(rule) > -th.SAME_WALL
            for across in page.horizontal_rules
        )
    ]


def find_fold(page: Page) -> Box | None:
    """The middle of a wide sheet, if it is as clear as the inner margins of two facing pages."""
    if page.width < th.MIN_SPREAD * page.height:
        return None
    x, margin = page.width / 2, th.MIN_INNER_MARGIN * page.width
    is_clear = not any(w.box.left - margin < x < w.box.right + margin for w in page.words)
    return Box(x, 0, x, page.height) if is_clear else None


def _before_markers(gutter: Gutter, rows: list[Row], unit: float) -> Gutter:
    """Move a gutter past the list markers that hang out of the second column."""
    before = [f for row in rows[gutter.start : gutter.stop] for f in row if f.left < gutter.x]
    reach = gutter.x - th.MAX_MARKER_GAP * unit
    hanging = {f for f in before if f.left > reach and MARKER.fullmatch(f.text)}
    x = min((f.left - th.CLEARANCE * unit for f in hanging), default=gutter.x)
    is_clear = all(f.right < x - unit for f in before if f not in hanging)
    return gutter._replace(x=x) if is_clear else gutter


def _is_river(rows: list[Row], gutter: Gutter, unit: float) -> bool:
    """Whether it is spaces that line up in a few lines, inside a justified paragraph."""
    x, start, stop, *_ = gutter
    if stop - start > th.MAX_RIVER_ROWS or not 0 < start < stop < len(rows):
        return False
    if not (section := Section(rows, start, stop, x)).two_sided:
        return False
    width = min(f.left for f in section.right) - max(f.right for f in section.left)
    gap = max(section.top - rows[start - 1][0].bottom, rows[stop][0].top - section.bottom)
    are_across = (any(f.left < x < f.right for f in rows[index]) for index in (start - 1, stop))
    return width < th.MAX_RIVER_WIDTH * unit and gap < th.MAX_STACK_GAP * unit and all(are_across)


def _is_drawn_across(rows: list[Row], gutter: Gutter, unit: float) -> bool:
    """Whether the PDF draws most rows in one go, as it does code with its comments.

    A few programs draw columns in that way too, so prose on both sides outweighs this.
    """
    section = Section(rows, gutter.start, gutter.stop, gutter.x)
    splits = ((row, bisect_left(row, gutter.x, key=left_of)) for row in section.rows)
    pairs = [(row[at - 1].words[-1], row[at].words[0]) for row, at in splits if 0 < at < len(row)]
    if 2 * sum(starmap(is_drawn_next, pairs)) <= len(pairs):
        return False
    sides = section.left, section.right
    return any(_prose_lines(side, unit)[1] < th.MIN_FLOW_SHARE * len(side) for side in sides)


def cut_across(rows: list[Row], gutter: Gutter, unit: float) -> list[Fragment]:
    """All the fragments, if some beyond the gutter's ends are two lines that must be cut at it.

    A gutter may be narrower than an em, so that two lines on one baseline were taken for one.
    """
    halves: dict[Fragment, list[Fragment]] = {}
    for indexes in range(gutter.start - 1, -1, -1), range(gutter.stop, len(rows)):
        for fragment in (f for n in indexes for f in rows[n] if f.left < gutter.x < f.right):
            if not (pair := _halves(fragment, gutter.x, unit)):
                break
            halves[fragment] = pair
    return [each for row in rows for f in row for each in halves.get(f, [f])] if halves else []


def _halves(fragment: Fragment, x: float, unit: float) -> list[Fragment]:
    """Its two parts, if its widest space ends where the second column starts."""
    words = fragment.words
    gaps = [after.box.left - before.box.right for before, after in pairwise(words)]
    if len(gaps) < 2 or words[0].box.left != fragment.left:  # else it is turned or mirrored
        return []
    at = gaps.index(widest := max(gaps)) + 1
    right, left = words[at - 1].box.right, words[at].box.left
    is_wide = widest > max(th.MIN_GUTTER * unit, th.GUTTER_OVER_SPACE * median(gaps))
    if not (is_wide and abs(left - x - th.CLEARANCE * unit) < th.ALIGNED * unit and right <= x):
        return []
    return [
        replace(fragment, right=right, words=words[:at]),
        replace(fragment, left=left, words=words[at:]),
    ]


def _gutters_along(
    rows: list[Row], start: int, stop: int, x: float, page: PageContext
) -> list[Gutter]:
    """The gutters at `x`. Rules may end a gutter but never create one, or table rows would."""
    unruled = PageContext(page.unit, [], page.figures)
    by_text = list(_gutters(list(_sections(rows, start, stop, x, unruled)), x, unruled))
    if not by_text or not page.horizontal_rules:
        return by_text
    return [
        gutter
        for gutter in _gutters(list(_sections(rows, start, stop, x, page)), x, page)
        if any(gutter.start < other.stop and other.start < gutter.stop for other in by_text)
    ]


def _candidates(rows: list[Row], unit: float) -> list[float]:
    """A position just before each left edge that several fragments share, numbers excepted.

    Each costs a pass over the rows, so only the edges with the most fragments are kept.
    """
    narrowest = th.MIN_COLUMN_WIDTH * unit
    fragments = [fragment for row in rows for fragment in row]
    if sum(each.right - each.left >= narrowest for each in fragments) < th.MIN_WIDE_FRAGMENTS:
        return []
    fragments.sort(key=left_of)
    starts: Counter[float] = Counter()
    index = bisect_right(fragments, fragments[0].left + narrowest / 2, key=left_of)
    while index < len(fragments):
        edge = fragments[index].left
        after = bisect_left(fragments, edge + th.EDGE_TOLERANCE * unit, index + 1, key=left_of)
        if after - index >= 2 and any(map(Fragment.word_count, fragments[index:after])):
            starts[edge - th.CLEARANCE * unit] = after - index
        index = after
    return sorted(x for x, _ in starts.most_common(th.MAX_EDGES))


def clear_runs(rows: list[Row], x: float) -> Iterator[tuple[int, int]]:
    """The runs of two rows or more in which nothing is printed across `x`."""
    start = 0
    for index, row in enumerate(rows):
        for fragment in row:
            if fragment.right > x:
                if fragment.left < x:
                    if index - start >= 2:
                        yield start, index
                    start = index + 1
                break
    if len(rows) - start >= 2:
        yield start, len(rows)


def _sections(
    rows: list[Row], start: int, stop: int, x: float, page: PageContext
) -> Iterator[Section]:
    """Cut the rows into sections wherever a tall gap or a rule runs across both sides."""
    tops = [min(map(_top, row)) for row in rows[start:stop]]
    bottoms = [max(map(_bottom, row)) for row in rows[start:stop]]
    gaps = [top - bottom for top, bottom in zip(tops[1:], bottoms, strict=False)]
    # Double-spaced text has a tall gap under every line, so the usual gap is allowed for.
    leading = min(max(median(gaps), 0), th.MAX_LEADING * page.unit) if len(gaps) > 2 else 0
    deep = th.SECTION_GAP * page.unit + leading
    first = start
    for index, gap in enumerate(gaps, start + 1):
        # A running head or a footer may sit closer than that.
        nearer = th.SECTION_GAP / 2 * page.unit if index in (1, len(rows) - 1) else 0
        if gap > deep - nearer or (
            page.horizontal_rules
            and page.rule_crosses(x, rows[index - 1][0].middle, rows[index][0].middle)
        ):
            yield Section(rows, first, index, x)
            first = index
    yield Section(rows, first, stop, x)


def _gutters(sections: list[Section], x: float, page: PageContext) -> Iterator[Gutter]:
    """Join the sections that are in columns with those between them and those attached to them."""
    in_columns = [index for index, each in enumerate(sections) if _in_columns(each, page.unit)]
    if not in_columns:
        apart = (each for each in sections if differ_in_pitch(each.left, each.right))
        yield from (Gutter(x, each.start, each.stop) for each in apart)
        return
    groups = [[in_columns[0]]]
    for previous, index in pairwise(in_columns):
        if _are_separated(sections[previous : index + 1], x, page):
            groups.append([])
        groups[-1].append(index)
    floor = 0
    for group, ceiling in zip(groups, [*(g[0] for g in groups[1:]), len(sections)], strict=True):
        first, last = group[0], group[-1]
        while first > floor and _is_attached(sections[first - 1], sections[first], x, page):
            first -= 1
        while last + 1 < ceiling and (
            _is_attached(sections[last + 1], sections[last], x, page)
            or _first_column_continues(sections[last : min(last + 3, ceiling)], page.unit)
        ):
            last += 1
        yield Gutter(x, sections[first].start, sections[last].stop, between_columns=True)
        floor = last + 1


def _are_separated(sections: list[Section], x: float, page: PageContext) -> bool:
    """Whether a rule, a table or a spanning heading lies between the first and last section."""
    before, *between, after = sections
    if page.rule_crosses(x, before.bottom - page.unit / 2, after.top + page.unit / 2):
        return True
    # A caption or a footnote may run over both columns too, in its own size.
    if _is_resized(before, after):
        return True
    body = before.left[-1].words[0]
    for section in between:
        if section.two_sided:
            if _is_tabular(section, page.unit) and len(section.rows) > 1:
                return True
        elif section.left and not page.figure_faces(section, x):
            word = section.left[0].words[0]
            stands_out = word.size > th.HEADING_SIZE * body.size or (word.bold and not body.bold)
            if stands_out and len(between) == 1 and len(section.rows) <= 2:
                return True
    return False


def _is_resized(upper: Section, lower: Section) -> bool:
    """Whether both columns change their size at once, and one part is a few lines of one text."""
    sizes = [
        [median([fragment.words[-1].size for fragment in side]) for side in (each.left, each.right)]
        for each in (upper, lower)
    ]
    small, large = sorted(sizes)
    is_alike = all(max(pair) < th.SAME_SIZE * min(pair) for pair in sizes)
    short = upper if sizes[0] is small else lower
    runs_over = short.left[-1].text[-1] != "." and abs(len(short.left) - len(short.right)) < 2
    return is_alike and min(large) > th.HEADING_SIZE * max(small) and runs_over


def _is_attached(outer: Section, inner: Section, x: float, page: PageContext) -> bool:
    """Whether a section above or below the columns belongs to them. A running head does not."""
    above = outer.start < inner.start
    gap = inner.top - outer.bottom if above else outer.top - inner.bottom
    close = gap < th.NEAR * page.unit
    upper, lower = (outer, inner) if above else (inner, outer)
    if page.rule_crosses(x, upper.rows[-1][0].middle, lower.rows[0][0].middle):
        return False
    # Text of the second column starts at the gutter, but a date or a page number does not.
    flush = not outer.right or outer.right[0].left < x + th.NEAR * page.unit
    if outer.two_sided:
        if len(outer.rows) == 1:
            return above and close and flush
        return close and not _is_tabular(outer, page.unit)
    is_inset = page.figure_faces(outer, x) and (gap < th.MAX_INSET_GAP * page.unit or not above)
    if is_inset or (above and close and flush):
        return True
    own, other = (inner.left, inner.right) if outer.left else (inner.right, inner.left)
    if not own or (len(outer.rows) == 1 and gap > th.MAX_LONE_ROW_GAP * page.unit):
        return False
    edge, next_to = (own[0], outer.rows[-1][0]) if above else (own[-1], outer.rows[0][0])
    if not other or (gap < th.SECTION_GAP * page.unit and _same_size(edge, next_to)):
        return True
    lead = other[0].top - own[0].top if above else own[-1].bottom - other[-1].bottom
    return lead > th.MIN_OVERHANG * page.unit


def _first_column_continues(sections: list[Section], unit: float) -> bool:
    """Whether prose that wraps at the gutter follows the first section, perhaps under a heading."""
    for upper, lower in pairwise(sections):
        if lower.right or lower.top - upper.bottom > th.NEAR * unit:
            break
        if _prose_lines(lower.left, unit)[1]:
            return True
    return False


def _same_size(first: Fragment, second: Fragment) -> bool:
    sizes = first.words[0].size, second.words[0].size
    return max(sizes) <= th.HEADING_SIZE * min(sizes)


def _in_columns(section: Section, unit: float) -> bool:
    left, right = section.left, section.right
    if not section.two_sided or max(len(left), len(right)) < 2:
        return False
    if right[0].bottom < left[0].middle and right[-1].top < left[0].bottom:
        return False  # a line's end over the next line's start, with a blank such as a redaction
    left_full, left_flowing = _prose_lines(left, unit)
    right_full, right_flowing = _prose_lines(right, unit)
    if _is_mostly_prose(left, left_full) and _is_mostly_prose(right, right_full):
        most_flowing = max(left_flowing, right_flowing)
        enough = min(len(left), len(right)) >= 2 or most_flowing >= th.MIN_FLOW_LINES
        both_flow = min(left_flowing / len(left), right_flowing / len(right)) >= th.MIN_FLOW_SHARE
        if enough and (both_flow or not _is_tabular(section, unit)):
            return True
    sides = (left, left_flowing, right), (right, right_flowing, left)
    if not any(_is_separate(*each, unit) for each in sides):
        return False
    # A list beside prose may share its baselines too, but not just those where a new line starts.
    edge = max(fragment.right for fragment in right)
    starts = [b for a, b in pairwise(right) if edge - a.right > b.words[0].box.width + unit / 2]
    return not are_labels_of(left, right[:1] + starts, unit)


def _is_mostly_prose(side: list[Fragment], full: int) -> bool:
    """Whether half the lines are full. The short items of a list under a paragraph are ignored."""
    start = next((at for at, each in enumerate(side) if MARKER.fullmatch(each.words[0].text)), 0)
    return 2 * full >= (start if start >= 2 and full >= 2 else len(side))


def _prose_lines(side: list[Fragment], unit: float) -> tuple[int, int]:
    """Count the lines that fill their column, and those whose sentence continues on the next."""
    widths = sorted([fragment.right - fragment.left for fragment in side])
    enough = max(th.FULL_LINE * widths[len(widths) * 2 // 3], th.MIN_COLUMN_WIDTH * unit)
    full = flowing = 0
    for fragment, following in pairwise([*side, None]):
        if fragment and fragment.right - fragment.left >= enough:
            runs_on = following is not None and continues(fragment, following)
            count = fragment.word_count()
            full += count >= th.LONG_LINE or (count >= 2 and runs_on)
            flowing += count >= 2 and runs_on
    return full, flowing


def continues(fragment: Fragment, following: Fragment) -> bool:
    """Whether a sentence continues on the next line. Entries with the same first word do not."""
    first, last = following.words[0].text, fragment.words[-1].text
    if first == fragment.words[0].text or last[-1] in ".;":
        return False
    return (first[0].isalpha() and not first[0].isupper()) or bool(BEFORE_A_NOUN.fullmatch(last))


def _is_tabular(section: Section, unit: float) -> bool:
    """Whether most rows hold several fragments, one of them short, and none is a large heading."""
    narrow = th.MIN_COLUMN_WIDTH * unit
    with_cells = sum(
        len(row) > 1 and any(fragment.right - fragment.left < narrow for fragment in row)
        for row in section.rows
    )
    heights = [fragment.height for fragment in (*section.left, *section.right)]
    aligned = len(section.left) + len(section.right) > th.MIN_PAIRED_ROWS * len(section.rows)
    has_cells = with_cells > th.MIN_CELL_ROWS * len(section.rows)
    return aligned and has_cells and max(heights) < th.MAX_CELL_HEIGHT * unit


def _is_separate(prose: list[Fragment], flowing: int, other: list[Fragment], unit: float) -> bool:
    """Whether prose runs past an unrelated list, table or sidebar.

    The wrapped cells of a table look like prose too, but the cells beside them are aligned with one
    of their lines and are seldom stacked.
    """
    if flowing < th.MIN_FLOW_LINES or flowing < th.MIN_FLOW_SHARE * len(prose) or len(other) < 2:
        return False
    middles = [fragment.middle for fragment in prose]
    margin = th.ALIGNED * unit
    nearest = [bisect_left(middles, fragment.middle - margin) for fragment in other]
    aligned = [
        index < len(middles) and middles[index] < fragment.middle + margin
        for index, fragment in zip(nearest, other, strict=True)
    ]
    if not any(fragment.word_count() for fragment in other):
        return False  # line numbers or amounts
    steps = (after.top - before.bottom < th.SECTION_GAP * unit for before, after in pairwise(other))
    longest_stack = 1 + max((len(list(run)) for close, run in groupby(steps) if close), default=0)
    return longest_stack >= (2 if 2 * sum(aligned) <= len(aligned) else th.MIN_SIDEBAR_ROWS)
