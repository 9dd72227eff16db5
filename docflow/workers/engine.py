"""A worker's end of its engine child: start it, call it, and kill it."""

import logging
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from docflow.jobs.history import Failure
from docflow.workers.child import Forget, Question, Reply

logger = logging.getLogger(__name__)

Value = TypeVar("Value")

TICK_SECONDS = 0.1
GRACE_SECONDS = 0.5  # for a command such as `docker run` to pass the signal on
WITHHELD_SETTINGS = ("DATABASE_URL", "DOCFLOW_SECRET_KEY")
START = "from docflow.workers.child import main; main()"


class AttemptFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.code)
        self.failure = failure


def emptied(scratch: Path) -> Path:
    """For a new child, without what a killed one left there."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True, exist_ok=True)
    return scratch


class Engine:
    """`watch` is called at every tick of a wait. Whatever it raises ends the child."""

    def __init__(self, scratch: Path, warm: bool = True) -> None:
        self._pipe, far_end = Pipe()
        lifeline, self._lifeline = os.pipe()
        passed = [far_end.fileno(), lifeline]
        environment = {k: v for k, v in os.environ.items() if k not in WITHHELD_SETTINGS}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, *map(str, passed), "warm" if warm else "cold"],
            stdin=subprocess.DEVNULL,
            pass_fds=passed,
            process_group=0,
            env=environment | {"TMPDIR": str(scratch)},
        )
        far_end.close()
        os.close(lifeline)
        self._has_document = False
        self._replies = select.poll()  # the pipe's own `poll` builds a selector at every call
        self._replies.register(self._pipe, select.POLLIN)

    @property
    def is_alive(self) -> bool:
        return not self._pipe.closed and self._process.poll() is None

    @property
    def has_answered(self) -> bool:
        return bool(self._replies.poll(0))

    def wait_until_warm(self, watch: Callable[[], None]) -> None:
        self._receive(watch)

    def call(self, call: Question, returns: type[Value], watch: Callable[[], None]) -> Value:
        self._has_document = True
        self._send(call)
        reply = self._receive(watch)
        if not reply.error_code:
            return msgpack.decode(reply.value, type=returns, dec_hook=lambda kind, text: kind(text))
        if reply.trace:
            logger.error("The engine raised an error:\n%s", reply.trace)
        if not reply.permanent:  # the next attempt deserves an engine in a known state
            self.kill()
        raise AttemptFailed(Failure(reply.error_code, reply.error_message, reply.permanent))

    def forget_document(self) -> None:
        if self._has_document and self.is_alive:
            self._has_document = False
            self._send(Forget())

    def kill(self) -> None:
        """End the child and whatever it started."""
        if self._pipe.closed:
            return
        with suppress(ProcessLookupError, PermissionError):  # the group is already empty
            os.killpg(self._process.pid, signal.SIGTERM)
            deadline = time.monotonic() + GRACE_SECONDS
            while time.monotonic() < deadline:
                time.sleep(0.01)
                self._process.poll()
                os.killpg(self._process.pid, 0)
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._pipe.close()
        os.close(self._lifeline)

    def _send(self, call: Question | Forget) -> None:
        with suppress(ConnectionError):  # the wait for the reply will say how the child died
            self._pipe.send_bytes(msgpack.encode(call))

    def _receive(self, watch: Callable[[], None]) -> Reply:
        try:
            while not self._replies.poll(1000 * TICK_SECONDS):
                watch()
            return msgpack.decode(self._pipe.recv_bytes(), type=Reply)
        except (EOFError, OSError):
            self.kill()
            raise AttemptFailed(Failure("engine_crashed", self._cause_of_death())) from None
        except BaseException:
            self.kill()
            raise

    def _cause_of_death(self) -> str:
        status = self._process.returncode
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"The engine crashed ({cause})."
