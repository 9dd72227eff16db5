"""Send what the outbox holds, apart from the workers, so that no receiver can hold up OCR."""

import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.conf import settings
from django.db import connection

from docflow.core import process_state
from docflow.core.database import surviving_errors
from docflow.core.wakeups import Listener, Topic, notify
from docflow.deliveries import outbox
from docflow.deliveries.models import Delivery
from docflow.jobs import control
from docflow.jobs.models import Job
from docflow.workers.heartbeat import HEARTBEATS_PER_LEASE

THREADS = 64
MAX_FOR_ONE_RECEIVER = 2  # so one that hangs leaves the other threads free
POLL_SECONDS = 1.0
SHUTDOWN_SECONDS = 2.0


class Sender:
    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(THREADS)
        self.in_flight: dict[Future[None], Delivery] = {}
        self.next_renewal = 0.0

    def run(self) -> None:
        wakeups = Listener(Topic.DELIVERIES)
        while not process_state.stopping.value:
            self.in_flight = {f: d for f, d in self.in_flight.items() if not f.done()}
            with surviving_errors("looking for deliveries"):
                self._renew_leases()
                self._start_due()
            wakeups.wait(min(POLL_SECONDS, settings.LEASE_SECONDS / HEARTBEATS_PER_LEASE))
        wait(self.in_flight, SHUTDOWN_SECONDS)  # the rest are sent again when their leases end

    def _renew_leases(self) -> None:
        if time.monotonic() >= self.next_renewal:
            self.next_renewal = time.monotonic() + settings.LEASE_SECONDS / HEARTBEATS_PER_LEASE
            for delivery in self.in_flight.values():
                outbox.renew(delivery)

    def _start_due(self) -> None:
        while len(self.in_flight) < THREADS and (delivery := outbox.claim(self._busy_receivers())):
            future = self.pool.submit(_deliver, delivery)
            self.in_flight[future] = delivery
            future.add_done_callback(lambda _: notify(Topic.DELIVERIES))

    def _busy_receivers(self) -> list[str]:
        counts = Counter(delivery.receiver for delivery in self.in_flight.values())
        return [receiver for receiver, count in counts.items() if count >= MAX_FOR_ONE_RECEIVER]


def run_sender() -> None:
    Sender().run()


def _deliver(delivery: Delivery) -> None:
    with surviving_errors("making a delivery"):
        if Job.objects.filter(pk=delivery.job_id, request_stopped=Job.StopFlag.SET).exists():
            control.obey_flag(delivery.job_id)
        else:
            connection.close()  # a slow receiver must not hold one of the database's connections
            outbox.send(delivery)
    connection.close()
