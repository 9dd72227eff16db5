"""One page of a job as the viewer shows it: its picture, and what was found where."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.http import HttpRequest

from analysis import AnalysedPage
from analysis.tables.model import Cell, Table
from docflow.dashboard import pages
from docflow.jobs.models import Job
from docflow.pipeline.steps import decode_page
from docflow.search import terms
from ocr import DocumentError, Page, Word

SURE = 0.8  # a word below this confidence is marked as unsure


class ShownWord(NamedTuple):
    key: int  # ties its box to its text
    word: Word
    marks: str  # CSS classes


class Sheet(NamedTuple):
    analysed: AnalysedPage
    lines: list[list[ShownWord]]
    tables: list[tuple[Table, list[list[Cell]]]]
    unsure_count: int


def context(request: HttpRequest, job: Job) -> dict[str, Any]:
    """What parts/viewer.html shows."""
    shown = min(pages.number(request, "page") or 1, job.pages or 1)
    query = request.GET.get("q", "")
    found: dict[str, Any] = {"number": shown, "query": query}
    try:
        found["sheet"] = sheet(job, shown, query)
    except OSError:  # the rest of the page is needed most when the storage is down
        found["is_unreachable"] = True
    return found | {"unread": job.stored_pages.filter(number=shown, key="").first()}


def stored_page(job: Job, number: int) -> AnalysedPage | None:
    stored = job.stored_pages.filter(number=number).exclude(key="").first()
    if not stored:
        return None
    with default_storage.open(stored.key) as file:
        return decode_page(file.read())


def sheet(job: Job, number: int, query: str) -> Sheet | None:
    if not (analysed := stored_page(job, number)):
        return None
    page = analysed.page
    shown = (
        ShownWord(key, word, _marks(word, is_hit))
        for key, (word, is_hit) in enumerate(zip(page.words, _hits(page, query), strict=True))
    )
    return Sheet(
        analysed,
        [[next(shown) for _ in line.words] for line in page.lines],
        [(table, _rows(table)) for table in analysed.tables],
        sum(word.confidence < SURE for word in page.words),
    )


def _marks(word: Word, is_hit: bool) -> str:
    return " ".join(["unsure"] * (word.confidence < SURE) + ["hit"] * is_hit)


def _hits(page: Page, query: str) -> Iterator[bool]:
    """For each word, whether the query matches some of it."""
    try:
        spans = terms.spans(page.text, terms.parse(query)) if query else []
    except DocumentError:  # too long to have come from a search
        spans = []
    matched = {position for start, end in spans for position in range(start, end)}
    start = 0
    for word in page.words:
        yield not matched.isdisjoint(range(start, start + len(word.text)))
        start += len(word.text) + 1  # a space or a line break follows each


def _rows(table: Table) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[] for _ in range(table.rows)]
    for cell in table.cells:
        rows[cell.row].append(cell)
    return rows
