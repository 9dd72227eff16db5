"""Running heads, footers and page numbers."""

import re

from analysis.layout import thresholds as th
from analysis.layout.model import Kind, Region, StyledLine
from analysis.text.words import runs
from ocr.page import Line, Page

Lines = list[StyledLine]
Regions = list[Region]
Depth = tuple[float, float, StyledLine]  # how far a line starts and ends from the page's edge
_PAGE_NUMBER = re.compile(
    r"[-–—\[(]? ?((page|seite|p\.|s\.) ?)?(\d{1,3}|(?<=[e.] )\d{4}|[ivx]{1,6})"
    r"( ?(/|of|sur|de|von) ?\d{1,4})? ?[-–—\])]?",
    re.IGNORECASE,
)


def split_margins(page: Page, lines: Lines, body: float) -> tuple[Regions, Lines, Regions]:
    """Return the top margin's regions, the other lines, and the bottom margin's regions."""
    height = page.height
    horizontal = [line for line in lines if not line.words[0].turn]
    head = _outermost([(e.box.top, e.box.bottom, e) for e in horizontal], height, body)
    upwards = [(height - e.box.bottom, height - e.box.top, e) for e in horizontal]
    foot = _outermost(upwards, height, body)
    return (
        [region for line in lines if line in head for region in _regions(line, Kind.HEADER)],
        [line for line in lines if line not in head and line not in foot],
        [region for line in lines if line in foot for region in _regions(line, Kind.FOOTER)],
    )


def _outermost(depths: list[Depth], height: float, body: float) -> set[StyledLine]:
    """The lines nearest an edge, if they stand apart and are small, numbered or very near it."""
    group: set[StyledLine] = set()
    start = reach = 0.0
    for near, far, line in sorted(depths, key=lambda depth: depth[0]):
        if group and near - reach > th.MARGIN_GAP * body:
            break
        start = start if group else near
        group.add(line)
        reach = max(reach, far)
        too_tall = reach - start > th.MAX_MARGIN_ROWS * th.MARGIN_ROW_HEIGHT * body
        if too_tall or reach > th.MAX_MARGIN * height:
            return set()
    if len(group) == len(depths) or any(line.size > th.MAX_MARGIN_SIZE * body for line in group):
        return set()
    small = all(line.size < th.SMALL_MARGIN_SIZE * body for line in group)
    numbered = any(map(_is_numbered, group)) and reach - start < 2 * body
    in_margin = reach < th.MARGIN * height and not all(line.bold for line in group)
    return group if small or numbered or in_margin else set()


def _is_numbered(line: StyledLine) -> bool:
    parts = runs(Line(line.words))
    return any(_PAGE_NUMBER.fullmatch(part.text) for part in (parts[0], parts[-1]))


def _regions(line: StyledLine, kind: Kind) -> list[Region]:
    parts = [StyledLine.of(run.words) for run in runs(Line(line.words))]
    kinds = [Kind.PAGE_NUMBER if _PAGE_NUMBER.fullmatch(part.text) else kind for part in parts]
    return [Region.of(each, [part]) for each, part in zip(kinds, parts, strict=True)]
