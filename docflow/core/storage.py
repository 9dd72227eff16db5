"""Stored files. Rows hold the keys that Django's storage gave them, never paths."""

import errno
import fcntl
import fnmatch
import io
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage, default_storage

from docflow.buckets.bucket import Bucket, NoSuchObject, UnreadableObject
from docflow.buckets.folder import FolderBucket
from docflow.buckets.parallel import for_each, in_parallel
from docflow.buckets.s3 import S3Bucket, VersionsKept
from docflow.core.database import digest

DOCUMENTS = "documents"  # the folder of the originals
# Another machine may have deleted the job, so no copy is kept for long.
UNUSED_COPY_SECONDS = 3600


class DurableFolder(FileSystemStorage):
    """A folder whose files are on the disk before any row can refer to them."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        return self.save_all({str(name): content})[0]

    def save_all(self, files: Mapping[str, Any]) -> list[str]:
        """Save files under exactly these keys, skipping Django's search for a free, valid name."""
        keys = [self._save_whole(*file) for file in files.items()]
        paths = [f"{self.location}/{key}" for key in keys]
        for_each(_flush, paths)  # together, so that they share the journal's commits
        for folder in {path.rpartition("/")[0] for path in paths}:
            with suppress(OSError):  # some network file systems cannot flush a folder
                _flush(folder)
        return keys

    def _save_whole(self, name: str, content: File) -> str:
        """Check the size, since Django's move to another disk ignores a short last write."""
        size = content.size
        key: str = self._save(name, content)  # type: ignore[attr-defined]
        if Path(self.location, key).stat().st_size < size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), key)
        return key


class ScratchFile(File):
    """A file on disk that is not opened, so that a storage on the same disk can just rename it."""

    def __init__(self, path: Path) -> None:
        super().__init__(None, str(path))
        self.size = path.stat().st_size

    def temporary_file_path(self) -> str:
        return str(self.name)


class CachedS3(Storage):
    """An S3 bucket, read through this machine's copies. A key's content never changes."""

    def __init__(self, url: str) -> None:
        self.bucket = S3Bucket("DOCFLOW_STORAGE", url)
        self.copies = settings.RUN_DIR / "cache"
        self.locks = settings.RUN_DIR / "cache-locks"
        for folder in (self.copies, self.locks):
            folder.mkdir(parents=True, exist_ok=True)

    def path(self, name: str) -> str:
        copy = self._copy(name)
        with self._locked(copy):  # workers that share a document wait for one download
            if not copy.exists():
                with _as_os_errors(name), self._new_copy(copy) as temporary:
                    self.bucket.download(name, temporary)
            # The engine knows an open document by its modification time, so that has to stay.
            os.utime(copy, ns=(time.time_ns(), copy.stat().st_mtime_ns))
        return str(copy)

    def _open(self, name: str, mode: str = "rb") -> File:
        return File(Path(self.path(name)).open(mode))

    def save_all(self, files: Mapping[str, File]) -> list[str]:
        def save(name: str) -> str:
            with files[name].open("rb") as content:
                return self._save(name, content)

        return list(in_parallel(save, files))

    def _save(self, name: str, content: File) -> str:
        with self._new_copy(self._copy(name)) as temporary:
            content.seek(0)
            shutil.copyfileobj(content, temporary)
            temporary.seek(0)
            self.bucket.write(name, temporary)
        return name

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # keys are made unique, so asking the store would only cost a request

    def exists(self, name: str) -> bool:
        with _as_os_errors(name):
            return self.bucket.stat(name) is not None

    def size(self, name: str) -> int:
        with _as_os_errors(name):
            return self.bucket.require(name).size

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        inside = [e.key.removeprefix(f"{path}/").partition("/") for e in self.bucket.entries(path)]
        folders = sorted({name for name, slash, _ in inside if slash})
        return folders, [name for name, slash, _ in inside if not slash]

    def delete(self, name: str) -> None:
        self.bucket.delete(name)
        self.evict(name)

    def erase(self, pattern: str) -> None:
        """Like `delete_matching`, with every old version that the bucket keeps."""
        start = pattern.removesuffix("*")
        names = [pattern] if start == pattern else [e.key for e in self.bucket.starting_with(start)]
        for name in names:
            self.evict(name)
        # With no file left, deleting the pattern itself tells whether the bucket has versions.
        if any(list(in_parallel(self.bucket.delete, names or [pattern]))):
            self.bucket.delete_versions(start, is_prefix=start != pattern)

    def evict(self, name: str) -> None:
        self._copy(name).unlink(missing_ok=True)

    def trim(self) -> None:
        """Evict the least recently used copies, but none that a running task may be reading."""
        uses = []
        for copy in self.copies.iterdir():
            with suppress(FileNotFoundError):
                status = copy.stat()
                uses.append((max(status.st_atime, status.st_mtime), status.st_size, copy))
        excess = sum(size for _, size, _ in uses) - settings.CACHE_BYTES
        for used_at, size, copy in sorted(uses):
            unused = time.time() - used_at
            if unused < settings.TASK_TIMEOUT or (excess <= 0 and unused < UNUSED_COPY_SECONDS):
                break
            copy.unlink(missing_ok=True)
            excess -= size

    def _copy(self, name: str) -> Path:
        return self.copies / digest(name)

    @contextmanager
    def _new_copy(self, copy: Path) -> Iterator[IO[bytes]]:
        with tempfile.NamedTemporaryFile(dir=self.copies) as temporary:
            yield temporary.file
            temporary.flush()
            os.fsync(temporary.fileno())  # or a power cut could leave a short copy to be trusted
            copy.unlink(missing_ok=True)
            with suppress(FileExistsError):
                copy.hardlink_to(temporary.name)

    @contextmanager
    def _locked(self, copy: Path) -> Iterator[None]:
        with (self.locks / copy.name[:2]).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


