"""Find blocks that stand side by side and are unrelated, from the space between them alone.

Examples are an address beside an invoice's details, and the framed panels of a statement. Unlike
the columns of a table, each side makes sense alone, and the two do not share their rows: their
baselines drift apart, each has rules of its own, or one is a postal address.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ocr.order import thresholds as th
from ocr.order.blocks import are_labels_of
from ocr.order.fragments import Row, left_of, split_where
from ocr.order.gutters import Gutter, clear_runs
from ocr.order.sides import (
    WORD,
    Side,
    are_details,
    baseline_offsets,
    drift_apart,
    field_labels,
    has_fields,
    is_address,
    stands_alone,
)
from ocr.page import Box

# The left side of a court filing's caption, whose lines are too far apart to look like a block.
_PARTY = re.compile(
    r"(?i)(?:in re:?|vs?\.|(?:plaintiff|defendant|debtor|petitioner|respondent|appell\w+)s?[.,]).?"
)
_SECTION = re.compile(r"[0-9]{1,2}\.")
_PAGE_NUMBER = re.compile(r"[0-9]{1,4}")
ITEM = re.compile(r"(?:[•◦▪‣●■➢❖➔►✓\uf0b7\uf0a7]|(?P<number>\d\d?)[.)]) [^\W\d]")


def spaced_divides(
    rows: list[Row], unit: float, rules: Sequence[Box], for_order: bool
) -> Iterator[tuple[Gutter, float]]:
    """The gaps between unrelated blocks, each with its width. `unit` is the height of a line.

    `for_order` adds lists, which are read in turn even as the cells of a table.
    """
    for x in _candidates(rows, unit):
        for start, stop in clear_runs(rows, x):
            yield from _divides(rows, range(start, stop), x, unit, rules, for_order)


def tallest_divide(rows: list[Row], unit: float, rules: Sequence[Box]) -> Gutter | None:
    divides = [
        (d.stop - d.start, width, d) for d, width in spaced_divides(rows, unit, rules, False)
    ]
    return max(divides)[2] if divides else None


def _candidates(rows: list[Row], unit: float) -> list[float]:
    """A position just before each of the commonest places where words start after a wide gap."""
    starts: Counter[int] = Counter()
    lefts: dict[int, float] = {}
    for row in rows:
        for fragment in row[1:]:
            if (
                WORD.search(fragment.text)
                or ITEM.match(fragment.text)
                or _SECTION.fullmatch(fragment.text)
            ):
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

    def sides(indexes: Sequence[int]) -> tuple[Side, Side] | None:
        before = [f for index in indexes for f in rows[index] if f.left < x]
        after = [f for index in indexes for f in rows[index] if f.left >= x]
        return (Side.of(before), Side.of(after)) if min(len(before), len(after)) >= 2 else None

    ends = sum(bool(_PAGE_NUMBER.fullmatch(rows[index][-1].words[-1].text)) for index in run)
    if ends >= th.MIN_CONTENTS and (whole := sides(run)) and all(map(_is_contents, whole)):
        yield Gutter(x, run.start, run.stop), whole[1].box.left - whole[0].box.right
        return
    for band in split_where(list(run), is_ruled_off):
        parties = (index for index in band if _PARTY.fullmatch(rows[index][0].text))
        if for_order and sum(rows[index][0].right < x for index in parties) > 1:
            if any(rows[index][-1].left > x for index in band):
                yield Gutter(x, band[0], band[-1] + 1), 0.0
            continue
        for section in split_where(band, is_set_off):
            if 2 <= len(section) <= th.MAX_PANEL_ROWS and (pair := sides(section)):
                left, right = pair
                is_unrelated = _are_unrelated(left, right, unit, rules)
                if is_unrelated or (for_order and _are_lists(left, right)):
                    divide = Gutter(x, section[0], section[-1] + 1, in_table=not is_unrelated)
                    yield divide, right.box.left - left.box.right


def _are_unrelated(left: Side, right: Side, unit: float, rules: Sequence[Box]) -> bool:
    if min(len(left.lines), len(right.lines)) < 2 or left.box.y_overlap(right.box) < unit:
        return False
    if not (stands_alone(left) and stands_alone(right)):
        return False
    if _has_own_frame(left, right, unit, rules):
        return True
    if right.box.left - left.box.right < unit:
        return False
    is_far = right.box.left - left.box.right > th.FAR_APART * unit
    if is_far and len(left.lines) <= th.MAX_ADDRESS_ROWS and not left.has_rows:
        own, others = (field_labels(side) for side in (left, right))
        if len(own & others) > 1 or len(others) == len(right.lines) >= th.MIN_LABELS:
            return True  # two parties with the same details, or a party beside the document's
    # Of three blocks in a row, only the two beside the gap are compared.
    near = [Side.of([line[at] for line in side.lines]) for side, at in ((left, -1), (right, 0))]
    if is_address(near[0]) and (is_address(near[1]) or has_fields(right)):
        return True
    has_address = any(
        is_address(one) and (is_address(other) or are_details(other))
        for one, other in ((left, right), (right, left))
    )
    if not (has_address or drift_apart(left, right, unit)):
        return False
    # The left side may be an unrelated block together with the labels of the right side.
    last = sorted((line[-1] for line in left.lines), key=left_of)
    columns = split_where(last, lambda a, b: b.left - a.left > th.ALIGNED * unit)
    facing = next((column for column in columns[::-1] if len(column) >= th.MIN_LABELS), [])
    has_outer = any(line[0].right < label.left for line in left.lines for label in facing[:1])
    return not (has_outer and are_labels_of(facing, [line[0] for line in right.lines], unit))


def _is_contents(side: Side) -> bool:
    """Whether most lines are a title and a page number, and those numbers never fall."""
    ends = (line[-1].words[-1] for line in side.lines if any(WORD.search(f.text) for f in line))
    pages = [int(last.text) for last in ends if _PAGE_NUMBER.fullmatch(last.text)]
    is_most = len(pages) >= max(th.MIN_CONTENTS, th.MIN_WORDED_LINES * len(side.lines))
    return is_most and pages == sorted(pages) and pages[0] < pages[-1]


def _are_lists(left: Side, right: Side) -> bool:
    """Whether both are lists, and not the boxes of a form that are numbered across."""
    numbers = []
    for side in left, right:
        items = [item for line in side.lines if (item := ITEM.match(line[0].text))]
        if len(items) < 2 or len(items) <= th.MIN_LIST_SHARE * len(side.lines):
            return False
        if any(
            b[0].top - a[0].bottom > th.MAX_ITEM_GAP * a[0].height for a, b in pairwise(side.lines)
        ):
            return False
        numbers.append([int(item["number"]) for item in items if item["number"]])
    return not all(numbers) or not numbers[0][0] < numbers[1][0] < numbers[0][-1]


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
    return len(walls) > 1 or any(baseline_offsets(left, right, unit))
