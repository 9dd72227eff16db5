"""Running heads, footers and page numbers."""

import re

from analysis.layout.model import Kind, Region, SetLine
from analysis.words import runs
from ocr.page import Line, Page

# Shares of the page's height. Further in than the margin, small type or a page number must tell.
MARGIN = 0.065
OUTSKIRTS = 0.14
MOST_ROWS = 3
LARGER, SMALLER = 1.15, 0.92  # than the body text
_PAGE_NUMBER = re.compile(
    r"[-–—\[(]? ?((page|seite|p\.|s\.) ?)?(\d{1,3}|(?<=[e.] )\d{4}|[ivx]{1,6})"
    r"( ?(/|of|sur|de|von) ?\d{1,4})? ?[-–—\])]?",
    re.IGNORECASE,
)


def lift_margins(
    page: Page, lines: list[SetLine], body: float
) -> tuple[list[Region], list[SetLine], list[Region]]:
    """What stands in the top margin, the other lines, and what stands in the bottom margin."""
    level = [line for line in lines if not line.words[0].turn]
    from_top = [(line.box.top, line.box.bottom, line) for line in level]
    from_bottom = [
        (page.height - line.box.bottom, page.height - line.box.top, line) for line in level
    ]
    head = _outermost(from_top, page.height, body)
    foot = _outermost(from_bottom, page.height, body)
    return (
        [region for line in lines if line in head for region in _regions(line, Kind.HEADER)],
        [line for line in lines if line not in head and line not in foot],
        [region for line in lines if line in foot for region in _regions(line, Kind.FOOTER)],
    )


def _outermost(
    depths: list[tuple[float, float, SetLine]], height: float, body: float
) -> set[SetLine]:
    """The few lines nearest to an edge, if they are set apart and look the part."""
    group: set[SetLine] = set()
    start = reach = 0.0
    for near, far, line in sorted(depths, key=lambda depth: depth[0]):
        if group and near - reach > 0.8 * body:
            break
        start = start if group else near
        group.add(line)
        reach = max(reach, far)
        if reach > OUTSKIRTS * height or reach - start > MOST_ROWS * 1.4 * body:
            return set()
    if len(group) == len(depths) or any(line.size > LARGER * body for line in group):
        return set()
    small = all(line.size < SMALLER * body for line in group)
    numbered = any(map(_is_numbered, group)) and reach - start < 2 * body
    in_margin = reach < MARGIN * height and not all(line.bold for line in group)
    return group if small or numbered or in_margin else set()


def _is_numbered(line: SetLine) -> bool:
    parts = list(runs(Line(line.words)))
    return any(_PAGE_NUMBER.fullmatch(part.text) for part in (parts[0], parts[-1]))


def _regions(line: SetLine, kind: Kind) -> list[Region]:
    return [
        Region.of(
            Kind.PAGE_NUMBER if _PAGE_NUMBER.fullmatch(run.text) else kind, [SetLine.of(run.words)]
        )
        for run in runs(Line(line.words))
    ]
