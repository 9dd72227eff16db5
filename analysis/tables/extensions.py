"""Extend a table with the lines above and below it that are its header or further rows."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise, takewhile

from analysis.tables import thresholds as th
from analysis.tables.builder import Builder
from analysis.tables.candidate import Candidate, total
from analysis.tables.filters.measures import is_numeric
from analysis.tables.frames import TableFrame
from analysis.tables.growing import has_amounts, is_lead_in
from analysis.tables.phrases import Phrase, TextLine, box_around, phrases_of, to_lines
from analysis.tables.rulings import Drawing, Rulings
from analysis.text import patterns
from analysis.text.geometry import slot


def extend(builder: Builder, chosen: list[Candidate], pieces: list[Candidate]) -> list[Candidate]:
    """Extend each table while its score rises. `pieces` become tables if they gain a header."""
    for upwards in True, False:
        for candidate in sorted(chosen, key=lambda each: -each.score) + pieces:
            if candidate in chosen or not any(each.overlaps(candidate.box) for each in chosen):
                while larger := _best_extension(builder, candidate, chosen, upwards):
                    chosen = [each for each in chosen if not each.overlaps(larger.box)]
                    chosen.append(candidate := larger)
    return [_with_whole_headings(builder, each, chosen) for each in chosen]


def _with_whole_headings(
    builder: Builder, candidate: Candidate, chosen: list[Candidate]
) -> Candidate:
    """The table with the lines on which its headings begin, if they were left out."""
    is_headed = candidate.has_sure_header or (candidate.has_header and candidate.table.columns > 2)
    if not is_headed or builder.is_spent:
        return candidate
    horizontal, vertical = builder.drawing
    above = _lines_beyond(candidate, builder.level, vertical, upwards=True)
    pairs = pairwise([candidate.lines[0], *above[: th.MAX_EXTENSION_LINES]])
    count = len(list(takewhile(lambda pair: _begins_headings(candidate, *pair, horizontal), pairs)))
    if not count:
        return candidate
    lines = above[:count][::-1] + candidate.lines
    frame = candidate.frame and candidate.frame.around(lines, vertical)
    larger = builder.build(candidate.source, lines, frame)
    is_free = not any(each.overlaps(larger.box) for each in chosen if each is not candidate)
    is_alike = larger.table.columns == candidate.table.columns and larger.has_header
    is_sound = larger.misfits <= candidate.misfits and larger.score >= candidate.score
    return larger if is_free and is_alike and is_sound else candidate


def _begins_headings(
    candidate: Candidate, line: TextLine, above: TextLine, horizontal: Rulings
) -> bool:
    """Whether each phrase above wraps onto a heading, or stands over several of them."""
    stub, gap = candidate.grid.xs[1], (line.top - above.bottom) / line.size
    if gap > th.MAX_HEADER_GAP or ":" in above.text or above.phrases[-1].left < stub:
        return False
    rules = horizontal.between(above.middle, line.middle)
    if any(rule.start < candidate.box.left + line.size < stub < rule.end for rule in rules):
        return False
    if 1 < len(above.phrases) < candidate.table.columns / 2 and above.phrases[0].left > stub:
        return above.bold == line.bold and above.size == line.size  # over a group of columns each
    reach = th.MAX_WRAP_GAP if len(above.phrases) < 3 else th.HEADER_GAP
    return all(
        (gap < reach and any(phrase.aligns_with(heading) for heading in line.phrases))
        or (gap < th.HEADER_GAP and any(r.start < phrase.centre < r.end for r in rules))
        for phrase in above.phrases
    )


def _best_extension(
    builder: Builder, candidate: Candidate, chosen: list[Candidate], upwards: bool
) -> Candidate | None:
    others, vertical = [each for each in chosen if each is not candidate], builder.drawing.vertical
    best, most = None, 0.0
    proposals = _proposals(candidate, others, builder.level, vertical, upwards)
    if upwards and not candidate.has_header:
        proposals = chain(proposals, _with_turned_header(candidate, builder.phrases))
    for lines in takewhile(lambda _: not builder.is_spent, proposals):
        frame = _frame_around(lines, candidate, others, vertical)
        larger = builder.build(candidate.source, lines, frame)
        covered = [candidate, *(each for each in others if each.overlaps(larger.box))]
        gain = larger.score - total(covered)
        if len(covered) > 1 and _are_framed_apart(covered[0], covered[1], builder.drawing):
            continue
        fewest, *others_columns = sorted(each.table.columns for each in covered)
        least = 0 if others_columns and fewest > others_columns[-1] / 2 else th.MIN_GAIN
        if gain < least or gain <= most or not _keeps_structure(larger, covered, gain):
            continue
        top = larger.rows[0]
        if upwards and (top.misfits or 2 * top.score < th.WEAK_FIT * larger.table.columns):
            continue
        is_table = candidate in chosen or len(covered) > 1 or larger.has_sure_header
        if is_table and not builder.reason_to_drop(larger):
            best, most = larger, gain
    return best


def _frame_around(
    lines: list[TextLine], candidate: Candidate, others: list[Candidate], vertical: Rulings
) -> TableFrame | None:
    """Its frame, extended to these lines with the rules of any other frame that they are in."""
    if not (frame := candidate.frame):
        return None
    for other in others:
        if other.frame and other.lines[0] in lines:
            upper, lower = sorted((frame.ys, other.frame.ys))
            frame = frame._replace(ys=upper[:-1] + lower)
    return frame.around(lines, vertical)


def _keeps_structure(larger: Candidate, covered: list[Candidate], gain: float) -> bool:
    """Whether it has all the columns and rows of the tables that it covers, and few new misfits."""
    columns = [each.table.columns for each in covered]
    is_ruled = len(covered) > 1 and len(larger.grid.drawn_xs) > max(columns) - 1 > 3
    if larger.table.columns < max(columns) and not is_ruled:
        return False
    added = larger.misfits - sum(each.misfits for each in covered)
    if len(covered) == 1:
        return added * th.GAIN_A_MISFIT <= gain
    return added <= 0 and larger.table.rows >= sum(each.table.rows for each in covered) - 1


def _are_framed_apart(one: Candidate, other: Candidate, drawing: Drawing) -> bool:
    """Whether one rule closes the upper table and another opens the lower one.

    Rows that lack a header of their own are a further section, if the upper one heads them all.
    """
    upper, lower = sorted((one, other), key=lambda each: each.box.top)
    if upper.has_sure_header and upper.table.columns > 2:
        return False
    box = one.box
    rules = drawing.horizontal.between(upper.box.bottom - th.SNAP, lower.box.top + th.SNAP)
    long = [r.at for r in rules if r.length_within(box.left, box.right) > th.PROSE_SPAN * box.width]
    return bool(long) and long[-1] - long[0] > th.MIN_CELL


def _proposals(
    candidate: Candidate,
    others: list[Candidate],
    phrases: list[Phrase],
    vertical: Rulings,
    upwards: bool,
) -> Iterator[list[TextLine]]:
    """Yield its text lines with more at one end. Another table is taken whole or not at all."""
    lines, beyond = candidate.lines, _lines_beyond(candidate, phrases, vertical, upwards)
    if not upwards:
        yield from (lines + taken for taken in _runs(candidate, lines[-1], beyond, others))
    elif not candidate.has_sure_header:
        yield from (run[::-1] + lines for run in _runs(candidate, lines[0], beyond, others))


def _lines_beyond(
    candidate: Candidate, phrases: list[Phrase], vertical: Rulings, upwards: bool
) -> list[TextLine]:
    """The text lines over or under it, the nearest first."""
    box, reach = candidate.box, th.EXTENSION_REACH * candidate.lines[0].size
    top, bottom = (box.top - reach, box.top) if upwards else (box.bottom, box.bottom + reach)
    near = (
        p for p in phrases if top < p.middle < bottom and box.left < p.right and p.left < box.right
    )
    return to_lines(near, vertical)[:: -1 if upwards else 1]


def _with_turned_header(candidate: Candidate, phrases: list[Phrase]) -> Iterator[list[TextLine]]:
    """Yield its lines under a line of the headings that are printed sideways over its columns."""
    box, xs, size = candidate.box, candidate.grid.xs, candidate.lines[0].size
    over = (p for p in phrases if p.words[0].turn and box.left < p.centre < box.right)
    columns: dict[int, list[Phrase]] = defaultdict(list)
    tops: dict[int, float] = defaultdict(lambda: box.top)
    for phrase in sorted((p for p in over if p.middle < box.top), key=lambda p: -p.bottom):
        column = slot(xs, phrase.centre)
        if tops[column] - phrase.bottom < th.MAX_HEADER_GAP * size:
            columns[column].append(phrase)
            tops[column] = min(tops[column], phrase.top)
    if len(columns) >= max(2, candidate.table.columns / 2):
        headings = []
        for _, parts in sorted(columns.items()):
            headings.append(heading := Phrase([word for part in parts for word in part.words]))
            heading.move_to(box_around(parts)._replace(top=min(tops.values()), bottom=box.top))
        yield [TextLine(headings), *candidate.lines]


def _runs(
    candidate: Candidate, edge: TextLine, lines: list[TextLine], others: list[Candidate]
) -> Iterator[list[TextLine]]:
    """Yield ever longer runs of the lines next to `edge`, each ending in one that may be a row."""
    is_below = bool(lines) and lines[0].middle > edge.middle
    is_short = 2 * len(edge.phrases) <= candidate.table.columns
    is_whole = len(edge.phrases) == candidate.table.columns > th.MIN_DENSE_ROWS
    is_record = patterns.has_digit(edge.text) or (is_whole and not candidate.table.header_rows)
    lacks_header = not is_below and (is_short or is_record)
    has_sections = is_below and candidate.has_sure_header and candidate.table.columns > 2
    # Rows without a header, under a title, are a further section of the table above that title.
    headless = (each for each in others if has_sections and not each.table.header_rows)
    goes_on = any(_holds(each, line) for each in headless for line in lines[1:2])
    for index, line in enumerate(lines[: th.MAX_EXTENSION_LINES]):
        gap = max(edge.top, line.top) - min(edge.bottom, line.bottom)
        is_section = has_sections and (len(line.phrases) == 1 or _has_its_amounts(candidate, line))
        most = th.MAX_SECTION_GAP if is_section else th.MAX_ROW_GAP
        if gap > most * line.size or patterns.is_caption_or_note(line.text):
            return
        if is_lead_in(sorted([edge, *lines[index : index + 2]], key=lambda each: each.middle)):
            return
        if other := next((each for each in others if _holds(each, line)), None):
            lower = other if is_below else candidate
            are_alike = not (candidate.frame and other.frame) or _same_dividers(candidate, other)
            are_alike = are_alike and not (index and _is_title(candidate, lines[0]) and not goes_on)
            if are_alike and not lower.has_sure_header and not (index and lower.has_header):
                yield lines[:index] + (other.lines if is_below else other.lines[::-1])
            return
        # The title of the first group of rows may stand between them and their header.
        is_passed = not index and (goes_on or (lacks_header and not candidate.table.header_rows))
        if _is_title(candidate, line) and not is_passed:
            return
        if not _fits(candidate, line) or sum(len(e.phrases) == 1 for e in lines[:index]) > 2:
            return
        last = line.phrases[-1].text
        is_footer = index and len(line.phrases) == 2 and last.isdecimal() and len(last) < 4
        if _is_record(candidate, line) and not is_footer:
            yield lines[: index + 1]
        elif lacks_header and _may_head(candidate, line):
            yield lines[: index + 1 + _wrapped(lines[index:])]
        edge = line


def _same_dividers(one: Candidate, other: Candidate) -> bool:
    fewer, more = sorted((one.grid.xs, other.grid.xs), key=len)
    return all(any(abs(x - y) < th.MIN_CELL for y in more) for x in fewer)


def _holds(candidate: Candidate, line: TextLine) -> bool:
    return any(candidate.box.contains((phrase.centre, phrase.middle)) for phrase in line.phrases)


def _is_title(candidate: Candidate, line: TextLine) -> bool:
    return len(line.phrases) == 1 and line.size > th.TITLE_SIZE * candidate.lines[-1].size


def _fits(candidate: Candidate, line: TextLine) -> bool:
    """Whether the line stays within the table's width, and is no prose."""
    box, slack = candidate.box, line.size * (1 if candidate.frame else th.STRAY_DISTANCE)
    if line.phrases[0].left < box.left - slack or line.phrases[-1].right > box.right + slack:
        return False
    return all(phrase.width < th.PROSE_SPAN * box.width for phrase in line.phrases)


