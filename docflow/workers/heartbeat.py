"""Say that a worker is alive, and keep its lease, however long its task takes."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from docflow.core import process_state
from docflow.core.database import surviving_errors
from docflow.jobs import leases
from docflow.jobs.models import Task
from docflow.workers.models import Worker

BEATS_IN_A_LEASE = 5


class Heartbeat:
    def __init__(self, name: str) -> None:
        self.name = name
        self._leases: tuple[QuerySet | Task, ...] = ()
        self.on_shift = False  # between shifts a worker may be stuck, and must not look alive
        self._is_announced = False
        threading.Thread(target=self._keep_beating, daemon=True).start()

    def announce(self) -> None:
        """Join the list of workers, once there is an engine to work with."""
        if not self._is_announced:
            self._write()
            self._is_announced = True

    @contextmanager
    def keeping(self, held: QuerySet | Task) -> Iterator[None]:
        """Renew the lease of these rows, or this task, meanwhile."""
        self._leases += (held,)
        try:
            yield
        finally:
            self._leases = self._leases[:-1]

    def _keep_beating(self) -> None:
        while True:
            time.sleep(settings.LEASE_SECONDS / BEATS_IN_A_LEASE)
            if self.on_shift:
                process_state.pulse()
                with surviving_errors("renewing a lease"):
                    self._beat()

    def _beat(self) -> None:
        for held in self._leases:
            leases.renew(leases.held(held) if isinstance(held, Task) else held)
        if self._is_announced:
            self._write()

    def _write(self) -> None:
        if not Worker.objects.filter(name=self.name).update(seen_at=Now()):
            Worker.objects.create(
                name=self.name,
                host=socket.gethostname(),
                pid=os.getpid(),
                modules=settings.TEXT_MODULES,
            )
