"""Lease texts to built-in and external workers, and store their results.

What runs once for each text is plain SQL: the ORM would take longer than the database.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from docflow.core import database
from docflow.core.database import chunks, from_now_in_sql, placeholders, transactional
from docflow.core.errors import Conflict
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.jobs import leases
from docflow.jobs.models import Text, TextQueue
from docflow.jobs.texts.packing import TooLarge, name_digest, pack, unpack

State = Text.State

TABLE = Text._meta.db_table
# Every column of the index, or MySQL reads all the waiting texts to find the first.
CLAIM_ORDER = "ORDER BY queue_id, state, `rank`, id"
MAX_TEXTS = 1000  # in one claim
MAX_CHARACTERS = 8_000_000  # likewise, unless one text alone has more
OUTSIDE = "outside"  # the holder of every lease taken over HTTP, where workers have no names
ASKED_AT_PRECISION_SECONDS = 10  # seconds
WORKER_LOST = "Its worker died or went silent."

_last_noted: dict[str, float] = {}


class Claimed(NamedTuple):
    pk: int
    fence: int
    name: str
    input: str


class TextOutcome(NamedTuple):
    output: str
    is_error: bool = False


def waiting_queues(modules: Collection[str]) -> list[tuple[TextQueue, int]]:
    """The queues with a text waiting, each with that text's rank. No modules means all."""
    first = f"SELECT `rank` FROM {TABLE} WHERE queue_id = q.id AND state = %s {CLAIM_ORDER}"
    queues = database.execute(
        f"SELECT id, namespace, module, problem, ({first} LIMIT 1)"
        f" FROM {TextQueue._meta.db_table} q",
        State.WAITING.value,
    )
    return [
        (TextQueue(pk, namespace, module, problem=problem), rank)
        for pk, namespace, module, problem, rank in queues
        if rank is not None and (not modules or module in modules)
    ]


@transactional
def claim(
    queue: TextQueue, holder: str, seconds: int, count: int, characters: float = MAX_CHARACTERS
) -> list[Claimed]:
    """Lease the queue's first texts, as many as fit both limits but at least one."""
    # After a large batch MySQL's statistics are stale, and it would read and lock every text.
    index = "FORCE INDEX (text_claim_order)" if connection.vendor == "mysql" else ""
    candidates = database.execute(
        f"SELECT id, size, is_suspect FROM {TABLE} {index} WHERE queue_id = %s AND state = %s"
        f" {CLAIM_ORDER} LIMIT %s {_locking_clause()}",
        *(queue.pk, State.WAITING.value, min(count, MAX_TEXTS)),
    )
    if not (ids := _first_that_fit(candidates, min(characters, MAX_CHARACTERS))):
        return []
    database.execute(
        f"UPDATE {TABLE} SET state = %s, holder = %s, fence = fence + 1, attempts = attempts + 1,"
        f" claimed_at = {from_now_in_sql()}, lease_ends_at = {from_now_in_sql(seconds)}"
        f" WHERE id IN ({placeholders(ids)})",
        *(State.RUNNING.value, holder, *ids),
    )
    select = f"SELECT id, fence, name, input FROM {TABLE} WHERE id IN ({placeholders(ids)})"
    found = database.execute(select, *ids)
    rows = {pk: Claimed(pk, fence, name, unpack(text)) for pk, fence, name, text in found}
    return [rows[pk] for pk in ids]


def claim_from_outside(queue: TextQueue, count: int) -> list[Claimed]:
    """Lease texts for the whole task timeout, since an external worker sends no heartbeat."""
    if (
        time.monotonic()
        >= _last_noted.get(queue.pk, -ASKED_AT_PRECISION_SECONDS) + ASKED_AT_PRECISION_SECONDS
    ):
        if not TextQueue.objects.filter(pk=queue.pk).update(asked_at=Now()):
            return []
        _last_noted[queue.pk] = time.monotonic()
    return claim(queue, OUTSIDE, settings.TASK_TIMEOUT, count)


