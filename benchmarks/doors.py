"""Time each feature through each door, from sending a document to having its results.

Without arguments it makes its own documents: digital and scanned, short and long.
"""

import argparse
import io
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.service import seconds
from docflow.client import Client
from docflow.pipeline.capacity import default_workers
from tests.analysis.reports import TEXT
from tests.printing import bind, render, typeset, worn
from tests.service import Receiver, Service, eventually
from tests.textract import ISOLATION, connect, invoice

PATIENCE = 1800  # seconds
FEATURES = (
    "text",
    "pdf",
    "pdfa",
    "tables",
    "forms",
    "blocks,tables,forms",
    "markdown",
    "text+spacy",
)
ALL = "pdf,text,tables,forms"
UNLIKE_SCANS = 10


class Doors:
    """Each method takes a file through one door, and returns once the caller has every result."""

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
        eventually(lambda: self.service.sql(status) == [("done",)], PATIENCE)
        self.staff.get(self.service.url + job["url"]).raise_for_status()
        archive = self.staff.post(f"{admin}/jobs/act/", {"action": "zip", "job": job["id"]})
        zipfile.ZipFile(io.BytesIO(archive.content))

    def watch(self, file: Path) -> None:
        dropped = file.rename(self.bucket / "watched" / file.name)
        eventually(dropped.with_stem(f"{file.stem}_ocr").with_suffix(".pdf").exists, PATIENCE)

    def ocr_service(self, file: Path) -> None:
        calls = len(self.receiver.calls)
        fields = {"priority": 0, "callbackEndpoint": self.receiver.url, "callbackMethod": "POST"}
        files = {"file": (file.name, file.read_bytes(), "application/pdf")}
        self.http.post("/ocr-service/ocr/request", fields, files=files).raise_for_status()
        eventually(lambda: len(self.receiver.calls) > calls, PATIENCE)

    def textract(self, file: Path) -> None:
        """Replies are fetched without boto3, whose parser would take most of the time."""
        place = {"S3Object": {"Bucket": "scans", "Name": file.name}}
        call = self.aws.start_document_analysis(
            DocumentLocation=place, FeatureTypes=["TABLES", "FORMS"]
        )
        target, token = {"X-Amz-Target": "Textract.GetDocumentAnalysis"}, {}

        def fetch() -> dict[str, Any]:
            return self.http.post("/", json={"JobId": call["JobId"]} | token, headers=target).json()

        reply = eventually(lambda: (got := fetch())["JobStatus"] == "SUCCEEDED" and got, PATIENCE)
        while "NextToken" in reply:
            token = {"NextToken": reply["NextToken"]}
            reply = fetch()

    def enhancer(self, file: Path) -> None:
        def ask(route: str) -> dict[str, Any]:
            place = {"Bucket": "scans", "Document": file.name}
            return self.http.get(f"/demo/{route}", params=place).json()

        ask("submittextanalysisjob")
        eventually(lambda: "Page-01" in ask("retrievetextdetectionresult"), PATIENCE)
        ask("retrievedocumentanalysisresult")

    def _command(self, name: str, file: Path, feature: str, *options: str) -> None:
        outputs, _, modules = feature.partition("+")
        words = [name, file, "--out", file.with_suffix(""), "--outputs", outputs, *options]
        command = [sys.executable, "-m", "docflow", *words, "--modules", modules]
        subprocess.run(command, check=True, capture_output=True)


DOORS = [name for name in vars(Doors) if not name.startswith("_")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", nargs="*", type=Path, help="in place of the made documents")
    parser.add_argument("--doors", nargs="*", choices=DOORS, default=DOORS)
    parser.add_argument("--features", nargs="*", default=FEATURES, help="through process and api")
    parser.add_argument("--digital", nargs="*", type=int, default=[1, 50, 500], help="pages")
    parser.add_argument("--scanned", nargs="*", type=int, default=[1, 5, 50], help="pages")
    parser.add_argument("--repeats", type=int, default=1, help="the shortest time counts")
    arguments = parser.parse_args()
    documents = {path.stem[:12]: path.read_bytes() for path in arguments.pdfs} or {
        **{f"digital {count}": digital(count) for count in arguments.digital},
        **{f"scan {count}": scanned(count) for count in arguments.scanned},
    }
    os.environ.update(ISOLATION)
    with tempfile.TemporaryDirectory() as folder, Receiver() as receiver:
        bucket = Path(folder, "scans")
        (bucket / "watched").mkdir(parents=True)
        settings = {
            "DOCFLOW_WORKERS": default_workers(),
            "DOCFLOW_BUCKETS": f"scans={bucket}",
            "DOCFLOW_WATCH": "scans/watched",
        }
        with Service(Path(folder, "service"), **settings) as service:
            report(Doors(service, bucket, receiver), documents, arguments)


def report(doors: Doors, documents: dict[str, bytes], arguments: argparse.Namespace) -> None:
    serial = itertools.count()

    def once(door: Callable[..., None], pdf: bytes, *feature: str) -> float:
        """A comment makes each file a new document."""
        file = doors.bucket / f"{next(serial)}.pdf"
        file.write_bytes(pdf + b"%%%d\n" % time.time_ns())
        return seconds(door, file, *feature)

    def row(name: str, *feature: str) -> None:
        door = getattr(doors, name)
        once(door, min(documents.values(), key=len), *feature)  # whatever is loaded on first use
        times = [
            min(once(door, pdf, *feature) for _ in range(arguments.repeats))
            for pdf in documents.values()
        ]
        label = ": ".join([name, *feature])
        print(f"{label:30}", *(f"{one:12.2f}" for one in times), flush=True)

    print(f"{'Seconds':30}", *(f"{name:>12}" for name in documents))
    for name in arguments.doors:
        row(name)
    for feature, name in itertools.product(arguments.features, ("process", "api")):
        row(name, feature)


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
