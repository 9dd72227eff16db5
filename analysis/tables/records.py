"""Find the rows of several lines from the order in which a PDF draws their text.

Most programs finish one cell before they draw the next. The text then jumps up to the next column
within a row, and goes back to the left only where another row starts.
"""

from itertools import accumulate, pairwise

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, TextLine, phrases_of


def drawn_starts(bands: list[list[TextLine]]) -> dict[TextLine, bool]:
    """Whether a line starts a row or continues one, for each line of which that order tells."""
    starts: dict[TextLine, bool] = {}
    wrapped = 0  # rows that are drawn cell by cell; other programs draw any table line by line
    for band in bands:
        if len(band) < 2 or any(_drawn(phrase) < 0 for phrase in phrases_of(band)):
            continue
        groups = _groups(band)
        drawn = [sorted(phrases_of(group), key=_drawn) for group in groups]
        for group, (above, below) in zip(groups[1:], pairwise(drawn), strict=True):
            if below[0].first < above[-1].first:
                starts[group[0]] = True
        for group, phrases in zip(groups, drawn, strict=True):
            if len(group) > 1 and all(a.first <= b.first for a, b in pairwise(phrases)):
                starts |= dict.fromkeys(group[1:], False)
                wrapped += 1
    return starts if wrapped >= th.MIN_DRAWN_ROWS else {}


def _drawn(phrase: Phrase) -> int:
    return phrase.words[0].drawn


def _groups(lines: list[TextLine]) -> list[list[TextLine]]:
    """Cut the lines wherever all those above are drawn before all those below."""
    latest = accumulate((max(map(_drawn, line.phrases)) for line in lines), max)
    earliest = list(accumulate((min(map(_drawn, line.phrases)) for line in lines[::-1]), min))
    pairs = zip(latest, earliest[-2::-1], strict=False)
    cuts = [index for index, (above, below) in enumerate(pairs, 1) if above < below]
    return [lines[start:stop] for start, stop in pairwise([0, *cuts, len(lines)])]
