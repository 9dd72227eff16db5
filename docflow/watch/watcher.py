"""Run the watches, each in a thread so that a store that hangs holds up no other.

Any number of machines may do so at once: see known_files.py.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from django.forms.models import model_to_dict

from docflow.accounts import grants
from docflow.buckets import keys
from docflow.buckets.bucket import NoSuchObject, ObjectChanged
from docflow.buckets.folder import FolderBucket
from docflow.core import process_state
from docflow.core.database import BATCH_ROWS, surviving_errors
from docflow.core.errors import RequestError
from docflow.watch import configuration, destinations, ingest, known_files, owners, results
from docflow.watch.discovery import Listing, report_changes
from docflow.watch.models import Hint, Watch
from docflow.watch.readiness import PendingFiles
from docflow.watch.scope import Scope, check_no_loop
from ocr import DocumentError

logger = logging.getLogger(__name__)

CHECK_SECONDS = 1.0
FILES_PER_POLL = 50  # so that a backlog does not delay the handling of notifications
RESULTS_CHECK_SECONDS = 5
STUCK_SECONDS = 300
# The subjects of problems that concern no single file. No document has such a key.
LISTING, INTAKE, RESULTS = "listing", "intake", "results"


class WatchThread(Thread):
    """Runs one watch: it discovers files, waits until they are ready, and ingests them."""

    def __init__(self, watch: Watch, scope: Scope, enhancer: ingest.Enhancer) -> None:
        super().__init__(daemon=True)
        self.watch, self.scope, self.enhancer = watch, scope, enhancer
        self.bucket = grants.bucket(watch.bucket)
        self.listing = Listing(self.bucket, scope)
        self.pending_files = PendingFiles(self.bucket)
        self.hints: SimpleQueue[str] = SimpleQueue()
        self.stopped = Event()
        self.problems: dict[str, str] = {}  # by subject: a file's key, or one of those above
        self._is_prepared = False
        self._next_results_check = 0.0
        self._last_active = time.monotonic()
        self._is_shown_stuck = False
        self.pending_files.pause(math.inf)  # until it is prepared

    def hint(self, key: str) -> None:
        if self.scope.covers(key):
            self.hints.put(key)

    def run(self) -> None:
        logger.info("Watching %s", self.watch)
        if isinstance(self.bucket, FolderBucket):
            listening = [self.bucket, self.hint, self.stopped]
            Thread(target=report_changes, args=listening, daemon=True).start()
        while not self.stopped.is_set():
            self.poll()
            self._await_hints()
        connection.close()

    def poll(self) -> None:
        """Do whatever is due."""
        if time.monotonic() >= self.listing.next_step:
            self.listing.next_step = time.monotonic() + settings.RETRY_INTERVAL  # if this fails
            with self._reporting(LISTING):
                if not self._is_prepared:
                    self._prepare()
                self._list()
        if time.monotonic() >= self._next_results_check:
            self._next_results_check = time.monotonic() + RESULTS_CHECK_SECONDS
            with self._reporting(RESULTS):
                if failure := results.write_failure(self.watch, self.scope):
                    raise OSError(f"Its results cannot be written, and are kept: {failure}")
        for key in self.pending_files.due(FILES_PER_POLL):
            seconds: float = settings.RETRY_INTERVAL
            with self._reporting(key):
                seconds = self._ingest_if_ready(key)
            if seconds:
                self.pending_files.defer(key, seconds)
            else:
                self.pending_files.remove(key)
            if self.stopped.is_set():
                break

    def report_if_stuck(self) -> None:
        """Another thread calls this, since one that hangs on a dead share can report nothing."""
        if time.monotonic() - self._last_active > STUCK_SECONDS and not self._is_shown_stuck:
            problem = f"The bucket has not answered for {STUCK_SECONDS // 60} minutes or more."
            Watch.objects.filter(pk=self.watch.pk).update(problem=problem)
            self._is_shown_stuck = True

    def follow(self, key: str) -> None:
        # What fails here is left to the listing, which reports it.
        with surviving_errors("following a change"), suppress(OSError, DocumentError, RequestError):
            if not (entry := self.bucket.stat(key)):
                known_files.forget_if_gone(self.bucket, key)
            elif key in self.pending_files.waiting or known_files.unknown(self.bucket, [entry]):
                self.pending_files.add(entry)

    def _await_hints(self) -> None:
        seconds = min(self.listing.next_step, self.pending_files.next_due) - time.monotonic()
        with suppress(Empty):
            first = self.hints.get(timeout=max(0, min(seconds, CHECK_SECONDS)))
            more = [self.hints.get() for _ in range(self.hints.qsize())]
            for key in dict.fromkeys([first, *more]):
                self.follow(key)

    def _prepare(self) -> None:
        """A loop can only arise by a change to one of its watches, which starts a new thread."""
        others = (other for other in configuration.current() if other.pk != self.watch.pk)
        check_no_loop(self.watch, others)
        destinations.mark_former(self.bucket, self.scope)
        self._is_prepared = True
        self.pending_files.pause(0)

    def _list(self) -> None:
        rounds, skipped = self.listing.rounds, self.listing.skipped
        for entry in sorted(self.listing.step(), key=lambda entry: entry.modified):
            self.pending_files.add(entry)
        if self.listing.rounds > rounds:
            if not self.bucket.has_folder(self.scope.folder):  # mistyped, renamed or unmounted
                raise OSError("The watched folder is missing")
            for line in sorted(set(self.listing.skipped.split("\n")) - {"", *skipped.split("\n")}):
                logger.warning("Watching %s: skipped %r", self.watch, line)
            self._show(listed_at=Now(), skipped=self.listing.skipped)

    def _ingest_if_ready(self, key: str) -> float:
        """Return the seconds until the file's next check, or zero if it needs none."""
        try:
            entry = self.bucket.require(key)
            if seconds := self.pending_files.seconds_to_wait(entry):
                return seconds
            ingest.ingest_file(self.watch, self.bucket, entry, self.enhancer)
        except NoSuchObject:
            self.listing.forget(self.pending_files.waiting[key].entry)
        except ObjectChanged:
            return settings.WATCH_SETTLE
        except ingest.NotAccepting as error:
            # The other files would each be fetched, only to meet the same refusal.
            self.pending_files.pause(settings.RETRY_INTERVAL)
            self._set_problem(INTAKE, f"Files are waiting. {error}")
            return settings.RETRY_INTERVAL
        self._set_problem(INTAKE, "")
        return 0

    @contextmanager
    def _reporting(self, subject: str) -> Iterator[None]:
        with surviving_errors(f"watching {self.watch}"):
            try:
                yield
            except (OSError, DocumentError, RequestError) as error:
                self._set_problem(subject, keys.readable(keys.from_path(str(error))))
            else:
                self._set_problem(subject, "")
        self._last_active = time.monotonic()

    def _set_problem(self, subject: str, problem: str) -> None:
        """Log a problem once, and show it in the dashboard while it lasts."""
        shown = self._last_problem
        if not problem:
            self.problems.pop(subject, None)
        else:
            if problem not in (self.problems.get(subject), shown):
                logger.warning("Watching %s: %s", self.watch, problem)
            self.problems[subject] = problem
        if self._last_problem != shown or self._is_shown_stuck:
            self._is_shown_stuck = False
            self._show()

    @property
    def _last_problem(self) -> str:
        return next(reversed(self.problems.values()), "")

    def _show(self, **fields: object) -> None:
        Watch.objects.filter(pk=self.watch.pk).update(problem=self._last_problem, **fields)


class Watcher:
    def __init__(self, enhancer: ingest.Enhancer) -> None:
        self.enhancer = enhancer
        self.threads: dict[tuple[object, ...], WatchThread] = {}

    def run(self) -> None:
        while not process_state.stopping.value:
            with surviving_errors("reading the watches"):
                self._match_watches()
                self._pass_on_hints()
                for thread in self.threads.values():
                    thread.report_if_stuck()
            time.sleep(CHECK_SECONDS)

    def _match_watches(self) -> None:
        """A watch that was changed gets a new thread."""
        current = configuration.current()
        owners.assign_granted(current)
        wanted = {}
        for watch in current:
            if watch.is_active and watch.bucket in grants.configured():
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
        while hints := list(ours.order_by("id")[:BATCH_ROWS]):
            for thread in threads:
                for hint in hints:
                    if hint.bucket == thread.bucket.name:
                        thread.hint(hint.key)
            Hint.objects.filter(pk__in=[hint.pk for hint in hints]).delete()
