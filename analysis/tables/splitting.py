"""Split a candidate that is really two tables, or a table and the text beside it."""

from collections.abc import Iterator
from itertools import chain, pairwise

from analysis.tables import Cell, Table
from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, TextLine, phrases_of
from analysis.tables.rulings import Ruling, Rulings
from analysis.text import patterns
from analysis.text import thresholds as text_th
from ocr.page import Box, Line

Zones = list[list[Phrase]]


def split_by_rules(lines: list[TextLine], horizontal: Rulings) -> Zones:
    """The phrases of two tables that stand side by side, each with rules of its own."""
    size, phrases = lines[0].size, phrases_of(lines)
    rulings = horizontal.between(lines[0].top - size, lines[-1].bottom + size)
    stretches = sorted([(r.start, r.end) for r in rulings] + [(p.left, p.right) for p in phrases])
    (first, reach), last = stretches[0], max(end for _, end in stretches)
    for start, end in stretches:
        apart = start - reach > size
        if apart and _is_ruled(first, reach, rulings) and _is_ruled(start, last, rulings):
            sides = _either_side(reach, lines)
            if all(_has_labels(side, lines) for side in sides):
                return sides
        reach = max(reach, end)
    return []


def _either_side(x: float, lines: list[TextLine]) -> Zones:
    phrases = phrases_of(lines)
    return [[p for p in phrases if p.centre < x], [p for p in phrases if p.centre >= x]]


def _is_ruled(left: float, right: float, rulings: list[Ruling]) -> bool:
    return any(r.length_within(left, right) > th.RULED_SHARE * (right - left) for r in rulings)


def _has_labels(side: list[Phrase], lines: list[TextLine]) -> bool:
    members = set(side)
    rows = [[phrase for phrase in line.phrases if phrase in members] for line in lines]
    labelled = sum(len(row) > 1 and not patterns.is_value(row[0].text) for row in rows)
    return labelled >= max(2, min(th.ENOUGH_LABELS, sum(map(bool, rows)) / 2))


def split_off_sums(lines: list[TextLine]) -> Zones:
    """Separate an invoice's items, its sums, and the notes or small table beside the sums."""
    start = max(0, len(lines) - text_th.MAX_SUM_LINES)
    first = next((n for n in range(start, len(lines)) if _ends_with_sum(lines[n])), None)
    if first is None:
        return []
    foot = lines[first:]
    x = min(line.phrases[-2].left for line in foot if _ends_with_sum(line))
    beside, sums = _either_side(x, foot)
    if any(phrase.right >= x for phrase in beside):
        return []
    if not (_are_notes(beside, foot) or _is_headed_table(beside, foot)):
        return []
    return [zone for zone in (phrases_of(lines[:first]), beside, sums) if zone]


def _are_notes(beside: list[Phrase], foot: list[TextLine]) -> bool:
    is_text = not any(patterns.is_value(phrase.text) for phrase in beside)
    return is_text and any(map(_is_note, beside)) and not any(map(_has_several_values, foot))


def _is_headed_table(beside: list[Phrase], foot: list[TextLine]) -> bool:
    """Whether there are headings beside the first sum and values under them, as for tax rates."""
    headings = [phrase for phrase in foot[0].phrases if phrase in beside]
    if len(headings) < 2 or any(patterns.has_digit(phrase.text) for phrase in headings):
        return False
    values = sum(patterns.is_value(phrase.text) for phrase in beside)
    return values >= max(2, (len(beside) - len(headings)) / 2)


def _is_note(phrase: Phrase) -> bool:
    """Unlike the label of a group of rows, it is a field or a sentence."""
    return patterns.is_field(phrase.text) or (len(phrase.words) > 3 and phrase.text[-1] in ".!")


def _ends_with_sum(line: TextLine) -> bool:
    *rest, last = line.phrases
    return bool(rest) and patterns.is_amount(last.text) and patterns.is_sum(rest[-1].text)


def _has_several_values(line: TextLine) -> bool:
    """Such a row shows that the table goes on after a subtotal."""
    return sum(patterns.is_value(phrase.text) for phrase in line.phrases) > 1


def split_by_rows(table: Table, lines: list[TextLine]) -> Zones:
    """The phrases of two unruled tables side by side, each with its labels and its amounts."""
    columns: list[list[Cell]] = [[] for _ in range(table.columns)]
    for cell in table.cells:
        if cell.words:
            columns[cell.column].append(cell)
    columns = [cells for cells in columns if cells]
    stub = [cell.text for cells in columns[:1] for cell in cells if not cell.header]
    for cells in (
        columns[2:-1] if len(set(stub)) > 2 and not any(map(patterns.is_value, stub)) else ()
    ):
        if [cell.text for cell in cells if not cell.header] == stub:
            return _either_side(cells[-1].box.left, lines)
    for start in _second_stubs(columns):
        left, right = list(chain(*columns[:start])), list(chain(*columns[start:]))
        spans_both = any(cell.column + cell.column_span > right[0].column for cell in left)
        if not spans_both and (_are_unrelated(left, right) or _stand_apart(columns, start)):
            return _either_side(columns[start][0].box.left, lines)
    return []


def _second_stubs(columns: list[list[Cell]]) -> Iterator[int]:
    """Yield each later column of distinct row labels (a stub) that has amounts on both sides."""
    numeric = [2 * sum(patterns.is_amount(c.text) for c in cells) > len(cells) for cells in columns]
    for index, (before, after) in enumerate(pairwise(numeric[:-1]), 1):
        labels = [cell.text for cell in columns[index]]
        is_stub = len(set(labels)) == len(labels) > 2 and not any(map(patterns.is_value, labels))
        if not numeric[0] and before and not after and numeric[index + 1] and is_stub:
            yield index


def _stand_apart(columns: list[list[Cell]], start: int) -> bool:
    """Whether the gap after right-aligned amounts is too wide to be a gutter of one table."""
    boxes = [[Line(cell.words).box for cell in cells] for cells in columns]
    amounts, size = boxes[start - 1], columns[start][0].words[0].size
    lefts, _, rights, _ = zip(*amounts, strict=True)
    if not max(rights) - min(rights) < th.FLUSH * size < max(lefts) - min(lefts):
        return False
    gutters = [after.left - before.right for before, after in pairwise(map(Box.around, boxes))]
    between = gutters.pop(start - 1)
    headed_alike = columns[start - 1][0].text == columns[-1][0].text
    is_widest = between > th.TABLE_GAP_RATIO * max(gutters)
    return between > th.TABLE_GAP * size and (headed_alike or is_widest)


def _are_unrelated(left: list[Cell], right: list[Cell]) -> bool:
    """Whether the two sides differ in their header, or in their rows other than sums."""
    if _is_headed(left) != _is_headed(right):
        return True
    shorter, longer = sorted((left, right), key=lambda cells: max(cell.row for cell in cells))
    end, stub = max(cell.row for cell in shorter), longer[0].column
    amounts = {cell.row for cell in longer if cell.row > end and patterns.is_amount(cell.text)}
    labels = [cell.text for cell in longer if cell.row in amounts and cell.column == stub]
    if any(patterns.is_sum(cell.text) for cell in shorter if cell.row == end):
        last = [cell.text for cell in longer if cell.row >= end and cell.column == stub]
        return bool(labels) or any(map(patterns.is_sum, last))
    return bool(labels) and not any(map(patterns.is_sum, labels))


def _is_headed(cells: list[Cell]) -> bool:
    return not any(patterns.is_amount(cell.text) for cell in cells if cell.row == 0)
