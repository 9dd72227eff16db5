"""Find candidates for unruled tables by growing from a well aligned line (the "stream" method)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, TextLine
from analysis.tables.rulings import Rulings
from analysis.text import patterns
from analysis.text import thresholds as text_th

_QUANTITY = re.compile(r"\d+(?:[.,]\d+)+ [a-z]")


class _Columns:
    """The ranges of x that a growing table's columns take up."""

    def __init__(self, seed: TextLine) -> None:
        self.lefts = [phrase.left for phrase in seed.phrases]
        self.rights = [phrase.right for phrase in seed.phrases]
        self.latest = list(seed.phrases)

    def under(self, phrase: Phrase) -> range:
        return range(bisect_right(self.rights, phrase.left), bisect_left(self.lefts, phrase.right))

    def bridges(self, phrase: Phrase) -> bool:
        """Whether it runs over a gutter, other than as values that are set close together."""
        return len(self.under(phrase)) > 1 and not patterns.is_value(phrase.text)

    def are_ruled(self, top: float, bottom: float, horizontal: Rulings) -> bool:
        """Whether a rule between these heights runs from the first column to the last."""
        rulings = horizontal.between(top, bottom)
        return any(each.start < self.rights[0] and each.end > self.lefts[-1] for each in rulings)

    def aligned(self, line: TextLine) -> int:
        return sum(any(self._aligns(p, column) for column in self.under(p)) for p in line.phrases)

    def _aligns(self, phrase: Phrase, column: int) -> bool:
        slack = phrase.size / 2
        offset = min(abs(phrase.left - self.lefts[column]), abs(phrase.right - self.rights[column]))
        return phrase.aligns_with(self.latest[column]) or offset < slack

    def add(self, line: TextLine) -> None:
        for phrase in line.phrases:
            under = self.under(phrase)
            column = under.start
            if len(under) == 1:
                self.lefts[column] = min(self.lefts[column], phrase.left)
                self.rights[column] = max(self.rights[column], phrase.right)
                self.latest[column] = phrase
            elif not under:
                self.lefts.insert(column, phrase.left)
                self.rights.insert(column, phrase.right)
                self.latest.insert(column, phrase)


def find_candidates(lines: list[TextLine], horizontal: Rulings) -> Iterator[list[TextLine]]:
    """Yield runs of text lines that may be tables. No line is in two runs."""
    support = [_support(lines, index) for index in range(len(lines))]
    free = [True] * len(lines)
    for seed in sorted(range(len(lines)), key=lambda index: -support[index]):
        if support[seed] < 2:
            return
        if not free[seed]:
            continue
        columns = _Columns(lines[seed])
        last = _grow(lines, free, seed, 1, columns)
        last -= last > seed and has_amounts(lines[seed]) and _heads_next(lines, last, columns)
        first = _grow(lines, free, seed, -1, columns)
        first = _take_header(lines, free, first, columns, horizontal)
        first, last = _without_till_lines(lines, first, last)
        first = _take_wrapped_head(lines, free, first, last, columns)
        last = _take_wrapped_tail(lines, free, last, columns, horizontal)
        last += (
            last + 1 < len(lines)
            and free[last + 1]
            and _is_total(lines, last + 1, columns, horizontal)
        )
        free[first : last + 1] = [False] * (last + 1 - first)
        if last > first:
            yield _without_stray(lines[first : last + 1])


def _without_stray(lines: list[TextLine]) -> list[TextLine]:
    """Leave out a title or a note that stands alone, far to the right of a row."""
    *_, next_widest, widest = sorted(lines, key=lambda line: line.phrases[-1].right)
    *rest, outermost = widest.phrases
    if widest is lines[0] or not rest or patterns.is_value(outermost.text):
        return lines
    edge = max(rest[-1].right, next_widest.phrases[-1].right)
    if outermost.left - edge < th.STRAY_DISTANCE * widest.size:
        return lines
    return [TextLine(rest) if line is widest else line for line in lines]


