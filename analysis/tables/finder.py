"""Find a page's tables: upright and sideways."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from analysis.diagnostics import decisions, record
from analysis.tables import Table
from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.tables.search import Search
from analysis.text.turning import TurnedPage
from ocr.page import Box, Page


def find_tables(page: Page) -> list[Table]:
    """The page's tables, from the top down. No two overlap."""
    sideways = list(sideways_tables(page))
    upright = (each for each in _search(page) if not any(each.overlaps(t.box) for t in sideways))
    tables = sideways + [candidate.table for candidate in upright]
    return sorted(tables, key=lambda table: (round(table.box.top), table.box.left))


def _search(page: Page) -> list[Candidate]:
    figures = [box for box in page.figures if not _is_background(box, page)]
    return Search(replace(page, figures=figures)).best()


def _is_background(figure: Box, page: Page) -> bool:
    inside = sum(len(line.words) for line in page.lines if figure.contains(line.box.centre))
    return inside > th.BACKGROUND_WORDS * len(page.words) and page.lines[0].words[0].scanned


def sideways_tables(page: Page) -> Iterator[Table]:
    words = page.words
    for turn, count in Counter(word.turn for word in words if word.turn).items():
        if count < th.MIN_SIDEWAYS_WORDS:
            continue
        for table in _found_turned(page, turn):
            inside = [word.turn == turn for word in words if table.box.contains(word.box.centre)]
            if sum(inside) > th.SIDEWAYS_SHARE * len(inside):
                yield table
            else:
                record("table", table.box, False, "sideways_tables: only its headings are turned")


def _found_turned(page: Page, turn: int) -> list[Table]:
    turned, earlier = TurnedPage(page, turn), len(decisions.get() or [])
    tables = [candidate.table for candidate in _search(turned.page)]
    for decision in (decisions.get() or [])[earlier:]:
        decision.box = turned.box_back(decision.box)
    for table in tables:
        table.box = turned.box_back(table.box)
        for cell in table.cells:
            cell.box, cell.words = turned.box_back(cell.box), turned.words_back(cell.words)
            cell.marks = list(map(turned.mark_back, cell.marks))
    return tables
