"""Reclaim expired leases, apply stop flags set by SQL, update batches and delete stale files.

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
from docflow.workers.heartbeat import HEARTBEATS_PER_LEASE
from docflow.workers.models import Worker
from docflow.workers.worker import scratch_folder

SWEEP_SECONDS = 1.0
FORGOTTEN_AFTER_SECONDS = 3600
GRACE_HEARTBEATS = 3  # the first may only find that its connection is dead


class DatabaseContact:
    """Live workers' leases expire during a database outage, so they get time to renew them."""

    def __init__(self) -> None:
        self._unbroken_since = self._last = time.monotonic()

    def note(self) -> None:
        if time.monotonic() - self._last > SWEEP_SECONDS + settings.LEASE_SECONDS / 2:
            self._unbroken_since = time.monotonic()
        self._last = time.monotonic()

    def reclaim_expired(self) -> None:
        try:
            queue.reclaim_expired()
            claims.reclaim_expired()
        except OUTAGES:  # a database that answers but cannot write renews no lease either
            self._unbroken_since = time.monotonic()
            raise

    @property
    def is_steady(self) -> bool:
        grace = GRACE_HEARTBEATS * settings.LEASE_SECONDS / HEARTBEATS_PER_LEASE
        return self._last - self._unbroken_since > grace


def run_sweeper() -> None:
    threading.Thread(target=_probe_storage, daemon=True).start()
    contact, next_clean_up = DatabaseContact(), 0.0
    while not process_state.stopping.value:
        with surviving_errors("sweeping"):
            control.obey_changed_flags()
            reclaim_from_dead_workers()
            contact.note()
            if contact.is_steady:
                contact.reclaim_expired()
            batches.settle()
            if time.monotonic() >= next_clean_up:
                next_clean_up = time.monotonic() + settings.LEASE_SECONDS
                _clean_up()
        time.sleep(SWEEP_SECONDS)


def _probe_storage() -> None:
    """Runs in its own thread, since an unreachable storage may take minutes to time out."""
    while True:
        with suppress(OSError):
            disk_space.adjust_ballast()
        with surviving_errors("probing the storage"):
            outages.probe()
        time.sleep(SWEEP_SECONDS)


def reclaim_from_dead_workers() -> None:
    """Reclaim at once from this machine's dead workers, whose wake-up pipes have no reader."""
    for pipe in wakeups.abandoned(Topic.TASKS):
        queue.reclaim_from(pipe.name)
        claims.reclaim_from(pipe.name)
        Worker.objects.filter(name=pipe.name).delete()
        shutil.rmtree(scratch_folder(pipe.name), ignore_errors=True)
        pipe.unlink(missing_ok=True)


def _clean_up() -> None:
    trim_cache()
    Worker.objects.filter(seen_at__lt=from_now(-FORGOTTEN_AFTER_SECONDS)).delete()
    for pipe in wakeups.abandoned(Topic.ENDINGS) + wakeups.abandoned(Topic.DELIVERIES):
        pipe.unlink(missing_ok=True)
    for upload in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        _remove_if_abandoned(upload)


def _remove_if_abandoned(upload: Path) -> None:
    """Whoever receives an upload locks its file just after making it."""
    with suppress(FileNotFoundError, BlockingIOError), upload.open("rb") as file:
        if time.time() - upload.stat().st_mtime > settings.LEASE_SECONDS:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            upload.unlink()
