"""A client for docflow's REST API. It needs only `requests`, so this file can be copied.

client = Client("http://127.0.0.1:8085", token)
job = client.process("scan.pdf", outputs=["pdf", "text"])
client.save(job, "results")
"""

import io
import math
import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

import requests
from requests.auth import HTTPBasicAuth

DEFAULT_URL = "http://127.0.0.1:8085"
MAX_WAIT_SECONDS = 30  # for one long poll, which is less than proxies allow
TIMEOUT_SECONDS = 10, MAX_WAIT_SECONDS + 60  # to connect, and to read
MAX_PAUSE_SECONDS = 5
CHUNK_BYTES = 2**20
ACTIVE = ("queued", "running")
TEMPORARY_STATUSES = (502, 503, 504)
CONNECTION_ERRORS = (
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
)

Job = dict[str, Any]
Invoice = dict[str, Any]
Source = str | os.PathLike[str] | bytes | BinaryIO
Value = TypeVar("Value")


class Error(Exception):
    """A refused request, or a job that did not succeed. `code` is stable, for programs."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(code, message, status)
        self.code, self.message, self.status = code, message, status

    def __str__(self) -> str:
        return self.message


class Client:
    """Methods take a job or its id, and pass any keyword on as an option or filter of the API.

    Once the server has answered, reads and submissions are retried for `patience` seconds.
    """

    def __init__(self, url: str = "", token: str = "", patience: float = 60) -> None:
        url = (url or os.environ.get("DOCFLOW_URL") or DEFAULT_URL).rstrip("/")
        self.url = url.removesuffix("/api/v1").removesuffix("/admin")  # as people copy it
        self.patience = patience
        token = (token or os.environ.get("DOCFLOW_TOKEN", "")).strip()
        self.session = requests.Session()
        # As `auth`, since an entry in .netrc would replace a plain header.
        self.session.auth = HTTPBasicAuth(b"", token.encode())
        self._has_answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def submit(
        self, file: Source | None = None, *, idempotency_key: str = "", **fields: Any
    ) -> Job:
        """Queue a path, bytes or an open file; or, with `bucket` and `key`, a file in a bucket."""
        # With a key, a request whose answer was lost can be repeated without making a second job.
        headers = {"Idempotency-Key": idempotency_key or secrets.token_hex(16)}
        with ExitStack() as stack:
            if file is None:
                body: dict[str, Any] = {"json": _as_fields(fields)}
            else:
                upload = _Upload(_opened(file, stack), _as_fields(fields))
                body, headers["Content-Type"] = {"data": upload}, upload.content_type
            return self._retrying(lambda: self._json("POST", "jobs/", headers=headers, **body))

    def process(self, file: Source | None = None, **fields: Any) -> Job:
        """Submit and wait. Raises Error unless the job ends as done."""
        return succeeded(self.wait(self.submit(file, **fields)))

    def job(self, job: Job | int, wait: float = 0) -> Job:
        """The job as it is now, or as soon as it ends within `wait` seconds."""
        earliest = time.monotonic() + min(wait, MAX_PAUSE_SECONDS)
        found: Job = self._get(_path(job), wait=wait)
        if found["status"] in ACTIVE:  # a server with too many waiters answers at once
            time.sleep(max(earliest - time.monotonic(), 0))
        return found

    def is_healthy(self) -> bool:
        """Whether the server has its database and a worker, so that a job would be done."""
        return self.session.get(f"{self.url}/healthz", timeout=TIMEOUT_SECONDS).ok

    def wait(self, job: Job | int, timeout: float = math.inf) -> Job:
        """The job, once it is done, failed or stopped. Raises TimeoutError."""
        deadline = time.monotonic() + timeout
        while True:
            left = max(deadline - time.monotonic(), 0)
            job = self.job(job, wait=min(left, MAX_WAIT_SECONDS))
            if job["status"] not in ACTIVE:
                return job
            if time.monotonic() >= deadline:
                raise TimeoutError(f"Job {job['id']} is still {job['status']}.")

    def jobs(self, **filters: Any) -> Iterator[Job]:
        return self._pages("jobs/", filters)

    def search(self, query: str, **filters: Any) -> Iterator[dict[str, Any]]:
        """The filters `created_after` and `created_before` take a date, a datetime or ISO text."""
        return self._pages("search/", {"q": query, **filters})

    def history(self, job: Job | int) -> dict[str, Any]:
        return self._get(f"{_path(job)}history/")

    def result(self, job: Job | int, name: str) -> bytes:
        path = f"{_path(job)}results/{quote(name, safe='')}"
        return self._retrying(lambda: self._send("GET", path).content)

    def save(self, job: Job | int, folder: str | os.PathLike[str]) -> list[Path]:
        """Write every result into the folder. A file appears only when it is complete."""
        if not isinstance(job, dict) or job.get("status") != "done":
            job = succeeded(self.job(job))
        names = job["results"]
        Path(folder).mkdir(parents=True, exist_ok=True)
        if not names:
            return []
        with tempfile.TemporaryDirectory(prefix=".docflow-", dir=folder) as staging:
            files = self._retrying(lambda: self._unpack(f"{_path(job)}results.zip", names, staging))
            return [file.replace(Path(folder, file.name)) for file in files]

    def stop(self, job: Job | int) -> Job:
        return self._json("POST", f"{_path(job)}stop/")

    def resume(self, job: Job | int) -> Job:
        return self._json("POST", f"{_path(job)}resume/")

    def resubmit(self, job: Job | int, **fields: Any) -> Job:
        return self._json("POST", f"{_path(job)}resubmit/", json=_as_fields(fields))

    def redeliver(self, job: Job | int) -> Job:
        return self._json("POST", f"{_path(job)}redeliver/")

    def change_priority(self, job: Job | int, priority: int) -> Job:
        return self._json("PATCH", _path(job), json={"priority": priority})

    def delete(self, job: Job | int) -> None:
        self._send("DELETE", _path(job))

    def invoices(self, **filters: Any) -> Iterator[Invoice]:
        return self._pages("invoices/", _invoice_filters(filters))

    def invoice(self, invoice: Invoice | int) -> Invoice:
        return self._get(_path(invoice, "invoices"))

    def invoice_history(self, invoice: Invoice | int) -> dict[str, Any]:
        """The record as it was read, and every correction and decision since."""
        return self._get(f"{_path(invoice, 'invoices')}history/")

    def correct(self, invoice: Invoice, values: dict[str, Any]) -> Invoice:
        """Set values such as `total` or `items.0.amount`, or remove them with None.

        Like a decision, it raises Error if the invoice has changed since it was fetched.
        """
        texts = {path: None if value is None else str(value) for path, value in values.items()}
        body = {"version": invoice["version"], "values": texts}
        return self._json("PATCH", _path(invoice, "invoices"), json=body)

    def approve(self, invoice: Invoice, note: str = "") -> Invoice:
        return self._decide(invoice, "approve", note)

    def reject(self, invoice: Invoice, note: str = "") -> Invoice:
        return self._decide(invoice, "reject", note)

    def reopen(self, invoice: Invoice, note: str = "") -> Invoice:
        return self._decide(invoice, "reopen", note)

    def export_invoices(self, file: str | os.PathLike[str], **filters: Any) -> Path:
        """Write one .xlsx or .csv file, with a row for each invoice. It appears when complete."""
        target, parameters = Path(file), _invoice_filters(filters)
        if (suffix := target.suffix.lower()) not in (".xlsx", ".csv"):
            raise ValueError(f"{target.name} must end in .xlsx or .csv.")

        def download(to: Path) -> Path:
            response = self._send("GET", f"invoices{suffix}", params=parameters, stream=True)
            with response, to.open("wb") as output:
                output.writelines(response.iter_content(CHUNK_BYTES))
            return to

        with tempfile.TemporaryDirectory(prefix=".docflow-", dir=target.parent) as staging:
            return self._retrying(lambda: download(Path(staging, target.name))).replace(target)

    def _decide(self, invoice: Invoice, decision: str, note: str) -> Invoice:
        body = {"version": invoice["version"], "note": note}
        return self._json("POST", f"{_path(invoice, 'invoices')}{decision}/", json=body)

    def _unpack(self, path: str, names: Iterable[str], folder: str) -> list[Path]:
        with tempfile.TemporaryFile(dir=folder) as packed:
            with self._send("GET", path, stream=True) as response:
                packed.writelines(response.iter_content(CHUNK_BYTES))
            try:
                with ZipFile(packed) as archive:
                    return [Path(archive.extract(name, folder)) for name in names]
            except (BadZipFile, KeyError):  # a proxy may pass on half an answer as a whole one
                raise Error("incomplete_download", "The results broke off.", 502) from None

    def _pages(self, path: str, parameters: dict[str, Any]) -> Iterator[dict[str, Any]]:
        page = self._get(path, **_with_iso_dates(parameters))
        yield from page["results"]
        while page["next"]:
            # Use only the query, since a server behind a proxy may not know its own address.
            page = self._get(f"{path}?{page['next'].partition('?')[2]}")
            yield from page["results"]

    def _get(self, path: str, **parameters: Any) -> Any:
        return self._retrying(lambda: self._json("GET", path, params=parameters))

    def _retrying(self, attempt: Callable[[], Value]) -> Value:
        waited, pause = 0.0, 0.1
        while True:
            try:
                return attempt()
            except (*CONNECTION_ERRORS, Error) as error:
                is_temporary = not isinstance(error, Error) or error.status in TEMPORARY_STATUSES
                if not (is_temporary and self._has_answered and waited < self.patience):
                    raise
            time.sleep(pause)
            waited, pause = waited + pause, min(2 * pause, MAX_PAUSE_SECONDS)

    def _json(self, method: str, path: str, **options: Any) -> Any:
        response = self._send(method, path, **options)
        try:
            return response.json()
        except requests.JSONDecodeError:
            raise _error_from(response) from None

    def _send(self, method: str, path: str, **options: Any) -> requests.Response:
        address = f"{self.url}/api/v1/{path}"
        # A redirect would turn a submission into a GET, whose answer looks like success.
        response = self.session.request(
            method, address, timeout=TIMEOUT_SECONDS, allow_redirects=False, **options
        )
        if response.status_code >= 300:
            raise _error_from(response)
        self._has_answered = True
        return response


def succeeded(job: Job) -> Job:
    """The job if it is done. Otherwise raises an Error that says why not."""
    if job["status"] == "done":
        return job
    if error := job["error"]:
        raise Error(error["code"], error["message"])
    raise Error(f"job_{job['status']}", f"Job {job['id']} is {job['status']}.")


class _Upload:
    """A multipart body that is read from the disk as it is sent, as often as it is sent."""

    def __init__(self, file: BinaryIO, fields: dict[str, Any]) -> None:
        boundary = secrets.token_hex(16)
        self.content_type = f"multipart/form-data; boundary={boundary}"
        part = f"--{boundary}\r\nContent-Disposition: form-data; name="
        head = "".join(f'{part}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items())
        name = quote(Path(str(getattr(file, "name", "document"))).name, errors="replace")
        self.head = f"{head}{part}\"file\"; filename*=UTF-8''{name}\r\n\r\n".encode()
        self.tail = f"\r\n--{boundary}--\r\n".encode()
        self.file, self.size = file, file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return len(self.head) + self.size + len(self.tail)

    def __iter__(self) -> Iterator[bytes]:
        yield self.head
        self.file.seek(0)
        while chunk := self.file.read(min(CHUNK_BYTES, self.size - self.file.tell())):
            yield chunk
        if self.file.seek(0, os.SEEK_END) != self.size:
            raise Error("file_changed", "The file changed while it was being sent.")
        yield self.tail


def _opened(source: Source, stack: ExitStack) -> BinaryIO:
    if isinstance(source, str | os.PathLike):
        return stack.enter_context(Path(source).open("rb"))
    if isinstance(source, bytes):
        return io.BytesIO(source)
    return source if source.seekable() else io.BytesIO(source.read())


def _as_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: ",".join(value) if isinstance(value, list | tuple) else value
        for name, value in fields.items()
        if value is not None
    }


def _with_iso_dates(filters: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value.isoformat() if isinstance(value, date) else value
        for name, value in filters.items()
    }


def _invoice_filters(filters: dict[str, Any]) -> dict[str, Any]:
    return _with_iso_dates(filters | ({"job": _id(filters["job"])} if "job" in filters else {}))


def _id(row: Job | Invoice | int) -> int:
    return row["id"] if isinstance(row, dict) else int(row)


def _path(row: Job | Invoice | int, collection: str = "jobs") -> str:
    return f"{collection}/{_id(row)}/"


def _error_from(response: requests.Response) -> Error:
    try:
        error = response.json()["error"]
        return Error(error["code"], error["message"], response.status_code)
    except (ValueError, KeyError, TypeError):
        answer = f"{response.status_code} {response.reason} {response.headers.get('Location', '')}"
        message = f"{response.url} did not answer as docflow does: {answer.strip()}"
        return Error("unexpected_answer", message, response.status_code)
