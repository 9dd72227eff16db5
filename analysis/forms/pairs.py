"""Accept the best-scoring pairs greedily, then extend each key and value to its full text."""

import math
from collections.abc import Iterator

from analysis.diagnostics import record
from analysis.forms import Field, ocr_confidence, vocabulary
from analysis.forms import thresholds as th
from analysis.forms.amounts import is_doubtful
from analysis.forms.neighbours import aligned, flush, same_row
from analysis.forms.scoring import Pair, Scorer
from analysis.forms.segments import Segment, words_of
from analysis.text import patterns
from ocr.page import Box, Line, Word

Rows = list[list[Segment]]


def printed_fields(scorer: Scorer, segments: list[Segment]) -> Iterator[Field]:
    links = [link for key in segments if not key.taken for link in scorer.links(key)]
    accepted = []
    addresses: dict[Pair, Rows] = {}
    for link in sorted(links, key=lambda link: -link.odds):
        if link.key.taken or link.value.taken:
            link.record(False, "printed_fields: its key or value is in a pair that scores higher")
        else:
            link.record(True, "printed_fields: it is the best pair for this key and this value")
            link.key.taken = link.value.taken = True
            accepted.append(link)
            # Take the address now, before a line such as "Accounts Payable" becomes a key.
            if vocabulary.introduces_party(link.key.text):
                addresses[link] = _whole_value(scorer, link)
    blanks = [(key, _as_blank(scorer, key)) for key in segments if not key.taken]
    for key, odds in blanks:
        key.taken = odds > 0
        if odds > 0 or scorer.as_key(key) >= th.MIN_BLANK_SCORE:
            reason = "as_blank: a key without a value is kept if its score is above zero"
            record("field", key.words, odds > 0, reason, key=key.text, score=odds)
    blanks = [(key, odds) for key, odds in blanks if odds > 0]
    keys = [whole_key(scorer, link.key) for link in accepted]
    for link, key_lines in zip(accepted, keys, strict=True):
        field = _filled(link, key_lines, addresses.get(link) or _whole_value(scorer, link))
        if is_doubtful(link.key, link.value, scorer.near):
            field.confidence = min(field.confidence, th.DOUBTFUL_CONFIDENCE)
        yield field
    for key, odds in blanks:
        words = words_of(whole_key(scorer, key))
        value_area = scorer.graphics.mirror(_value_area(scorer, key))
        line = Line(words)
        yield Field(line.text, "", line.box, value_area, _confidence(odds, words), words)


def _filled(link: Pair, key_lines: list[Segment], rows: Rows) -> Field:
    key = Line(words_of(key_lines))
    value = Line([word for row in rows for word in words_of(row)])
    lines = (" ".join(filter(None, map(_standing_text, row))) for row in rows)
    # Each further piece is one more guess about where the field ends.
    odds = link.odds - th.EXTRA_SEGMENT * min(len(key_lines) + sum(map(len, rows)) - 2, 3)
    weakest = min(word.confidence for word in value.words)
    confidence = min(_confidence(odds, [*key.words, *value.words]), weakest)
    field = Field(
        key.text, "\n".join(filter(None, lines)), key.box, value.box, confidence, key.words
    )
    field.value_words = [word for word in value.words if not word.struck]
    field.struck = " ".join(word.text for word in value.words if word.struck)
    return field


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
    if scorer.blank(key):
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


def whole_key(scorer: Scorer, last: Segment) -> list[Segment]:
    """Extend a key with the words just before it, and with the lines above if it wraps."""
    lines = [last]
    before = scorer.near.before(last.box)
    if before and _leads_into(scorer, before, last):
        before.taken = True
        lines.insert(0, before)
    while len(lines) < th.MAX_KEY_LINES:
        upper = scorer.near.above(lines[0].box, th.KEY_LINE_GAP * last.size)
        if not upper or not _wraps_into(scorer, upper, lines[0]):
            break
        upper.taken = True
        lines.insert(0, upper)
    return lines


def _leads_into(scorer: Scorer, before: Segment, key: Segment) -> bool:
    if before.taken or before.has_colon or before.leader or vocabulary.is_data(before.text):
        return False
    widest = th.SCANNED_KEY_WORD_GAP if key.words[0].scanned else th.KEY_WORD_GAP
    close = key.box.left - before.box.right < widest * key.size
    short = len(before.words) <= 4
    return close and short and not scorer.graphics.dividers_between(before.box, key.box)


