"""Recognise the grids that charts, diagrams and photos make."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise, takewhile
from statistics import fmean, median_low

from analysis.tables import Cell, Table
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.tables.filters.forms import is_blank_grid
from analysis.tables.filters.measures import (
    Texts,
    fill_of,
    filled_cells,
    has_ruled_rows,
)
from analysis.text import patterns
from ocr.page import Box, Word

_PLOTTED = re.compile(r"[-−+($€£]*(\d{1,3}(?:,?\d{3}){0,4}(?:\.\d+)?)[%)]?")


def is_chart(table: Table, columns: Texts) -> bool:
    """Whether a column counts down like an axis, beside scattered labels or another axis."""
    top = [cell.text for cell in table.cells if not cell.row]
    if table.rows == 2 and len(top) > 2 and len(set(top)) == 1:
        return True  # the two lines of the labels under its bars
    others = [column for column in columns if not _counts_down(column)]
    if len(others) == len(columns):
        return False
    if not table.header_rows and any(map(_is_axis_to_zero, columns)):
        return True
    scattered = all(len(column) < th.CHART_LABELS * table.rows for column in others)
    return scattered or fill_of(table) < th.DENSE_FILL


def labelled_bars(table: Table, shades: list[Box]) -> list[Box]:
    """The bars of a chart, if many of the table's numbers give the lengths of bars."""
    words = [word for cell in table.cells for word in cell.words]
    near = table.box.grown(th.MAX_PADDING)
    bars = [bar for bar in shades if min(near.x_overlap(bar), near.y_overlap(bar)) > 0]
    numbers = [(w.box, v) for w in words if (v := _plotted(w.text))] if bars else []
    if len(numbers) < th.MIN_BARS or len(bars) * len(numbers) > th.MAX_BAR_PAIRS:
        return []
    turned = [(_transposed(box), value) for box, value in numbers]
    upright = list(map(_transposed, _to_scale(map(_transposed, bars), turned)))
    found = max(_to_scale(bars, numbers), upright, key=len)
    return found if len(found) >= max(th.MIN_BARS, th.BAR_NUMBERS * len(numbers)) else []


def _plotted(text: str) -> float:
    """The size of a number that may label a bar, or 0."""
    match = _PLOTTED.fullmatch(text)
    return float(match[1].replace(",", "")) if match else 0.0


