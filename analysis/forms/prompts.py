"""Recognise a key by its layout, where its wording would rule it out: "If joint return, ..."."""

from collections.abc import Callable

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.conventions import Conventions
from analysis.forms.graphics import Graphics
from analysis.forms.neighbours import Neighbours, flush, same_row
from analysis.forms.segments import Segment
from analysis.text import patterns
from ocr.order.thresholds import MAX_LABEL_SIZE
from ocr.page import Box


def may_prompt(key: Segment) -> bool:
    if key.in_record or key.under_label or len(key.text) < th.MIN_PROMPT_LENGTH:
        return False
    is_words = patterns.has_letters(key.text) and not vocabulary.is_caption(key.text)
    return is_words and not vocabulary.is_instruction(key.text)


class Prompts:
    def __init__(
        self, graphics: Graphics, near: Neighbours, blank: Callable[[Segment], Box | None]
    ) -> None:
        self._graphics, self._near, self._blank = graphics, near, blank

    def asks_for(self, key: Segment, value: Segment, conventions: Conventions) -> bool:
        """Whether the layout of a form shows that the key asks for the value."""
        if not may_prompt(key) or vocabulary.is_sentence(value.text):
            return False
        if value.text[0].islower() or conventions.is_value_style(key):
            return False
        if same_row(key.box, value.box):
            return not key.in_table and self.is_on_blank(key, value)
        return self._stands_over(key, value) and self._differs(key, value, conventions)

    def is_on_blank(self, key: Segment, value: Segment) -> bool:
        """Whether the value is on the key's line, which is too long to be an underline."""
        if not value.rule or value.rule != self._blank(key):
            return False
        return value.rule.width > value.box.width + th.ROOMY_BLANK * key.size

    def _stands_over(self, key: Segment, value: Segment) -> bool:
        if value.box.top < key.box.top or self._graphics.rules_between(key.box, value.box):
            return False
        if not -1 < (value.box.left - key.box.left) / key.size < th.ENTRY_INDENT:
            return False
        # After two bold labels, one over the other, both are values.
        first, second = self._near.before(key.box), self._near.before(value.box)
        if not (first and second and flush(first, second)):
            return True
        return value.bold or not (first.bold and second.bold)

    def _differs(self, key: Segment, value: Segment, conventions: Conventions) -> bool:
        """Whether the type tells a printed label from its entry, not a header from its column."""
        is_boxed = bool(self._graphics.box_around(value.box))
        is_small = key.size < MAX_LABEL_SIZE * value.size
        is_named = vocabulary.has_noun(key.text)
        if conventions.contrast(key, value) and (is_small or not key.in_table):
            return is_boxed or is_named or not vocabulary.is_data(value.text)
        return is_small and is_boxed and is_named
