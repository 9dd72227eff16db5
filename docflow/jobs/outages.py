"""Record that this machine cannot use the storage or its disk, until a probe succeeds again.

While its outage lasts, a machine's workers claim no document, and health checks report it.
"""

import logging
import socket
from contextlib import suppress

from django.conf import settings
from django.db.models.functions import Now

from docflow.core import storage
from docflow.core.database import OUTAGES, from_now
from docflow.core.wakeups import Topic, notify
from docflow.jobs import disk_space, originals
from docflow.jobs.models import Outage

logger = logging.getLogger(__name__)


def cause_of(error: OSError) -> str:
    """The reason without the file's path, which a job's sender must not see."""
    return error.strerror or type(error).__name__


def report(error: OSError) -> None:
    with suppress(*OUTAGES):  # SQLite may be on the same full disk
        _, is_new = Outage.objects.update_or_create(
            host=socket.gethostname(), defaults={"cause": cause_of(error), "seen_at": Now()}
        )
        if is_new:
            logger.error("Work is paused until the storage and the disk work again: %s", error)


def current() -> dict[str, str]:
    """The cause of each machine's outage. That of a machine that is gone is left out."""
    recent = Outage.objects.filter(seen_at__gte=from_now(-settings.TASK_TIMEOUT))
    return dict(recent.values_list("host", "cause"))


def is_ongoing() -> bool:
    return Outage.objects.filter(host=socket.gethostname()).exists()


def probe() -> None:
    """End this machine's outage, if it has one and files can be written and read again."""
    if not is_ongoing():
        return
    try:
        disk_space.check_writable()
        originals.check_mounted()
        storage.check_round_trip(f"probes/{socket.gethostname()}")
    except OSError as error:
        report(error)
    else:
        Outage.objects.filter(host=socket.gethostname()).delete()
        logger.warning("The storage and the disk work again")
        notify(Topic.TASKS)
