"""A document's text as a reader takes it in: unwrapped paragraphs, with the page of each part."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, pairwise
from typing import NamedTuple

from analysis import AnalysedPage
from analysis.layout import Kind, Region, SetLine, find_layout, rejoined
from analysis.spelling import Spelling, ends_with_hyphen

PARAGRAPH_BREAK = "\n\n"
MARGINS = (Kind.HEADER, Kind.FOOTER, Kind.PAGE_NUMBER)
HEADINGS = (Kind.TITLE, Kind.SECTION_HEADER)
MOST_WORDS_IN_A_SHORT_LINE = 4  # as in an address, where each line stands alone


class Stretch(NamedTuple):
    """A printed line, or a table's cell."""

    text: str
    page: int
    runs_on: bool = False


class Prose:
    def __init__(self, pages: Iterable[AnalysedPage]) -> None:
        """`pages` is gone through twice."""
        spelling = Spelling(analysed.page for analysed in pages)
        text, length = StringIO(newline=""), 0
        self._starts: list[int] = []
        self._pages: list[int] = []
        for stretch, following in pairwise(chain(_Reading(pages).stretches(), [None])):
            assert stretch is not None
            if self._pages[-1:] != [stretch.page]:
                self._starts.append(length)
                self._pages.append(stretch.page)
            if following and (stretch.runs_on or _breaks_word(stretch.text, following.text)):
                length += text.write(spelling.ending(stretch.text, following.text))
            else:
                length += text.write(stretch.text + (PARAGRAPH_BREAK if following else "\n"))
        self.text = text.getvalue()

    def page_at(self, offset: int) -> int:
        return self._pages[bisect_right(self._starts, offset) - 1]


class _Reading:
    """Headers and footers wait for the end of a paragraph, so that they interrupt no sentence."""

    def __init__(self, pages: Iterable[AnalysedPage]) -> None:
        self._pages = pages
        self._margins: deque[tuple[int, Region]] = deque()
        self._page_of: dict[SetLine | Region, int] = {}

    def stretches(self) -> Iterator[Stretch]:
        last = ""
        for region in rejoined(self._body()):
            if not (stretches := list(self._stretches(region))):
                continue
            if not _breaks_word(last, stretches[0].text):
                yield from self._margins_before(stretches[0].page)
            yield from stretches
            last = stretches[-1].text
        for page, margin in self._margins:
            yield from (Stretch(line.text, page) for line in margin.lines)

    def _body(self) -> Iterator[Region]:
        for analysed in self._pages:
            for region in find_layout(analysed.page, analysed.tables):
                if region.kind in MARGINS:
                    self._margins.append((analysed.page.number, region))
                    continue
                lines = [line for part in region.items or [region] for line in part.lines]
                keys = [region] if region.table else lines
                self._page_of.update(dict.fromkeys(keys, analysed.page.number))
                yield region

    def _margins_before(self, page: int) -> Iterator[Stretch]:
        while self._margins:
            number, margin = self._margins[0]
            if number > page or (number == page and margin.kind is not Kind.HEADER):
                return
            self._margins.popleft()
            yield from (Stretch(line.text, number) for line in margin.lines)

    def _stretches(self, region: Region) -> Iterator[Stretch]:
        if region.table:
            page = self._page_of.pop(region)
            texts = (" ".join(cell.text.split()) for cell in region.table.cells)
            yield from (Stretch(text, page) for text in texts if text)
            return
        for part in region.items or [region]:
            for line in part.lines:
                is_long = len(line.words) > MOST_WORDS_IN_A_SHORT_LINE
                runs_on = line.wraps or is_long or region.kind in HEADINGS
                is_last = line is part.lines[-1]
                yield Stretch(line.text, self._page_of.pop(line), runs_on and not is_last)


def _breaks_word(line: str, following: str) -> bool:
    return line[-2:-1].isalpha() and ends_with_hyphen(line) and following[0].islower()
