"""Time each feature through each interface, from sending a document to having its results.

Without arguments it makes its own documents: digital and scanned, short and long.
"""

import argparse
import io
import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.service import seconds
from docflow.client import Client
from docflow.pipeline.capacity import default_workers
from tests.analysis.reports import TEXT
from tests.printing import bind, render, typeset, worn
from tests.s3 import S3Server
from tests.service import Receiver, Service
from tests.textract import ISOLATION, connect, invoice

TIMEOUT = 600  # seconds
FEATURES = (
    "text",
    "pdf",
    "pdfa",
    "tables",
    "forms",
    "blocks,tables,forms",
    "markdown",
    "chunks",
    "forms,signatures",
    "invoices",
    "documents",
    "text+spacy",
)
ALL = "pdf,text,tables,forms"
UNLIKE_SCANS = 10


class TextractReply(msgspec.Struct, rename="pascal"):
    job_status: str
    next_token: str = ""


def poll(is_done: Callable[[], bool]) -> None:
    """Ever less often, since asking takes CPU time from the service."""
    start = time.monotonic()
    while not is_done():
        waited = time.monotonic() - start
        assert waited < TIMEOUT
        time.sleep(max(0.01, waited / 30))


class Interfaces:
    """Each method takes a file through one interface, and returns once every result is there."""

    def __init__(self, service: Service, bucket: Path, receiver: Receiver) -> None:
        self.service, self.bucket, self.receiver = service, bucket, receiver
        self.http = service.add_client("benchmark", "--bucket", "scans")
        self.client = Client(service.url, self.http.credentials["token"])
        self.aws = connect(service.url, self.http.credentials)
        self.staff = service.log_in()

    def process(self, file: Path, feature: str = ALL) -> None:
        self._command("process", file, feature)

    def submit(self, file: Path) -> None:
        token = self.http.credentials["token"]
        self._command("submit", file, ALL, "--url", self.service.url, "--token", token)

    def api(self, file: Path, feature: str = ALL) -> None:
        outputs, _, modules = feature.partition("+")
        job = self.client.process(file, outputs=outputs, modules=modules)
        self.client.save(job, file.with_suffix(""))

    def dashboard(self, file: Path) -> None:
        admin = f"{self.service.url}/admin"
        with file.open("rb") as content:
            fields = {"outputs": ALL.split(",")}
            job = self.staff.post(f"{admin}/upload/", fields, files={"file": content}).json()
        status = f"SELECT status FROM ocr_requests WHERE id = {job['id']}"
        poll(lambda: self.service.sql(status) == [("done",)])
        self.staff.get(self.service.url + job["url"]).raise_for_status()
        archive = self.staff.post(f"{admin}/jobs/act/", {"action": "zip", "job": job["id"]})
        zipfile.ZipFile(io.BytesIO(archive.content))

    def watch(self, file: Path) -> None:
        dropped = file.rename(self.bucket / "watched" / file.name)
        poll(dropped.with_stem(f"{file.stem}_ocr").with_suffix(".pdf").exists)

    def ocr_service(self, file: Path) -> None:
        calls = len(self.receiver.calls)
        fields = {"priority": 0, "callbackEndpoint": self.receiver.url, "callbackMethod": "POST"}
        files = {"file": (file.name, file.read_bytes(), "application/pdf")}
        self.http.post("/ocr-service/ocr/request", fields, files=files).raise_for_status()
        poll(lambda: len(self.receiver.calls) > calls)

    def textract(self, file: Path) -> None:
        """Replies are fetched but not parsed, which would take boto3 most of the time."""
        place = {"S3Object": {"Bucket": "scans", "Name": file.name}}
        call = self.aws.start_document_analysis(
            DocumentLocation=place, FeatureTypes=["TABLES", "FORMS"]
        )
        target, token = {"X-Amz-Target": "Textract.GetDocumentAnalysis"}, {}

        def has_all() -> bool:
            while True:
                body = self.http.post("/", json={"JobId": call["JobId"]} | token, headers=target)
                reply = msgspec.json.decode(body.content, type=TextractReply)
                if not reply.next_token:
                    return reply.job_status == "SUCCEEDED"
                token["NextToken"] = reply.next_token

        poll(has_all)

    def enhancer(self, file: Path) -> None:
        def ask(route: str) -> dict[str, Any]:
            place = {"Bucket": "scans", "Document": file.name}
            return self.http.get(f"/demo/{route}", params=place).json()

        ask("submittextanalysisjob")
        poll(lambda: "Page-01" in ask("retrievetextdetectionresult"))
        ask("retrievedocumentanalysisresult")

    def _command(self, name: str, file: Path, feature: str, *options: str) -> None:
        outputs, _, modules = feature.partition("+")
        words = [name, file, "--out", file.with_suffix(""), "--outputs", outputs, *options]
        command = [sys.executable, "-m", "docflow", *words, "--modules", modules]
        subprocess.run(command, check=True, capture_output=True)


