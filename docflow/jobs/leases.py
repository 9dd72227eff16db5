"""Claim rows for a while, so that a live worker keeps them and a dead one loses them.

Every claim raises the row's fence, and every later write is conditional on that number, so a
worker that wakes after losing its lease changes nothing. Times are the database's.
"""

from typing import TypeVar

from django.conf import settings
from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from docflow.database import from_now, transactional
from docflow.jobs.models import Leased

Row = TypeVar("Row", bound=Leased)
State = Leased.State


@transactional
def claim(queue: QuerySet[Row], holder: str, limit: int = 1) -> list[Row]:
    """Lease the first waiting rows of an ordered queue, and count an attempt for each."""
    # SQLite ignores the row locks, but there a transaction is the only writer.
    waiting = queue.filter(state=State.WAITING).select_for_update(
        skip_locked=connection.features.has_select_for_update_skip_locked
    )
    rows = list(waiting[:limit])
    queue.model._default_manager.filter(pk__in=[row.pk for row in rows]).update(
        state=State.RUNNING,
        holder=holder,
        fence=F("fence") + 1,
        attempts=F("attempts") + 1,
        claimed_at=Now(),
        lease_ends_at=from_now(settings.LEASE_SECONDS),
    )
    for row in rows:
        row.state, row.holder = State.RUNNING, holder
        row.fence += 1
        row.attempts += 1
    return rows


def held(row: Row) -> QuerySet[Row]:
    """The row while this claim of it stands, and nothing once the claim is lost."""
    return type(row)._default_manager.filter(pk=row.pk, state=State.RUNNING, fence=row.fence)


def renew(row: Leased) -> None:
    held(row).update(lease_ends_at=from_now(settings.LEASE_SECONDS))


def release(row: Leased, state: str = State.WAITING, **changes: object) -> None:
    held(row).update(state=state, holder="", claimed_at=None, lease_ends_at=None, **changes)


def running(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Found through the lease's index, however many are waiting."""
    return rows.filter(lease_ends_at__isnull=False)


def expired(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.filter(lease_ends_at__lt=Now())
