"""Extend a key or a value from its first segment to its full text."""

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.matching import Pair
from analysis.forms.neighbours import aligned, flush, same_row
from analysis.forms.scoring import Scorer
from analysis.forms.segments import Segment, words_of
from analysis.text import patterns
from ocr.page import Box, Line

Rows = list[list[Segment]]


def whole_key(scorer: Scorer, last: Segment) -> list[Segment]:
    """Extend a key with the words just before it, and with the lines above if it wraps."""
    lines = [*last.lead, last]
    before = scorer.near.before(lines[0].box)
    if before and _leads_into(scorer, before, lines[0]):
        before.taken = True
        lines.insert(0, before)
    for _ in range(th.MAX_KEY_LINES - 1):
        upper = scorer.near.above(lines[0].box, th.KEY_LINE_GAP * last.size)
        if not upper or not _wraps_into(scorer, upper, lines[0]):
            break
        upper.taken = True
        lines.insert(0, upper)
    return lines


def rest_of_key(scorer: Scorer, link: Pair) -> list[Segment]:
    """The second line of a key whose value stands beside its first."""
    key = link.key
    lower = scorer.near.below(key.box, th.KEY_LINE_GAP * key.size)
    if not lower or lower.taken or key.has_colon or not same_row(key.box, link.value.box):
        return []
    is_alike = flush(key, lower) and key.bold == lower.bold and not scorer.blank(lower)
    is_end = lower.has_colon and lower.box.right < link.value.box.left
    is_end &= not vocabulary.has_noun(key.text) and link.value.box.left > key.box.right + key.size
    is_end |= _goes_on_in(key, lower) or _both_face(scorer, key, lower, link.value)
    if not (is_alike and is_end) or scorer.graphics.rules_between(key.box, lower.box):
        return []
    lower.taken = True
    return [lower]


def _goes_on_in(key: Segment, lower: Segment) -> bool:
    """Whether a label in a list stops in mid-phrase, over a line that is no label of its own."""
    return key.is_label and patterns.ends_open(key.text) and not lower.is_label


def _both_face(scorer: Scorer, key: Segment, lower: Segment, value: Segment) -> bool:
    """Whether the value stands level with both lines, half way between them."""
    lines = key.box, lower.box
    is_level = all(value.box.y_overlap(line) > th.SAME_ROW / 2 * line.height for line in lines)
    return is_level and scorer.near.after(lower.box) is value


def _leads_into(scorer: Scorer, before: Segment, key: Segment) -> bool:
    if before.taken or before.has_colon or before.leader or vocabulary.is_data(before.text):
        return False
    if (
        key.is_label
        and not key.has_colon
        and key.box.left - before.box.right > th.MAX_SPACE * key.size
    ):
        return False
    widest = th.SCANNED_KEY_WORD_GAP if key.words[0].scanned else th.KEY_WORD_GAP
    close = key.box.left - before.box.right < widest * key.size
    short = len(before.words) <= 4
    return close and short and not scorer.graphics.dividers_between(before.box, key.box)


def _hangs_from(scorer: Scorer, upper: Segment, key: Segment) -> bool:
    """Whether the two are lines of one numbered item, whose number hangs before the first."""
    number = scorer.near.before(upper.box)
    if number and vocabulary.is_item_number(number.text):
        is_hanging = upper.box.left - number.box.right < th.NUMBER_GAP * key.size
        is_hanging &= flush(upper, key)
    else:
        first, *rest = upper.words
        is_hanging = bool(rest) and vocabulary.is_item_number(first.text)
        is_hanging = is_hanging and abs(rest[0].box.left - key.box.left) < key.size / 2
    if not is_hanging or vocabulary.has_box_number(key.text) or key.has_colon or upper.leader:
        return False
    own, beside = scorer.near.before(key.box), scorer.near.after(upper.box)
    if own and key.box.left - own.box.right < th.NUMBER_GAP * key.size:
        return False
    is_answered = beside and patterns.is_value(beside.text) and not same_row(beside.box, key.box)
    return not (is_answered or scorer.graphics.rules_between(upper.box, key.box))


