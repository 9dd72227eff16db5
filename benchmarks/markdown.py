"""Score Markdown against true Markdown: the order of its text, its tables and its headings."""

from collections.abc import Iterator
from itertools import product

import lxml.html
from markdown_it import MarkdownIt
from rapidfuzz.distance import Indel

from benchmarks import cells
from benchmarks.truth import plain

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HEADINGS = [f"h{level}" for level in range(1, 7)]


def score(truth: str, found: str) -> dict[str, float]:
    """Each measure that applies, from 0 to 1. Truth that holds only tables has only that one."""
    theirs, ours = (
        lxml.html.fromstring(f"<div>{PARSER.render(one)}</div>") for one in (truth, found)
    )
    scores = {}
    true_cells, found_cells = cells.relations(_cells(theirs)), cells.relations(_cells(ours))
    if true_cells or found_cells:
        scores["tables"] = cells.score(found_cells, true_cells, fuzzy=True).f1
    if any(element.tag != "table" for element in theirs):
        texts = (plain(tree.text_content()) for tree in (theirs, ours))
        scores["order"] = Indel.normalized_similarity(*texts)
        true_headings, found_headings = _headings(theirs), _headings(ours)
        if true_headings or found_headings:
            scores["headings"] = Indel.normalized_similarity(true_headings, found_headings)
    return scores


def _headings(tree: lxml.html.HtmlElement) -> list[str]:
    return [plain(heading.text_content()) for heading in tree.iter(*HEADINGS)]


def _cells(tree: lxml.html.HtmlElement) -> Iterator[cells.Cell]:
    for number, table in enumerate(tree.iter("table")):
        taken: set[tuple[int, int]] = set()
        for row, line in enumerate(table.iter("tr")):
            column = 0
            for cell in line.iter("td", "th"):
                while (row, column) in taken:
                    column += 1
                rows = range(row, row + int(cell.get("rowspan", 1)))
                columns = range(column, column + int(cell.get("colspan", 1)))
                taken.update(product(rows, columns))
                yield cells.Cell(1, number, rows, columns, cell.text_content())
