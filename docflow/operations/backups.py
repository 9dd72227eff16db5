"""Copy the database, the stored files and the secret key to a folder, and bring them back.

The service may run meanwhile. A file is stored before any row names it and never changes, so every
file that a snapshot of the database names can be copied afterwards, unless its job is deleted.
"""

import hashlib
import os
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, groupby
from pathlib import Path

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, connection
from django.db.models import Max
from django.utils import timezone
from msgspec import Struct

from docflow import __version__
from docflow.accounts.clients import check_secret_key
from docflow.accounts.models import Client
from docflow.buckets.bucket import Bucket, NoSuchObject, ObjectChanged
from docflow.buckets.parallel import for_each
from docflow.core import environment, storage
from docflow.core.database import chunks
from docflow.invoices.models import Invoice
from docflow.jobs import control
from docflow.jobs.models import Document, Job, Result, StoredPage, Task
from docflow.operations import dumps, schema

DATABASE, FILES, SECRET_KEY = "database", "files", "secret-key"
CHECKSUMS = "SHA256SUMS"
MANIFEST = "manifest.json"  # written last, so a folder that has one is complete
# Clients still hold the ids of jobs and invoices from after the backup, and stored pages are named
# after tasks whose rows are gone. None of these ids may be given again.
SKIPPED_IDS = 1_000_000


class BackupError(Exception):
    """The message says why, and what to do."""


class BackupManifest(Struct):
    version: str
    made_at: datetime
    migrations: list[str]
    checksums: str  # the SHA-256 of the list of checksums, which a cut copy would shorten
    jobs: int
    deleted_meanwhile: list[int]  # jobs in the snapshot whose files may have gone
    missing: list[str]  # files that the storage should have had
    damaged: list[str] = []  # originals whose bytes are no longer the ones uploaded