def _wraps_into(scorer: Scorer, upper: Segment, key: Segment) -> bool:
    if upper.taken or upper.has_colon or upper.is_numbered_line:
        return False
    if _hangs_from(scorer, upper, key):
        return True
    same_size = th.MIN_KEY_SIZE < upper.size / key.size < th.MAX_KEY_SIZE
    is_alike = same_size and upper.bold == key.bold
    # On a scan, weight and size are only estimates.
    is_alike |= key.words[0].scanned and patterns.ends_open(upper.text.lower())
    if not (is_alike and aligned(upper, key)):
        return False
    boxed = scorer.graphics.box_around(key.box)
    is_data = vocabulary.is_data(upper.text)
    if (is_data and not boxed) or upper.text[-1] == ".":
        return False
    if scorer.graphics.rules_between(upper.box, key.box) or scorer.blank(upper):
        return False
    if key.text[0].islower() or key.text[0] == "(" or _is_unfinished(upper):
        return True
    if is_data:
        return False
    if vocabulary.is_known_label(key.text) and not (key.text.isupper() or boxed):
        return False  # complete as it is
    over = scorer.near.above(upper.box, th.KEY_LINE_GAP * key.size)
    if over and not boxed and (over.taken or not _is_unfinished(over)):
        return False  # the last line of something else
    beside, own = scorer.near.after(upper.box), scorer.near.after(key.box)
    if beside and own and beside is not own and flush(beside, own) and not own.rule:
        return False  # each line has its own value
    # In a close stack of keys, a line without a value is their heading.
    lower = scorer.near.below(key.box, th.KEY_LINE_GAP * key.size)
    stacked = lower and not scorer.graphics.rules_between(key.box, lower.box)
    return not stacked and len(upper.words) <= 4 and upper.text.isupper() == key.text.isupper()


def _is_unfinished(line: Segment) -> bool:
    """Whether a key must go on after it. A comma does not count: it ends a line of an address."""
    return patterns.ends_open(line.text.lower()) and line.text[-1] != ","


def whole_value(scorer: Scorer, link: Pair, rows: Rows, sure: bool = False) -> Rows:
    """Extend the rows of a value. If `sure`, leave out any text that could well be a key."""
    if link.value is link.key.amount:
        return rows
    rows = [*rows[:-1], _rest_of_row(scorer, rows[-1], sure)]
    if link.value.box.bottom < link.key.box.centre[1]:
        return rows  # the value stands over its caption
    while following := _next_line(scorer, link, rows):
        if sure and _may_be_key(scorer, following) and rows[-1][-1].text[-1] != ",":
            break
        following.taken = True
        rows.append(_rest_of_row(scorer, [following], sure))
    return rows


def _may_be_key(scorer: Scorer, segment: Segment) -> bool:
    if scorer.conventions.is_value_style(segment) or vocabulary.is_data(segment.text):
        return False
    return bool(vocabulary.has_noun(segment.text) or scorer.blank(segment) or segment.heads)


def _rest_of_row(scorer: Scorer, start: list[Segment], sure: bool) -> list[Segment]:
    row = list(start)
    while (following := scorer.near.after(row[-1].box)) and not following.taken:
        if not _goes_on(scorer, row[-1], following) or (sure and _may_be_key(scorer, following)):
            break
        following.taken = True
        row.append(following)
    return row


