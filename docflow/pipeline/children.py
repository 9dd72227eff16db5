"""Child processes that lead a process group of their own and never outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from multiprocessing import get_context
from typing import NamedTuple

GRACE_SECONDS = 0.5  # for a command such as `docker run` to pass SIGTERM on
POLL_SECONDS = 0.002


class Child(NamedTuple):
    pid: int
    exit_status: Callable[[], int | None]  # None while it runs, and negative after a signal

    @property
    def cause_of_death(self) -> str:
        status = self.exit_status() or 0
        return (status < 0 and signal.strsignal(-status)) or f"exit status {status}"


def fork(function: Callable[[], None], orphan_signal: int = signal.SIGKILL) -> Child:
    """Run the function in a copy of this process. It is quick, but unsafe if there are threads."""
    reader, writer = _parent_pipe(os.getpid())

    def run() -> None:
        os.setpgid(0, 0)  # this also keeps Ctrl-C from the child
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.close(writer)
        exit_with_parent(reader, orphan_signal)
        function()

    process = get_context("fork").Process(target=run)
    process.start()
    assert process.pid
    with suppress(OSError):  # in both processes, so that the group exists before either goes on
        os.setpgid(process.pid, 0)
    return Child(process.pid, lambda: process.exitcode)


def spawn(function: Callable[[int], None], descriptor: int, env: Mapping[str, str]) -> Child:
    """Run the function in a new interpreter, which inherits only this file descriptor."""
    reader, _ = _parent_pipe(os.getpid())
    code = (
        f"from {__name__} import exit_with_parent; exit_with_parent({reader}); "
        f"from {function.__module__} import {function.__name__} as run; run({descriptor})"
    )
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.DEVNULL,
        pass_fds=[reader, descriptor],
        process_group=0,
        env=env,
    )
    return Child(process.pid, process.poll)


def end(children: Iterable[Child], grace_seconds: float = GRACE_SECONDS) -> None:
    """End the children and whatever they started: first with SIGTERM, then with SIGKILL."""
    children = list(children)
    deadline = time.monotonic() + grace_seconds
    left = [child for child in children if _signal_group(child, signal.SIGTERM)]
    while left and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        left = [child for child in left if _signal_group(child, 0)]
    for child in left:
        _signal_group(child, signal.SIGKILL)
    while any(child.exit_status() is None for child in children):
        time.sleep(POLL_SECONDS)


def exit_with_parent(reader: int, number: int = signal.SIGKILL) -> None:
    """Signal this process group when the pipe closes, whose other end only the parent holds."""

    def wait() -> None:
        os.read(reader, 1)
        os.killpg(0, number)

    threading.Thread(target=wait, daemon=True).start()


@cache
def _parent_pipe(pid: int) -> tuple[int, int]:
    return os.pipe()


def _signal_group(child: Child, number: int) -> bool:
    """Return whether the group still has a process."""
    child.exit_status()  # which reaps the child, if it has ended
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)
        return True
    return False
