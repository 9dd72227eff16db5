"""Turn the best-scoring pairs into fields, and the keys that are left into blank ones."""

import math
from collections.abc import Iterator
from itertools import pairwise

from analysis.diagnostics import record
from analysis.forms import Field, ocr_confidence, vocabulary
from analysis.forms import thresholds as th
from analysis.forms.amounts import is_doubtful
from analysis.forms.boxes import filled_boxes
from analysis.forms.extent import (
    Rows,
    has_loose_end,
    line_over,
    rest_of_key,
    whole_key,
    whole_value,
)
from analysis.forms.matching import Pair, best_pairs
from analysis.forms.recipients import recipient_lists
from analysis.forms.scoring import Scorer
from analysis.forms.segments import Segment, reserved, words_of
from ocr.page import Box, Line, Word


def boxed_fields(scorer: Scorer, segments: list[Segment]) -> Iterator[Field]:
    boxes = list(filled_boxes(scorer, segments))
    scorer.learn([(label[-1], entry[0][0]) for label, entry in boxes])
    for label, entry in boxes:
        field = _filled(th.FILLED_BOX, label, entry)
        reason = "boxed_fields: a label and an entry have a box to themselves"
        words = field.key_words + field.value_words
        record("field", words, True, reason, key=field.key, value=field.value, score=th.FILLED_BOX)
        yield field


def listed_fields(scorer: Scorer, segments: list[Segment]) -> Iterator[Field]:
    for key, rows in recipient_lists(segments, scorer.near):
        field = _filled(th.NAME_LIST, [key], rows)
        reason = "listed_fields: names follow a key that asks for them"
        words = field.key_words + field.value_words
        record("field", words, True, reason, key=field.key, value=field.value, score=th.NAME_LIST)
        yield field


def printed_fields(scorer: Scorer, segments: list[Segment]) -> Iterator[Field]:
    links = [link for key in segments if not key.taken for link in scorer.links(key)]
    accepted = _accept(scorer, links)
    keys = [whole_key(scorer, link.key) + rest_of_key(scorer, link) for link in accepted]
    blanks = [(key, _as_blank(scorer, key)) for key in segments if not key.taken]
    for key, odds in blanks:
        key.taken = odds > 0
        if odds > 0 or scorer.as_key(key) >= th.MIN_BLANK_SCORE:
            reason = "as_blank: a key without a value is kept if its score is above zero"
            record("field", key.words, odds > 0, reason, key=key.text, score=odds)
    blanks = [(key, odds) for key, odds in blanks if odds > 0]
    values = [whole_value(scorer, link, rows) for link, rows in accepted.items()]
    for link, key_lines, rows in zip(accepted, keys, values, strict=True):
        field = _filled(link.odds, key_lines, rows)
        if has_loose_end(scorer, link.key, rows):
            field.confidence *= th.LOOSE_END
        if is_doubtful(link.key, link.value, scorer.near):
            field.confidence = min(field.confidence, th.DOUBTFUL_CONFIDENCE)
        yield field
    for key, odds in blanks:
        words = words_of(whole_key(scorer, key))
        value_area = scorer.graphics.mirror(_value_area(scorer, key))
        line = Line(words)
        yield Field(line.text, "", line.box, value_area, _confidence(odds, words), words)


def _accept(scorer: Scorer, links: list[Pair]) -> dict[Pair, Rows]:
    """The best pairs. A clear one takes its further lines before a doubtful one can claim them."""
    chosen = best_pairs(links)
    clear = [link for link in chosen if link.odds >= th.CLEAR_PAIR]
    others = sorted((link for link in links if link.odds < th.CLEAR_PAIR), key=lambda x: -x.odds)
    accepted: dict[Pair, Rows] = {}

    def take(pairs: list[Pair]) -> None:
        for link in pairs:
            if not (link.key.taken or link.value.taken):
                link.key.taken = link.value.taken = True
                accepted[link] = [[link.value]]
                # Take the address now, before a line such as "Accounts Payable" becomes a key.
                if vocabulary.introduces_party(link.key.text):
                    accepted[link] = whole_value(scorer, link, accepted[link])

    take(clear)
    for link, rows in accepted.items():
        if upper := line_over(scorer, link):
            upper.taken = True
            rows.insert(0, [upper])
    # What stands after a label of its own is left for that label.
    keys = {link.key for link in accepted}
    named = (
        value
        for _, key, value in chosen
        if vocabulary.is_label_like(key.text) or scorer.near.before(key.box) in keys
    )
    with reserved([value for value in named if not value.taken]):
        for link, rows in accepted.items():
            accepted[link] = whole_value(scorer, link, rows, sure=True)
    take(chosen + others)
    for link in links:
        best = "it is the best pair for this key and this value"
        reason = best if link in accepted else "its key or value is in a pair that scores higher"
        link.record(link in accepted, f"printed_fields: {reason}")
    return accepted


