"""Read the boxes of a form that hold a printed label and, after it, an entry.

The rules show where such a field ends, so its key and its value may have any number of lines.
"""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.extent import Rows
from analysis.forms.neighbours import same_row
from analysis.forms.scoring import Scorer
from analysis.forms.segments import Segment, words_of
from analysis.text import patterns
from analysis.text.geometry import split_runs
from ocr.order.thresholds import MAX_LABEL_SIZE
from ocr.page import Box, Line


class FilledBox(NamedTuple):
    label: list[Segment]
    entry: Rows


def filled_boxes(scorer: Scorer, segments: list[Segment]) -> Iterator[FilledBox]:
    """The page's filled boxes. If it has only one or two, they are panels of text."""
    around = scorer.graphics.box_around
    boxes = dict.fromkeys(
        around(each.box) or around(each.box, th.MAX_FILLED_BOX_HEIGHT) for each in segments
    )
    found = [each for box in boxes if box and (each := _read_box(scorer, box))]
    if len(found) < th.MIN_FORM_KEYS:
        return
    printed = [segment for each in found for segment in each.label]
    label_size = median(word.size for word in words_of(printed))
    for each in found:
        first = max(each.entry[0], key=lambda segment: segment.size)
        # On a scan, a further line of a label may seem larger than its first.
        is_printed = first.words[0].scanned and label_size > th.SCANNED_LABEL_SIZE * first.size
        is_printed = is_printed and not (
            vocabulary.has_box_number(each.label[0].text) and _is_set_off(each.label[-1], first)
        )
        members = each.label + [segment for row in each.entry for segment in row]
        if (is_printed and not vocabulary.is_data(first.text)) or any(m.taken for m in members):
            continue
        for segment in members:
            segment.taken = True
        yield each


def _read_box(scorer: Scorer, box: Box) -> FilledBox | None:
    rows = _rows(scorer.near.within(box))
    inside = [segment for row in rows for segment in row]
    if len(inside) < 2 or scorer.graphics.has_input_in(box):
        return None
    return (
        _under_label(scorer, box, inside)
        or _over_label(scorer, box, rows)
        or _in_one_type(scorer, box, rows)
    )


def _under_label(scorer: Scorer, box: Box, inside: list[Segment]) -> FilledBox | None:
    label = [inside[0]]
    for segment in inside[1:]:
        ends_label = segment is not inside[-1] and _is_next_word(label[-1], segment)
        if _is_entry(scorer, label, segment) and not ends_label:
            break
        if _is_code(scorer, label, segment, inside):
            break
        label.append(segment)
    entry = inside[len(label) :]
    if not entry or not all(
        _is_entry(scorer, label, each) or _is_code(scorer, label, each, inside) for each in entry
    ):
        return None
    filled = FilledBox(label, _rows(entry))
    is_field = _is_label(label, box) and _is_one_field(scorer, filled)
    return filled if is_field and _asks_for(scorer, label, entry) else None


def _over_label(scorer: Scorer, box: Box, rows: Rows) -> FilledBox | None:
    """Read a numbered box that has its label at the bottom, under its entry."""
    *entry, label = rows
    first, text = label[0], Line(words_of(label)).text
    if not entry or box.bottom - first.box.bottom > first.size / 2 or label[-1].has_colon:
        return None
    over = [segment for row in entry for segment in row]
    if not vocabulary.has_box_number(text) or vocabulary.has_box_number(over[0].text):
        return None
    is_filled = all(_is_entry(scorer, label, each) for each in over)
    is_field = is_filled and all(_is_next_word(*pair) for pair in pairwise(label))
    return FilledBox(label, entry) if is_field and _asks_for(scorer, label, over) else None


def _in_one_type(scorer: Scorer, box: Box, rows: Rows) -> FilledBox | None:
    """Read a numbered box whose entry is set like its label, and shows only by its place."""
    if not vocabulary.has_box_number(Line(words_of(rows[0])).text):
        return None
    start = next((i for i in range(1, len(rows)) if _is_set_off(rows[i - 1][-1], rows[i][0])), 0)
    label = [segment for row in rows[:start] for segment in row]
    entry = [segment for row in rows[start:] for segment in row]
    if not start or len(entry) > len(rows) - start:
        return None  # texts side by side are several fields
    if any(each.has_colon or vocabulary.has_box_number(each.text) for each in entry):
        return None
    filled = FilledBox(label, rows[start:])
    is_field = _is_label(label, box) and _is_one_field(scorer, filled)
    return filled if is_field and _asks_for(scorer, label, entry) else None


def _is_set_off(upper: Segment, lower: Segment) -> bool:
    """Whether the lower line is no further line of a label."""
    if lower.text[0].islower() or lower.text[0] == "(" or patterns.ends_open(upper.text):
        return False
    has_gap = lower.box.top - upper.box.bottom > th.KEY_LINE_GAP * lower.size
    return has_gap or lower.bold > upper.bold or patterns.has_digit(lower.words[0].text)


