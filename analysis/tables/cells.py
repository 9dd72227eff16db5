"""Merge the slots of a grid into cells, where a rule is missing or text runs across."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from analysis.tables import Cell, Table
from analysis.tables import thresholds as th
from analysis.tables.grid import Grid
from analysis.tables.phrases import MarkWord, Phrase, phrases_of
from analysis.tables.rulings import Drawing
from analysis.text import patterns
from analysis.text.geometry import slot, split_runs
from ocr.direction import RIGHT_TO_LEFT
from ocr.page import Box, Page


@dataclass(slots=True, eq=False)
class CellSpan:
    """A cell before it is built. Its ranges of rows and columns include both ends."""

    top: int
    bottom: int
    first: int
    last: int
    phrases: list[Phrase]


def find_spans(grid: Grid, drawing: Drawing) -> list[CellSpan]:
    """Spans that cover the grid once, row by row."""
    ruled = [_ruled_dividers(grid, row, drawing) for row in range(len(grid.rows))]
    # A missing divider merges cells only in columns where most rows have one.
    separated = sum(map(bool, ruled))
    counts = Counter(column for dividers in ruled for column in dividers)
    usual = {column for column, count in counts.items() if 2 * count >= separated}
    # That is also so where a heading's divider runs on through some rows of the body.
    in_header, in_body = (
        set().union(*part) for part in (ruled[: grid.header_rows], ruled[grid.header_rows :])
    )
    stacks: list[list[CellSpan]] = []
    above: dict[tuple[int, int], list[CellSpan]] = {}
    for row, dividers in enumerate(ruled):
        optional = usual.union(*ruled[: grid.header_rows + 1]) if row < grid.header_rows else usual
        optional = optional | (in_header & in_body) if dividers else optional
        if row < grid.header_rows and not dividers and _heads_only_values(grid, row):
            optional = set()
        reached = {}
        for span in _spans_in_row(grid, row, dividers, optional):
            stack = above.get((span.first, span.last))
            if stack is None or not _is_open_above(span, grid, drawing):
                stacks.append(stack := [])
            stack.append(span)
            reached[span.first, span.last] = stack
        above = reached
    spans = [span for stack in stacks for span in _merged(stack, grid)]
    edges = [row for row, y in enumerate(grid.ys) if y in grid.drawn_ys]
    bands: dict[range, list[CellSpan]] = defaultdict(list)
    for span in spans:
        band = slot(edges, span.top)
        bands[range(edges[band], edges[band + 1])].append(span)
    spans = []
    for rows, inside in bands.items():
        if (
            rows.start >= grid.header_rows
            and len(edges) > 2
            and all(s.top == s.bottom for s in inside)
        ):
            inside = (
                _group_labels(inside, rows, grid) if rows[1:] else _section_heading(inside, grid)
            )
        spans += inside
    return sorted(spans, key=lambda span: (span.top, span.first))


def _heads_only_values(grid: Grid, row: int) -> bool:
    """Whether all the row's text is over the second of two columns, unlike a title."""
    return len(grid.xs) == 3 and all(phrase.first for phrase in phrases_of(grid.rows[row]))


def _section_heading(spans: list[CellSpan], grid: Grid) -> list[CellSpan]:
    """The spans of a row between two rules, made one if its only text is centred or bold."""
    phrases = [phrase for span in spans for phrase in span.phrases]
    is_whole = sum(span.last - span.first + 1 for span in spans) == len(grid.xs) - 1
    if len(phrases) != 1 or len(grid.drawn_xs) > 2 or not is_whole:
        return spans
    offset = abs(phrases[0].centre - (grid.xs[0] + grid.xs[-1]) / 2)
    stands_out = phrases[0].first == 0 and phrases[0].bold
    if not (stands_out or offset < th.CENTRED_LABEL * phrases[0].size) or patterns.is_value(
        phrases[0].text
    ):
        return spans
    return [CellSpan(spans[0].top, spans[0].top, 0, len(grid.xs) - 2, phrases)]


