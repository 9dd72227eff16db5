"""Break text into lines of measured words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

import regex
from msgspec import Struct

from ocr.convert.content import Run, Style, text_of
from ocr.convert.fonts import ComposedFont, Shaped, Typeface
from ocr.convert.rejoining import UNSPACED
from ocr.direction import RIGHT_TO_LEFT, runs_right_to_left

SPACE, FIXED_PITCH = 0.28, 0.6  # ems
TAB_COLUMNS = 8
# A word that is wider than its line, such as an address, is set this much smaller before it is cut.
MIN_SCALE = 0.3
# A longer word or line is cut before it is measured, so that it never fills the memory.
MAX_WORD_LENGTH = MAX_LINE_WORDS = 5000
WORD_OR_BREAK = re.compile(rf"[\n\f\v\u2028\u2029]|[^\s\x00-\x1f\x7f-\x9f]{{1,{MAX_WORD_LENGTH}}}")
# Characters that only pad or hint, and never show. A word of nothing else is left out.
INVISIBLE = "\xad\u034f\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
# A letter with its marks, and with the punctuation or the rest of a Latin word that follows it.
UNBREAKABLE = regex.compile(r"(?:[!-~]{1,60}|\X)\p{P}{0,3}")


class SetWord(Struct, gc=False):
    text: str
    style: Style
    shaped: Shaped
    size: float
    left: float = 0.0

    @property
    def right(self) -> float:
        return self.left + self.shaped.width * self.size


SetLine = list[SetWord]  # in logical order. It is empty for an empty line


class Wrapper:
    """Sets text in one size. With a fixed pitch, each word stays in its column."""

    def __init__(self, font: ComposedFont, size: float, is_fixed_pitch: bool = False) -> None:
        self._font, self.size, self._is_fixed_pitch = font, size, is_fixed_pitch

    def lines(self, runs: list[Run], width: float) -> Iterator[SetLine]:
        for words in self._unwrapped(runs):
            is_backward = runs_right_to_left("".join(word.text for word in words))
            for line in self._wrapped(words, width):
                yield _in_printed_order(line, width, is_backward)

    def widths(self, runs: list[Run]) -> tuple[float, float]:
        """The width of the longest word that cannot be broken, and that of the longest line."""
        lines = [line for line in self._unwrapped(runs) if line]
        words = (
            w for line in lines for w in line if w.text.isascii() or not UNSPACED.search(w.text)
        )
        longest = max((word.right - word.left for word in words), default=0)
        return longest, max((line[-1].right for line in lines), default=0)

    def columns_width(self, runs: list[Run]) -> float:
        """The width of the longest line that is laid out in columns, with a fixed pitch."""
        lines = text_of(runs).expandtabs(TAB_COLUMNS).split("\n")
        aligned = (line.rstrip() for line in lines if line.strip().count("   ") > 1)
        return (max(map(len, aligned), default=0) + 1) * FIXED_PITCH * self.size

    def _unwrapped(self, runs: list[Run]) -> Iterator[SetLine]:
        if self._is_fixed_pitch:
            runs = [Run(run.text.expandtabs(TAB_COLUMNS), run.style) for run in runs]
        ends = list(accumulate(len(run.text) for run in runs))
        line: SetLine = []
        line_start = 0
        for found in WORD_OR_BREAK.finditer(text_of(runs)):
            if found[0].isspace():
                yield line
                line, line_start = [], found.end()
            elif found[0].strip(INVISIBLE):
                word = self._word(found[0], runs[bisect_right(ends, found.start())].style)
                word.left = line[-1].right + SPACE * self.size if line else 0
                if self._is_fixed_pitch:
                    column = found.start() - line_start
                    word.left = max(word.left, column * FIXED_PITCH * self.size)
                line.append(word)
            if len(line) == MAX_LINE_WORDS:
                yield line
                line, line_start = [], found.end()
        if line:
            yield line

    def _word(self, text: str, style: Style) -> SetWord:
        typeface = Typeface(self._is_fixed_pitch, style.bold, style.italic)
        return SetWord(text, style, self._font.shape(text, typeface), self.size)

    def _wrapped(self, words: SetLine, width: float) -> Iterator[SetLine]:
        line: SetLine = []
        shift = 0.0
        for word in words:
            word.left -= shift
            if word.right > width + 0.01:
                start = word.left
                pieces = self._pieces(word, width)
                for piece in pieces[:-1]:
                    yield from filter(None, [line + piece])
                    line = []
                (last,) = pieces[-1]
                shift += start + word.shaped.width * self.size - last.right
                word = last
            line.append(word)
        yield line

    def _pieces(self, word: SetWord, width: float) -> list[SetLine]:
        """What goes on the current line and on the next ones, of a word that overruns it."""
        natural = word.right - word.left
        if natural * MIN_SCALE <= width and not UNSPACED.search(word.text):
            size = min(self.size, width / word.shaped.width) if natural else self.size
            return [[], [SetWord(word.text, word.style, word.shaped, size)]]
        pieces: list[SetLine] = []
        left = right = word.left
        text = ""
        for unit in UNBREAKABLE.findall(word.text):
            advance = self._word(unit, word.style).right
            if right + advance > width:
                pieces.append([self._placed(text, word.style, left, width)] if text else [])
                left, right, text = 0, 0, ""
            text, right = text + unit, right + advance
        return [*pieces, [self._placed(text, word.style, left, width)]]

    def _placed(self, text: str, style: Style, left: float, width: float) -> SetWord:
        word = self._word(text, style)
        word.left = left
        if word.right > width > left:
            word.size = (width - left) / word.shaped.width
        return word


def _in_printed_order(line: SetLine, width: float, is_backward: bool) -> SetLine:
    """Move right-to-left words to where they are printed. The list keeps its order."""
    if not (is_backward or any(RIGHT_TO_LEFT.search(word.text) for word in line)):
        return line
    if is_backward:
        _mirror(line, 0, width)
    # A word without letters runs with the line, unless it stands between two that do not.
    against = [
        bool(RIGHT_TO_LEFT.search(word.text)) != is_backward
        if any(map(str.isalpha, word.text))
        else None
        for word in line
    ]
    lettered = [index for index, each in enumerate(against) if each is not None]
    for is_against, group in groupby(lettered, against.__getitem__):
        if is_against:
            indexes = list(group)
            words = line[indexes[0] : indexes[-1] + 1]
            _mirror(words, min(word.left for word in words), max(word.right for word in words))
    return line


def _mirror(words: SetLine, left: float, right: float) -> None:
    for word in words:
        word.left = left + right - word.right
