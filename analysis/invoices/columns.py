"""Say which heading of the items' table a text stands under."""

from itertools import pairwise

from analysis.invoices import thresholds as th
from analysis.invoices.amounts import Amounts, lists_items
from analysis.invoices.rows import Span
from analysis.invoices.terms import Concepts

_OWN_COLUMN = {"description", "count", "price", "amount", "total", "tax", "discount", "unit"}


def heading_of(span: Span, amounts: Amounts) -> Span | None:
    row = amounts.heading_row(span.row)
    if not row or not lists_items(row):
        return None
    cells, box = row.phrases, span.box
    if len(cells) < max(len(span.row.phrases), th.MIN_COLUMNS):
        cells = [part for cell in cells for part in _split(cell)]
    if all(cell.box.x_overlap(box) <= 0 for cell in cells):  # the headings take several rows
        others = [each for each in (row.above, row.below) if each and not amounts.by_row[each]]
        cells = cells + [
            p for each in others for p in each.phrases if p.concepts & th.HEADING_CONCEPTS
        ]
    cell = max(cells, key=lambda each: each.box.x_overlap(box))
    return cell if -cell.box.x_overlap(box) < th.MAX_HEADING_OFFSET * box.height else None


def column_of(span: Span, amounts: Amounts) -> Concepts:
    heading = heading_of(span, amounts)
    return heading.concepts if heading else frozenset()


def _split(cell: Span) -> list[Span]:
    """Headings that are set close together are one phrase, with a space between two of them."""
    later = (term for term in cell.terms[1:] if term.concepts & _OWN_COLUMN)
    starts = [term.start for term in later if cell.row.text[term.start - 1] == " "]
    return [Span(cell.row, *ends).stripped() for ends in pairwise([cell.start, *starts, cell.end])]
