"""Periodic work that may be slow. Every machine does it, and any number may do so at once."""

import itertools
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from docflow.core.database import surviving_errors
from docflow.jobs import orphans
from docflow.operations import counters, digest, purge, reindexing, retention

ROUNDS_IN_A_LEASE = 2


def start() -> None:
    """Start threads, so that neither a slow mail server nor a long erasure delays the rest."""
    rounds = itertools.count()
    mailing = {"mailing the digest": digest.send_if_due}
    cleaning = {
        "merging counters": counters.merge,
        "forgetting old failures": digest.forget_old_failures,
        "erasing jobs": lambda: retention.erase_due(next(rounds)),
        "removing orphan files": orphans.clear_due,
        "emptying SQLite's log": purge.empty_sqlite_log,
        "removing other hosts' scratch files": purge.remove_abandoned_run_folders,
    }
    purging = {"purging the search index": purge.IndexPurge().run_if_due}
    for routines in (mailing, cleaning, purging):
        threading.Thread(target=_repeat, args=[routines], daemon=True).start()
    indexing = {"rebuilding the search index": reindexing.rebuild_stale_entries}
    threading.Thread(target=_repeat, args=[indexing, True], daemon=True).start()


def _repeat(routines: dict[str, Callable[[], None]], at_once: bool = False) -> None:
    pause = settings.LEASE_SECONDS / ROUNDS_IN_A_LEASE
    time.sleep(0 if at_once else pause)
    while True:
        for activity, routine in routines.items():
            with surviving_errors(activity):
                routine()
        connection.close()
        time.sleep(pause)
