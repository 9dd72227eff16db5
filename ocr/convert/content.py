"""Content that has no pages yet: what mail bodies, text, HTML and sheets are parsed into."""

from bisect import bisect_left
from typing import Literal

from msgspec import Struct


class Style(Struct, frozen=True):
    bold: bool = False
    italic: bool = False
    struck: bool = False
    uri: str = ""  # where it leads, if it is a link


class Run(Struct):
    text: str  # a line feed in it ends a line
    style: Style = Style()


class Paragraph(Struct):
    runs: list[Run]
    # "preformatted" keeps its columns. So does "plain", whose structure is left to the analysis.
    kind: Literal["paragraph", "heading", "item", "preformatted", "plain"] = "paragraph"
    level: int = 0  # of a heading, or of the list or quotation that holds it, from 1


class Cell(Struct):
    runs: list[Run]
    row: int  # from 0
    column: int
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    is_right_aligned: bool = False


class Table(Struct):
    cells: list[Cell]  # row by row. A position that no cell covers is empty
    is_sheet: bool = False  # its page is widened rather than its text wrapped


class Picture(Struct):
    name: str
    data: bytes
    width: float = 0  # in points, if the source gives it


Block = Paragraph | Table | Picture


def text_of(runs: list[Run]) -> str:
    return "".join(run.text for run in runs)


def without_empty_lines(cells: list[Cell]) -> list[Cell]:
    """The cells, renumbered without the rows and columns in which no text starts."""
    filled = [cell for cell in cells if text_of(cell.runs).strip()]
    rows, columns = sorted({c.row for c in filled}), sorted({c.column for c in filled})
    for cell in filled:
        cell.row, cell.rows = _renumbered(rows, cell.row, cell.rows)
        cell.column, cell.columns = _renumbered(columns, cell.column, cell.columns)
    return filled


def _renumbered(kept: list[int], start: int, span: int) -> tuple[int, int]:
    first = bisect_left(kept, start)
    return first, bisect_left(kept, start + span) - first
