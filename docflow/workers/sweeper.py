"""Set right what no worker will: flags changed by SQL, batches' statuses, and what the dead left.

Every machine runs this, and any number may do so at once.
"""

import fcntl
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from docflow.core import process_state, wakeups
from docflow.core.database import OUTAGES, from_now, surviving_errors
from docflow.core.storage import trim_cache
from docflow.core.wakeups import Topic
from docflow.jobs import control, disk_space, outages, queue
from docflow.jobs.texts import batches, claims
from docflow.workers.heartbeat import BEATS_IN_A_LEASE
from docflow.workers.models import Worker
from docflow.workers.worker import scratch_folder

SWEEP_SECONDS = 1.0
FORGOTTEN_AFTER_SECONDS = 3600
BEATS_OF_GRACE = 3  # the first may only find that its connection is dead


class Contact:
    """An outage of the database ends the leases of live workers too. They get time to renew."""

    def __init__(self) -> None:
        self._unbroken_since = self._last = time.monotonic()

    def note(self) -> None:
        if time.monotonic() - self._last > SWEEP_SECONDS + settings.LEASE_SECONDS / 2:
            self._unbroken_since = time.monotonic()
        self._last = time.monotonic()

    def note_failure(self) -> None:
        """A database that answers but cannot write renews no lease either."""
        self._unbroken_since = time.monotonic()

    @property
    def is_steady(self) -> bool:
        grace = BEATS_OF_GRACE * settings.LEASE_SECONDS / BEATS_IN_A_LEASE
        return self._last - self._unbroken_since > grace


def run_sweeper() -> None:
    threading.Thread(target=_watch_storage, daemon=True).start()
    contact, next_tidying = Contact(), 0.0
    while not process_state.stopping.value:
        with surviving_errors("sweeping"):
            control.obey_changed_flags()
            bury_dead_workers()
            contact.note()
            if contact.is_steady:
                _reclaim_expired(contact)
            batches.settle()
            if time.monotonic() >= next_tidying:
                next_tidying = time.monotonic() + settings.LEASE_SECONDS
                _tidy()
        time.sleep(SWEEP_SECONDS)


def _reclaim_expired(contact: Contact) -> None:
    try:
        queue.reclaim_expired()
        claims.reclaim_expired()
    except OUTAGES:
        contact.note_failure()
        raise


def _watch_storage() -> None:
    """In a thread of its own, since a storage that is away may take minutes to say so."""
    while True:
        with suppress(OSError):
            disk_space.adjust_ballast()
        with surviving_errors("probing the storage"):
            outages.probe()
        time.sleep(SWEEP_SECONDS)


def bury_dead_workers() -> None:
    """On this machine a dead worker is known by its bell, without waiting for its lease to end."""
    for bell in wakeups.abandoned(Topic.TASKS):
        queue.reclaim_from(bell.name)
        claims.reclaim_from(bell.name)
        Worker.objects.filter(name=bell.name).delete()
        shutil.rmtree(scratch_folder(bell.name), ignore_errors=True)
        bell.unlink(missing_ok=True)


def _tidy() -> None:
    trim_cache()
    Worker.objects.filter(seen_at__lt=from_now(-FORGOTTEN_AFTER_SECONDS)).delete()
    for bell in wakeups.abandoned(Topic.ENDINGS) + wakeups.abandoned(Topic.DELIVERIES):
        bell.unlink(missing_ok=True)
    for upload in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        _remove_if_abandoned(upload)


def _remove_if_abandoned(upload: Path) -> None:
    """Whoever receives an upload locks its file just after making it."""
    with suppress(FileNotFoundError, BlockingIOError), upload.open("rb") as file:
        if time.time() - upload.stat().st_mtime > settings.LEASE_SECONDS:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            upload.unlink()
