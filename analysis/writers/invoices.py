"""The `invoices` output: invoices.json and invoices.xlsx."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from analysis import AnalysedPage
from analysis.documents import find_documents
from analysis.invoices.attachments import embedded_invoices
from analysis.invoices.covers import without_covering_notes
from analysis.invoices.finder import find_invoices
from analysis.invoices.record import Invoice
from analysis.writers.invoice_exports import Entry, write_workbook
from analysis.writers.jsonfile import json_list
from ocr.base import Document


def read_invoices(
    pages: Iterable[AnalysedPage], document: Callable[[], Document], split: str = ""
) -> Iterator[Invoice]:
    """The file's records, in the order of its pages."""
    embedded = {}
    if document().kind != "image":
        with document().as_pdf() as pdf:
            embedded = embedded_invoices(pdf)
    documents = find_documents((each.page for each in pages), split).documents
    invoices = find_invoices((each.page for each in pages), documents, embedded)
    return without_covering_notes(invoices, (each.page for each in pages))


def write_invoices(
    pages: Iterable[AnalysedPage], folder: Path, document: Callable[[], Document], split: str = ""
) -> list[str]:
    with json_list(folder / "invoices.json", "invoices") as add:

        def entries() -> Iterator[Entry]:
            for invoice in read_invoices(pages, document, split):
                add([invoice])
                yield (), invoice

        write_workbook(entries(), folder / "invoices.xlsx")
    return ["invoices.json", "invoices.xlsx"]
