"""Put a page's fragments of text into reading order, by a recursive XY-cut.

The page is split at its tallest gutter into what lies above, before, after and below it, and so is
each of those regions, until no columns are left. What remains is read row by row.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median_low

from ocr.direction import runs_right_to_left
from ocr.order import thresholds as th
from ocr.order.blocks import footers_by_column, labels_with_values
from ocr.order.captions import extract_captions, insert_caption
from ocr.order.fragments import Fragment, Row, into_rows, join, shrink_drop_caps, upright
from ocr.order.gaps import cut_at_channels, join_false_gaps
from ocr.order.gutters import Gutter, PageContext, tallest_gutter
from ocr.order.panels import tallest_divide
from ocr.order.stacked import join_fractions, join_raised
from ocr.page import Box, Line


def arrange(
    fragments: list[Line], rules: Sequence[Box] = (), figures: Sequence[Box] = ()
) -> list[Line]:
    """The page's lines in reading order.

    `fragments` are runs of words on one baseline, cut at every gap wider than about an em, in any
    order. Columns of prose come one after the other; a row of a table, a form or a receipt becomes
    one line. Text in each orientation is ordered separately, the commonest orientation first.
    """
    by_turn = defaultdict(list)
    for fragment in cut_at_channels(fragments):
        if fragment.words:
            by_turn[fragment.words[0].turn].append(fragment)
    turns = sorted(by_turn, key=lambda turn: (-sum(len(f.words) for f in by_turn[turn]), turn))
    return [line for turn in turns for line in _arrange(by_turn[turn], turn, rules, figures)]


def _arrange(
    lines: list[Line], turn: int, rules: Sequence[Box], figures: Sequence[Box]
) -> list[Line]:
    mirrored = runs_right_to_left("".join([word.text for line in lines for word in line.words]))
    boxes = [line.box for line in lines]
    if turn or mirrored:
        boxes, rules, figures = (
            [upright(box, turn, mirrored) for box in group] for group in (boxes, rules, figures)
        )
    fragments = [Fragment(*box, line.words) for box, line in zip(boxes, lines, strict=True)]
    unit = median_low([box.bottom - box.top for box in boxes]) or 1.0  # the height of a line
    shrink_drop_caps(fragments, unit)
    if not (turn or mirrored):
        fragments = join_fractions(join_raised(fragments), rules, unit)
    fragments, captions = extract_captions(fragments, figures, unit)
    fragments = join_false_gaps(into_rows(fragments), unit)
    horizontal = sorted((rule for rule in rules if rule.width > rule.height), key=lambda r: r.top)
    rows = _read(fragments, PageContext(unit, horizontal, figures), rules)
    for caption in captions:
        insert_caption(rows, caption, unit)
    return [join(row, mirrored) for row in rows]


def _read(fragments: list[Fragment], page: PageContext, rules: Sequence[Box]) -> list[Row]:
    ordered: list[Row] = []
    # Each kind of cut has its own allowance, so that a map's labels leave some for the columns.
    waiting, gutters, divides = [fragments], 0, 0
    while waiting:
        rows = into_rows(waiting.pop())
        if gutters < th.MAX_SPLITS and (gutter := tallest_gutter(rows, page)):
            waiting += reversed(_split(rows, gutter, page.unit))
            gutters += 1
        elif divides < th.MAX_SPLITS and (
            gutter := tallest_divide(rows, page.unit, rules, for_order=True)
        ):
            waiting += reversed(_split(rows, gutter, page.unit))
            divides += 1
        else:
            ordered += labels_with_values(list(footers_by_column(rows, page.unit)), page.unit)
    return ordered


def _split(rows: list[Row], gutter: Gutter, unit: float) -> list[list[Fragment]]:
    above, beside, below = (
        [fragment for row in part for fragment in row]
        for part in (rows[: gutter.start], rows[gutter.start : gutter.stop], rows[gutter.stop :])
    )
    before = [fragment for fragment in beside if fragment.left < gutter.x]
    after = [fragment for fragment in beside if fragment.left >= gutter.x]
    # The text that ends this gutter may leave an outer column untouched, which then stays whole.
    tail = _continuation(before, below, gutter.x, unit)
    below = [fragment for fragment in below if fragment not in tail]
    return [above, [*before, *tail], after, below]


def _continuation(column: Row, below: Row, x: float, unit: float) -> dict[Fragment, None]:
    """The fragments that continue a column downwards, beside the text that crosses `x`."""
    blocker = next((fragment for fragment in below if fragment.left < x < fragment.right), None)
    outer = [fragment for fragment in column if blocker and fragment.right < blocker.left]
    if not blocker or len(outer) < th.MIN_OUTER_SHARE * len(column):
        return {}
    tail: dict[Fragment, None] = {}
    bottom = max(fragment.bottom for fragment in outer)
    for each in (each for each in below if each.left < blocker.left - unit):
        if each.right > blocker.left or each.top - bottom > th.MAX_CONTINUATION_GAP * unit:
            break
        tail[each], bottom = None, each.bottom
    return tail if len(tail) > 1 else {}