def _group_labels(spans: list[CellSpan], rows: range, grid: Grid) -> list[CellSpan]:
    """The spans of the rows between two rules, where a label centred on them covers them all."""
    middle = (grid.ys[rows.start] + grid.ys[rows.stop]) / 2
    filled_in = Counter(span.first for span in spans if span.phrases)
    if sum(count == len(rows) for count in filled_in.values()) < len(filled_in) / 2:
        return spans  # rows of different kinds are no group
    for column in range(len(grid.xs) - 2):
        parts = [span for span in spans if span.first == span.last == column]
        filled = [span.phrases for span in parts if span.phrases]
        if len(filled) != 1 or len(parts) != len(rows):
            break
        (phrases,) = filled
        offset = abs((phrases[0].middle + phrases[-1].middle) / 2 - middle)
        pitch = (grid.ys[rows.stop] - grid.ys[rows.start]) / len(rows)
        if offset > pitch * (th.CENTRED_LABEL if len(rows) > 3 else th.CENTRED_LABEL / 2):
            break
        spans = [span for span in spans if span not in parts]
        spans.append(CellSpan(rows[0], rows[-1], column, column, phrases))
    return spans


def _ruled_dividers(grid: Grid, row: int, drawing: Drawing) -> set[int]:
    """The columns that have a line at their left in this row."""
    middle = (grid.ys[row] + grid.ys[row + 1]) / 2
    drawn = ((column, x) for column, x in enumerate(grid.xs[1:-1], 1) if x in grid.drawn_xs)
    return {
        column for column, x in drawn if drawing.vertical.cross(x - 0.1, x + th.MIN_CELL, middle)
    }


def _spans_in_row(grid: Grid, row: int, ruled: set[int], optional: set[int]) -> Iterator[CellSpan]:
    count = len(grid.xs) - 1
    phrases = phrases_of(grid.rows[row])
    crossed = {c for phrase in phrases for c in range(phrase.first + 1, phrase.last + 1)} - ruled
    # A long name may run on under the amount of its row, which keeps its own cell.
    amounts = [p.first for p in phrases if p.first == p.last and patterns.is_amount(p.text)]
    crossed -= set(amounts) if row >= grid.header_rows else set()
    edges = [column for column in range(count + 1) if column not in crossed]
    spans = [CellSpan(row, row, first, end - 1, []) for first, end in pairwise(edges)]
    span_at = [span for span in spans for _ in range(span.first, span.last + 1)]
    for phrase in phrases:
        home = _home_column(phrase, grid.xs)
        span_at[phrase.first if home in amounts else home].phrases.append(phrase)
    if (
        len(phrases) == 1
        and phrases[0].first == 0 < phrases[0].last
        and not ruled
        and row >= grid.header_rows
    ):
        yield CellSpan(row, row, 0, count - 1, phrases)  # the heading of a section
        return
    for run in split_runs(spans, lambda _, span: span.first in ruled or span.first not in optional):
        yield from _side_by_side(run)


def _home_column(phrase: Phrase, xs: list[float]) -> int:
    columns = range(phrase.first, phrase.last)
    return next((column for column in columns if phrase.centre < xs[column + 1]), phrase.last)


def _side_by_side(run: list[CellSpan]) -> list[CellSpan]:
    """Slots with no rule between them are one cell, unless several have text of their own."""
    filled = [span for span in run if span.phrases]
    joints = ((left.phrases[-1], right.phrases[0]) for left, right in pairwise(filled))
    if len(run) == 1 or not all(_are_one_text(*joint) for joint in joints):
        return run
    phrases = [phrase for span in filled for phrase in span.phrases]
    return [CellSpan(run[0].top, run[0].bottom, run[0].first, run[-1].last, phrases)]


def _are_one_text(left: Phrase, right: Phrase) -> bool:
    is_level = abs(left.middle - right.middle) < th.SAME_HEIGHT * left.size
    is_close = right.left - left.right < th.MIN_GUTTER * left.size
    return is_level and is_close and not patterns.is_value(right.text)


