"""Cut lines into segments, each of which is a key, a value or neither, but never both."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, pairwise

from msgspec import Struct

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.graphics import Graphics
from analysis.text import patterns
from analysis.text.geometry import split_runs
from analysis.text.words import LEADER, WordKey, are_one_number, gap, runs, split_word
from ocr.page import Box, Line, Word

_LEADER = re.compile(rf"{LEADER}|[_.]|[-–—_.~]{{2,}}")
_JOINERS = ("/", "-", "–")
_LONG_NUMBER = re.compile(r"\d{5,}")
_OPEN_WORD = re.compile(r"\w+,|(?:[A-Z]\.){1,3}|(?:Mrs?|Ms|Dr|Prof)\.")  # more of a name follows
_DIVIDERS = ("|", "•")  # between the fields of a letterhead
_SEPARATORS = ("-", "–", "=")


class Segment(Struct, eq=False):
    words: list[Word]
    text: str
    box: Box  # mirrored on a right-to-left page
    size: float
    bold: bool
    rule: Box | None = None  # the rule that it is written on, if longer than an underline
    leader: Box | None = None  # the dots, dashes or underscores that follow it
    joiner: Word | None = None  # the slash or dash that stands apart after it, as in a date
    is_item: bool = False  # a bullet stands just before it
    is_closed: bool = False  # a bar or a bullet follows it
    in_prose: bool = False  # it continues a sentence from the line above
    in_table: bool = False  # it is in a table of data, whose cells are not fields
    in_record: bool = False  # it is in such a table's row for an item or a transaction
    is_label: bool = False  # it is in a table's column of labels
    value_area: Box | None = None  # the empty cell beside such a label
    under_label: bool = False  # it is in the cell under a label
    opposite: WordKey | None = None  # the word that starts the cell opposite its own
    amount: "Segment | None" = None  # the amount that it labels, beyond other figures in its row
    entry: "Segment | None" = None  # the text on the line to write on that follows it
    heads: "Segment | None" = None  # the text under it, if it is in a row of keys over values
    is_numbered_line: bool = False  # it labels a line of a tax form, and has no value but `amount`
    lead: list["Segment"] = []  # the earlier pieces of such a label
    line: int = 0  # the index of its line in reading order
    taken: bool = False  # it is part of a field

    @property
    def has_colon(self) -> bool:
        return vocabulary.has_colon(self.text)


def words_of(segments: list[Segment]) -> list[Word]:
    return [word for segment in segments for word in segment.words]


@contextmanager
def reserved(segments: list[Segment]) -> Iterator[None]:
    """Keep these free segments from being taken meanwhile."""
    for segment in segments:
        segment.taken = True
    yield
    for segment in segments:
        segment.taken = False


def cut_segments(graphics: Graphics, skip: Callable[[Word], bool]) -> list[Segment]:
    """Return the page's segments. A word to `skip`, such as a typed checkbox, separates two."""
    segments: list[Segment] = []
    previous = None
    for index, line in enumerate(graphics.page.lines):
        if line.words[0].turn:
            continue
        cut: list[Segment] = []
        for combs, group in groupby(line.words, lambda word: graphics.combs.at(word.box.centre)):
            if not combs:
                cut += _line_segments(graphics, Line(list(group)), skip)
            elif words := [word for word in group if not skip(word)]:
                cut.append(_segment(graphics, words, None))
                cut[-1].text = combs[0].spell(words)
        _mark_items(line, cut)
        in_prose = bool(cut and previous and _runs_on(previous, line))
        for segment in cut:
            segment.line, segment.in_prose = index, in_prose
        segments += _rejoined(graphics, _without_date_formats(cut))
        previous = line
    return segments


def _mark_items(line: Line, segments: list[Segment]) -> None:
    for bullet, word in pairwise(line.words):
        if bullet.text == "•" and gap(bullet, word) < th.TYPED_SPACE * word.size:
            for segment in segments:
                segment.is_item |= segment.words[0] is word


def _without_date_formats(segments: list[Segment]) -> list[Segment]:
    """Leave out the "MM DD YY" between a key and its value."""
    formats = [each for each in segments if vocabulary.is_date_format(each.text)]
    is_format = sum(len(each.text) for each in formats) >= len("MMYY")
    return [each for each in segments if each not in formats] if is_format else segments