INTERFACES = [name for name in vars(Interfaces) if not name.startswith("_")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", nargs="*", type=Path, help="in place of the made documents")
    parser.add_argument("--interfaces", nargs="*", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--features", nargs="*", default=FEATURES, help="through process and api")
    parser.add_argument("--digital", nargs="*", type=int, default=[1, 50, 500], help="pages")
    parser.add_argument("--scanned", nargs="*", type=int, default=[1, 5, 50], help="pages")
    parser.add_argument("--repeats", type=int, default=1, help="the shortest time counts")
    parser.add_argument("--files", type=int, default=200, help="one-page files, sent as a folder")
    parser.add_argument("--s3", action="store_true", help="as the storage; weed has to be on PATH")
    arguments = parser.parse_args()
    documents = {path.stem[:12]: path.read_bytes() for path in arguments.pdfs} or {
        **{f"digital {count}": digital(count) for count in arguments.digital},
        **{f"scan {count}": scanned(count) for count in arguments.scanned},
    }
    os.environ.update(ISOLATION)
    with tempfile.TemporaryDirectory() as folder, Receiver() as receiver, ExitStack() as stack:
        bucket = Path(folder, "scans")
        (bucket / "watched").mkdir(parents=True)
        settings = {
            "DOCFLOW_WORKERS": default_workers(),
            "DOCFLOW_BUCKETS": f"scans={bucket}",
            "DOCFLOW_WATCH": "scans/watched",
        }
        if arguments.s3:
            s3 = stack.enter_context(S3Server(Path(folder, "s3")))
            settings |= {"DOCFLOW_STORAGE": f"s3://{s3.new_bucket()}", **s3.environment}
        with Service(Path(folder, "service"), **settings) as service:
            interfaces = Interfaces(service, bucket, receiver)
            report(interfaces, documents, arguments)
            if arguments.files:
                many_files(interfaces, arguments.files)
                upkeep(interfaces)


def report(
    interfaces: Interfaces, documents: dict[str, bytes], arguments: argparse.Namespace
) -> None:
    serial = itertools.count()

    def once(interface: Callable[..., None], pdf: bytes, *feature: str) -> float:
        """A comment makes each file a new document."""
        file = interfaces.bucket / f"{next(serial)}.pdf"
        file.write_bytes(pdf + b"%%%d\n" % time.time_ns())
        return seconds(interface, file, *feature)

    def row(name: str, *feature: str) -> None:
        interface = getattr(interfaces, name)
        once(
            interface, min(documents.values(), key=len), *feature
        )  # whatever is loaded on first use
        times = [
            min(once(interface, pdf, *feature) for _ in range(arguments.repeats))
            for pdf in documents.values()
        ]
        label = ": ".join([name, *feature])
        print(f"{label:30}", *(f"{one:12.2f}" for one in times), flush=True)

    print(f"{'Seconds':30}", *(f"{name:>12}" for name in documents))
    for name in arguments.interfaces:
        row(name)
    for feature, name in itertools.product(arguments.features, ("process", "api")):
        row(name, feature)


def many_files(interfaces: Interfaces, count: int) -> None:
    folder, pdf = interfaces.bucket / "many.in", digital(1)
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.pdf").write_bytes(pdf + b"%%%d\n" % number)
    for interface in (interfaces.process, interfaces.submit):
        print(f"{interface.__name__}: {count} one-page files: {seconds(interface, folder):.2f} s")
        shutil.rmtree(folder.with_suffix(""))


def upkeep(interfaces: Interfaces) -> None:
    """What an operator does with all that the run has stored."""
    service, backup = interfaces.service, interfaces.service.folder / "backup"

    def command(*words: object, **settings: object) -> None:
        service.command(*map(str, words), **settings).check_returncode()

    saving = seconds(command, "backup", backup)
    sizes = [path.stat().st_size for path in backup.rglob("*") if path.is_file()]
    elsewhere = {"DOCFLOW_DATA_DIR": service.folder / "restored", "DOCFLOW_STORAGE": ""}
    restoring = seconds(command, "restore", backup, DATABASE_URL="", **elsewhere)
    print(
        f"{len(sizes):,} files, {sum(sizes) / 2**20:.0f} MB:"
        f" backup {saving:.1f} s, restore {restoring:.1f} s"
    )
    ((job, files),) = service.sql(
        "SELECT job_id, COUNT(*) AS n FROM jobs_result GROUP BY job_id ORDER BY n DESC, 1 LIMIT 1"
    )
    print(f"Deleting a job with {files:,} results: {seconds(interfaces.client.delete, job):.2f} s")


def digital(pages: int) -> bytes:
    """Each page has a title, two fields, a ruled table and 25 lines of prose of its own."""
    chance = random.Random(pages)

    def page(canvas: Any) -> None:
        invoice(canvas)
        for line in range(25):
            words = " ".join(chance.choices(TEXT.split(), k=12)).capitalize()
            canvas.drawString(60, 480 - 16 * line, f"{words} {chance.randrange(10**5)}.")

    return typeset(*[page] * pages)


def scanned(pages: int) -> bytes:
    images = [worn(image, skew=0.5) for image in render(digital(min(pages, UNLIKE_SCANS)))]
    return bind(itertools.islice(itertools.cycle(images), pages))


if __name__ == "__main__":
    main()
