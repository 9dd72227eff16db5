"""The calls that an engine process accepts, and the loop in which it answers them.

The engine is the only process that opens a user's file or runs a module. It has no Django and no
database, and runs under a memory cap, so a crash or a hang costs one attempt and no more.
"""

import errno
import os
import time
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, msgpack

from docflow.pipeline import capacity, steps
from docflow.pipeline.options import Options
from docflow.pipeline.schedule import Failure
from ocr import DocumentError

MAX_MESSAGE_LENGTH = 2000
DISK_FAILED = "disk_failed"
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.ESTALE)


class WarmUp(Struct, tag=True):
    def run(self) -> None:
        try:
            steps.warm_up()
        except Exception:  # digital pages need no model, and a scan will fail with this reason
            traceback.print_exc()


class Prepare(Struct, tag=True):
    options: Options

    def run(self) -> None:
        steps.prepare_to_assemble(self.options)


class DocumentCall(Struct, tag=True):
    path: Path
    options: Options


class Open(DocumentCall):
    folder: Path
    conversion: steps.Conversion | None = None

    def run(self) -> steps.Opened:
        return steps.open_file(self.path, self.options, self.folder, self.conversion)


class Read(DocumentCall):
    number: int

    def run(self) -> bytes:
        return steps.read_page(self.path, self.options, self.number)


class Draw(DocumentCall):
    number: int
    longest_side: int = 1800
    turn: int = 0

    def run(self) -> bytes:
        return steps.draw_page(self.path, self.options, self.number, self.longest_side, self.turn)


class PageSource(Struct):
    number: int
    path: Path | None  # None for a page that could not be read
    reason: str = ""

    def load(self) -> bytes:
        return self.path.read_bytes() if self.path else steps.unread_page(self.number, self.reason)


class Assemble(DocumentCall):
    pages: list[PageSource]
    folder: Path

    def run(self) -> steps.Assembled:
        pages = (page.load() for page in self.pages)
        return steps.assemble(self.path, self.options, pages, self.folder)


class Inspect(DocumentCall):
    number: int
    folder: Path

    def run(self) -> tuple[bytes, str]:
        from docflow.pipeline.inspection import inspect_page

        return inspect_page(self.path, self.options, self.number, self.folder)


class CloseDocument(Struct, tag=True):
    """Close the last document and forget its password. This call gets no reply."""


class CheckModule(Struct, tag=True):
    module: str

    def run(self) -> str:
        """Why the module cannot work here, or an empty string if it can."""
        from analysis import nlp

        try:
            return _storable(nlp.why_unavailable(nlp.load(self.module)))
        except nlp.UnknownModule as error:
            return str(error)


class Annotated(Struct):
    outcomes: list[tuple[str, bool]]  # each result or error, and whether it is an error
    seconds: float
    problem: str  # why the back end is missing, if the outcomes end early


class Annotate(Struct, tag=True):
    module: str
    texts: list[str]

    def run(self) -> Annotated:
        from analysis import nlp

        start, outcomes, problem = time.monotonic(), [], ""
        try:
            for outcome in nlp.process_all(nlp.load(self.module), self.texts):
                if isinstance(outcome, Exception):
                    outcomes.append((_storable(str(outcome) or type(outcome).__name__), True))
                else:
                    outcomes.append((outcome, False))
        except nlp.Unavailable as error:
            problem = _storable(str(error) or "The back end is missing.")
        return Annotated(outcomes, time.monotonic() - start, problem)


Call = WarmUp | Prepare | Open | Read | Draw | Assemble | Inspect | CheckModule | Annotate


class Reply(Struct):
    value: Raw = Raw(msgpack.encode(None))
    failure: Failure | None = None
    trace: str = ""


def encode(value: object) -> bytes:
    """Paths travel as bytes, since a file's name need not be valid Unicode."""
    return msgpack.encode(value, enc_hook=os.fsencode)


def decode(data: bytes | Raw, kind: Any) -> Any:
    return msgpack.decode(data, type=kind, dec_hook=lambda _, path: Path(os.fsdecode(path)))


def serve(descriptor: int) -> None:
    """Answer calls until the pipe closes."""
    os.set_inheritable(descriptor, False)
    capacity.manage_memory()
    warnings.simplefilter("ignore")  # libraries write theirs for programmers
    with suppress(EOFError, ConnectionError), Connection(descriptor) as pipe:
        while True:
            call = decode(pipe.recv_bytes(), Call | CloseDocument)
            if isinstance(call, CloseDocument):
                steps.close_document()
            else:
                pipe.send_bytes(encode(_answer(call)))
                capacity.collect_garbage()


def _answer(call: Call) -> Reply:
    try:
        return Reply(Raw(encode(call.run())))
    except MemoryError:
        message = "The engine reached its memory cap (DOCFLOW_MEMORY_CAP_MB)."
        return Reply(failure=Failure("out_of_memory", message))
    except Exception as error:
        if cause := _disk_error(error):
            return Reply(failure=Failure(DISK_FAILED, cause))
        if isinstance(error, DocumentError):
            return Reply(failure=Failure(error.code, _storable(error.message), permanent=True))
        # An OSError's own text has a path on the server.
        reason = error.strerror if isinstance(error, OSError) and error.strerror else error
        message = _storable(f"{type(error).__name__}: {reason}")
        if isinstance(call, DocumentCall) and call.options.password:
            message = message.replace(call.options.password, "***")
        # Only the frames: the message may quote the document, which has no place in a log.
        trace = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
        return Reply(failure=Failure("engine_error", message[:MAX_MESSAGE_LENGTH]), trace=trace)


def _disk_error(error: BaseException | None) -> str:
    """The disk's fault that led to the error, if one did. Libraries wrap these in their own."""
    while error:
        if isinstance(error, OSError) and error.errno in DISK_ERRORS:
            return os.strerror(error.errno)
        error = error.__cause__ or error.__context__
    return ""


def _storable(message: str) -> str:
    return message.encode(errors="replace").decode()