def _is_record(candidate: Candidate, line: TextLine) -> bool:
    """Whether its phrases mostly line up with those of the table's last lines."""
    xs = candidate.grid.xs
    if _has_its_amounts(candidate, line):
        return True
    if patterns.has_digit(candidate.lines[-1].text) and not patterns.has_digit(line.text):
        return False
    last = [
        phrase for each in candidate.lines[-th.MAX_EXTENSION_LINES :] for phrase in each.phrases
    ]
    aligned = {
        slot(xs, phrase.centre)
        for phrase in line.phrases
        if any(phrase.aligns_with(other) for other in last)
    }
    return len(aligned) >= max(2, th.WELL_ALIGNED * len(line.phrases), (len(xs) - 1) / 2)


def _may_head(candidate: Candidate, line: TextLine) -> bool:
    """Whether it is several headings, or one that is aligned with the only column of amounts."""
    if len(line.phrases) > 1:
        return not has_amounts(line) and not line.phrases[0].text.endswith(":")
    heading, below = line.phrases[0], candidate.lines[0].phrases[-1]
    is_over = candidate.table.columns == 2 and heading.left > candidate.grid.xs[1]
    is_over = is_over and heading.aligns_with(below, th.HANGING_SUFFIX)
    return is_over and is_numeric(candidate.table) and not patterns.is_amount(heading.text)


def _has_its_amounts(candidate: Candidate, line: TextLine) -> bool:
    """Whether it is a label and several amounts, each under an amount of the table's last lines."""
    label, *values = line.phrases
    last = phrases_of(candidate.lines[-th.MAX_EXTENSION_LINES :])
    amounts = [phrase for phrase in last if patterns.is_value(phrase.text)]
    are_under = all(patterns.is_value(p.text) and any(map(p.aligns_with, amounts)) for p in values)
    return len(values) > 1 and are_under and label.left < candidate.grid.xs[1]


def _wrapped(upwards: list[TextLine]) -> int:
    """The number of lines over the first one on which its headings begin."""
    for count, (line, above) in enumerate(pairwise(upwards)):
        is_close = line.top - above.bottom < th.MAX_WRAP_GAP * line.size
        are_over = all(any(p.aligns_with(o) for o in line.phrases) for p in above.phrases)
        is_stub = len(line.phrases) > 1 and above.phrases[-1].left <= line.phrases[0].right
        if is_stub or ":" in above.text or not (is_close and are_over):
            return count
    return len(upwards) - 1
