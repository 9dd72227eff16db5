"""Stored files. Rows hold the keys that Django's storage gave them, never paths."""

import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


class DurableFolder(FileSystemStorage):
    """A folder whose files are on the disk before any row can refer to them."""

    def _save(self, name: str, content: File) -> str:
        key: str = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(key))
        _flush(path)
        _flush(path.parent)
        return key


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def local_path(key: str) -> str:
    """Where a process on this machine can read the stored file."""
    return default_storage.path(key)


def delete_folder(prefix: str) -> None:
    try:
        _, names = default_storage.listdir(prefix)
    except FileNotFoundError:
        return
    for name in names:
        default_storage.delete(f"{prefix}/{name}")
    default_storage.delete(prefix)
