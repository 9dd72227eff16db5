"""Find blocks that stand side by side and have nothing to do with each other.

Examples are an address beside an invoice's details, and the framed panels of a statement. Unlike
the columns of a table, each side makes sense alone, and the two do not share their rows: their
baselines drift apart, each has rules of its own, or one is a postal address.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from ocr.order import thresholds as th
from ocr.order.blocks import FIELD, are_labels_of
from ocr.order.divides import along_walls, between_runs
from ocr.order.fragments import Fragment, Row, into_rows, left_of, split_where
from ocr.order.gutters import Gutter, clear_runs, continues
from ocr.page import Box

_WORD = re.compile(r"[^\W\d_\U0001d400-\U0001d7ff]{3}|[\u3040-\u9fff]")
_QUANTITY = re.compile(r"\W*\d[\d.,' ]*\S+|\w{3} \W?\d[\d.,' ]*")  # 310,00 EURO or USD 12.50
_ITEM = re.compile(r"(?:[•◦▪‣●■➢\uf0b7\uf0a7]|(?P<number>\d\d?)[.)]) [^\W\d]")
_TOWN = re.compile(
    r"^(?:[A-Z]{1,2}-)?(?:\d{3} ?\d{1,3}|\d\d-\d{3}|\d{4} ?[A-Z]{2}) [A-ZÀ-Ý][^\d]{2,30}$"
    r"|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\b[A-Z]{2},? \d{5}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
)
_STREET = re.compile(
    r"(?i)^\d+\w?,? .*\b(?:str?|street|rd|road|ave|avenue|lane|drive|way|blvd|rue|chemin)\b"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gatan|straat) \d|^P\.? ?O\.? Box \d"
)


class Side(NamedTuple):
    """The lines on one side of a gap."""

    lines: list[Row]
    box: Box

    @classmethod
    def of(cls, fragments: list[Fragment]) -> "Side":
        box = Box.around(Box(f.left, f.top, f.right, f.bottom) for f in fragments)
        return cls(into_rows(fragments), box)

    @property
    def is_scanned(self) -> bool:
        return self.lines[0][0].words[0].scanned


def find_divides(rows: list[Row], unit: float, rules: Sequence[Box]) -> list[Gutter]:
    """The gaps between unrelated blocks, from the top down. Of two that overlap, the taller wins.

    `unit` is the height of a line.
    """
    if len(rows) < 2 and len(rows[0]) < 2:
        return []
    found = [
        (divide.stop - divide.start, width, divide)
        for divide, width in _evident_divides(rows, unit, rules)
    ]
    found += [
        (divide.stop - divide.start, width, divide)
        for x in _candidates(rows, unit)
        for start, stop in clear_runs(rows, x)
        for divide, width in _divides(rows, range(start, stop), x, unit, rules, True)
    ]
    chosen: list[Gutter] = []
    taken: set[int] = set()
    for _, _, divide in sorted(found, reverse=True):
        if taken.isdisjoint(span := range(divide.start, divide.stop)):
            taken.update(span)
            chosen.append(divide)
    return sorted(chosen, key=lambda divide: divide.start)


def _evident_divides(
    rows: list[Row], unit: float, rules: Sequence[Box]
) -> Iterator[tuple[Gutter, float]]:
    """The divides that the drawing order or a rule shows, each with its width."""
    walls = [rule for rule in rules if rule.height > max(rule.width, th.MIN_WALL * unit)]
    level = [rule for rule in rules if rule.width > rule.height]
    for x, span, *blocks in chain(
        between_runs(rows, unit), along_walls(rows, walls[: th.MAX_WALLS])
    ):
        across = sorted(r.top for r in level if r.left + unit < x < r.right - unit)
        ruled = {index: bisect_left(across, rows[index][0].middle) for index in span}
        for _, group in groupby(span, ruled.get):
            band = list(group)
            start, stop = band[0], band[-1] + 1
            within = {fragment for index in band for fragment in rows[index]}
            before, after = ([f for f in block if f in within] for block in blocks)
            if not (before and after):
                continue
            left, right = Side.of(before), Side.of(after)
            in_table = len(band) < len(span) or _is_table_row(rows, start, stop, left, right, unit)
            if _are_apart(left, right, unit, in_table) and not _cuts_rows(rows[start:stop], x):
                yield Gutter(x, start, stop, in_table), right.box.left - left.box.right


def _cuts_rows(rows: list[Row], x: float) -> bool:
    """Whether in most rows that have text on both sides, one side is only numbers or a label."""
    shared = cut = 0
    for row in rows:
        if 0 < (split := bisect_left(row, x, key=left_of)) < len(row):
            before, after = row[split - 1], row[split]
            is_level = abs(before.middle - after.middle) < th.ALIGNED * before.height
            has_words = any(_WORD.search(fragment.text) for fragment in row[split:])
            is_value = not has_words or _QUANTITY.fullmatch(after.text) or before.text[-1] == ":"
            shared += 1
            cut += is_level and bool(is_value)
    return 2 * cut > shared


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


def _lines_up(fragment: Fragment, side: Side, unit: float) -> bool:
    """Whether it shares its left edge, its right edge or its centre with the side."""
    left, right = fragment.left - side.box.left, fragment.right - side.box.right
    return min(abs(left), abs(right), abs(left + right) / 2) < th.EDGE_TOLERANCE * unit


def _are_apart(left: Side, right: Side, unit: float, in_table: bool) -> bool:
    """Whether two blocks that are drawn or ruled apart are also read apart, unlike a table's."""
    fewer, more = sorted((left, right), key=lambda side: len(side.lines))
    if left.box.y_overlap(right.box) <= 0:
        return False
    if left.is_scanned != right.is_scanned and not (in_table and len(fewer.lines) < 2):
        return len(more.lines) > 1 or right.box.left - left.box.right > th.FAR_APART * unit
    if len(more.lines) < 2 or (in_table and len(fewer.lines) < 2) or _are_side_heads(left, right):
        return False
    paired = sum(any(_share_row(line[0], o[0]) for o in more.lines) for line in fewer.lines)
    is_paired = paired >= th.MIN_PAIRED_LINES * len(fewer.lines)
    if not (_stands_alone(left) and _stands_alone(right)):
        return not is_paired and len(fewer.lines) > 1 and _flows(more)
    if _flows(left) or _flows(right):
        return True
    has_cells = any(
        sum(map(len, s.lines)) > th.MAX_LINE_PARTS * len(s.lines) for s in (left, right)
    )
    if len(fewer.lines) < 2 or (in_table and has_cells):
        return False
    is_far = right.box.left - left.box.right > th.WIDE_DIVIDE * unit
    return (
        not is_paired
        or (is_far and not in_table and len(left.lines) != len(right.lines))
        or _drift_apart(left, right, unit)
        or any(_is_address(side) or _has_fields(side) for side in (left, right))
    )


