"""Find the invoices among a file's pages, and give each as a checked record."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from analysis.invoices.checks import check
from analysis.invoices.comparison import compare, is_printed
from analysis.invoices.folding import bare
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
    alone: list[Invoice] = []  # electronic invoices that came as files of their own

    def records() -> Iterator[Invoice]:
        for part, in_part in groupby(kept, _PartOf()):
            first, part_pages = _peek(in_part)
            if part in embedded and _shows_markup(first):
                numbers = [page.number for page in part_pages]
                alone.extend(replace(xml, pages=numbers) for xml in embedded[part].invoices)
                if embedded[part].faults:  # an empty record, so that a person learns of the file
                    alone.append(Invoice(pages=numbers, source="xml"))
                continue
            in_documents = groupby(part_pages, lambda page: document_of[page.number])
            groups = (group for _, each in in_documents for group in group_pages(each))
            if part in embedded:
                found = _with_embedded(groups, embedded[part])
            else:
                found = filter(None, map(_read, groups))
            for _, in_document in groupby(
                found, lambda each: document_of.get(min(each.pages, default=0))
            ):
                yield from _without_copies(in_document)

    return map(check, _with_companions(list(records()), alone) if embedded else records())


def _peek(pages: Iterator[Page]) -> tuple[Page, Iterator[Page]]:
    first = next(pages)
    return first, chain([first], pages)


def _shows_markup(page: Page) -> bool:
    """An XML file is converted to pages of its own text, with which nothing can be compared."""
    lines = [line.text for line in page.lines]
    return bool(lines) and lines[0].startswith("<") and 2 * sum(map(_is_markup, lines)) > len(lines)


def _is_markup(text: str) -> bool:
    return "<" in text or ">" in text or '="' in text


def _with_companions(records: list[Invoice], alone: list[Invoice]) -> list[Invoice]:
    """An XML file and the PDF of the same invoice, as one mail often has, are one record."""
    for xml in alone:
        number = xml.fields.get("number")
        for index, record in enumerate(records):
            read = record.fields.get("number")
            if number and read and bare(number.value) == bare(read.value):
                records[index] = compare(xml, record, [])
                break
        else:
            records.append(xml)
    return sorted(records, key=lambda record: record.pages[:1])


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
    return _without_doubtful_number(invoice) if invoice.kind == "receipt" else invoice


def _without_doubtful_number(receipt: Invoice) -> Invoice:
    """A receipt needs no number, so one that would be the only reason for a review is left out."""
    number = receipt.fields.get("number")
    if not (number and number.doubt):
        return receipt
    rest = replace(receipt, fields={n: v for n, v in receipt.fields.items() if v is not number})
    return receipt if check(rest).needs_review else rest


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
