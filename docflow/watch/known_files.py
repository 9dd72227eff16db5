"""Remember which files have had their job. The database settles races between machines."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import IntegrityError, transaction

from docflow.buckets.bucket import Bucket, BucketEntry
from docflow.core.database import digest
from docflow.watch.models import KnownFile


class Overtaken(Exception):
    """Another watcher dealt with the file first."""


def unknown(bucket: Bucket, entries: Sequence[BucketEntry]) -> list[BucketEntry]:
    """Those that are not known in this version.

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


def recall(bucket: Bucket, key: str) -> KnownFile:
    """Call this before looking at the file, so that `replace` can tell if that look is stale."""
    place = _file_digest(bucket, key)
    return KnownFile.objects.filter(digest=place).first() or KnownFile(digest=place)


def replace(recalled: KnownFile, version: str, content: str) -> None:
    """Raises Overtaken if the row has changed since it was recalled."""
    fields = {"version": version, "content": content, "revision": recalled.revision + 1}
    if recalled.revision:
        row = KnownFile.objects.filter(digest=recalled.digest, revision=recalled.revision)
        if not row.update(**fields):
            raise Overtaken
        return
    try:
        with transaction.atomic():
            KnownFile.objects.create(digest=recalled.digest, **fields)
    except IntegrityError:
        raise Overtaken from None


def forget_if_gone(bucket: Bucket, key: str) -> None:
    """So that the same file, put there again, is processed again."""
    recalled = recall(bucket, key)
    if recalled.version and not bucket.stat(key):
        row = KnownFile.objects.filter(digest=recalled.digest, revision=recalled.revision)
        row.update(version="", content="", revision=recalled.revision + 1)


def mark_processed(bucket: Bucket, entry: BucketEntry) -> None:
    """Say that the file needs no job, without reading it."""
    with suppress(Overtaken):
        replace(recall(bucket, entry.key), entry.version, stamp(entry))


def stamp(entry: BucketEntry) -> str:
    """Stands for the content of a file that was not read. New permissions do not change it."""
    return f"{entry.size}@{entry.modified}"


def note_result(key: str, sha256: str) -> None:
    """Call this before writing the file."""
    KnownFile.objects.get_or_create(digest=_result_digest(key, sha256))


def is_result(key: str, sha256: str) -> bool:
    return KnownFile.objects.filter(digest=_result_digest(key, sha256)).exists()


def _file_digest(bucket: Bucket, key: str) -> str:
    return digest(f"{bucket.name}/{key}")


def _result_digest(key: str, content: str | int) -> str:
    """Without the folder: people file results away, and a bucket may have two names."""
    return digest(f"/{key.rpartition('/')[2]}/{content}")