def _support(lines: list[TextLine], index: int) -> float:
    """How many of a text line's phrases line up with those of a text line nearby."""
    line = lines[index]
    if len(line.phrases) < 2:
        return 0
    columns = _Columns(line)
    nearby = lines[max(0, index - 3) : index] + lines[index + 1 : index + 4]
    aligned = [columns.aligned(other) for other in nearby if len(other.phrases) > 1]
    if _is_under_header(lines[max(0, index - 3) : index], line):
        aligned.append(max(2, (len(line.phrases) + 1) // 2))
    if 2 * max(aligned, default=0) < len(line.phrases):
        return 0  # of many phrases, a few line up by chance
    # Among equals, prefer a row of numbers with many like it around.
    bonus = patterns.is_amount(line.phrases[-1].text) / 2 + sum(count > 1 for count in aligned) / 20
    return min(max(aligned), len(line.phrases)) + bonus


def _is_under_header(above: list[TextLine], line: TextLine) -> bool:
    """Whether it is a record under its headings, which may be all there is of a short table."""
    if len(line.phrases) < 3 or sum(patterns.is_amount(p.text) for p in line.phrases) < 2:
        return False
    return any(_heads(each, line) for each in above)


def _heads(header: TextLine, record: TextLine) -> bool:
    """Whether each of the record's phrases has a heading of its own, at most a few ems aside."""
    if not is_row_of_words(header) or len(header.phrases) < len(record.phrases):
        return False
    nearest = [min(header.phrases, key=lambda h: _distance(h, p)) for p in record.phrases]
    pairs = zip(nearest, record.phrases, strict=True)
    are_near = all(_distance(heading, p) < th.STRAY_DISTANCE * p.size for heading, p in pairs)
    return are_near and len(set(nearest)) == len(nearest) and ":" not in header.text


def _distance(one: Phrase, other: Phrase) -> float:
    """The gap between them from left to right, which is negative if one is over the other."""
    return max(one.left, other.left) - min(one.right, other.right)


def _gap(one: TextLine, other: TextLine) -> float:
    return (max(one.top, other.top) - min(one.bottom, other.bottom)) / max(one.size, other.size)


def has_amounts(line: TextLine) -> bool:
    return any(patterns.is_amount(phrase.text) for phrase in line.phrases[1:])


def _grow(lines: list[TextLine], free: list[bool], seed: int, step: int, columns: _Columns) -> int:
    """Find the furthest row in one direction. Other lines count only if a row follows them."""
    edge, index = seed, seed + step
    widest = 0.0  # the widest gap since the last row; `usual` is the widest between rows so far
    usual = min(_gap(*pair) for pair in pairwise(lines[max(0, seed - 1) : seed + 2]))
    strays = 0
    numeric = has_amounts(lines[seed])
    while 0 <= index < len(lines) and free[index] and abs(index - edge) <= th.MAX_LONE_LINES:
        line = lines[index]
        widest = max(widest, _gap(line, lines[index - step]))
        is_record = has_amounts(line) and columns.aligned(line) == len(line.phrases) > 2
        most = th.MAX_RECORD_GAP if is_record and abs(index - edge) == 1 else th.MAX_ROW_GAP
        if widest > most or patterns.is_caption_or_note(line.phrases[0].text):
            break
        if _is_title(line, lines[seed]) or is_lead_in(lines[max(index - 1, 0) : index + 2]):
            break
        set_apart = strays > 0 or widest > max(th.BLANK_LINE, th.WIDER_ROW_GAP * usual)
        # Among rows of numbers, a row of words after a break heads a table of its own.
        passed = lines[min(index, edge) + 1 : max(index, edge) + 1]
        new_header = set_apart and is_row_of_words(passed[-1])
        if new_header and (numeric or has_amounts(line)):
            break
        is_titled = any(len(each.phrases) == 1 for each in passed)
        is_titled = is_titled and len(passed[-1].phrases) == len(lines[seed].phrases)
        if _starts_summary(lines, max(index, index - step)):
            break
        if is_titled and widest > th.TITLE_GAP + usual and is_row_of_words(passed[-1]):
            break
        if numeric and step < 0 and _is_references(line):
            break
        if _is_row(line, columns, set_apart):
            columns.add(line)
            numeric = numeric or has_amounts(line)
            edge, usual, widest, strays = index, max(usual, widest), 0.0, 0
        elif _is_stray(line, columns):
            strays += 1
            if strays > 2 or _is_prose(line, columns):
                break
        elif len(line.phrases) > 1:
            columns.add(line)  # vertically centred cells spread one row over several lines
        index += step
    return edge


def _heads_next(lines: list[TextLine], index: int, columns: _Columns) -> bool:
    """Whether the line begins the tall headings of the table under it."""
    line = lines[index]
    if index + 1 == len(lines) or line.phrases[0].left < columns.rights[0]:
        return False
    are_words = not any(patterns.is_value(phrase.text) for phrase in line.phrases)
    return are_words and _gap(line, lines[index + 1]) < _gap(lines[index - 1], line)


def _starts_summary(lines: list[TextLine], index: int) -> bool:
    """Whether the line heads a table under a receipt's sums, such as that of its tax rates."""
    if len(lines[index].phrases) < 3 or not is_row_of_words(lines[index]):
        return False
    sums = lines[max(0, index - text_th.MAX_SUM_LINES) : index]
    return any(has_amounts(line) and patterns.is_sum(line.phrases[0].text) for line in sums)


def is_lead_in(lines: list[TextLine]) -> bool:
    """Whether the middle one of three lines stands apart, and opens a table or some fields."""
    if len(lines) < 3 or len(lines[1].phrases) > 1 or not lines[1].text.endswith(":"):
        return False
    is_sentence = len(lines[1].phrases[0].words) > th.PROSE_SPAN_WORDS and not lines[1].bold
    label, *values = lines[2].phrases
    opens_fields = label.text.endswith(":") and len(values) == 1 and not has_amounts(lines[2])
    is_apart = all(_gap(*pair) > th.BLANK_LINE for pair in pairwise(lines))
    return is_apart and (is_sentence or opens_fields)


def _is_title(line: TextLine, row: TextLine) -> bool:
    """Whether it is a title, which unlike the heading of a group of rows is in larger type."""
    if len(line.phrases) > 1 or (line.phrases[0].words[0].scanned and not line.bold):
        return False
    return line.size > (th.TITLE_SIZE if line.bold else th.PLAIN_TITLE_SIZE) * row.size


def _is_row(line: TextLine, columns: _Columns, set_apart: bool) -> bool:
    phrases = line.phrases
    if len(phrases) < 2:  # a receipt may print a price on the line after its item
        in_last_column = columns.under(phrases[0]).start == len(columns.lefts) - 1
        return (
            in_last_column
            and not set_apart
            and patterns.is_price(line.text)
            and bool(columns.aligned(line))
        )
    in_stub = all(columns.under(phrase).stop <= 1 for phrase in phrases)
    if in_stub and len(phrases[0].text) <= len("(10)") and not has_amounts(line):
        return False  # a footnote's mark and its text
    aligned, bridging = columns.aligned(line), sum(map(columns.bridges, phrases))
    if bridging:  # only the label of a total may cross a gutter
        return bridging == 1 and has_amounts(line) and aligned >= max(1, len(phrases) - 1)
    if set_apart:
        last = TextLine(phrases[-1:])
        is_sum = len(phrases) == 2 and patterns.is_value(last.text) and columns.aligned(last) > 0
        if is_sum and last.text.isdecimal() and not columns.latest[-1].text.isdecimal():
            return patterns.is_sum(line.text) or len(last.text) > 2  # or else it is a page's footer
        return is_sum or aligned >= max(2, th.WELL_ALIGNED * len(phrases))
    return aligned * 2 >= len(phrases) or all(columns.under(phrase) for phrase in phrases)


def _is_stray(line: TextLine, columns: _Columns) -> bool:
    """Whether it conflicts with the columns so far. Text outside all columns does not."""
    if any(map(columns.bridges, line.phrases)):
        return True
    in_columns = sum(bool(columns.under(phrase)) for phrase in line.phrases)
    return len(line.phrases) > 1 and columns.aligned(line) < max(1, in_columns)


def is_row_of_words(line: TextLine) -> bool:
    if len(line.phrases) < 2 or patterns.is_date(line.phrases[0].text):
        return False
    texts = (phrase.text for phrase in line.phrases[1:])
    return all(any(map(str.isalnum, text)) and not _states_amount(text) for text in texts)


def _states_amount(text: str) -> bool:
    """Whether it is an amount, or starts with one and its unit: "3.4 percentage points"."""
    return patterns.is_amount(text) or bool(_QUANTITY.match(text))


def _is_prose(line: TextLine, columns: _Columns) -> bool:
    width = columns.rights[-1] - columns.lefts[0]
    wide = (phrase for phrase in line.phrases if phrase.width > th.PROSE_SPAN * width)
    return any(len(phrase.words) > th.PROSE_SPAN_WORDS for phrase in wide)


def _take_header(
    lines: list[TextLine], free: list[bool], first: int, columns: _Columns, horizontal: Rulings
) -> int:
    """Add the headings above the rows, which need not line up and may span columns."""
    top = first
    rows = lines[first : first + 2]
    spacing = max(th.HEADER_GAP, th.HEADER_SPACING * _gap(*rows)) if len(rows) == 2 else 0
    for index in range(first - 1, max(-1, first - 1 - th.HEADER_SEARCH_LINES), -1):
        line, below = lines[index], lines[index + 1]
        if not free[index] or patterns.is_caption_or_note(line.text):
            break
        if is_lead_in(lines[max(index - 1, 0) : index + 2]):
            break
        if _is_title(line, lines[first]) and line.phrases[0].left < columns.rights[0]:
            break
        headed = len(lines[top].phrases) > 1 and not has_amounts(lines[top])
        ruled = columns.are_ruled(line.middle, below.middle, horizontal)
        most = th.MAX_ROW_GAP if columns.aligned(line) > 2 else th.MAX_HEADER_GAP
        most = th.MAX_RECORD_GAP if _is_under_header([line], below) else most
        if _gap(line, below) > (min(spacing, 2) if headed else most):
            break
        opening = line.phrases[0]
        in_stub = opening.left < columns.rights[0]
        if in_stub and columns.bridges(opening) and (headed or len(line.phrases) == 1):
            break
        has_colon = opening.text[-1] == ":"
        is_sentence = len(opening.words) > th.PROSE_SPAN_WORDS * (1 if has_colon else 2)
        centre = (columns.lefts[0] + columns.rights[-1]) / 2
        is_centred = abs(opening.centre - centre) < line.size
        is_subtitle = is_centred and opening.text[0] == "("
        if headed and len(line.phrases) == 1 and (is_sentence or is_subtitle):
            break
        is_over_stub = len(columns.lefts) > 1 and opening.right < columns.lefts[1]
        if len(line.phrases) == 1 and is_centred and is_over_stub and not has_amounts(lines[top]):
            break
        if in_stub and len(line.phrases) == 1 and not (headed and patterns.ends_open(line.text)):
            continue  # a section heading, if column headings turn up above it
        if headed and ruled and not _is_boxed_heading(line, columns, horizontal):
            break
        if headed and (has_amounts(line) or top > index + 2):
            break
        if line.phrases[-1].left > columns.rights[-1] + line.size or _is_references(line):
            break
        top = index
    return top


def _is_references(line: TextLine) -> bool:
    """Whether it is a line like "Till 20  Sale 21772", which is neither a header nor a row."""
    if all(patterns.is_field(phrase.text) for phrase in line.phrases):
        return len(line.phrases) > 1
    return (
        len(line.phrases) > 1
        and not (line.bold or patterns.is_date(line.phrases[0].text))
        and all(patterns.has_digit(phrase.text) for phrase in line.phrases)
        and not has_amounts(line)
        and any(word.text.isdigit() and len(word.text) > 4 for word in line.phrases[-1].words)
    )


def _is_boxed_heading(line: TextLine, columns: _Columns, horizontal: Rulings) -> bool:
    """Whether a line above a rule is a heading (in parts, or ruled above) and not a title."""
    return len(line.phrases) > 1 or columns.are_ruled(line.top - line.size, line.middle, horizontal)


def _without_till_lines(lines: list[TextLine], first: int, last: int) -> tuple[int, int]:
    """Leave out the time and the references that a receipt has above and below its prices."""
    rows = range(first, last + 1)
    priced = [n for n in rows if any(patterns.is_price(p.text) for p in lines[n].phrases[1:])]
    if len(priced) < 2 and priced != [last]:
        return first, last
    stamped = [n for n in rows if patterns.has_time(lines[n].text) or _is_references(lines[n])]
    above, below = [n for n in stamped if n < priced[0]], [n for n in stamped if n > priced[-1]]
    if above and not any(
        lines[n].bold and len(lines[n].phrases) > 2 for n in range(first, above[-1] + 1)
    ):
        first = next(n for n in rows if n > above[-1] and len(lines[n].phrases) > 1)
    return first, priced[-1] if below else last


def _take_wrapped_head(
    lines: list[TextLine], free: list[bool], first: int, last: int, columns: _Columns
) -> int:
    """Add the start of an item's name, where the price stands on the name's last line."""
    top = first
    is_lone_price = len(lines[first].phrases) == 1 and patterns.is_price(lines[first].text)
    if is_lone_price and first > 0 and free[first - 1]:
        return first - (len(lines[first - 1].phrases) == 1)
    with_above = lines[first - 1 : last + 1] if first > 0 and free[first - 1] else []
    if with_above and (_opens_item(with_above) or _opens_group(with_above)):
        return first - 1
    while has_amounts(lines[first]) and top > 0 and free[top - 1]:
        (name, *others), rest = lines[top - 1].phrases, lines[top].phrases[0]
        if others or columns.bridges(name) or _gap(lines[top - 1], lines[top]) > th.BLANK_LINE:
            break
        if not (patterns.ends_open(name.text) or name.starts_item(rest)):
            break
        top -= 1
    return top


def _opens_item(lines: list[TextLine]) -> bool:
    """Whether the lines alternate between names and prices, and the first is such a name."""
    if len(lines) < 4 or [has_amounts(line) for line in lines[:4]] != [False, True, False, True]:
        return False
    name, priced, second, _ = (line.phrases[0] for line in lines[:4])
    is_alike = abs(name.left - second.left) < name.size / 2 < priced.left - name.left
    return is_alike and _gap(*lines[:2]) < th.BLANK_LINE


def _opens_group(lines: list[TextLine]) -> bool:
    """Whether the first line names a group of indented rows, as others further down do."""
    (name, *others), row = lines[0].phrases, lines[1]
    if others or not has_amounts(row) or _gap(lines[0], row) > th.BLANK_LINE:
        return False
    names = [line.phrases[0] for line in lines[2:] if len(line.phrases) == 1]
    is_alike = any(
        abs(n.left - name.left) < 1 and (n.size, n.bold) == (name.size, name.bold) for n in names
    )
    return is_alike and row.phrases[0].left > name.left + name.size / 2


def _is_total(lines: list[TextLine], index: int, columns: _Columns, horizontal: Rulings) -> bool:
    """Whether a line under the table is its total: an amount with such a label, or under a rule."""
    above, line = lines[index - 1 : index + 1]
    label, *values = line.phrases
    if len(values) > 1 or _gap(above, line) > th.MAX_ROW_GAP:
        return False
    if not values:
        is_under = has_amounts(above) and label.aligns_with(above.phrases[-1])
        is_ruled = horizontal.cross(above.middle, line.middle, label.centre)
        return is_under and is_ruled and patterns.is_amount(label.text) and len(label.text) > 2
    in_last_column = len(columns.lefts) - 1 in columns.under(values[0])
    return in_last_column and patterns.is_sum(label.text) and patterns.has_digit(values[0].text)


def _take_wrapped_tail(
    lines: list[TextLine], free: list[bool], last: int, columns: _Columns, horizontal: Rulings
) -> int:
    """Add the lines onto which the last row's text wraps."""
    while last + 1 < len(lines) and free[last + 1]:
        above, line = lines[last], lines[last + 1]
        phrase = line.phrases[0]
        under = columns.under(phrase)
        if len(line.phrases) > 1 or len(under) != 1 or _gap(above, line) > th.MAX_WRAP_GAP:
            break
        ruled_off = columns.are_ruled(above.middle, line.middle, horizontal)
        if ruled_off or patterns.is_caption_or_note(phrase.text):
            break
        if under.start == 0 and not patterns.starts_lower(phrase.text):
            break
        last += 1
    return last
