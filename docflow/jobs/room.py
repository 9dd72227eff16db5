"""Take no new work while a disk is nearly full, so that accepted work has room to end."""

import shutil
from pathlib import Path

from django.conf import settings


class DiskFull(OSError):
    """Like any failure of the storage it passes, so whoever sent the work should try again."""


def free_bytes() -> dict[Path, int]:
    """For each folder of this machine that docflow fills."""
    storage = settings.STORAGES["default"]["OPTIONS"].get("location", settings.DATA_DIR)
    folders = [folder for folder in (settings.DATA_DIR, storage) if folder.exists()]
    return {folder: shutil.disk_usage(folder).free for folder in folders}


def check_room(wanted_bytes: int = 0) -> None:
    for folder, free in free_bytes().items():
        if free - wanted_bytes < settings.MIN_FREE_BYTES:
            raise DiskFull(
                f"The disk of {folder} is nearly full: {free // 2**20:,} MB are free, and "
                f"DOCFLOW_MIN_FREE_MB keeps {settings.MIN_FREE_BYTES // 2**20:,} in reserve."
            )