def _wraps_into(scorer: Scorer, upper: Segment, key: Segment) -> bool:
    if upper.taken or upper.has_colon or upper.bold != key.bold or not aligned(upper, key):
        return False
    same_size = th.MIN_KEY_SIZE < upper.size / key.size < th.MAX_KEY_SIZE
    if vocabulary.is_data(upper.text) or not same_size or upper.text[-1] == ".":
        return False
    if scorer.graphics.rules_between(upper.box, key.box) or scorer.blank(upper):
        return False
    is_open = (
        patterns.ends_open(upper.text) and upper.text[-1] != ","
    )  # a comma ends a line of an address
    if key.text[0].islower() or key.text[0] == "(" or is_open:
        return True
    boxed = scorer.graphics.box_around(key.box)
    if vocabulary.is_known_label(key.text) and not (key.text.isupper() or boxed):
        return False  # complete as it is
    if scorer.near.above(upper.box, th.KEY_LINE_GAP * key.size) and not boxed:
        return False  # the last line of something else
    # In a close stack of keys, a line without a value is their heading.
    lower = scorer.near.below(key.box, th.KEY_LINE_GAP * key.size)
    stacked = lower and not scorer.graphics.rules_between(key.box, lower.box)
    return not stacked and len(upper.words) <= 4 and upper.text.isupper() == key.text.isupper()


def _whole_value(scorer: Scorer, link: Pair) -> Rows:
    if link.value is link.key.amount:
        return [[link.value]]
    rows = [_rest_of_row(scorer, link.value)]
    if link.value.box.bottom < link.key.box.centre[1]:
        return rows  # the value stands over its caption
    while following := _next_line(scorer, link, rows):
        following.taken = True
        rows.append(_rest_of_row(scorer, following))
    return rows


def _rest_of_row(scorer: Scorer, first: Segment) -> list[Segment]:
    row = [first]
    while (following := scorer.near.after(row[-1].box)) and not following.taken:
        last = row[-1]
        distance = (following.box.left - last.box.right) / last.size
        on_one_line = last.rule is not None and last.rule == following.rule
        if (
            following.has_colon
            or abs(following.line - last.line) > th.MAX_LINES_APART
            or (patterns.is_price(last.text) and patterns.is_price(following.text))
            or distance > (th.RULED_WORD_GAP if on_one_line else th.VALUE_WORD_GAP)
            or scorer.graphics.dividers_between(last.box, following.box)
            or (distance > 1 and vocabulary.is_label_like(following.text))
        ):
            break
        following.taken = True
        row.append(following)
    return row


def _next_line(scorer: Scorer, link: Pair, rows: Rows) -> Segment | None:
    key, last = link.key, rows[-1][0]
    span = Box.around(segment.box for segment in rows[-1])
    reach = th.RULED_LINE_GAP if last.rule else th.VALUE_LINE_GAP
    if _is_running(rows) and len(rows) == 1:  # it may go on under its key
        span = span._replace(left=min(span.left, key.box.left))
    following = scorer.near.below(span, reach * last.size)
    if not following or following.taken or following.has_colon or following.is_numbered_line:
        return None
    same_size = th.MIN_VALUE_SIZE < following.size / last.size < th.MAX_VALUE_SIZE
    # On a scan, weight and size are only estimates.
    is_noisy = last.words[0].scanned and _is_running(rows) and following.text[0].islower()
    if not (is_noisy or (same_size and following.bold == last.bold)):
        return None
    rules = scorer.graphics.rules_between(span, following.box)
    if any(rule.left < key.box.centre[0] for rule in rules) and not _is_running(rows):
        return None
    before = scorer.near.before(following.box)
    if before and before.box.right > key.box.left and not same_row(before.box, key.box):
        return None  # the row has a key of its own
    if (
        not patterns.has_letters(last.text)
        and not patterns.has_digit(following.text)
        and len(rows) == 1
    ):
        return None  # a number does not go on in words
    in_address = vocabulary.introduces_party(key.text) and len(rows) == 1  # "Accounts Department"
    if (vocabulary.is_known_label(following.text) and not in_address) or following.leader:
        return None
    if flush(last, following) or (aligned(last, following) and patterns.has_letters(last.text)):
        return following
    under_key = key.box.left - key.size < following.box.left < last.box.left + 2 * key.size
    return following if under_key and _is_running(rows) else None


def _is_running(rows: Rows) -> bool:
    """Whether the last line stops in mid-sentence, at a comma or after several words."""
    words = words_of(rows[-1])
    if patterns.ends_open(words[-1].text):
        return True
    return len(words) >= th.SENTENCE_WORDS and words[-1].text[-1] not in ".!?"
