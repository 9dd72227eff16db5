"""Form fields, each a key and its value. `finder` finds them on a page."""

from collections.abc import Iterable
from math import sqrt
from statistics import fmean

from msgspec import Struct

from analysis.text.words import WordKey, word_key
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
    question: str = ""  # the question that a checkbox answers
    name: str = ""  # the name of the interactive field, if it is one
    struck: str = ""  # the words in the value's place that are struck out, and so not in `value`

    @property
    def is_pair(self) -> bool:
        """False for a checkbox that has nothing but its place, in a table or on the page."""
        return bool(self.key_words or self.name)


def ocr_confidence(words: list[Word]) -> float:
    """The chance that all the words were read right. The least certain word weighs most."""
    confidences = [word.confidence for word in words]
    return sqrt(fmean(confidences) * min(confidences))


def words_in(fields: Iterable[Field]) -> set[WordKey]:
    return {word_key(word) for field in fields for word in (*field.key_words, *field.value_words)}
