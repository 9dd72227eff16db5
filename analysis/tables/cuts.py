"""Propose where to cut a candidate whose rows or columns do not all belong together."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from analysis.tables import thresholds as th
from analysis.tables.candidate import Candidate
from analysis.tables.phrases import Phrase, TextLine, phrases_of
from analysis.tables.rulings import Rulings
from analysis.tables.scoring import RowScore
from analysis.text import patterns
from analysis.text.geometry import slot

Parts = list[list[TextLine]]


def cuts_across(candidate: Candidate) -> Iterator[Parts]:
    """Yield ways to divide its text lines, at rows that do not fit or that head another table."""
    rows, ys = candidate.rows, candidate.grid.ys
    headers = (n for n, row in enumerate(rows) if row.is_heading and not rows[n - 1].is_heading)
    proposals = [
        [_top_of_header(candidate, n) for n in headers],
        _best_run(rows),
        _worst_run(rows),
    ]
    for starts in dict.fromkeys(tuple(n for n in each if 0 < n < len(rows)) for each in proposals):
        if starts:
            edges = [ys[0], *(ys[n] for n in starts), ys[-1]]
            parts: Parts = [[] for _ in edges[1:]]
            for line in candidate.lines:
                parts[slot(edges, line.middle)].append(line)
            if len(parts := [part for part in parts if part]) > 1:
                yield parts
    lines = candidate.lines
    priced = [
        n
        for n, line in enumerate(lines)
        if any(patterns.is_price(word.text) for word in line.phrases[-1].words[-2:])
    ]
    if len(priced) > 2 and not candidate.has_header and priced[-1] - priced[0] < len(lines) - 1:
        yield [lines[priced[0] : priced[-1] + 1]]  # a receipt's prices, without the lines around
    depth = candidate.table.header_rows
    if any(row.misfits for row in rows[:depth]):  # a title or an address has run into the header
        count = sum(line.middle < ys[depth] for line in candidate.lines)
        for first in (n for n in range(1, count + 1) if min(n, count - n) <= th.MAX_HEADING_LINES):
            yield [candidate.lines[first:]]


def _top_of_header(candidate: Candidate, row: int) -> int:
    """The row in which the tallest of these headings begin, over the numbers' columns alone."""
    while row > 1 and (above := phrases_of(candidate.grid.rows[row - 1])):
        if any(phrase.first == 0 or patterns.is_value(phrase.text) for phrase in above):
            break
        row -= 1
    return row


def after_list(lines: list[TextLine]) -> list[TextLine]:
    """The lines under the last one that starts with a bullet or a checkbox."""
    signs = (n for n, line in enumerate(lines, 1) if not line.phrases[0].text[0].isalnum())
    return lines[max(signs, default=len(lines)) :]


def _best_run(rows: list[RowScore]) -> list[int]:
    """The start and the end of what is left without the misfits at the top and at the bottom."""
    return [_misfit_head(rows), len(rows) - _misfit_head(rows[::-1])]


def _misfit_head(rows: list[RowScore]) -> int:
    """The number of leading rows whose scores have the lowest sum, up to a row with misfits."""
    sums = accumulate(row.score for row in rows)
    heads = [(total, n) for n, total in enumerate(sums, 1) if rows[n - 1].misfits]
    total, count = min(heads, key=lambda head: (head[0], -head[1]), default=(0, 0))
    return count if total < 0 else 0


def _worst_run(rows: list[RowScore]) -> list[int]:
    """The start and the end of the run of rows with the lowest sum, if it is worth a cut."""
    worst, total, start = (-th.TABLE_COST, 0, 0), 0.0, 0
    for n, row in enumerate(rows):
        if total >= 0:
            total, start = 0.0, n
        total += row.score
        worst = min(worst, (total, start, n + 1))
    return list(worst[1:])


def cuts_down(candidate: Candidate, horizontal: Rulings) -> Iterator[list[list[Phrase]]]:
    """Yield its phrases to the left and right of the divider at which the rows agree least."""
    lines, choices = candidate.lines, []
    rules = horizontal.between(lines[0].middle, lines[-1].middle)
    reach = th.TABLE_GAP * lines[0].size
    for x in candidate.grid.xs[1:-1]:
        if any(rule.start < x - reach and x + reach < rule.end for rule in rules):
            continue
        left = sum(line.phrases[-1].centre < x for line in lines)
        right = sum(line.phrases[0].centre >= x for line in lines)
        crossing = sum(p.left < x < p.right for line in lines for p in line.phrases)
        parted = sum(before.zone != after.zone for before, after in _neighbours(lines, x))
        if (votes := min(left, right) + parted) >= 2 and crossing < votes / 2:
            gutter = min((b.left - a.right for a, b in _neighbours(lines, x)), default=0)
            choices.append((votes, gutter, x))
    for *_, x in sorted(choices)[-2:]:
        phrases = phrases_of(lines)
        yield [[p for p in phrases if p.centre < x], [p for p in phrases if p.centre >= x]]


def _neighbours(lines: list[TextLine], x: float) -> Iterator[tuple[Phrase, Phrase]]:
    """The phrases on either side of `x`, in each line that has both."""
    pairs = (pair for line in lines for pair in pairwise(line.phrases))
    return ((before, after) for before, after in pairs if before.centre < x <= after.centre)
