"""Find the numbers that count the lines down the margin of a pleading, a bill or a manuscript."""

from itertools import pairwise
from statistics import median

from analysis.layout import thresholds as th
from analysis.text.geometry import split_runs
from ocr.page import Line, Word


def find_line_numbers(lines: list[Line]) -> list[Word]:
    """Columns of evenly rising numbers at either end of the lines, clear of the text."""
    ends = (w for line in lines for w in (line.words[:1] + line.words[1:][-1:]) if not w.turn)
    numbers = [word for word in ends if word.text.isdecimal() and len(word.text) < 5]
    if len(numbers) < th.MIN_SPARSE_NUMBERS:
        return []
    numbers.sort(key=lambda word: word.box.left)
    found = []
    for column in split_runs(numbers, lambda run, word: word.box.left > run[-1].box.right):
        column.sort(key=lambda word: word.box.top)
        if len(column) >= th.MIN_SPARSE_NUMBERS and _counts_lines(column, lines):
            found += column
    return found


def _counts_lines(column: list[Word], lines: list[Line]) -> bool:
    rises = [int(b.text) - int(a.text) for a, b in pairwise(column)]
    usual = median(rises)
    if usual not in (1, 5) or (usual == 1 and len(column) < th.MIN_LINE_NUMBERS):
        return False
    if rises.count(int(usual)) < th.MIN_EVEN_RISES * len(rises):
        return False
    size = median(word.size for word in column)
    pitch = median(b.box.top - a.box.top for a, b in pairwise(column)) / usual
    left, right = min(w.box.left for w in column), max(w.box.right for w in column)
    own = set(map(id, column))
    top, bottom = column[0].box.top, column[-1].box.bottom
    beside = [line for line in lines if top < line.words[0].box.centre[1] < bottom]
    texts = [text for line in beside if (text := [w for w in line.words if id(w) not in own])]
    crossing = sum(any(w.box.left < right and left < w.box.right for w in text) for text in texts)
    if crossing > len(texts) // 10 or len(texts) > th.MAX_LINES_A_NUMBER * usual * len(column):
        return False
    # The items of a list, an index or a receipt each start anew, and none is empty.
    run_on = sum(
        len(a) > th.SHORT_LINE_WORDS and b[0].text[0].islower() and b[0].text != a[0].text
        for a, b in pairwise(texts)
    )
    bare = sum(len(line.words) == 1 and id(line.words[0]) in own for line in beside)
    is_prose = run_on >= max(2, th.MIN_RUN_ON_SHARE * len(texts))
    is_pleading = usual == 1 and bare > 2 and len(column) >= th.MIN_PLEADING_LINES
    return pitch < th.MAX_NUMBERED_PITCH * size and (is_prose or is_pleading)