def _are_side_heads(left: Side, right: Side) -> bool:
    """Whether the left side is short texts far apart, each level with the start of a paragraph."""
    stacks = split_where(left.lines, lambda a, b: b[0].top - a[0].bottom > b[0].height)
    if len(stacks) < 2 or len(right.lines) <= len(left.lines) or left.box.width > right.box.width:
        return False
    starts = [line[0] for line in right.lines if not line[0].text[0].islower()]
    heads = (stack[0][0] for stack in stacks)
    return all(any(abs(h.top - s.top) < th.ALIGNED * h.height for s in starts) for h in heads)


def _share_row(one: Fragment, other: Fragment) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return 2 * shared >= min(one.height, other.height)


def _flows(side: Side) -> bool:
    """Whether its sentences run on from line to line."""
    run_on = sum(
        line[-1].word_count() > 1
        and bool(_WORD.search(line[-1].text))
        and continues(line[-1], following[0])
        for line, following in pairwise(side.lines)
    )
    return run_on > 0 and run_on >= th.MIN_BLOCK_FLOW * (len(side.lines) - 1)


def _has_fields(side: Side) -> bool:
    """Whether most lines hold a label with a colon and its value."""
    texts = (" ".join([fragment.text for fragment in line]) for line in side.lines)
    return 2 * sum(bool(FIELD.match(text)) for text in texts) >= len(side.lines)


def tallest_divide(rows: list[Row], unit: float, rules: Sequence[Box]) -> Gutter | None:
    divides = [
        (divide.stop - divide.start, width, divide)
        for x in _candidates(rows, unit)
        for start, stop in clear_runs(rows, x)
        for divide, width in _divides(rows, range(start, stop), x, unit, rules, False)
    ]
    return max(divides)[2] if divides else None


