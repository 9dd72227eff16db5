"""Wake this machine's other processes at once, so that they can poll the database slowly.

Each listener has a named pipe in its topic's folder. A wake-up carries no data, and one that is
lost only delays the listener until its next poll.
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
    """The reading end of a named pipe. It stays open until its process ends."""

    def __init__(self, topic: Topic, name: str = "") -> None:
        topic.folder.mkdir(parents=True, exist_ok=True)
        # The pipe is opened before it moves to the topic's folder, or it could look abandoned.
        temporary = topic.folder.parent / secrets.token_hex(8)
        os.mkfifo(temporary, 0o600)
        self._pipe = os.open(temporary, os.O_RDWR | os.O_NONBLOCK)
        temporary.rename(topic.folder / (name or temporary.name))
        self._poll = select.poll()
        self._poll.register(self._pipe, select.POLLIN)

    def wait(self, seconds: float) -> bool:
        """Return True if notified since the last wait, or False after `seconds`."""
        return bool(self._poll.poll(seconds * 1000) and os.read(self._pipe, 2**16))


def notify(topic: Topic) -> None:
    with suppress(FileNotFoundError), os.scandir(topic.folder) as paths:
        for path in paths:
            with suppress(OSError):  # the pipe has no reader, or is full of unread wake-ups
                pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
                try:
                    os.write(pipe, b".")
                finally:
                    os.close(pipe)


def notify_on_commit(topic: Topic) -> None:
    transaction.on_commit(lambda: notify(topic))


def abandoned(topic: Topic) -> list[Path]:
    """The named pipes whose process has died."""
    paths = []
    for path in topic.folder.glob("*"):
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            if error.errno == errno.ENXIO:
                paths.append(path)
    return paths
