"""Find a table's column headings, and the columns that each of them covers."""

from itertools import pairwise

from analysis import wording
from analysis.tables.phrases import Phrase, Strip, phrases_of
from analysis.tables.rows import INTERLEAVED, Row
from analysis.tables.rulings import Rulings

MOST_STRIPS = 12


def count_header_strips(bands: list[list[Strip]]) -> int:
    """How many strips at the top are headings. `bands` holds the strips between rules."""
    bands = [band for band in bands if band]
    strips = [strip for band in bands for strip in band]
    first_record = _first_record(strips)
    ruled_off = len(bands[0]) if len(bands) > 1 else 0
    if 1 < ruled_off <= MOST_STRIPS and _ends_with_first_row(bands):
        return ruled_off - 1
    if 0 < ruled_off <= MOST_STRIPS:
        if first_record is None or first_record >= ruled_off:
            return ruled_off
        if _stands_out(bands[0], strips[ruled_off:]) or _is_only_rule_near(bands):
            return ruled_off
    if first_record is not None and first_record <= MOST_STRIPS:
        return _before_body(strips, first_record)
    bold = next((n for n, strip in enumerate(strips) if not strip.bold), 0)
    return bold if 0 < bold <= MOST_STRIPS else 1


def _ends_with_first_row(bands: list[list[Strip]]) -> bool:
    """Where rules run under the rows but not under the header, the first band holds both."""
    *_, heading, row = bands[0]
    following = bands[1][0]
    as_far_as_rows = row.middle - heading.middle > max(
        0.85 * (following.middle - row.middle), 1.4 * row.size
    )
    is_whole = len(heading.phrases) == len(row.phrases) == len(following.phrases) > 1
    return len(bands) > 2 and as_far_as_rows and is_whole and not row.bold


def _first_record(strips: list[Strip]) -> int | None:
    for index, strip in enumerate(strips):
        # Records may leave the first column empty; three amounts in a stack are still no heading.
        stack = strips[index : index + 3]
        stacked = len(stack) == 3 and all(wording.is_amount(s.phrases[-1].text) for s in stack)
        if _is_record(strip) or (stacked and not wording.is_value(strip.phrases[0].text)):
            return index
    return None


def _is_record(strip: Strip) -> bool:
    first = strip.phrases[0]
    if len(strip.phrases) > 1 and first.first == 0 and wording.is_date(first.text):
        return True
    return first.first == 0 and any(wording.is_amount(p.text) for p in strip.phrases[1:])


def _stands_out(header: list[Strip], body: list[Strip]) -> bool:
    return all(strip.bold for strip in header) and not body[0].bold


def _is_only_rule_near(bands: list[list[Strip]]) -> bool:
    """Numbers head the columns if a rule sets them off from a longer run of rows."""
    return sum(map(_is_record, bands[0])) == 1 and sum(map(_is_record, bands[1])) > 2


def _before_body(strips: list[Strip], first_record: int) -> int:
    """Leave to the body the section headings and wrapped labels that precede its first numbers."""
    if first_record == 0:
        return int(_stands_out(strips[:1], strips[1:]))
    count = 1
    for above, strip in pairwise(strips[:first_record]):
        headed = any(each.phrases[0].first == 0 for each in strips[:count])
        if strip.phrases[0].first == 0 and strip.middle - above.middle > INTERLEAVED * strip.size:
            wraps = wording.starts_midway(strip.text) or (strip.bold and len(strip.phrases) > 1)
            if not wraps and (len(strip.phrases) == 1 or (headed and above.bold)):
                break
        elif headed and above.bold and not strip.bold:
            break
        count += 1
    return count


def widen_headings(strips: list[Strip], xs: list[float], level: Rulings) -> None:
    """Let each heading over other headings cover all the columns that it speaks for."""
    for index, strip in enumerate(strips[:-1]):
        below = phrases_of(strips[index + 1 :])
        for phrase in strip.phrases:
            taken = {
                c for p in strip.phrases if p is not phrase for c in range(p.first, p.last + 1)
            }
            underlined = _underlined(phrase, strips[index + 1], xs, level)
            span = underlined or _centred(phrase, below, taken)
            if span and taken.isdisjoint(span):
                phrase.first, phrase.last = span[0], span[-1]


def _underlined(phrase: Phrase, below: Strip, xs: list[float], level: Rulings) -> range | None:
    for ruling in level.between(phrase.middle, below.middle):
        if ruling.start < phrase.centre < ruling.end:
            columns = [
                column
                for column, (left, right) in enumerate(pairwise(xs))
                if ruling.length_within(left, right) > 0.4 * (right - left)
            ]
            if 1 < len(columns) < len(xs) - 1:
                return range(columns[0], columns[-1] + 1)
    return None


def _centred(phrase: Phrase, below: list[Phrase], taken: set[int]) -> range | None:
    """The widest run of columns that a heading stands in the middle of, if it is over no one."""
    lefts: dict[int, float] = {}
    rights: dict[int, float] = {}
    for under in below:
        if under.first == under.last:
            lefts[under.first] = min(under.left, lefts.get(under.first, under.left))
            rights[under.first] = max(under.right, rights.get(under.first, under.right))
    # In line with a word, a heading merely wraps. In line with one of several years, it does not.
    in_line = [under for under in below if phrase.aligns_with(under, 0.25)]
    if phrase.first == phrase.last and not all(wording.is_value(under.text) for under in in_line):
        return None
    best = None
    first, last = phrase.first, phrase.last
    for low in range(first, 0, -1):
        if low in taken or low not in lefts:
            break
        for high in range(last, max(rights) + 1):
            if high in taken or high not in rights:
                break
            off_centre = abs((lefts[low] + rights[high]) / 2 - phrase.centre)
            if off_centre < 1.2 * phrase.size and high - low >= len(best or ()):
                best = range(low, high + 1)
    if best or first < last or first not in lefts:
        return best
    # Over columns of unequal width it is off their middle, but still in the white between them.
    if phrase.centre > rights[first] and first + 1 in lefts:
        return range(first, first + 2)
    if phrase.centre < lefts[first] and first > 1:
        return range(first - 1, first + 1)
    return None


def header_rows(strips: list[Strip]) -> list[Row]:
    """One row for each tier of headings. A tier ends where a heading has several beneath it."""
    rows: list[Row] = []
    spanning: list[Phrase] = []
    for strip in strips:
        parted = any(
            over.first <= under.first
            and under.last <= over.last
            and under.last - under.first < over.last - over.first
            for over in spanning
            for under in strip.phrases
        )
        if parted or not rows:
            rows.append([])
            spanning = []
        rows[-1].append(strip)
        spanning += [phrase for phrase in strip.phrases if phrase.last > phrase.first]
    return rows