def _rejoined(graphics: Graphics, segments: list[Segment]) -> Iterator[Segment]:
    """Join the pieces of one amount, name or date, which wide spaces or blanks have parted."""

    def is_apart(run: list[Segment], segment: Segment) -> bool:
        last = run[-1]
        if patterns.is_currency(last.text) and patterns.is_price(segment.text):
            return False
        if segment.has_colon or last.leader:
            return True
        if last.rule != segment.rule:
            return not (last.words[0].scanned and _is_one_phrase(graphics, segments, run, segment))
        is_close = 0 <= segment.box.left - last.box.right < th.TYPED_SPACE * last.size
        if is_close and vocabulary.is_aside(segment.text) and vocabulary.is_label_like(last.text):
            return last.has_colon
        is_open = bool(_OPEN_WORD.fullmatch(last.words[-1].text))
        is_named = vocabulary.is_label_like(last.text) or vocabulary.is_label_like(segment.text)
        return not (is_close and is_open) or is_named or graphics.separates(last.box, segment.box)

    for first, *rest in split_runs(segments, is_apart):
        for piece in rest:
            first.words, first.text = first.words + piece.words, f"{first.text} {piece.text}"
            first.box = Box.around([first.box, piece.box])
            first.leader, first.rule = first.leader or piece.leader, first.rule or piece.rule
        yield first


def _is_one_phrase(
    graphics: Graphics, line: list[Segment], run: list[Segment], segment: Segment
) -> bool:
    """Whether only a flaw in a scanned rule parts two pieces that are one space apart.

    A scan loses a rule where letters touch it, and takes the feet of letters for a rule.
    """
    first, last = run[0], run[-1]
    is_close = segment.box.left - last.box.right < th.MAX_SPACE * last.size
    if not is_close or last.has_colon or "X" in (last.text, segment.text):
        return False
    if vocabulary.is_label_like(first.text) or graphics.separates(last.box, segment.box):
        return False
    index = line.index(first)
    label = line[index - 1] if index else None
    if label and not label.rule and (label.has_colon or vocabulary.is_label_like(label.text)):
        blank = graphics.blank_after(segment.box)
        is_next_label = vocabulary.is_label_like(segment.text) and not segment.rule
        return not is_next_label or bool(blank and blank.left < segment.box.right - last.size / 2)
    if first.rule or vocabulary.is_data(segment.text):
        return False
    rule, slack = segment.rule, th.UNDERLINE_SLACK * segment.size
    if rule and rule.left > segment.box.left + segment.size / 2:
        return True
    is_blank = rule and rule.width > segment.box.width + slack
    return not is_blank and vocabulary.is_label_like(Line(words_of([*run, segment])).text)


def _runs_on(previous: Line, line: Line) -> bool:
    above, below = previous.box, line.box
    return (
        -below.height < below.top - above.bottom < th.PROSE_GAP * below.height
        and above.width > th.PROSE_WIDTH * below.width
        and vocabulary.is_sentence(previous.text)
        and previous.text[-1] not in ".:?!_"
        and (line.text[0].islower() or ":" not in previous.text)
        and len(runs(previous)) == len(runs(line)) == 1
    )


def _line_segments(
    graphics: Graphics, line: Line, skip: Callable[[Word], bool]
) -> Iterator[Segment]:
    last = None
    for run in runs(Line([part for word in line.words for part in split_word(word)])):
        for kind, group in groupby(run.words, lambda word: _kind(word, skip)):
            words = list(group)
            if kind == "leader" and last and (len(words) > 2 or len(words[0].text) > 1):
                last.leader = graphics.mirror(Line(words).box)
            elif kind == "divider" and last:
                last.is_closed = True
            elif kind == "text":
                for part, rule in _by_graphics(graphics, words):
                    for each in _by_wording(part, last, _adjoins(graphics, last, part[0])):
                        if each[0].text == ":" and last:  # in a column of aligned colons
                            last.words.append(each[0])
                            last.text += " :"
                        elif any(map(str.isalnum, "".join(word.text for word in each))):
                            last = _segment(graphics, each, rule)
                            yield last
                        elif last and len(each) == 1 and each[0].text in _JOINERS:
                            last.joiner = each[0]


def _adjoins(graphics: Graphics, previous: Segment | None, word: Word) -> bool:
    """Whether the word stands where the value of the previous segment would start."""
    if not previous:
        return False
    box = graphics.mirror(word.box)
    start = (previous.leader or previous.box).right
    is_near = box.left - start < th.TAB * previous.size
    return is_near and not graphics.dividers_between(previous.box, box)


def _kind(word: Word, skip: Callable[[Word], bool]) -> str:
    if skip(word):
        return "skipped"
    if word.text in _DIVIDERS:
        return "divider"
    return "leader" if _LEADER.fullmatch(word.text) else "text"


def _segment(graphics: Graphics, words: list[Word], rule: Box | None) -> Segment:
    line = Line(words)
    size = max(word.size for word in words) or 1.0
    bold = 2 * sum(word.bold for word in words) > len(words)
    return Segment(words, line.text, graphics.mirror(line.box), size, bold, rule)


