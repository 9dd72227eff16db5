"""Put pages into the index, and take them out.

A page is added in the transaction that records it as read. So a job that is done can be found,
a crash loses nothing, and no transaction indexes more than one task's few pages.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.models import QuerySet

from docflow.core.database import chunks_by_length
from docflow.search.models import IDS_FOR_A_JOB, Entry, IndexState
from docflow.search.tokens import PREFIX, pairs, readings

VERSION = 2  # raise it when pages are to be indexed differently: older entries are then rebuilt
BETWEEN_READINGS = f" {PREFIX}_ "  # no word's token, so no phrase runs on into the next reading


def has_pairs() -> bool:
    """FTS5 matches a phrase within its index, but InnoDB only by reading page after page."""
    return connection.vendor == "mysql"


def current_format() -> str:
    """A backup that comes from the other kind of database has another."""
    return f"{VERSION}-{connection.vendor}"


def all_have_pairs() -> bool:
    """Until then a search must not ask for pairs, or it would miss the pages that lack them."""
    rebuilt = IndexState.objects.filter(format=current_format(), stale_below=0)
    return has_pairs() and rebuilt.exists()


def entry(job_id: int, client_id: int, page: int, text: str) -> Entry:
    """An unsaved entry. This is the slow part, so do it before the transaction begins."""
    runs = [[token.code for token in reading] for reading in readings(text)]
    if has_pairs():
        runs.append(sorted({pair for run in runs for pair in pairs(run)}))
    return Entry(
        id=Entry.id_for(job_id, page),
        client_id=client_id,
        tokens=f" {BETWEEN_READINGS.join(map(' '.join, runs))} ",
        text=text,
    )


def add(entries: Iterable[Entry]) -> None:
    # FTS5 starts a new segment whenever an id is lower than the one before.
    in_order = sorted(entries, key=lambda each: each.id)
    for some in chunks_by_length(in_order, lambda each: len(each.tokens) + len(each.text)):
        Entry.objects.bulk_create(some)


def of_job(job_id: int) -> QuerySet[Entry]:
    first = job_id * IDS_FOR_A_JOB
    return Entry.objects.filter(id__gte=first, id__lt=first + IDS_FOR_A_JOB)


def remove(job_id: int) -> None:
    of_job(job_id).delete()
