"""Score whether one segment is the value of another, as a sum of log-odds over features."""

from collections.abc import Iterator
from functools import cache
from statistics import median

from analysis.diagnostics import record
from analysis.forms import kinds, ocr_confidence, vocabulary
from analysis.forms import thresholds as th
from analysis.forms.conventions import Conventions
from analysis.forms.graphics import Graphics
from analysis.forms.matching import Pair, best_pairs
from analysis.forms.neighbours import Neighbours, aligned, flush, same_row
from analysis.forms.prompts import Prompts, may_prompt
from analysis.forms.segments import Segment
from analysis.text import patterns
from analysis.text.words import word_key
from ocr.order.thresholds import MAX_LABEL_SIZE
from ocr.page import Box


class Scorer:
    def __init__(self, graphics: Graphics, near: Neighbours, segments: list[Segment]) -> None:
        self.graphics, self.near = graphics, near
        # These are asked about a segment again for each of its neighbours.
        self.blank, self.as_key = cache(self._blank), cache(self._as_key)
        self._usual_size = median(each.size for each in segments) if segments else 0
        inputs = [*graphics.page.widgets, *graphics.combs]
        keys = sum(map(self._is_plain_key, segments)) + len(inputs)
        self.on_form = keys >= th.MIN_FORM_KEYS
        self._prompts = Prompts(graphics, near, self.blank)
        self._placed = cache(self._place)
        self.conventions = Conventions([])  # the clear pairs are found without any
        self._sample = [(key, value) for _, key, value in self.clear(segments)]
        self.conventions = Conventions(self._sample)

    def learn(self, pairs: list[tuple[Segment, Segment]]) -> None:
        """Add pairs that were found without scoring to those that show the page's conventions."""
        if new := [pair for pair in pairs if pair not in self._sample]:
            self.conventions = Conventions(self._sample + new)

    def clear(self, segments: list[Segment]) -> list[Pair]:
        """The pairs about which there is little doubt."""
        pairs = (pair for key in segments if not key.taken for pair in self._scored(key))
        return best_pairs(pair for pair in pairs if pair.odds >= th.CLEAR_PAIR)

    def _is_plain_key(self, segment: Segment) -> bool:
        """Whether it clearly is a form's key, and not a speaker in a play or a line of contents."""
        text = segment.text
        if segment.in_prose or vocabulary.is_clause(text) or vocabulary.is_caption(text):
            return False
        if (segment.in_table and not segment.has_colon) or patterns.is_note(segment.text):
            return False
        if not (segment.has_colon or vocabulary.is_label_like(segment.text) or self.blank(segment)):
            return False
        if text[0].islower() and not (segment.has_colon or self.blank(segment)):
            return False
        value = self._next_to(segment)
        is_page_number = value and segment.leader and value.text.isdecimal() and len(value.text) < 4
        if value and not vocabulary.is_sentence(value.text) and not is_page_number:
            return True
        return vocabulary.is_known_label(segment.text)

    def _blank(self, key: Segment) -> Box | None:
        """The line or the leader that is printed after the key, for its value."""
        blank = key.leader or self.graphics.blank_after(key.box)
        if not blank or self.graphics.dividers_between(key.box, blank):
            return None
        following = self.near.after(key.box)
        are_headings = following and self._is_underlined(key) and self._is_underlined(following)
        return None if are_headings and not key.leader else blank

    def _is_underlined(self, segment: Segment) -> bool:
        return not segment.rule and bool(self.graphics.rule_under(segment.box))

    def _as_key(self, key: Segment) -> float:
        """Score the segment as a key, from its own wording and context."""
        text = key.text
        if not patterns.has_letters(text) or vocabulary.is_caption(text):
            return th.NEVER
        if len(text) == 1 and not key.has_colon:
            return th.NEVER
        if vocabulary.is_unit(text) and self._follows_number(key):
            return th.NEVER
        if (key.amount or key.is_numbered_line) and not key.in_record:
            return th.LABEL_CELL
        if key.in_record or (key.under_label and not key.has_colon):
            return th.NEVER
        if self._follows_square(key) and not (key.has_colon or self.blank(key)):
            return th.NEVER
        if key.is_label and not key.has_colon:
            return th.LABEL_CELL
        if not self.on_form and (text.casefold() in ("to", "from", "no") or patterns.is_note(text)):
            return th.NEVER
        is_bare = not (key.has_colon or key.leader or key.opposite or self.graphics.page.rules)
        if is_bare and not self.on_form and not vocabulary.is_label_like(text):
            return th.NEVER
        if vocabulary.is_known_label(text):
            odds = th.KNOWN_COLON if key.has_colon else th.KNOWN
        elif vocabulary.is_label_like(text):
            odds = th.LABEL_COLON if key.has_colon else th.LABEL
        elif key.has_colon:
            odds = th.FORM_COLON if self.on_form else th.COLON
        else:
            odds = th.QUESTION if text.endswith("?") else th.FORM_TEXT if self.on_form else th.TEXT
            odds -= th.DATA_KEY * (vocabulary.is_data(text) and not key.leader)
        is_prompt = self.on_form and key.has_colon and len(key.words) < th.SENTENCE_WORDS
        odds -= th.CLAUSE_KEY * (
            vocabulary.is_clause(text) and not (is_prompt or text.endswith("?"))
        )
        extra_words = max(len(vocabulary.terms(text)) - th.MAX_LABEL_WORDS, 0)
        odds -= (th.LEADER_WORD if key.leader else th.EXTRA_WORD) * extra_words
        odds -= th.LOWER_CASE * vocabulary.starts_in_lower_case(text)
        odds -= th.INCOMPLETE * vocabulary.is_incomplete(text)
        odds -= th.IN_PROSE * key.in_prose
        odds -= th.ILLEGIBLE * (key.words[0].scanned and ocr_confidence(key.words) < th.LEGIBLE)
        is_large = key.size > th.TITLE_SIZE * self._usual_size and key.bold
        odds -= th.TITLE_KEY * (is_large and not (key.has_colon or vocabulary.is_known_label(text)))
        stands_out = key.has_colon or key.leader or vocabulary.is_total(text)
        return odds - th.IN_TABLE * (key.in_table and not stands_out)

    def _follows_number(self, unit: Segment) -> bool:
        number = self.near.before(unit.box)
        if not number or not number.rule or not number.text.isdecimal():
            return False
        return unit.box.left - number.rule.right < unit.size / 2

    def _as_value(self, key: Segment, value: Segment) -> float:
        if value.is_numbered_line or value.amount or vocabulary.is_instruction(value.text):
            return th.NEVER
        if vocabulary.is_no_entry(key.text, value.text) or (key.is_item and value.is_item):
            return th.NEVER
        are_numbered = all(vocabulary.has_box_number(each.text) for each in (key, value))
        if are_numbered and value.size <= key.size:
            return th.KNOWN_VALUE  # the label of the next box
        if vocabulary.is_street(value.text) and self.as_key(key) < -1:
            return th.STREET_VALUE  # a name over its address
        if vocabulary.is_data(value.text):
            return th.DATA_VALUE
        is_expected = vocabulary.is_known_label(key.text) or vocabulary.introduces_text(key.text)
        if vocabulary.is_sentence(value.text) and not is_expected:
            return th.FORM_SENTENCE if self.on_form else th.SENTENCE
        if len(value.text) == 1 and value.text.islower() and value.text != "x":
            return th.KNOWN_VALUE  # the letter that numbers another box, or a speck
        if self.is_option(value) or self._labels_next_blank(key, value):
            return th.NEVER
        if self.on_form and key.text.endswith("?") and vocabulary.is_answer(value.text):
            return th.ANSWER_VALUE
        if value.text.casefold() == "no":
            return 0
        if vocabulary.is_known_label(value.text):
            is_last = (
                key.has_colon and same_row(key.box, value.box) and not self.near.after(value.box)
            )
            return th.LABEL_VALUE if is_last and not self.blank(value) else th.KNOWN_VALUE
        is_led_to = key.entry or key.leader
        return th.LABEL_VALUE * (vocabulary.is_label_like(value.text) and not is_led_to)

    def _labels_next_blank(self, key: Segment, text: Segment) -> bool:
        """Whether it stands on no line, between the key's empty line and one of its own."""
        blank = None if key.leader else self.blank(key)
        is_past = blank and same_row(key.box, text.box) and blank.right < text.box.left + text.size
        return bool(is_past) and self._has_own_blank(text)

    def is_option(self, answer: Segment) -> bool:
        """Whether it is printed to be chosen, as the "Yes" of "Yes No" is."""
        if self._follows_square(answer) and not vocabulary.is_data(answer.text):
            return True
        following = self.near.after(answer.box)
        if following and self._is_passed_over(answer, following):
            return True
        if answer.text.casefold() != "yes":
            return False
        if following and len(following.text) == 1:
            following = self.near.after(following.box)
        return bool(following and following.text.casefold() == "no")

    def _is_passed_over(self, option: Segment, cross: Segment) -> bool:
        """Whether it is the word before a cross that ticks the next one: "Poor  X Fair"."""
        if cross.text not in ("X", "x") or option.rule or not option.text.isalpha():
            return False
        ticked = self.near.after(cross.box)
        is_close = cross.box.left - option.box.right < th.LABEL_DISTANCE * option.size
        return bool(is_close and ticked and not ticked.has_colon)

    def _follows_square(self, segment: Segment) -> bool:
        """Whether a checkbox that shares its sides with a grid, and so is no mark, precedes it."""
        square = self.graphics.square_before(segment.box)
        return bool(square and not self.near.within(square))

    def links(self, key: Segment) -> Iterator[Pair]:
        """The pairs that the segment could be the key of."""
        pairs = list(self._scored(key))
        if not pairs and (own := self.as_key(key)) < th.MIN_KEY_SCORE:
            reason = "as_key: its wording or its place in a table or in prose rules it out as a key"
            record("key", key.words, False, reason, key=key.text, score=own)
        for pair in pairs:
            if pair.odds > 0:
                yield pair
            else:
                pair.record(False, "links: the score is not above zero")

    def _scored(self, key: Segment) -> Iterator[Pair]:
        for pair in self._placed(key):
            if not pair.value.taken:
                yield pair._replace(odds=pair.odds + self._by_conventions(key, pair.value))

    def _by_conventions(self, key: Segment, value: Segment) -> float:
        if key.amount:
            return 0
        page = self.conventions
        has_contrast = page.contrast(key, value)
        odds = th.CONTRAST * has_contrast
        is_named = key.has_colon or vocabulary.is_label_like(key.text)
        odds -= th.WRONG_STYLE * (page.is_value_style(key) and not is_named)
        is_given = vocabulary.is_data(value.text) or (key.has_colon and key.line == value.line)
        odds -= th.WRONG_STYLE * (page.is_key_style(value) and not is_given)
        # "Ocean freight" is no label if it is set as a value.
        if has_contrast and vocabulary.is_label_like(value.text):
            odds -= max(min(self._as_value(key, value), 0), th.KNOWN_VALUE)
        odds += th.IN_COLUMNS * (same_row(key.box, value.box) and page.in_columns(key, value))
        odds -= th.LETTERHEAD * (page.is_in_letterhead(value) and not self._is_marked(key, value))
        if self.on_form and self._prompts.asks_for(key, value, page):
            odds += max(th.PROMPT - self.as_key(key), 0)
            odds += th.IN_TABLE * (key.in_table and not same_row(key.box, value.box))
        return odds

    def _is_marked(self, key: Segment, value: Segment) -> bool:
        """Whether anything but their places suggests that the two are a pair."""
        if key.has_colon or key.is_label or vocabulary.is_known_label(key.text):
            return True
        is_drawn = value.rule or self.graphics.box_around(value.box) or self._is_underlined(key)
        return bool(is_drawn) or patterns.has_digit(value.text)

    def _place(self, key: Segment) -> list[Pair]:
        """Score the key with each text around it, by their wording and their places."""
        own = self.as_key(key)
        if own < th.MIN_KEY_SCORE and not (self.on_form and may_prompt(key)):
            return []
        if key.amount:
            return [Pair(own + th.DATA_VALUE + th.OPPOSITE_CELL, key, key.amount)]
        if key.is_numbered_line:
            return []
        pairs = []
        for value, weigh in (
            (self._next_to(key), self._beside),
            (self._under(key), self._below),
            (self._over(key), self._above),
        ):
            # Only its layout can redeem such a key, and never before a sentence.
            if value and own < th.MIN_KEY_SCORE and vocabulary.is_sentence(value.text):
                continue
            if value and not value.has_colon:
                odds = own + self._as_value(key, value) + weigh(key, value)
                # A table's heading agrees with its column too, so only a row gains by it.
                agreement = kinds.agreement(key.text, value.text)
                odds += th.EXPECTED_KIND * min(agreement, same_row(key.box, value.box))
                odds += th.OPPOSITE_CELL * (key.opposite == word_key(value.words[0]))
                pairs.append(Pair(odds, key, value))
        return pairs

    def _next_to(self, key: Segment) -> Segment | None:
        value = key.entry or self.near.after(key.box)
        if value and key.has_colon and vocabulary.is_aside(value.text) and not value.rule:
            following = self.near.after(value.box)
            if following and following.rule and vocabulary.is_data(following.text):
                return following  # "Budget: (revised) ___"
        if not value and key.has_colon and vocabulary.is_sum_label(key.text):
            # A card slip prints the amount at the right of the next line.
            row = key.box._replace(left=key.box.right, right=self.graphics.page.width)
            lower = self.near.below(row, key.size)
            is_amount = lower and patterns.is_price(lower.text) and not self.near.before(lower.box)
            return lower if is_amount else None
        # A tax form repeats the number of each line just before the place for its amount.
        if value and key.leader and value.text == key.words[0].text.rstrip("."):
            return self.near.after(value.box)
        return value

    def _beside(self, key: Segment, value: Segment) -> float:
        distance = (value.box.left - key.box.right) / key.size
        dividers = self.graphics.dividers_between(key.box, value.box)
        blank = self.blank(key)
        odds = 0.0
        at_leader_end = key.leader and value.box.left < key.leader.right + 2 * key.size
        stacked = self._pairs_stacked_with(key, value)
        led_to = at_leader_end or (key.leader and (stacked or vocabulary.is_data(value.text)))
        if led_to or (blank and _is_written_on(blank, key, value)):
            expected = self.on_form or vocabulary.is_label_like(key.text)
            odds += th.FORM_BLANK if expected else th.BLANK
        elif blank and not (vocabulary.is_total(key.text) and patterns.is_price(value.text)):
            odds -= th.EMPTY_BLANK  # the key's own line is empty
        elif value.rule and value.rule != key.rule and not dividers:
            odds += th.OWN_RULE - th.OWN_RULE_DISTANCE * distance
        elif not (key.is_label or vocabulary.is_total(key.text)):
            odds -= th.FAR_DISTANCE * max(distance - th.FAR, 0)
        if key.rule and key.rule != value.rule and not key.has_colon and not dividers:
            odds -= th.KEY_ON_RULE  # the key is on a rule, as a value would be
        if self._has_box_after(key, value):
            odds += th.BOX_AFTER
        elif dividers and distance > th.FAR and self._only_value_is_boxed(key, value):
            odds -= th.OTHER_BOX
        elif dividers:
            odds += th.NEXT_CELL if dividers == 1 and self._fills_box(key) else th.DIVIDED
        shared = key.box.y_overlap(value.box) / min(key.box.height, value.box.height)
        odds -= th.OFF_BASELINE * (shared < th.OFF_ROW and not (blank or value.rule))
        is_apart = abs(value.line - key.line) > th.MAX_LINES_APART
        in_step = stacked and abs(key.box.bottom - value.box.bottom) < th.SAME_BASELINE * key.size
        is_listed = in_step and vocabulary.is_label_like(key.text)
        odds -= th.OTHER_BLOCK * (is_apart and not (key.opposite or is_listed))
        is_title = key.size > th.TITLE_SIZE * value.size and distance > th.VALUE_WORD_GAP
        odds -= th.TITLE_KEY * (is_title and not (key.has_colon or blank))
        odds += th.BOLD_BESIDE * (key.bold and not value.bold)
        odds += min(stacked, th.MAX_STACKED)
        odds -= th.VALUE_IS_KEY * self._has_own_blank(value)
        odds -= th.VALUE_IS_KEY * (key.heads is not None and value.heads is not None)
        return odds - self._unmarked(key, value)

    def _unmarked(self, key: Segment, value: Segment) -> float:
        """The log-odds lost if only their wording suggests that two texts in a row are a pair."""
        if key.has_colon:
            return 0
        is_close = value.box.left - key.box.right < th.KEY_WORD_GAP * key.size
        is_known = vocabulary.is_known_label(key.text)
        runs_on = is_close and value.text[0].islower() and not vocabulary.is_data(value.text)
        is_entry = is_known or self._prompts.is_on_blank(key, value)
        lost = th.MID_SENTENCE * (runs_on and not is_entry)
        if self.blank(key):
            return lost
        is_numbered = is_close and vocabulary.ends_with_number_sign(key.text)
        lost += th.ROW_OF_CELLS * (self._in_row_of_cells(key, value) and not is_numbered)
        if patterns.has_digit(value.text):
            return lost
        return lost + th.BARE_WORDS * (not (key.opposite or (is_known and not key.in_table)))

    def _only_value_is_boxed(self, key: Segment, value: Segment) -> bool:
        box = self.graphics.box_around(value.box)
        is_shared = box and len(self.near.within(box)) > 1
        return bool(is_shared and not self.graphics.box_around(key.box))

    def _has_box_after(self, key: Segment, value: Segment) -> bool:
        """Whether the key stands free, before a box that the value has to itself."""
        box = self.graphics.box_after(key.box)
        if not box or key.box.right > box.left or self.graphics.box_around(key.box):
            return False
        return self.near.within(box) == [value]

    def _fills_box(self, key: Segment) -> bool:
        """Whether the key's box has no space for a value, which must then be in the next box."""
        box = self.graphics.box_around(key.box)
        if not box:
            return True
        return box.bottom - key.box.bottom < max(key.size, 1.5 * (key.box.top - box.top))

    def _has_own_blank(self, value: Segment) -> bool:
        """Whether the supposed value has a blank of its own, as a key has."""
        return not value.rule and not vocabulary.is_data(value.text) and bool(self.blank(value))

    def _pairs_stacked_with(self, key: Segment, value: Segment) -> float:
        """How many of the rows above and below look like pairs in the same two columns."""
        reach, pairs = th.STACK_GAP * key.size, 0.0
        for other in (self.near.above(key.box, reach), self.near.below(key.box, reach)):
            if other and aligned(key, other) and not vocabulary.is_data(other.text):
                its_value = self.near.after(other.box)
                if its_value and not its_value.has_colon and aligned(value, its_value):
                    is_label = other.has_colon or vocabulary.is_label_like(other.text)
                    pairs += 1.0 if is_label else 0.5 * self.on_form
        return pairs

    def _in_row_of_cells(self, key: Segment, value: Segment) -> bool:
        """Whether the row goes on with something that cannot start another pair."""
        third = self.near.after(value.box)
        if not third or third.has_colon:
            return False
        if vocabulary.is_data(third.text):
            return third.box.left - value.box.right > th.CELL_GAP * key.size
        if vocabulary.is_data(value.text):
            return False
        fourth = self.near.after(third.box)
        if not fourth:
            return True
        is_pair = vocabulary.is_label_like(third.text) or vocabulary.is_data(fourth.text)
        return not (is_pair or key.is_label)

    def _under(self, key: Segment) -> Segment | None:
        """What is written under the key: anywhere in its box, or else right below it."""
        if box := self.graphics.box_around(key.box):
            following = self.near.after(key.box)
            right = min(box.right, following.box.left - key.size) if following else box.right
            area = key.box._replace(right=max(right, key.box.right))
            if inside := self.near.below(area, box.bottom - key.box.bottom - key.size / 2):
                return inside
        if key.heads:
            return key.heads
        opens = key.has_colon or vocabulary.introduces_text(key.text)
        area = key.box._replace(right=key.box.right + key.size * (3 if opens else 0.5))
        if (value := self.near.below(area, 2 * key.size)) or not (opens and self.on_form):
            return value
        # An answer that has its lines to itself may be indented, and start after an empty line.
        area = key.box._replace(right=key.box.right + th.FAR * key.size)
        value = self.near.below(area, th.ANSWER_GAP * key.size)
        is_alone = value and not (self.near.after(key.box) or self.near.before(value.box))
        return value if is_alone else None

    def _below(self, key: Segment, value: Segment) -> float:
        box = self.graphics.box_around(key.box)
        opens_text = vocabulary.introduces_text(key.text) and self.on_form and not key.has_colon
        outdented = value.box.left < key.box.left - 2 * key.size and not aligned(key, value)
        odds = th.BELOW - th.IN_TABLE * key.in_table - th.OUTDENTED * outdented
        if box and box.contains(value.box.centre):
            odds += th.SAME_BOX if key.box.top - box.top < th.BOX_PADDING * key.size else 0
        else:
            odds -= th.BELOW_DISTANCE * max((value.box.top - key.box.bottom) / key.size - 1, 0)
            odds -= 0 if aligned(key, value) or key.has_colon or opens_text else 1
            odds -= th.PAST_BORDER * (key.has_colon and self._is_past_border(key, value))
        odds += th.SMALL_KEY * (key.size < MAX_LABEL_SIZE * value.size)
        odds += th.BOX_BELOW * (not box and self._is_box_for(key, value))
        odds -= th.SMALL_KEY * (value.size < MAX_LABEL_SIZE * key.size and key.heads is not value)
        bolder = key.bold > value.bold or (key.bold != value.bold and patterns.is_price(value.text))
        odds += th.BOLD_ABOVE * (bolder and not vocabulary.is_sentence(value.text))
        odds += th.BOLD_ABOVE * (
            not box and self._is_underlined(key) and not self._is_underlined(value)
        )
        odds += th.ADDRESS * (vocabulary.introduces_party(key.text) or opens_text)
        odds += th.PAIR_IN_ROW * max(self._pairs_in_row_with(key, value), 2 * (key.heads is value))
        odds += th.ROW_OF_HEADINGS * (key.heads is value)
        is_complete = key.has_colon or vocabulary.ends_with_number_sign(key.text)
        has_text = is_complete and self._has_text_after(key, value)
        odds -= th.HAS_BLANK * bool(self.blank(key)) + th.HAS_TEXT * has_text
        odds -= th.VALUE_IS_KEY * ((value.in_table and not key.in_table) or value.heads is not None)
        odds -= th.WRAPPED_LABEL * self._is_second_line(key, value)
        odds -= th.VALUE_IS_KEY * (self._has_own_blank(value) or self._starts_pair(key, value))
        return odds - th.HEADS_COLUMN * self._heads_column(value)

    def _is_past_border(self, key: Segment, value: Segment) -> bool:
        """Whether the value is in a box that starts under the key, and is too wide to be its."""
        box = self.graphics.box_around(value.box)
        if not box or box.top < key.box.centre[1]:
            return False
        return box.left < key.box.left - th.FAR * key.size or box.width > th.WIDE_BOX * key.size

    def _is_second_line(self, key: Segment, value: Segment) -> bool:
        """Whether on a form it follows in the key's own type and spacing, as more of its label."""
        if vocabulary.is_aside(value.text) and not key.has_colon:
            return True
        first, second = key.words[-1], value.words[0]
        is_open = patterns.ends_open(key.text.lower()) and not vocabulary.is_label_like(key.text)
        if (
            is_open
            and not key.heads
            and value.size <= key.size
            and not vocabulary.is_data(value.text)
        ):
            return True
        if not (self.on_form and first.font) or key.has_colon or vocabulary.is_data(value.text):
            return False
        is_alike = (first.font, round(first.size)) == (second.font, round(second.size))
        is_close = value.box.top - key.box.bottom < th.KEY_LINE_GAP * key.size
        is_party = vocabulary.introduces_party(key.text)
        return (
            is_alike
            and is_close
            and not (is_party or self.graphics.rules_between(key.box, value.box))
        )

    def _is_box_for(self, key: Segment, value: Segment) -> bool:
        """Whether the value has a box to itself, which starts right under the key."""
        box = self.graphics.box_around(value.box)
        if not box or len(self.near.within(box)) > 1:
            return False
        gap, over = box.top - key.box.bottom, self.graphics.rule_over(key.box)
        if (
            over
            and over.width < box.width + th.WIDE_BOX * key.size
            and key.box.top - over.bottom < gap / 2
        ):
            return False  # it is the caption of the box above
        return abs(box.left - key.box.left) < key.size and gap < key.size

    def _has_text_after(self, key: Segment, lower: Segment) -> bool:
        """Whether text follows the key closely, or starts the lines that `lower` is one of."""
        following = self.near.after(key.box)
        if not following or following.has_colon or vocabulary.is_instruction(following.text):
            return False
        return following.box.left - key.box.right < key.size or flush(following, lower)

    def _starts_pair(self, key: Segment, value: Segment) -> bool:
        """Whether something follows the supposed value that no other key stands over."""
        following = self.near.after(value.box)
        if not following or following.has_colon or vocabulary.is_data(value.text):
            return False
        over = self.near.above(following.box, 2 * key.size)
        near = following.box.left - value.box.right < th.FAR * key.size
        has_key = over and same_row(over.box, key.box) and not vocabulary.is_data(over.text)
        return near and not has_key

    def _pairs_in_row_with(self, key: Segment, value: Segment) -> int:
        """How many of the key's neighbours also have a value under them, in the same row."""
        pairs = 0
        for other in (self.near.before(key.box), self.near.after(key.box)):
            its_value = other and self.near.below(other.box, 2 * key.size)
            if not other or not its_value or its_value is value or vocabulary.is_data(other.text):
                continue
            if same_row(value.box, its_value.box) and not its_value.has_colon:
                is_heading = self._is_underlined(other) and not self._is_underlined(its_value)
                named = is_heading or vocabulary.is_label_like(other.text)
                answered = named and not vocabulary.is_label_like(its_value.text)
                pairs += answered or vocabulary.is_data(its_value.text)
        return pairs

    def _heads_column(self, value: Segment) -> bool:
        """Whether figures of the same sort go on below, as in a table."""
        following = self.near.below(value.box, th.CELL_GAP * value.size)
        if not following or patterns.has_letters(value.text):
            return False
        return not patterns.has_letters(following.text) and aligned(value, following)

    def _over(self, key: Segment) -> Segment | None:
        """What is written over the key, if a rule runs between them."""
        is_caption = self.graphics.rule_over(key.box)
        return self.near.above(key.box, th.CAPTION_GAP * key.size) if is_caption else None

    def _above(self, key: Segment, value: Segment) -> float:
        """Score a key that is a caption under the rule on which its value is written."""
        rule = self.graphics.rule_over(key.box)
        on_rule = rule and rule == self.graphics.rule_under(value.box)
        if not on_rule or value.in_prose or self.graphics.box_around(key.box):
            return th.NEVER
        if self.graphics.is_corner(key.box):
            return th.NEVER
        odds = th.ABOVE + th.SMALL_CAPTION * (key.size < MAX_LABEL_SIZE * value.size)
        is_first = not (self.near.before(value.box) or self.near.before(key.box))
        is_named = vocabulary.is_label_like(key.text) and not vocabulary.is_label_like(value.text)
        if value.rule and is_first and is_named:
            odds += th.FREE_LINE * (value.rule.width < self.graphics.page.width / 2)
        return odds - th.NO_CAPTION * (key.has_colon or bool(self.blank(key)) or bool(key.rule))


def _is_written_on(blank: Box, key: Segment, value: Segment) -> bool:
    """Whether the value starts on the line. On a scan, the line may end where the value starts."""
    overlap = 0 if value.words[0].scanned else key.size
    return value.rule == blank or value.box.left < blank.right - overlap
