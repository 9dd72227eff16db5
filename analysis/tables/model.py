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
        """The words, with each checkbox among them as ☑ or ☐."""
        if not self.marks:
            return " ".join([word.text for word in self.words])
        words = [w for w in self.words if not any(draws_mark(w, mark) for mark in self.marks)]
        parts = [word.text for word in words]
        for mark in reversed(self.marks):
            parts.insert(sum(_precedes(word.box, mark.box) for word in words), mark_sign(mark))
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


def mark_sign(mark: Mark) -> str:
    return CHECKED if mark.checked else UNCHECKED


def draws_mark(word: Word, mark: Mark) -> bool:
    """Whether the word is a checkbox typed as a character, or the cross typed into one."""
    return len(word.text) == 1 and mark.box.contains(word.box.centre)


def _precedes(word: Box, mark: Box) -> bool:
    if word.y_overlap(mark) > min(word.height, mark.height) / 2:
        return word.left < mark.left
    return word.top < mark.top
