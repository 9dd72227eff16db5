"""Lay a grid over a table's text, from its rules where it has them and its spacing elsewhere."""

from itertools import pairwise
from typing import NamedTuple

from analysis.geometry import slot
from analysis.tables import columns, headers
from analysis.tables.frames import Frame
from analysis.tables.phrases import Strip, box_around, phrases_of
from analysis.tables.rows import Row, find_rows
from analysis.tables.rulings import Drawing, Rulings

MARGIN = 2.0  # points around the text of a table without a border
LONG_RULE = 0.5  # of the table's width; shorter ones underline a heading or a sum


class Grid(NamedTuple):
    xs: list[float]
    ys: list[float]
    rows: list[Row]
    header_rows: int
    drawn_xs: set[float]  # those of xs and ys that are ruled, at least in part
    drawn_ys: set[float]


def grid_in_frame(frame: Frame, drawing: Drawing) -> Grid:
    xs = sorted(frame.xs + columns.find_hidden_dividers(frame.strips, frame.xs))
    return _with_rows(frame, xs, drawing.level)


def grid_over_text(strips: list[Strip], drawing: Drawing) -> Grid:
    left, top, right, bottom = box_around(phrases_of(strips)).grown(MARGIN)
    ys = [top]
    for above, below in pairwise(strips):
        rulings = drawing.level.between(above.middle, below.middle)
        lengths = [ruling.length_within(left, right) for ruling in rulings]
        if any(start < left + 2 * above.size < end for _, start, end in rulings):
            parts_rows = sum(lengths) > LONG_RULE * (right - left)
        else:  # it may skip a label that spans rows, but in the header it underlines a heading
            parts_rows = len(ys) > 1 and max(lengths, default=0) > LONG_RULE * (right - left)
        if parts_rows:
            ys.append(rulings[0].at)
    frame = Frame([left, right], [*ys, bottom], strips)
    return _with_rows(frame, [left, *columns.find_dividers(strips), right], drawing.level)


def _with_rows(frame: Frame, xs: list[float], level: Rulings) -> Grid:
    columns.place(frame.strips, xs)
    bands: list[list[Strip]] = [[] for _ in frame.ys[1:]]
    for strip in frame.strips:
        bands[slot(frame.ys, strip.middle)].append(strip)
    header = frame.strips[: headers.count_header_strips(bands)]
    if len(xs) > len(frame.xs):
        headers.widen_headings(header, xs, level)
    in_header = set(header)
    heads = [[strip for strip in band if strip in in_header] for band in bands]
    bodies = [[strip for strip in band if strip not in in_header] for band in bands]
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
