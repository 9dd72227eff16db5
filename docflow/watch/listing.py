"""List a bucket again and again, at a pace that keeps an idle watch cheap at any size."""

import time
from collections.abc import Iterator
from itertools import islice

from django.conf import settings

from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.core.database import BATCH_ROWS
from docflow.watch import known_files
from docflow.watch.scope import Scope

SHARE_OF_A_CORE = 0.005


class Listing:
    def __init__(self, bucket: Bucket, scope: Scope) -> None:
        self.bucket, self.scope = bucket, scope
        self.next_step = 0.0
        self.rounds = 0
        self._entries: Iterator[BucketEntry] | None = None
        # Hashes of what this round and the last have listed, so only changes cost a query.
        self._listed: set[int] = set()
        self._listed_before: set[int] = set()

    def forget(self, entry: BucketEntry) -> None:
        """It vanished before it was taken, and may be back as it was, as a share can be."""
        self._listed.discard(hash(entry))
        self._listed_before.discard(hash(entry))

    def step(self) -> list[BucketEntry]:
        """List a few more files, and return those that need a job."""
        started = time.thread_time()
        entries = self._entries or self.bucket.entries(self.scope.folder)
        self._entries = None  # after an error the round starts again
        batch = list(islice(entries, BATCH_ROWS))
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
            rest = max(rest, settings.WATCH_POLL)
        self.next_step = time.monotonic() + rest
        return new
