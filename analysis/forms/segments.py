"""Cut lines into segments, each of which is a key, a value or neither, but never both."""

import re
from collections.abc import Callable, Iterator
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
_LONG_NUMBER = re.compile(r"\d{5,}")
_SEPARATORS = ("-", "–", "=")


class Segment(Struct, eq=False):
    words: list[Word]
    text: str
    box: Box  # mirrored on a right-to-left page
    size: float
    bold: bool
    rule: Box | None = None  # the rule that it is written on, if longer than an underline
    leader: Box | None = None  # the dots, dashes or underscores that follow it
    in_prose: bool = False  # it continues a sentence from the line above
    in_table: bool = False  # it is in a table of data, whose cells are not fields
    in_record: bool = False  # it is in such a table's row for an item or a transaction
    is_label: bool = False  # it is in a table's column of labels
    value_area: Box | None = None  # the empty cell beside such a label
    under_label: bool = False  # it is in the cell under a label
    opposite: WordKey | None = None  # the word that starts the cell opposite its own
    amount: "Segment | None" = None  # the amount that it labels, beyond other figures in its row
    is_numbered_line: bool = False  # it labels a line of a tax form, and has no value but `amount`
    line: int = 0  # the index of its line in reading order
    taken: bool = False  # it is part of a field

    @property
    def has_colon(self) -> bool:
        return vocabulary.has_colon(self.text)


def words_of(segments: list[Segment]) -> list[Word]:
    return [word for segment in segments for word in segment.words]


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
        in_prose = bool(cut and previous and _runs_on(previous, line))
        for segment in cut:
            segment.line, segment.in_prose = index, in_prose
        segments += _with_currencies(cut)
        previous = line
    return segments


def _with_currencies(segments: list[Segment]) -> Iterator[Segment]:
    """Join a currency that stands apart to the amount after it."""

    def is_apart(run: list[Segment], segment: Segment) -> bool:
        return not (patterns.is_currency(run[-1].text) and patterns.is_price(segment.text))

    for first, *rest in split_runs(segments, is_apart):
        for amount in rest:
            first.words, first.text = first.words + amount.words, f"{first.text} {amount.text}"
            first.box = Box.around([first.box, amount.box])
        yield first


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
            elif kind == "text":
                for part, rule in _by_graphics(graphics, words):
                    for each in _by_wording(part, last):
                        if each[0].text == ":" and last:  # in a column of aligned colons
                            last.words.append(each[0])
                            last.text += " :"
                        elif any(map(str.isalnum, "".join(word.text for word in each))):
                            last = _segment(graphics, each, rule)
                            yield last


def _kind(word: Word, skip: Callable[[Word], bool]) -> str:
    return "skipped" if skip(word) else "leader" if _LEADER.fullmatch(word.text) else "text"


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
    placed: list[tuple[Box | None, Word]] = []
    for rule, group in groupby(words, lambda word: graphics.rule_under(graphics.mirror(word.box))):
        run = list(group)
        slack = 0 if Line(run).text in ("X", "x") else th.UNDERLINE_SLACK * run[0].size
        roomy = rule and rule.width > Line(run).box.width + slack
        placed += [(rule if roomy else None, word) for word in run]
    for rule, pairs in groupby(placed, lambda pair: pair[0]):
        yield rule, [word for _, word in pairs]


def _is_break(graphics: Graphics, words: list[Word], run: list[Word], after: Word) -> bool:
    before = run[-1]
    if graphics.separates(before.box, after.box):
        return True
    texts = before.text, after.text
    if "X" in texts and all(text.isalpha() and text.isupper() for text in texts):
        return True  # a cross beside the option that it ticks
    if are_one_number(before, after):
        return False
    if _LONG_NUMBER.fullmatch(before.text) and _LONG_NUMBER.fullmatch(after.text):
        return True  # these are two numbers, since digits are never grouped in fives
    if len(run) > th.MAX_LABEL_WORDS or vocabulary.has_colon(after.text):
        return False
    resized = max(before.size, after.size) > th.OTHER_SIZE * min(before.size, after.size)
    changed = before.bold != after.bold or resized
    near_end = changed and any(word is after for word in words[-5:])
    return near_end and vocabulary.is_label_like(Line(run).text)


def _by_wording(words: list[Word], previous: Segment | None) -> Iterator[list[Word]]:
    """Cut after each colon, before the key that it ends, and between a label and its number."""
    start, after_key = 0, bool(previous and previous.has_colon)
    for index, word in enumerate(words, 1):
        if word.text.endswith((":", "：")) and (index > start + 1 or not word.text[0].isdigit()):
            key = start + _key_start(words[start:index], after_key)
            if key > start:
                yield words[start:key]
            yield words[key:index]
            start, after_key = index, True
    rest = words[start:]
    # What follows a key is its value, even if it reads like a pair: "Terms   Net 30".
    is_value = after_key or bool(previous and vocabulary.is_known_label(previous.text))
    is_short = len(rest) == 2 and not patterns.is_date(rest[1].text)
    if split := 0 if is_value and (start or is_short) else _label_length(rest):
        yield rest[:split]
        rest = rest[split:]
    if rest:
        yield rest


def _key_start(words: list[Word], after_key: bool) -> int:
    """Where the key starts in words that may begin with the previous key's value."""
    if len(words) < 2 + (words[-1].text == ":"):
        return 0
    if split := _clear_gap(words):
        return split
    if not after_key:
        return 0
    starts = range(max(len(words) - th.MAX_LABEL_WORDS, 0), len(words))
    for start in starts:
        in_number = (
            start > 0 and words[start].text.isdecimal() and words[start - 1].text.isdecimal()
        )
        capital = not (words[start].text[0].islower() or in_number)
        if capital and vocabulary.is_known_label(Line(words[start:]).text):
            return start
    data = [start + 1 for start in starts[:-1] if vocabulary.is_data(words[start].text)]
    return data[-1] if data and words[data[-1]].text != ":" else 0


def _clear_gap(words: list[Word]) -> int:
    """How many words come before a gap that is much wider than the others; otherwise 0."""
    gaps = [gap(before, after) / (after.size or 1) for before, after in pairwise(words)]
    if len(gaps) < 2 or max(gaps) <= max(th.MAX_SPACE, th.CLEAR_GAP_RATIO * min(gaps)):
        return 0
    split = gaps.index(max(gaps)) + 1
    return 0 if words[split].text == ":" else split


def _label_length(words: list[Word]) -> int:
    """How many words are the label in "Invoice no. 1042" or "Terminal - 7A"; otherwise 0."""
    # The longest label in a column of them comes close to its value.
    if (split := _clear_gap(words)) and vocabulary.is_label_like(Line(words[:split]).text):
        rest = Line(words[split:]).text
        if vocabulary.is_data(rest) and not vocabulary.is_sentence(rest):
            return split
    dash = next((i for i, word in enumerate(words[:-1]) if word.text in _SEPARATORS), 0)
    if dash and words[dash + 1].text[0].isupper():
        before, after = Line(words[:dash]).text, Line(words[dash + 1 :]).text
        if vocabulary.is_known_label(before) and not vocabulary.is_known_label(after):
            return dash + 1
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
    if label[0].islower() or "%" in value or sum(word.islower() for word in value.split()) > 1:
        return 0
    signed = label.endswith(("#", *_SEPARATORS)) and first <= 4 and patterns.has_letters(label)
    numbered = vocabulary.ends_with_number_sign(label) and vocabulary.is_label_like(label)
    return first if signed or numbered or vocabulary.is_known_label(label) else 0
