"""New files, held until their writers have finished with them."""

import heapq
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.conf import settings

from docflow.buckets import writers
from docflow.buckets.bucket import Bucket, Entry
from docflow.buckets.folder import FolderBucket

# A file that looks unfinished is taken as it is after this many settling times without a change.
PATIENCE = 24
PAUSE_MARGIN = 2  # a writer that has paused for so long may pause this much longer


@dataclass
class Arrival:
    entry: Entry
    changed_at: float = field(default_factory=lambda: time.monotonic())
    longest_pause: float = 0.0

    def see(self, entry: Entry) -> None:
        if entry.version != self.entry.version:
            now = time.monotonic()
            self.longest_pause = max(self.longest_pause, now - self.changed_at)
            self.entry, self.changed_at = entry, now

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self.changed_at


class Arrivals:
    """Time is this machine's own: a file's date may be the scanner's, or from years ago."""

    def __init__(self, bucket: Bucket) -> None:
        self.bucket = bucket
        self.waiting: dict[str, Arrival] = {}
        self._schedule: list[tuple[float, str]] = []  # each waiting key once

    @property
    def next_look(self) -> float:
        return self._schedule[0][0] if self._schedule else float("inf")

    def add(self, entry: Entry) -> None:
        if entry.key in self.waiting:
            self.waiting[entry.key].see(entry)
        else:
            self.waiting[entry.key] = Arrival(entry)
            self.defer(entry.key, 0)

    def due(self, most: int) -> Iterator[str]:
        """The caller must `defer` or `drop` each."""
        now = time.monotonic()
        for _ in range(most):
            if self.next_look <= now:
                yield heapq.heappop(self._schedule)[1]

    def defer(self, key: str, seconds: float) -> None:
        heapq.heappush(self._schedule, (time.monotonic() + seconds, key))

    def drop(self, key: str) -> None:
        del self.waiting[key]

    def seconds_to_wait(self, entry: Entry) -> float:
        """Given a fresh look at a waiting file: zero if it is ready."""
        arrival = self.waiting[entry.key]
        arrival.see(entry)
        if not isinstance(self.bucket, FolderBucket):
            return 0  # an object appears whole
        settle, patience = settings.WATCH_SETTLE, settings.WATCH_SETTLE * PATIENCE
        needed = max(settle, min(PAUSE_MARGIN * arrival.longest_pause, patience))
        if (left := needed - arrival.quiet_seconds) > 0:
            return min(left, settle)
        with self.bucket.open(entry.key) as file:
            if writers.is_in_use(file):
                return settle
            return (
                settle if arrival.quiet_seconds < patience and writers.looks_unfinished(file) else 0
            )
