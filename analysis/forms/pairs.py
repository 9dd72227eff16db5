"""Settle the likeliest links first, then let each key and value take the rest of its text."""

import math
from collections.abc import Iterator

from analysis import wording
from analysis.forms import vocabulary
from analysis.forms.evidence import Evidence, Link
from analysis.forms.model import Field, legibility
from analysis.forms.neighbours import aligned, flush, level
from analysis.forms.phrases import Phrase, words_of
from ocr.page import Box, Line, Word

Rows = list[list[Phrase]]
MOST_KEY_LINES = 3
BLANK_WIDTH = 8  # in type sizes, where nothing printed shows how much room a value has


def printed_fields(evidence: Evidence, phrases: list[Phrase]) -> Iterator[Field]:
    links = [link for key in phrases if not key.taken for link in evidence.links(key)]
    settled = []
    addresses: dict[Link, Rows] = {}
    for link in sorted(links, key=lambda link: -link.odds):
        if not link.key.taken and not link.value.taken:
            link.key.taken = link.value.taken = True
            settled.append(link)
            # At once, before a line such as "Accounts Payable" is taken for a key.
            if vocabulary.introduces_party(link.key.text):
                addresses[link] = _whole_value(evidence, link)
    blanks = [
        (key, odds) for key in phrases if not key.taken and (odds := _as_blank(evidence, key)) > 0
    ]
    for key, _ in blanks:
        key.taken = True
    keys = [whole_key(evidence, link.key) for link in settled]
    for link, key_lines in zip(settled, keys, strict=True):
        yield _filled(link, key_lines, addresses.get(link) or _whole_value(evidence, link))
    for key, odds in blanks:
        words = words_of(whole_key(evidence, key))
        room = evidence.paper.frame(_room(evidence, key))
        yield Field(Line(words).text, "", Line(words).box, room, _confidence(odds, words), words)


def _filled(link: Link, key_lines: list[Phrase], rows: Rows) -> Field:
    key = Line(words_of(key_lines))
    value = Line([word for row in rows for word in words_of(row)])
    text = "\n".join(" ".join(phrase.text for phrase in row) for row in rows)
    # Each further piece is one more guess about where the field ends.
    odds = link.odds - 0.7 * min(len(key_lines) + sum(map(len, rows)) - 2, 3)
    confidence = _confidence(odds, [*key.words, *value.words])
    return Field(key.text, text, key.box, value.box, confidence, key.words, value.words)


def _confidence(odds: float, words: list[Word]) -> float:
    """The pairing must be right, and so must the reading."""
    return legibility(words) / (1 + math.exp(-0.5 * odds))


def _as_blank(evidence: Evidence, key: Phrase) -> float:
    """The log-odds that it is the key of a field left empty."""
    odds = evidence.as_key(key)
    if odds < -2:
        return odds
    if evidence.blank(key):
        return odds + (2.0 if evidence.on_form and not key.line else 0)
    box = evidence.paper.box_round(key.box)
    if _empty_place(evidence, key):
        return odds + 2.0
    if box and key.box.top - box.top < key.size < box.bottom - key.box.bottom:
        return odds + (0.5 if len(evidence.near.within(box)) == 1 else -2)
    return odds - (1.2 if evidence.on_form else 2.8)


def _empty_place(evidence: Evidence, key: Phrase) -> Box | None:
    """The cell, box or line that is drawn for the key's value, if nothing is written there."""
    if key.room:
        return evidence.paper.frame(key.room)
    if key.in_table or evidence.paper.box_round(key.box):
        return None
    place = _box_under(evidence, key) or _box_beside(evidence, key) or _line_over(evidence, key)
    return None if place and evidence.near.within(place) else place


def _box_under(evidence: Evidence, key: Phrase) -> Box | None:
    left, _, right, bottom = key.box
    box = evidence.paper.box_round(Box(left, bottom + key.size / 2, right, bottom + 1.5 * key.size))
    return box if box and abs(box.left - left) <= key.size else None


def _box_beside(evidence: Evidence, key: Phrase) -> Box | None:
    box = evidence.paper.box_after(key.box) if vocabulary.names_something(key.text) else None
    if not box or box.width < 2 * box.height:  # as a checkbox is
        return None
    following = evidence.near.after(key.box)
    return None if following and following.box.left < box.right else box


def _line_over(evidence: Evidence, key: Phrase) -> Box | None:
    """The room above a caption such as "Signature"."""
    rule = evidence.paper.rule_over(key.box)
    if not rule or key.has_colon or rule.width > evidence.paper.page.width / 2:
        return None
    if not (evidence.on_form and vocabulary.is_stock_label(key.text)):
        return None
    return rule._replace(top=rule.top - 1.5 * key.size)


