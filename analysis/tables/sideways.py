"""Tables printed sideways to fit an upright page: turn the page, find them, and turn them back."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from analysis.tables.model import Table
from ocr.order.pieces import upright
from ocr.page import Line, Page, Word

FEWEST_WORDS = 12


def sideways_tables(page: Page, find: Callable[[Page], list[Table]]) -> Iterator[Table]:
    words = page.words
    for turn, count in Counter(word.turn for word in words if word.turn).items():
        if count < FEWEST_WORDS:
            continue
        for table in _found_turned(page, turn, find):
            inside = [word.turn == turn for word in words if table.box.contains(word.box.centre)]
            if sum(inside) > 0.8 * len(inside):  # not just the headings of an upright table
                yield table


def _found_turned(page: Page, turn: int, find: Callable[[Page], list[Table]]) -> list[Table]:
    """Boxes turn about the origin. Finding tables does not mind negative coordinates."""
    back = 360 - turn
    originals: dict[int, Word] = {}
    lines = []
    for line in page.lines:
        chosen = [word for word in line.words if word.turn == turn]
        words = [replace(word, box=upright(word.box, turn), turn=0) for word in chosen]
        originals.update(zip(map(id, words), chosen, strict=True))
        if words:
            lines.append(Line(words))
    level_page = replace(
        page,
        lines=lines,
        rules=[upright(box, turn) for box in page.rules],
        shades=[upright(box, turn) for box in page.shades],
        figures=[upright(box, turn) for box in page.figures],
        marks=[replace(mark, box=upright(mark.box, turn)) for mark in page.marks],
        widgets=[],
    )
    tables = find(level_page)
    for table in tables:
        table.box = upright(table.box, back)
        for cell in table.cells:
            cell.box = upright(cell.box, back)
            cell.words = [originals[id(word)] for word in cell.words]
            cell.marks = [replace(mark, box=upright(mark.box, back)) for mark in cell.marks]
    return tables
