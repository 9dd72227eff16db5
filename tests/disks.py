"""A real file system in memory, which a test can fill or make read-only. Mounting takes root."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests import needs
from tests.service import eventually


class SmallDisk:
    def __init__(self, folder, megabytes):
        self.folder, self.size = Path(folder), megabytes * 2**20

    def __enter__(self):
        self.folder.mkdir(parents=True)
        if not _as_root("mount", "-t", "tmpfs", "-o", f"size={self.size}", "none", self.folder):
            needs.missing("permission to mount a tmpfs")
        return self

    def __exit__(self, *_):
        _as_root("umount", "--lazy", self.folder)

    @contextmanager
    def full(self):
        def shrink():
            """This fails if more was written since the disk was measured."""
            disk = os.statvfs(self.folder)
            return self._remount(f"size={max(disk.f_blocks - disk.f_bfree, 1) * disk.f_frsize}")

        eventually(shrink)
        with suppress(OSError):  # the one block of an empty disk
            (self.folder / "filler").write_bytes(b".")
        try:
            yield True
        finally:
            assert self._remount(f"size={self.size}")

    @contextmanager
    def read_only(self):
        eventually(lambda: self._remount("ro"))  # refused while a file is open for writing
        try:
            yield True
        finally:
            assert self._remount("rw")

    def _remount(self, option):
        return _as_root("mount", "-o", f"remount,{option}", self.folder)


def _as_root(*command):
    sudo = ["sudo", "--non-interactive"] if os.geteuid() else []
    with suppress(FileNotFoundError):
        return subprocess.run([*sudo, *command], capture_output=True).returncode == 0
    return False


@contextmanager
def unmounted(share):
    """Meanwhile the folder is empty, like the mount point of a share that has gone."""
    elsewhere = share.rename(share.with_name("elsewhere"))
    share.mkdir()
    try:
        yield
    finally:
        strays = list(share.iterdir())
        shutil.rmtree(share)
        elsewhere.rename(share)
    assert not strays
