"""Check a stored original against its SHA-256, and tell a lost file from an absent storage."""

import errno
import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from docflow.buckets.bucket import NoSuchObject
from docflow.core import storage
from docflow.core.errors import LostFile
from docflow.jobs.models import Document, Job

DOCUMENTS_TRIED = 3  # several, so that one lost file is not mistaken for a missing storage
REMEDY = "Upload the file again, which also repairs the original for its earlier jobs."


class WrongStorage(OSError):
    """`strerror` is for a job's sender. The full message, with a path, is for the operator."""

    def __str__(self) -> str:
        return (
            f"The newest documents are not in {settings.STORAGE or default_storage.path('')}. "
            "Every machine needs the same DOCFLOW_STORAGE, and a share must be mounted. If the "
            "files are lost, restore a backup, or serve with DOCFLOW_WORKERS=0 and delete their "
            "jobs."
        )


def source_path(job: Job) -> str:
    """The local path of the file that the job's pages are read from."""
    assert job.document
    if not job.replacement_key:
        return verified_path(job.document)
    with reporting_loss():
        return storage.local_path(job.replacement_key)


def verified_path(document: Document) -> str:
    """The local path of the original, whose content is exactly what was uploaded."""
    with reporting_loss(f"The stored original is missing. {REMEDY}", document):
        path = storage.local_path(document.key)
        if _local_digest(path) != document.sha256:
            storage.evict_cached(document.key)  # perhaps only this machine's copy is damaged
            if _local_digest(storage.local_path(document.key)) != document.sha256:
                raise LostFile(f"The stored original is damaged. {REMEDY}")
    return path


def is_intact(document: Document) -> bool:
    """Read the original from the storage itself, not from this machine's cache."""
    with tempfile.TemporaryFile() as copy:
        try:
            storage.as_bucket().download(document.key, copy)
        except NoSuchObject:
            return False
        copy.seek(0)
        return hashlib.file_digest(copy, "sha256").hexdigest() == document.sha256


@contextmanager
def reporting_loss(
    message: str = "One of this job's stored files is missing. Resubmit the job.",
    document: Document | None = None,
) -> Iterator[None]:
    """Turn a missing file into LostFile, unless the others are missing too, as on a lost mount."""
    try:
        yield
    except LostFile:
        raise
    except FileNotFoundError:
        check_mounted(apart_from=document)
        raise LostFile(message) from None


def check_mounted(apart_from: Document | None = None) -> None:
    """Raise WrongStorage if the storage has none of the newest documents."""
    newest = Document.objects.exclude(pk=apart_from and apart_from.pk).order_by("-id")
    ids = dict(newest.values_list("key", "id")[:DOCUMENTS_TRIED])
    # The rows are read again, because the documents may have been deleted during the check.
    if not any(map(default_storage.exists, ids)) and newest.filter(pk__in=ids.values()).exists():
        raise WrongStorage(errno.ENODEV, "the newest documents are not in the storage")


def check_before_writing(apart_from: Document | None = None) -> None:
    """Like `check_mounted`, but cheap enough to call before every write and every deletion.

    Both succeed in an empty mount point, and are undone when the share returns.
    """
    if storage.may_be_unmounted():
        check_mounted(apart_from)


def _local_digest(path: str) -> str:
    status = Path(path).stat()
    return _digest_of_version(path, status.st_ino, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _digest_of_version(path: str, *version: int) -> str:
    """Cached, since a long document is asked for by each of its many tasks."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
