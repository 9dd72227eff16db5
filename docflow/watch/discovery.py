"""Find new files: by the operating system's notifications, and by listing the bucket.

Listing finds whatever the notifications miss. It is paced, so an idle watch is cheap at any size.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from itertools import islice
from threading import Event

from django.conf import settings

from docflow.buckets import keys
from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.buckets.folder import FolderBucket
from docflow.core.database import BATCH_ROWS
from docflow.pipeline.folders import Skipped
from docflow.watch import known_files
from docflow.watch.scope import Scope

logger = logging.getLogger(__name__)

SHARE_OF_A_CORE = 0.005
STEP_MILLISECONDS = 200


class Listing:
    def __init__(self, bucket: Bucket, scope: Scope) -> None:
        self.bucket, self.scope = bucket, scope
        self.next_step = 0.0
        self.rounds = 0
        self.skipped = ""  # the files that the last round found and the watch does not take
        self._skipped = Skipped()
        self._entries: Iterator[BucketEntry] | None = None
        # Hashes of what this round and the last have listed, so only changes cost a query.
        self._listed: set[int] = set()
        self._listed_before: set[int] = set()

    def forget(self, entry: BucketEntry) -> None:
        """Report the file again if it returns unchanged, as it does when a share is remounted."""
        self._listed.discard(hash(entry))
        self._listed_before.discard(hash(entry))

    def step(self) -> list[BucketEntry]:
        """List a few more files, and return those that need a job."""
        started = time.thread_time()
        if not self._entries:
            self._skipped = Skipped()
        entries = self._entries or self.bucket.entries(self.scope.folder)
        self._entries = None  # after an error the round starts again
        batch = list(islice(entries, BATCH_ROWS))
        for entry in batch:
            if reason := self.scope.why_skipped(entry.key):
                self._skipped.add(keys.readable(entry.key), reason)
        changed = [
            entry
            for entry in batch
            if hash(entry) not in self._listed_before and self.scope.covers(entry.key)
        ]
        new = known_files.unknown(self.bucket, changed) if changed else []
        self._listed.update(map(hash, batch))
        rest = (time.thread_time() - started) / SHARE_OF_A_CORE if self.rounds and not new else 0
        if len(batch) == BATCH_ROWS:
            self._entries = entries
        else:
            self._listed_before, self._listed = self._listed, set()
            self.rounds += 1
            self.skipped = "\n".join(self._skipped.lines())
            rest = max(rest, settings.WATCH_POLL)
        self.next_step = time.monotonic() + rest
        return new


def report_changes(bucket: FolderBucket, report: Callable[[str], None], stop: Event) -> None:
    """Call `report` with the key of each file that is written, moved or deleted, until stopped."""
    from watchfiles import watch

    last_fault = None
    while not stop.is_set():
        try:
            for changes in watch(
                bucket.root,
                watch_filter=None,
                step=STEP_MILLISECONDS,
                debounce=STEP_MILLISECONDS,
                stop_event=stop,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                for path in sorted({path for _, path in changes}):
                    report(keys.from_path(os.path.relpath(path, bucket.root)))
        except (OSError, RuntimeError) as error:  # too many folders, or a name that is not UTF-8
            if type(error) is not last_fault:
                logger.info("Bucket %s: only listing will find some files: %s", bucket.name, error)
            last_fault = type(error)
            stop.wait(settings.RETRY_INTERVAL if isinstance(error, OSError) else 1)
