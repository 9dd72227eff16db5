"""Leases on rows, which a live worker renews and a dead one loses.

Every claim increments the row's fencing token, `fence`, and every later write is conditional on it.
So a worker that resumes after losing its lease changes nothing. Times are the database's.
"""

from datetime import UTC, datetime
from typing import TypeVar

from django.conf import settings
from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from docflow.core.database import from_now, transactional
from docflow.jobs.models import Leased

Row = TypeVar("Row", bound=Leased)
State = Leased.State

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


@transactional
def claim_first(rows: QuerySet[Row], holder: str) -> Row | None:
    """Lease the first of these waiting rows."""
    can_skip = connection.features.has_select_for_update_skip_locked
    if row := rows.select_for_update(skip_locked=can_skip).first():
        row.state, row.holder = State.RUNNING, holder
        row.fence += 1
        row.attempts += 1
        row.claimed_at, row.lease_ends_at = Now(), from_now(settings.LEASE_SECONDS)
        row.save(
            update_fields=["state", "holder", "fence", "attempts", "claimed_at", "lease_ends_at"]
        )
    return row


def held(row: Row) -> QuerySet[Row]:
    """Matches the row while this claim holds it, and nothing once the lease is lost."""
    return type(row)._default_manager.filter(pk=row.pk, state=State.RUNNING, fence=row.fence)


def renew(rows: QuerySet[Row]) -> None:
    rows.update(lease_ends_at=from_now(settings.LEASE_SECONDS))


def release(rows: QuerySet[Row], state: str = State.WAITING, **changes: object) -> int:
    return rows.update(state=state, holder="", claimed_at=None, lease_ends_at=None, **changes)


def hand_back(rows: QuerySet[Row], state: str = State.WAITING, **changes: object) -> None:
    """Release the rows without counting the attempt."""
    release(rows, state, attempts=F("attempts") - 1, **changes)


def running(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Filter to leased rows, by the lease's index, so that waiting rows are not scanned."""
    return rows.filter(lease_ends_at__gt=LONG_AGO)  # SQLite would scan for IS NOT NULL


def expired(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.filter(lease_ends_at__lt=Now())
