"""Find where text alone lines up as a table: start at a well aligned strip and grow from it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from analysis import wording
from analysis.tables.phrases import Phrase, Strip
from analysis.tables.rulings import Rulings

# Distances are in ems.
WIDEST_GAP = 3.6  # between the rows of one table
BLANK_LINE = 0.9  # after a gap this wide, a row has to line up well to belong
HEADER_GAP = 1.0
FAR = 4.0
TITLE_SIZE = 1.12
MOST_LONE_STRIPS = 8  # section headings or wrapped lines between two full rows
MOST_HEADER_STRIPS = 8


class _Lanes:
    """The stretches of x that a growing table's columns take up."""

    def __init__(self, seed: Strip) -> None:
        self.lefts = [phrase.left for phrase in seed.phrases]
        self.rights = [phrase.right for phrase in seed.phrases]
        self.latest = list(seed.phrases)

    def under(self, phrase: Phrase) -> range:
        return range(bisect_right(self.rights, phrase.left), bisect_left(self.lefts, phrase.right))

    def bridges(self, phrase: Phrase) -> bool:
        """Whether it runs over a gutter, other than as values that are set close together."""
        return len(self.under(phrase)) > 1 and not wording.is_value(phrase.text)

    def are_ruled(self, top: float, bottom: float, level: Rulings) -> bool:
        """Whether a rule between these heights runs from the first column to the last."""
        rulings = level.between(top, bottom)
        return any(each.start < self.rights[0] and each.end > self.lefts[-1] for each in rulings)

    def aligned(self, strip: Strip) -> int:
        return sum(
            any(self._aligns(phrase, lane) for lane in self.under(phrase))
            for phrase in strip.phrases
        )

    def _aligns(self, phrase: Phrase, lane: int) -> bool:
        slack = phrase.size / 2
        return (
            phrase.aligns_with(self.latest[lane])
            or abs(phrase.left - self.lefts[lane]) < slack
            or abs(phrase.right - self.rights[lane]) < slack
        )

    def add(self, strip: Strip) -> None:
        for phrase in strip.phrases:
            lanes = self.under(phrase)
            lane = lanes.start
            if len(lanes) == 1:
                self.lefts[lane] = min(self.lefts[lane], phrase.left)
                self.rights[lane] = max(self.rights[lane], phrase.right)
                self.latest[lane] = phrase
            elif not lanes:
                self.lefts.insert(lane, phrase.left)
                self.rights.insert(lane, phrase.right)
                self.latest.insert(lane, phrase)


def find_regions(strips: list[Strip], level: Rulings) -> Iterator[list[Strip]]:
    """Runs of strips that may be tables. No strip is in two."""
    support = [_support(strips, index) for index in range(len(strips))]
    free = [True] * len(strips)
    for seed in sorted(range(len(strips)), key=lambda index: -support[index]):
        if support[seed] < 2:
            return
        if not free[seed]:
            continue
        lanes = _Lanes(strips[seed])
        last = _grow(strips, free, seed, 1, lanes)
        first = _grow(strips, free, seed, -1, lanes)
        first = _take_header(strips, free, first, lanes, level)
        last = _take_wrapped_tail(strips, free, last, lanes, level)
        free[first : last + 1] = [False] * (last + 1 - first)
        if last > first:
            yield _without_stray(strips[first : last + 1])


def _without_stray(strips: list[Strip]) -> list[Strip]:
    """Leave out a title or a note that stands alone, far to the right of a row."""
    *_, next_widest, widest = sorted(strips, key=lambda strip: strip.phrases[-1].right)
    *rest, outermost = widest.phrases
    if widest is strips[0] or not rest or wording.is_value(outermost.text):
        return strips
    if outermost.left - max(rest[-1].right, next_widest.phrases[-1].right) < FAR * widest.size:
        return strips
    return [Strip(rest) if strip is widest else strip for strip in strips]