def _room(evidence: Evidence, key: Phrase) -> Box:
    _, top, right, bottom = key.box
    if blank := evidence.blank(key):
        return Box(blank.left, top, blank.right, bottom)
    if place := _empty_place(evidence, key):
        return place
    box = evidence.paper.box_round(key.box)
    if box and box.bottom - bottom > key.size:
        return box._replace(top=bottom)
    following = evidence.near.after(key.box)
    limit = following.box.left if following else evidence.paper.page.width
    return Box(right, top, max(min(right + BLANK_WIDTH * key.size, limit), right), bottom)


def whole_key(evidence: Evidence, last: Phrase) -> list[Phrase]:
    """The key with what was cut from its start, and with the lines above it if it wraps."""
    lines = [last]
    before = evidence.near.before(last.box)
    if before and _leads_into(evidence, before, last):
        before.taken = True
        lines.insert(0, before)
    while len(lines) < MOST_KEY_LINES:
        upper = evidence.near.above(lines[0].box, 0.6 * last.size)
        if not upper or not _wraps_into(evidence, upper, lines[0]):
            break
        upper.taken = True
        lines.insert(0, upper)
    return lines


def _leads_into(evidence: Evidence, before: Phrase, key: Phrase) -> bool:
    if before.taken or before.has_colon or before.leader or vocabulary.is_datum(before.text):
        return False
    close = key.box.left - before.box.right < 0.8 * key.size
    return (
        close and len(before.words) <= 4 and not evidence.paper.walls_between(before.box, key.box)
    )


def _wraps_into(evidence: Evidence, upper: Phrase, key: Phrase) -> bool:
    if upper.taken or upper.has_colon or upper.bold != key.bold or not aligned(upper, key):
        return False
    if (
        vocabulary.is_datum(upper.text)
        or not 0.8 < upper.size / key.size < 1.2
        or upper.text[-1] == "."
    ):
        return False
    if evidence.paper.floors_between(upper.box, key.box) or evidence.blank(upper):
        return False
    is_open = wording.ends_midway(upper.text) and upper.text[-1] != ","  # as an address's line is
    if key.text[0].islower() or key.text[0] == "(" or is_open:
        return True
    if vocabulary.is_stock_label(key.text) and not (
        key.text.isupper() or evidence.paper.box_round(key.box)
    ):
        return False  # complete as it is
    if evidence.near.above(upper.box, 0.6 * key.size) and not evidence.paper.box_round(key.box):
        return False  # the last line of something else
    # In a close stack of keys, a line without a value is their heading.
    lower = evidence.near.below(key.box, 0.6 * key.size)
    stacked = lower and not evidence.paper.floors_between(key.box, lower.box)
    return not stacked and len(upper.words) <= 4 and upper.text.isupper() == key.text.isupper()


def _whole_value(evidence: Evidence, link: Link) -> Rows:
    rows = [_rest_of_row(evidence, link.value)]
    if link.value.box.bottom < link.key.box.centre[1]:
        return rows  # over its caption
    while following := _next_line(evidence, link, rows):
        following.taken = True
        rows.append(_rest_of_row(evidence, following))
    return rows


def _rest_of_row(evidence: Evidence, first: Phrase) -> list[Phrase]:
    row = [first]
    while (following := evidence.near.after(row[-1].box)) and not following.taken:
        last = row[-1]
        distance = (following.box.left - last.box.right) / last.size
        on_one_line = last.line is not None and last.line == following.line
        if (
            following.has_colon
            or distance > (8 if on_one_line else 2)
            or evidence.paper.walls_between(last.box, following.box)
            or (distance > 1 and vocabulary.names_something(following.text))
        ):
            break
        following.taken = True
        row.append(following)
    return row


def _next_line(evidence: Evidence, link: Link, rows: Rows) -> Phrase | None:
    key, last = link.key, rows[-1][0]
    span = Box.around(phrase.box for phrase in rows[-1])
    following = evidence.near.below(span, (1.4 if last.line else 0.9) * last.size)
    if not following or following.taken or following.has_colon:
        return None
    if not 0.75 < following.size / last.size < 1.3 or following.bold != last.bold:
        return None
    floors = evidence.paper.floors_between(span, following.box)
    if any(rule.left < key.box.centre[0] for rule in floors) and not _is_running(rows):
        return None
    before = evidence.near.before(following.box)
    if before and before.box.right > key.box.left and not level(before.box, key.box):
        return None  # the row has a key of its own
    in_address = vocabulary.introduces_party(key.text) and len(rows) == 1  # "Accounts Department"
    if (vocabulary.is_stock_label(following.text) and not in_address) or following.leader:
        return None
    if flush(last, following) or (aligned(last, following) and wording.has_letters(last.text)):
        return following
    under_key = key.box.left - key.size < following.box.left < last.box.left + 2 * key.size
    return following if under_key and _is_running(rows) else None


def _is_running(rows: Rows) -> bool:
    """Whether the last line is long and stops in mid-sentence."""
    words = words_of(rows[-1])
    return len(words) >= 6 and words[-1].text[-1] not in ".!?"
