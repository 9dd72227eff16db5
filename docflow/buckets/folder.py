"""A bucket that is a folder on this machine, or a share mounted on it."""

import errno
import hashlib
import logging
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from docflow.buckets import keys
from docflow.buckets.bucket import (
    Bucket,
    BucketEntry,
    NoSuchObject,
    ObjectChanged,
    UnreadableObject,
)

logger = logging.getLogger(__name__)

ABSENT = (FileNotFoundError, NotADirectoryError)
UNREADABLE = (errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG)
LOCKED_BY_ITS_WRITER = (errno.EAGAIN, errno.EBUSY, errno.ETXTBSY)


class FolderBucket(Bucket):
    def __init__(self, name: str, root: Path) -> None:
        super().__init__(name)
        self.root = root
        self._reported: set[str] = set()

    def stat(self, key: str, version_id: str = "") -> BucketEntry | None:
        if version_id:
            raise UnreadableObject(self.name, key, "a folder keeps no versions")
        with self._reading(key), suppress(*ABSENT), self._locate(key) as (folder, name):
            status = os.stat(name, dir_fd=folder, follow_symlinks=False)
            return _entry(key, status) if stat.S_ISREG(status.st_mode) else None
        return None

    def entries(self, folder: str = "") -> Iterator[BucketEntry]:
        """Links are not followed, and hidden folders, such as a share's snapshots, not entered."""
        self._check_root()
        waiting = [folder]
        while waiting:
            parent = waiting.pop()
            for child in self._children(parent):
                key = keys.join(parent, keys.from_path(child.name))
                with suppress(*ABSENT, PermissionError):
                    if child.is_file(follow_symlinks=False):
                        yield _entry(key, child.stat(follow_symlinks=False))
                    elif child.is_dir(follow_symlinks=False) and not child.name.startswith("."):
                        waiting.append(key)

    def has_folder(self, folder: str) -> bool:
        return (self.root / keys.to_path(folder)).is_dir()

    @contextmanager
    def open(self, key: str) -> Iterator[IO[bytes]]:
        self.require(key)
        with self._reading(key), self._locate(key) as (folder, name):
            # Without O_NONBLOCK, a pipe put in the file's place would hang this for ever.
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        with os.fdopen(descriptor, "rb") as file:
            yield file

    def download(self, key: str, target: IO[bytes], version_id: str = "") -> BucketEntry:
        with self.open(key) as file:
            entry = _entry(key, os.fstat(file.fileno()))
            shutil.copyfileobj(file, target)
            if not _is_same(entry, os.fstat(file.fileno())):
                raise ObjectChanged(key)
        return entry

    def write(self, key: str, content: IO[bytes]) -> None:
        with self._locate(key, create=True) as (folder, name):
            # The name is derived from the file's, so a retry removes what a crash left behind.
            temporary = f".docflow-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.part"
            with suppress(FileNotFoundError):
                os.unlink(temporary, dir_fd=folder)
            descriptor = os.open(
                temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder
            )
            with os.fdopen(descriptor, "wb") as file:
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(descriptor)
            os.rename(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
            _flush(folder)

    def move(self, entry: BucketEntry, key: str) -> None:
        if not self.stat(entry.key):
            return
        with (
            self._locate(entry.key) as (source, old),
            self._locate(key, create=True) as (target, new),
        ):

            def is_unchanged() -> bool:
                return _is_same(entry, os.stat(old, dir_fd=source, follow_symlinks=False))

            if not is_unchanged():
                return
            try:
                os.rename(old, new, src_dir_fd=source, dst_dir_fd=target)
            except OSError as error:
                # A move between two volumes, as is common in containers.
                if error.errno != errno.EXDEV:
                    raise
                with self.open(entry.key) as content:
                    self.write(key, content)
                if is_unchanged():
                    os.unlink(old, dir_fd=source)
            _flush(target)

    def _children(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(self._resolve(folder) if folder else self.root) as children:
                yield from children
        except ABSENT:
            return
        except PermissionError:
            if not folder:
                raise
            if folder not in self._reported:
                self._reported.add(folder)
                logger.warning("Bucket %s: no permission to list %r", self.name, folder)

    def _resolve(self, key: str) -> Path:
        keys.check_key(key)
        path = Path(os.path.realpath(self.root / keys.to_path(key)))
        if self.root not in path.parents:
            raise keys.invalid_key("leads out of the bucket through a link")
        return path

    @contextmanager
    def _locate(self, key: str, create: bool = False) -> Iterator[tuple[int, str]]:
        """Yield a descriptor of the file's folder, and the file's name in it.

        Symbolic links are resolved first and refused from then on, so a link that is created
        meanwhile cannot lead out of the bucket.
        """
        *parents, name = self._resolve(key).relative_to(self.root).parts
        self._check_root()
        folder = os.open(self.root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for parent in parents:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(parent, dir_fd=folder)
                inner = os.open(parent, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                os.close(folder)
                folder = inner
            yield folder, name
        finally:
            os.close(folder)

    def _check_root(self) -> None:
        """A share that is not mounted is an outage, not an empty bucket."""
        if not self.root.is_dir():
            raise OSError(f"The folder of the bucket {self.name} is missing")

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        try:
            yield
        except ABSENT:
            raise NoSuchObject(self.name, key) from None
        except OSError as error:
            if error.errno in UNREADABLE:
                raise UnreadableObject(self.name, key, str(error.strerror).lower()) from None
            if error.errno in LOCKED_BY_ITS_WRITER:
                raise ObjectChanged(key) from None
            raise


def _entry(key: str, status: os.stat_result) -> BucketEntry:
    # A copy can keep the size and time of the file that it replaces, but not its ctime.
    version = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    return BucketEntry(key, status.st_size, status.st_mtime_ns, version)


def _is_same(entry: BucketEntry, status: os.stat_result) -> bool:
    return (entry.size, entry.modified) == (status.st_size, status.st_mtime_ns)


def _flush(folder: int) -> None:
    with suppress(OSError):  # some network file systems cannot flush a folder
        os.fsync(folder)
