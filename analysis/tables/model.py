"""A table on one page, and its cells."""

from msgspec import Struct

from ocr.page import Box, Mark, Word

CHECKED, UNCHECKED = "☑", "☐"


class Cell(Struct, array_like=True):
    row: int  # from 0
    column: int  # from 0, at the left
    row_span: int
    column_span: int
    box: Box
    words: list[Word] = []  # in reading order
    marks: list[Mark] = []
    header: bool = False

    @property
    def text(self) -> str:
        """The words, with each checkbox as ☑ or ☐ before the word that it precedes."""
        parts = [word.text for word in self.words]
        for mark in reversed(self.marks):
            place = sum(_precedes(word.box, mark.box) for word in self.words)
            parts.insert(place, CHECKED if mark.checked else UNCHECKED)
        return " ".join(parts)


class Table(Struct):
    page: int
    box: Box
    rows: int
    columns: int
    cells: list[Cell]  # row by row; they cover the grid once, so empty ones are here too
    confidence: float  # 0 to 1

    @property
    def header_rows(self) -> int:
        return max((cell.row + cell.row_span for cell in self.cells if cell.header), default=0)


def _precedes(word: Box, mark: Box) -> bool:
    if word.y_overlap(mark) > min(word.height, mark.height) / 2:
        return word.left < mark.left
    return word.top < mark.top
