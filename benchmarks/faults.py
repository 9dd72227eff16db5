"""Run mixed jobs while every part is killed and frozen at random, and check that nothing is lost.

The exit status is 1 if anything differs from an undisturbed run, or is left behind.
"""

import argparse
import io
import random
import sys
import tempfile
import threading
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pikepdf
import pypdfium2 as pdfium
import requests

from benchmarks.fault_injection import Fault, FaultInjector
from tests import faults
from tests.batches import bars
from tests.disks import SmallDisk
from tests.mariadb import MariaDB
from tests.mysql import MySQL
from tests.post import mail, paragraph, word_file
from tests.printing import LETTER, render, scan, typeset
from tests.s3 import S3Proxy, S3Server
from tests.service import TIMEOUT, Api, Receiver, Service, eventually, is_running
from tests.signing import signed_letter
from tests.textract import bill

DATABASES = ("sqlite", "mariadb", "mysql")
SERVERS = {"mariadb": MariaDB, "mysql": MySQL}
CLIENTS = 8
ATTEMPTS = 6  # faults come so often that three of them may hit one task by chance
PASSWORD = "sesame"
CRASHING = "crashing"
MIX = {"page": 45, "book": 15, "text": 15, "scan": 8, "photo": 4, "locked": 5, "broken": 7.5}
MIX |= {"mail": 6, "word": 3, "batch": 3, CRASHING: 0.5}
NAMES = {"mail": "post.eml", "word": "order.docx"}
OUTPUTS = "pdf,text,tables,forms,markdown"
POST_OUTPUTS = "pdf,text,forms,chunks,signatures,invoices,documents"  # for these kinds:
POST_KINDS = ("mail", "word", "batch")
VARIANTS = 3  # of each kind, so that a result under the wrong job shows
BOOK_PAGES = 3, 11, 48  # the last is long enough for reads of several pages
SLIP = 400, 200  # points
TEXTS = "/api/modules/test_upper/"


class Sample(NamedTuple):
    kind: str
    variant: int


class Storage(NamedTuple):
    settings: dict[str, str]
    keys: Callable[[], list[str]]
    outages: dict[str, Fault]


@dataclass
class Report:
    faults: dict[str, int] = field(default_factory=dict)
    retried: int = 0  # attempts that the faults cost
    problems: list[str] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--gap", type=float, default=2.0, help="mean seconds between faults")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave data and logs")
    parser.add_argument("--s3", action="store_true", help="as the storage; weed has to be on PATH")
    arguments = parser.parse_args()
    problems = []
    for database in arguments.only:
        start = time.monotonic()
        with nullcontext(arguments.keep) if arguments.keep else tempfile.TemporaryDirectory() as at:
            place = Path(at, database)
            report = run(
                place, database, arguments.jobs, arguments.seed, arguments.gap, s3=arguments.s3
            )
        print(f"{database}: {arguments.jobs} jobs, seed {arguments.seed}", end=", ")
        print(f"{time.monotonic() - start:.0f} s, {report.retried} attempts lost to faults")
        print(", ".join(f"{name}: {count}" for name, count in sorted(report.faults.items())))
        print(f"{len(report.problems)} problems", *report.problems, sep="\n  ")
        problems += report.problems
    sys.exit(bool(problems))


def run(
    folder: Path, database: str, count: int, seed: int, gap: float, lease: int = 3, s3: bool = False
) -> Report:
    samples = choose(count, random.Random(seed))
    files = {sample: make(sample) for sample in sorted(set(samples))}
    (folder / "tmp").mkdir(parents=True)
    settings = {
        "PYTHONPATH": faults.SETTINGS["PYTHONPATH"],
        "TMPDIR": folder / "tmp",
        "DOCFLOW_ATTEMPTS": ATTEMPTS,
        "DOCFLOW_LEASE": lease,
        "DOCFLOW_TASK_TIMEOUT": 5 * lease,
        "DOCFLOW_CALLBACK_TIMEOUT": lease,
        "DOCFLOW_RETRY_INTERVAL": 1,
    }
    with (
        SERVERS[database](folder / database) if database in SERVERS else nullcontext() as server,
        (s3_storage if s3 else folder_storage)(folder) as storage,
        Service(
            folder, DATABASE_URL=server.url if server else "", **settings, **storage.settings
        ) as service,
        Receiver() as receiver,
    ):
        client, report = Client(service.api, receiver.url, files), Report()
        undisturbed = dict(zip(files, client.send_all(list(files), "undisturbed"), strict=True))
        expected = {sample: outcome(service.api, job) for sample, job in undisturbed.items()}

        injector = FaultInjector(service, receiver, server, storage.outages, seed)
        jobs = with_faults(injector, gap, lambda: client.send_all(samples, "faulty"))

        for sample, job in zip(samples, jobs, strict=True):
            if (found := outcome(service.api, job)) != expected[sample]:
                names = [name for name in found if found[name] != expected[sample].get(name)]
                report.problems.append(f"Job {job['id']} ({sample.kind}) differs in {names}")
            if sample.kind == CRASHING and (job["status"], job["attempts"]) != ("failed", ATTEMPTS):
                report.problems.append(f"Job {job['id']} did not fail after {ATTEMPTS} attempts")
        documents = [job for job in [*undisturbed.values(), *jobs] if "status" in job]
        report.faults, report.retried = injector.done, lost_attempts(service)
        report.problems += client.server_errors
        report.problems += endings(service, receiver, documents)
        report.problems += leftovers(service, storage, injector)
    return report