def _goes_on(scorer: Scorer, last: Segment, following: Segment) -> bool:
    distance = (following.box.left - last.box.right) / last.size
    if following.has_colon or abs(following.line - last.line) > th.MAX_LINES_APART:
        return False
    if scorer.graphics.dividers_between(last.box, following.box):
        return False
    if last.is_closed and patterns.has_letters(following.text):
        return False  # between figures, a bar is the side of a box that OCR read as a character
    if patterns.is_price(last.text) and patterns.is_price(following.text):
        return False
    if _are_parts(last, following):
        return distance < th.PART_GAP
    is_printed = scorer.conventions.contrast(following, last) or following.bold > last.bold
    is_printed &= patterns.has_letters(following.text)
    if distance > 1 and (vocabulary.is_label_like(following.text) or is_printed):
        return False
    on_one_line = last.rule is not None and last.rule == following.rule
    return distance <= (th.RULED_WORD_GAP if on_one_line else th.VALUE_WORD_GAP)


def _are_parts(last: Segment, following: Segment) -> bool:
    """Whether two numbers are parts of a date or a code, with a sign or a blank for each."""
    if last.rule and last.text.isdecimal() and vocabulary.is_unit(following.text):
        return True
    if not following.text.isdecimal() or len(following.text) > th.MAX_PART_DIGITS:
        return False
    has_own_blank = following.rule and following.rule != last.rule
    if vocabulary.is_unit(last.text):  # "2 Years 3 Months"
        return bool(has_own_blank)
    return last.text[-1].isdigit() and bool(last.joiner or (last.rule and has_own_blank))


def line_over(scorer: Scorer, link: Pair) -> Segment | None:
    """The start of a value that was too long for its blank, and so begins above it."""
    first = link.value
    if not first.rule or not same_row(link.key.box, first.box):
        return None
    upper = scorer.near.above(first.box, th.KEY_LINE_GAP * first.size)
    if not upper or upper.taken or upper.has_colon or upper.rule or scorer.near.before(upper.box):
        return None
    is_alike = upper.bold == first.bold and flush(upper, first)
    return upper if is_alike and _is_running([[upper]]) else None


def _next_line(scorer: Scorer, link: Pair, rows: Rows) -> Segment | None:
    key, last = link.key, rows[-1][0]
    span = Box.around(segment.box for segment in rows[-1])
    with_key = span._replace(left=min(span.left, key.box.left))
    following = scorer.near.below(with_key, th.KEY_LINE_GAP * last.size)
    if following and _wraps_in_box(scorer, key, rows[-1][-1], following):
        return following
    reach = th.RULED_LINE_GAP if last.rule else th.VALUE_LINE_GAP
    if scorer.conventions.contrast(key, last) and scorer.graphics.box_around(last.box):
        reach = th.BOXED_LINE_GAP
    following = scorer.near.below(span, reach * last.size)
    if len(rows) == 1 and _is_running(rows) and not (key.is_label and following):
        span, following = with_key, scorer.near.below(with_key, reach * last.size)
    if not following or not _may_continue(key, rows, following):
        return None
    is_address = _starts_address(key, rows, following)
    if not _is_set_alike(scorer, rows, following, is_address):
        return None
    if _is_other_row(scorer, link, rows, span, following):
        return None
    if flush(last, following) or (aligned(last, following) and patterns.has_letters(last.text)):
        return following
    under_key = key.box.left - key.size < following.box.left < last.box.left + 2 * key.size
    return following if under_key and (is_address or _is_running(rows)) else None


def _may_continue(key: Segment, rows: Rows, following: Segment) -> bool:
    """Whether its wording lets it be the value's next line."""
    if following.taken or following.has_colon or following.leader or following.is_numbered_line:
        return False
    is_number = len(rows) == 1 and vocabulary.is_number(Line(words_of(rows[0])).text)
    if is_number and not patterns.has_digit(following.text):
        return False  # a number does not go on in words
    if vocabulary.is_known_label(following.text):  # as "Accounts Department" is
        in_address = vocabulary.introduces_party(key.text) and len(rows) == 1
        return in_address or patterns.ends_open(rows[-1][-1].text)
    return not vocabulary.is_page_number(following.text)


