"""Find cards that stand side by side.

A card is a large figure or name with small lines about it, or a short sentence on several lines.
"""

from collections.abc import Iterator
from itertools import pairwise, starmap

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment, Row
from ocr.order.gutters import Gutter, continues
from ocr.order.sides import QUANTITY


def between_cards(rows: list[Row]) -> Iterator[tuple[Gutter, float]]:
    """The gap after the first card of each row of cards, with its width."""
    for start, (row, below) in enumerate(pairwise(rows)):
        if len(row) < 2:
            continue
        if _stands_out(row, below) or _stands_out(below, row):
            is_card = _has_large_head
        elif not start or row[0].top - rows[start - 1][0].bottom > row[0].height:
            is_card = _is_sentence
        else:
            continue
        cards, stop = _stacks(rows, start)
        if sum(map(is_card, cards)) >= max(2, th.MIN_CARD_SHARE * len(cards)):
            left, right = max(f.right for f in cards[0]), min(f.left for f in cards[1])
            if left < right:
                yield Gutter((left + right) / 2, start, stop, in_table=True), right - left


def along_cards(gutter: Gutter, rows: list[Row]) -> Gutter:
    """The gap between the cards that the gutter only partly divides, or else the gutter.

    Centred lines have no common left edge, so a gutter finds only those that start alike by chance.
    """
    if gutter.stop - gutter.start < th.MAX_CARD_ROWS:
        for gap, _ in between_cards(rows):
            is_taller = gap.stop - gap.start > gutter.stop - gutter.start
            if is_taller and gap.start <= gutter.start and gutter.stop <= gap.stop:
                return gap
    return gutter


def _size(fragment: Fragment) -> float:
    return fragment.words[0].size


def _stands_out(row: Row, other: Row) -> bool:
    return max(map(_size, row)) >= th.MIN_CARD_HEAD * min(map(_size, other))


def _stacks(rows: list[Row], start: int) -> tuple[list[list[Fragment]], int]:
    """The lines under each fragment of a row, and the first row that continues none of them."""
    stacks = [[fragment] for fragment in rows[start]]
    stop = start + 1
    while stop < len(rows) and not (stop > start + 1 and _starts_cards(rows, stop)):
        places = [_stack_over(fragment, stacks) for fragment in rows[stop]]
        if not all(places):
            break
        for stack, fragment in zip(places, rows[stop], strict=True):
            stack.append(fragment)
        stop += 1
    return stacks, stop


def _starts_cards(rows: list[Row], index: int) -> bool:
    """Whether the row is the next large figures, or the labels just over them."""
    above, row, *rest = rows[index - 1 : index + 2]
    if _stands_out(row, above) or not rest:
        return _stands_out(row, above)
    is_nearer = rest[0][0].top - row[0].bottom < row[0].top - above[0].bottom
    return is_nearer and _stands_out(rest[0], row)


def _stack_over(fragment: Fragment, stacks: list[list[Fragment]]) -> list[Fragment]:
    """The only stack that it stands closely under, or none."""
    gaps = [min(max(f.left - fragment.right, fragment.left - f.right) for f in s) for s in stacks]
    reach = 0 if min(gaps) < 0 else fragment.height  # a value may be typed to the right
    over = [stack for stack, gap in zip(stacks, gaps, strict=True) if gap < reach]
    if len(over) != 1:
        return []
    last = over[0][-1]
    is_close = fragment.top - last.bottom < th.MAX_CARD_GAP * max(last.height, fragment.height)
    return over[0] if is_close else []


def _is_sentence(lines: list[Fragment]) -> bool:
    """Whether it starts anew and runs on over evenly spaced lines, unlike a column of cells."""
    if not th.MIN_FLOW_LINES <= len(lines) <= th.MAX_CARD_ROWS or lines[0].text[0].islower():
        return False
    steps = [below.middle - above.middle for above, below in pairwise(lines)]
    if (
        max(steps) > th.MAX_PITCH_SPREAD * min(steps)
        or min(map(Fragment.word_count, lines[:2])) < 2
    ):
        return False
    return 2 * sum(starmap(continues, pairwise(lines))) > len(steps)


def _has_large_head(lines: list[Fragment]) -> bool:
    head = max(lines[:2], key=_size)  # a label may stand over it
    rest = [line for line in lines if line is not head]
    if not 0 < len(rest) < th.MAX_CARD_ROWS or not all(map(Fragment.word_count, rest)):
        return False
    if all(QUANTITY.fullmatch(line.text) for line in lines):
        return False  # a receipt's large total, and the other amounts in its column
    return _size(head) >= th.MIN_CARD_HEAD * _size(rest[-1])
