"""Group the strips of a table's body into rows, keeping wrapped text together."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from analysis.tables import wording
from analysis.tables.phrases import Phrase, Strip, phrases_of

Row = list[Strip]

# The pitch of two strips, in ems from middle to middle.
INTERLEAVED = 0.8  # a cell centred beside a taller one
WIDEST_WRAP = 1.9
TIGHTER = 0.87  # than the pitch of rows, for spacing to show that a line is wrapped


def find_rows(bands: list[list[Strip]]) -> list[list[Row]]:
    """The rows in each band between two rules: one, unless the rules hide several."""
    habits = _Habits(bands)
    grouped = [habits.group(band) for band in bands]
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


class _Habits:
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

    def group(self, strips: list[Strip]) -> list[Row]:
        rows: list[Row] = []
        latest: dict[int, Phrase] = {}  # the row's lowest phrase in each column
        for strip in strips:
            if not (rows and self._continues(rows[-1][-1], latest, strip)):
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

    def _continues(self, above: Strip, row: dict[int, Phrase], strip: Strip) -> bool:
        if any(
            self._is_value(p) and p.first in row and self._is_value(row[p.first])
            for p in strip.phrases
        ):
            return False
        pitch = _pitch(above, strip)
        if pitch < INTERLEAVED:
            return True
        if pitch > WIDEST_WRAP:
            return False
        if strip.middle - above.middle < TIGHTER * self.row_pitch and strip.bold == above.bold:
            return True
        has_amounts = any(column and self._is_value(phrase) for column, phrase in row.items())
        key = strip.phrases[0]
        if self._amounts(strip):
            if has_amounts:
                return False
            return len(row) > 1 if key.first else self._runs_on(row.get(0), key)
        if key.first == 0:
            return self._runs_on(row.get(0), key)
        if has_amounts:
            return not self.values_come_last and key.first in row
        return len(strip.phrases) < len(row) - 1 or any(
            self._starts_midway(phrase) or self._is_full(row.get(phrase.first), phrase)
            for phrase in strip.phrases
        )

    def _runs_on(self, above: Phrase | None, label: Phrase) -> bool:
        """Whether a line of the first column carries on the one above, or starts a new label."""
        if above is None or above.text.endswith(":") or above.bold != label.bold:
            return False
        if self._starts_midway(label) or wording.ends_midway(above.text):
            return True
        if label.text.startswith("(") and not wording.is_list_marker(label.words[0].text):
            return True
        hangs = label.left > above.left + label.size / 3
        return hangs and len(above.words) > 2 and self._is_full(above, label)

    def _is_full(self, above: Phrase | None, below: Phrase) -> bool:
        """Whether the next word would not have fitted on the line above."""
        if above is None or len(above.words) < 2:
            return False
        return above.right + below.words[0].box.width > self.margins[above.first]


def _is_atomic(text: str) -> bool:
    return wording.is_value(text) or wording.is_date(text)


def _value_columns(strips: list[Strip]) -> set[int]:
    balance: Counter[int] = Counter()
    for strip in strips:
        if len(strip.phrases) > 1:
            for phrase in strip.phrases:
                balance[phrase.first] += 1 if _is_atomic(phrase.text) else -1
    return {column for column, lead in balance.items() if lead >= 0}
