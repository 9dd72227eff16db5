"""The table of outputs. To add an output, write its writer and give it a row here.

Web processes import this, so it names the writers and does not import them.
"""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

SEARCHABLE_PDF = "searchable.pdf"
ENTITIES = "entities.json"
INVOICES_JSON, INVOICES_WORKBOOK = "invoices.json", "invoices.xlsx"
PLAIN_BLOCKS = "plain_blocks"
EXPENSES = "expenses"


class Output(NamedTuple):
    label: str  # what staff see
    files: dict[str, str]  # its files that have a fixed name, each with its label
    # A function of the pages and a folder, which writes the files there and returns their names.
    writer: str = ""
    needs: tuple[str, ...] = ()  # what must be found on each page: "tables", "forms", "barcodes"
    is_offered: bool = True  # whether a sender may name it
    options: tuple[str, ...] = ()  # those of the job that its writer takes as keywords
    takes_file: bool = False  # whether its writer takes `document`, a function that opens the file


BLOCKS = {"blocks.json": "Textract blocks"}
OUTPUTS = {
    # These two are written from the document itself: see assembly.py.
    "pdf": Output("Searchable PDF", {SEARCHABLE_PDF: "Searchable PDF"}),
    "pdfa": Output("PDF/A for archives", {}),
    "text": Output(
        "Text",
        {"text.txt": "Text", "lines.json": "Lines with positions"},
        "analysis.writers.text:write_text",
    ),
    "tables": Output(
        "Tables",
        {"tables.xlsx": "Tables for Excel", "tables.json": "Tables as data"},
        "analysis.writers.tables:write_tables",
        needs=("tables",),
    ),
    "forms": Output(
        "Form fields",
        {"forms.json": "Form fields"},
        "analysis.writers.forms:write_forms",
        needs=("forms",),
    ),
    "blocks": Output(
        "Textract blocks", BLOCKS, "analysis.writers.blocks:write_blocks", needs=("tables",)
    ),
    # Blocks without layout, which Textract's protocol asks for.
    PLAIN_BLOCKS: Output(
        "Textract blocks", BLOCKS, "analysis.writers.blocks:write_blocks", is_offered=False
    ),
    # The writers of forms.json and blocks.json add what is found for it.
    "signatures": Output("Signatures", {}, needs=("signatures",)),
    "invoices": Output(
        "Invoices and receipts",
        {INVOICES_WORKBOOK: "Invoices for Excel", INVOICES_JSON: "Invoices as data"},
        "analysis.writers.invoices:write_invoices",
        needs=("barcodes",),
        options=("split",),
        takes_file=True,
    ),
    # The same records, as Textract's protocol asks for them.
    EXPENSES: Output(
        "Textract expenses",
        {"expenses.json": "Textract expenses"},
        "analysis.writers.expenses:write_expenses",
        needs=("barcodes",),
        is_offered=False,
        takes_file=True,
    ),
    "markdown": Output(
        "Markdown",
        {"document.md": "Markdown"},
        "analysis.writers.markdown:write_markdown",
        needs=("tables",),
    ),
    "chunks": Output(
        "Chunks for a search index",
        {"chunks.jsonl": "Chunks for a search index"},
        "analysis.writers.chunks:write_chunks",
        needs=("tables",),
    ),
    # This is cut from the searchable PDF: see splitting.py.
    "documents": Output(
        "Separate documents", {"documents.json": "List of documents"}, needs=("barcodes",)
    ),
}
OFFERED = {name: output.label for name, output in OUTPUTS.items() if output.is_offered}
DEFAULT_OUTPUTS = ("pdf", "text", "tables", "forms")

FILE_LABELS = {name: label for output in OUTPUTS.values() for name, label in output.files.items()}
FILE_LABELS[ENTITIES] = "Names and places"
FIXED_RESULT_NAMES = (*FILE_LABELS, "prose.txt")
DOCUMENT_FILE = re.compile(r"document-\d+\.pdf")
RESULT_NAME = re.compile(
    "|".join(map(re.escape, FIXED_RESULT_NAMES))
    + f"|{DOCUMENT_FILE.pattern}"
    + r"|table-\d+\.(html|csv)|annotations-[\w-]+\.(json|csv|conllu|xml|txt)"
)

MEDIA_TYPES = {
    ".conllu": "text/plain; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".md": "text/markdown; charset=utf-8",
    ".pdf": "application/pdf",
    ".txt": "text/plain; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xml": "text/plain; charset=utf-8",  # a browser would run scripts in XML
    ".zip": "application/zip",
}


def needs_of(names: Iterable[str]) -> set[str]:
    return {need for name in names for need in OUTPUTS[name].needs}


def document_file(number: int) -> str:
    return f"document-{number}.pdf"


def media_type(result_name: str) -> str:
    return MEDIA_TYPES.get(PurePath(result_name).suffix, "application/octet-stream")