def _is_open_above(span: CellSpan, grid: Grid, drawing: Drawing) -> bool:
    y = grid.ys[span.top]
    if y not in grid.drawn_ys:
        return span.top < grid.header_rows or _carries_on_label(span, grid)
    if len(grid.drawn_xs) == 2 and not (span.first == 0 and _has_sublabels(span.top, grid)):
        return False  # without vertical rules, a short rule may only mark a sum
    left, right = grid.xs[span.first], grid.xs[span.last + 1]
    rulings = drawing.horizontal.between(y - 0.1, y + th.MIN_CELL)
    drawn = sum(ruling.length_within(left, right) for ruling in rulings)
    return drawn < (right - left) / 2


def _has_sublabels(row: int, grid: Grid) -> bool:
    """Whether this row and the one above are named in the second column."""
    return row < grid.header_rows or all(
        any(phrase.first == 1 and not patterns.is_value(phrase.text) for phrase in phrases_of(each))
        for each in grid.rows[row - 1 : row + 1]
    )


def _carries_on_label(span: CellSpan, grid: Grid) -> bool:
    """Whether a label that stands for several unruled rows reaches down into this one."""
    above = grid.rows[span.top - 1]
    if span.last > 0 or span.top <= grid.header_rows or not above:
        return False
    label = above[-1].phrases[0]
    if label.last > 0:
        return False
    if not span.phrases:  # it is centred on the two rows
        return len(above) > 1 and len(above[-1].phrases) == 1 and above[0].phrases[0].first > 0
    # Lower case does not continue a label if all rows have it, or in a word like "iPhone".
    beside = above[-1].phrases[1:]
    continues = label.text[0].isupper() and span.phrases[0].text.islower()
    continues = continues and not patterns.has_digit(span.phrases[0].words[0].text)
    return continues and len(beside) > 1 and not patterns.is_value(beside[0].text)


def _merged(stack: list[CellSpan], grid: Grid) -> list[CellSpan]:
    if len(stack) == 1 or _are_separate_entries(stack, grid):
        return stack
    phrases = [phrase for span in stack for phrase in span.phrases]
    return [CellSpan(stack[0].top, stack[-1].bottom, stack[0].first, stack[0].last, phrases)]


def _are_separate_entries(stack: list[CellSpan], grid: Grid) -> bool:
    """Whether slots with no rule between them still hold an entry for each row."""
    filled = [span for span in stack if span.phrases]
    if len(filled) < 2 or _is_one_heading(stack, grid):
        return False
    openings = [span.phrases[0] for span in filled]
    leaves_header = filled[0].top < grid.header_rows <= filled[-1].top
    if leaves_header or all(patterns.is_value(phrase.text) for phrase in openings):
        return True
    are_alike = len({phrase.words[0].text for phrase in openings}) == 1
    if not are_alike and any(patterns.starts_lower(phrase.text) for phrase in openings[1:]):
        return False
    joints = ((above.phrases[-1], below.phrases[0]) for above, below in pairwise(filled))
    if all(below.top - above.bottom > th.ENTRY_GAP * below.size for above, below in joints):
        return True
    return len(filled) == len(stack) and all(_is_aligned_with_row(span, grid) for span in filled)


def _is_one_heading(stack: list[CellSpan], grid: Grid) -> bool:
    if stack[-1].top < grid.header_rows:
        return True
    beside_last = phrases_of(grid.rows[stack[-1].top])
    has_amounts = any(patterns.is_amount(phrase.text) for phrase in beside_last)
    return stack[-1].top == grid.header_rows and not has_amounts


def _is_aligned_with_row(span: CellSpan, grid: Grid) -> bool:
    own = span.phrases[0]
    others = [phrase for phrase in phrases_of(grid.rows[span.top]) if phrase.first != own.first]
    level = {p.first for p in others if abs(p.middle - own.middle) < own.size * th.SAME_HEIGHT}
    # Two cells that wrap side by side are level with each other, but not with the row's numbers.
    missed = {p.first for p in others if patterns.is_amount(p.text)} - level
    return len(level) > len(missed) / 2


