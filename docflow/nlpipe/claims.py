"""Claim a directory's texts, and reclaim those of workers that have died.

Each of our workers lists its texts in a file that it keeps locked, so its death shows at once.
Any other claim expires DOCFLOW_TASK_TIMEOUT seconds after it was made.
"""

import fcntl
import json
import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from docflow.nlpipe.client import DONE, ERROR, PENDING, STARTED, Task
from docflow.nlpipe.folders import Folders
from docflow.pipeline import limits

RECOVERY_SECONDS = 1.0
STALE_TEMPORARY_SECONDS = 24 * 3600
WRITING_SECONDS = 0.1


class Claims:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self._workers, self._lost_attempts = folders.private / "workers", folders.private / "losses"
        self._waiting: deque[str] = deque()  # listing the queue for each claim would be quadratic
        self._claims_file: IO[str] | None = None
        self._next_recovery = 0.0

    @contextmanager
    def working(self) -> Iterator[None]:
        path = self._workers / secrets.token_hex(8)
        with self.folders.locked():
            self._workers.mkdir(exist_ok=True)
            self._claims_file = path.open("w")
            fcntl.flock(self._claims_file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            self._claims_file.close()
            self._claims_file = None
            with self.folders.locked():
                self._recover()

    def claim(self, count: int) -> list[Task]:
        while True:
            if not self._waiting or time.monotonic() > self._next_recovery:
                with self.folders.locked():
                    self.record_claims([])  # a worker that asks for more has finished what it had
                    self._recover()
            self._waiting = self._waiting or deque(self.folders.oldest_first(PENDING))
            if not self._waiting:
                return []
            with self.folders.locked():
                ids = self._choose(count)
                self.record_claims(ids)  # first, or a kill in between would leave them unlisted
                ids = [id for id in ids if self.folders.move(id, PENDING, STARTED)]
            if tasks := [(id, text) for id in ids if (text := self._read(id)) is not None]:
                return tasks

    def record_claims(self, ids: list[str]) -> None:
        if self._claims_file:
            self._claims_file.seek(0)
            self._claims_file.write(json.dumps(ids) + "\n")  # only the first line counts
            self._claims_file.flush()

    def lost_attempts(self, id: str) -> int:
        """How many workers have had this text and never answered."""
        try:
            return (self._lost_attempts / id).stat().st_size
        except FileNotFoundError:
            return 0

    def clear_attempts(self, id: str) -> None:
        (self._lost_attempts / id).unlink(missing_ok=True)

    def _choose(self, count: int) -> list[str]:
        """A text whose worker died is claimed alone, so that a second crash costs no other text."""
        ids: list[str] = []
        while self._waiting and len(ids) < count:
            id = self._waiting.popleft()
            if not self.folders.path(PENDING, id).exists():
                continue
            if self.lost_attempts(id):
                self._waiting.extendleft(reversed(ids))
                return [id]
            ids.append(id)
        return ids

    def _read(self, id: str) -> str | None:
        path = self.folders.path(STARTED, id)
        try:
            if not (status := path.stat()).st_size and time.time() - status.st_mtime < 1:
                time.sleep(WRITING_SECONDS)  # NLPipe's client creates the file, then fills it
            return path.read_bytes().decode()
        except FileNotFoundError:
            return None
        except (UnicodeDecodeError, PermissionError) as error:
            with self.folders.locked():
                self._fail(id, f"The text cannot be read as UTF-8: {error}.")
            return None

    def _recover(self) -> None:
        self._next_recovery = time.monotonic() + RECOVERY_SECONDS
        lists = {path: _read_claims_file(path) for path in self._workers.glob("*")}
        held = {id for is_alive, ids in lists.values() if is_alive for id in ids}
        abandoned = {id for is_alive, ids in lists.values() if not is_alive for id in ids}
        expiry = time.time() - limits.task_timeout()
        for file in list(self.folders.files(STARTED)):
            with suppress(FileNotFoundError):
                # Renaming a file sets its ctime, so that is when it was claimed.
                if file.name not in held and (
                    file.name in abandoned or file.stat().st_ctime < expiry
                ):
                    self._reclaim(file.name)
        for path, (is_alive, _) in lists.items():
            if not is_alive:
                path.unlink()
        for temporary in self.folders.temporaries.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - temporary.stat().st_mtime > STALE_TEMPORARY_SECONDS:
                    temporary.unlink()

    def _reclaim(self, id: str) -> None:
        if self.folders.path(DONE, id).exists():  # its worker died while clearing up
            self.folders.keep_only(DONE, id)
        elif (lost_attempts := self.lost_attempts(id) + 1) >= limits.attempts():
            self._fail(id, f"Its worker died or went silent on each of {lost_attempts} attempts.")
        else:
            self._lost_attempts.mkdir(exist_ok=True)
            (self._lost_attempts / id).write_bytes(b"x" * lost_attempts)
            self.folders.move(id, STARTED, PENDING)
            self._waiting.appendleft(id)

    def _fail(self, id: str, reason: str) -> None:
        temporary = self.folders.write_temporary(
            reason.encode(errors="replace").decode(), durable=True
        )
        self.folders.end(temporary, ERROR, id)
        self.clear_attempts(id)


def _read_claims_file(path: Path) -> tuple[bool, list[str]]:
    """Whether its worker is alive, and the ids that it last claimed."""
    with path.open() as file:
        ids = json.loads(file.readline() or "[]")
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True, ids
        return False, ids
