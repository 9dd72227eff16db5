"""Find the invoices among a file's pages, and give each as a checked record."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from analysis.invoices.checks import check
from analysis.invoices.comparison import compare, is_printed
from analysis.invoices.grouping import Group, group_pages
from analysis.invoices.kinds import could_be_invoice, is_invoice
from analysis.invoices.reading import read_invoice
from analysis.invoices.record import Invoice
from ocr.page import Page, Subdocument

if TYPE_CHECKING:
    from analysis.invoices.attachments import Embedded


def find_invoices(
    pages: Iterable[Page], documents: list[Subdocument], embedded: Mapping[int | None, "Embedded"]
) -> Iterator[Invoice]:
    """No record spans two documents. `embedded` is by the number of the container's part."""
    document_of = {page: each.number for each in documents for page in each.pages}
    kept = (page for page in pages if page.number in document_of)
    for part, in_part in groupby(kept, _PartOf()):
        in_documents = groupby(in_part, lambda page: document_of[page.number])
        groups = (group for _, each in in_documents for group in group_pages(each))
        if part in embedded:
            records = _with_embedded(groups, embedded[part])
        else:
            records = filter(None, map(_read, groups))
        yield from map(check, _without_copies(records))


class _PartOf:
    """A page that could not be read has no part, and stays with the page before it."""

    def __init__(self) -> None:
        self._number: int | None = None

    def __call__(self, page: Page) -> int | None:
        self._number = page.part.number if page.part else self._number
        return self._number


def _read(group: Group) -> Invoice | None:
    rows = group.rows
    if not could_be_invoice(rows) or not is_invoice(invoice := read_invoice(rows), rows):
        return None
    if missing := group.missing_pages():
        _doubt_total(invoice, missing)
    return invoice


def _doubt_total(invoice: Invoice, reason: str) -> None:
    if total := invoice.fields.get("total"):
        total.doubt = f"{total.doubt} {reason}" if total.doubt else reason


def _with_embedded(groups: Iterable[Group], embedded: "Embedded") -> Iterator[Invoice]:
    """An electronic invoice belongs to the pages that show its number, or else to the first."""
    waiting = list(embedded.invoices)
    records: list[Invoice] = []
    unmatched: tuple[Group, Invoice | None] | None = None
    for group in groups:
        read = _read(group)
        xml = next((each for each in waiting if is_printed(each, "number", group.rows)), None)
        if xml and read:
            waiting.remove(xml)
            records.append(compare(xml, read, group.rows))
            continue
        records += [read] if read else []
        if not unmatched or (read and not unmatched[1]):
            unmatched = group, read
    for xml in waiting:
        if unmatched:
            group, read = unmatched
            records = [each for each in records if each is not read]
            records.append(compare(xml, read or read_invoice(group.rows), group.rows))
            unmatched = None
        else:
            xml.pages = list(records[0].pages) if records else []
            _doubt_total(xml, "No page shows this embedded invoice.")
            records.append(xml)
    for record in records[:1] if embedded.faults else []:
        _doubt_total(record, embedded.faults[0])
    return iter(sorted(records, key=lambda record: record.pages[:1]))


def _without_copies(records: Iterable[Invoice]) -> Iterator[Invoice]:
    """An original and the duplicates that follow it are one record."""
    previous: Invoice | None = None
    for record in records:
        if previous and _identity(record) and _identity(record) == _identity(previous):
            previous.pages = sorted({*previous.pages, *record.pages})
            continue
        if previous:
            yield previous
        previous = record
    if previous:
        yield previous


def _identity(record: Invoice) -> list[str] | None:
    names = "number", "date", "total", "supplier"
    values = [record.fields[name].value for name in names if name in record.fields]
    return [record.kind, *values] if len(values) == len(names) else None