def store_from_outside(queue: TextQueue, name: str, outcome: TextOutcome) -> None:
    """The last write wins, however late: an outside worker cannot say which claim was its own."""
    digest = name_digest(queue, name)
    with connection.cursor() as cursor:
        cursor.execute(
            f"{_finishing_sql()} WHERE digest = %s AND fence > 0 AND state <> %s",
            [*_columns(outcome), digest, State.HELD.value],
        )
        if cursor.rowcount:
            return
    # A stopped text stays stopped. Its worker gets no error, which could make it exit.
    if not Text.objects.values_list("fence", flat=True).get(digest=digest):
        raise Conflict("never_claimed", f"No worker has claimed {name}, so it can have no result.")


def may_be_late_result(queue: TextQueue, name: str, result: str) -> bool:
    """Whether an external worker may still send a result, or this one is stored already."""
    claimed = Text.objects.filter(fence__gt=0, queue__asked_at__isnull=False)
    match claimed.filter(digest=name_digest(queue, name)).values_list("state", "output").first():
        case (State.DONE, output):
            return unpack(output) == result
        case (State.FAILED, output):
            return unpack(output).startswith(WORKER_LOST)
        case found:
            return found is not None


def finish(outcomes: Iterable[tuple[Claimed, TextOutcome]]) -> None:
    """Store a built-in worker's outcomes, for the texts whose lease it still holds."""
    rows = []
    for text, outcome in outcomes:
        try:
            columns = _columns(outcome)
        except TooLarge as error:
            columns = _columns(TextOutcome(f"The result is too large. {error}", is_error=True))
        rows.append([*columns, text.pk, text.fence, State.RUNNING.value])
    _write_outcomes(rows)


def held(texts: Sequence[Claimed], holder: str) -> QuerySet[Text]:
    """Those of the texts that the worker still holds. It has one batch at a time."""
    return Text.objects.filter(pk__in=[text.pk for text in texts], holder=holder)


@transactional
def hand_back(texts: QuerySet[Text], **changes: object) -> None:
    leases.hand_back(texts, State.WAITING, **changes)
    notify_on_commit(Topic.TASKS)


@transactional
def fail(texts: QuerySet[Text], reason: str) -> None:
    """Count a failed attempt at these running texts, and try again those that have one left."""
    error = pack(f"{reason} It was tried {settings.ATTEMPTS} time(s).")
    spent = texts.filter(attempts__gte=settings.ATTEMPTS)
    leases.release(spent, State.FAILED, output=error, ended_at=Now())
    # A text runs alone on its last attempt, so that another text cannot make it fail.
    leases.release(texts.filter(attempts=settings.ATTEMPTS - 1), is_suspect=True)
    leases.release(texts)
    notify_on_commit(Topic.TASKS)


def reclaim_expired() -> None:
    _reclaim(leases.expired(Text.objects.all()))


def reclaim_from(dead_worker: str) -> None:
    _reclaim(leases.running(Text.objects.filter(holder=dead_worker)))


def _locking_clause() -> str:
    """Workers pass over the rows that others are claiming. SQLite has only one writer anyway."""
    features = connection.features
    if not features.has_select_for_update:
        return ""
    return connection.ops.for_update_sql(skip_locked=features.has_select_for_update_skip_locked)


def _reclaim(lost: QuerySet[Text]) -> None:
    """Updated by key, since locking along the lease's index deadlocks with workers on MySQL."""
    for ids in chunks(list(lost.values_list("pk", flat=True))):
        fail(lost.filter(pk__in=ids), WORKER_LOST)


def _first_that_fit(
    candidates: Iterable[tuple[int, int, bool]], characters_left: float
) -> list[int]:
    ids: list[int] = []
    for pk, size, is_suspect in candidates:
        characters_left -= size
        if ids and (is_suspect or characters_left < 0):
            break
        ids.append(pk)
        if is_suspect:
            break
    return ids


@transactional
def _write_outcomes(rows: list[list]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(f"{_finishing_sql()} WHERE id = %s AND fence = %s AND state = %s", rows)


def _finishing_sql() -> str:
    return (
        f"UPDATE {TABLE} SET state = %s, output = %s, ended_at = {from_now_in_sql()},"
        " holder = '', claimed_at = NULL, lease_ends_at = NULL"
    )


def _columns(outcome: TextOutcome) -> tuple[str, bytes]:
    return (State.FAILED if outcome.is_error else State.DONE).value, pack(outcome.output)
