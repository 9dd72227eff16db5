"""Continue a cut to the foot of its columns, where a horizontal cut would divide one of them."""

from collections.abc import Sequence

from ocr.order import thresholds as th
from ocr.order.fragments import Row
from ocr.order.gutters import Gutter, PageContext
from ocr.page import Box


def joined(cuts: list[Gutter], rows: list[Row], page: PageContext) -> list[Gutter]:
    """The cuts, with one for each run of tall ones that go down the same gap."""
    merged = cuts[:1]
    for cut in cuts[1:]:
        last = merged[-1]
        is_tall = all(c.stop - c.start >= th.MIN_TALL_CUT and not c.in_table for c in (last, cut))
        if is_tall and last.stop == cut.start and _share_gap(last, cut, rows, page):
            merged[-1] = last._replace(stop=cut.stop)
        else:
            merged.append(cut)
    return merged


def _share_gap(upper: Gutter, lower: Gutter, rows: list[Row], page: PageContext) -> bool:
    above, below = rows[upper.stop - 1][0], rows[lower.start][0]
    if below.top - above.bottom > th.NEAR * page.unit:
        return False
    low, high = sorted((upper.x, lower.x))
    beside = (fragment for row in rows[lower.start : lower.stop] for fragment in row)
    is_clear = not any(f.left < high and low < f.right for f in beside)
    return is_clear and not page.rule_crosses(upper.x, above.middle, below.middle)


def past_solids(cut: Gutter, rows: list[Row], solids: Sequence[Box], page: PageContext) -> Gutter:
    """The cut, taken down to where both of its sides end.

    `solids` are the figures and the vertical rules.
    """
    beside = [fragment for row in rows[cut.start : cut.stop] for fragment in row]
    left, right = min(f.left for f in beside), max(f.right for f in beside)
    own = [s for s in solids if left < s.right < cut.x or cut.x < s.left < right]
    own = sorted((s for s in own if s.bottom > beside[0].top), key=lambda solid: -solid.top)
    bottom = reach = max(f.bottom for f in beside)
    stop, slack = cut.stop, th.SECTION_GAP * page.unit
    is_bridged = False
    while stop < len(rows):
        while own and own[-1].top < max(reach, bottom) + slack * is_bridged:
            reach = max(reach, own.pop().bottom)
        row = rows[stop]
        is_bridged |= row[0].middle < reach
        if not is_bridged or row[0].top > max(reach, bottom) + slack:
            break
        if any(f.left < cut.x < f.right for f in row):
            break
        if page.rule_crosses(cut.x, rows[stop - 1][0].middle, row[0].middle):
            break
        bottom, stop = max(bottom, *(f.bottom for f in row)), stop + 1
    return cut._replace(stop=stop)
