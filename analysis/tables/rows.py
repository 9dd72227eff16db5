"""Group the text lines of a table's body into rows, keeping wrapped text together."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from statistics import median

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, TextLine, phrases_of
from analysis.tables.records import drawn_starts
from analysis.text import patterns

Row = list[TextLine]


def find_rows(bands: list[list[TextLine]]) -> list[list[Row]]:
    """Return the rows in each band between two rules. A band is one row unless it holds several."""
    style = _RowStyle(bands)
    grouped = [style.group(band) for band in bands]
    labels = [tuple(r[0].phrases[0].text for r in rows if r[0].phrases[2:]) for rows in grouped]
    groups = Counter(each for each in labels if len(each) > 2)  # with the same rows in each
    multirow = [
        groups[own] > 1 or _has_several_rows(rows, len(bands))
        for own, rows in zip(labels, grouped, strict=True)
    ]
    ruled_by_row = sum(multirow) <= th.MAX_MULTIROW_BANDS * sum(map(bool, bands))
    each = zip(bands, grouped, multirow, strict=True)
    return [rows if rows and (several or not ruled_by_row) else [b] for b, rows, several in each]


def _has_several_rows(rows: list[Row], bands: int) -> bool:
    if len(rows) < 2:
        return False
    openings = {phrase.first: phrase for phrase in reversed(phrases_of(rows[0]))}
    if len(openings) > 1 and all(patterns.is_bullet(p.text[0]) for p in openings.values()):
        return False  # a list in each cell
    full = [row for row in rows if len({phrase.first for phrase in phrases_of(row)}) > 1]
    if bands == 1 and not full:
        return True  # the labels of a table to fill in
    keyed = [row for row in full if any(line.phrases[0].first == 0 for line in row)]
    values = ({column for line in row for column in _lone_values(line)} for row in full)
    amounts = Counter(column for columns in values for column in columns if column)
    records = max(amounts.values(), default=0)
    twice = sum(count == 2 for count in amounts.values())
    if records >= 3 or twice > 2 or (records == 2 and (len(keyed) >= 2 or bands == 1)):
        return True
    if records == 2 and sum(map(_names_its_value, (line for row in rows for line in row))) == 2:
        return True
    heading, *others = phrases_of(rows[0])
    wide = [row for row in keyed if len(row[0].phrases) > 2 and not row[0].bold]
    if not others and heading.bold and len(wide) > 1:
        return True  # a section under its heading
    coded = [row for row in keyed if len(row) == 1 and _is_coded(row[0])]
    if len(coded) == len(rows) >= th.MIN_DENSE_ROWS:
        return True
    starts_keyless = bool(keyed) and keyed[0] is not full[0]
    if starts_keyless and any(patterns.is_price(p.text) for p in phrases_of(full[0])):
        return True  # the rule runs through an item, over its price, and the next item follows
    # A few cells of a single wide row may wrap, which leaves most columns of those lines empty.
    widths = [len({phrase.first for phrase in phrases_of(row)}) for row in keyed]
    filled = sum(2 * width >= max(widths) for width in widths)
    if bands <= 2 and (len(keyed) >= 4 or (bands == 1 and filled >= 2)):
        return True
    spaced = sum(_pitch(above[-1], row[0]) > th.MAX_WRAP_PITCH for above, row in pairwise(keyed))
    return spaced > 0 and spaced == len(keyed) - 1


def _names_its_value(line: TextLine) -> bool:
    """Whether it has a value, and before it a name or a condition that starts on this line."""
    before = max(_lone_values(line), default=0)
    texts = (phrase.text for phrase in line.phrases if 0 < phrase.first < before)
    return any(not (patterns.is_value(text) or patterns.starts_lower(text)) for text in texts)


def _lone_values(line: TextLine) -> Iterator[int]:
    """The columns in which the line has a value, other than the number of an item in a list."""
    for phrase, after in zip_longest(line.phrases, line.phrases[1:]):
        is_marker = after and after.first == phrase.first and not patterns.is_value(after.text)
        if patterns.is_value(phrase.text) and not is_marker:
            yield phrase.first


def _is_coded(line: TextLine) -> bool:
    """Whether it is a label that starts anew, and then a code or a date."""
    return line.text[0].isupper() and patterns.has_digit(line.phrases[-1].words[0].text)


def _pitch(above: TextLine, line: TextLine) -> float:
    return (line.middle - above.middle) / max(above.size, line.size)


class _RowStyle:
    """Measures of a whole table, which decide cases that one pair of lines leaves open."""

    def __init__(self, bands: list[list[TextLine]]) -> None:
        lines = [line for band in bands for line in band]
        self.values = _value_columns(lines)
        self.drawn_starts = drawn_starts(bands)
        self.margins: dict[int, float] = defaultdict(float)  # how far right each column's text goes
        for phrase in phrases_of(lines):
            if phrase.first == phrase.last:
                self.margins[phrase.first] = max(self.margins[phrase.first], phrase.right)
        full = [line for line in lines if len(line.phrases) > 1]
        keyed = [line for line in full if line.phrases[0].first == 0]
        # Under a lone line, lower case may only continue a label.
        wrapped = {
            below
            for above, below in pairwise(lines)
            if len(above.phrases) == 1 and above.text[0].isupper()
        }
        openers = (line.phrases[0] for line in keyed if line not in wrapped)
        lower = sum(patterns.starts_lower(phrase.text) for phrase in openers)
        # If most lines start with a label, one without it has wrapped.
        self.has_keys = len(keyed) > th.KEYED_LINES * len(lines)
        firsts = (band[0].phrases[0] for band in bands)
        opens_upper = all(phrase.first == 0 and phrase.text[0].isupper() for phrase in firsts)
        self.capitalises = opens_upper or lower <= th.STYLE_SHARE * len(keyed)
        # Some bank statements put the amount on an entry's last line.
        late = sum(not self._amounts(line) for line in keyed)
        mostly_late = late > th.STYLE_SHARE * len(keyed)
        self.values_come_last = mostly_late and any(map(self._amounts, full))
        pitches = [
            line.middle - above.middle
            for band in bands
            for above, line in pairwise(band)
            if _pitch(above, line) > th.INTERLEAVED and self._surely_starts_row(line)
        ]
        self.row_pitch = median(pitches) if pitches else 0.0
        close = (pair for pair in pairwise(lines) if _pitch(*pair) < th.INTERLEAVED)
        interleaved = sum(min(len(above.text), len(line.text)) > 3 for above, line in close)
        self.centres_cells = interleaved >= 2
        self.indents = {  # where labels start, as opposed to hanging indents
            round(line.phrases[0].left)
            for above, line in pairwise(lines)
            if self._surely_starts_row(line) and self._amounts(above) and self._amounts(line)
        }

        self.hanging = {  # where wrapped labels go on
            round(line.phrases[0].left)
            for above, line in pairwise(lines)
            if len(above.phrases) == 1
            and self._starts_lower(line.phrases[0])
            and line.phrases[0].left > above.phrases[0].left + line.size / 3
        }

    def group(self, lines: list[TextLine]) -> list[Row]:
        rows: list[Row] = []
        latest: dict[int, Phrase] = {}  # the row's lowest phrase in each column
        for line, below in zip_longest(lines, lines[1:]):
            is_start = not rows or (below and self._opens_cell(line, below))
            if is_start or not self._continues(rows[-1], latest, line):
                rows.append([])
                latest = {}
            rows[-1].append(line)
            latest.update((phrase.first, phrase) for phrase in line.phrases)
        return rows

    def _opens_cell(self, line: TextLine, below: TextLine) -> bool:
        """Whether it starts a cell that ends on the line of the next row's label and amounts."""
        phrase, *others = line.phrases
        if others or not phrase.first or not patterns.ends_open(phrase.text):
            return False
        goes_on = any(p.first == phrase.first and self._starts_lower(p) for p in below.phrases)
        return goes_on and self._surely_starts_row(below) and self._amounts(below)

    def _surely_starts_row(self, line: TextLine) -> bool:
        key = line.phrases[0]
        return len(line.phrases) > 1 and key.first == 0 and not self._starts_lower(key)

    def _starts_lower(self, phrase: Phrase) -> bool:
        return self.capitalises and patterns.starts_lower(phrase.text)

    def _is_value(self, phrase: Phrase) -> bool:
        return phrase.first in self.values and _is_atomic(phrase.text)

    def _amounts(self, line: TextLine) -> bool:
        return any(phrase.first and self._is_value(phrase) for phrase in line.phrases)

    def _continues(self, row: Row, latest: dict[int, Phrase], line: TextLine) -> bool:
        """Whether the line continues the row, by values, drawing order, spacing or wording."""
        taken = {column for column, phrase in latest.items() if self._is_value(phrase)}
        if any(phrase.first in taken and self._is_value(phrase) for phrase in line.phrases):
            return False
        if self._amounts(line) and _starts_sum(row[-1], line):
            return False
        above = row[-1]
        pitch = _pitch(above, line)
        if self.drawn_starts.get(line):
            return False
        if line in self.drawn_starts and pitch <= th.MAX_WRAP_PITCH and not self._is_new(line):
            return True
        if not th.INTERLEAVED <= pitch <= th.MAX_WRAP_PITCH:
            return pitch < th.INTERLEAVED
        is_complete = taken - {0} and 0 in latest and self._amounts(line)
        if self._is_under_headings(latest, line) or (is_complete and self._surely_starts_row(line)):
            return False
        if self.centres_cells and list(latest) != [0]:
            return len(latest) == 1 or not _is_balanced(row) or self._starts_lower(line.phrases[0])
        is_tight = line.middle - above.middle < th.WRAP_PITCH_RATIO * self.row_pitch
        if is_tight and line.bold == above.bold:
            return True
        return self._reads_on(latest, bool(taken - {0}), line)

    def _is_new(self, line: TextLine) -> bool:
        """Whether every column starts anew on it, as where one cell holds several entries."""
        is_full = len(line.phrases) == len(self.margins) > 2
        return is_full and all(phrase.text[0].isupper() for phrase in line.phrases)

    def _is_under_headings(self, latest: dict[int, Phrase], line: TextLine) -> bool:
        """Whether its values stand under words, which then head them and are not in their cells."""
        over = [latest.get(p.first) for p in line.phrases if p.first and self._is_value(p)]
        return bool(over) and all(
            p and p.text[0].isupper() and not _is_atomic(p.text) for p in over
        )

    def _reads_on(self, latest: dict[int, Phrase], has_amounts: bool, line: TextLine) -> bool:
        opening = line.phrases[0]
        if has_amounts and self._amounts(line):
            return False
        if len(latest) == 1 and any(
            p.first in latest and self._starts_lower(p) for p in line.phrases
        ):
            return True
        run_on = sum(
            p.first in latest and self._starts_lower(p) and len(p.text) > 3 for p in line.phrases
        )
        if run_on > max(2, len(line.phrases) / 2) and not self._amounts(line):
            return True
        is_full = len(line.phrases) == len(latest) == len(self.margins) > 2
        if is_full and not any(
            self._starts_lower(p)
            or p.text[0] == "("
            or patterns.ends_open(latest.get(p.first, p).text)
            for p in line.phrases
        ):
            return False
        if opening.first == 0:
            is_named = not has_amounts and 0 in latest and latest[0].starts_item(opening)
            return is_named or self._runs_on(latest.get(0), opening)
        if self._amounts(line):
            return list(latest) != [0] or not latest[0].text.endswith(":")
        if has_amounts:
            return not self.values_come_last and opening.first in latest
        is_keyless = self.has_keys and 0 in latest
        return (
            is_keyless
            or len(line.phrases) < len(latest) - 1
            or any(
                self._starts_lower(phrase) or self._is_full(latest.get(phrase.first), phrase)
                for phrase in line.phrases
            )
        )

    def _runs_on(self, above: Phrase | None, label: Phrase) -> bool:
        """Whether a line of the first column continues the one above, or starts a new label."""
        if above is None or above.text.endswith(":"):
            return False
        if above.bold != label.bold:  # bold is unreliable on a scan
            return label.words[0].scanned and self._starts_lower(label)
        if self._starts_lower(label) or patterns.ends_open(above.text):
            return True
        if label.text.startswith("(") and not patterns.is_list_marker(label.words[0].text):
            return True
        hangs = label.left > above.left + label.size / 3 and round(label.left) not in self.indents
        is_usual = round(label.left) in self.hanging and len(above.words) >= th.WORDY_CELL
        return hangs and len(above.words) > 2 and (is_usual or self._is_full(above, label))

    def _is_full(self, above: Phrase | None, below: Phrase) -> bool:
        """Whether the next word would not have fitted on the line above."""
        if above is None or len(above.words) < 2:
            return False
        return above.right + below.words[0].box.width > self.margins[above.first]


def _starts_sum(above: TextLine, line: TextLine) -> bool:
    label = line.phrases[0].text
    is_below = _pitch(above, line) >= th.INTERLEAVED and not patterns.ends_open(above.text)
    return is_below and label[0].isupper() and patterns.is_sum(label)


def _is_balanced(row: Row) -> bool:
    """Whether every cell is centred on the row, as it is once a centred row is complete."""
    middles = defaultdict(list)
    for phrase in phrases_of(row):
        middles[phrase.first].append(phrase.middle)
    centres = [(heights[0] + heights[-1]) / 2 for heights in middles.values()]
    return max(centres) - min(centres) < row[0].size / 3


def _is_atomic(text: str) -> bool:
    return patterns.is_value(text) or patterns.is_date(text)


def _value_columns(lines: list[TextLine]) -> set[int]:
    balance: Counter[int] = Counter()
    for line in lines:
        if len(line.phrases) > 1:
            for phrase in line.phrases:
                balance[phrase.first] += 1 if _is_atomic(phrase.text) else -1
    return {column for column, lead in balance.items() if lead >= 0}
