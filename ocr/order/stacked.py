"""Put into their lines the parts that are printed off the baseline: raised marks and fractions."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment
from ocr.page import SUPERSCRIPTS, Box, Word

OPERATORS = frozenset("=+−×·≈≤≥<>±")
_middle = attrgetter("middle")


def join_raised(fragments: list[Fragment]) -> list[Fragment]:
    """Insert each small raised mark, such as ®, into the gap that its line leaves for it."""
    short = (f for f in fragments if len(f.words) == 1 and len(f.words[0].text) <= th.MAX_MARK)
    marks = [f for f in short if not f.words[0].scanned]
    lines = sorted((f for f in fragments if len(f.words) > 1), key=_middle) if marks else []
    taken = set()
    for mark in marks:
        lowest = mark.bottom + th.MAX_MARK_RISE * mark.height
        start = bisect_right(lines, mark.middle, key=_middle)
        for line in lines[start : bisect_left(lines, lowest, start, key=_middle)]:
            x = (mark.left + mark.right) / 2
            is_small = mark.height < th.MAX_MARK_SIZE * line.height
            if not (is_small and line.left < x < line.right and line.top < mark.bottom):
                continue
            if not any(word.box.left < x < word.box.right for word in line.words):
                word = mark.words[0]
                text = word.text.translate(SUPERSCRIPTS) if word.text.isdecimal() else word.text
                place = sum(other.box.left < x for other in line.words)
                line.words = [*line.words[:place], replace(word, text=text), *line.words[place:]]
                taken.add(mark)
                break
    return [fragment for fragment in fragments if fragment not in taken] if taken else fragments


def join_fractions(fragments: list[Fragment], rules: Sequence[Box], unit: float) -> list[Fragment]:
    """Write a stacked fraction that follows an operator on its line, with a slash for its bar."""
    for before in [f for f in fragments if f.words[-1].text in OPERATORS][: th.MAX_FRACTIONS]:
        bars = (
            rule
            for rule in rules
            if before.top < rule.top <= rule.bottom < before.bottom
            and -unit / 2 < rule.left - before.right < th.MAX_FRACTION_GAP * unit
        )
        if not (bar := next(bars, None)) or before not in fragments:
            continue
        near = [
            f
            for f in fragments
            if abs(f.middle - bar.top) < th.MAX_FRACTION_GAP * unit
            and bar.left - unit / 2 < f.left < f.right < bar.right + unit / 2
        ]
        near.sort(key=_middle)
        if len(near) != 2 or not near[0].middle < bar.top < near[1].middle:
            continue
        if bar.width < max(part.width for part in near) + unit:
            slash = _sign("/", near[0].words[-1], near[0].right)
            before.words = [*before.words, *_grouped(near[0]), slash, *_grouped(near[1])]
            before.right = bar.right
            fragments = [fragment for fragment in fragments if fragment not in near]
    return fragments


def _grouped(part: Fragment) -> list[Word]:
    """A sum needs parentheses once it is written on one line."""
    words = part.words
    if not any(sign in part.text[1:] for sign in (*OPERATORS, " - ")):
        return words
    return [_sign("(", words[0], part.left), *words, _sign(")", words[-1], part.right)]


def _sign(text: str, beside: Word, x: float) -> Word:
    """It is not marked as scanned, because the searchable PDF has no printed sign to cover."""
    box = beside.box._replace(left=x - beside.size / 8, right=x + beside.size / 8)
    return replace(beside, text=text, box=box, scanned=False)