def _support(strips: list[Strip], index: int) -> float:
    """How many of a strip's phrases line up with those of a strip nearby."""
    strip = strips[index]
    if len(strip.phrases) < 2:
        return 0
    lanes = _Lanes(strip)
    nearby = strips[max(0, index - 3) : index] + strips[index + 1 : index + 4]
    aligned = [lanes.aligned(other) for other in nearby if len(other.phrases) > 1]
    if 2 * max(aligned, default=0) < len(strip.phrases):
        return 0  # of many phrases, a few line up by chance
    # Among equals, prefer a row of numbers with many like it around.
    bonus = wording.is_amount(strip.phrases[-1].text) / 2 + sum(count > 1 for count in aligned) / 20
    return min(max(aligned), len(strip.phrases)) + bonus


def _gap(one: Strip, other: Strip) -> float:
    return (max(one.top, other.top) - min(one.bottom, other.bottom)) / max(one.size, other.size)


def _has_amounts(strip: Strip) -> bool:
    return any(wording.is_amount(phrase.text) for phrase in strip.phrases[1:])


def _grow(strips: list[Strip], free: list[bool], seed: int, step: int, lanes: _Lanes) -> int:
    """The furthest row in one direction. Other strips count only if a row follows them."""
    edge, index = seed, seed + step
    widest = 0.0  # the widest gap since the last row; `usual` is the widest between rows so far
    usual = min(_gap(*pair) for pair in pairwise(strips[max(0, seed - 1) : seed + 2]))
    strays = 0
    numeric = _has_amounts(strips[seed])
    while 0 <= index < len(strips) and free[index] and abs(index - edge) <= MOST_LONE_STRIPS:
        strip = strips[index]
        widest = max(widest, _gap(strip, strips[index - step]))
        if widest > WIDEST_GAP or wording.is_caption_or_note(strip.phrases[0].text):
            break
        if _is_title(strip, strips[seed]):
            break
        set_apart = strays > 0 or widest > max(BLANK_LINE, 1.3 * usual)
        # Among rows of numbers, a row of words after a break heads a table of its own.
        passed = strips[min(index, edge) + 1 : max(index, edge) + 1]
        if (numeric or _has_amounts(strip)) and (
            (set_apart and _is_row_of_words(passed[-1])) or _has_title_and_header(passed)
        ):
            break
        if numeric and step < 0 and _is_references(strip):
            break
        if _is_row(strip, lanes, set_apart):
            lanes.add(strip)
            numeric = numeric or _has_amounts(strip)
            edge, usual, widest, strays = index, max(usual, widest), 0.0, 0
        elif _is_stray(strip, lanes):
            strays += 1
            if strays > 2 or _is_prose(strip, lanes):
                break
        elif len(strip.phrases) > 1:
            lanes.add(strip)  # centred cells show a row's columns a few at a time
        index += step
    return edge


def _is_title(strip: Strip, row: Strip) -> bool:
    """The heading of a group of rows is set no larger than they are."""
    return len(strip.phrases) == 1 and strip.bold and strip.size > TITLE_SIZE * row.size


def _is_row(strip: Strip, lanes: _Lanes, set_apart: bool) -> bool:
    phrases = strip.phrases
    if len(phrases) < 2:
        return False
    aligned, bridging = lanes.aligned(strip), sum(map(lanes.bridges, phrases))
    if bridging:  # as the label of a total may
        return bridging == 1 and _has_amounts(strip) and aligned >= max(1, len(phrases) - 1)
    if set_apart:
        ends_in_line = wording.is_value(phrases[-1].text) and lanes.aligned(Strip(phrases[-1:]))
        return aligned >= max(2, 0.6 * len(phrases)) or bool(ends_in_line and len(phrases) == 2)
    return aligned * 2 >= len(phrases) or all(lanes.under(phrase) for phrase in phrases)


def _is_stray(strip: Strip, lanes: _Lanes) -> bool:
    """Whether it speaks against the columns so far. Text where there are none yet does not."""
    if any(map(lanes.bridges, strip.phrases)):
        return True
    in_lanes = sum(bool(lanes.under(phrase)) for phrase in strip.phrases)
    return len(strip.phrases) > 1 and lanes.aligned(strip) < max(1, in_lanes)


