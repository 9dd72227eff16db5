"""Part what lines up as one table but is two, or a table and the text beside it."""

from collections.abc import Iterator
from itertools import pairwise

from analysis import wording
from analysis.tables.model import Cell, Table
from analysis.tables.phrases import Phrase, Strip, phrases_of
from analysis.tables.rulings import Ruling, Rulings
from ocr.page import Box, Line

Zones = list[list[Phrase]]

FLUSH, APART = 0.3, 2.5  # ems
WIDER = 1.5  # than any gutter in a table, for the white between two
ENOUGH_LABELS = 4  # to show a table, whatever else stands under it


def split_by_rules(strips: list[Strip], level: Rulings) -> Zones:
    """The phrases of two tables that stand side by side, each with rules of its own."""
    size, phrases = strips[0].size, phrases_of(strips)
    rulings = level.between(strips[0].top - size, strips[-1].bottom + size)
    stretches = sorted(
        [(ruling.start, ruling.end) for ruling in rulings] + [(p.left, p.right) for p in phrases]
    )
    (first, reach), last = stretches[0], max(end for _, end in stretches)
    for start, end in stretches:
        apart = start - reach > size
        if apart and _is_ruled(first, reach, rulings) and _is_ruled(start, last, rulings):
            sides = _either_side(reach, strips)
            if all(_has_labels(side, strips) for side in sides):
                return sides
        reach = max(reach, end)
    return []


def _either_side(x: float, strips: list[Strip]) -> Zones:
    phrases = phrases_of(strips)
    return [[p for p in phrases if p.centre < x], [p for p in phrases if p.centre >= x]]


def _is_ruled(left: float, right: float, rulings: list[Ruling]) -> bool:
    return any(ruling.length_within(left, right) > 0.6 * (right - left) for ruling in rulings)


def _has_labels(side: list[Phrase], strips: list[Strip]) -> bool:
    members = set(side)
    lines = [[phrase for phrase in strip.phrases if phrase in members] for strip in strips]
    labelled = sum(len(line) > 1 and not wording.is_value(line[0].text) for line in lines)
    return labelled >= max(2, min(ENOUGH_LABELS, sum(map(bool, lines)) / 2))


def split_off_sums(strips: list[Strip]) -> Zones:
    """An invoice's items, its sums, and the notes or the small table on the sums' lines."""
    start = max(0, len(strips) - wording.MOST_SUMS)
    first = next((n for n in range(start, len(strips)) if _ends_with_sum(strips[n])), None)
    if first is None:
        return []
    foot = strips[first:]
    x = min(strip.phrases[-2].left for strip in foot if _ends_with_sum(strip))
    beside, sums = _either_side(x, foot)
    if any(phrase.right >= x for phrase in beside):
        return []
    if not (_are_notes(beside, foot) or _is_headed_table(beside, foot)):
        return []
    return [zone for zone in (phrases_of(strips[:first]), beside, sums) if zone]


def _are_notes(beside: list[Phrase], foot: list[Strip]) -> bool:
    is_text = not any(wording.is_value(phrase.text) for phrase in beside)
    return is_text and any(map(_is_note, beside)) and not any(map(_has_several_values, foot))


def _is_headed_table(beside: list[Phrase], foot: list[Strip]) -> bool:
    """Such as the tax at each rate: headings beside the first sum, and values under them."""
    headings = [phrase for phrase in foot[0].phrases if phrase in beside]
    if len(headings) < 2 or any(wording.has_digit(phrase.text) for phrase in headings):
        return False
    values = sum(wording.is_value(phrase.text) for phrase in beside)
    return values >= max(2, (len(beside) - len(headings)) / 2)


def _is_note(phrase: Phrase) -> bool:
    """Unlike the label of a group of rows, it is a field or a sentence."""
    return wording.is_field(phrase.text) or (len(phrase.words) > 3 and phrase.text[-1] in ".!")


def _ends_with_sum(strip: Strip) -> bool:
    *rest, last = strip.phrases
    return bool(rest) and wording.is_amount(last.text) and wording.is_sum(rest[-1].text)


def _has_several_values(strip: Strip) -> bool:
    """Such a row shows that the table goes on after a subtotal."""
    return sum(wording.is_value(phrase.text) for phrase in strip.phrases) > 1


def split_by_rows(table: Table, strips: list[Strip]) -> Zones:
    """The phrases of two unruled tables side by side, each with its labels and its amounts."""
    columns: list[list[Cell]] = [[] for _ in range(table.columns)]
    for cell in table.cells:
        if cell.words:
            columns[cell.column].append(cell)
    columns = [cells for cells in columns if cells]
    for start in _second_stubs(columns):
        left, right = (
            [cell for column in side for cell in column]
            for side in (columns[:start], columns[start:])
        )
        spans_both = any(cell.column + cell.column_span > right[0].column for cell in left)
        if not spans_both and (_are_unrelated(left, right) or _stand_apart(columns, start)):
            return _either_side(columns[start][0].box.left, strips)
    return []


def _second_stubs(columns: list[list[Cell]]) -> Iterator[int]:
    """Each further column of labels, all different, that has amounts on both sides."""
    numeric = [2 * sum(wording.is_amount(c.text) for c in cells) > len(cells) for cells in columns]
    for index, (before, after) in enumerate(pairwise(numeric[:-1]), 1):
        labels = [cell.text for cell in columns[index]]
        is_stub = len(set(labels)) == len(labels) > 2 and not any(map(wording.is_value, labels))
        if not numeric[0] and before and not after and numeric[index + 1] and is_stub:
            yield index


def _stand_apart(columns: list[list[Cell]], start: int) -> bool:
    """Within one table, amounts that are set flush right have the next column close behind."""
    boxes = [[Line(cell.words).box for cell in cells] for cells in columns]
    amounts, size = boxes[start - 1], columns[start][0].words[0].size
    lefts, _, rights, _ = zip(*amounts, strict=True)
    if not max(rights) - min(rights) < FLUSH * size < max(lefts) - min(lefts):
        return False
    gutters = [after.left - before.right for before, after in pairwise(map(Box.around, boxes))]
    between = gutters.pop(start - 1)
    headed_alike = columns[start - 1][0].text == columns[-1][0].text
    return between > APART * size and (headed_alike or between > WIDER * max(gutters))


def _are_unrelated(left: list[Cell], right: list[Cell]) -> bool:
    """The halves of one table share their header and their records; only sums may stand alone."""
    if _is_headed(left) != _is_headed(right):
        return True
    shorter, longer = sorted((left, right), key=lambda cells: max(cell.row for cell in cells))
    end, stub = max(cell.row for cell in shorter), longer[0].column
    amounts = {cell.row for cell in longer if cell.row > end and wording.is_amount(cell.text)}
    labels = [cell.text for cell in longer if cell.row in amounts and cell.column == stub]
    if any(wording.is_sum(cell.text) for cell in shorter if cell.row == end):
        last = [cell.text for cell in longer if cell.row >= end and cell.column == stub]
        return bool(labels) or any(map(wording.is_sum, last))
    return bool(labels) and not any(map(wording.is_sum, labels))


def _is_headed(cells: list[Cell]) -> bool:
    return not any(wording.is_amount(cell.text) for cell in cells if cell.row == 0)