def build_table(page: Page, grid: Grid, drawing: Drawing) -> Table:
    spans = find_spans(grid, drawing)
    header_rows = _header_depth(spans, grid)
    cells = [_cell(span, grid, span.top < header_rows) for span in spans]
    _restore_logical_order(cells, page)
    if _rows_slip(grid):
        for cell in (cell for cell in cells if patterns.has_digit(cell.text)):
            cell.max_confidence = th.SLIPPED_CONFIDENCE
    box = Box(grid.xs[0], grid.ys[0], grid.xs[-1], grid.ys[-1])
    rows, columns = len(grid.ys) - 1, len(grid.xs) - 1
    return Table(page.number, box, rows, columns, cells, _confidence(cells, grid))


def _cell(span: CellSpan, grid: Grid, header: bool) -> Cell:
    words = [word for phrase in span.phrases for word in phrase.words]
    printed = [w for word in words for w in (word.typed if isinstance(word, MarkWord) else [word])]
    marks = [word.mark for word in words if isinstance(word, MarkWord)]
    xs, ys = grid.xs, grid.ys
    box = Box(xs[span.first], ys[span.top], xs[span.last + 1], ys[span.bottom + 1])
    rows, columns = span.bottom - span.top + 1, span.last - span.first + 1
    return Cell(span.top, span.first, rows, columns, box, printed, marks, header)


def _rows_slip(grid: Grid) -> bool:
    """Whether a scan's amounts often lie between two rows, as they do on folded or curled paper."""
    lines = [line for row in grid.rows for line in row]
    if not lines or not lines[0].phrases[0].words[0].scanned:
        return False
    numeric = [line for line in lines if any(patterns.is_amount(p.text) for p in line.phrases)]
    slipped = sum(b.middle - a.middle < th.INTERLEAVED * a.size for a, b in pairwise(numeric))
    return slipped > max(2, th.MAX_SLIPPED_ROWS * len(grid.rows))


def _header_depth(spans: list[CellSpan], grid: Grid) -> int:
    """Count the header's rows, including subheadings and rows that a heading spans."""
    depth = grid.header_rows
    while 0 < depth < len(grid.rows) - 1:
        lowest = [span for span in spans if span.top < depth <= span.bottom + 1]
        below = [span for span in spans if span.top == depth and span.phrases]
        reaches_down = any(span.bottom >= depth for span in lowest)
        has_subheadings = any(sum(o.first <= s.first <= o.last for s in below) > 1 for o in lowest)
        texts = _texts_in(spans, depth)
        is_data = any(patterns.is_amount(text) or patterns.is_nil(text) for text in texts)
        later = {span.phrases[0].text for span in spans if span.top > depth and span.phrases}
        is_data = is_data or 2 * sum(text in later for text in texts) > len(texts)
        are_units = len(texts) > 1 and all(map(patterns.is_unit, texts))
        are_units = are_units and not any(map(patterns.is_unit, _texts_in(spans, depth + 1)))
        if not (reaches_down or are_units or (has_subheadings and not is_data)):
            break
        depth += 1
    takes_all = any(span.top < depth and span.bottom == len(grid.rows) - 1 for span in spans)
    return 0 if takes_all else depth


def _texts_in(spans: list[CellSpan], row: int) -> list[str]:
    return [span.phrases[0].text for span in spans if span.top == row and span.phrases]


def _restore_logical_order(cells: list[Cell], page: Page) -> None:
    """Text that does not run from left to right keeps the order in which the page has it."""
    unusual = [c for c in cells if any(w.turn or RIGHT_TO_LEFT.match(w.text) for w in c.words)]
    unusual = [cell for cell in unusual if len(cell.words) > 1]
    if unusual:
        order = {id(word): index for index, word in enumerate(page.words)}
        for cell in unusual:
            cell.words.sort(key=lambda word: order[id(word)])


def _confidence(cells: list[Cell], grid: Grid) -> float:
    """Ruled dividers count as certain. Inferred ones count for more in a fuller grid."""
    drawn_columns = (len(grid.drawn_xs) - 1) / (len(grid.xs) - 1)
    drawn_rows = (len(grid.drawn_ys) - 1) / len(grid.rows)
    filled = fmean(bool(cell.words or cell.marks) for cell in cells)
    inferred = th.MIN_CONFIDENCE + th.FILL_CONFIDENCE * filled
    return round(inferred + (th.RULED_CONFIDENCE - inferred) * (drawn_columns + drawn_rows) / 2, 2)
