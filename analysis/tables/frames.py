"""Find where lines that meet draw a table."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from analysis import wording
from analysis.geometry import slot
from analysis.tables.phrases import Phrase, Strip, phrases_of, to_strips
from analysis.tables.rulings import REACH, Drawing, Ruling, Rulings
from ocr.page import Box

HEADER_REACH = 1.4  # ems from a frame up to the middle of headings outside it
NARROWEST_CELL = 5.5  # points; lines any closer are a double rule


class Frame(NamedTuple):
    """Where a table's lines lie, the outer edges included whether or not they are drawn."""

    xs: list[float]
    ys: list[float]
    strips: list[Strip]

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])


class _Band(NamedTuple):
    top: float
    bottom: float
    dividers: set[float]  # the plumb lines that part it
    strips: list[Strip]

    @property
    def has_columns(self) -> bool:
        if self.dividers:
            return True
        parted = [strip for strip in self.strips if len(strip.phrases) > 1]
        if not parted or wording.is_caption_or_note(self.strips[0].text):
            return False
        has_values = any(wording.is_value(strip.phrases[-1].text) for strip in parted)
        return has_values or len(parted) * 2 > len(self.strips)


def find_frames(drawing: Drawing, phrases: list[Phrase]) -> Iterator[Frame]:
    """Smallest first, so that a table comes before the border that surrounds it."""
    by_height = sorted(phrases, key=lambda phrase: phrase.middle)
    middles = [phrase.middle for phrase in by_height]

    def within(box: Box) -> list[Phrase]:
        nearby = by_height[bisect_left(middles, box.top) : bisect_left(middles, box.bottom)]
        return [phrase for phrase in nearby if box.left <= phrase.centre <= box.right]

    for level, plumb in sorted(_meshes(drawing), key=lambda mesh: _extent(*mesh).area):
        box = _extent(level, plumb)
        for bands in _sections(_bands(box, level, plumb, within(box), drawing.plumb)):
            dividers = {x for band in bands for x in band.dividers}
            strips = [strip for band in bands for strip in band.strips]
            if dividers and strips and len(bands) > 1:
                ys = [bands[0].top, *(band.bottom for band in bands)]
                frame = Frame(_distinct(box.left, box.right, dividers), ys, strips)
                above = Box(box.left, ys[0] - HEADER_REACH * strips[0].size, box.right, ys[0])
                yield _with_open_header(frame, within(above), drawing.plumb)


def _with_open_header(frame: Frame, above: list[Phrase], plumb: Rulings) -> Frame:
    """Add headings that stand just over the lines, as they do on a dark band."""
    if not above:
        return frame
    header = to_strips(above, plumb)[-1]
    columns = {bisect_right(frame.xs, phrase.left + 1) for phrase in header.phrases}
    fits = len(columns) == len(header.phrases) >= max(2, len(frame.xs) - 2) and not any(
        phrase.left + 1 < x < phrase.right - 1 for phrase in header.phrases for x in frame.xs
    )
    in_other_frame = plumb.cross(frame.xs[0] + REACH, frame.xs[-1] - REACH, header.middle)
    if not fits or in_other_frame or ":" in header.text or _is_own_header(frame.strips[0], header):
        return frame
    return Frame(frame.xs, [header.top - 1, *frame.ys], [header, *frame.strips])


def _is_own_header(first: Strip, above: Strip) -> bool:
    return first.bold and not above.bold


def _meshes(drawing: Drawing) -> Iterator[tuple[list[Ruling], list[Ruling]]]:
    """Each set of level and plumb lines that touch, directly or through others."""
    meeting: dict[Ruling, list[Ruling]] = {}  # the level lines on each plumb one
    met_by: dict[Ruling, list[Ruling]] = defaultdict(list)
    for plumb in drawing.plumb.all:
        nearby = drawing.level.between(plumb.start - REACH, plumb.end + REACH)
        meeting[plumb] = [
            each for each in nearby if each.start - REACH <= plumb.at <= each.end + REACH
        ]
        for level in meeting[plumb]:
            met_by[level].append(plumb)
    while meeting:
        plumbs, levels = [next(iter(meeting))], []
        for plumb in plumbs:  # grows as the search goes
            for level in meeting.pop(plumb, ()):
                if level in met_by:
                    levels.append(level)
                    plumbs += met_by.pop(level)
        if levels:
            yield levels, list(set(plumbs))


def _extent(level: list[Ruling], plumb: list[Ruling]) -> Box:
    return Box.around(
        [Box(start, at, end, at) for at, start, end in level]
        + [Box(at, start, at, end) for at, start, end in plumb]
    )


def _distinct(low: float, high: float, positions: set[float]) -> list[float]:
    kept = [low]
    for position in sorted(positions):
        if position - kept[-1] >= NARROWEST_CELL and high - position >= NARROWEST_CELL:
            kept.append(position)
    return [*kept, high]


def _bands(
    box: Box, level: list[Ruling], plumb: list[Ruling], phrases: list[Phrase], all_plumb: Rulings
) -> list[_Band]:
    ys = _distinct(box.top, box.bottom, {ruling.at for ruling in level})
    held: list[list[Phrase]] = [[] for _ in ys[1:]]
    for phrase in phrases:
        held[slot(ys, phrase.middle)].append(phrase)
    inner = [r for r in plumb if box.left + NARROWEST_CELL < r.at < box.right - NARROWEST_CELL]
    middles = [(top + bottom) / 2 for top, bottom in pairwise(ys)]
    dividers: list[set[float]] = [set() for _ in middles]
    for at, start, end in inner:
        for index in range(bisect_left(middles, start), bisect_right(middles, end)):
            dividers[index].add(at)
    return [
        _Band(top, bottom, parting, to_strips(inside, all_plumb))
        for (top, bottom), parting, inside in zip(pairwise(ys), dividers, held, strict=True)
    ]


def _sections(bands: list[_Band]) -> Iterator[list[_Band]]:
    """Runs of bands with the same columns. One border may also hold titles, notes and forms."""
    section: list[_Band] = []
    undivided: list[_Band] = []  # since the section's last band; headings, if the section resumes
    dividers: set[float] = set()
    for band in bands:
        if not band.has_columns:
            undivided.append(band)
            continue
        if section and _resumes(band, dividers, undivided):
            section += undivided
        else:
            yield section
            section, dividers = [], set()
        section.append(band)
        dividers |= band.dividers
        undivided = []
    yield section


def _resumes(band: _Band, dividers: set[float], undivided: list[_Band]) -> bool:
    if len(undivided) > 3 or any(len(between.strips) > 2 for between in undivided):
        return False
    if not band.dividers or not dividers:
        phrases = phrases_of(band.strips)
        crossed = sum(any(p.left < x < p.right for p in phrases) for x in dividers)
        return crossed * 2 <= len(dividers) and bool(dividers or not undivided)
    shared = len(band.dividers & dividers)
    if shared == len(band.dividers):
        return True
    return not undivided and shared * 2 > min(len(band.dividers), len(dividers))
