"""Wake this machine's other processes at once, so that they can poll the database slowly.

A bell is a named pipe. It carries no data, and a lost ring costs only a poll's delay.
"""

import errno
import os
import secrets
import select
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.db import transaction


class Topic(StrEnum):
    TASKS = "tasks"  # a task is waiting
    ENDINGS = "endings"  # a job has ended or was stopped
    DELIVERIES = "deliveries"  # a delivery is due

    @property
    def folder(self) -> Path:
        return settings.RUN_DIR / "wakeups" / self


class Listener:
    """One listener's end. It lasts as long as its process."""

    def __init__(self, topic: Topic, name: str = "") -> None:
        topic.folder.mkdir(parents=True, exist_ok=True)
        # Opened before it is hung, or it could be taken for the bell of a dead process.
        draft = topic.folder.parent / secrets.token_hex(8)
        os.mkfifo(draft, 0o600)
        self._pipe = os.open(draft, os.O_RDWR | os.O_NONBLOCK)
        draft.rename(topic.folder / (name or draft.name))
        self._poll = select.poll()
        self._poll.register(self._pipe, select.POLLIN)

    def wait(self, seconds: float) -> bool:
        """True when the bell has rung since the last wait, or False after `seconds`."""
        return bool(self._poll.poll(seconds * 1000) and os.read(self._pipe, 2**16))


def notify(topic: Topic) -> None:
    with suppress(FileNotFoundError), os.scandir(topic.folder) as bells:
        for bell in bells:
            with suppress(OSError):  # nobody listens, or earlier rings are still unheard
                pipe = os.open(bell, os.O_WRONLY | os.O_NONBLOCK)
                try:
                    os.write(pipe, b".")
                finally:
                    os.close(pipe)


def notify_on_commit(topic: Topic) -> None:
    transaction.on_commit(lambda: notify(topic))


def abandoned(topic: Topic) -> list[Path]:
    """The bells whose process has died."""
    paths = []
    for path in topic.folder.glob("*"):
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            if error.errno == errno.ENXIO:
                paths.append(path)
    return paths
