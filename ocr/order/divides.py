"""Divide a region that has no columns of prose into the blocks that stand side by side in it.

A gap is proposed by the drawing order, by a vertical rule, or by space alone (see `panels`). The
first two are strong evidence, so there the sides are read apart unless they form rows, as labels
and their values do. `unit` is the height of a line.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

from ocr.order import thresholds as th
from ocr.order.blocks import are_labels_of
from ocr.order.cards import between_cards
from ocr.order.fragments import Fragment, Row, left_of, split_where
from ocr.order.gutters import Gutter
from ocr.order.panels import ITEM, spaced_divides
from ocr.order.runs import Proposal, between_runs
from ocr.order.sides import (
    QUANTITY,
    WORD,
    Side,
    drift_apart,
    flows,
    has_fields,
    has_own_labels,
    is_address,
    is_headed_block,
    stands_alone,
)
from ocr.page import Box

_CAPTION = re.compile(r"(?i)(?:fig(?:ure)?|abb(?:ildung)?|chart)\.? ?\d")
_NUMBERED = re.compile(r"\d{1,3}(?:(?:\.\d{1,2})+\.?)? [^\W\d]{3}")


def find_divides(rows: list[Row], unit: float, rules: Sequence[Box]) -> list[Gutter]:
    """The gaps between unrelated blocks, from the top down. Of rivals, the taller wins."""
    cards = dict(between_cards(rows))
    divides = chain(
        _evident_divides(rows, unit, rules),
        spaced_divides(rows, unit, rules, True),
        _between_captions(rows, unit),
        cards.items(),
    )
    found = [(divide.stop - divide.start, width, divide) for divide, width in divides]
    chosen: list[Gutter] = []
    taken: set[int] = set()
    for _, _, divide in sorted(found, reverse=True):
        is_free = taken.isdisjoint(range(divide.start, divide.stop))
        beside = rows[divide.start : divide.stop]
        if is_free and (divide in cards or not cuts_rows(beside, divide.x)):
            divide = divide if divide.in_table else to_ends_of_blocks(divide, rows, taken, unit)
            taken.update(range(divide.start, divide.stop))
            chosen.append(divide)
    return sorted(chosen, key=lambda divide: divide.start)


def to_ends_of_blocks(divide: Gutter, rows: list[Row], taken: set[int], unit: float) -> Gutter:
    """Take in the lines above and below that closely continue a block on either side."""
    x, ends = divide.x, []
    for step, index in (-1, divide.start), (1, divide.stop - 1):
        reached = index
        while 0 <= (index := index + step) < len(rows) and index not in taken:
            row = rows[index]
            if any(f.left < x < f.right for f in row) or cuts_rows([row], x):
                break
            behind = range(reached, reached - step * th.STACK_REACH, -step)
            inner = [f for at in behind if 0 <= at < len(rows) for f in rows[at]]
            if any(_are_stacked(one, other, unit) for one in row for other in inner):
                reached = index
            elif abs(index - reached) >= th.STACK_REACH:
                break
        ends.append(reached)
    return divide._replace(start=ends[0], stop=ends[1] + 1)


def _are_stacked(one: Fragment, other: Fragment, unit: float) -> bool:
    gap = max(one.top - other.bottom, other.top - one.bottom)
    return gap < th.MAX_STACK_GAP * unit and abs(one.left - other.left) < th.EDGE_TOLERANCE * unit


def _between_captions(rows: list[Row], unit: float) -> Iterator[tuple[Gutter, float]]:
    """The gaps between the captions of figures that stand side by side, with their widths."""
    for start, row in enumerate(rows):
        if len(row) < 2 or not _CAPTION.match(row[0].text):
            continue
        for before, after in (pair for pair in pairwise(row) if _CAPTION.match(pair[1].text)):
            x, stop = (before.right + after.left) / 2, start + 1
            while stop < len(rows) and not any(f.left < x < f.right for f in rows[stop]):
                if rows[stop][0].top - rows[stop - 1][0].bottom > th.MAX_STACK_GAP * unit:
                    break
                stop += 1
            yield Gutter(x, start, stop, in_table=True), after.left - before.right


def _along_walls(rows: list[Row], walls: Sequence[Box]) -> Iterator[Proposal]:
    """The gaps that a vertical rule runs down."""
    middles = sorted(row[0].middle for row in rows)
    for wall in walls:
        x, start = wall.centre[0], bisect_left(middles, wall.top)
        beside = range(start, bisect_left(middles, wall.bottom, start))
        clear = [n for n in beside if not any(f.left < x < f.right for f in rows[n])]
        for run in split_where(clear, lambda above, below: below > above + 1):
            if len(run) > 1:
                fragments = [fragment for index in run for fragment in rows[index]]
                left = [fragment for fragment in fragments if fragment.left < x]
                right = [fragment for fragment in fragments if fragment.left >= x]
                yield Proposal(x, range(run[0], run[-1] + 1), left, right, is_ruled=True)


def _evident_divides(
    rows: list[Row], unit: float, rules: Sequence[Box]
) -> Iterator[tuple[Gutter, float]]:
    """The divides that the drawing order or a rule shows, each with its width."""
    if sum(map(len, rows)) > th.MAX_JUDGED_FRAGMENTS:
        return
    walls = [rule for rule in rules if rule.height > max(rule.width, th.MIN_WALL * unit)]
    level = [rule for rule in rules if rule.width > rule.height]
    proposals = chain(between_runs(rows, unit), _along_walls(rows, walls[: th.MAX_WALLS]))
    for x, span, *blocks, is_ruled in proposals:
        across = sorted(r.top for r in level if r.left + unit < x < r.right - unit)
        ruled = {index: bisect_left(across, rows[index][0].middle) for index in span}
        first, second = map(set, blocks)
        for _, group in groupby(span, ruled.get):
            band = list(group)
            start, stop = band[0], band[-1] + 1
            if len(band) == 1 < len(span):
                continue  # a row of a ruled table
            within = [fragment for index in band for fragment in rows[index]]
            before, after = ([f for f in within if f in block] for block in (first, second))
            if not (before and after):
                continue
            left, right = Side.of(before), Side.of(after)
            in_table = len(band) < len(span) or _is_table_row(rows, start, stop, left, right, unit)
            if not is_ruled and _are_headings(left, right, rows[stop : stop + 1], unit):
                continue
            if _are_apart(left, right, unit, in_table, is_ruled):
                yield Gutter(x, start, stop, in_table), right.box.left - left.box.right


def cuts_rows(rows: list[Row], x: float) -> bool:
    """Whether `x` parts most of the rows from their numbers, or two labels from their values."""
    shared = numbers = labels = 0
    for row in rows:
        if 0 < (split := bisect_left(row, x, key=left_of)) < len(row):
            before, after = row[split - 1], row[split]
            shared += 1
            if _are_level(before, after) and not _starts_entry(row, split):
                has_words = any(WORD.search(fragment.text) for fragment in row[split:])
                numbers += not has_words or bool(QUANTITY.fullmatch(after.text))
                labels += before.text[-1] == ":" and ":" not in after.text
    return 2 * (numbers + labels) > shared or labels > 1


def _starts_entry(row: Row, index: int) -> bool:
    """Whether a list item starts here, or a numbered entry like the first of the row."""
    texts = [" ".join([f.text for f in row[start : start + 2]]) for start in (0, index)]
    return bool(ITEM.match(row[index].text)) or all(map(_NUMBERED.match, texts))


def _is_table_row(
    rows: list[Row], start: int, stop: int, left: Side, right: Side, unit: float
) -> bool:
    """Whether a row just above or below has text in the same two columns."""
    top, bottom = min(left.box.top, right.box.top), max(left.box.bottom, right.box.bottom)
    for step, edge, index in (-1, top, start - 1), (1, bottom, stop):
        sides: set[bool] = set()
        while (
            0 <= index < len(rows) and abs(rows[index][0].middle - edge) < th.TABLE_ROW_GAP * unit
        ):
            if any(f.left < left.box.right and right.box.left < f.right for f in rows[index]):
                break
            for side in left, right:
                if any(_lines_up(fragment, side, unit) for fragment in rows[index]):
                    sides.add(side is right)
            if len(sides) == 2:
                return True
            edge, index = rows[index][0].middle, index + step
    return False


def _are_headings(left: Side, right: Side, following: list[Row], unit: float) -> bool:
    """Whether the sides share their last line, just over a row of cells, as column headings do."""
    heading, last = left.lines[0][0], right.lines[-1][0]
    return len(left.lines) == 1 and any(
        len(row) > 2
        and _are_level(heading, last)
        and row[0].top - heading.bottom < th.TABLE_ROW_GAP * unit
        for row in following
    )


def _lines_up(fragment: Fragment, side: Side, unit: float) -> bool:
    """Whether it shares its left edge, its right edge or its centre with the side."""
    left, right = fragment.left - side.box.left, fragment.right - side.box.right
    return min(abs(left), abs(right), abs(left + right) / 2) < th.EDGE_TOLERANCE * unit


def _are_apart(left: Side, right: Side, unit: float, in_table: bool, is_ruled: bool) -> bool:
    """Whether two blocks that are drawn or ruled apart are also read apart, unlike a table's."""
    fewer, more = sorted((left, right), key=lambda side: len(side.lines))
    gap = (right.box.left - left.box.right) / unit
    if left.box.y_overlap(right.box) <= 0 or (in_table and len(right.lines) < 2):
        return False
    if len(left.lines) == 1 < len(right.lines) and left.is_scanned == right.is_scanned:
        # A label beside the middle of its text comes before all of it.
        is_lower = not _share_row(left.lines[0][0], right.lines[0][0])
        if in_table or is_lower:
            return is_lower and not left.has_rows and stands_alone(left) and stands_alone(right)
    if left.is_scanned != right.is_scanned:  # one is the lettering of a picture
        return len(more.lines) > 1 or gap > th.FAR_APART
    if len(more.lines) < 2 or _are_side_heads(left, right):
        return False
    if has_own_labels(left) and has_own_labels(right):
        return True
    if is_headed_block(right) and (is_headed_block(left) or has_fields(left)):
        return True
    is_side_label = WORD.search(left.lines[0][0].text) and not left.has_rows
    is_prose = flows(right) or right.lines[0][0].word_count() > 2 * th.LONG_LINE
    if is_ruled and is_side_label and len(left.lines) <= th.MAX_SIDE_LABEL and is_prose:
        return True
    is_block = is_ruled or len(fewer.lines) > 1  # a lone line may be a value that was typed later
    if is_block and gap > th.WIDE_DIVIDE and not in_table and len(fewer.lines) < len(more.lines):
        return all(WORD.search(side.lines[0][0].text) for side in (left, right))
    paired = sum(any(_share_row(line[0], o[0]) for o in more.lines) for line in fewer.lines)
    is_paired = paired >= th.MIN_PAIRED_LINES * len(fewer.lines)
    if not (stands_alone(left) and stands_alone(right)):
        level = sum(any(_are_level(line[0], o[0]) for o in more.lines) for line in fewer.lines)
        is_free = 1 < len(fewer.lines) > level / th.MIN_PAIRED_LINES
        return is_free and (flows(left) or flows(right))
    if flows(left) or (flows(right) and not _are_values(left, right, unit)):
        return True
    if len(fewer.lines) < 2 or (in_table and (left.has_cells or right.has_cells)):
        return False
    is_whole = any(is_address(side) or has_fields(side) for side in (left, right))
    # A table that is drawn by columns has one cell in each line of a run.
    is_whole |= not (is_ruled or in_table) and left.has_rows and right.has_rows
    is_whole |= not is_ruled and _have_own_entries(left, right)
    return is_whole or not is_paired or drift_apart(left, right, unit)