def _by_graphics(graphics: Graphics, words: list[Word]) -> Iterator[tuple[list[Word], Box | None]]:
    """Cut at the ends of a rule to write on, at a box's side, and where the type changes."""
    for rule, group in _by_line(graphics, words):
        for run in split_runs(group, partial(_is_break, graphics, group)):
            yield run, rule


def _by_line(graphics: Graphics, words: list[Word]) -> Iterator[tuple[Box | None, list[Word]]]:
    """Group the words by the line to write on, if any, that they stand on."""
    groups = groupby(words, lambda word: graphics.rule_under(graphics.mirror(word.box)))
    ruled = [(rule, list(group)) for rule, group in groups]
    for (_, label), (rule, entry) in pairwise(ruled):
        if rule and len(label) > 1 and label[-1].text == "(":  # "Phone ( ___ ) ___"
            entry.insert(0, label.pop())
    placed: list[tuple[Box | None, Word]] = []
    for index, (rule, run) in enumerate(ruled):
        slack = 0 if Line(run).text in ("X", "x") else th.UNDERLINE_SLACK * run[0].size
        roomy = rule and rule.width > Line(run).box.width + slack
        # Text that fills its blank looks underlined, but it follows a label.
        fills = rule and index == 1 and not ruled[0][0] and _asks_for(ruled[0][1], run)
        placed += [(rule if roomy or fills else None, word) for word in run]
    for rule, pairs in groupby(placed, lambda pair: pair[0]):
        yield rule, [word for _, word in pairs]


def _asks_for(label: list[Word], entry: list[Word]) -> bool:
    text = Line(label).text
    if text[0].islower() or entry[0].text[0].islower() or vocabulary.is_clause(text):
        return False
    if not any(map(str.isalnum, Line(entry).text)):
        return False
    return len(label) <= th.MAX_LABEL_WORDS and not vocabulary.has_colon(entry[-1].text)


def _is_break(graphics: Graphics, words: list[Word], run: list[Word], after: Word) -> bool:
    before = run[-1]
    if graphics.separates(before.box, after.box) or graphics.label_two_marks(before.box, after.box):
        return True
    texts = before.text, after.text
    is_cross = "X" in texts and len(words) <= 2 * th.MAX_LABEL_WORDS
    if is_cross and all(text.isalpha() and text.isupper() for text in texts):
        return True  # a cross beside the option that it ticks
    if are_one_number(before, after):
        return False
    if _LONG_NUMBER.fullmatch(before.text) and _LONG_NUMBER.fullmatch(after.text):
        return True  # these are two numbers, since digits are never grouped in fives
    if before.text == "X" and after.text in ("Yes", "No"):
        return True
    if len(run) > th.MAX_LABEL_WORDS or vocabulary.has_colon(after.text):
        return False
    if before.scanned and after.text[0].islower() and not vocabulary.is_data(after.text):
        return False  # weight and size are only estimates, and the phrase goes on
    resized = max(before.size, after.size) > th.OTHER_SIZE * min(before.size, after.size)
    changed = before.bold != after.bold or resized
    near_end = changed and any(word is after for word in words[-5:])
    if not near_end or (before.scanned and _is_one_label(Line(words).text)):
        return False
    text = Line(run).text
    return vocabulary.is_label_like(text) or vocabulary.is_unit(text)


def _is_one_label(text: str) -> bool:
    """Whether it reads as a label to its last word, so that no part of it is a value."""
    is_closed = vocabulary.has_colon(text) or vocabulary.ends_with_noun(text)
    return is_closed and vocabulary.is_label_like(text) and not text.endswith(_SEPARATORS)


def _by_wording(words: list[Word], previous: Segment | None, adjoins: bool) -> Iterator[list[Word]]:
    """Cut after each colon, before the key that it ends, and between a label and its number."""
    start, after_key = 0, bool(previous and previous.has_colon)
    for index, word in enumerate(words, 1):
        if word.text.endswith((":", "：")) and (index > start + 1 or not word.text[0].isdigit()):
            key = start + _key_start(words[start:index], after_key, adjoins or start > 0)
            if key > start:
                yield words[start:key]
            yield words[key:index]
            start, after_key = index, True
    rest = words[start:]
    # What follows a key is its value, even if it reads like a pair: "Terms   Net 30".
    is_value = after_key or bool(previous and vocabulary.is_known_label(previous.text))
    is_short = len(rest) == 2 and not patterns.is_date(rest[1].text)
    is_short |= after_key and vocabulary.is_sentence(Line(rest).text)
    if split := 0 if is_value and (start or is_short) else _label_length(rest):
        yield rest[:split]
        rest = rest[split:]
    if rest:
        yield rest


