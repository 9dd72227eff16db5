"""Tables and their cells. `finder` finds them on a page, and `joining` joins them across pages."""

from msgspec import Struct

from analysis.text.marks import draws_mark, mark_sign
from ocr.order.thresholds import MAX_LABEL_SIZE
from ocr.page import Box, Mark, Word


class Cell(Struct, array_like=True):
    row: int  # from 0
    column: int  # from 0, at the left
    row_span: int
    column_span: int
    box: Box
    words: list[Word] = []  # in reading order
    marks: list[Mark] = []
    header: bool = False
    max_confidence: float = 1.0  # lower if it holds unread ink, or may be in the wrong row

    @property
    def confidence(self) -> float:
        """That of its least certain word or checkbox."""
        parts: list[Word | Mark] = [*self.words, *self.marks]
        return min([self.max_confidence, *(part.confidence for part in parts)])

    @property
    def struck(self) -> bool:
        return any(word.struck for word in self.words)

    @property
    def text(self) -> str:
        """The words, with each checkbox among them as ☑ or ☐."""
        return " ".join([word.text for word in self.shown_words])

    @property
    def shown_words(self) -> list[Word]:
        if not self.marks:
            return self.words
        return [
            Word(mark_sign(part), part.box, part.box.height) if isinstance(part, Mark) else part
            for part in self.content
            if isinstance(part, Mark) or not any(draws_mark(part, mark) for mark in self.marks)
        ]

    @property
    def content(self) -> list[Word | Mark]:
        """The words and the checkboxes together, in reading order."""
        parts: list[Word | Mark] = list(self.words)
        for mark in reversed(self.marks):
            parts.insert(sum(_precedes(word.box, mark.box) for word in self.words), mark)
        return parts

    @property
    def has_own_label(self) -> bool:
        """Whether small print stands over its content, as in the boxes of a form."""
        if not self.words:
            return False
        first, last = self.words[0], self.words[-1]
        return first.size < MAX_LABEL_SIZE * last.size and first.box.centre[1] < last.box.top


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


def are_bold(cells: list[Cell]) -> bool:
    return all(cell.words[0].bold for cell in cells if cell.words)


def _precedes(word: Box, mark: Box) -> bool:
    if word.y_overlap(mark) > min(word.height, mark.height) / 2:
        return word.left < mark.left
    return word.top < mark.top
