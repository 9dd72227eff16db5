"""The methods of NLPipe's client, which the HTTP and directory clients implement."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from analysis import nlp

PENDING, STARTED, DONE, ERROR, UNKNOWN = "PENDING", "STARTED", "DONE", "ERROR", "UNKNOWN"
ERROR_TYPE = "application/prs.error+text"  # marks a PUT as an error, not a result
POLL_SECONDS = 0.1

Id = str | int  # data sets often number their texts
Task = tuple[str, str]  # an id and its text


class Completion(NamedTuple):
    id: str
    state: str  # DONE or ERROR
    text: str  # the result or the message


class NLPipeError(Exception):
    """The request was refused, or could not be made."""


class Unreachable(NLPipeError):
    """The server is not answering for now."""


class TaskFailed(NLPipeError):
    """The text ended in an error, whose message this carries."""


class NotDone(NLPipeError, ValueError):
    """The text is not far enough along for this, or is unknown."""


class Client(ABC):
    def bulk_process(
        self,
        module: str,
        docs: Iterable[str],
        ids: Iterable[Id] | None = None,
        reset_error: bool = False,
        reset_pending: bool = False,
    ) -> list[str]:
        """Queue texts and return their ids. A known id changes nothing, unless it is reset.

        `reset_error` queues failed texts again, and `reset_pending` those that are STARTED.
        """
        tasks = _with_ids(docs, ids)
        self._submit(
            module,
            [(id, without_bom(text)) for id, text in tasks],
            bool(reset_error),
            bool(reset_pending),
        )
        return [id for id, _ in tasks]

    @abstractmethod
    def _submit(
        self, module: str, tasks: list[Task], reset_error: bool, reset_pending: bool
    ) -> None: ...

    @abstractmethod
    def bulk_status(self, module: str, ids: Iterable[Id]) -> dict[str, str]:
        """PENDING, STARTED, DONE, ERROR or UNKNOWN for each id."""

    @abstractmethod
    def result(self, module: str, id: Id, format: str | None = None) -> str:
        """The raw result, or its conversion. Raises `TaskFailed` or `NotDone` if there is none."""

    @abstractmethod
    def get_tasks(self, module: str, n: int) -> list[Task]:
        """Claim up to `n` waiting texts."""

    @abstractmethod
    def store(self, module: str, completions: Sequence[Completion]) -> None:
        """End claimed texts, up to the first that is refused. Storing one again does no harm."""

    def process(
        self,
        module: str,
        doc: str,
        id: Id | None = None,
        reset_error: bool = False,
        reset_pending: bool = False,
    ) -> str:
        ids = None if id is None else [id]
        return self.bulk_process(module, [doc], ids, reset_error, reset_pending)[0]

    def process_inline(
        self, module: str, doc: str, format: str | None = None, id: Id | None = None
    ) -> str:
        """Queue a text unless it is known, and wait for its result."""
        id = self.process(module, doc, id)
        while self.status(module, id) in (PENDING, STARTED):
            time.sleep(POLL_SECONDS)
        return self.result(module, id, format)

    def status(self, module: str, id: Id) -> str:
        return self.bulk_status(module, [id])[str(id)]

    def bulk_result(
        self, module: str, ids: Iterable[Id], format: str | None = None
    ) -> dict[str, str]:
        return {str(id): self.result(module, id, format) for id in ids}

    def get_task(self, module: str) -> Task | tuple[None, None]:
        tasks = self.get_tasks(module, 1)
        return tasks[0] if tasks else (None, None)

    def store_result(self, module: str, id: Id, result: str) -> None:
        self.store(module, [Completion(nlp.check_id(str(id)), DONE, result)])

    def store_error(self, module: str, id: Id, result: str) -> None:
        self.store(module, [Completion(nlp.check_id(str(id)), ERROR, result)])

    def check(self, module: str) -> None:
        """Raise unless this machine could work for the module: its back end, and our access."""
        self.status(module, nlp.text_id(""))
        if reason := nlp.why_unavailable(nlp.load(module)):
            raise nlp.Unavailable(f"{module} cannot run on this machine. {reason}")

    def release(self, module: str, tasks: dict[str, str]) -> None:
        """Return claimed texts to the queue."""
        self.bulk_process(module, tasks.values(), tasks, reset_pending=True)

    def working(self, module: str) -> AbstractContextManager[None]:
        """Inside this, the process's claims are freed if it dies. A server waits for leases."""
        return nullcontext()


def without_bom(text: str) -> str:
    """A byte-order mark would join the first word. Take ids before this: NLPipe hashes the mark."""
    return text.lstrip("\N{BYTE ORDER MARK}")


def _with_ids(docs: Iterable[str], ids: Iterable[Id] | None) -> list[Task]:
    """Raises ValueError before anything is queued."""
    if isinstance(docs, str):
        raise ValueError("Give a list of texts, or use `process` for one.")
    if ids is None:
        return [(nlp.text_id(doc), doc) for doc in docs]
    return [(nlp.check_id(str(id)), doc) for id, doc in zip(ids, docs, strict=True)]
