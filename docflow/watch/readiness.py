"""Decide when the writer of a new file has finished with it."""

import heapq
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from django.conf import settings

from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.buckets.folder import FolderBucket
from docflow.watch import open_files

# These two are multiples of DOCFLOW_WATCH_SETTLE.
UNFINISHED_FACTOR = 24  # a file that looks unfinished is ingested after this long without change
PAGE_PAUSE_FACTOR = 7  # how long a scanner that stops between pages may take for the next
PAUSE_MARGIN = 2  # a writer's next pause may be this many times its longest so far
MAX_REMEMBERED = 100


@dataclass
class PendingFile:
    entry: BucketEntry
    changed_at: float = field(default_factory=lambda: time.monotonic())
    longest_pause: float = 0.0
    sample: bytes = b""  # of its content when it was ingested

    def see(self, entry: BucketEntry) -> None:
        if entry.version != self.entry.version:
            now = time.monotonic()
            self.longest_pause = max(self.longest_pause, now - self.changed_at)
            self.entry, self.changed_at = entry, now

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self.changed_at


class PendingFiles:
    """The files that wait to be ingested. Times are local, since a file's date may be any."""

    def __init__(self, bucket: Bucket) -> None:
        self.bucket = bucket
        self.waiting: dict[str, PendingFile] = {}
        self._schedule: list[tuple[float, str]] = []  # each waiting key once
        self._just_ingested: dict[str, PendingFile] = {}  # the oldest first
        self._has_appending_writer = False  # whether a file grew after it was ingested
        self._paused_until = 0.0

    @property
    def next_due(self) -> float:
        return max(self._schedule[0][0], self._paused_until) if self._schedule else float("inf")

    def pause(self, seconds: float) -> None:
        """No file is due for so long. This replaces an earlier pause."""
        self._paused_until = time.monotonic() + seconds

    def add(self, entry: BucketEntry) -> None:
        if entry.key in self.waiting:
            self.waiting[entry.key].see(entry)
        else:
            self.waiting[entry.key] = PendingFile(entry)
            self.defer(entry.key, 0)

    def due(self, limit: int) -> Iterator[str]:
        """The caller must `defer` or `remove` each."""
        now = time.monotonic()
        for _ in range(limit):
            if self.next_due <= now:
                yield heapq.heappop(self._schedule)[1]

    def defer(self, key: str, seconds: float) -> None:
        heapq.heappush(self._schedule, (time.monotonic() + seconds, key))

    def remove(self, key: str) -> None:
        self._just_ingested.pop(key, None)
        if (pending := self.waiting.pop(key)).sample:
            self._just_ingested[key] = pending
        while len(self._just_ingested) > MAX_REMEMBERED:
            del self._just_ingested[next(iter(self._just_ingested))]

    def seconds_to_wait(self, entry: BucketEntry) -> float:
        """Given a waiting file's current entry, return how long to wait: zero if it is ready."""
        pending = self.waiting[entry.key]
        pending.see(entry)
        if not isinstance(self.bucket, FolderBucket):
            return 0  # an object appears whole
        settle, timeout = settings.WATCH_SETTLE, settings.WATCH_SETTLE * UNFINISHED_FACTOR
        if (left := self._quiet_needed(pending) - pending.quiet_seconds) > 0:
            return min(left, settle)
        with self.bucket.open(entry.key) as file:
            is_cut_short = pending.quiet_seconds < timeout and open_files.looks_unfinished(file)
            if is_cut_short or open_files.is_in_use(file):
                return settle
            if not self._has_appending_writer and self._has_grown(pending, file):
                self._has_appending_writer = True
                return settle
            pending.sample = open_files.sample(file)
        return 0

    def _quiet_needed(self, pending: PendingFile) -> float:
        settle = settings.WATCH_SETTLE
        is_slow = self._has_appending_writer or pending.longest_pause > settle
        learnt = min(PAUSE_MARGIN * pending.longest_pause, settle * UNFINISHED_FACTOR)
        return max(learnt, settle * PAGE_PAUSE_FACTOR if is_slow else settle)

    def _has_grown(self, pending: PendingFile, file: IO[bytes]) -> bool:
        """Whether pages were appended to a file just ingested. It may be a new scan instead."""
        before = self._just_ingested.get(pending.entry.key)
        return (
            before is not None
            and before.quiet_seconds < settings.WATCH_SETTLE * UNFINISHED_FACTOR
            and before.entry.size < pending.entry.size
            and open_files.holds(file, before.sample)
        )
