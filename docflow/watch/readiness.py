"""New files, held until their writers have finished with them."""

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
TIMEOUT = 24  # a file that looks unfinished is taken as it is after so long without a change
PAGE_PAUSE = 7  # how long a scanner that stops between pages may take for the next
PAUSE_MARGIN = 2  # a writer's next pause may be this many times its longest so far
MAX_REMEMBERED = 100


@dataclass
class Arrival:
    entry: BucketEntry
    changed_at: float = field(default_factory=lambda: time.monotonic())
    longest_pause: float = 0.0
    sample: bytes = b""  # of its content when it was taken

    def see(self, entry: BucketEntry) -> None:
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
        self._just_taken: dict[str, Arrival] = {}  # the oldest first
        self._gets_pages = False  # whether a file here has grown by a page after it was taken
        self._paused_until = 0.0

    @property
    def next_look(self) -> float:
        return max(self._schedule[0][0], self._paused_until) if self._schedule else float("inf")

    def pause(self, seconds: float) -> None:
        """No file is due for so long. This replaces an earlier pause."""
        self._paused_until = time.monotonic() + seconds

    def add(self, entry: BucketEntry) -> None:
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
        self._just_taken.pop(key, None)
        if (arrival := self.waiting.pop(key)).sample:
            self._just_taken[key] = arrival
        while len(self._just_taken) > MAX_REMEMBERED:
            del self._just_taken[next(iter(self._just_taken))]

    def seconds_to_wait(self, entry: BucketEntry) -> float:
        """Given a fresh look at a waiting file: zero if it is ready."""
        arrival = self.waiting[entry.key]
        arrival.see(entry)
        if not isinstance(self.bucket, FolderBucket):
            return 0  # an object appears whole
        settle, patience = settings.WATCH_SETTLE, settings.WATCH_SETTLE * TIMEOUT
        if (left := self._quiet_needed(arrival) - arrival.quiet_seconds) > 0:
            return min(left, settle)
        with self.bucket.open(entry.key) as file:
            is_cut_short = arrival.quiet_seconds < patience and open_files.looks_unfinished(file)
            if is_cut_short or open_files.is_in_use(file):
                return settle
            if not self._gets_pages and self._has_grown(arrival, file):
                self._gets_pages = True
                return settle
            arrival.sample = open_files.sample(file)
        return 0

    def _quiet_needed(self, arrival: Arrival) -> float:
        settle = settings.WATCH_SETTLE
        is_slow = self._gets_pages or arrival.longest_pause > settle
        learnt = min(PAUSE_MARGIN * arrival.longest_pause, settle * TIMEOUT)
        return max(learnt, settle * PAGE_PAUSE if is_slow else settle)

    def _has_grown(self, arrival: Arrival, file: IO[bytes]) -> bool:
        """Whether it is a file just taken with more added, and not a new scan of that name."""
        before = self._just_taken.get(arrival.entry.key)
        return (
            before is not None
            and before.quiet_seconds < settings.WATCH_SETTLE * TIMEOUT
            and before.entry.size < arrival.entry.size
            and open_files.holds(file, before.sample)
        )
