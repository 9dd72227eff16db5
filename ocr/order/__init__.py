"""Cut a page into zones and put its text into reading order, by a recursive XY-cut.

The page is split at its tallest gutter into what lies above, before, after and below it, and so is
each of those parts, until no columns or panels are left. What remains is read row by row. Text on
the two sides of such a cut is in different zones (`Word.zone`), which no table or field joins.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from statistics import median_low
from typing import NamedTuple

from ocr.direction import runs_right_to_left
from ocr.order import thresholds as th
from ocr.order.blocks import footers_by_column, labels_with_values
from ocr.order.captions import extract_captions, insert_caption
from ocr.order.cards import along_cards
from ocr.order.continuing import joined, past_solids
from ocr.order.divides import cuts_rows, find_divides, to_ends_of_blocks
from ocr.order.fragments import Fragment, Row, into_rows, join, shrink_drop_caps, text_box, upright
from ocr.order.gaps import cut_at_channels, cut_at_jumps, join_false_gaps
from ocr.order.gutters import (
    Gutter,
    PageContext,
    cut_across,
    find_column_rules,
    find_fold,
    ruled_gutter,
    tallest_gutter,
)
from ocr.order.margins import find_line_numbers, find_thumb_index, find_typed_rules
from ocr.order.runs import extended
from ocr.order.stacked import join_fractions, join_raised
from ocr.page import Box, Line, Page, Region


class Part(NamedTuple):
    fragments: list[Fragment]
    zone: int = 0
    in_table: bool = False  # it may be some of a table's cells, so no cut in it starts a new zone
    is_searched: bool = False  # it was searched for divides with the rows around it, and has none


def lay_out(page: Page, rules: Sequence[Box], figures: Sequence[Box]) -> None:
    """Find the regions and zones of a page whose lines are fragments, and put it into order."""
    fragments = [line for line in page.lines if line.words]
    page.regions = []
    for word in page.words:
        word.region, word.zone = -1, 0
    numbers, typed = find_line_numbers(fragments, rules), list(find_typed_rules(fragments))
    numbers += find_thumb_index(fragments)
    signs = [word for column in typed for word in column]
    page.add_region(Region("line_numbers"), numbers)
    page.add_region(Region("typed_rule"), signs)
    if page.regions:
        fragments = [Line([word for word in line.words if word.region < 0]) for line in fragments]
    walls = [Line(column).box for column in typed]
    page.lines = arrange(fragments, [*rules, *walls], figures, find_fold(page))
    page.lines += [Line([word]) for word in signs + numbers]


def arrange(
    fragments: list[Line],
    rules: Sequence[Box] = (),
    figures: Sequence[Box] = (),
    fold: Box | None = None,
) -> list[Line]:
    """The page's lines in reading order.

    `fragments` are runs of words on one baseline, cut at every gap wider than about an em, in any
    order. Columns of prose come one after the other; a row of a table, a form or a receipt becomes
    one line. Text in each orientation is ordered separately, the commonest orientation first.
    `fold` is the line between two facing pages.
    """
    by_turn = defaultdict(list)
    for fragment in cut_at_channels(cut_at_jumps([line for line in fragments if line.words])):
        by_turn[fragment.words[0].turn].append(fragment)
    turns = sorted(by_turn, key=lambda turn: (-sum(len(f.words) for f in by_turn[turn]), turn))
    return [line for turn in turns for line in _arrange(by_turn[turn], turn, rules, figures, fold)]


def _arrange(
    lines: list[Line], turn: int, rules: Sequence[Box], figures: Sequence[Box], fold: Box | None
) -> list[Line]:
    mirrored = runs_right_to_left("".join([word.text for line in lines for word in line.words]))
    boxes = list(map(text_box, lines))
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
    folds = [upright(fold, 0, mirrored)] if fold and not turn else []
    rows = _read(fragments, PageContext(unit, horizontal, figures), rules, folds)
    for caption in captions:
        insert_caption(rows, caption, unit)
    return [join(row, mirrored) for row in rows]


def _read(
    fragments: list[Fragment], page: PageContext, rules: Sequence[Box], folds: list[Box]
) -> list[Row]:
    ordered: list[Row] = []
    zones = count(1)
    solids = [*page.figures, *(rule for rule in rules if rule.height > rule.width)]
    column_rules = find_column_rules([*folds, *rules], page)
    # Each kind of cut has its own allowance, so that a map's labels leave some for the columns.
    waiting, gutters, divided = [Part(fragments)], 0, 0
    while waiting:
        part = waiting.pop()
        if not (rows := into_rows(part.fragments)):
            continue
        if ruled := ruled_gutter(rows, page, column_rules):
            ruled = to_ends_of_blocks(ruled, rows, set(), page.unit)
            waiting += reversed(list(_parts(rows, [ruled], part, zones, page.unit)))
            continue
        gutter = tallest_gutter(rows, page) if gutters < th.MAX_SPLITS else None
        if gutter:
            gutters += 1
            if gutter.between_columns and (mended := cut_across(rows, gutter, page.unit)):
                waiting.append(part._replace(fragments=mended))
                continue
            gutter = along_cards(extended(gutter, rows, page), rows)
        cuts = [gutter] if gutter else []
        is_partial = not gutter or gutter.stop - gutter.start <= len(rows) - th.MIN_OUTRUN
        if is_partial and not part.is_searched and divided < th.MAX_DIVIDED:
            divided += len(part.fragments)
            divides = find_divides(rows, page.unit, rules)
            cuts = [each for each in divides if not gutter or _outruns(each, gutter, rows)] or cuts
        cuts = list(_continued(joined(cuts, rows, page), rows, solids, page))
        if cuts:
            waiting += reversed(list(_parts(rows, cuts, part, zones, page.unit)))
        else:
            for word in (word for fragment in part.fragments for word in fragment.words):
                word.zone = part.zone
            ordered += labels_with_values(list(footers_by_column(rows, page.unit)), page.unit)
    return ordered


def _continued(
    cuts: list[Gutter], rows: list[Row], solids: list[Box], page: PageContext
) -> Iterator[Gutter]:
    """The cuts, each taken past the figures and frames at its end. It replaces those on its way."""
    done = 0
    for index, cut in enumerate(cuts):
        if cut.start < done:
            continue
        if solids and not cut.in_table:
            longer = past_solids(cut, rows, solids, page)
            is_clean = not any(c.start < longer.stop < c.stop for c in cuts[index + 1 :])
            if is_clean and not cuts_rows(rows[cut.stop : longer.stop], cut.x):
                cut = longer
        done = cut.stop
        yield cut


def _outruns(divide: Gutter, gutter: Gutter, rows: list[Row]) -> bool:
    """Whether it goes along the whole gutter and on, as where the columns are only partly prose.

    Headings in the left margin are no column: each belongs before the text beside it.
    """
    more = gutter.start - divide.start, divide.stop - gutter.stop
    on_left = sum(row[0].left < divide.x for row in rows[divide.start : divide.stop])
    is_tall = divide.stop - divide.start >= th.MIN_TALL_CUT + gutter.stop - gutter.start
    is_column = 2 * on_left > divide.stop - divide.start and (is_tall or not divide.in_table)
    return is_column and min(more) >= 0 and max(more) >= th.MIN_OUTRUN


def _parts(
    rows: list[Row], cuts: list[Gutter], whole: Part, zones: Iterator[int], unit: float
) -> Iterator[Part]:
    """What lies above, before, after and below each cut. A cut in a table starts no new zones."""
    done, zone = 0, whole.zone
    for cut, end in zip(cuts, [*(cut.start for cut in cuts[1:]), len(rows)], strict=True):
        own = cut._replace(start=cut.start - done, stop=cut.stop - done)
        above, before, after, below = _split(rows[done:end], own, unit)
        yield Part(above, zone, whole.in_table, cut.in_table)
        in_table = whole.in_table or cut.in_table or _adjoins_table(rows, cut, unit)
        yield from (Part(s, zone if in_table else next(zones), in_table) for s in (before, after))
        zone = zone if in_table else next(zones)
        yield Part(below, zone, whole.in_table, cut.in_table)
        done = end


def _adjoins_table(rows: list[Row], cut: Gutter, unit: float) -> bool:
    """Whether a cut of a few rows ends at a row of cells, as one between column headings does."""
    if cut.stop - cut.start > th.MAX_HEADER_ROWS:
        return False
    bottom = max(fragment.bottom for fragment in rows[cut.stop - 1])
    for row in rows[cut.stop : cut.stop + th.HEADER_REACH]:
        if row[0].top - bottom > th.TABLE_ROW_GAP * unit:
            break
        if row[0].left < cut.x < row[-1].left and not row[-1].word_count():
            return True
        bottom = row[0].bottom
    return False


def _split(rows: list[Row], gutter: Gutter, unit: float) -> list[list[Fragment]]:
    above, beside, below = (
        [fragment for row in part for fragment in row]
        for part in (rows[: gutter.start], rows[gutter.start : gutter.stop], rows[gutter.stop :])
    )
    before = [fragment for fragment in beside if fragment.left < gutter.x]
    after = [fragment for fragment in beside if fragment.left >= gutter.x]
    # The text that ends this gutter may leave an outer column untouched, which then stays whole.
    tail = _continuation(before, below, gutter.x, unit) if gutter.between_columns else {}
    tail = tail or _wrapped_under(before, after, rows[gutter.stop :], unit)
    below = [fragment for fragment in below if fragment not in tail]
    return [above, [*before, *tail], after, below]


def _wrapped_under(column: Row, inset: Row, below: list[Row], unit: float) -> dict[Fragment, None]:
    """The rest of a paragraph that starts beside an inset, such as a chart, and widens under it."""
    if len(column) < th.MIN_FLOW_LINES or not inset:
        return {}
    last = max(column, key=lambda fragment: fragment.top)
    size = last.words[-1].size
    foot = max(inset, key=lambda fragment: fragment.top)
    is_unlike = max(size, foot.words[-1].size) > th.HEADING_SIZE * min(size, foot.words[-1].size)
    if last.text[-1] in ".:?!" or last.word_count() < 2:
        return {}
    if not (is_unlike or last.top - foot.bottom > unit):
        return {}  # the sentence goes on in a second column
    tail: dict[Fragment, None] = {}
    for line, *others in below:
        is_next = line.top - last.bottom < th.SECTION_GAP * last.height
        is_alike = abs(line.left - last.left) < th.ALIGNED * unit and line.words[0].size == size
        if others or not (is_next and is_alike):
            break
        tail[line], last = None, line
    return tail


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
