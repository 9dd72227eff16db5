"""Forked engine processes that take one call at a time, and may crash or hang harmlessly."""

import contextlib
import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, Self

from docflow.pipeline.capacity import manage_memory
from ocr import DocumentError


class Failure(NamedTuple):
    reason: str
    permanent: bool = False


class Engine:
    """One child. It leads a process group, so that ending it ends what it started."""

    def __init__(self, scratch: Path) -> None:
        context = get_context("fork")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, scratch))
        self._process.start()
        theirs.close()
        self.deadline = 0.0

    def kill(self) -> None:
        assert self._process.pid is not None
        self._process.kill()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def reap(self) -> str:
        """Wait for the child to end, and say how it did."""
        self._process.join()
        self.connection.close()
        status = self._process.exitcode or 0
        return signal.strsignal(-status) or "" if status < 0 else f"status {status}"


class Pool:
    """Starts engines as they are needed, and replaces those that it loses."""

    def __init__(self, size: int, timeout: float, scratch: Path) -> None:
        self._size, self._timeout, self._scratch = size, timeout, scratch
        self._idle: list[Engine] = []
        self.busy: list[Engine] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # An engine takes a while to give back its memory, so they all do that at once.
        engines = self._idle + self.busy
        for engine in engines:
            engine.kill()
        for engine in engines:
            engine.reap()

    def idle_engines(self) -> Iterator[Engine]:
        """Those that have waited longest come first, then new ones while there is room."""
        yield from self._idle.copy()
        while not self._idle and len(self.busy) < self._size:
            self._idle.append(Engine(self._scratch))
            yield self._idle[0]

    def start(self, engine: Engine, call: Callable[[], Any]) -> None:
        self.busy.append(engine)
        self._idle.remove(engine)
        engine.deadline = time.monotonic() + self._timeout
        with contextlib.suppress(OSError):  # it died while idle, which `next_outcome` will see
            engine.connection.send(call)

    def next_outcome(self) -> tuple[Engine, Any]:
        """Wait for a call to end. Gives its engine, with the call's result or a `Failure`."""
        oldest = self.busy[0]
        patience = max(oldest.deadline - time.monotonic(), 0)
        ready = wait([engine.connection for engine in self.busy], patience)
        if not ready:
            self._discard(oldest)
            return oldest, Failure(
                f"It took over {self._timeout:g} seconds (DOCFLOW_TASK_TIMEOUT)."
            )
        engine = next(engine for engine in self.busy if engine.connection in ready)
        try:
            outcome = engine.connection.recv()
        except (EOFError, OSError):
            return engine, Failure(f"The engine crashed ({self._discard(engine)}).")
        self._idle.append(engine)
        self.busy.remove(engine)
        return engine, outcome

    def _discard(self, engine: Engine) -> str:
        self.busy.remove(engine)
        engine.kill()
        return engine.reap()


def _serve(connection: Connection, scratch: Path) -> None:
    os.setpgid(0, 0)  # this also keeps Ctrl-C to the parent
    threading.Thread(target=_end_with_parent, daemon=True).start()
    manage_memory()
    warnings.simplefilter("ignore")  # libraries write theirs for programmers
    tempfile.tempdir = str(scratch)  # the parent clears it, even after a kill
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            connection.send(_outcome(connection.recv()))


def _outcome(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except DocumentError as error:
        return Failure(error.message, permanent=True)
    except MemoryError:
        return Failure("It needs more memory than DOCFLOW_MEMORY_CAP_MB allows.")
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os.killpg(0, signal.SIGKILL)
