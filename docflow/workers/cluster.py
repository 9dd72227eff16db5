"""django-q2 as a pool of worker processes.

Its own queue has no priorities and cannot cancel, so what it hands out is only a shift: leave to
claim our tasks for a while. Workers wait for tasks inside their shift, where a bell reaches them
at once and where being killed cannot leave django-q2's queue locked.
"""

import time
import uuid
from functools import cache

from django.utils import timezone
from django_q.brokers import Broker
from django_q.cluster import Cluster
from django_q.signing import SignedPackage

from docflow.core import process_state
from docflow.workers.worker import WorkLoop

SHIFT_SECONDS = 30


class ShiftBroker(Broker):
    def dequeue(self) -> list[tuple[None, str]]:
        """There is always another shift. The caller blocks until a worker is free to take it."""
        if process_state.stopping.value:
            time.sleep(0.01)  # shifts now end as they begin
        shift = {
            "id": uuid.uuid4().hex,
            "name": "shift",
            "func": f"{__name__}.work_shift",
            "args": (),
            "kwargs": {},
            "started": timezone.now(),
        }
        return [(None, SignedPackage.dumps(shift))]


def work_shift() -> None:
    _this_worker().work_for(SHIFT_SECONDS)


@cache
def _this_worker() -> WorkLoop:
    return WorkLoop()


def run_cluster() -> None:
    """Return when SIGTERM has stopped the workers, or their guard has died."""
    cluster = Cluster()
    cluster.start()
    while cluster.sentinel.is_alive():
        time.sleep(0.2)
