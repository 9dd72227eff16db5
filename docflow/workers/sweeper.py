"""Set right what no worker will: flags changed by SQL, batches' statuses, and what the dead left.

Every machine runs this, and any number may do so at once.
"""

import shutil
import time
from contextlib import suppress

from django.conf import settings

from docflow import bells
from docflow.bells import Topic
from docflow.database import from_now, surviving_errors
from docflow.jobs import control, queue
from docflow.jobs.texts import batches, claims
from docflow.storage import trim_cache
from docflow.workers import shared
from docflow.workers.models import Worker
from docflow.workers.worker import scratch_folder

SWEEP_SECONDS = 1.0
SWEEPS_BETWEEN_TIDYINGS = 60
FORGOTTEN_AFTER_SECONDS = 3600


def run_sweeper() -> None:
    sweeps = 0
    while not shared.stopping.value:
        with surviving_errors("sweeping"):
            control.obey_changed_flags()
            bury_dead_workers()
            queue.reclaim_expired()
            claims.reclaim_expired()
            batches.settle()
            if sweeps % SWEEPS_BETWEEN_TIDYINGS == 0:
                _tidy()
        sweeps += 1
        time.sleep(SWEEP_SECONDS)


def bury_dead_workers() -> None:
    """On this machine a dead worker is known by its bell, without waiting for its lease to end."""
    for bell in bells.abandoned(Topic.TASKS):
        queue.reclaim_from(bell.name)
        claims.reclaim_from(bell.name)
        Worker.objects.filter(name=bell.name).delete()
        shutil.rmtree(scratch_folder(bell.name), ignore_errors=True)
        bell.unlink(missing_ok=True)


def _tidy() -> None:
    trim_cache()
    Worker.objects.filter(seen_at__lt=from_now(-FORGOTTEN_AFTER_SECONDS)).delete()
    for bell in bells.abandoned(Topic.ENDINGS) + bells.abandoned(Topic.DELIVERIES):
        bell.unlink(missing_ok=True)
    for upload in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - upload.stat().st_mtime > FORGOTTEN_AFTER_SECONDS:
                upload.unlink()
