"""Lay a grid over a table's text, from its rules where it has them and its spacing elsewhere."""

from itertools import pairwise
from typing import NamedTuple

from analysis.tables import columns, headers
from analysis.tables import thresholds as th
from analysis.tables.frames import TableFrame
from analysis.tables.phrases import TextLine, box_around, phrases_of
from analysis.tables.rows import Row, find_rows
from analysis.tables.rulings import Drawing, Ruling, Rulings, bridged
from analysis.text import patterns
from analysis.text.geometry import slot


class Grid(NamedTuple):
    xs: list[float]
    ys: list[float]
    rows: list[Row]
    header_rows: int
    drawn_xs: set[float]  # those of xs and ys that are ruled, at least in part
    drawn_ys: set[float]

    @property
    def has_ruled_rows(self) -> bool:
        """Whether most of the dividers between its rows are drawn."""
        inner = self.ys[1:-1]
        return 2 * len(self.drawn_ys.intersection(inner)) > len(inner)

    def is_ruled_off(self, drawing: Drawing) -> bool:
        """Whether a rule runs across the grid, or each column has one beside or under its head."""
        horizontal, vertical = drawing
        if 0 < self.header_rows < len(self.rows) and all(self.rows[: self.header_rows + 1]):
            head, row = self.rows[self.header_rows - 1][-1], self.rows[self.header_rows][0]
            rules = horizontal.between(head.middle, row.middle)
            under = (
                any(rule.start < p.left + 2 and p.right - 2 < rule.end for rule in rules)
                for p in head.phrases
            )
            if len(head.phrases) == len(self.xs) - 1 > 1 and all(under):
                return True
        inner = vertical.between(self.xs[0] + th.MAX_PADDING, self.xs[-1] - th.MAX_PADDING)
        top, bottom = self.ys[0] + th.MAX_PADDING, self.ys[-1] - th.MAX_PADDING
        dividers = sum(rule.start < top and bottom < rule.end for rule in inner)
        return len(self.drawn_ys) > 2 or dividers == len(self.xs) - 2 > 1


def grid_in_frame(frame: TableFrame, drawing: Drawing, header_lines: int | None = None) -> Grid:
    xs = columns.without_spacers(frame.lines, frame.xs)
    frame = frame._replace(xs=xs, ys=_without_spacer_rows(frame))
    xs = sorted(frame.xs + columns.find_unruled_dividers(frame.lines, frame.xs))
    return _with_rows(frame, xs, drawing, header_lines)


def _without_spacer_rows(frame: TableFrame) -> list[float]:
    """Drop the empty bands between rows that are too low for any text."""
    filled = {slot(frame.ys, line.middle) for line in frame.lines}
    size = min(line.size for line in frame.lines)
    inner = list(enumerate(pairwise(frame.ys)))[1:-1]
    spacers = {top for n, (top, bottom) in inner if n not in filled and bottom - top < size}
    return [y for y in frame.ys if y not in spacers]


def grid_over_text(
    lines: list[TextLine], drawing: Drawing, header_lines: int | None = None
) -> Grid:
    left, top, right, bottom = box_around(phrases_of(lines)).grown(th.TEXT_MARGIN)
    columns.cut_at_tab_stops(lines)
    ys = [top]
    for above, below in pairwise(lines):
        rulings = drawing.horizontal.between(above.middle, below.middle)
        rulings = [ruling for ruling in rulings if not _underlines(ruling, above)]
        lengths = [ruling.length_within(left, right) for ruling in rulings]
        if any(start < left + 2 * above.size < end for _, start, end in rulings):
            divides_rows = sum(lengths) > th.LONG_RULE * (right - left)
        else:  # a rule may skip a label that spans rows, but in the header it is only an underline
            longest = max((each.length_within(left, right) for each in bridged(rulings)), default=0)
            divides_rows = len(ys) > 1 and longest > th.LONG_RULE * (right - left)
        if divides_rows and not (len(ys) > 1 and _wraps(above, below)):
            ys.append(rulings[0].at)
    frame = TableFrame([left, right], [*ys, bottom], lines)
    xs = _with_ruled_dividers([left, *columns.find_dividers(lines), right], lines, drawing.vertical)
    return _with_rows(frame, xs, drawing, header_lines)


def _with_ruled_dividers(xs: list[float], lines: list[TextLine], vertical: Rulings) -> list[float]:
    """Add the rules that run past most lines, and have text of one column on both sides."""
    for x, top, bottom in vertical.between(xs[0], xs[-1]):
        beside = [line for line in lines if top < line.middle < bottom]
        if 2 * len(beside) > len(lines):
            column = slot(xs, x)
            own = [p for p in phrases_of(beside) if xs[column] < p.centre < xs[column + 1]]
            before, after = sum(p.right < x for p in own), sum(p.left > x for p in own)
            if min(before, after) > 1 and before + after == len(own):
                xs = sorted([*xs, x])
    return xs


def _wraps(above: TextLine, below: TextLine) -> bool:
    """Whether a label goes on in the line of its amounts, as it may across a shaded stripe."""
    (label, *others), (rest, *values) = above.phrases, below.phrases
    if others or not values or len(label.words) < th.WORDY_CELL or label.text[-1] in ":.":
        return False
    goes_on = patterns.starts_lower(rest.text)
    is_under = abs(rest.left - label.left) < th.STRAY_DISTANCE * label.size
    return goes_on and is_under and all(patterns.is_value(value.text) for value in values)


def _underlines(ruling: Ruling, line: TextLine) -> bool:
    """Whether it only underlines a long text, such as a link."""
    return any(
        len(phrase.words) > th.WORDY_CELL
        and ruling.at < phrase.bottom + 1
        and max(abs(ruling.start - phrase.left), abs(ruling.end - phrase.right)) < phrase.size / 2
        for phrase in line.phrases
    )


def _with_rows(
    frame: TableFrame, xs: list[float], drawing: Drawing, header_lines: int | None
) -> Grid:
    columns.place(frame.lines, xs)
    bands: list[list[TextLine]] = [[] for _ in frame.ys[1:]]
    for line in frame.lines:
        bands[slot(frame.ys, line.middle)].append(line)
    header = frame.lines[: header_lines or headers.count_header_lines(bands)]
    is_divided = not header or drawing.vertical.cross(xs[1], xs[-2], header[0].middle)
    if len(xs) > len(frame.xs) or not is_divided:
        if 0 < len(header) < len(frame.lines):
            headers.split_lowest_headings(header, frame.lines[len(header)], xs)
        headers.widen_headings(header, xs, drawing.horizontal)
    in_header = set(header)
    heads = [[line for line in band if line in in_header] for band in bands]
    bodies = [[line for line in band if line not in in_header] for band in bands]
    body_rows = iter(find_rows([body for body in bodies if body]))
    ys = frame.ys[:1]
    rows: list[Row] = []
    header_rows = 0
    for head, body, bottom in zip(heads, bodies, frame.ys[1:], strict=True):
        in_band = headers.header_rows(head)
        if in_band:
            header_rows = len(rows) + len(in_band)
        in_band += next(body_rows) if body else []
        ys += [(above[-1].middle + below[0].middle) / 2 for above, below in pairwise(in_band)]
        ys.append(bottom)
        rows += in_band or [[]]
    return Grid(xs, ys, rows, header_rows, set(frame.xs), set(frame.ys))
