"""A page's text as it is indexed: line by line, then each cell or block that wraps, then barcodes.

A page's lines run straight across a table or two addresses side by side, but a person reads down
a cell. Blocks are found from the words' boxes, because a job need not have asked for tables.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

from analysis import AnalysedPage
from analysis.text.words import gap, word_key
from docflow.search.tokens import PASSAGE_BREAK
from ocr import Box, Page, Word

# In type sizes: the narrowest gap between columns, and the widest between the lines of a block.
COLUMN_GAP, LINE_GAP = 0.8, 1.6
BAND_POINTS = 20  # runs and rules are looked up by horizontal band

Passage = list[int]  # words, as positions in `Page.words`


class PageText(NamedTuple):
    text: str
    starts: list[int]  # where each word of the text starts
    words: list[int]  # and its position in `Page.words`, which the page's barcodes continue

    def words_between(self, start: int, end: int) -> list[int]:
        return self.words[bisect_right(self.starts, start) - 1 : bisect_right(self.starts, end - 1)]


class Run(NamedTuple):
    """Words of one line with no column gap between them."""

    words: Passage
    box: Box
    size: float
    has_letters: bool


def page_text(analysed: AnalysedPage) -> PageText:
    """A tab stands for a column gap, so that numbers in neighbouring cells are not read as one."""
    page, words = analysed.page, analysed.page.words
    runs = list(_runs(page))
    line_of = [number for number, line in enumerate(page.lines) for _ in line.words]
    run_of = [number for number, run in enumerate(runs) for _ in run.words]
    passages = [list(range(len(words)))]
    neighbours = set(pairwise(passages[0]))
    for passage in [*_blocks(page, runs), *_cells_and_fields(analysed)]:
        if not neighbours.issuperset(pairwise(passage)):
            neighbours.update(pairwise(passage))
            passages.append(passage)

    parts, starts, length = [], [], 0
    for passage in passages:
        for word, following in zip_longest(passage, passage[1:]):
            if following is None:
                separator = PASSAGE_BREAK
            elif line_of[word] != line_of[following]:
                separator = "\n"
            else:
                separator = " " if run_of[word] == run_of[following] else "\t"
            starts.append(length)
            parts.append(words[word].text + separator)
            length += len(parts[-1])
    for position, code in enumerate(page.barcodes, len(words)):
        passages.append([position])
        starts.append(length)
        parts.append(" ".join(code.text.split()) + PASSAGE_BREAK)
        length += len(parts[-1])
    return PageText("".join(parts)[:-1], starts, [word for each in passages for word in each])


def _runs(page: Page) -> Iterator[Run]:
    first = 0
    for line in filter(lambda line: line.words, page.lines):
        pairs = enumerate(pairwise(line.words), 1)
        cuts = [cut for cut, (left, right) in pairs if gap(left, right) > COLUMN_GAP * left.size]
        for start, stop in pairwise([0, *cuts, len(line.words)]):
            words = line.words[start:stop]
            yield Run(
                list(range(first + start, first + stop)),
                Box.around(word.box for word in words),
                words[0].size,
                any(character.isalpha() for word in words for character in word.text),
            )
        first += len(line.words)


def _blocks(page: Page, runs: list[Run]) -> Iterator[Passage]:
    """Chains of runs, each directly under the last. A run under two others is in both chains."""
    bands = defaultdict(list)
    for number, run in enumerate(runs):
        bands[_band(run.box.top, page)].append(number)
    rules = defaultdict(list)
    for rule in page.rules:
        if rule.width > rule.height:
            rules[_band(rule.top, page)].append(rule)

    below: dict[int, int] = {}
    for number, run in enumerate(runs):
        lowest = run.box.bottom + LINE_GAP * run.size
        near = range(_band(run.box.top, page), _band(lowest, page) + 1)
        under = [
            other
            for band in near
            for other in bands[band]
            if run.box.centre[1] < runs[other].box.top <= lowest
            and run.box.x_overlap(runs[other].box) > 0
        ]
        if under:
            top = min(runs[other].box.centre[1] for other in under)
            first = min(other for other in under if runs[other].box.top <= top)
            if _continues(run, runs[first], [rule for band in near for rule in rules[band]]):
                below[number] = first

    for start in sorted(below, key=lambda number: runs[number].box.top):
        chain = [start]
        while chain[-1] in below:
            chain.append(below.pop(chain[-1]))
        yield [word for number in chain for word in runs[number].words]


def _band(y: float, page: Page) -> int:
    return int(min(max(y, 0), page.height) // BAND_POINTS)


def _continues(upper: Run, lower: Run, rules: list[Box]) -> bool:
    """A column of figures is no block, and a ruling line ends a cell, unless it is an underline."""
    return (upper.has_letters or lower.has_letters) and not any(
        upper.box.centre[1] < rule.top < lower.box.centre[1]
        and rule.left < upper.box.left - 1
        and rule.right > upper.box.right + 1
        for rule in rules
    )


def _cells_and_fields(analysed: AnalysedPage) -> Iterator[Passage]:
    positions = {word_key(word): number for number, word in enumerate(analysed.page.words)}
    groups: list[list[Word]] = [cell.words for table in analysed.tables for cell in table.cells]
    groups += [field.key_words + field.value_words for field in analysed.fields]
    for group in groups:
        yield [positions[key] for key in map(word_key, group) if key in positions]
