"""The engine child: the only process of the service that opens a user's file.

It runs the pipeline's steps, or modules, for one worker: without Django or the database, under a
memory cap and in a process group of its own, so a crash or a hang costs one attempt and no more.
"""

import errno
import os
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, msgpack

from docflow.pipeline import capacity, steps
from docflow.pipeline.options import Options
from docflow.workers.annotating import Annotate, Check
from ocr import DocumentError

LONGEST_MESSAGE = 2000
DISK_FAILED = "disk_failed"
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.ESTALE)


class Call(Struct, tag=True):
    path: str
    options: Options


class Open(Call):
    folder: str

    def run(self) -> steps.Opened:
        return steps.open_file(Path(self.path), self.options, Path(self.folder))


class Read(Call):
    number: int

    def run(self) -> bytes:
        return steps.read_page(Path(self.path), self.options, self.number)


class Draw(Call):
    number: int
    longest_side: int = 1800
    turn: int = 0

    def run(self) -> bytes:
        path = Path(self.path)
        return steps.draw_page(path, self.options, self.number, self.longest_side, self.turn)


class PageSource(Struct):
    number: int
    path: str  # empty for a page that could not be read
    reason: str

    def load(self) -> bytes:
        if self.path:
            return Path(self.path).read_bytes()
        return steps.unread_page(self.number, self.reason)


class Assemble(Call):
    pages: list[PageSource]
    folder: str

    def run(self) -> steps.Assembled:
        pages = (page.load() for page in self.pages)
        return steps.assemble(Path(self.path), self.options, pages, Path(self.folder))


class Forget(Struct, tag=True):
    """Let go of the last document and its password. It gets no reply."""


Question = Open | Read | Draw | Assemble | Check | Annotate


class Reply(Struct):
    value: Raw = Raw(msgpack.encode(None))
    error_code: str = ""
    error_message: str = ""
    permanent: bool = False
    trace: str = ""


def main() -> None:
    pipe, lifeline = Connection(int(sys.argv[1])), int(sys.argv[2])
    for descriptor in (pipe.fileno(), lifeline):
        os.set_inheritable(descriptor, False)
    follow(lifeline)
    capacity.manage_memory()
    if sys.argv[3] == "warm":
        _warm_up()
    try:
        pipe.send_bytes(msgpack.encode(Reply()))
        _serve(pipe)
    except (EOFError, ConnectionError):
        os.killpg(0, signal.SIGKILL)


def follow(lifeline: int) -> None:
    """Kill this process group as soon as the parent, who holds the pipe's other end, is gone."""

    def wait() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()


def _warm_up() -> None:
    try:
        steps.warm_up()
    except Exception:  # digital pages need no model, and a scan will fail with this reason
        traceback.print_exc()


def _serve(pipe: Connection) -> None:
    decoder = msgpack.Decoder(Question | Forget)
    while True:
        call = decoder.decode(pipe.recv_bytes())
        if isinstance(call, Forget):
            steps.close_document()
        else:
            pipe.send_bytes(msgpack.encode(_answer(call)))


def _answer(call: Question) -> Reply:
    try:
        return Reply(Raw(msgpack.encode(call.run(), enc_hook=_encode_path)))
    except MemoryError:
        message = "The engine reached its memory cap (DOCFLOW_MEMORY_CAP_MB)."
        return Reply(error_code="out_of_memory", error_message=message)
    except Exception as error:
        if cause := _disk_error(error):
            return Reply(error_code=DISK_FAILED, error_message=cause)
        if isinstance(error, DocumentError):
            return Reply(error_code=error.code, error_message=error.message, permanent=True)
        password = call.options.password if isinstance(call, Call) else ""
        # An OSError's own text has a path on the server.
        reason = error.strerror if isinstance(error, OSError) and error.strerror else error
        message = _without(password, f"{type(error).__name__}: {reason}")
        return Reply(
            error_code="engine_error",
            error_message=message[:LONGEST_MESSAGE],
            # Frames only: the message may quote the document, which has no place in a log.
            trace="".join(traceback.format_tb(error.__traceback__)) + type(error).__name__,
        )


def _disk_error(error: BaseException | None) -> str:
    """The disk's fault that led to the error, if one did. Libraries wrap these in their own."""
    while error:
        if isinstance(error, OSError) and error.errno in DISK_ERRORS:
            return os.strerror(error.errno)
        error = error.__cause__ or error.__context__
    return ""


def _without(password: str, text: str) -> str:
    text = text.encode(errors="replace").decode()
    return text.replace(password, "***") if password else text


def _encode_path(value: Any) -> str:
    return os.fspath(value)
