"""A thread that marks its worker as alive and renews its leases, however long a task takes."""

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
from docflow.workers.models import Worker

HEARTBEATS_PER_LEASE = 5


class Heartbeat:
    def __init__(self, name: str) -> None:
        self.name = name
        self._leases: tuple[QuerySet, ...] = ()
        self.is_looping = False  # outside the loop a worker may be stuck, and must not look alive
        self._is_registered = False
        threading.Thread(target=self._beat_forever, daemon=True).start()

    def register(self) -> None:
        """Create the Worker row. This is called once an engine is ready."""
        if not self._is_registered:
            self._write()
            self._is_registered = True

    @contextmanager
    def renewing(self, held: QuerySet) -> Iterator[None]:
        """Renew the leases of these rows during the block."""
        self._leases += (held,)
        try:
            yield
        finally:
            self._leases = self._leases[:-1]

    def _beat_forever(self) -> None:
        while True:
            time.sleep(settings.LEASE_SECONDS / HEARTBEATS_PER_LEASE)
            if self.is_looping:
                process_state.note_heartbeat()
                with surviving_errors("renewing a lease"):
                    self._beat()

    def _beat(self) -> None:
        for held in self._leases:
            leases.renew(held)
        if self._is_registered:
            self._write()

    def _write(self) -> None:
        if not Worker.objects.filter(name=self.name).update(seen_at=Now()):
            Worker.objects.create(
                name=self.name,
                host=socket.gethostname(),
                pid=os.getpid(),
                modules=settings.TEXT_MODULES,
            )
