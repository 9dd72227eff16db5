"""The client for a directory in NLPipe's layout, which needs no server."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

from analysis import nlp
from docflow.nlpipe.claims import Claims
from docflow.nlpipe.client import (
    DONE,
    ERROR,
    PENDING,
    STARTED,
    UNKNOWN,
    Client,
    Completion,
    Id,
    NotDone,
    Task,
    TaskFailed,
    without_bom,
)
from docflow.nlpipe.folders import Folders

WRITER_THREADS = 32


class FSClient(Client):
    def __init__(self, result_dir: str | os.PathLike[str]) -> None:
        self.result_dir = Path(result_dir).absolute()
        if self.result_dir.is_file():
            raise ValueError(f"{result_dir} is a file, not a directory.")
        self._modules: dict[str, Claims] = {}

    def _submit(
        self, module: str, tasks: list[Task], reset_error: bool, reset_pending: bool
    ) -> None:
        folders = self.folders(module)
        for id, text in tasks:
            with folders.locked():
                state = folders.state(id)
                if state == STARTED and reset_pending:
                    folders.move(id, STARTED, PENDING)
                elif state == UNKNOWN or (state == ERROR and reset_error):
                    folders.write_temporary(text, durable=False).replace(folders.path(PENDING, id))
                    folders.path(ERROR, id).unlink(missing_ok=True)

    def bulk_status(self, module: str, ids: Iterable[Id]) -> dict[str, str]:
        folders = self.folders(module)
        return {id: _state(folders, nlp.check_id(id)) for id in map(str, ids)}

    def result(self, module: str, id: Id, format: str | None = None) -> str:
        folders = self.folders(module)
        id = nlp.check_id(str(id))
        if (state := _state(folders, id)) not in (DONE, ERROR):
            raise NotDone(f"Status of {id} is {state}")
        stored = folders.path(state, id).read_bytes().decode()
        if state == ERROR:
            raise TaskFailed(stored)
        return nlp.load(module).convert(id, without_bom(stored), format) if format else stored

    def get_tasks(self, module: str, n: int) -> list[Task]:
        if n < 1:
            raise ValueError("n must be 1 or more.")
        return self._claims(module).claim(n)

    def store(self, module: str, completions: Sequence[Completion]) -> None:
        folders, claims = self.folders(module), self._claims(module)
        # Syncs that are made together share one wait for the disk.
        with ThreadPoolExecutor(WRITER_THREADS) as writers:
            temporaries = list(
                writers.map(
                    lambda each: folders.write_temporary(each.text, durable=True), completions
                )
            )
        with folders.locked():
            for index, (id, state, _) in enumerate(completions):
                before = folders.state(id)
                if before == UNKNOWN or (before == PENDING and not claims.lost_attempts(id)):
                    for temporary in temporaries[index:]:
                        temporary.unlink()
                    raise NotDone(f"Status of {id} is {before}, so nothing can be stored for it")
                folders.end(temporaries[index], state, id)
                claims.clear_attempts(id)

    def release(self, module: str, tasks: dict[str, str]) -> None:
        folders, claims = self.folders(module), self._claims(module)
        with folders.locked():
            for id in tasks:
                folders.move(id, STARTED, PENDING)
            claims.record_claims([])

    def working(self, module: str) -> AbstractContextManager[None]:
        return self._claims(module).working()

    def folders(self, module: str) -> Folders:
        return self._claims(module).folders

    def _claims(self, module: str) -> Claims:
        if module not in self._modules:
            if not nlp.is_name(module):
                raise nlp.UnknownModule(f"No module can be named {module!r}.")
            self._modules[module] = Claims(Folders(self.result_dir / module))
        return self._modules[module]


def _state(folders: Folders, id: str) -> str:
    """A text that goes back to the queue can slip past one search."""
    state = folders.state(id)
    return folders.state(id) if state == UNKNOWN else state
