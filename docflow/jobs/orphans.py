"""Delete stored files that nothing refers to, even after a crash.

No transaction covers both the storage and the database. So an Orphan row is written before its
files can become unreferenced. The row is deleted after the files are, or in the transaction that
starts to refer to them.
"""

import logging

from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models.functions import Now

from docflow.buckets.s3 import VersionsKept
from docflow.core.database import BATCH_ROWS, OUTAGES, from_now
from docflow.core.storage import delete_matching
from docflow.jobs import originals
from docflow.jobs.models import Orphan

logger = logging.getLogger(__name__)

KEPT_VERSIONS_RETRY_SECONDS = 3600  # a permission or a retention lock does not change soon


def expect(key: str) -> None:
    """Call this before storing the file. It is deleted unless `keep` is called in time."""
    Orphan.objects.create(pattern=key, due_at=from_now(settings.TASK_TIMEOUT))


def keep(key: str) -> None:
    """Call this in the transaction that refers to the file."""
    if not Orphan.objects.filter(pattern=key, is_deleting=False).delete()[0]:
        delete_matching(key)  # it may have been stored after the sweep
        raise OperationalError("The file took longer to store than DOCFLOW_TASK_TIMEOUT.")


def delete_later(pattern: str) -> None:
    """Have a sweep delete these files."""
    Orphan.objects.create(pattern=pattern)


def delete_on_commit(pattern: str) -> None:
    delete_later(pattern)
    transaction.on_commit(lambda: clear(pattern))


def clear(pattern: str) -> None:
    """Delete the files now, unless they were kept. What fails is left to a later sweep."""
    row = Orphan.objects.filter(pattern=pattern)
    try:
        # The row is marked first, so that `keep` cannot succeed while the file is being deleted.
        if row.exists() and row.update(is_deleting=True, due_at=from_now(settings.RETRY_INTERVAL)):
            originals.check_before_writing()
            delete_matching(pattern)
            row.delete()
    except VersionsKept as error:
        row.update(problem=error.strerror, due_at=from_now(KEPT_VERSIONS_RETRY_SECONDS))
    except (OSError, *OUTAGES) as error:
        logger.warning("%s will be deleted later: %s", pattern, error)


def clear_due() -> None:
    due = Orphan.objects.filter(due_at__lte=Now())
    for pattern in due.values_list("pattern", flat=True)[:BATCH_ROWS]:
        clear(pattern)


def kept_versions() -> str:
    """Why the S3 store still holds old versions of deleted files, if it does."""
    return Orphan.objects.exclude(problem="").values_list("problem", flat=True).first() or ""
