"""Read PDFs and images on every core, with no server, and write each one's results to a folder."""

import os
import signal
import sys
import tempfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, TextIO

from docflow.pipeline import folders
from docflow.pipeline.batch import Batch, Job
from docflow.pipeline.capacity import default_workers
from docflow.pipeline.options import DEFAULT_OUTPUTS, OUTPUTS, Options, parse_outputs
from docflow.pipeline.pool import Pool
from ocr import DocumentError, external, languages

DEFAULT_TIMEOUT, DEFAULT_ATTEMPTS = 600, 3
USAGE_ERROR = 2


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file or a folder")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="results go to DIR/<file's stem>/"
    )
    parser.add_argument(
        "--outputs",
        default="",
        metavar="LIST",
        help=f"any of {','.join(OUTPUTS)} (default: {','.join(DEFAULT_OUTPUTS)})",
    )
    parser.add_argument("--language", default="", help="such as eng+fra (default: detect it)")
    parser.add_argument("--password", default="", help="for PDFs that need one to open")
    parser.add_argument("--workers", type=_count, metavar="N", help="default: one for each core")


def run(arguments: Namespace) -> int:
    # A kill or a closed terminal gets the same cleaning up as Ctrl-C.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with closing(Report()) as report:
        try:
            _process(arguments, report)
        except (ArgumentTypeError, DocumentError, external.CommandFailed, OSError) as error:
            report.fail("docflow", _reason(error))
            return USAGE_ERROR
    return int(report.failed)


def _process(arguments: Namespace, report: "Report") -> None:
    options = Options(parse_outputs(arguments.outputs), arguments.language, arguments.password)
    languages.parse(options.language)
    # A machine whose service only answers requests has DOCFLOW_WORKERS at 0.
    workers = arguments.workers or _setting("DOCFLOW_WORKERS", 0, least=0) or default_workers()
    timeout = _setting("DOCFLOW_TASK_TIMEOUT", DEFAULT_TIMEOUT)
    attempts = _setting("DOCFLOW_ATTEMPTS", DEFAULT_ATTEMPTS)
    targets = folders.result_folders(_find_files(arguments.files, arguments.out, report))
    if not targets:
        return
    sources = {source.resolve() for source in targets}
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (
        # Results are written beside their final place, so that moving them there is one step.
        tempfile.TemporaryDirectory(prefix=".docflow-", dir=arguments.out) as staging,
        tempfile.TemporaryDirectory(prefix="docflow-") as scratch,
        Pool(workers, timeout, Path(scratch)) as pool,
    ):
        jobs = [
            Job(source, Path(staging, str(index)), Path(scratch, str(index)))
            for index, source in enumerate(targets)
        ]
        for job in Batch(jobs, options, pool, attempts).run():
            report.advance(job, len(jobs))
            if job.ended:
                _conclude(job, arguments.out / targets[job.source], sources, report)


def _find_files(named: list[Path], out: Path, report: "Report") -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        report.fail(error.filename, _reason(error))

    for path in named:
        if os.path.isdir(path):  # noqa: PTH112 (pathlib raises where it may not look)
            found = list(folders.documents_in(path, out, unreadable))
            if not found:
                report.fail(path, "This folder holds no PDF or image.")
            yield from found
        elif os.access(path, os.R_OK) and path.is_file():
            yield path
        else:
            report.fail(path, "There is no such file, or it may not be read.")


def _conclude(job: Job, target: Path, sources: set[Path], report: "Report") -> None:
    if job.results is None:
        report.fail(job.source, job.error)
        return
    try:
        folders.publish(job.staging, job.results, target, sources)
    except OSError as error:
        report.fail(job.source, _reason(error))
        return
    for warning in job.warnings:
        named = warning.page is None or f"page {warning.page}" in warning.message.lower()
        page = "" if named else f"page {warning.page}: "
        report.say(f"{job.source}: warning: {page}{warning.message}", sys.stderr)
    report.failed |= bool(job.unread)
    pages = "1 page" if job.pages == 1 else f"{job.pages} pages"
    report.say(f"{job.source} -> {target}{os.sep} ({pages})", sys.stdout)


class Report:
    """Lines for the user, under a progress bar if there is a terminal to draw one on."""

    def __init__(self) -> None:
        self.failed = False
        self._bar: Any = None
        self._counted: dict[Job, tuple[int, int]] = {}
        self._print: Callable[..., None] = print

    def say(self, text: str, stream: TextIO) -> None:
        # A file's name may hold control characters, or bytes that are no text at all.
        readable = "".join(each if each.isprintable() else "\ufffd" for each in text)
        encoding = stream.encoding or "utf-8"
        self._print(readable.encode(encoding, "replace").decode(encoding), file=stream)
        stream.flush()

    def fail(self, subject: object, reason: str) -> None:
        self.failed = True
        self.say(f"{subject}: error: {' '.join(reason.split())}", sys.stderr)

    def advance(self, job: Job, files: int) -> None:
        """Count pages, and a file as one page until it has been opened."""
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # a thread would be unsafe to fork
            self._bar, self._print = tqdm(total=files, unit="page", leave=False), tqdm.write
        total = max(job.pages, 1)
        done = total if job.ended else job.pages_done
        done_before, total_before = self._counted.get(job, (0, 1))
        self._counted[job] = done, total
        self._bar.total += total - total_before
        self._bar.update(done - done_before)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _count(text: str, least: int = 1) -> int:
    if not text.isdecimal() or int(text) < least:
        raise ArgumentTypeError(f"{text!r} is not a whole number from {least}")
    return int(text)


def _setting(name: str, default: int, least: int = 1) -> int:
    try:
        return _count(os.environ.get(name, "").strip() or str(default), least)
    except ArgumentTypeError as error:
        raise ArgumentTypeError(f"{name}: {error}.") from error


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)