def _is_set_alike(scorer: Scorer, rows: Rows, following: Segment, is_address: bool) -> bool:
    """Whether its type lets it be the value's next line."""
    last = rows[-1][0]
    if scorer.conventions.is_key_style(following) and scorer.conventions.is_value_style(last):
        return False
    runs_on = _is_running(rows) and following.text[0].islower()
    if last.words[0].scanned and (runs_on or patterns.ends_open(rows[-1][-1].text)):
        return True  # on a scan, weight and size are only estimates
    same_size = th.MIN_VALUE_SIZE < following.size / last.size < th.MAX_VALUE_SIZE
    return is_address or (same_size and following.bold == last.bold)


def _is_other_row(scorer: Scorer, link: Pair, rows: Rows, span: Box, following: Segment) -> bool:
    """Whether a key of its own, or a rule under the whole field, sets it apart."""
    key, last = link.key, rows[-1][0]
    before = scorer.near.before(following.box)
    has_key = before and before.box.right > key.box.left and not same_row(before.box, key.box)
    if before and has_key and not _goes_on_in(key, before):
        return True
    # Names, as after "Copies to:", are listed one to a ruled line.
    is_listed = key.has_colon and same_row(key.box, link.value.box) and flush(last, following)
    if _is_running(rows) or (is_listed and not patterns.has_digit(last.text)):
        return False
    rules = scorer.graphics.rules_between(span, following.box)
    return any(rule.left < key.box.centre[0] for rule in rules)


def _starts_address(key: Segment, rows: Rows, following: Segment) -> bool:
    """Whether an address follows a name, which is often set in larger or bolder type."""
    name = rows[0][0]
    if len(rows) > 1 or patterns.has_digit(name.text) or following.size > th.OTHER_SIZE * name.size:
        return False
    is_expected = vocabulary.introduces_party(key.text) and following.bold <= name.bold
    return is_expected or vocabulary.is_street(following.text.split(",")[0])


def _wraps_in_box(scorer: Scorer, key: Segment, last: Segment, following: Segment) -> bool:
    """Whether the next line starts under the key, with a word that its box had no more room for."""
    if following.taken or following.has_colon:
        return False
    box = scorer.graphics.box_around(last.box, th.MAX_COLUMN_HEIGHT)
    if not (box and key.has_colon and flush(key, following) and box.contains(following.box.centre)):
        return False
    is_close = following.box.top - last.box.bottom < th.KEY_LINE_GAP * last.size
    is_full = box.right - last.box.right < following.words[0].box.width + last.size
    return is_close and is_full and following.bold <= last.bold and not following.is_label


def has_loose_end(scorer: Scorer, key: Segment, rows: Rows) -> bool:
    """Whether text that no field took follows the value so closely that it may be more of it."""
    last, span = rows[-1][-1], Box.around(segment.box for segment in rows[-1])

    def is_loose(text: Segment) -> bool:
        is_free = not (text.taken or text.has_colon or vocabulary.is_label_like(text.text))
        return is_free and th.MIN_VALUE_SIZE < text.size / last.size < th.MAX_VALUE_SIZE

    if (after := scorer.near.after(last.box)) and is_loose(after):
        is_close = after.box.left - last.box.right <= th.VALUE_WORD_GAP * last.size
        if is_close and not scorer.graphics.dividers_between(span, after.box):
            return True
    with_key = span._replace(left=min(span.left, key.box.left))
    is_party = vocabulary.introduces_party(key.text)  # its lines may be ragged and wide apart
    reach = th.VALUE_LINE_GAP if is_party else th.KEY_LINE_GAP
    below = scorer.near.below(with_key, reach * last.size)
    if not (below and is_loose(below) and patterns.has_letters(last.text)):
        return False
    is_flush = flush(below, key) or flush(below, rows[-1][0]) or is_party
    return is_flush and not scorer.graphics.rules_between(span, below.box)


def _is_running(rows: Rows) -> bool:
    """Whether the last line stops in mid-sentence, at a comma or after several words."""
    words = words_of(rows[-1])
    if patterns.ends_open(words[-1].text):
        return True
    return len(words) >= th.SENTENCE_WORDS and words[-1].text[-1] not in ".!?"
