"""Run the watches, each in a thread so that a store that hangs holds up no other.

Any number of machines may do so at once: see buckets/known.py.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from django.forms.models import model_to_dict

from docflow.buckets import keys, known, named, watches
from docflow.buckets.arrivals import Arrivals
from docflow.buckets.bucket import NoSuchObject, ObjectChanged
from docflow.buckets.changes import report_changes
from docflow.buckets.folder import FolderBucket
from docflow.buckets.listing import Listing
from docflow.buckets.models import Hint, Watch
from docflow.buckets.watches import Scope
from docflow.database import BATCH, surviving_errors
from docflow.workers import drops, shared
from ocr import DocumentError

logger = logging.getLogger(__name__)

CHECK_SECONDS = 1.0
FILES_BETWEEN_LOOKS = 50  # a backlog must not keep new changes from being timed


class WatchThread(Thread):
    """One watch: hears of files or lists them, waits until they are ready, and takes them."""

    def __init__(self, watch: Watch, scope: Scope, enhancer: drops.Enhancer) -> None:
        super().__init__(daemon=True)
        self.watch, self.scope, self.enhancer = watch, scope, enhancer
        self.bucket = named.bucket(watch.bucket)
        self.listing = Listing(self.bucket, scope)
        self.arrivals = Arrivals(self.bucket)
        self.hints: SimpleQueue[str] = SimpleQueue()
        self.stopped = Event()
        self.problems: dict[str, str] = {}  # by key; the listing's has the empty one

    def hint(self, key: str) -> None:
        if self.scope.covers(key):
            self.hints.put(key)

    def run(self) -> None:
        logger.info("Watching %s", self.watch)
        if isinstance(self.bucket, FolderBucket):
            listening = [self.bucket, self.hint, self.stopped]
            Thread(target=report_changes, args=listening, daemon=True).start()
        while not self.stopped.is_set():
            self.look()
            self._await_hints()
        connection.close()

    def look(self) -> None:
        """Do whatever is due."""
        if time.monotonic() >= self.listing.next_step:
            self.listing.next_step = time.monotonic() + settings.RETRY_INTERVAL  # if this fails
            with self._reporting(""):
                self._list()
        for key in self.arrivals.due(FILES_BETWEEN_LOOKS):
            seconds: float = settings.RETRY_INTERVAL
            with self._reporting(key):
                seconds = self._take_if_ready(key)
            if seconds:
                self.arrivals.defer(key, seconds)
            else:
                self.arrivals.drop(key)
            if self.stopped.is_set():
                break

    def follow(self, key: str) -> None:
        # What fails here is left to the listing, which reports it.
        with surviving_errors("following a change"), suppress(OSError, DocumentError):
            if not (entry := self.bucket.stat(key)):
                known.forget_if_gone(self.bucket, key)
            elif key in self.arrivals.waiting or known.unknown(self.bucket, [entry]):
                self.arrivals.add(entry)

    def _await_hints(self) -> None:
        seconds = min(self.listing.next_step, self.arrivals.next_look) - time.monotonic()
        with suppress(Empty):
            first = self.hints.get(timeout=max(0, min(seconds, CHECK_SECONDS)))
            more = [self.hints.get() for _ in range(self.hints.qsize())]
            for key in dict.fromkeys([first, *more]):
                self.follow(key)

    def _list(self) -> None:
        rounds = self.listing.rounds
        for entry in sorted(self.listing.step(), key=lambda entry: entry.modified):
            self.arrivals.add(entry)
        if self.listing.rounds > rounds:
            if not self.bucket.has_folder(self.scope.folder):  # mistyped, renamed or unmounted
                raise OSError("The watched folder is missing")
            self._show(listed_at=Now())

    def _take_if_ready(self, key: str) -> float:
        """The seconds until the file needs another look; zero if it needs none."""
        try:
            entry = self.bucket.require(key)
            if seconds := self.arrivals.seconds_to_wait(entry):
                return seconds
            drops.take(self.watch, self.bucket, entry, self.enhancer)
        except NoSuchObject:
            self.listing.forget(self.arrivals.waiting[key].entry)
            return 0
        except ObjectChanged:
            return settings.WATCH_SETTLE
        return 0

    @contextmanager
    def _reporting(self, key: str) -> Iterator[None]:
        """Log a problem once, and show it in the dashboard while it lasts."""
        with surviving_errors(f"watching {self.watch}"):
            try:
                yield
            except (OSError, DocumentError) as error:
                problem = keys.readable(keys.from_path(str(error)))
                is_new = problem not in (self.problems.get(key), self._last_problem)
                self.problems[key] = problem
                if is_new:
                    logger.warning("Watching %s: %s", self.watch, problem)
                    self._show()
            else:
                if self.problems.pop(key, None):
                    self._show()

    @property
    def _last_problem(self) -> str:
        return next(reversed(self.problems.values()), "")

    def _show(self, **fields: object) -> None:
        Watch.objects.filter(pk=self.watch.pk).update(problem=self._last_problem, **fields)


class Watcher:
    def __init__(self, enhancer: drops.Enhancer) -> None:
        self.enhancer = enhancer
        self.threads: dict[tuple[object, ...], WatchThread] = {}

    def run(self) -> None:
        while not shared.stopping.value:
            with surviving_errors("reading the watches"):
                self._match_watches()
                self._pass_on_hints()
            time.sleep(CHECK_SECONDS)

    def _match_watches(self) -> None:
        """A watch that was changed gets a new thread."""
        current = watches.current()
        wanted = {}
        for watch in current:
            if watch.is_active and watch.bucket in named.configured():
                scope = Scope.of(watch, current)
                wanted[(scope, *model_to_dict(watch).values())] = watch, scope
        for state in self.threads.keys() - wanted.keys():
            self.threads.pop(state).stopped.set()
        for state in wanted.keys() - self.threads.keys():
            self.threads[state] = WatchThread(*wanted[state], self.enhancer)
            self.threads[state].start()

    def _pass_on_hints(self) -> None:
        threads = self.threads.values()
        ours = Hint.objects.filter(bucket__in={thread.bucket.name for thread in threads})
        while hints := list(ours.order_by("id")[:BATCH]):
            for thread in threads:
                for hint in hints:
                    if hint.bucket == thread.bucket.name:
                        thread.hint(hint.key)
            Hint.objects.filter(pk__in=[hint.pk for hint in hints]).delete()