def _candidates(rows: list[Row], unit: float) -> list[float]:
    """A position just before each of the commonest places where words start after a wide gap."""
    starts: Counter[int] = Counter()
    lefts: dict[int, float] = {}
    for row in rows:
        for fragment in row[1:]:
            if _WORD.search(fragment.text) or _ITEM.match(fragment.text):
                place = round(fragment.left / unit)
                starts[place] += 1
                lefts[place] = min(fragment.left, lefts.get(place, fragment.left))
    return [lefts[place] - th.CLEARANCE * unit for place, _ in starts.most_common(th.MAX_DIVIDES)]


def _divides(
    rows: list[Row], run: range, x: float, unit: float, rules: Sequence[Box], for_order: bool
) -> Iterator[tuple[Gutter, float]]:
    """The divides along `x` in a run of rows that leave it clear, each with its width."""
    across = sorted(
        r.top for r in rules if r.left < x - th.RULE_REACH * unit and x + unit < r.right
    )
    upright = [r for r in rules if r.height > r.width and abs(r.left - x) < th.FRAME_REACH * unit]

    def is_ruled_off(above: int, below: int) -> bool:
        places = (bisect_left(across, rows[index][0].middle) for index in (above, below))
        return len(set(places)) > 1

    def is_set_off(above: int, below: int) -> bool:
        bottom, top = max(f.bottom for f in rows[above]), min(f.top for f in rows[below])
        in_frame = any(rule.top < bottom - unit and top + unit < rule.bottom for rule in upright)
        return top - bottom > th.BLOCK_GAP * unit and not in_frame

    for band in split_where(list(run), is_ruled_off):
        for section in split_where(band, is_set_off):
            if not 2 <= len(section) <= th.MAX_PANEL_ROWS:
                continue
            before = [f for index in section for f in rows[index] if f.left < x]
            after = [f for index in section for f in rows[index] if f.left >= x]
            if len(before) >= 2 and len(after) >= 2:
                left, right = Side.of(before), Side.of(after)
                is_stacked = for_order and (_are_lists(left, right) or _are_cards(left, right))
                if is_stacked or _are_unrelated(left, right, unit, rules):
                    in_table = is_stacked and not _are_unrelated(left, right, unit, rules)
                    yield (
                        Gutter(x, section[0], section[-1] + 1, in_table),
                        right.box.left - left.box.right,
                    )


def _are_unrelated(left: Side, right: Side, unit: float, rules: Sequence[Box]) -> bool:
    if min(len(left.lines), len(right.lines)) < 2 or left.box.y_overlap(right.box) < unit:
        return False
    if not (_stands_alone(left) and _stands_alone(right)):
        return False
    if _has_own_frame(left, right, unit, rules):
        return True
    if right.box.left - left.box.right < unit:
        return False
    has_address = any(
        _is_address(one) and (_is_address(other) or _are_details(other))
        for one, other in ((left, right), (right, left))
    )
    if not (has_address or _drift_apart(left, right, unit)):
        return False
    # The left side may be an unrelated block together with the labels of the right side.
    last = sorted((line[-1] for line in left.lines), key=left_of)
    columns = split_where(last, lambda a, b: b.left - a.left > th.ALIGNED * unit)
    facing = next((column for column in columns[::-1] if len(column) >= th.MIN_LABELS), [])
    has_outer = any(line[0].right < label.left for line in left.lines for label in facing[:1])
    return not (has_outer and are_labels_of(facing, [line[0] for line in right.lines], unit))


def _are_lists(left: Side, right: Side) -> bool:
    """Whether both are lists, and not the boxes of a form that are numbered across."""
    numbers = []
    for side in left, right:
        items = [item for line in side.lines if (item := _ITEM.match(line[0].text))]
        if len(items) < 2 or len(items) <= th.MIN_LIST_SHARE * len(side.lines):
            return False
        if any(
            b[0].top - a[0].bottom > th.MAX_ITEM_GAP * a[0].height for a, b in pairwise(side.lines)
        ):
            return False
        numbers.append([int(item["number"]) for item in items if item["number"]])
    return not all(numbers) or not numbers[0][0] < numbers[1][0] < numbers[0][-1]


def _are_cards(left: Side, right: Side) -> bool:
    """Whether each is a large figure or name over a few small lines about it."""
    for side in left, right:
        head, *rest = (line[0] for line in side.lines)
        if not 0 < len(rest) < th.MAX_CARD_ROWS or not all(map(Fragment.word_count, rest)):
            return False
        if head.words[0].size < th.MIN_CARD_HEAD * rest[-1].words[0].size:
            return False
    return abs(left.lines[0][0].middle - right.lines[0][0].middle) < left.lines[0][0].height / 2


