"""Refuse new work while a disk is nearly full, so that accepted work has the space to finish."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection

from docflow.core.errors import DiskFull

# The size of the ballast file, and the free space under which a disk counts as full.
BALLAST_BYTES, FULL_BYTES = 64 * 2**20, 2**20


def free_bytes() -> dict[Path, int]:
    """The free space for each local folder that docflow writes to."""
    storage = settings.STORAGES["default"]["OPTIONS"].get("location", settings.DATA_DIR)
    folders = [folder for folder in (settings.DATA_DIR, storage) if folder.exists()]
    return {folder: shutil.disk_usage(folder).free for folder in folders}


def check_free_space(wanted_bytes: int = 0) -> None:
    for folder, free in free_bytes().items():
        if free - wanted_bytes < settings.MIN_FREE_BYTES:
            raise DiskFull(
                f"The disk of {folder} is nearly full: {free // 2**20:,} MB are free, and "
                f"DOCFLOW_MIN_FREE_MB keeps {settings.MIN_FREE_BYTES // 2**20:,} in reserve."
            )


def check_writable() -> None:
    """Raise OSError unless workers can write. The ballast's space is not for them."""
    if min(free_bytes().values()) < min(
        2 * BALLAST_BYTES, max(settings.MIN_FREE_BYTES, FULL_BYTES)
    ):
        raise DiskFull(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with tempfile.TemporaryFile(dir=settings.RUN_DIR, buffering=0) as file:
        file.write(b"A test.")


def adjust_ballast() -> None:
    """Reserve space in a file, and free it on a full disk: SQLite needs space even to delete."""
    if connection.vendor != "sqlite":
        return
    ballast, free = settings.RUN_DIR / "ballast", shutil.disk_usage(settings.RUN_DIR).free
    if free < FULL_BYTES:
        ballast.unlink(missing_ok=True)
    elif free > 3 * BALLAST_BYTES and not ballast.exists():
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, BALLAST_BYTES)
