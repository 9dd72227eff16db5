"""Weigh whether one phrase is the value of another.

Each sign adds to or takes from the log-odds of the pair, so a sum above zero is more likely right
than wrong. Distances are in type sizes.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from analysis import wording
from analysis.forms import vocabulary
from analysis.forms.neighbours import Neighbours, aligned, flush, level
from analysis.forms.paper import Paper
from analysis.forms.phrases import Phrase
from analysis.words import identity
from ocr.order.labels import SMALLER
from ocr.page import Box

FEWEST_KEYS_OF_A_FORM = 3
FAR = 12
NEVER = -9  # log-odds that no other sign outweighs


class Link(NamedTuple):
    odds: float
    key: Phrase
    value: Phrase


class Evidence:
    def __init__(self, paper: Paper, near: Neighbours, phrases: list[Phrase]) -> None:
        self.paper, self.near = paper, near
        # These are asked about a phrase again for each of its neighbours.
        self.blank, self.as_key = cache(self._blank), cache(self._as_key)
        keys = sum(map(self._is_plain_key, phrases)) + len([*paper.page.widgets, *paper.combs])
        self.on_form = keys >= FEWEST_KEYS_OF_A_FORM

    def _is_plain_key(self, phrase: Phrase) -> bool:
        """Whether it is a key such as a form has, and as a play or a list of contents has not."""
        if (
            phrase.in_prose
            or vocabulary.is_clause(phrase.text)
            or vocabulary.is_caption(phrase.text)
        ):
            return False
        if (phrase.in_table and not phrase.has_colon) or wording.is_note(phrase.text):
            return False
        if not (phrase.has_colon or vocabulary.names_something(phrase.text) or self.blank(phrase)):
            return False
        value = self._next_to(phrase)
        is_page_number = value and phrase.leader and value.text.isdecimal() and len(value.text) < 4
        if value and not vocabulary.is_sentence(value.text) and not is_page_number:
            return True
        return vocabulary.is_stock_label(phrase.text)

    def _blank(self, key: Phrase) -> Box | None:
        """The line or the leader that is printed after the key, for its value."""
        blank = key.leader or self.paper.blank_after(key.box)
        return None if blank and self.paper.walls_between(key.box, blank) else blank

    def _as_key(self, key: Phrase) -> float:
        """What the phrase's own wording says."""
        text = key.text
        if not wording.has_letters(text) or vocabulary.is_caption(text):
            return NEVER
        if key.in_record or (key.answers and not key.has_colon):
            return NEVER
        if key.is_label and not key.has_colon:
            return 1.0
        if not self.on_form and (text.casefold() in ("to", "from", "no") or wording.is_note(text)):
            return NEVER
        is_bare = not (key.has_colon or key.leader or key.faces or self.paper.page.rules)
        if is_bare and not self.on_form and not vocabulary.names_something(text):
            return NEVER
        if vocabulary.is_stock_label(text):
            odds = 3.0 if key.has_colon else 0.3
        elif vocabulary.names_something(text):
            odds = 2.6 if key.has_colon else -0.1
        elif key.has_colon:
            odds = 2.0 if self.on_form else 0.3
        else:
            odds = -0.5 if text.endswith("?") else -1.6 if self.on_form else -2.6
            odds -= 1.5 * (vocabulary.is_datum(text) and not key.leader)
        odds -= 2.5 * (vocabulary.is_clause(text) and not text.endswith("?"))
        extra_words = max(len(vocabulary.terms(text)) - vocabulary.MOST_LABEL_WORDS, 0)
        odds -= (0.1 if key.leader else 0.4) * extra_words
        odds -= 0.8 * vocabulary.starts_in_lower_case(text)
        odds -= 2 * (text[0] == "(" and ")" not in text)
        odds -= 4 * key.in_prose
        stands_out = key.has_colon or key.leader or vocabulary.is_total(text)
        return odds - 3 * (key.in_table and not stands_out)

    def _as_value(self, key: Phrase, value: Phrase) -> float:
        if vocabulary.is_street(value.text) and self.as_key(key) < -1:
            return -1  # a name over its address
        if vocabulary.is_datum(value.text):
            return 0.8
        if vocabulary.is_sentence(value.text) and not vocabulary.is_stock_label(key.text):
            return -0.5 if self.on_form else -3
        if value.text.casefold() == "no":
            return 0
        if vocabulary.is_stock_label(value.text):
            return -2.6
        return -0.8 * vocabulary.names_something(value.text)

    def links(self, key: Phrase) -> Iterator[Link]:
        own = self.as_key(key)
        if own < -4:
            return
        for value, weigh in (
            (self._next_to(key), self._beside),
            (self._under(key), self._below),
            (self.near.above(key.box, 1.2 * key.size), self._above),
        ):
            if value and not value.taken and not value.has_colon:
                odds = own + self._as_value(key, value) + weigh(key, value)
                odds += 1.6 * (key.faces == identity(value.words[0]))
                if odds > 0:
                    yield Link(odds, key, value)

    def _next_to(self, key: Phrase) -> Phrase | None:
        value = self.near.after(key.box)
        # A tax form repeats the number of each line just before the place for its amount.
        if value and key.leader and value.text == key.words[0].text.rstrip("."):
            return self.near.after(value.box)
        return value

    def _beside(self, key: Phrase, value: Phrase) -> float:
        distance = (value.box.left - key.box.right) / key.size
        walls = self.paper.walls_between(key.box, value.box)
        blank = self.blank(key)
        odds = 0.0
        led_to = key.leader and (
            vocabulary.is_datum(value.text) or value.box.left < key.leader.right + 2 * key.size
        )
        if led_to or (blank and value.box.left < blank.right - key.size):
            odds += 2.4 if self.on_form or vocabulary.names_something(key.text) else 1.0
        elif blank:
            odds -= 3  # the key's own line is empty
        elif value.line and value.line != key.line and not walls:
            odds += 1.5 - 0.05 * distance
        elif not vocabulary.is_total(key.text):
            odds -= 0.08 * max(distance - FAR, 0)
        if key.line and key.line != value.line and not key.has_colon and not walls:
            odds -= 1.5  # itself written on a line
        if self._has_box_after(key, value):
            odds += 2.4
        elif walls:
            odds += 0.4 if walls == 1 and self._fills_box(key) else -2.5
        odds += 1.2 * (key.bold and not value.bold)
        odds += min(self._pairs_stacked_with(key, value), 1.5)
        odds -= 2.0 * self._leads_on(value)
        if not key.has_colon and not blank:
            odds -= 1.5 * self._in_row_of_cells(key, value)
        return odds

    def _has_box_after(self, key: Phrase, value: Phrase) -> bool:
        """Whether the key stands free, before a box that the value has to itself."""
        box = self.paper.box_after(key.box)
        if not box or key.box.right > box.left or self.paper.box_round(key.box):
            return False
        return self.near.within(box) == [value]

    def _fills_box(self, key: Phrase) -> bool:
        """Whether its box has no room for a value, which must then be in the next."""
        box = self.paper.box_round(key.box)
        if not box:
            return True
        return box.bottom - key.box.bottom < max(key.size, 1.5 * (key.box.top - box.top))

    def _leads_on(self, value: Phrase) -> bool:
        """Whether the supposed value has a blank of its own, as a key has."""
        return not value.line and not vocabulary.is_datum(value.text) and bool(self.blank(value))

    def _pairs_stacked_with(self, key: Phrase, value: Phrase) -> float:
        """How many of the rows above and below look like pairs in the same two columns."""
        reach, pairs = 2.2 * key.size, 0.0
        for other in (self.near.above(key.box, reach), self.near.below(key.box, reach)):
            if other and aligned(key, other) and not vocabulary.is_datum(other.text):
                its_value = self.near.after(other.box)
                if its_value and not its_value.has_colon and aligned(value, its_value):
                    is_label = other.has_colon or vocabulary.names_something(other.text)
                    pairs += 1.0 if is_label else 0.5 * self.on_form
        return pairs

    def _in_row_of_cells(self, key: Phrase, value: Phrase) -> bool:
        """Whether the row goes on with something that cannot start another pair."""
        third = self.near.after(value.box)
        if not third or third.has_colon:
            return False
        if vocabulary.is_datum(third.text):
            return third.box.left - value.box.right > 1.5 * key.size
        return not vocabulary.is_datum(value.text) and not self.near.after(third.box)

    def _under(self, key: Phrase) -> Phrase | None:
        """What is written under the key: anywhere in its box, or else right below it."""
        if box := self.paper.box_round(key.box):
            following = self.near.after(key.box)
            right = min(box.right, following.box.left - key.size) if following else box.right
            area = key.box._replace(right=max(right, key.box.right))
            if inside := self.near.below(area, box.bottom - key.box.bottom - key.size / 2):
                return inside
        indent = key.size * (3 if key.has_colon else 0.5)
        return self.near.below(key.box._replace(right=key.box.right + indent), 2 * key.size)

    def _below(self, key: Phrase, value: Phrase) -> float:
        box = self.paper.box_round(key.box)
        odds = -1.2 - 3 * key.in_table
        if box and box.contains(value.box.centre):
            odds += 2.0 if key.box.top - box.top < key.size else 0
        else:
            odds -= 0.5 * max((value.box.top - key.box.bottom) / key.size - 1, 0)
            odds -= 0 if aligned(key, value) or key.has_colon else 1
            odds -= 2.5 * (value.box.left < key.box.left - 2 * key.size and not aligned(key, value))
        odds += 1.5 * (key.size < SMALLER * value.size)
        odds += 3.0 * (not box and self._is_box_for(key, value))
        odds -= 1.5 * (value.size < SMALLER * key.size)
        odds += 0.9 * (key.bold and not value.bold and not vocabulary.is_sentence(value.text))
        odds += 1.8 * vocabulary.introduces_party(key.text)
        odds += 1.3 * self._pairs_level_with(key, value)
        odds -= 1.5 * bool(self.blank(key)) + 3 * (key.has_colon and self._has_text_after(key))
        odds -= 2.0 * (self._leads_on(value) or self._starts_pair(key, value))
        return odds - 2.0 * self._heads_column(value)

    def _is_box_for(self, key: Phrase, value: Phrase) -> bool:
        """Whether the value has a box to itself, which starts right under the key."""
        box = self.paper.box_round(value.box)
        if not box or len(self.near.within(box)) > 1:
            return False
        return abs(box.left - key.box.left) < key.size and box.top - key.box.bottom < key.size

    def _has_text_after(self, key: Phrase) -> bool:
        following = self.near.after(key.box)
        close = following and following.box.left - key.box.right < key.size
        return bool(following and close and not following.has_colon)

    def _starts_pair(self, key: Phrase, value: Phrase) -> bool:
        """Whether something follows the supposed value that no other key stands over."""
        following = self.near.after(value.box)
        if not following or following.has_colon or vocabulary.is_datum(value.text):
            return False
        over = self.near.above(following.box, 2 * key.size)
        near = following.box.left - value.box.right < FAR * key.size
        return near and not (
            over and level(over.box, key.box) and not vocabulary.is_datum(over.text)
        )

    def _pairs_level_with(self, key: Phrase, value: Phrase) -> int:
        """How many of the key's neighbours also have a value under them, in the same row."""
        pairs = 0
        for other in (self.near.before(key.box), self.near.after(key.box)):
            its_value = other and self.near.below(other.box, 2 * key.size)
            if not other or not its_value or its_value is value or vocabulary.is_datum(other.text):
                continue
            if level(value.box, its_value.box) and not its_value.has_colon:
                named = vocabulary.names_something(other.text)
                pairs += vocabulary.is_datum(its_value.text) or (
                    named and not vocabulary.names_something(its_value.text)
                )
        return pairs

    def _heads_column(self, value: Phrase) -> bool:
        """Whether figures of the same sort go on below, as in a table."""
        following = self.near.below(value.box, 1.5 * value.size)
        if not following or wording.has_letters(value.text):
            return False
        return not wording.has_letters(following.text) and aligned(value, following)

    def _above(self, key: Phrase, value: Phrase) -> float:
        """A caption under the line on which its value is written."""
        rule = self.paper.rule_over(key.box)
        if not rule or rule != self.paper.rule_under(value.box) or self.paper.box_round(key.box):
            return NEVER
        odds = -0.4 + 1.2 * (key.size < SMALLER * value.size) + 0.3 * flush(key, value)
        return odds - 3 * (key.has_colon or bool(self.blank(key)) or bool(key.line))
