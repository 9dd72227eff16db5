"""Start the service's processes, restart any that dies, and end them all at shutdown."""

import gc
import logging
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

from django.conf import settings
from django.db import connection

from docflow.core import process_state, wakeups
from docflow.core.database import surviving_errors
from docflow.operations import housekeeping
from docflow.pipeline.children import exit_with_parent
from docflow.server import database_locks
from docflow.workers.cluster import run_cluster
from docflow.workers.sweeper import reclaim_from_dead_workers, run_sweeper

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.5
SHUTDOWN_SECONDS = 6.0
STALLED_AFTER_LEASES = 3
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Supervisor:
    """Each part is a fork, to share loaded code, and leads a process group of its own."""

    def __init__(self, **parts: Callable[[], None]) -> None:
        self.parts = parts | {"sweeper": _run_sweeper_and_housekeeping}
        if settings.WORKERS:
            self.parts["workers"] = run_cluster
        self.pids: dict[str, int] = {}
        self.parent_reader, self.parent_writer = os.pipe()
        # Every descendant inherits the writing end, so the reader sees EOF once all have exited.
        self.children_reader, self.children_writer = os.pipe()
        self.write_lock = database_locks.SqliteLock()

    def run(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, _request_stop)
        connection.close()  # a fork must not share it
        database_locks.set_timeouts()
        gc.freeze()  # or the collector would copy every shared page by touching it
        while not process_state.stopping.value:
            for name in [name for name in self.parts if name not in self.pids]:
                self._start(name)
            time.sleep(CHECK_SECONDS)
            self._end_stalled_workers()
            self._end_frozen_writer()
            for name in self._reap():
                if not process_state.stopping.value:
                    logger.error("The %s ended unexpectedly, and will start again", name)
        self._shut_down()

    def _start(self, name: str) -> None:
        if name == "workers":
            process_state.note_heartbeat()
        if pid := os.fork():
            self.pids[name] = pid
            return
        try:
            os.setsid()
            os.close(self.parent_writer)
            exit_with_parent(self.parent_reader)
            self.parts[name]()
        except Exception:
            logger.exception("The %s failed", name)
        finally:
            os._exit(0)

    def _end_stalled_workers(self) -> None:
        """A worker that is killed while it holds django-q2's lock leaves the others waiting."""
        timeout = STALLED_AFTER_LEASES * settings.LEASE_SECONDS
        if process_state.seconds_since_heartbeat() > timeout and "workers" in self.pids:
            logger.error("No worker has given a sign of life for too long")
            _kill_group(self.pids["workers"])

    def _end_frozen_writer(self) -> None:
        """Kill a frozen holder of SQLite's write lock, if it is one of our own processes."""
        with suppress(ProcessLookupError):
            if (pid := self.write_lock.frozen_holder()) and os.getsid(pid) in self.pids.values():
                logger.error("Process %s froze while writing to the database, and is ended", pid)
                os.kill(pid, signal.SIGKILL)

    def _reap(self) -> list[str]:
        ended = [name for name, pid in self.pids.items() if os.waitpid(pid, os.WNOHANG)[0]]
        for name in ended:
            _kill_group(self.pids.pop(name))
        return ended

    def _shut_down(self) -> None:
        for topic in wakeups.Topic:
            wakeups.notify(topic)
        for pid in self.pids.values():
            os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        while self.pids and time.monotonic() < deadline:
            time.sleep(0.02)
            self._reap()
        for pid in self.pids.values():
            _kill_group(pid)
        os.close(self.children_writer)
        select.select(
            [self.children_reader], [], [], SHUTDOWN_SECONDS
        )  # until then they hold the port
        with surviving_errors("clearing up"):
            reclaim_from_dead_workers()


def _run_sweeper_and_housekeeping() -> None:
    housekeeping.start()
    run_sweeper()


def _request_stop(number: int, frame: FrameType | None) -> None:
    """Parts inherit this, unless they set a handler of their own."""
    process_state.stopping.value = True


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
