"""Group the strips of a table's body into rows, keeping wrapped text together."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from analysis import wording
from analysis.tables.phrases import Phrase, Strip, phrases_of

Row = list[Strip]

# The pitch of two strips, in ems from middle to middle.
INTERLEAVED = 0.8  # a cell centred beside a taller one
WIDEST_WRAP = 1.9
TIGHTER = 0.87  # than the pitch of rows, for spacing to show that a line is wrapped


def find_rows(bands: list[list[Strip]]) -> list[list[Row]]:
    """The rows in each band between two rules: one, unless the rules hide several."""
    style = _RowStyle(bands)
    grouped = [style.group(band) for band in bands]
    hiding = [_hides_rows(rows, len(bands)) for rows in grouped]
    ruled_by_row = sum(hiding) <= 0.25 * sum(map(bool, bands))
    return [
        rows if rows and (hides or not ruled_by_row) else [band]
        for band, rows, hides in zip(bands, grouped, hiding, strict=True)
    ]


def _hides_rows(rows: list[Row], bands: int) -> bool:
    if len(rows) < 2:
        return False
    full = [row for row in rows if len({phrase.first for phrase in phrases_of(row)}) > 1]
    keyed = [row for row in full if any(strip.phrases[0].first == 0 for strip in row)]
    amounts = Counter(
        column
        for row in full
        for column in {p.first for p in phrases_of(row) if p.first and wording.is_value(p.text)}
    )
    records = max(amounts.values(), default=0)
    if records >= 3 or (records == 2 and (len(keyed) >= 2 or bands == 1)):
        return True
    if bands <= 2 and len(keyed) >= 4 - (2 if bands == 1 else 0):
        return True
    spaced = sum(_pitch(above[-1], row[0]) > WIDEST_WRAP for above, row in pairwise(keyed))
    return spaced > 0 and spaced == len(keyed) - 1


def _pitch(above: Strip, strip: Strip) -> float:
    return (strip.middle - above.middle) / max(above.size, strip.size)


class _RowStyle:
    """How one table sets its rows, which settles what a single pair of lines leaves open."""

    def __init__(self, bands: list[list[Strip]]) -> None:
        strips = [strip for band in bands for strip in band]
        self.values = _value_columns(strips)
        self.margins: dict[int, float] = defaultdict(float)  # how far right each column's text goes
        for phrase in phrases_of(strips):
            if phrase.first == phrase.last:
                self.margins[phrase.first] = max(self.margins[phrase.first], phrase.right)
        full = [strip for strip in strips if len(strip.phrases) > 1]
        keyed = [strip for strip in full if strip.phrases[0].first == 0]
        lower = sum(wording.starts_midway(strip.phrases[0].text) for strip in keyed)
        self.capitalises = lower <= 0.6 * len(keyed)
        # Some bank statements put the amount on an entry's last line.
        late = sum(not self._amounts(strip) for strip in keyed)
        self.values_come_last = any(self._amounts(s) for s in full) and late > 0.6 * len(keyed)
        pitches = [
            strip.middle - above.middle
            for band in bands
            for above, strip in pairwise(band)
            if _pitch(above, strip) > INTERLEAVED and self._surely_starts_row(strip)
        ]
        self.row_pitch = median(pitches) if pitches else 0.0
        interleaved = sum(
            _pitch(above, strip) < INTERLEAVED and min(len(above.text), len(strip.text)) > 3
            for above, strip in pairwise(strips)
        )
        self.centres_cells = interleaved >= 2
        self.indents = {  # at which a label is known to start, so that it does not merely hang
            round(strip.phrases[0].left)
            for above, strip in pairwise(strips)
            if self._surely_starts_row(strip) and self._amounts(above) and self._amounts(strip)
        }

    def group(self, strips: list[Strip]) -> list[Row]:
        rows: list[Row] = []
        latest: dict[int, Phrase] = {}  # the row's lowest phrase in each column
        for strip in strips:
            if not (rows and self._continues(rows[-1], latest, strip)):
                rows.append([])
                latest = {}
            rows[-1].append(strip)
            latest.update((phrase.first, phrase) for phrase in strip.phrases)
        return rows

    def _surely_starts_row(self, strip: Strip) -> bool:
        key = strip.phrases[0]
        return len(strip.phrases) > 1 and key.first == 0 and not self._starts_midway(key)

    def _starts_midway(self, phrase: Phrase) -> bool:
        return self.capitalises and wording.starts_midway(phrase.text)

    def _is_value(self, phrase: Phrase) -> bool:
        return phrase.first in self.values and _is_atomic(phrase.text)

    def _amounts(self, strip: Strip) -> bool:
        return any(phrase.first and self._is_value(phrase) for phrase in strip.phrases)

    def _continues(self, row: Row, latest: dict[int, Phrase], strip: Strip) -> bool:
        """Values settle it if they can, then spacing, and last the wording."""
        taken = {column for column, phrase in latest.items() if self._is_value(phrase)}
        if any(phrase.first in taken and self._is_value(phrase) for phrase in strip.phrases):
            return False
        above = row[-1]
        pitch = _pitch(above, strip)
        if not INTERLEAVED <= pitch <= WIDEST_WRAP:
            return pitch < INTERLEAVED
        if self.centres_cells and list(latest) != [0]:
            return (
                len(latest) == 1 or not _is_balanced(row) or self._starts_midway(strip.phrases[0])
            )
        if strip.middle - above.middle < TIGHTER * self.row_pitch and strip.bold == above.bold:
            return True
        return self._reads_on(latest, bool(taken - {0}), strip)

    def _reads_on(self, latest: dict[int, Phrase], has_amounts: bool, strip: Strip) -> bool:
        opening = strip.phrases[0]
        if has_amounts and self._amounts(strip):
            return False
        if opening.first == 0:
            return self._runs_on(latest.get(0), opening)
        if self._amounts(strip):
            return list(latest) != [0] or not latest[0].text.endswith(":")
        if has_amounts:
            return not self.values_come_last and opening.first in latest
        return len(strip.phrases) < len(latest) - 1 or any(
            self._starts_midway(phrase) or self._is_full(latest.get(phrase.first), phrase)
            for phrase in strip.phrases
        )

    def _runs_on(self, above: Phrase | None, label: Phrase) -> bool:
        """Whether a line of the first column carries on the one above, or starts a new label."""
        if above is None or above.text.endswith(":"):
            return False
        if above.bold != label.bold:  # which a scan does not show for sure
            return label.words[0].scanned and self._starts_midway(label)
        if self._starts_midway(label) or wording.ends_midway(above.text):
            return True
        if label.text.startswith("(") and not wording.is_list_marker(label.words[0].text):
            return True
        hangs = label.left > above.left + label.size / 3 and round(label.left) not in self.indents
        return hangs and len(above.words) > 2 and self._is_full(above, label)

    def _is_full(self, above: Phrase | None, below: Phrase) -> bool:
        """Whether the next word would not have fitted on the line above."""
        if above is None or len(above.words) < 2:
            return False
        return above.right + below.words[0].box.width > self.margins[above.first]


def _is_balanced(row: Row) -> bool:
    """Whether every cell is centred on the row, as it is once a centred row is complete."""
    middles = defaultdict(list)
    for phrase in phrases_of(row):
        middles[phrase.first].append(phrase.middle)
    centres = [(heights[0] + heights[-1]) / 2 for heights in middles.values()]
    return max(centres) - min(centres) < row[0].size / 3


def _is_atomic(text: str) -> bool:
    return wording.is_value(text) or wording.is_date(text)


def _value_columns(strips: list[Strip]) -> set[int]:
    balance: Counter[int] = Counter()
    for strip in strips:
        if len(strip.phrases) > 1:
            for phrase in strip.phrases:
                balance[phrase.first] += 1 if _is_atomic(phrase.text) else -1
    return {column for column, lead in balance.items() if lead >= 0}