def _stands_alone(side: Side) -> bool:
    """Whether it is more than the labels, or the values, of the other side."""
    texts = ([fragment.text for fragment in line[:2]] for line in side.lines)
    worded = sum(
        any(_WORD.search(t) and not _QUANTITY.fullmatch(t) for t in line) for line in texts
    )
    labels = sum(line[-1].text.endswith(":") for line in side.lines)
    return worded >= th.MIN_WORDED_LINES * len(side.lines) and 2 * labels < len(side.lines)


def _has_own_frame(left: Side, right: Side, unit: float, rules: Sequence[Box]) -> bool:
    """Whether a rule runs down the gap, and the sides do not continue each other's rows."""
    top, bottom = max(left.box.top, right.box.top), min(left.box.bottom, right.box.bottom)
    in_gap = (r for r in rules if left.box.right <= r.left and r.right <= right.box.left)
    walls = {
        round(r.left / th.SAME_WALL)
        for r in in_gap
        if min(r.bottom, bottom) - max(r.top, top) > max((bottom - top) / 2, unit)
    }
    if not walls:
        return False
    # A table's divider has a rule across it at one end at least, and a double divider too.
    gap = Box(left.box.right, top - 2 * unit, right.box.left, bottom + 2 * unit)
    if any(r.left < gap.left and gap.right < r.right and gap.y_overlap(r) >= 0 for r in rules):
        return False
    return len(walls) > 1 or any(_offsets(left, right, unit))


def _drift_apart(left: Side, right: Side, unit: float) -> bool:
    """Whether most lines miss those of the other side, and not all by the same distance."""
    offsets = _offsets(left, right, unit)
    missed = [offset for offset in offsets if offset]
    if len(missed) < 2 or 2 * len(missed) < len(offsets):
        return False
    is_far = right.box.left - left.box.right > th.FAR_APART * unit
    drifts = max(offsets) - min(offsets) > 2 * _tolerance(left, unit)
    return drifts and (is_far or len(missed) >= th.MIN_DRIFTING_LINES)


def _offsets(left: Side, right: Side, unit: float) -> list[float]:
    """How far each line of the shorter side is from the nearest line of the other.

    It is zero for a line that is aligned with one, or centred between two as a table's cell may be.
    """
    fewer, more = sorted((left.lines, right.lines), key=len)
    others = sorted((line[0] for line in more), key=lambda fragment: fragment.middle)
    middles, tolerance, offsets = [each.middle for each in others], _tolerance(left, unit), []
    for own, *_ in fewer:
        index = bisect_left(middles, own.middle)
        near = others[max(index - 1, 0) : index + 1]
        nearest = min(near, key=lambda other: abs(other.middle - own.middle))
        if abs(offset := nearest.middle - own.middle) > unit:
            continue
        centred = sum(other.middle for other in near) / len(near) - own.middle
        misses = min(
            map(abs, (offset, centred, nearest.top - own.top, nearest.bottom - own.bottom))
        )
        offsets.append(offset if misses > tolerance else 0.0)
    return offsets


def _tolerance(side: Side, unit: float) -> float:
    scanned = side.lines[0][0].words[0].scanned
    return (th.SAME_SCANNED_BASELINE if scanned else th.SAME_BASELINE) * unit


def _is_address(side: Side) -> bool:
    """Whether it is a few lines, of which one or two name a street or a town with its postcode."""
    if len(side.lines) > th.MAX_ADDRESS_ROWS or sum(map(len, side.lines)) > len(side.lines) + 1:
        return False
    texts = [" ".join([fragment.text for fragment in line]) for line in side.lines]
    others = [text for text in texts if not _STREET.search(text)]
    # A house number and a street can look like a postcode and a town, so each form counts apart.
    towns = Counter(town.start() == 0 for text in others if (town := _TOWN.search(text)))
    return max([len(texts) - len(others), *towns.values()]) == 1


def _are_details(side: Side) -> bool:
    """Whether most lines are a label and its value, and no label comes twice."""
    labels = [
        line[0].text
        for line in side.lines
        if FIELD.match(line[0].text) or (len(line) == 2 and line[0].word_count())
    ]
    return len(set(labels)) == len(labels) >= max(2, len(side.lines) / 2)