@contextmanager
def folder_storage(folder: Path) -> Iterator[Storage]:
    with SmallDisk(folder / "disk", megabytes=2048) as disk:
        root = disk.folder / "files"
        yield Storage(
            # With no reserve, uploads too run into the full disk.
            {"DOCFLOW_STORAGE": str(root), "DOCFLOW_MIN_FREE_MB": "0"},
            lambda: [str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()],
            {"full": disk.full, "read-only": disk.read_only},
        )


@contextmanager
def s3_storage(folder: Path) -> Iterator[Storage]:
    with S3Server(folder / "s3") as server, S3Proxy(server) as proxy:
        bucket = server.new_bucket()
        yield Storage(
            {"DOCFLOW_STORAGE": f"s3://{bucket}", **proxy.environment},
            lambda: server.keys(bucket),
            {"answering 503": proxy.unavailable, "full": proxy.full, "read-only": proxy.read_only},
        )


def choose(count: int, chance: random.Random) -> list[Sample]:
    """Every kind at least once."""
    kinds = [*MIX, *chance.choices(list(MIX), list(MIX.values()), k=count)][:count]
    chance.shuffle(kinds)

    def variants(kind: str) -> int:
        return 1 if kind == CRASHING else min(VARIANTS, 1 + kinds.count(kind) // 4)

    return [Sample(kind, chance.randrange(variants(kind))) for kind in kinds]


def make(sample: Sample) -> bytes:
    lines, buffer = [f"Order number {sample.variant + 17}", *LETTER], io.BytesIO()
    match sample.kind:
        case "page":
            return typeset(lines)
        case "book":
            return typeset(*([f"Chapter {n}", *lines] for n in range(BOOK_PAGES[sample.variant])))
        case "text":
            return " ".join(lines).encode()
        case "scan":
            return scan(lines, LETTER, size=SLIP)
        case "photo":
            render(typeset(lines, size=SLIP), 200)[0].save(buffer, "JPEG")
        case "locked":
            with pikepdf.open(io.BytesIO(typeset(lines, LETTER))) as pdf:
                pdf.save(buffer, encryption=pikepdf.Encryption(user=PASSWORD, owner=PASSWORD))
        case "mail":
            bills = [(f"{n}.pdf", typeset(bill(f"R-{sample.variant}-{n}"))) for n in (1, 2)]
            return mail(" ".join(lines), bills).as_bytes()
        case "word":
            return word_file(*map(paragraph, lines), paragraph(lines[0], new_page=True))
        case "batch":
            return typeset(bill(f"B-{sample.variant}"), bars, signed_letter)
        case "broken":
            return b"%PDF-1.7\n" + bytes(100 + sample.variant)
        case _:
            return typeset(faults.CRASHING_PAGE)
    return buffer.getvalue()


class Client:
    """Does what the manual asks: after a 503 or a broken connection, repeats with the same key."""

    def __init__(self, api: Api, callback_url: str, files: dict[Sample, bytes]) -> None:
        self.api, self.callback_url, self.files = api, callback_url, files
        self.server_errors: list[str] = []

    def send_all(self, samples: list[Sample], name: str) -> list[dict[str, Any]]:
        with ThreadPoolExecutor(CLIENTS) as pool:
            return list(pool.map(self._send, samples, (f"{name}-{n}" for n in range(len(samples)))))

    def _send(self, sample: Sample, key: str) -> dict[str, Any]:
        data = self.files[sample]
        if sample.kind == "text":
            self._retry(lambda: self.api.post(TEXTS, params={"id": key}, data=data))
            return {"id": key}
        if data.startswith(b"%PDF") and key.endswith(tuple("02468")):
            data += f"%{key}\n".encode()  # so that half are new documents, and half have twins
        outputs = POST_OUTPUTS if sample.kind in POST_KINDS else OUTPUTS
        fields = {"callback_url": self.callback_url, "outputs": outputs}
        fields |= {"password": PASSWORD} if sample.kind == "locked" else {}
        name, headers = NAMES.get(sample.kind, "document.pdf"), {"Idempotency-Key": key}
        job = self._retry(lambda: self.api.upload(data, name, headers, **fields)).json()

        def has_ended() -> bool:
            job.update(self._retry(lambda: self.api.get(job["url"], params={"wait": 5})).json())
            return job["status"] in ("done", "failed")

        eventually(has_ended, 2 * TIMEOUT)
        return job

    def _retry(self, request: Callable[[], requests.Response]) -> requests.Response:
        def accepted() -> requests.Response | None:
            with suppress(requests.RequestException):
                if (response := request()).ok:
                    return response
                assert response.status_code >= 500, response.text
                if response.status_code != 503:
                    self.server_errors.append(f"{response.status_code} from {response.url}")
            time.sleep(0.2)
            return None

        return eventually(accepted)


def with_faults(injector: FaultInjector, gap: float, work: Callable[[], list]) -> list:
    is_over = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        injecting = pool.submit(injector.inject, is_over, gap)
        try:
            return work()
        finally:
            is_over.set()
            injecting.result()


def outcome(api: Api, job: dict[str, Any]) -> dict[str, object]:
    if "status" not in job:
        return {"text": eventually(lambda: api.get(f"{TEXTS}{job['id']}")).text}
    job = api.job(job)
    facts = {name: job[name] for name in ("status", "pages", "warnings")}
    # The last of a crashing file's attempts may have been ended by a fault instead.
    facts["error"] = job["error"] if job["pages"] is None and job["attempts"] < ATTEMPTS else None
    names = [name for name in job["results"] if not name.startswith("invoices.")]
    if names != list(job["results"]):
        # Their files say which invoices are duplicates, and that depends on the order of arrival.
        stored = api.get("invoices/", params={"job": job["id"]}).json()["results"]
        facts["invoices"] = [(invoice["fields"], invoice["items"]) for invoice in stored]
    return facts | {name: content(name, api.result(job, name)) for name in names}


def content(name: str, data: bytes) -> object:
    """The bytes, but for the two formats that hold a date or a random id."""
    if name.endswith(".pdf"):
        with pdfium.PdfDocument(data, password=PASSWORD if b"/Encrypt" in data else None) as pdf:
            return [(page.get_size(), page.get_textpage().get_text_range()) for page in pdf]
    if name.endswith(".xlsx"):
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            return {part: book.read(part) for part in book.namelist() if "docProps" not in part}
    return data


def lost_attempts(service: Service) -> int:
    return service.sql(
        "SELECT COUNT(*) FROM jobs_attempt JOIN ocr_requests job ON job.id = job_id"
        " WHERE outcome = 'failed' AND job.status = 'done'"
    )[0][0]


def endings(service: Service, receiver: Receiver, jobs: list[dict[str, Any]]) -> Iterator[str]:
    """Each job exists once and ended once, and the receiver took word of that ending."""
    pending = "SELECT job_id FROM deliveries_delivery WHERE state <> 'delivered'"
    yield from still_found("Callback still pending for job", lambda: service.sql(pending))
    accepted = defaultdict(set)
    for call in receiver.calls:
        if call.status == 200:
            job = call.json()["data"]
            accepted[job["id"]].add((call.headers["webhook-id"], job["status"], job["ended_at"]))
    for job in jobs:
        if [told[1:] for told in accepted[job["id"]]] != [(job["status"], job["ended_at"])]:
            yield f"Job {job['id']} was reported as {accepted[job['id']]}"
    rows = service.sql("SELECT id FROM ocr_requests WHERE document_id IS NOT NULL")
    if sorted(pk for (pk,) in rows) != sorted(job["id"] for job in jobs):
        yield f"{len(jobs)} jobs were accepted, but there are {len(rows)}"
    for row in service.sql(
        "SELECT job_id, step, first_page FROM jobs_attempt WHERE outcome = 'done'"
        " GROUP BY job_id, step, first_page HAVING COUNT(*) > 1"
    ):
        yield f"Recorded twice: {row}"


def leftovers(service: Service, storage: Storage, injector: FaultInjector) -> Iterator[str]:
    yield from still_found("Task left", lambda: service.sql("SELECT id FROM jobs_task"))
    yield from still_found(
        "Stored file without a row, or the reverse", lambda: unmatched(service, set(storage.keys()))
    )
    yield from still_found("Upload left", lambda: list(service.data.glob("run/*/uploads/*")))
    processes = injector.seen | set(service.processes())
    if service.stop() != [0]:
        yield "The service did not stop cleanly"
    yield from still_found("Process left", lambda: list(filter(is_running, processes)), 5)
    for path in [*service.data.glob("run/*/scratch/*"), *service.folder.glob("tmp/*")]:
        yield f"Temporary file left: {path}"


def unmatched(service: Service, stored: set[str]) -> set[str]:
    tables = ("jobs_document", "jobs_storedpage", "jobs_result")
    keys = {key for table in tables for (key,) in service.sql(f"SELECT `key` FROM {table}") if key}
    converted = service.sql("SELECT replacement_key FROM ocr_requests WHERE replacement_key <> ''")
    keys |= {key for (key,) in converted}
    return {key for key in stored ^ keys if "/picture-" not in key}  # pictures have no rows


def still_found(what: str, find: Callable[[], Any], seconds: float = 60) -> Iterator[str]:
    """Whatever `find` still returns when the service has had time to clear up."""
    with suppress(AssertionError):
        eventually(lambda: not find() or time.sleep(0.3), seconds)
    return (f"{what}: {one}" for one in find())


if __name__ == "__main__":
    main()
