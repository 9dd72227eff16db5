"""Find how the numbers around each number are punctuated, since a column has one format."""

import re
from collections import Counter

import numpy as np

from ocr.direction import DIGIT
from ocr.page import Box
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import LineHypothesis, WordHypothesis
from ocr.scan.regions import LineImage

# An amount with any sign or unit, whose groups are its last separator and the digits after that.
AMOUNT = re.compile(r"\D{0,4}\d+(?:[.,]\d{3})*?(?:([., ])(\d{1,3}))?\D{0,3}")
CODED_PRICE = re.compile(r"\D?\d+[.,]\d\d[A-Z]")
Format = tuple[str, int]  # a number's last separator, and the count of digits after it


def format_of(text: str) -> Format | None:
    match = AMOUNT.fullmatch(text)
    return (match[1] or "", len(match[2] or "")) if match else None


class Columns:
    """The amounts of a page as they were first read."""

    def __init__(self, hypotheses: list[LineHypothesis]) -> None:
        found = [
            (word, each.line, form)
            for each in hypotheses
            for word in each.words
            if DIGIT.search(word.text) and (form := format_of(word.text))
        ]
        self._codes = [w.text[-1] if CODED_PRICE.fullmatch(w.text) else "" for w, _, _ in found]
        self._formats = [form for _, _, form in found]
        self._boxes = np.array([_box(word, line) for word, line, _ in found]).reshape(-1, 4)
        self._on_page: Counter[Format | None] = Counter(self._formats)
        self.has_dollars = any("$" in word.text for word, _, _ in found)
        alone = {each.line for each in hypotheses if len(each.words) == 1}
        self._is_cell = np.array([line in alone for _, line, _ in found], bool)

    def is_among_numbers(self, word: WordHypothesis, line: LineImage) -> bool:
        """Whether several numbers stand alone in their lines, close above or below the word."""
        box, (left, top, right, _) = _box(word, line), self._boxes[self._is_cell].T
        distance = np.abs(top - box.top) / max(box.height, 1)
        is_near = (distance > 0.5) & (distance < th.COLUMN_REACH)
        return bool((is_near & (left < box.right) & (right > box.left)).sum() >= th.MIN_COLUMN)

    def expected(
        self, word: WordHypothesis, line: LineImage, digits: int, on_page: bool = True
    ) -> str:
        """The separator that most other amounts have before their last `digits` digits, if any.

        The amounts above and below the word decide, or else, with `on_page`, those of the page.
        Wear turns commas into points, so on a page of commas one in the column is enough.
        """
        if self._on_page[".", digits] + self._on_page[",", digits] < th.MIN_COLUMN:
            return ""
        column = self._in_column(word, line)
        if on_page and column[",", digits] and self._has_commas(digits, 0.5):
            return ","
        others = self._on_page - Counter([format_of(word.text)]) if on_page else Counter()
        for votes in column, others:
            points, commas = votes[".", digits], votes[",", digits]
            if (most := max(points, commas)) >= th.MIN_COLUMN:
                voters = points + commas if on_page else votes.total()
                is_clear = most >= th.COLUMN_MAJORITY * voters
                return ("." if points > commas else ",") if is_clear else ""
        return ""

    def has_decimal_commas(self, word: WordHypothesis, line: LineImage) -> bool:
        """Whether many amounts in the column have a comma. Wear turns commas into points.

        One is enough, even the word's own, if many on the whole page have one.
        """
        if self._on_page[",", 2] < th.MIN_COLUMN:
            return False
        votes = self._in_column(word, line)
        if self._has_commas(2, th.MIN_COMMA_SHARE):
            return bool(votes[",", 2]) or "," in word.text
        return votes[",", 2] >= max(th.MIN_COLUMN, th.MIN_COMMA_SHARE * votes.total())

    def tax_codes(self, word: WordHypothesis, line: LineImage) -> list[str]:
        """The capitals after the page's prices, as in 4,79C, if many in the column have one."""
        in_column = sum(bool(self._codes[at]) for at in self._nearest(word, line))
        return sorted(set(self._codes) - {""}) if in_column >= th.MIN_COLUMN else []

    def _has_commas(self, digits: int, share: float) -> bool:
        """Whether this share of the page's separators before so many digits are commas."""
        commas, points = self._on_page[",", digits], self._on_page[".", digits]
        return commas >= max(2 * th.MIN_COLUMN, share * (commas + points))

    def _in_column(self, word: WordHypothesis, line: LineImage) -> Counter[Format | None]:
        return Counter(self._formats[index] for index in self._nearest(word, line))

    def _nearest(self, word: WordHypothesis, line: LineImage) -> np.ndarray:
        """The indexes of the nearest amounts above and below the word."""
        box, (left, top, right, _) = _box(word, line), self._boxes.T
        distance = np.abs(top - box.top)
        is_other = distance > box.height / 2
        column = np.flatnonzero((left < box.right) & (right > box.left) & is_other)
        return column[distance[column].argsort()[: th.COLUMN_NEIGHBOURS]]


def _box(word: WordHypothesis, line: LineImage) -> Box:
    return line.on_scan(Box(word.left, line.margin, word.right, line.margin + line.height))
