"""Find a table's columns from the white that runs down between its phrases."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from analysis import wording
from analysis.geometry import slot
from analysis.tables.phrases import MarkWord, Phrase, Strip, phrases_of


class _Gutter(NamedTuple):
    left: float
    right: float
    crossed: int  # by this many phrases
    parted: int  # strips have a phrase on either side

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


def find_dividers(strips: list[Strip]) -> list[float]:
    """The x between each column and the next."""
    parted = [strip.phrases for strip in strips if len(strip.phrases) > 1]
    gutters = [
        g for g in _valleys(parted) if g.parted >= 2 * g.crossed or _parts_numbers(g, parted)
    ]
    gutters = _without_sign_columns(_without_empty_columns(gutters, parted), parted)
    lone = [strip.phrases[0] for strip in strips if len(strip.phrases) == 1]
    return [_clear_of(lone, gutter) for gutter in _without_staggered_columns(gutters, parted)]


def find_hidden_dividers(strips: list[Strip], xs: list[float]) -> list[float]:
    """The dividers that were left undrawn between the drawn ones at `xs`."""
    lanes: dict[int, list[list[Phrase]]] = defaultdict(list)
    for strip in strips:
        shares = defaultdict(list)
        for phrase in strip.phrases:
            first, last = _columns_under(phrase, xs)
            if first == last:
                shares[first].append(phrase)
        for lane, phrases in shares.items():
            lanes[lane].append(phrases)
    return [
        x
        for lines in lanes.values()
        if _hides_columns(lines)
        for x in find_dividers([Strip(line) for line in lines])
        if _is_kept_clear(x, lines)
    ]


def place(strips: list[Strip], xs: list[float]) -> None:
    """Tell each phrase its columns, cutting those that are only neighbours set close together."""
    flush: dict[int, list[Phrase]] = defaultdict(list)  # the phrases that keep to one column
    for phrase in phrases_of(strips):
        phrase.first, phrase.last = _columns_under(phrase, xs)
        if phrase.first == phrase.last:
            flush[phrase.first].append(phrase)
    edges = {
        column: (median(p.left for p in phrases), median(p.right for p in phrases))
        for column, phrases in flush.items()
    }
    for strip in strips:
        if any(phrase.last > phrase.first for phrase in strip.phrases):
            strip.phrases = [piece for each in strip.phrases for piece in _pieces(each, xs, edges)]
            for phrase in strip.phrases:
                phrase.first, phrase.last = _columns_under(phrase, xs)


def _columns_under(phrase: Phrase, xs: list[float]) -> tuple[int, int]:
    overhang = min(phrase.size / 2, phrase.width / 2)
    return slot(xs, phrase.left + overhang), slot(xs, phrase.right - overhang)


def _pieces(
    phrase: Phrase, xs: list[float], edges: dict[int, tuple[float, float]]
) -> Iterator[Phrase]:
    """`edges` holds where the text of each column usually starts and ends."""
    words, start = phrase.words, 0
    gaps = [after.box.left - before.box.right for before, after in pairwise(words)]
    space = min(gaps) if len(gaps) > 1 else phrase.size / 4
    for index, gap in enumerate(gaps, 1):
        before, after = words[index - 1], words[index]
        column = slot(xs, after.box.centre[0])
        if not column or before.box.centre[0] > xs[column] or after.text.islower():
            continue
        numbers = wording.is_value(before.text) and wording.is_value(after.text)
        flush = _is_flush(phrase, index, edges.get(column - 1), edges.get(column))
        if numbers or flush or gap > space + phrase.size / 5:
            yield Phrase(words[start:index])
            start = index
    yield Phrase(words[start:])


def _is_flush(
    phrase: Phrase, cut: int, left: tuple[float, float] | None, right: tuple[float, float] | None
) -> bool:
    """Whether the words before a cut and those after it each line up with their own column."""
    if left is None or right is None:
        return False
    slack, before, after = phrase.size / 8, phrase.words[:cut], phrase.words[cut:]
    if abs(before[-1].box.right - left[1]) < slack:
        return any(abs(word.box.right - right[1]) < slack for word in after)
    if abs(after[0].box.left - right[0]) < slack / 2:
        return any(abs(word.box.left - left[0]) < slack for word in before)
    return False


def _valleys(lines: list[list[Phrase]]) -> Iterator[_Gutter]:
    """Each stretch of x that fewer phrases cover than the stretches beside it."""
    events = []  # x, then the change in the phrases and in the gaps that cover it
    for line in lines:
        for phrase in line:
            events.append((phrase.left, 1, -(phrase is not line[0])))
            events.append((phrase.right, -1, int(phrase is not line[-1])))
    events.sort()
    crossed = parted = 0
    for (x, phrases, gaps), (next_x, next_phrases, _) in pairwise(events):
        crossed += phrases
        parted += gaps
        if phrases < 0 < next_phrases:
            yield _Gutter(x, next_x, crossed, parted)


def _parts_numbers(gutter: _Gutter, lines: list[list[Phrase]]) -> bool:
    """Two amounts are never one cell, however many labels of other rows run across."""
    pairs = sum(
        wording.is_amount(before.text) and wording.is_amount(after.text)
        for line in lines
        for before, after in pairwise(line)
        if before.right <= gutter.left and gutter.right <= after.left
    )
    across = (p for line in lines for p in line if p.left < gutter.x < p.right)
    return pairs >= 3 and not any(wording.is_amount(phrase.text) for phrase in across)


def _without_empty_columns(gutters: list[_Gutter], lines: list[list[Phrase]]) -> list[_Gutter]:
    """Of two gutters with no whole phrase between them, keep the clearer."""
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
    """Dollar signs set flush left belong to their amounts, also where a scan shows them as S."""
    xs = [gutter.x for gutter in gutters]
    texts: dict[int, set[str]] = defaultdict(set)
    for line in lines:
        for phrase in line:
            if (column := bisect_right(xs, phrase.left)) == bisect_right(xs, phrase.right):
                texts[column].add(phrase.text if phrase.words[0].scanned else "")
    return [gutter for column, gutter in enumerate(gutters) if texts[column] - {"$"} != {"S"}]


def _without_staggered_columns(gutters: list[_Gutter], lines: list[list[Phrase]]) -> list[_Gutter]:
    """Join neighbours that no line fills both of, such as a heading set left of its numbers."""
    xs = [gutter.x for gutter in gutters]
    filled: list[set[int]] = [set() for _ in range(len(xs) + 1)]
    numeric = [False] * len(filled)
    for number, line in enumerate(lines):
        for phrase in line:
            column = bisect_right(xs, phrase.centre)
            filled[column].add(number)
            numeric[column] = numeric[column] or wording.is_amount(phrase.text)
    kept = []
    for index in sorted(range(len(gutters)), key=lambda i: gutters[i].right - gutters[i].left):
        left, right = filled[index], filled[index + 1]
        # Debits and credits never share a line either.
        if left.isdisjoint(right) and not (numeric[index] and numeric[index + 1]):
            left |= right
            right |= left
        else:
            kept.append(gutters[index])
    return sorted(kept)


def _clear_of(lone: list[Phrase], gutter: _Gutter) -> float:
    """The middle of what wrapped lines and section headings leave of a gutter."""
    left = max(
        [gutter.left, *(p.right for p in lone if p.left < gutter.left < p.right < gutter.right)]
    )
    right = min([gutter.right, *(p.left for p in lone if left < p.left < gutter.right < p.right)])
    return (left + right) / 2


def _hides_columns(lines: list[list[Phrase]]) -> bool:
    """Justified text and rows of checkboxes have wide gaps too, but no numbers and no headings."""
    parted = [line for line in lines if len(line) > 1]
    if len(parted) < max(2, len(lines) / 2):
        return False
    if any(isinstance(line[-1].words[0], MarkWord) and len(line[-1].words) > 1 for line in parted):
        return False
    numeric = sum(wording.is_value(line[-1].text) for line in parted)
    is_list = wording.is_list_marker(parted[0][0].text)
    headed = any(len(line) > 1 for line in lines[:3]) and not is_list
    return numeric * 2 >= len(parted) or (headed and len(parted) >= 3)


def _is_kept_clear(x: float, lines: list[list[Phrase]]) -> bool:
    crossed = sum(any(phrase.left < x < phrase.right for phrase in line) for line in lines)
    parted = sum(line[0].right < x < line[-1].left for line in lines)
    return parted >= max(2, 3 * crossed)
