"""Hold a request until its job ends, at no cost to other requests.

A waiting thread sleeps without a database connection. One thread in each web process polls all the
awaited jobs in a single query.
"""

import threading

from django.db import connection

from docflow.core.database import surviving_errors
from docflow.core.wakeups import Listener, Topic
from docflow.jobs.models import Job

MAX_WAIT_SECONDS = 60
MAX_WAITERS = 500  # in one process; the web server has more threads than this
POLL_SECONDS = 0.25  # for jobs that end on other machines, which cannot notify

_awaited: dict[threading.Event, int] = {}
_lock = threading.Lock()
_poller: threading.Thread | None = None


def wait_for_end(job_id: int, seconds: float) -> None:
    """Return once the job is no longer queued or running, or the time is up."""
    ended = threading.Event()
    if seconds <= 0 or not _register(ended, job_id):
        return
    try:
        # Checked after registering, so that a job that ends in between is not missed.
        if _still_active({job_id}):
            connection.close()
            ended.wait(min(seconds, MAX_WAIT_SECONDS))
    finally:
        with _lock:
            del _awaited[ended]


def _register(ended: threading.Event, job_id: int) -> bool:
    global _poller
    with _lock:
        if len(_awaited) >= MAX_WAITERS:
            return False
        if _poller is None:
            _poller = threading.Thread(target=_poll, args=[Listener(Topic.ENDINGS)], daemon=True)
            _poller.start()
        _awaited[ended] = job_id
        return True


def _poll(wakeups: Listener) -> None:
    while True:
        wakeups.wait(POLL_SECONDS)
        with _lock:
            awaited = dict(_awaited)
        if not awaited:
            continue
        with surviving_errors("watching for jobs to end"):
            active = _still_active(set(awaited.values()))
            for ended, job_id in awaited.items():
                if job_id not in active:
                    ended.set()


def _still_active(job_ids: set[int]) -> set[int]:
    jobs = Job.objects.filter(pk__in=job_ids).values_list("pk", "status")
    return {pk for pk, status in jobs if status in Job.ACTIVE}