def _have_own_entries(left: Side, right: Side) -> bool:
    """Whether blank lines divide each side into entries, and seldom at the same heights."""
    own, others = (
        [b[0] for a, b in pairwise(side.lines) if b[0].top - a[0].bottom > b[0].height / 2]
        for side in (left, right)
    )
    level = sum(any(_are_level(start, other) for other in others) for start in own)
    return min(len(own), len(others)) >= max(th.MIN_ENTRIES, 2 * level + 1)


def _are_values(left: Side, right: Side, unit: float) -> bool:
    """Whether each line on the right has a label. Such values may look like prose."""
    labels, values = [line[-1] for line in left.lines], [line[0] for line in right.lines]
    return len(labels) == len(values) and are_labels_of(labels, values, unit)


def _are_side_heads(left: Side, right: Side) -> bool:
    """Whether the left side is short texts far apart, each level with the start of a paragraph."""
    stacks = split_where(left.lines, lambda a, b: b[0].top - a[0].bottom > b[0].height)
    if len(stacks) < 2 or len(right.lines) <= len(left.lines) or left.box.width > right.box.width:
        return False
    starts = [line[0] for line in right.lines if not line[0].text[0].islower()]
    heads = (stack[0][0] for stack in stacks)
    return all(any(abs(h.top - s.top) < th.ALIGNED * h.height for s in starts) for h in heads)


def _are_level(one: Fragment, other: Fragment) -> bool:
    return abs(one.middle - other.middle) < th.ALIGNED * one.height


def _share_row(one: Fragment, other: Fragment) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return 2 * shared >= min(one.height, other.height)
