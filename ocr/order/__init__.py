"""Put a page's fragments of text into reading order.

The page is split at its tallest gutter into what lies above, before, after and below it, and
each part again, until no columns are left. What remains is read row by row.
"""

from collections import defaultdict
from collections.abc import Sequence

from ocr.direction import runs_right_to_left
from ocr.order.captions import lift_captions, put_back
from ocr.order.channels import cut_at_channels
from ocr.order.footers import footers_by_column
from ocr.order.gutters import Gutter, Surroundings, tallest_gutter
from ocr.order.labels import labels_with_values
from ocr.order.mending import mend
from ocr.order.pieces import (
    Piece,
    Row,
    into_rows,
    join,
    shrink_drop_caps,
    upright,
    usual_height,
)
from ocr.page import Box, Line

MOST_SPLITS = 40  # far more than any layout needs; it bounds the work on a page of confetti


def arrange(
    fragments: list[Line], rules: Sequence[Box] = (), figures: Sequence[Box] = ()
) -> list[Line]:
    """The page's lines in reading order.

    `fragments` are runs of words on one baseline, cut at every gap wider than about an em, in any
    order. Columns of prose come one after the other; a row of a table, a form or a receipt becomes
    one line. Text printed sideways follows or precedes the rest, whichever there is more of first.
    """
    by_turn = defaultdict(list)
    for fragment in cut_at_channels(fragments):
        if fragment.words:
            by_turn[fragment.words[0].turn].append(fragment)
    turns = sorted(by_turn, key=lambda turn: (-sum(len(f.words) for f in by_turn[turn]), turn))
    return [line for turn in turns for line in _arrange_turned(by_turn[turn], turn, rules, figures)]


def _arrange_turned(
    fragments: list[Line], turn: int, rules: Sequence[Box], figures: Sequence[Box]
) -> list[Line]:
    mirrored = runs_right_to_left("".join([word.text for line in fragments for word in line.words]))
    boxes = [fragment.box for fragment in fragments]
    if turn or mirrored:
        boxes, rules, figures = (
            [upright(box, turn, mirrored) for box in group] for group in (boxes, rules, figures)
        )
    pieces = [Piece(*box, line.words) for box, line in zip(boxes, fragments, strict=True)]
    unit = usual_height(pieces)
    shrink_drop_caps(pieces, unit)
    pieces, captions = lift_captions(pieces, figures, unit)
    pieces = mend(into_rows(pieces), unit)
    level_rules = sorted((rule for rule in rules if rule.width > rule.height), key=lambda r: r.top)
    rows = _read(pieces, Surroundings(unit, level_rules, figures))
    for caption in captions:
        put_back(rows, caption, unit)
    return [join(row, mirrored) for row in rows]


def _read(pieces: list[Piece], page: Surroundings) -> list[Row]:
    ordered: list[Row] = []
    waiting, splits = [pieces], 0
    while waiting:
        rows = into_rows(waiting.pop())
        if splits < MOST_SPLITS and (gutter := tallest_gutter(rows, page)):
            waiting += reversed(_split(rows, gutter, page.unit))
            splits += 1
        else:
            ordered += labels_with_values(list(footers_by_column(rows, page.unit)), page.unit)
    return ordered


def _split(rows: list[Row], gutter: Gutter, unit: float) -> list[list[Piece]]:
    above, beside, below = (
        [piece for row in part for piece in row]
        for part in (rows[: gutter.start], rows[gutter.start : gutter.stop], rows[gutter.stop :])
    )
    before = [piece for piece in beside if piece.left < gutter.x]
    after = [piece for piece in beside if piece.left >= gutter.x]
    # What ends this gutter may leave an outer column untouched, and that column stays whole.
    tail = _running_on(before, below, gutter.x, unit)
    below = [piece for piece in below if piece not in tail]
    return [above, [*before, *tail], after, below]


def _running_on(
    column: list[Piece], below: list[Piece], x: float, unit: float
) -> dict[Piece, None]:
    """The pieces that carry a column on downwards, clear of whatever crosses `x` there."""
    blocker = next((piece for piece in below if piece.left < x < piece.right), None)
    outer = [piece for piece in column if blocker and piece.right < blocker.left]
    if not blocker or 4 * len(outer) < len(column):
        return {}
    tail: dict[Piece, None] = {}
    bottom = max(piece.bottom for piece in outer)
    for piece in below:
        if piece.left < blocker.left - unit:
            if piece.right > blocker.left or piece.top - bottom > 1.5 * unit:
                break
            tail[piece] = None
            bottom = piece.bottom
    return tail if len(tail) > 1 else {}
