"""A document's text as unwrapped paragraphs, with the page of each character."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, pairwise
from typing import NamedTuple

from analysis import AnalysedPage
from analysis.layout import Kind, Region, StyledLine, find_layout, join_broken
from analysis.layout.model import HEADINGS, MARGINS
from analysis.text.hyphenation import Dehyphenator, ends_with_hyphen
from analysis.writers import thresholds as th

PARAGRAPH_BREAK = "\n\n"


class TextRun(NamedTuple):
    """The text of a printed line or of a table's cell."""

    text: str
    page: int
    runs_on: bool = False


class Prose:
    def __init__(self, pages: Iterable[AnalysedPage]) -> None:
        """`pages` is iterated twice."""
        hyphens = Dehyphenator(analysed.page for analysed in pages)
        text, length = StringIO(newline=""), 0
        self._starts: list[int] = []
        self._pages: list[int] = []
        for run, following in pairwise(chain(_TextInOrder(pages).runs(), [None])):
            assert run is not None
            if self._pages[-1:] != [run.page]:
                self._starts.append(length)
                self._pages.append(run.page)
            if following and (run.runs_on or _breaks_word(run.text, following.text)):
                length += text.write(hyphens.ending(run.text, following.text))
            else:
                length += text.write(run.text + (PARAGRAPH_BREAK if following else "\n"))
        self.text = text.getvalue()

    def page_at(self, offset: int) -> int:
        return self._pages[bisect_right(self._starts, offset) - 1]


class _TextInOrder:
    """Yields the text in order. Running heads and footers wait for the end of a paragraph."""

    def __init__(self, pages: Iterable[AnalysedPage]) -> None:
        self._pages = pages
        self._margins: deque[tuple[int, Region]] = deque()
        self._page_of: dict[StyledLine | Region, int] = {}

    def runs(self) -> Iterator[TextRun]:
        last = ""
        for region in join_broken(self._body()):
            if not (runs := list(self._runs(region))):
                continue
            if not _breaks_word(last, runs[0].text):
                yield from self._margins_before(runs[0].page)
            yield from runs
            last = runs[-1].text
        for page, margin in self._margins:
            yield from (TextRun(line.text, page) for line in margin.lines)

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

    def _margins_before(self, page: int) -> Iterator[TextRun]:
        while self._margins:
            number, margin = self._margins[0]
            if number > page or (number == page and margin.kind is not Kind.HEADER):
                return
            self._margins.popleft()
            yield from (TextRun(line.text, number) for line in margin.lines)

    def _runs(self, region: Region) -> Iterator[TextRun]:
        if region.table:
            page = self._page_of.pop(region)
            texts = (" ".join(cell.text.split()) for cell in region.table.cells)
            yield from (TextRun(text, page) for text in texts if text)
            return
        for part in region.items or [region]:
            for line in part.lines:
                is_long = len(line.words) > th.SHORT_LINE_WORDS
                runs_on = line.wraps or is_long or region.kind in HEADINGS
                is_last = line is part.lines[-1]
                yield TextRun(line.text, self._page_of.pop(line), runs_on and not is_last)


def _breaks_word(line: str, following: str) -> bool:
    return line[-2:-1].isalpha() and ends_with_hyphen(line) and following[0].islower()
