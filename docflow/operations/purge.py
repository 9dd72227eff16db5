"""Purge the remnants of deleted jobs, which no query returns but which are still on a disk."""

import shutil
import sqlite3
import time

from django.conf import settings
from django.db import connection

from docflow.core import database
from docflow.jobs.models import Job

INDEX_ERASES_ITSELF = sqlite3.sqlite_version_info >= (3, 42)  # with FTS5's secure-delete
PAGES_IN_A_STEP = 200  # of the index, 4 kB each; other writers wait for one step at most
SHARE_OF_THE_TIME = 0.02  # a large index takes long to rewrite, so that is done less often
ABANDONED_AFTER_SECONDS = 24 * 3600


def empty_sqlite_log() -> None:
    """SQLite's write-ahead log keeps copies of deleted rows until it is overwritten."""
    if connection.vendor == "sqlite":
        database.execute("PRAGMA busy_timeout = 0")  # writers would wait for as long as this did
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()


class IndexPurge:
    """An older SQLite keeps deleted pages' words, in order, until its index is merged into one."""

    def __init__(self) -> None:
        self._next_purge = 0.0

    def run_if_due(self) -> None:
        start = time.monotonic()
        if connection.vendor != "sqlite" or INDEX_ERASES_ITSELF or start < self._next_purge:
            return
        # The file's header remembers how many jobs had been deleted at the last purge.
        if (deleted := _jobs_ever_deleted()) != database.scalar("PRAGMA user_version"):
            _merge_index()
            database.execute(f"PRAGMA user_version = {deleted:d}")
            self._next_purge = start + (time.monotonic() - start) / SHARE_OF_THE_TIME


def remove_abandoned_run_folders() -> None:
    """Each new container has a new host name, and so leaves its scratch files and cache behind."""
    # Another host may have removed it while this one was suspended.
    settings.FILE_UPLOAD_TEMP_DIR.mkdir(parents=True, exist_ok=True)
    settings.RUN_DIR.touch()
    now = settings.RUN_DIR.stat().st_mtime  # by the clock of the disk that the machines share
    for folder in settings.RUN_DIR.parent.iterdir():
        if now - folder.stat().st_mtime > ABANDONED_AFTER_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _jobs_ever_deleted() -> int:
    table = Job._meta.db_table
    made = f"SELECT seq FROM sqlite_sequence WHERE name = '{table}'"
    return database.scalar(f"SELECT COALESCE(({made}), 0) - (SELECT COUNT(*) FROM {table})")


def _merge_index() -> None:
    """FTS5's `optimize` in steps. A negative size starts it, and a step with no change ends it."""
    _command_index("usermerge", 2)  # or a few new pages could make a step idle before the end
    pages = -PAGES_IN_A_STEP
    while True:
        with database.throttled(1):
            changes = database.scalar("SELECT total_changes()")
            _command_index("merge", pages)
            # The command itself counts as one change.
            if database.scalar("SELECT total_changes()") - changes < 2:
                return
        pages = PAGES_IN_A_STEP


def _command_index(command: str, number: int) -> None:
    database.execute(
        f"INSERT INTO search_tokens (search_tokens, rank) VALUES ('{command}', {number})"
    )
