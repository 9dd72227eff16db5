"""One page of a job as the viewer shows it: its picture, and what was found where."""

import string
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.http import HttpRequest

from analysis import AnalysedPage
from analysis.documents import is_separator
from analysis.forms import Field
from analysis.tables import Cell, Table
from analysis.text.words import WordKey, word_key
from docflow.core.errors import LostFile
from docflow.dashboard import pages
from docflow.dashboard.find import Find
from docflow.jobs import originals, subdocuments
from docflow.jobs.models import Job
from docflow.pipeline.steps import decode_page
from ocr import Word
from ocr.page import Barcode

MIN_CONFIDENCE = 0.8  # a word below this confidence is marked as unsure


class ShownWord(NamedTuple):
    key: int  # ties its box to its text
    word: Word
    marks: str  # CSS classes
    match: int | None  # the number of the match that it is part of, from 0


class ShownBarcode(NamedTuple):
    key: int
    code: Barcode
    match: int | None


class TextSpan(NamedTuple):
    """Part of the text of a cell or a field."""

    text: str
    marks: str


class PageView(NamedTuple):
    analysed: AnalysedPage
    lines: list[list[ShownWord]]
    tables: list[tuple[Table, list[list[tuple[Cell, list[TextSpan]]]]]]
    fields: list[tuple[Field, list[TextSpan], list[TextSpan]]]  # with its key and its value
    barcodes: list[ShownBarcode]
    unsure_count: int
    match_count: int
    best_match: int

    @property
    def is_separator(self) -> bool:
        return is_separator(self.analysed.page)


def context(request: HttpRequest, job: Job) -> dict[str, Any]:
    """What parts/viewer.html shows: the page asked for, or else the one that matches best."""
    find = Find(job.pk, request.GET.get("q", ""), is_exact="exact" in request.GET)
    shown = min(pages.number(request, "page") or find.best_page or 1, job.pages or 1)
    found: dict[str, Any] = {
        "number": shown,
        "find": find,
        "min_confidence": MIN_CONFIDENCE,
        "previous_match_page": find.page_before(shown),
        "next_match_page": find.page_after(shown),
        "subdocument": subdocuments.holding([(job.pk, shown)]).get((job.pk, shown)),
        "unread": job.stored_pages.filter(number=shown, key="").first(),
    }
    try:
        with originals.reporting_loss():
            found["page_view"] = page_view(job, shown, find)
    except LostFile as error:
        found["loss"] = error.strerror
    except OSError:  # the rest of the page is needed most when the storage is down
        found["is_unreachable"] = True
    return found


def stored_page(job: Job, number: int) -> AnalysedPage | None:
    stored = job.stored_pages.filter(number=number).exclude(key="").first()
    if not stored:
        return None
    with default_storage.open(stored.key) as file:
        return decode_page(file.read())


def page_view(job: Job, number: int, find: Find) -> PageView | None:
    if not (analysed := stored_page(job, number)):
        return None
    page = analysed.page
    matches, best = find.on_page(analysed)
    match_of = {key: index for index, keys in enumerate(matches) for key in keys}
    words = page.words
    hits = {word_key(words[key]) for key in match_of if key < len(words)}
    shown = (
        ShownWord(key, word, _marks(word, hits), match_of.get(key))
        for key, word in enumerate(words)
    )
    return PageView(
        analysed,
        [[next(shown) for _ in line.words] for line in page.lines],
        [(table, _rows(table, hits)) for table in analysed.tables],
        [
            (
                field,
                _spans(field.key, field.key_words, hits),
                _spans(field.value, field.value_words, hits),
            )
            for field in analysed.fields
        ],
        [
            ShownBarcode(key, code, match_of.get(key))
            for key, code in enumerate(page.barcodes, len(words))
        ],
        sum(word.confidence < MIN_CONFIDENCE for word in words),
        len(matches),
        best,
    )


def _marks(word: Word, hits: set[WordKey]) -> str:
    applies = {"unsure": word.confidence < MIN_CONFIDENCE, "hit": word_key(word) in hits}
    return " ".join(name for name in applies if applies[name])


def _spans(text: str, words: list[Word], hits: set[WordKey]) -> list[TextSpan]:
    """The text, cut at the words that it was made from."""
    spans, rest = [], text
    for word in words:
        # A key loses its colon, for example.
        spelling = word.text if word.text in rest else word.text.strip(string.punctuation)
        if spelling and spelling in rest:
            before, _, rest = rest.partition(spelling)
            spans += [TextSpan(before, ""), TextSpan(spelling, _marks(word, hits))]
        elif spelling and word.confidence < MIN_CONFIDENCE:
            return [TextSpan(text, "unsure")]  # the word was rewritten, so mark the whole text
    return [span for span in [*spans, TextSpan(rest, "")] if span.text]


def _rows(table: Table, hits: set[WordKey]) -> list[list[tuple[Cell, list[TextSpan]]]]:
    rows: list[list[tuple[Cell, list[TextSpan]]]] = [[] for _ in range(table.rows)]
    for cell in table.cells:
        rows[cell.row].append((cell, _spans(cell.text, cell.words, hits)))
    return rows
