"""Find rows of keys that stand over one row of values, with no rules to show it."""

from collections.abc import Iterator

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.graphics import Graphics
from analysis.forms.neighbours import Neighbours, same_row
from analysis.forms.segments import Segment


def mark_heading_rows(segments: list[Segment], near: Neighbours, graphics: Graphics) -> None:
    """Tie each heading to the text under it, unless more rows follow, as in a table."""
    for first in segments:
        if not _may_head(first) or near.before(first.box):
            continue
        row = list(_row_from(first, near))
        if len(row) < th.MIN_HEADINGS or not all(map(_may_head, row)):
            continue
        pairs = [(key, value) for key in row if (value := _under(key, near))]
        values = {value for _, value in pairs}
        if len(values) < max(len(pairs), th.MIN_HEADINGS) or any(v.has_colon for v in values):
            continue
        is_level = all(same_row(pairs[0][1].box, value.box) for value in values)
        goes_on = 2 * sum(bool(_under(value, near)) for value in values) > len(values)
        named_keys = sum(_stands_out(key, graphics) for key, _ in pairs)
        named_values = sum(_stands_out(value, graphics) for _, value in pairs)
        if is_level and not goes_on and named_keys > named_values:
            for key, value in pairs:
                key.heads = value


def _stands_out(segment: Segment, graphics: Graphics) -> bool:
    return vocabulary.has_noun(segment.text) or graphics.is_underlined(segment.box)


def _may_head(segment: Segment) -> bool:
    is_short = len(segment.words) <= th.MAX_LABEL_WORDS and not segment.text[0].islower()
    return is_short and not (
        segment.in_prose or segment.taken or segment.entry or vocabulary.is_data(segment.text)
    )


def _row_from(first: Segment, near: Neighbours) -> Iterator[Segment]:
    segment: Segment | None = first
    while segment:
        yield segment
        following = near.after(segment.box)
        segment = following if following and following.box.left > segment.box.left else None


def _under(segment: Segment, near: Neighbours) -> Segment | None:
    return near.below(segment.box, th.HEADING_GAP * segment.size)
