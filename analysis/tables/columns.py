"""Find a table's columns from its gutters, the vertical gaps between its phrases."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import isclose
from statistics import median
from typing import NamedTuple

from analysis.tables import thresholds as th
from analysis.tables.phrases import MarkWord, Phrase, TextLine, phrases_of
from analysis.text import patterns
from analysis.text.geometry import slot, split_runs
from analysis.text.words import are_one_number

Edges = tuple[float, float]  # where the text of a column usually starts and ends


class _Gutter(NamedTuple):
    left: float
    right: float
    crossed: int  # the number of phrases that cross it
    separated: int  # the number of text lines with a phrase on both sides

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


def find_dividers(lines: list[TextLine]) -> list[float]:
    """Return the x coordinate between each column and the next.

    The labels of an invoice's sums run across the columns of its items, and must not hide them.
    """
    dividers = _dividers(lines)
    sums = (n for n, line in enumerate(lines) if n > 1 and patterns.is_sum(line.phrases[0].text))
    if (first := next(sums, None)) is None:
        return dividers
    of_items = _dividers(lines[:first])
    amounts = [p for p in phrases_of(lines[first:]) if patterns.is_amount(p.text)]
    is_clear = not any(p.left < x < p.right for p in amounts for x in of_items)
    labels = [line.phrases for line in lines[first:] if len(line.phrases) > 1]
    are_apart = all(any(row[0].left < x < row[-1].left for x in of_items) for row in labels)
    return of_items if len(of_items) > len(dividers) and is_clear and are_apart else dividers


def cut_at_tab_stops(lines: list[TextLine]) -> None:
    """Cut phrases where a column starts that is only a space from the one before in many rows."""
    rows = [line for line in lines if len(line.phrases) > 1]
    gaps: dict[int, list[float]] = defaultdict(list)  # before the words that start at each x
    for line in rows:
        for before, word in pairwise([word for phrase in line.phrases for word in phrase.words]):
            gaps[round(word.box.left)].append((word.box.left - before.box.right) / line.size)
    for x, widths in gaps.items():
        is_usual = len(widths) > max(2, len(rows) / 2)
        if not (is_usual and min(widths) + th.EXTRA_GAP < max(widths) and min(widths) < 1):
            continue
        across = [(line, p) for line in rows for p in line.phrases if p.left < x - 1 < p.right]
        halves = [_halves(phrase, x) for _, phrase in across]
        are_varied = all(halves) and len({left.text for left, _ in halves}) > 1  # not "Zone 3"
        if 3 * len(across) > len(rows) and are_varied:
            for (line, phrase), parts in zip(across, halves, strict=True):
                place = line.phrases.index(phrase)
                line.phrases = [*line.phrases[:place], *parts, *line.phrases[place + 1 :]]


def _halves(phrase: Phrase, x: float) -> list[Phrase]:
    """Its parts before and from `x`, if a word starts there that is no part of an amount."""
    for index, (before, word) in enumerate(pairwise(phrase.words), 1):
        has_sign = not all(any(map(str.isalnum, each.text)) for each in (before, word))
        is_one = has_sign or patterns.is_value(phrase.text)
        if abs(word.box.left - x) < 1 and not is_one:
            return [Phrase(phrase.words[:index]), Phrase(phrase.words[index:])]
    return []


def _dividers(lines: list[TextLine]) -> list[float]:
    separated = [line.phrases for line in lines if len(line.phrases) > 1]
    minima = _profile_minima(separated)
    gutters = [
        g for g in minima if g.separated >= 2 * g.crossed or _separates_numbers(g, separated)
    ]
    gutters = _without_sign_columns(_without_empty_columns(gutters, separated), separated)
    lone = [line.phrases[0] for line in lines if len(line.phrases) == 1]
    return [_clear_of(lone, gutter) for gutter in _without_staggered_columns(gutters, separated)]


def find_unruled_dividers(lines: list[TextLine], xs: list[float]) -> list[float]:
    """Find the dividers that are not ruled, between the ruled ones at `xs`."""
    by_column: dict[int, list[list[Phrase]]] = defaultdict(list)
    for line in lines:
        shares = defaultdict(list)
        for phrase in line.phrases:
            first, last = _columns_under(phrase, xs)
            if first == last:
                shares[first].append(phrase)
        for column, phrases in shares.items():
            by_column[column].append(phrases)
    wide = filter(_has_several_columns, by_column.values())
    found = ((x, rows) for rows in wide for x in find_dividers([TextLine(row) for row in rows]))
    return [x for x, rows in found if _is_kept_clear(x, rows)]


def without_spacers(lines: list[TextLine], xs: list[float]) -> list[float]:
    """Drop the ruled columns that hold nothing of their own, and only keep others apart."""
    spans = [_columns_under(phrase, xs) for phrase in phrases_of(lines)]
    used = sorted({first for first, last in spans if first == last})
    if len(used) < 2 or len(used) < th.MIN_USED_COLUMNS * (len(xs) - 1):
        return xs  # a table to fill in, or graph paper
    return [xs[0], *(xs[column] for column in used[1:]), xs[-1]]


def place(lines: list[TextLine], xs: list[float]) -> None:
    """Assign each phrase its columns, and cut a phrase that is really two close cells."""
    flush: dict[int, list[Phrase]] = defaultdict(list)  # the phrases that lie in one column
    for phrase in phrases_of(lines):
        phrase.first, phrase.last = _columns_under(phrase, xs)
        if phrase.first == phrase.last:
            flush[phrase.first].append(phrase)
    edges = {
        column: (median(p.left for p in phrases), median(p.right for p in phrases))
        for column, phrases in flush.items()
    }
    for line in lines:
        if any(phrase.last > phrase.first for phrase in line.phrases):
            line.phrases = [cut for each in line.phrases for cut in _split_phrase(each, xs, edges)]
            for phrase in line.phrases:
                phrase.first, phrase.last = _columns_under(phrase, xs)
            for before, phrase in pairwise(line.phrases):  # a bullet may hang into the gutter
                if before.last == phrase.first < phrase.last:
                    phrase.first += xs[phrase.first + 1] - phrase.left < phrase.size
                elif before.first < before.last == phrase.first:  # or a long cell reach into it
                    before.last -= _starts_at(phrase.left, edges.get(phrase.first))
    _keep_dates_alone(lines, flush[0], xs)


def _keep_dates_alone(lines: list[TextLine], stub: list[Phrase], xs: list[float]) -> None:
    """In a scanned column of dates, a word after one has a misplaced box, or a stray mark in it."""
    if not (stub and stub[0].words[0].scanned and len(xs) > 2):
        return
    if sum(patterns.is_date(phrase.text) for phrase in stub) <= th.STYLE_SHARE * len(stub):
        return
    for line in lines:
        (first, *others), (date, *rest) = line.phrases, line.phrases[0].words
        if first.last == 0 and rest and patterns.is_date(date.text) and rest[0].text.isalpha():
            moved = Phrase(rest)
            moved.first = moved.last = 1
            line.phrases = [Phrase([date]), moved, *others]


def _columns_under(phrase: Phrase, xs: list[float]) -> tuple[int, int]:
    overhang = min(phrase.size / 2, phrase.width / 2)
    return slot(xs, phrase.left + overhang), slot(xs, phrase.right - overhang)


def _split_phrase(phrase: Phrase, xs: list[float], edges: dict[int, Edges]) -> list[Phrase]:
    if patterns.is_date(phrase.text):
        return [phrase]
    words = phrase.words
    parts = [
        (c, Phrase(list(run))) for c, run in groupby(words, lambda w: slot(xs, w.box.centre[0]))
    ]
    is_title = len(parts) == 2 and (phrase.first == 0 or parts[1][1].text[0] == "(")
    if (
        len(parts) > 1
        and not is_title
        and all(_is_centred(part, edges.get(column)) for column, part in parts)
    ):
        return [part for _, part in parts]  # headings that are set close together
    gaps = [after.box.left - before.box.right for before, after in pairwise(words)]
    space = min(gaps) if len(gaps) > 1 else phrase.size / 4

    def is_break(run: list[int], index: int) -> bool:
        before, after = words[index - 1], words[index]
        if index == 1 and patterns.is_date(before.text) and patterns.has_letters(after.text):
            return before.box.right < xs[phrase.first + 1] < after.box.right + phrase.size
        column = slot(xs, after.box.centre[0])
        ends_label = after is words[-1] and before.text.isalpha() and phrase.first < column
        is_count = ends_label and patterns.is_amount(after.text)
        if is_count and _is_centred(Phrase([after]), edges.get(column)):
            return True
        if not column or before.box.centre[0] > xs[column]:
            return False
        if after.text.islower():  # a sentence may run on
            return _are_at_tab_stops(phrase, index, edges.get(column - 1), edges.get(column))
        numbers = patterns.is_value(before.text) and patterns.is_value(after.text)
        numbers = numbers and before.text[-1] != ","  # as in "June 30, 2023"
        flush = _is_flush(phrase, index, edges.get(column - 1), edges.get(column))
        if are_one_number(before, after):
            return flush
        if gaps[index - 1] > space + phrase.size * th.EXTRA_GAP:
            return True
        return numbers or (flush and not patterns.ends_open(before.text))

    return [Phrase([words[i] for i in run]) for run in split_runs(range(len(words)), is_break)]


def _are_at_tab_stops(phrase: Phrase, cut: int, left: Edges | None, right: Edges | None) -> bool:
    """Whether both parts start exactly where their columns do.

    That shows little in fixed-width type, or for a line from the first column, which may be prose.
    """
    before, after = (word.box.width / len(word.text) for word in phrase.words[cut - 1 : cut + 1])
    if not phrase.first or isclose(before, after, rel_tol=0.01):
        return False
    return _starts_at(phrase.left, left) and _starts_at(phrase.words[cut].box.left, right)


def _starts_at(x: float, edges: Edges | None) -> bool:
    return edges is not None and abs(x - edges[0]) < th.SAME_TAB_STOP


def _is_centred(phrase: Phrase, edges: Edges | None) -> bool:
    return edges is not None and abs(phrase.centre - sum(edges) / 2) < th.FLUSH * phrase.size


def _is_flush(phrase: Phrase, cut: int, left: Edges | None, right: Edges | None) -> bool:
    """Whether the words before a cut and those after it each line up with their own column."""
    if left is None or right is None:
        return False
    slack, before, after = phrase.size * th.FLUSH_WORD, phrase.words[:cut], phrase.words[cut:]
    if abs(before[-1].box.right - left[1]) < slack:
        return any(abs(word.box.right - right[1]) < slack for word in after)
    if abs(after[0].box.left - right[0]) < slack / 2:
        return any(abs(word.box.left - left[0]) < slack for word in before)
    return False


def _profile_minima(lines: list[list[Phrase]]) -> Iterator[_Gutter]:
    """Yield the local minima of the projection profile, the count of phrases over each x."""
    events = []  # x, then the change in the phrases and in the gaps that cover it
    for line in lines:
        for phrase in line:
            events.append((phrase.left, 1, -(phrase is not line[0])))
            events.append((phrase.right, -1, int(phrase is not line[-1])))
    events.sort()
    crossed = separated = 0
    for (x, phrases, gaps), (next_x, next_phrases, _) in pairwise(events):
        crossed += phrases
        separated += gaps
        if phrases < 0 < next_phrases:
            yield _Gutter(x, next_x, crossed, separated)


def _separates_numbers(gutter: _Gutter, lines: list[list[Phrase]]) -> bool:
    """Whether it separates amounts, which are never one cell even if other rows cross it."""
    pairs = sum(
        patterns.is_amount(before.text) and patterns.is_amount(after.text)
        for line in lines
        for before, after in pairwise(line)
        if before.right <= gutter.left and gutter.right <= after.left
    )
    across = (p for line in lines for p in line if p.left < gutter.x < p.right)
    return pairs >= 3 and not any(patterns.is_amount(phrase.text) for phrase in across)


def _without_empty_columns(gutters: list[_Gutter], lines: list[list[Phrase]]) -> list[_Gutter]:
    """Of two gutters with no whole phrase between them, keep the one that is crossed less."""
    phrases = sorted((phrase.left, phrase.right) for line in lines for phrase in line)
    kept = gutters[:1]
    for gutter in gutters[1:]:
        before = kept[-1]
        between = phrases[bisect_right(phrases, (before.x,)) : bisect_right(phrases, (gutter.x,))]
        whole = sum(right <= gutter.x for _, right in between)
        if whole > min(1, max(before.crossed, gutter.crossed)):
            kept.append(gutter)
        else:
            kept[-1] = min(before, gutter, key=lambda g: (g.crossed, g.left - g.right))
    return kept


def _without_sign_columns(gutters: list[_Gutter], lines: list[list[Phrase]]) -> list[_Gutter]:
    """Join a column of left-aligned dollar signs, which OCR may read as S, to its amounts."""
    xs = [gutter.x for gutter in gutters]
    texts: dict[int, set[str]] = defaultdict(set)
    for line in lines:
        for phrase in line:
            if (column := bisect_right(xs, phrase.left)) == bisect_right(xs, phrase.right):
                texts[column].add(phrase.text if phrase.words[0].scanned else "")
    return [gutter for column, gutter in enumerate(gutters) if texts[column] - {"$"} != {"S"}]


def _without_staggered_columns(gutters: list[_Gutter], lines: list[list[Phrase]]) -> list[_Gutter]:
    """Join adjacent columns that no line fills both of, as when a heading is left of its data."""
    xs = [gutter.x for gutter in gutters]
    filled: list[set[int]] = [set() for _ in range(len(xs) + 1)]
    numeric = [False] * len(filled)
    for number, line in enumerate(lines):
        for phrase in line:
            # A currency sign may stand far to the left of its amount.
            has_sign = phrase.words[0].text in patterns.CURRENCY_SIGNS
            column = bisect_right(xs, phrase.words[-1].box.left if has_sign else phrase.centre)
            filled[column].add(number)
            numeric[column] = numeric[column] or patterns.is_amount(phrase.text)
    kept = []
    for index in sorted(range(len(gutters)), key=lambda i: gutters[i].right - gutters[i].left):
        left, right = filled[index], filled[index + 1]
        # Debit and credit columns never share a line, but must stay separate.
        is_wide = gutters[index].right - gutters[index].left > th.MIN_GUTTER * lines[0][0].size
        if left.isdisjoint(right) and not (is_wide and numeric[index] and numeric[index + 1]):
            left |= right
            right |= left
        else:
            kept.append(gutters[index])
    return sorted(kept)


def _clear_of(lone: list[Phrase], gutter: _Gutter) -> float:
    """The middle of the part of a gutter that single-phrase lines do not reach into."""
    overhangs = [p.right for p in lone if p.left < gutter.left < p.right < gutter.right]
    left = max([gutter.left, *overhangs])
    right = min([gutter.right, *(p.left for p in lone if left < p.left < gutter.right < p.right)])
    return (left + right) / 2


def _has_several_columns(lines: list[list[Phrase]]) -> bool:
    """Whether a ruled column holds several. Unlike justified text, they have numbers or heads."""
    separated = [line for line in lines if len(line) > 1]
    if len(separated) < max(2, len(lines) / 2):
        return False
    if any(isinstance(p.words[0], MarkWord) and len(p.words) > 1 for *_, p in separated):
        return False
    numeric = sum(patterns.is_value(line[-1].text) for line in separated)
    is_list = patterns.is_list_marker(separated[0][0].text)
    headed = any(len(line) > 1 for line in lines[:3]) and not is_list
    return numeric * 2 >= len(separated) or (headed and len(separated) >= 3)


def _is_kept_clear(x: float, lines: list[list[Phrase]]) -> bool:
    crossed = sum(any(phrase.left < x < phrase.right for phrase in line) for line in lines)
    separated = sum(line[0].right < x < line[-1].left for line in lines)
    return separated >= max(2, 3 * crossed)
