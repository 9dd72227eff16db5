"""Send documents to a docflow server, and write each one's results to a folder."""

import secrets
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import requests

from docflow.cli import documents, invoice_export
from docflow.cli.documents import Reporter
from docflow.client import ACTIVE, DEFAULT_URL, Client, Error, Job
from docflow.pipeline.options import OPTIONS
from docflow.pipeline.publishing import OutputFolder
from ocr import Notice

MAX_JOBS_IN_FLIGHT = 64  # enough to keep the server's workers busy while results are saved
JOBS_LISTED = 16  # whose status is fetched together
POLL_SECONDS = 1
RETRY_SECONDS = 5
BUSY_STATUSES = (429, 503)  # too many unfinished jobs; an outage of the storage or the database
FIELDS = (*OPTIONS, "priority", "reference")
# These errors concern one file. Any other would be the same for every file.
FILE_STATUSES, FILE_CODES = (None, 404, 413, 500), ("empty_file",)

Value = TypeVar("Value")


def add_arguments(parser: ArgumentParser) -> None:
    documents.add_arguments(parser)
    invoice_export.add_argument(parser)
    parser.add_argument("--priority", type=int, metavar="N", help="larger first (default: 0)")
    parser.add_argument("--reference", metavar="TEXT", help="to find these jobs by, later")
    parser.add_argument("--url", default="", help=f"default: DOCFLOW_URL, or {DEFAULT_URL}")
    parser.add_argument("--token", default="", help="default: DOCFLOW_TOKEN")


def run(arguments: Namespace) -> int:
    documents.interrupt_on_signals()
    with closing(Reporter()) as reporter, Client(arguments.url, arguments.token) as client:
        try:
            _submit(arguments, client, reporter)
        except (Error, OSError) as error:
            reporter.fail("docflow", _explanation(error, client))
            return documents.USAGE_ERROR
    return int(reporter.failed)


def _submit(arguments: Namespace, client: Client, reporter: Reporter) -> None:
    invoice_export.request_output(arguments)
    # A wrong address or token shows before any upload.
    _retry_while_busy(lambda: next(client.jobs(limit=1), None), reporter)
    out = documents.output_folder(arguments, reporter)
    if not out.sources:
        return
    if not client.is_healthy():
        warning = "The server has no worker, or cannot use its storage. Jobs will wait."
        reporter.say(f"docflow: warning: {warning}", sys.stderr)
    export = invoice_export.InvoiceExport(arguments.export, out.sources, reporter)
    arguments.out.mkdir(parents=True, exist_ok=True)
    fields = {name: getattr(arguments, name) for name in FIELDS}
    with closing(Transfer(client, reporter, out, export)) as transfer:
        transfer.run(fields)
    export.write()


def _retry_while_busy(request: Callable[[], Value], reporter: Reporter) -> Value:
    """Repeat a request for as long as the server asks to be tried later."""
    while True:
        try:
            return request()
        except Error as error:
            if error.status not in BUSY_STATUSES:
                raise
            reporter.warn_once(f"Waiting for the server, which says: {error}")
        time.sleep(RETRY_SECONDS)


def _explanation(error: Exception, client: Client) -> str:
    match error:
        case Error(status=401):
            return "The server needs a valid token. Set DOCFLOW_TOKEN, or give --token."
        case requests.exceptions.InvalidSchema() | requests.exceptions.MissingSchema():
            return f"The server's address must start with http:// or https://, unlike {client.url}."
        case requests.ConnectionError() if not isinstance(error, requests.exceptions.SSLError):
            return f"No answer from {client.url}. Start the server, or name another with --url."
    return documents.reason(error)


class Transfer:
    """Uploads files while earlier ones are being read, and saves their results in order."""

    def __init__(
        self,
        client: Client,
        reporter: Reporter,
        out: OutputFolder,
        export: invoice_export.InvoiceExport,
    ):
        self.client, self.reporter, self.out, self.export = client, reporter, out, export
        self.sent: deque[tuple[Path, Job]] = deque()
        self.listed: dict[int, Job] = {}

    def run(self, fields: dict[str, Any]) -> None:
        for source in self.out.sources:
            with self._reporting_errors_of(source):
                # With one key for every attempt, a job whose answer was lost is not made again.
                key = secrets.token_hex(16)
                send = partial(self.client.submit, source, idempotency_key=key, **fields)
                self.sent.append((source, _retry_while_busy(send, self.reporter)))
                self._advance(source, self.sent[-1][1])
            if len(self.sent) >= MAX_JOBS_IN_FLIGHT:
                self._collect_oldest()
        while self.sent:
            self._collect_oldest()

    def close(self) -> None:
        for source, job in self.sent:
            line = f"{source}: not saved; it is job {job['id']} on the server"
            self.reporter.say(line, sys.stderr)

    def _collect_oldest(self) -> None:
        source, job = self.sent[0]
        with self._reporting_errors_of(source):
            if job["id"] not in self.listed and len(self.sent) > 1:
                self.listed = _retry_while_busy(self._list_oldest, self.reporter)
            self._advance(source, job := self.listed.get(job["id"], job))
            while job["status"] in ACTIVE:
                poll = partial(self.client.job, job, wait=POLL_SECONDS)
                job = _retry_while_busy(poll, self.reporter)
                self._advance(source, job)
            self._save(source, job)
        self.sent.popleft()

    def _list_oldest(self) -> dict[int, Job]:
        """The oldest jobs as they are now. For small files, one request saves a poll for each."""
        jobs = {job["id"]: job for _, job in islice(self.sent, JOBS_LISTED)}
        listed = islice(self.client.jobs(cursor=max(jobs) + 1, limit=len(jobs)), len(jobs))
        return jobs | {job["id"]: job for job in listed}

    def _save(self, source: Path, job: Job) -> None:
        with tempfile.TemporaryDirectory(prefix=".docflow-", dir=self.out.path) as staging:
            saved = _retry_while_busy(partial(self.client.save, job, staging), self.reporter)
            target = self.out.publish(source, Path(staging), [path.name for path in saved])
        warnings = msgspec.convert(job["warnings"], list[Notice])
        self.reporter.saved(source, target, job["pages"], warnings)
        self.export.add(source, target, list(job["results"]))

    def _advance(self, source: Path, job: Job) -> None:
        pages, has_ended = job["pages"] or 0, job["status"] not in ACTIVE
        self.reporter.advance(source, pages, job["pages_done"], has_ended, len(self.out.sources))

    @contextmanager
    def _reporting_errors_of(self, source: Path) -> Iterator[None]:
        """Report an error that concerns only this file, and go on with the others."""
        try:
            yield
        except requests.RequestException:
            raise
        except (Error, OSError) as error:
            if isinstance(error, Error) and not _concerns_one_file(error):
                raise
            self.reporter.fail(source, documents.reason(error))
            self.reporter.advance(source, 0, 0, True, len(self.out.sources))


def _concerns_one_file(error: Error) -> bool:
    return error.status in FILE_STATUSES or error.code in FILE_CODES