def _transposed(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _to_scale(bars: Iterable[Box], numbers: list[tuple[Box, float]]) -> list[Box]:
    """The most horizontal bars of one thickness whose lengths are their numbers at one scale."""
    by_thickness: dict[int, dict[Box, float]] = defaultdict(dict)
    for bar in bars:
        level = ((b.x_overlap(bar), b, v) for b, v in numbers if bar.top < b.centre[1] < bar.bottom)
        if nearest := max(level, default=None):
            overlap, box, value = nearest
            if -overlap < th.BAR_LABEL_GAP * min(box.width, box.height):
                by_thickness[round(bar.height / th.SNAP)][bar] = value
    found: list[Box] = []
    for labelled in by_thickness.values():
        scale = median_low(bar.width / value for bar, value in labelled.items())
        fitting = [
            b for b, v in labelled.items() if abs(b.width / v - scale) < th.BAR_SCALE * scale
        ]
        # The shaded cells of a table have few lengths, and its numbers may be close too.
        lengths = {round(bar.width / th.SNAP) for bar in fitting}
        are_varied = len(lengths) > 2 and max(lengths) > th.BAR_SPREAD * min(lengths)
        if are_varied and 2 * len(fitting) > len(labelled):
            found = max(found, fitting, key=len)
    return found


def _counts_down(texts: list[str]) -> bool:
    """Whether the numbers fall in even steps. OCR may miss some where grid lines cross them."""
    ticks = [_whole_number(text) for text in texts if patterns.is_amount(text)]
    steps = [above - below for above, below in pairwise(ticks)]
    return any(
        count >= th.EVEN_TICKS * len(ticks)
        or (step % 5 == 0 and all(s > 0 and s % step == 0 for s in steps))
        for step, count in Counter(steps).items()
        if step > 0 and count >= 2 and 2 * sum(tick % step == 0 for tick in ticks) > len(ticks)
    )


def _is_axis_to_zero(texts: list[str]) -> bool:
    """Whether its first four numbers or more fall evenly to zero, and are no mere count."""
    ticks = [_whole_number(text) for text in takewhile(patterns.is_amount, texts)]
    steps = ticks.index(0) if 0 in ticks else 0
    if steps < 3 or texts[steps - 1] in ("1", "1.0"):
        return False
    return ticks[:steps] == [ticks[steps - 1] * n for n in range(steps, 0, -1)]


def _whole_number(text: str) -> int:
    digits = int("".join(filter(str.isdecimal, text))[:15] or 0)
    return -digits if text[0] in "-–−" else digits


def is_graph_paper(table: Table, filled: list[Cell]) -> bool:
    """A chart's grid lines and bars make many rows or columns in which no text starts."""
    rows, columns = {cell.row for cell in filled}, {cell.column for cell in filled}
    return len(rows) <= (max(rows) + 1) / 2 or len(columns) < th.MIN_USED_COLUMNS * table.columns


def are_strokes(filled: list[Cell]) -> bool:
    """On a scan, the pieces of grid line between a chart's bars are read as dashes."""
    scanned = [cell for cell in filled if cell.words and cell.words[0].scanned]
    return 2 * sum(not cell.text.strip("-–—_ ") for cell in scanned) > len(filled)


def is_noise(filled: list[Cell]) -> bool:
    """The strokes and ticks of a drawing, read as stray letters and dots."""
    words = [word for cell in filled for word in cell.words]
    short = [word for word in words if word.scanned and len(word.text) < 3]
    stray = sum(word.confidence < th.NOISE_CONFIDENCE or word.text == "." for word in short)
    return stray > th.MAX_NOISE * len(words)


def has_caption_beside(figures: list[Box], filled: list[Cell]) -> bool:
    """Whether one column was read from a picture, and another is the page's own text beside it."""
    columns: dict[int, list[Word]] = defaultdict(list)
    for cell in filled:
        columns[cell.column] += cell.words
    texts = [words for words in columns.values() if words]
    return any(all(word.scanned for word in words) for words in texts) and any(
        not any(w.scanned or any(f.contains(w.box.centre) for f in figures) for w in words)
        for words in texts
    )


def is_patchwork(candidate: Candidate) -> bool:
    """The boxes of a diagram or of a page's design make a grid too, but not rows that repeat."""
    table = candidate.table
    body = [cell for cell in filled_cells(table) if not cell.header]
    if not body or sum(patterns.is_value(c.text) or bool(c.marks) for c in body) > len(body) / 4:
        return False
    if has_ruled_rows(candidate) and table.header_rows and not any(cell.column for cell in body):
        return False  # a plan to fill in, or to shade
    answers = [cell.text for cell in body if cell.column]
    if len(set(answers)) < th.MAX_MATRIX_TEXTS * len(answers):
        return False  # a matrix of answers such as yes and no
    rows: dict[int, set[int]] = defaultdict(lambda: {0})  # a label may stand for several rows
    for cell in body:
        rows[cell.row].add(cell.column)
    is_prose = fmean(len(cell.words) for cell in body) > th.MAX_SECTION_WORDS
    if is_prose and candidate.frame and table.columns == 2 and not has_ruled_rows(candidate):
        return True  # the frame holds the page's columns
    if candidate.frame and not candidate.has_sure_header and _are_panels(body):
        return True
    if table.header_rows > max(len(rows), 1):
        return True
    paragraphs = sum(c.column_span > 1 and len(c.words) > th.MAX_SECTION_WORDS for c in body)
    if paragraphs > len(rows) / 4:
        return True
    used = len(set().union(*rows.values())) if candidate.has_header else table.columns
    full = sum(len(cells) > th.REGULAR_ROW * used for cells in rows.values())
    return 2 * full < len(rows) + (not candidate.has_header) and not candidate.has_sure_header


def _are_panels(body: list[Cell]) -> bool:
    """Whether the boxes are of uneven sizes, and those at the left too long to label rows."""
    stub = [len(cell.words) for cell in body if not cell.column] or [0]
    return fmean(stub) > th.MAX_PANEL_STUB and any(c.row_span * c.column_span > 1 for c in body)


def clutter(candidate: Candidate, ends: list[tuple[float, float]]) -> float:
    """The loose ends of rules in and around it, as a share of the most that a table may have."""
    inside = list(filter(candidate.box.grown(th.CLUTTER_REACH).contains, ends))
    if not inside:
        return 0
    # Ends that are in line count once in that direction.
    places = sum(len({round(end[axis] / th.JOIN_TOLERANCE) for end in inside}) for axis in (0, 1))
    table, filled = candidate.table, filled_cells(candidate.table)
    body = [cell for cell in table.cells if not cell.header]
    if (
        candidate.has_sure_header
        and len(body) > 2
        and all(patterns.is_amount(c.text) for c in body)
    ):
        return 0  # neither a diagram nor a form's boxes are amounts alone under their headings
    merged = sum(c.row_span * c.column_span > 1 for c in table.cells if not c.header)
    is_plain = not candidate.misfits and merged <= th.MAX_CROSSING * len(table.cells)
    has_money = any(
        c.text[0] in patterns.CURRENCY_SIGNS and patterns.is_price(c.text) for c in filled
    )
    is_clear = has_money or is_blank_grid(candidate) or (is_plain and candidate.has_sure_header)
    most = th.MAX_HEADED_CLUTTER if is_clear else th.MAX_CLUTTER
    is_scanned = candidate.lines[0].phrases[0].words[0].scanned
    return places / (most * len(filled) * (th.SCAN_CLUTTER if is_scanned else 1))
