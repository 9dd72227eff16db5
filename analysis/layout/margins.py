"""Running heads, footers, page numbers, and a printer's notes down the side of the page."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from analysis.layout import thresholds as th
from analysis.layout.model import Kind, Region, StyledLine, squeezed
from analysis.text.geometry import split_runs
from analysis.text.words import runs
from ocr.page import Box, Line, Page

Lines = list[StyledLine]
Regions = list[Region]
Depth = tuple[float, float, StyledLine]  # how far a line starts and ends from the page's edge
_PAGE_NUMBER = re.compile(
    r"[-–—\[(]? ?((page|seite|p\.|s\.) ?)?(\d{1,3}(-\d{1,3})?|(?<=[e.] )\d{4}|[ivx]{1,6})"
    r"( ?(/|of|sur|de|von) ?\d{1,4})? ?[-–—\])]?",
    re.IGNORECASE,
)
# A number that may count the pages: alone, after "page", or short and at either end of the text.
_COUNTER = re.compile(
    r"(?i)^\d{1,6}$|(?:(?<=page )|(?<=seite )|(?<=frm ))\d{1,5}\b|^\d{1,3}\b(?![.,])"
    r"|(?<![:#.,\d])(?<![:#.] )\b\d{1,3}$|\b\d{1,4}(?= ?(?:/|of) ?\d+$)"
)
_NUMBERED_ITEM = re.compile(r"(?i)(?!page|seite|slide|sheet|p\.|s\.)[^\W\d]\S* \d+")  # "Question 2"


class Printing(NamedTuple):
    """Where and how large a text stands in a margin."""

    depth: float | None  # points from the nearest edge of the page; None if it may be anywhere
    size: float

    def matches(self, other: "Printing") -> bool:
        smaller, larger = sorted((self.size, other.size))
        drift = 0 if self.depth is None or other.depth is None else abs(self.depth - other.depth)
        return drift < th.REPEAT_DRIFT * larger and larger < th.REPEAT_SIZE * smaller


class Repeats:
    """The texts that stand at the same place in the margins of pages near each other."""

    def __init__(self) -> None:
        self._recent: deque[dict[str, Printing]] = deque(maxlen=th.REPEAT_WINDOW)
        self._repeated: dict[str, Printing] = {}
        self._numbered_pages = 0

    def add(self, page: Page) -> None:
        boxes = [line.box for line in page.lines]
        lowest = max((box.bottom for box in boxes), default=0)
        near_edge = (
            line
            for line, box in zip(page.lines, boxes, strict=True)
            if box.bottom == lowest or _in_margin(page, box, line.words[0].turn)
        )
        parts = [part for line in near_edge for part in runs(line)]
        found = {key: printing for part in parts for key, printing in _printings(page, part)}
        for key, printing in found.items():
            if any(key in other and other[key].matches(printing) for other in self._recent):
                self._repeated[key] = printing
        self._recent.append(found)
        self._numbered_pages += any(_PAGE_NUMBER.fullmatch(part.text) for part in parts)

    def key(self, page: Page, part: Line) -> str:
        """What the text shares with its repeats, or nothing if it has none."""
        known, printings = self._repeated, _printings(page, part)
        return next((key for key, own in printings if key in known and known[key].matches(own)), "")

    @property
    def has_page_numbers(self) -> bool:
        return self._numbered_pages > 1


def _printings(page: Page, part: Line) -> Iterator[tuple[str, Printing]]:
    """The text, and the same with a number that counts pages replaced by its offset."""
    text, box, turn = part.text, part.box, part.words[0].turn
    (x, y), size = box.centre, max(word.size for word in part.words)
    depth = min(x, page.width - x) if turn % 180 else min(y, page.height - y)
    if is_inside := _in_margin(page, box, turn):
        yield squeezed(text) or text, Printing(depth, size)
    for number in () if _NUMBERED_ITEM.fullmatch(text) else _COUNTER.finditer(text):
        rest = squeezed(text[: number.start()] + text[number.end() :])
        # A browser prints the footer where the text ends, where a number at the side may be a sum.
        is_centred = text.isdecimal() and abs(x - page.width / 2) < th.MAX_OFF_CENTRE * page.width
        if is_inside or is_centred or len(part.words) > 2:
            printing = Printing(None if is_centred or len(part.words) > 2 else depth, size)
            # A form's last line on one page and its first on the next also differ by one.
            end = "" if printing.depth is None or turn % 180 else " foot" * (2 * y > page.height)
            yield f"{rest} {int(number[0]) - page.number}{end}", printing


def _in_margin(page: Page, box: Box, turn: int) -> bool:
    if turn % 180:
        return min(box.right, page.width - box.left) < th.MAX_SIDE_MARGIN * page.width
    return min(box.bottom, page.height - box.top) < th.MAX_REPEAT_MARGIN * page.height


def split_margins(
    page: Page, lines: Lines, tables: list[Box], body: float, repeats: Repeats
) -> tuple[Regions, Lines, Regions]:
    """Return the top margin's regions, the other lines, and the other margins' regions."""
    height = page.height
    horizontal = [line for line in lines if not line.words[0].turn]
    lowest = max((line.box.bottom for line in lines), default=0)
    # A heading that comes again and again in the body may happen to start several pages.
    in_body = {(e.text, e.size) for e in horizontal if not _in_margin(page, e.box, 0)}
    recurring = {
        line
        for line in lines
        if (line.box.bottom == lowest or _in_margin(page, line.box, line.words[0].turn))
        and (line.size < th.MAX_REPEAT_SIZE * body or line.box.bottom < th.MARGIN * height)
        and any(repeats.key(page, part) for part in runs(Line(line.words)))
        and ((line.text, line.size) not in in_body or line.box.bottom == lowest)
    }
    downwards = [(e.box.top, e.box.bottom, e) for e in horizontal]
    upwards = [(height - e.box.bottom, height - e.box.top, e) for e in horizontal]
    above = min((box.top for box in tables), default=height)
    below = min((height - box.bottom for box in tables), default=height)
    head = _outermost(downwards, height, body) | _recurring(downwards, recurring, above, body)
    foot = _outermost(upwards, height, body) | _recurring(upwards, recurring, below, body)
    for line in horizontal if page.regions else ():
        if page.region_of(line.words[0]).kind == "artifact" and _in_margin(page, line.box, 0):
            (head if line.box.top < height / 2 else foot).add(line)
    foot = (foot | {line for line in recurring if line.words[0].turn}) - head

    def regions(chosen: set[StyledLine], kind: Kind) -> Regions:
        rows = (runs(Line(line.words)) for line in lines if line in chosen)
        return [_region(page, part, kind, repeats, len(row) > 1) for row in rows for part in row]

    rest = [line for line in lines if line not in head and line not in foot]
    return regions(head, Kind.HEADER), rest, regions(foot, Kind.FOOTER)


def _recurring(
    depths: list[Depth], recurring: set[StyledLine], limit: float, body: float
) -> set[StyledLine]:
    """The blocks nearest an edge, as far in as every row of them has text that repeats."""
    if not recurring:
        return set()
    ordered = sorted(depths, key=lambda depth: depth[0])

    def is_apart(run: list[Depth], each: Depth) -> bool:
        smaller, larger = sorted((run[-1][2].size, each[2].size))
        return each[0] - run[-1][1] > (
            th.REPEAT_GAP * body if larger < th.REPEAT_SIZE * smaller else 0
        )

    taken: set[StyledLine] = set()
    for block in split_runs(ordered, is_apart):
        rows = split_runs(block, lambda run, each: each[0] > (run[0][0] + run[0][1]) / 2)
        if block[0][0] > limit or not all(any(e[2] in recurring for e in row) for row in rows):
            break
        small = (line for _, _, line in block if line.size < th.MAX_REPEAT_SIZE * body)
        taken.update(small, (line for _, _, line in block if line in recurring))
    return taken if len(taken) < len(depths) else set()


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


def _region(page: Page, part: Line, kind: Kind, repeats: Repeats, in_row: bool) -> Region:
    is_number = bool(_PAGE_NUMBER.fullmatch(part.text))
    region = Region.of(Kind.PAGE_NUMBER if is_number else kind, [StyledLine.of(part.words)])
    # A bare number beside other text may be a form's line number, unless it counts the pages.
    is_doubtful = in_row and part.text.isdecimal()
    is_known = (repeats.has_page_numbers and not is_doubtful) or page.region_of(
        part.words[0]
    ).kind == "artifact"
    region.repeats = Kind.PAGE_NUMBER if is_number and is_known else repeats.key(page, part)
    return region
