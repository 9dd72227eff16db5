"""django-q2 as a pool of worker processes.

Its own queue has no priorities and cannot cancel, so the only task that it gets is to run our
worker loop for a while. Workers wait inside that loop, where a wake-up reaches them at once and
where a killed worker cannot leave django-q2's queue locked.
"""

import time
import uuid
from functools import cache

from django.utils import timezone
from django_q.brokers import Broker
from django_q.cluster import Cluster
from django_q.signing import SignedPackage

from docflow.core import process_state
from docflow.workers.worker import WorkerLoop

LOOP_SECONDS = 30


class WorkerLoopBroker(Broker):
    def dequeue(self) -> list[tuple[None, str]]:
        """Return another run of the loop. The caller blocks until a worker is free to take it."""
        if process_state.stopping.value:
            time.sleep(0.01)  # the loop now returns at once, so this avoids spinning
        task = {
            "id": uuid.uuid4().hex,
            "name": "worker loop",
            "func": f"{__name__}.run_worker_loop",
            "args": (),
            "kwargs": {},
            "started": timezone.now(),
        }
        return [(None, SignedPackage.dumps(task))]


def run_worker_loop() -> None:
    _this_worker().work_for(LOOP_SECONDS)


@cache
def _this_worker() -> WorkerLoop:
    return WorkerLoop()


def run_cluster() -> None:
    """Return when SIGTERM has stopped the workers, or django-q2's sentinel has died."""
    cluster = Cluster()
    cluster.start()
    while cluster.sentinel.is_alive():
        time.sleep(0.2)