def _is_next_word(before: Segment, after: Segment) -> bool:
    """Whether it follows after one space, in type of the same size."""
    is_close = 0 <= after.box.left - before.box.right < th.MAX_SPACE * before.size
    is_close &= after.text[0].isalnum()
    return is_close and before.line == after.line and before.size == after.size


def _is_code(scorer: Scorer, label: list[Segment], segment: Segment, inside: list[Segment]) -> bool:
    """Whether it is a letter or two before an amount, and not under the label's start."""
    amount = scorer.near.after(segment.box)
    if (
        len(segment.text) >= th.MIN_PROMPT_LENGTH
        or segment.box.left < label[-1].box.right + segment.size
    ):
        return False
    return bool(amount and amount in inside and patterns.is_price(amount.text))


def _rows(segments: list[Segment]) -> Rows:
    def is_lower(row: list[Segment], segment: Segment) -> bool:
        return segment.box.centre[1] > row[0].box.bottom or not same_row(row[0].box, segment.box)

    rows = split_runs(sorted(segments, key=lambda each: each.box.centre[1]), is_lower)
    return [sorted(row, key=lambda each: each.box.left) for row in rows]


def _is_smaller(label: list[Segment], segment: Segment) -> bool:
    size = max(median(word.size for word in words_of(part)) for part in (label, label[-1:]))
    return (
        size
        < (th.SCANNED_LABEL_SIZE if segment.words[0].scanned else MAX_LABEL_SIZE) * segment.size
    )


def _is_entry(scorer: Scorer, label: list[Segment], segment: Segment) -> bool:
    """Whether it is a figure, or set in larger or other type than the label before it."""
    if segment.has_colon or vocabulary.is_instruction(segment.text):
        return False
    if len(label) == 1 and len(label[0].text) < th.MIN_PROMPT_LENGTH:
        return False  # so far there is only the number of the box
    if not patterns.has_letters(segment.text) or _is_smaller(label, segment):
        return True
    printed, word = label[-1].words[-1], segment.words[0]
    differs = (printed.font, printed.colour) != (word.font, word.colour)
    return differs and scorer.conventions.is_value_style(segment)


def _is_label(label: list[Segment], box: Box) -> bool:
    """Whether the segments are one phrase that starts at the top of the box."""
    first = label[0]
    if first.box.top - box.top > th.BOX_PADDING * first.size or len(label) > th.MAX_BOX_LABEL:
        return False
    for before, after in pairwise(label):
        if same_row(before.box, after.box) and after.box.left > before.box.left:
            is_close = after.box.left - before.box.right < th.VALUE_WORD_GAP * after.size
        else:
            is_close = after.box.top - before.box.bottom < th.KEY_LINE_GAP * after.size
        is_words = patterns.has_letters(after.text) or _is_next_word(before, after)
        if before.has_colon or not (is_close and is_words):
            return False
    return True


def _is_one_field(scorer: Scorer, filled: FilledBox) -> bool:
    """Whether it is neither several fields that share a box nor a part of a table."""
    label, entry = filled
    last, first = label[-1], entry[0][0]
    if any(each.amount or each.is_numbered_line for each in label):
        return False
    if same_row(last.box, first.box):
        return len(entry) == 1 and not last.has_colon and _is_smaller(label, first)
    if scorer.graphics.rules_between(last.box, first.box):
        return False
    under = scorer.near.below(entry[-1][0].box, th.CELL_GAP * first.size)
    if under and under.in_record and not patterns.has_letters(under.text + first.text):
        return False  # a column of figures goes on
    side_by_side = [each for each in _rows(label)[-1] if len(each.text) >= th.MIN_PROMPT_LENGTH]
    figures = [row for row in entry if not patterns.has_letters(Line(words_of(row)).text)]
    prices = sum(patterns.is_price(each.text) for each in entry[0])
    if vocabulary.has_box_number(label[0].text):
        figures = []  # a numbered box may have several lines for amounts
    return max(len(figures), prices, min(len(side_by_side), len(entry[0]))) < 2


def _asks_for(scorer: Scorer, label: list[Segment], entry: list[Segment]) -> bool:
    """Whether they are a question and its answer, and not a heading and its text."""
    text, first = Line(words_of(label)).text, entry[0]
    if any(map(scorer.is_option, entry)):
        return False
    if first.text in ("X", "x") or vocabulary.is_known_label(first.text):
        return False
    is_named = vocabulary.has_noun(text) or vocabulary.has_box_number(text) or label[-1].has_colon
    if any(vocabulary.is_sentence(each.text) for each in entry):
        return is_named and _is_smaller(label, first)
    return is_named or (_is_smaller(label, first) and not vocabulary.is_data(text))
