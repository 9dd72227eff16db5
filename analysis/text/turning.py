"""Turn a page so that its sideways or upside-down text is upright, and map results back."""

from msgspec.structs import replace

from analysis.text.words import WordKey, word_key
from ocr.order.fragments import upright
from ocr.page import Box, Line, Mark, Page, Word


class TurnedPage:
    """`page` holds only the words that are printed at `turn` degrees."""

    def __init__(self, original: Page, turn: int) -> None:
        self._turn = turn
        self._frame = upright(Box(0, 0, original.width, original.height), turn)
        self._words: dict[WordKey, Word] = {}
        self._marks = {self._forth(mark.box): mark for mark in original.marks}
        lines = [
            Line([self._add(w) for w in line.words if w.turn == turn]) for line in original.lines
        ]
        self.page = replace(
            original,
            width=self._frame.width,
            height=self._frame.height,
            lines=[line for line in lines if line.words],
            rules=list(map(self._forth, original.rules)),
            shades=list(map(self._forth, original.shades)),
            figures=list(map(self._forth, original.figures)),
            marks=[replace(mark, box=box) for box, mark in self._marks.items()],
            widgets=[],
        )

    def box_back(self, box: Box) -> Box:
        return upright(_moved(box, self._frame.left, self._frame.top), 360 - self._turn)

    def words_back(self, words: list[Word]) -> list[Word]:
        """The page's own words. A part of one, such as the value in `Date:3/4`, is a new word."""
        return [
            self._words.get(word_key(word))
            or replace(word, box=self.box_back(word.box), turn=self._turn)
            for word in words
        ]

    def mark_back(self, mark: Mark) -> Mark:
        return self._marks.get(mark.box) or replace(mark, box=self.box_back(mark.box))

    def _add(self, word: Word) -> Word:
        turned = replace(word, box=self._forth(word.box), turn=0)
        self._words[word_key(turned)] = word
        return turned

    def _forth(self, box: Box) -> Box:
        return _moved(upright(box, self._turn), -self._frame.left, -self._frame.top)


def _moved(box: Box, x: float, y: float) -> Box:
    return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)
