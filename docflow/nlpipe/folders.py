"""One module's part of an NLPipe directory: a folder for each state, and a file for each text."""

import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docflow.nlpipe.client import DONE, ERROR, PENDING, STARTED, UNKNOWN

# In the order in which a text passes through them, so that a search cannot miss one on its way.
# The first name is the one that is written.
FOLDERS = {
    PENDING: ("queue",),
    STARTED: ("inprogress", "in_process"),
    DONE: ("results",),
    ERROR: ("errors",),
}


class Folders:
    """Changes are made inside `locked`. NLPipe's own programs take no lock, so files can vanish."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.private = root / ".docflow"
        self.temporaries = self.private / "drafts"
        self._exists = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._create()
        with (self.private / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def path(self, state: str, id: str = "") -> Path:
        return self.root.joinpath(FOLDERS[state][0], id)

    def state(self, id: str) -> str:
        for state, names in FOLDERS.items():
            # Joining strings is much faster than joining paths, and bulk calls come here.
            if any(os.access(f"{self.root}/{name}/{id}", os.F_OK) for name in names):
                return state
        return UNKNOWN

    def files(self, state: str) -> Iterator[os.DirEntry[str]]:
        for name in FOLDERS[state]:
            with suppress(FileNotFoundError), os.scandir(self.root / name) as entries:
                yield from (each for each in entries if each.name[0] != "." and each.is_file())

    def oldest_first(self, state: str) -> list[str]:
        dated = []
        for file in self.files(state):
            with suppress(FileNotFoundError):
                dated.append((file.stat().st_mtime_ns, file.name))
        return [id for _, id in sorted(dated)]

    def write_temporary(self, text: str, *, durable: bool) -> Path:
        """Write a file to be renamed into place. Sync it if it replaces a text's only file."""
        self._create()
        data, path = text.encode(), self.temporaries / secrets.token_hex(8)
        with path.open("wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        now = time.time_ns()
        os.utime(path, ns=(now, now))  # the file system's clock is too coarse to order a queue
        return path

    def end(self, temporary: Path, state: str, id: str) -> None:
        """The new file comes first, so that the text is never without one."""
        temporary.replace(self.path(state, id))
        self.keep_only(state, id)

    def keep_only(self, state: str, id: str) -> None:
        for other in FOLDERS.keys() - {state}:
            for name in FOLDERS[other]:
                self.root.joinpath(name, id).unlink(missing_ok=True)

    def move(self, id: str, source: str, target: str) -> bool:
        """False if the text was not there."""
        for name in FOLDERS[source]:
            with suppress(FileNotFoundError):
                self.root.joinpath(name, id).rename(self.path(target, id))
                return True
        return False

    def _create(self) -> None:
        if not self._exists:
            for folder in (self.temporaries, *map(self.path, FOLDERS)):
                folder.mkdir(parents=True, exist_ok=True)
            self._exists = True
