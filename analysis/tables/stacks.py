"""Find candidates between horizontal rules of one width, as papers and reports set their tables."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from analysis.tables import thresholds as th
from analysis.tables.growing import has_amounts, is_row_of_words
from analysis.tables.phrases import Phrase, TextLine, to_lines
from analysis.tables.rulings import Drawing, Ruling, bridged
from analysis.text import patterns
from analysis.text.geometry import split_runs
from ocr.page import Box


def find_stacks(drawing: Drawing, phrases: list[Phrase]) -> Iterator[list[TextLine]]:
    """Yield the text lines of each run of bands that such rules enclose."""
    drawn = list(_of_one_width(drawing.horizontal.all))
    broken = (each for each in _of_one_width(bridged(drawing.horizontal.all)) if each not in drawn)
    for rules in [*drawn, *broken]:
        left, right = rules[0].start - th.MAX_PADDING, rules[0].end + th.MAX_PADDING
        under = [p for p in phrases if p.right > rules[0].start and p.left < rules[0].end]
        under.sort(key=lambda phrase: phrase.middle, reverse=True)
        bands: list[list[TextLine]] = []
        for upper, lower in pairwise(rules):
            inside = []
            while under and under[-1].middle < lower.at:
                inside.append(under.pop())
            inside = [phrase for phrase in inside if phrase.middle > upper.at]
            if not inside and lower.at - upper.at < th.MIN_CELL:
                continue  # a double rule
            lines = to_lines(inside, drawing.vertical)
            fits = all(left < phrase.left and phrase.right < right for phrase in inside)
            middle, slack = (upper.at + lower.at) / 2, th.JOIN_TOLERANCE
            ends = upper.start, upper.end
            is_boxed = all(drawing.vertical.cross(x - slack, x + slack, middle) for x in ends)
            inner = upper.start + th.MIN_CELL, upper.end - th.MIN_CELL
            is_boxed = is_boxed and drawing.vertical.cross(*inner, middle)  # so it is in a frame
            if lines and fits and not is_boxed and _holds_rows(lines, upper, lower):
                bands.append(lines)
            else:
                yield from _joined(bands)
                bands = []
        if len(bands) == 1 and is_row_of_words(head := bands[0][-1]) and len(head.phrases) > 2:
            bands += filter(None, [_open_band(to_lines(under, drawing.vertical), rules[-1])])
        yield from _joined(bands)


def _open_band(lines: list[TextLine], rule: Ruling) -> list[TextLine]:
    """The lines under a ruled header, where no rule closes the table."""
    edge = rule.at
    for count, line in enumerate(lines):
        fits = rule.start - th.MAX_PADDING < line.phrases[0].left
        fits = fits and line.phrases[-1].right < rule.end + th.MAX_PADDING
        if not fits or line.top - edge > th.MAX_RULE_GAP * line.size or _has_prose([line], rule):
            return lines[:count]
        edge = line.bottom
    return lines


def find_charts(drawing: Drawing, phrases: list[Phrase]) -> Iterator[Box]:
    """Yield each chart with the labels under it. Its numbers stand on the rules, not between."""
    by_height = sorted(phrases, key=lambda phrase: phrase.middle)
    middles = [phrase.middle for phrase in by_height]

    def label_size(rule: Ruling) -> float:
        low, high = (bisect_left(middles, rule.at + side * th.JOIN_TOLERANCE) for side in (-1, 1))
        near = (
            p for p in by_height[low:high] if 0 < rule.start - p.right < th.AXIS_LABEL_GAP * p.size
        )
        return next((phrase.size for phrase in near if patterns.is_amount(phrase.text)), 0.0)

    for rules in _of_one_width(drawing.horizontal.all):
        labelled = [rule for rule in rules if label_size(rule)]
        if len(labelled) >= max(th.MIN_AXIS_LABELS, len(rules) - 2):
            (top, left, right), margin = labelled[0], th.AXIS_LABEL_GAP * label_size(labelled[0])
            yield Box(left - margin, top - margin / 2, right + margin, labelled[-1].at + margin)


def _of_one_width(rulings: list[Ruling]) -> Iterator[list[Ruling]]:
    """Group the rules that start and end together, each group from the top down."""
    long = sorted(
        (r for r in rulings if r.end - r.start > th.MIN_STACK_WIDTH), key=lambda r: r.start
    )
    for alike in split_runs(long, lambda run, rule: rule.start - run[0].start > th.JOIN_TOLERANCE):
        alike.sort(key=lambda rule: rule.end)
        for rules in split_runs(alike, lambda run, r: r.end - run[0].end > th.JOIN_TOLERANCE):
            if len(rules) > 1:
                yield sorted(rules)


def _holds_rows(lines: list[TextLine], upper: Ruling, lower: Ruling) -> bool:
    """Whether the text fills the band between two rules, and is neither prose nor a caption."""
    slack = th.MAX_RULE_GAP * lines[0].size
    if lines[0].top - upper.at > slack or lower.at - lines[-1].bottom > slack:
        return False
    if any(
        below.top - above.bottom > th.MAX_ROW_GAP * above.size for above, below in pairwise(lines)
    ):
        return False
    return not _has_prose(lines, upper)


def _has_prose(lines: list[TextLine], rule: Ruling) -> bool:
    if any(patterns.is_caption_or_note(line.phrases[0].text) for line in lines):
        return True
    wide = th.PROSE_SPAN * (rule.end - rule.start)
    phrases = (phrase for line in lines for phrase in line.phrases)
    return any(p.width > wide and len(p.words) > th.PROSE_SPAN_WORDS for p in phrases)


def _joined(bands: list[list[TextLine]]) -> Iterator[list[TextLine]]:
    """The lines of each table in the bands. A row of words under rows of numbers starts another."""

    def starts_table(run: list[list[TextLine]], band: list[TextLine]) -> bool:
        rows = [line for each in run for line in each if has_amounts(line)]
        return bool(rows) and _is_header(band[0], rows[-1])

    for run in split_runs(bands, starts_table):
        lines = [line for band in run for line in band]
        titles = next((n for n, line in enumerate(lines) if len(line.phrases) > 1), 0)
        are_few = titles < min(th.MAX_HEADING_LINES, len(lines) - 1)
        if are_few and _is_header(lines[titles], lines[titles + 1]):
            del lines[:titles]
        is_headed = len(run) > 1 or (len(lines) > 2 and lines[0].bold)
        is_one = not any(
            has_amounts(above) and _is_header(line, above) for above, line in pairwise(lines)
        )
        if is_headed and is_one and any(len(line.phrases) > 1 for line in lines):
            yield lines


def _is_header(line: TextLine, row: TextLine) -> bool:
    """Whether it is a row of words that starts as far left as `row`."""
    has_stub = line.phrases[0].left < row.phrases[0].right
    return (
        has_stub
        and is_row_of_words(line)
        and not any(patterns.is_value(p.text) for p in line.phrases)
    )
