"""Remember which files have had their job. The database settles races between machines."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import IntegrityError, transaction

from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.core.database import digest
from docflow.watch.models import KnownFile


class ConcurrentChange(Exception):
    """Another watcher dealt with the file first."""


def unknown(bucket: Bucket, entries: Sequence[BucketEntry]) -> list[BucketEntry]:
    """The entries whose current version has had no job.

    Results that an earlier release wrote were noted by name and size, and are left out too.
    """
    digests = [(_file_digest(bucket, e.key), _result_digest(e.key, e.size)) for e in entries]
    rows = KnownFile.objects.filter(digest__in=[each for pair in digests for each in pair])
    versions = dict(rows.values_list("digest", "version"))
    return [
        entry
        for entry, (place, result) in zip(entries, digests, strict=True)
        if versions.get(place) != entry.version and result not in versions
    ]


def load(bucket: Bucket, key: str) -> KnownFile:
    """Read the file's row. Do so before reading the file, so that `replace` can detect a race."""
    place = _file_digest(bucket, key)
    return KnownFile.objects.filter(digest=place).first() or KnownFile(digest=place)


def replace(known: KnownFile, version: str, content: str) -> None:
    """Update the row, or raise ConcurrentChange if it has changed since it was loaded."""
    fields = {"version": version, "content": content, "revision": known.revision + 1}
    if known.revision:
        row = KnownFile.objects.filter(digest=known.digest, revision=known.revision)
        if not row.update(**fields):
            raise ConcurrentChange
        return
    try:
        with transaction.atomic():
            KnownFile.objects.create(digest=known.digest, **fields)
    except IntegrityError:
        raise ConcurrentChange from None


def forget_if_gone(bucket: Bucket, key: str) -> None:
    """Forget a deleted file, so that it is processed again if it is put back."""
    known = load(bucket, key)
    if known.version and not bucket.stat(key):
        row = KnownFile.objects.filter(digest=known.digest, revision=known.revision)
        row.update(version="", content="", revision=known.revision + 1)


def mark_processed(bucket: Bucket, entry: BucketEntry) -> None:
    """Say that the file needs no job, without reading it."""
    with suppress(ConcurrentChange):
        replace(load(bucket, entry.key), entry.version, stamp(entry))


def stamp(entry: BucketEntry) -> str:
    """Identify the content of a file that was not read. New permissions do not change it."""
    return f"{entry.size}@{entry.modified}"


def note_result(key: str, sha256: str) -> None:
    """Call this before writing the file."""
    KnownFile.objects.get_or_create(digest=_result_digest(key, sha256))


def is_result(key: str, sha256: str) -> bool:
    return KnownFile.objects.filter(digest=_result_digest(key, sha256)).exists()


def _file_digest(bucket: Bucket, key: str) -> str:
    return digest(f"{bucket.name}/{key}")


def _result_digest(key: str, content: str | int) -> str:
    """Ignore the folder, since people move results elsewhere and a bucket may have two names."""
    return digest(f"/{key.rpartition('/')[2]}/{content}")
