"""Tables printed sideways to fit an upright page: turn the page, find them, and turn them back."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from analysis.tables.model import Table
from ocr.page import Box, Line, Page, Word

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
    originals: dict[int, Word] = {}
    lines = []
    for line in page.lines:
        chosen = [word for word in line.words if word.turn == turn]
        words = [replace(word, box=_turned(word.box, -turn), turn=0) for word in chosen]
        originals.update(zip(map(id, words), chosen, strict=True))
        if words:
            lines.append(Line(words))
    upright = replace(
        page,
        lines=lines,
        rules=[_turned(box, -turn) for box in page.rules],
        shades=[_turned(box, -turn) for box in page.shades],
        figures=[_turned(box, -turn) for box in page.figures],
        marks=[replace(mark, box=_turned(mark.box, -turn)) for mark in page.marks],
        widgets=[],
    )
    tables = find(upright)
    for table in tables:
        table.box = _turned(table.box, turn)
        for cell in table.cells:
            cell.box = _turned(cell.box, turn)
            cell.words = [originals[id(word)] for word in cell.words]
            cell.marks = [replace(mark, box=_turned(mark.box, turn)) for mark in cell.marks]
    return tables


def _turned(box: Box, degrees: int) -> Box:
    """Clockwise about the origin. Finding tables does not mind negative coordinates."""
    for _ in range(degrees // 90 % 4):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box
