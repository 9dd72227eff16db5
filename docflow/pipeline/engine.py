"""The parent's side of an engine process: start it, call it, and kill it."""

import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import TypeVar

from docflow.pipeline import calls, children
from docflow.pipeline.schedule import Failure

logger = logging.getLogger(__name__)
logger.addHandler(logging.NullHandler())  # a command without a log shows no traceback

Value = TypeVar("Value")

TICK_SECONDS = 0.1
WITHHELD_SETTINGS = ("DATABASE_URL", "DOCFLOW_SECRET_KEY")


class AttemptFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.code)
        self.failure = failure


class Engine:
    """One engine process. Its temporary files go in `scratch`, which is emptied first.

    A fork starts sooner. The service does not fork, since it has threads and holds secrets.
    """

    def __init__(self, scratch: Path, fork: bool = False) -> None:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True, exist_ok=True)
        self.pipe, far_end = Pipe()
        with far_end:
            self.child = (_fork if fork else _spawn)(far_end.fileno(), scratch)
        self._has_document = False

    @property
    def is_alive(self) -> bool:
        return not self.pipe.closed and self.child.exit_status() is None

    @property
    def has_answered(self) -> bool:
        return self.pipe.poll()

    def call(self, call: calls.Call, returns: type[Value], check: Callable[[], None]) -> Value:
        """`check` is called at every tick of the wait. Whatever it raises kills the engine."""
        self.send(call)
        try:
            while not self.pipe.poll(TICK_SECONDS):
                check()
        except BaseException:
            self.kill()
            raise
        return self.receive(returns)

    def send(self, call: calls.Call | calls.CloseDocument) -> None:
        self._has_document = isinstance(call, calls.DocumentCall)
        with suppress(ConnectionError):  # `receive` will say how the engine died
            self.pipe.send_bytes(calls.encode(call))

    def receive(self, returns: type[Value]) -> Value:
        """Return the result of the last call, or raise AttemptFailed."""
        try:
            reply = calls.decode(self.pipe.recv_bytes(), calls.Reply)
        except (EOFError, OSError):
            self.kill()
            message = f"The engine crashed ({self.child.cause_of_death})."
            raise AttemptFailed(Failure("engine_crashed", message)) from None
        if not reply.failure:
            return calls.decode(reply.value, returns)
        if reply.trace:
            logger.error("The engine raised an error:\n%s", reply.trace)
        if not reply.failure.permanent:  # the next attempt deserves an engine in a known state
            self.kill()
        raise AttemptFailed(reply.failure)

    def close_document(self) -> None:
        if self._has_document and self.is_alive:
            self.send(calls.CloseDocument())

    def kill(self) -> None:
        """End the process and whatever it started."""
        if not self.pipe.closed:
            children.end([self.child])
            self.pipe.close()


def _fork(descriptor: int, scratch: Path) -> children.Child:
    def serve() -> None:
        tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)
        calls.serve(descriptor)

    return children.fork(serve)


def _spawn(descriptor: int, scratch: Path) -> children.Child:
    environment = {name: os.environ[name] for name in os.environ.keys() - WITHHELD_SETTINGS}
    return children.spawn(calls.serve, descriptor, environment | {"TMPDIR": str(scratch)})
