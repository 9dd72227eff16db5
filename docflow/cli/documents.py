"""What `process` and `submit` share: their arguments, the files that those name, and the report."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from docflow.pipeline import folders
from docflow.pipeline.options import OPTIONS
from docflow.pipeline.publishing import OutputFolder
from ocr import Notice

USAGE_ERROR = 2
# Warnings that make the exit status 1.
INCOMPLETE_CODES = (
    "page_unread",
    "module_failed",
    "analysis_failed",
    "output_failed",
    "member_unread",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file or a folder")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="results go to DIR/<file's stem>/"
    )
    parser.add_argument(
        "--formats",
        choices=folders.FORMAT_CHOICES,
        default=folders.ALL,
        help="scans takes only the PDFs and images in a folder (default: all)",
    )
    for name, option in OPTIONS.items():
        metavar = "LIST" if option.is_list else "TEXT"
        parser.add_argument(
            f"--{name.replace('_', '-')}", default="", metavar=metavar, help=option.help
        )


def interrupt_on_signals() -> None:
    """A kill or a closed terminal gets the same cleaning up as Ctrl-C."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def output_folder(arguments: Namespace, reporter: "Reporter") -> OutputFolder:
    return OutputFolder(arguments.out, _find_files(arguments, reporter))


def _find_files(arguments: Namespace, reporter: "Reporter") -> Iterator[Path]:
    for path in arguments.files:
        if os.path.isdir(path):  # noqa: PTH112 (pathlib raises where it may not look)
            yield from _documents_in(path, arguments, reporter)
        elif os.access(path, os.R_OK) and path.is_file():
            yield path
        else:
            reporter.fail(path, "There is no such file, or it may not be read.")


def _documents_in(folder: Path, arguments: Namespace, reporter: "Reporter") -> list[Path]:
    """Name each file that is skipped. Hidden files and results are only summed up."""

    def unreadable(error: OSError) -> None:
        reporter.fail(error.filename, reason(error))

    found, expected = [], folders.Skipped()
    for path, why in folders.files_in(folder, arguments.out, arguments.formats, unreadable):
        if not why:
            found.append(path)
        elif why in (folders.HIDDEN, folders.RESULT):
            expected.add(str(path.relative_to(folder)), why)
        else:
            reporter.say(f"{path}: skipped: {why}", sys.stderr)
    for line in expected.lines():
        reporter.say(f"{folder}: skipped {line}", sys.stderr)
    if not found:
        reporter.fail(folder, "This folder holds no document.")
    return found


def reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)


class Reporter:
    """Lines for the user, under a progress bar if there is a terminal to draw one on."""

    def __init__(self) -> None:
        self.failed = False
        self._bar: Any = None
        self._counted: dict[Path, tuple[int, int]] = {}
        self._warned: set[str] = set()
        self._print: Callable[..., None] = print

    def say(self, text: str, stream: TextIO) -> None:
        # A file's name may hold control characters, or bytes that are no text at all.
        readable = "".join(each if each.isprintable() else "\ufffd" for each in text)
        encoding = stream.encoding or "utf-8"
        self._print(readable.encode(encoding, "replace").decode(encoding), file=stream)
        stream.flush()

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.say(f"docflow: warning: {text}", sys.stderr)

    def fail(self, subject: object, reason: str) -> None:
        self.failed = True
        self.say(f"{subject}: error: {' '.join(reason.split())}", sys.stderr)

    def saved(self, source: Path, target: Path, pages: int, warnings: Iterable[Notice]) -> None:
        for warning in warnings:
            named = warning.page is None or f"page {warning.page}" in warning.message.lower()
            page = "" if named else f"page {warning.page}: "
            self.say(f"{source}: warning: {page}{warning.message}", sys.stderr)
            self.failed |= warning.code in INCOMPLETE_CODES
        count = "1 page" if pages == 1 else f"{pages} pages"
        self.say(f"{source} -> {target}{os.sep} ({count})", sys.stdout)

    def advance(self, source: Path, pages: int, done: int, has_ended: bool, files: int) -> None:
        """Count pages, and a file as one page until it has been opened."""
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # a thread would be unsafe to fork
            self._bar, self._print = tqdm(total=files, unit="page", leave=False), tqdm.write
        total = max(pages, 1)
        done = total if has_ended else done
        done_before, total_before = self._counted.get(source, (0, 1))
        self._counted[source] = done, total
        self._bar.total += total - total_before
        self._bar.update(done - done_before)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
