"""A form field: a key and its value."""

from collections.abc import Iterable
from math import sqrt
from statistics import fmean

from msgspec import Struct

from analysis.words import WordKey, identity
from ocr.page import Box, Mark, Word


class Field(Struct):
    key: str  # as printed; empty only for a checkbox that has no label
    value: str  # lines are joined by "\n"; empty for a blank field and for a checkbox
    key_box: Box
    value_box: Box  # of a blank field, the space left for it
    confidence: float  # 0 to 1: how likely it is that key and value are both right
    key_words: list[Word] = []  # none where the key is not printed beside the value
    value_words: list[Word] = []
    mark: Mark | None = None  # the checkbox or radio button that is the value
    question: str = ""  # that a checkbox is one answer to
    name: str = ""  # of the interactive field, if it is one

    @property
    def is_pair(self) -> bool:
        """False for a checkbox that has nothing but its place, in a table or on the page."""
        return bool(self.key_words or self.name)


def legibility(words: list[Word]) -> float:
    """How likely they are read right. One doubtful word spoils a field, however sure the rest."""
    confidences = [word.confidence for word in words]
    return sqrt(fmean(confidences) * min(confidences))


def words_in(fields: Iterable[Field]) -> set[WordKey]:
    return {identity(word) for field in fields for word in (*field.key_words, *field.value_words)}
