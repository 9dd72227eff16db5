"""Read the names after "cc:" or "Copies to:", which may fill several lines and columns."""

from collections.abc import Iterator

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.extent import Rows
from analysis.forms.neighbours import Neighbours, flush
from analysis.forms.segments import Segment
from analysis.text import patterns
from analysis.text.geometry import in_rows


def recipient_lists(segments: list[Segment], near: Neighbours) -> Iterator[tuple[Segment, Rows]]:
    """Each such key with its names, one to a row. A single line is scored as any pair is."""
    for key in segments:
        if key.taken or not (key.has_colon and vocabulary.introduces_names(key.text)):
            continue
        names = _column(key, _first_name(key, near), near)
        if len(names) < 2:
            continue
        column = names
        while column := _next_column(column, near):
            names = names + column
        rows = [name for row in in_rows(names, lambda name: name[0].box) for name in row]
        for segment in (key, *(each for name in rows for each in name)):
            segment.taken = True
        yield key, rows


def _first_name(key: Segment, near: Neighbours) -> Segment | None:
    reach = key.box._replace(right=key.box.right + th.TAB * key.size)
    beside = near.after(key.box)
    if beside and beside.box.left < reach.right:
        return beside
    return near.below(reach, th.HEADING_GAP * key.size)


def _may_be_name(segment: Segment) -> bool:
    if segment.taken or segment.has_colon or segment.entry or segment.leader:
        return False
    return patterns.has_letters(segment.text) and not vocabulary.is_sentence(segment.text)


def _column(key: Segment | None, start: Segment | None, near: Neighbours) -> Rows:
    """The names from `start` down, as far as a row that has something else under the key."""
    names = []
    while start and _may_be_name(start):
        before = near.before(start.box)
        if key and before and before is not key and before.box.right > key.box.left:
            break
        names.append(_whole_name(start, near))
        lower = near.below(start.box, th.VALUE_LINE_GAP * start.size)
        start = lower if lower and flush(start, lower) else None
    return names


def _whole_name(start: Segment, near: Neighbours) -> list[Segment]:
    pieces = [start]
    while (following := near.after(pieces[-1].box)) and _may_be_name(following):
        if following.box.left - pieces[-1].box.right > th.TYPED_SPACE * start.size:
            break
        pieces.append(following)
    return pieces


def _next_column(column: Rows, near: Neighbours) -> Rows:
    """The column that starts level with this one, if it holds nothing but names in its type."""
    first = column[0][-1]
    names = _column(None, near.after(first.box), near)
    is_list = len(names) > 1 and all(
        th.MIN_VALUE_SIZE < name.size / first.size < th.MAX_VALUE_SIZE
        and name.box.left > first.box.right
        and not (vocabulary.is_label_like(name.text) or vocabulary.is_data(name.text))
        for name, *_ in names
    )
    return names if is_list else []