def back_up(folder: Path) -> BackupManifest:
    migrations = _check_source()
    if folder.exists() and any(folder.iterdir()):
        raise BackupError(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    made_at = timezone.now()
    (folder / SECRET_KEY).touch(0o600)
    (folder / SECRET_KEY).write_text(settings.SECRET_KEY)
    dumps.dump(folder / DATABASE)
    job_ids = list(dumps.column(folder / DATABASE, Job, "id"))
    _copy_files(job_ids, folder)
    deleted = _deleted(job_ids)
    kept, missing = len(job_ids) - len(deleted), list(_missing(folder))
    checksums = _write_checksums(folder)
    damaged = _damaged(folder)
    manifest = BackupManifest(
        __version__, made_at, migrations, checksums, kept, deleted, missing, damaged
    )
    os.sync()
    with (folder / MANIFEST).open("wb", buffering=0) as file:
        file.write(msgspec.json.encode(manifest))
        os.fsync(file.fileno())
    return manifest


def restore(folder: Path) -> BackupManifest:
    """An earlier version's rows go into that version's tables, which are then migrated."""
    manifest, store = _read_manifest(folder), storage.as_bucket()
    if _is_in_use() or any(store.entries()):
        raise BackupError("a backup is restored only into an empty database and an empty storage.")
    if not schema.migrations().applied <= set(manifest.migrations):
        raise BackupError(
            "this backup is from an earlier version, and the database already has later tables. "
            "Restore it into a new database, before any other docflow command uses that."
        )
    _verify(folder, manifest)
    _adopt_key((folder / SECRET_KEY).read_text())
    registry = schema.migrate_to(manifest.migrations)

    def put(name: str) -> None:
        with (folder / name).open("rb") as file:
            store.write(name.removeprefix(f"{FILES}/"), file)

    for_each(put, (name for _, name in _checksums(folder) if name.startswith(f"{FILES}/")))
    try:
        dumps.load(folder / DATABASE, registry)
    except IntegrityError as error:
        raise BackupError(
            f"this database takes two of the backup's names for the same: {error}. MySQL ignores "
            "case and accents. Rename one of those clients or users, back up again, and empty "
            "the storage before the next restore."
        ) from error
    for model in (Job, Task):
        last_id = max(dumps.column(folder / DATABASE, model, "id"), default=0)
        schema.skip_ids(model._meta.db_table, last_id + SKIPPED_IDS)
    schema.migrate()
    last_id = Invoice.objects.aggregate(last=Max("id"))["last"] or 0
    schema.skip_ids(Invoice._meta.db_table, last_id + SKIPPED_IDS)
    for job_id in manifest.deleted_meanwhile:
        control.delete(job_id)
    return manifest


def _check_source() -> list[str]:
    """Return the database's migrations, if they are this version's and there is work to save."""
    applied, known = schema.migrations()
    if applied and applied != known:
        raise BackupError("the database has the tables of another docflow. Use that version.")
    if not applied or not _is_in_use():
        raise BackupError(
            "there is nothing to back up. Give this command the service's DOCFLOW_DATA_DIR, "
            "DATABASE_URL and DOCFLOW_STORAGE."
        )
    check_secret_key()
    return sorted(applied)


def _is_in_use() -> bool:
    tables = connection.introspection.table_names()
    return any(
        model._meta.db_table in tables and model.objects.exists() for model in (Client, User)
    )


def _copy_files(job_ids: list[int], folder: Path) -> None:
    store = storage.as_bucket()

    def get(key: str) -> None:
        copy = folder / FILES / key
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            with copy.open("wb") as file:
                store.download(key, file)
        except (NoSuchObject, ObjectChanged):  # just deleted, or begun after the snapshot
            copy.unlink()

    for_each(get, dumps.column(folder / DATABASE, Document, "key"))
    for_each(get, _keys_of_jobs(store, job_ids))


def _keys_of_jobs(store: Bucket, job_ids: list[int]) -> Iterator[str]:
    """Jobs' folders come in groups. Listing a group at once saves S3 a request for each job."""
    folders = (Job(pk=pk).folder.rpartition("/") for pk in job_ids)
    for group, members in groupby(folders, key=lambda parts: parts[0]):
        names = {name for _, _, name in members}
        for entry in store.entries(group):
            if entry.key.removeprefix(f"{group}/").partition("/")[0] in names:
                yield entry.key


def _deleted(job_ids: list[int]) -> list[int]:
    deleted = []
    for some in chunks(job_ids):
        left = Job.objects.filter(pk__in=some).values_list("pk", flat=True)
        deleted += sorted(set(some) - set(left))
    return deleted


def _missing(folder: Path) -> Iterator[str]:
    for model in (Document, Result, StoredPage):
        ids, keys = (dumps.column(folder / DATABASE, model, name) for name in ("id", "key"))
        for pk, key in zip(ids, keys, strict=True):
            is_absent = key and not (folder / FILES / key).exists()
            if is_absent and model._default_manager.filter(pk=pk).exists():
                yield key


def _damaged(folder: Path) -> list[str]:
    keys, digests = (dumps.column(folder / DATABASE, Document, name) for name in ("key", "sha256"))
    uploaded = {f"{FILES}/{key}": sha256 for key, sha256 in zip(keys, digests, strict=True)}
    return [
        name.removeprefix(f"{FILES}/")
        for sha256, name in _checksums(folder)
        if uploaded.get(name, sha256) != sha256
    ]


def _write_checksums(folder: Path) -> str:
    with (folder / CHECKSUMS).open("w") as sums:
        for place, _, names in os.walk(folder):
            for path in (Path(place, name) for name in names if name != CHECKSUMS):
                sums.write(f"{_sha256(path)}  {path.relative_to(folder)}\n")
    return _sha256(folder / CHECKSUMS)


def _read_manifest(folder: Path) -> BackupManifest:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=BackupManifest)
    except (FileNotFoundError, msgspec.DecodeError):
        raise BackupError(
            f"{folder} is not a finished backup: it lacks a valid {MANIFEST}."
        ) from None
    if not set(manifest.migrations) <= schema.migrations().known:
        raise BackupError(
            f"this backup is from a later docflow ({manifest.version}), whose tables this one "
            "does not know. Restore it with that version or a later one."
        )
    return manifest


def _checksums(folder: Path) -> Iterator[list[str]]:
    with (folder / CHECKSUMS).open() as sums:
        yield from (line.rstrip("\n").split("  ", 1) for line in sums)


def _verify(folder: Path, manifest: BackupManifest) -> None:
    for sha256, name in chain([[manifest.checksums, CHECKSUMS]], _checksums(folder)):
        if not (folder / name).is_file() or _sha256(folder / name) != sha256:
            raise BackupError(f"the backup is damaged: {name} is missing or has changed.")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _adopt_key(key: str) -> None:
    if environment.text("DOCFLOW_SECRET_KEY", key) != key:
        raise BackupError(
            f"DOCFLOW_SECRET_KEY is not the backup's. Unset it, or set it to what {SECRET_KEY} "
            "in the backup holds."
        )
    if key != settings.SECRET_KEY:
        (settings.DATA_DIR / SECRET_KEY).write_text(key)
        os.sync()
        settings.SECRET_KEY = key  # for migrations that read encrypted columns
