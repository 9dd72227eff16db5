"""Leave out what belongs to the printed page rather than to the document's content."""

import re
from collections import deque
from collections.abc import Iterator

from analysis.layout import thresholds as th
from analysis.layout.model import HEADINGS, MARGINS, Kind, Region, StyledLine, squeezed
from analysis.text.geometry import split_runs
from ocr.order.blocks import DETAIL, FIELD
from ocr.page import Page

_REFERENCE = re.compile(r"\d{5}|\d\d?[./]\d\d?[./]\d\d")  # a long number or a date
_TYPED_RULE = re.compile(r"[-.…_=*–— ]{12,}\)?")


class FurnitureFilter:
    """Takes the pages in order."""

    def __init__(self) -> None:
        self._headings: deque[str] = deque(maxlen=th.RECENT_HEADINGS)
        self._details: set[str] = set()

    def content(self, page: Page, regions: list[Region]) -> Iterator[Region]:
        """The regions to be written. The parts of one row of a margin are joined again."""
        for first, *rest in split_runs(self._kept(page, regions), _is_apart):
            if rest:
                words = [word for part in (first, *rest) for word in part.lines[0].words]
                first.lines = [StyledLine.of(words)]
                first.places += [place for part in rest for place in part.places]
            yield first

    def _kept(self, page: Page, regions: list[Region]) -> Iterator[Region]:
        """Details in a margin are kept the first time, because they may stand nowhere else."""
        self._headings += [squeezed(each.text) for each in regions if each.kind in HEADINGS]
        detailed = {region.kind for region in regions if _has_details(region)}
        for region in regions:
            if region.repeats and region.kind in detailed and region.repeats not in self._details:
                self._details.add(region.repeats)
                yield region
            elif not (region.repeats or self._is_furniture(page, region)):
                yield region

    def _is_furniture(self, page: Page, region: Region) -> bool:
        if region.kind is Kind.FIGURE and not region.lines:
            box = region.box
            is_icon = min(box.width, box.height) < th.MIN_FIGURE_SIDE
            return is_icon or min(box.bottom, page.height - box.top) < th.MAX_MARGIN * page.height
        if region.kind is Kind.TEXT and _TYPED_RULE.fullmatch(region.text):
            return True
        if region.kind not in MARGINS or region.kind is Kind.LINE_NUMBERS:
            return region.kind is Kind.LINE_NUMBERS
        text = squeezed(region.text)
        return page.number > 1 and any(_names(text, heading) for heading in self._headings)


def _is_apart(run: list[Region], region: Region) -> bool:
    """Whether it is anything but the next part of a margin's row, such as a court's stamp."""
    last = run[-1]
    if not (region.kind in MARGINS and last.kind in MARGINS) or region.lines[0].words[0].turn:
        return True
    is_close = 0 < region.box.left - last.box.right < th.MAX_MARGIN_SPACE * region.size
    return not (is_close and last.box.y_overlap(region.box) > region.size / 2)


def _has_details(region: Region) -> bool:
    """Whether a margin holds an address, bank details, a labelled value or a case's number."""
    if region.kind not in (Kind.HEADER, Kind.FOOTER) or region.lines[0].words[0].turn:
        return False
    text = region.text
    is_reference = region.kind is Kind.HEADER and not text.isdecimal() and _REFERENCE.search(text)
    return bool(is_reference or DETAIL.search(text) or FIELD.match(text))


def _names(head: str, heading: str) -> bool:
    """Whether they are the same, except that one may start with a label such as "Chapter 2"."""
    shorter, longer = sorted((head, heading), key=len)
    return 2 * len(shorter) > len(longer) and longer.endswith(shorter)
