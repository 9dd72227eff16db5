"""Put pages into the index, and take them out.

A page is added in the transaction that records it as read. So a job that is done can be found,
a crash loses nothing, and no transaction indexes more than one task's few pages.
"""

from collections.abc import Iterable

from django.db import connection

from docflow import plain
from docflow.search.models import IDS_FOR_A_JOB, Entry
from docflow.search.tokens import PREFIX, pairs, readings

BETWEEN_READINGS = f" {PREFIX}_ "  # no word's token, so no phrase runs on into the next reading


def has_pairs() -> bool:
    """FTS5 matches a phrase within its index, but InnoDB only by reading page after page."""
    return connection.vendor == "mysql"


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
    plain.insert(*sorted(entries, key=lambda each: each.id))


def remove(job_id: int) -> None:
    first = job_id * IDS_FOR_A_JOB
    Entry.objects.filter(id__gte=first, id__lt=first + IDS_FOR_A_JOB).delete()