def _is_row_of_words(strip: Strip) -> bool:
    if len(strip.phrases) < 2 or wording.is_date(strip.phrases[0].text):
        return False
    return not any(
        wording.is_amount(phrase.text) or not any(map(str.isalnum, phrase.text))
        for phrase in strip.phrases[1:]
    )


def _has_title_and_header(strips: list[Strip]) -> bool:
    return any(
        len(title.phrases) == 1 and header.bold and len(header.phrases) > 2
        for title, header in pairwise(strips)
        if _is_row_of_words(header)
    )


def _is_prose(strip: Strip, lanes: _Lanes) -> bool:
    width = lanes.rights[-1] - lanes.lefts[0]
    return any(phrase.width > 0.75 * width and len(phrase.words) > 5 for phrase in strip.phrases)


def _take_header(
    strips: list[Strip], free: list[bool], first: int, lanes: _Lanes, level: Rulings
) -> int:
    """Add the headings above the rows, which need not line up and may span columns."""
    top = first
    spacing = max(HEADER_GAP, 1.2 * _gap(*strips[first : first + 2])) if strips[first + 1 :] else 0
    for index in range(first - 1, max(-1, first - 1 - MOST_HEADER_STRIPS), -1):
        strip, below = strips[index], strips[index + 1]
        if not free[index] or wording.is_caption_or_note(strip.text):
            break
        headed = len(strips[top].phrases) > 1 and not _has_amounts(strips[top])
        ruled = lanes.are_ruled(strip.middle, below.middle, level)
        if _gap(strip, below) > (min(spacing, 2) if headed else 2.5):
            break
        opening = strip.phrases[0]
        in_stub = opening.left < lanes.rights[0]
        if in_stub and lanes.bridges(opening) and (headed or len(strip.phrases) == 1):
            break
        if in_stub and len(strip.phrases) == 1:
            continue  # a section heading, if column headings turn up above it
        if headed and ruled and not _is_boxed_heading(strip, lanes, level):
            break
        if headed and (_has_amounts(strip) or top > index + 2):
            break
        if strip.phrases[-1].left > lanes.rights[-1] + strip.size or _is_references(strip):
            break
        top = index
    return top


def _is_references(strip: Strip) -> bool:
    """A line such as "Till 20  Sale 21772" neither heads columns nor has values for them."""
    if all(wording.is_field(phrase.text) for phrase in strip.phrases):
        return len(strip.phrases) > 1
    return (
        len(strip.phrases) > 1
        and not (strip.bold or wording.is_date(strip.phrases[0].text))
        and all(wording.has_digit(phrase.text) for phrase in strip.phrases)
        and not _has_amounts(strip)
        and any(word.text.isdigit() and len(word.text) > 4 for word in strip.phrases[-1].words)
    )


def _is_boxed_heading(strip: Strip, lanes: _Lanes, level: Rulings) -> bool:
    """Above a rule across the table stands its title, unless it has several parts or a rule too."""
    return len(strip.phrases) > 1 or lanes.are_ruled(strip.top - strip.size, strip.middle, level)


def _take_wrapped_tail(
    strips: list[Strip], free: list[bool], last: int, lanes: _Lanes, level: Rulings
) -> int:
    """Add the lines onto which the last row's text wraps."""
    while last + 1 < len(strips) and free[last + 1]:
        above, strip = strips[last], strips[last + 1]
        phrase = strip.phrases[0]
        under = lanes.under(phrase)
        if len(strip.phrases) > 1 or len(under) != 1 or _gap(above, strip) > 0.5:
            break
        ruled_off = lanes.are_ruled(above.middle, strip.middle, level)
        if ruled_off or wording.is_caption_or_note(phrase.text):
            break
        if under.start == 0 and not wording.starts_midway(phrase.text):
            break
        last += 1
    return last