@contextmanager
def _as_os_errors(name: str) -> Iterator[None]:
    try:
        yield
    except NoSuchObject:
        raise FileNotFoundError(errno.ENOENT, "No such file in DOCFLOW_STORAGE", name) from None
    except UnreadableObject as error:  # an outage, since the sender is not at fault
        raise OSError(errno.EACCES, error.message) from None


def _flush(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def store(files: Mapping[str, bytes | Path]) -> list[str]:
    """Store the files and return their keys. A file that is given by its path may be moved."""
    contents = {
        key: ContentFile(content) if isinstance(content, bytes) else ScratchFile(content)
        for key, content in files.items()
    }
    return cast("DurableFolder | CachedS3", default_storage).save_all(contents)


def local_path(key: str) -> str:
    """Where a process on this machine can read the stored file."""
    path = default_storage.path(key)
    Path(path).stat()  # so that a missing file is noticed here, whichever the storage
    return path


def open_for_delivery(key: str) -> File:
    """Staff read why a delivery failed, so a missing file's error has a remedy and no path."""
    try:
        return default_storage.open(key)
    except FileNotFoundError:
        raise FileNotFoundError(
            "One of this job's stored files is missing. If the storage works, resubmit the job."
        ) from None


def may_be_unmounted() -> bool:
    """Whether the storage is a folder that shows no sign of ever having held a document."""
    return not isinstance(default_storage, CachedS3) and not default_storage.exists(DOCUMENTS)


def local_paths(keys: Iterable[str]) -> Iterator[str]:
    return (in_parallel if isinstance(default_storage, CachedS3) else map)(local_path, keys)


def as_bucket() -> Bucket:
    """The storage itself, for copying many files that should not pass through the cache."""
    if isinstance(default_storage, CachedS3):
        return default_storage.bucket
    return FolderBucket("DOCFLOW_STORAGE", Path(default_storage.path("")))


def check_round_trip(key: str) -> None:
    """Write a small file, read it back and delete it. Raise OSError if the storage cannot."""
    bucket = as_bucket()
    try:
        default_storage.delete(key)  # an interrupted check may have left it
        default_storage.save(key, ContentFile(b"A test."))
        with _as_os_errors(key):
            bucket.download(key, io.BytesIO())
    finally:
        with suppress(VersionsKept):
            delete_matching(key)


def evict_cached(key: str) -> None:
    if isinstance(default_storage, CachedS3):
        default_storage.evict(key)


def trim_cache() -> None:
    if isinstance(default_storage, CachedS3):
        default_storage.trim()


def delete_matching(pattern: str) -> None:
    """Delete one key, or `folder/*`, or the files in a folder that are named `folder/start*`."""
    folder, _, name = pattern.rpartition("/")
    if isinstance(default_storage, CachedS3):
        default_storage.erase(pattern)
    elif name == "*":
        delete_folder(folder)
    elif name.endswith("*"):
        with suppress(FileNotFoundError):
            _delete_files(folder, fnmatch.filter(default_storage.listdir(folder)[1], name))
    else:
        default_storage.delete(pattern)


def delete_folder(prefix: str) -> None:
    try:
        folders, names = default_storage.listdir(prefix)
    except FileNotFoundError:
        return
    for folder in folders:
        delete_folder(f"{prefix}/{folder}")
    _delete_files(prefix, names)
    default_storage.delete(prefix)


def _delete_files(folder: str, names: list[str]) -> None:
    for_each(default_storage.delete, (f"{folder}/{name}" for name in names))