def _filled(odds: float, key_lines: list[Segment], rows: Rows) -> Field:
    key = Line(words_of(key_lines))
    value = Line([word for row in rows for word in words_of(row)])
    lines = map(_row_text, rows)
    # Each further piece is one more guess about where the field ends.
    odds -= th.EXTRA_SEGMENT * min(len(key_lines) + sum(map(len, rows)) - 2, 3)
    weakest = min(word.confidence for word in value.words)
    confidence = min(_confidence(odds, [*key.words, *value.words]), weakest)
    field = Field(
        key.text, "\n".join(filter(None, lines)), key.box, value.box, confidence, key.words
    )
    field.value_words = [word for word in value.words if not word.struck]
    field.struck = " ".join(word.text for word in value.words if word.struck)
    return field


def _row_text(row: list[Segment]) -> str:
    parts = [_standing_text(row[0])]
    for last, segment in pairwise(row):
        parts += [last.joiner.text if last.joiner else "", _standing_text(segment)]
    return " ".join(filter(None, parts))


def _standing_text(segment: Segment) -> str:
    standing = [word for word in segment.words if not word.struck]
    return segment.text if len(standing) == len(segment.words) else Line(standing).text


def _confidence(odds: float, words: list[Word]) -> float:
    """The chance that the pairing is right, times the chance that the words were read right."""
    return ocr_confidence(words) / (1 + math.exp(-th.CONFIDENCE_SLOPE * odds))


def _as_blank(scorer: Scorer, key: Segment) -> float:
    """The log-odds that it is the key of a field left empty."""
    odds = scorer.as_key(key)
    if odds < th.MIN_BLANK_SCORE:
        return odds
    text = scorer.near.after(key.box)
    if text and scorer.is_option(text):
        return th.NEVER
    if blank := scorer.blank(key):
        if text and text.rule == blank and not (text.taken or text.has_colon):
            return th.NEVER  # it is not empty
        return odds + (th.EMPTY_PLACE if scorer.on_form and not key.rule else 0)
    box = scorer.graphics.box_around(key.box)
    if _empty_place(scorer, key):
        return odds + th.EMPTY_PLACE
    if box and key.box.top - box.top < key.size < box.bottom - key.box.bottom:
        return odds + (th.ALONE_IN_BOX if len(scorer.near.within(box)) == 1 else th.SHARES_BOX)
    return odds - (th.FORM_NO_PLACE if scorer.on_form else th.NO_PLACE)


def _empty_place(scorer: Scorer, key: Segment) -> Box | None:
    """The cell, box or line that is drawn for the key's value, if nothing is written there."""
    if key.value_area:
        return scorer.graphics.mirror(key.value_area)
    if key.in_table or scorer.graphics.box_around(key.box):
        return None
    place = _box_under(scorer, key) or _box_beside(scorer, key) or _line_over(scorer, key)
    return None if place and scorer.near.within(place) else place


def _box_under(scorer: Scorer, key: Segment) -> Box | None:
    left, _, right, bottom = key.box
    next_line = Box(left, bottom + key.size / 2, right, bottom + 1.5 * key.size)
    box = scorer.graphics.box_around(next_line)
    return box if box and abs(box.left - left) <= key.size else None


def _box_beside(scorer: Scorer, key: Segment) -> Box | None:
    box = scorer.graphics.box_after(key.box) if vocabulary.is_label_like(key.text) else None
    if not box or box.width < 2 * box.height:  # it is probably a checkbox
        return None
    following = scorer.near.after(key.box)
    return None if following and following.box.left < box.right else box


def _line_over(scorer: Scorer, key: Segment) -> Box | None:
    """The space above the rule over a caption such as "Signature"."""
    rule = scorer.graphics.rule_over(key.box)
    if not rule or key.has_colon or rule.width > scorer.graphics.page.width / 2:
        return None
    if not (scorer.on_form and vocabulary.is_known_label(key.text)):
        return None
    return rule._replace(top=rule.top - 1.5 * key.size)


def _value_area(scorer: Scorer, key: Segment) -> Box:
    _, top, right, bottom = key.box
    if blank := scorer.blank(key):
        return Box(blank.left, top, blank.right, bottom)
    if place := _empty_place(scorer, key):
        return place
    box = scorer.graphics.box_around(key.box)
    if box and box.bottom - bottom > key.size:
        return box._replace(top=bottom)
    following = scorer.near.after(key.box)
    limit = following.box.left if following else scorer.graphics.page.width
    return Box(right, top, max(min(right + th.BLANK_WIDTH * key.size, limit), right), bottom)