def _key_start(words: list[Word], after_key: bool, adjoins: bool) -> int:
    """Where the key starts in words that may begin with the previous key's value."""
    if len(words) < 2 + (words[-1].text == ":"):
        return 0
    if split := _clear_gap(words):
        return split
    if not after_key:
        return 0
    starts = range(max(len(words) - th.MAX_LABEL_WORDS, 0), len(words))
    if (start := _weight_change(words)) and start in starts:
        return start
    for start in starts if adjoins else ():
        if _may_start_key(words, start) and vocabulary.is_known_label(Line(words[start:]).text):
            return start
    data = [start + 1 for start in starts[:-1] if vocabulary.is_data(words[start].text)]
    return data[-1] if data and words[data[-1]].text != ":" else 0


def _weight_change(words: list[Word]) -> int:
    """Where the type turns to the weight of the last word, if it starts in another; otherwise 0."""
    last = words[-1]
    if words[0].bold == last.bold or (last.scanned and not last.bold):  # OCR misses some bold type
        return 0
    start = max(index for index, word in enumerate(words, 1) if word.bold != last.bold)
    return 0 if words[start].text == ":" else start


def _may_start_key(words: list[Word], index: int) -> bool:
    """Whether the word has a capital or is set off, and is not the middle of a number."""
    word = words[index]
    if not word.text[0].islower():
        return not (index and word.text.isdecimal() and words[index - 1].text.isdecimal())
    if not 0 < index < len(words) - 1:
        return False
    return gap(words[index - 1], word) > th.CLEAR_GAP_RATIO * gap(word, words[index + 1]) > 0


def _clear_gap(words: list[Word]) -> int:
    """How many words come before a gap that is much wider than the others; otherwise 0."""
    gaps = [gap(before, after) / (after.size or 1) for before, after in pairwise(words)]
    if len(gaps) < 2 or max(gaps) <= max(th.MAX_SPACE, th.CLEAR_GAP_RATIO * min(gaps)):
        return 0
    split = gaps.index(max(gaps)) + 1
    return 0 if words[split].text == ":" else split


def _label_length(words: list[Word]) -> int:
    """How many words are the label in "Invoice no. 1042" or "Terminal - 7A"; otherwise 0."""
    asked = next((index for index, word in enumerate(words, 1) if word.text.endswith("?")), 0)
    if asked and vocabulary.is_answer(Line(words[asked:]).text):
        return asked
    # The longest label in a column of them comes close to its value.
    if (split := _clear_gap(words)) and vocabulary.is_label_like(Line(words[:split]).text):
        rest = Line(words[split:]).text
        is_name = rest[0].isupper() and not vocabulary.has_noun(rest) and words[0].scanned
        if (vocabulary.is_data(rest) or is_name) and not vocabulary.is_sentence(rest):
            return split
    dash = next((i for i, word in enumerate(words[:-1]) if word.text in _SEPARATORS), 0)
    if dash and words[dash + 1].text[0].isupper():
        before, after = Line(words[:dash]).text, Line(words[dash + 1 :]).text
        if vocabulary.is_known_label(before) and not vocabulary.is_known_label(after):
            return dash + 1
    month = len(words) - len(("May", "3,", "2031"))
    if month > 0 and patterns.is_date(Line(words[month:]).text) and not words[0].text.islower():
        return month if vocabulary.is_label_like(Line(words[:month]).text) else 0
    first = next((i for i, word in enumerate(words) if i and vocabulary.is_data(word.text)), 0)
    if not first or len(words) - first > th.MAX_VALUE_WORDS:
        return 0
    if first > 1 and words[first - 1].text in patterns.CURRENCY_SIGNS:
        first -= 1
    while first < len(words) - 1 and "%" in words[first].text + words[first + 1].text[:1]:
        first += 1  # a rate belongs to the label: "VAT 20% 14.00"
    label, value = Line(words[:first]).text, Line(words[first:]).text
    if words[first].text.endswith(",") and words[first].text[:-1].isdecimal():
        return 0  # "Unit 4, Canal Works"
    if label[0].isdigit() and vocabulary.is_unit(words[first - 1].text.rstrip(",")):
        return 0  # "3 years 2 months"
    if (
        label[0].islower()
        or label[0] == "("
        or "%" in value
        or sum(word.islower() for word in value.split()) > 1
    ):
        return 0
    signed = label.endswith(("#", *_SEPARATORS)) and first <= 4 and patterns.has_letters(label)
    numbered = vocabulary.ends_with_number_sign(label) and vocabulary.is_label_like(label)
    return first if signed or numbered or vocabulary.is_known_label(label) else 0
