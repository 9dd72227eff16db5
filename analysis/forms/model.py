"""A form field: a key and its value."""

from msgspec import Struct

from ocr.page import Box, Mark, Word


class Field(Struct):
    key: str
    value: str  # lines are joined by "\n"; empty for a blank field and for a checkbox
    key_box: Box
    value_box: Box  # of a blank field, the space left for it
    confidence: float  # 0 to 1: how likely it is that this key and this value belong together
    key_words: list[Word] = []  # none where an interactive field has no printed label
    value_words: list[Word] = []
    mark: Mark | None = None  # the checkbox or radio button that is the value
    name: str = ""  # of the interactive field, if it is one
