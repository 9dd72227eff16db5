"""Put pages into the index, and take them out.

A page is added in the transaction that records it as read. So a job that is done can be found,
a crash loses nothing, and no transaction indexes more than one task's few pages.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.models import QuerySet

from docflow.core.database import chunks_by_length
from docflow.search.models import IDS_PER_JOB, Entry, IndexState
from docflow.search.tokens import PREFIX, bigrams, token_streams

VERSION = 2  # raise it when pages are to be indexed differently: older entries are then rebuilt
STREAM_SEPARATOR = f" {PREFIX}_ "  # no word has this token, so no phrase spans two streams


def has_bigrams() -> bool:
    """InnoDB needs them to find a phrase without reading every page. FTS5 stores positions."""
    return connection.vendor == "mysql"


def current_format() -> str:
    """It includes the vendor, so a backup from the other kind of database is reindexed."""
    return f"{VERSION}-{connection.vendor}"


def all_have_bigrams() -> bool:
    """Until then a search must not use bigrams, or it would miss the pages that lack them."""
    rebuilt = IndexState.objects.filter(format=current_format(), stale_below=0)
    return has_bigrams() and rebuilt.exists()


def entry(job_id: int, client_id: int, page: int, text: str) -> Entry:
    """An unsaved entry. This is the slow part, so do it before the transaction begins."""
    streams = [[token.code for token in stream] for stream in token_streams(text)]
    if has_bigrams():
        streams.append(sorted({bigram for stream in streams for bigram in bigrams(stream)}))
    return Entry(
        id=Entry.id_for(job_id, page),
        client_id=client_id,
        tokens=f" {STREAM_SEPARATOR.join(map(' '.join, streams))} ",
        text=text,
    )


def add(entries: Iterable[Entry]) -> None:
    # FTS5 starts a new segment whenever an id is lower than the one before.
    in_order = sorted(entries, key=lambda each: each.id)
    for some in chunks_by_length(in_order, lambda each: len(each.tokens) + len(each.text)):
        Entry.objects.bulk_create(some)


def of_job(job_id: int) -> QuerySet[Entry]:
    first = job_id * IDS_PER_JOB
    return Entry.objects.filter(id__gte=first, id__lt=first + IDS_PER_JOB)


def remove(job_id: int) -> None:
    of_job(job_id).delete()
