"""The interface that folders and S3 stores share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile

from docflow.buckets.keys import readable
from ocr.errors import DocumentError
from ocr.limits import check_bytes


class BucketEntry(NamedTuple):
    key: str
    size: int
    modified: int  # nanoseconds, by the store's clock
    version: str  # changes whenever the content does, and sometimes when it does not


class NoSuchObject(DocumentError):
    def __init__(self, bucket: str, key: str) -> None:
        super().__init__("no_such_object", f"The bucket {bucket} has no file {readable(key)}.")


class UnreadableObject(DocumentError):
    def __init__(self, bucket: str, key: str, reason: str) -> None:
        message = f"The file {readable(key)} in the bucket {bucket} cannot be read: {reason}."
        super().__init__("unreadable_object", message)


class ObjectChanged(DocumentError):
    def __init__(self, key: str) -> None:
        message = f"The file {readable(key)} is still being written. Try again when it is complete."
        super().__init__("object_changed", message)


@dataclass(frozen=True)
class Fetched:
    """A private copy of one version of an object."""

    bucket: str
    entry: BucketEntry
    file: File


class Bucket(ABC):
    """Files stored under keys. A bad request raises DocumentError, and a failing store OSError."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def stat(self, key: str, version_id: str = "") -> BucketEntry | None:
        """None if there is no such file. `version_id` is S3's name for an earlier version."""

    @abstractmethod
    def entries(self, folder: str = "") -> Iterator[BucketEntry]:
        """Every file under the folder, at any depth and in any order."""

    @abstractmethod
    def download(self, key: str, target: IO[bytes], version_id: str = "") -> BucketEntry:
        """Copy one complete version of the file to `target`, and return that version's entry."""

    @abstractmethod
    def write(self, key: str, content: IO[bytes]) -> None:
        """Create or replace a file atomically."""

    @abstractmethod
    def move(self, entry: BucketEntry, key: str) -> None:
        """Give the file another key, unless it is gone or no longer what `entry` describes."""

    def has_folder(self, folder: str) -> bool:
        return True  # in S3, a folder with no files cannot be told from none

    @contextmanager
    def fetch(self, key: str, version_id: str = "") -> Iterator[Fetched]:
        """Download a document to a temporary file, unless it is empty or too large."""
        check_bytes(self.require(key, version_id).size)
        with TemporaryUploadedFile("document", None, 0, None) as file:
            file.name = readable(key.rpartition("/")[2]).replace("\\", "_")
            entry = self.download(key, file, version_id)
            file.flush()
            file.seek(0)
            file.size = entry.size
            yield Fetched(self.name, entry, file)

    def require(self, key: str, version_id: str = "") -> BucketEntry:
        if not (entry := self.stat(key, version_id)):
            raise NoSuchObject(self.name, key)
        return entry
