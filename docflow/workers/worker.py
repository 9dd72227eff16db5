"""A worker: take whichever ranks first, a document's task or a batch of texts, and repeat."""

import os
import secrets
import socket
import time
from pathlib import Path

from django.conf import settings

from docflow.core import process_state
from docflow.core.database import surviving_errors
from docflow.core.wakeups import Listener, Topic
from docflow.workers.documents import DocumentWork
from docflow.workers.heartbeat import Heartbeat
from docflow.workers.texts import TextWork

POLL_SECONDS = 1.0  # for work submitted on other machines, which cannot notify


def scratch_folder(worker_name: str) -> Path:
    return settings.RUN_DIR / "scratch" / worker_name


class WorkerLoop:
    def __init__(self) -> None:
        name = f"{socket.gethostname()[:100]}-{os.getpid()}-{secrets.token_hex(3)}"
        self.wakeups = Listener(Topic.TASKS, name)
        self.heartbeat = Heartbeat(name)
        self.documents = DocumentWork(name, scratch_folder(name), self.heartbeat)
        self.texts = TextWork(name, scratch_folder(name), self.heartbeat, self._run_urgent_task)
        self.next_poll = 0.0
        self.is_texts_turn = False

    def work_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.heartbeat.is_looping = True
        while time.monotonic() < end and not process_state.stopping.value:
            worked = False
            with surviving_errors("working"):
                worked = self._take_work()
            self.texts.close_if_idle()
            if not worked and not process_state.stopping.value:
                self.wakeups.wait(POLL_SECONDS)
        self.heartbeat.is_looping = False
        if process_state.stopping.value:
            self.documents.close()
            self.texts.close()

    def _take_work(self) -> bool:
        """At equal priority, tasks and batches of texts alternate."""
        head = self.texts.first()
        worst_rank = head and (head.rank - 1 if self.is_texts_turn else head.rank)
        self.is_texts_turn = self.documents.take(worst_rank)
        if self.is_texts_turn:
            return True
        if head:
            self.texts.take(head)
        return head is not None

    def _run_urgent_task(self, rank: int) -> bool:
        """Called many times a second, so it queries only after a wake-up or a poll interval."""
        if not self.wakeups.wait(0) and time.monotonic() < self.next_poll:
            return False
        worked = self.documents.take(rank)
        self.next_poll = 0 if worked else time.monotonic() + POLL_SECONDS
        return worked
