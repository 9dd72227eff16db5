"""Time the Textract operations: one 300-dpi page, idle and busy, and paging a long result."""

import argparse
import io
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pikepdf

from benchmarks.service import bind, seconds, spread, start_reading
from docflow.pipeline.capacity import default_workers
from tests.printing import LETTER, scan, typeset
from tests.service import Service
from tests.textract import ISOLATION, connect

FIGURES = ("idle", "busy", "paging")
FULL_PAGE = LETTER * 13
BOTO_SAMPLES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", nargs="*", type=Path, help="300-dpi scans (default: a made one)")
    parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--calls", type=int, default=8, help="calls for each latency figure")
    parser.add_argument("--backlog", type=int, default=300, help="pages that make it busy")
    parser.add_argument("--pages", type=int, default=1000, help="pages of the long result")
    arguments = parser.parse_args()
    sources = [pikepdf.open(path) for path in arguments.pdfs]
    sources = sources or [pikepdf.open(io.BytesIO(scan(FULL_PAGE)))]
    pages = [page for source in sources for page in source.pages]
    singles = [
        bind([pages[call * len(pages) // arguments.calls]], 1) for call in range(arguments.calls)
    ]

    os.environ.update(ISOLATION)
    with tempfile.TemporaryDirectory() as folder:
        scans = Path(folder, "scans")
        scans.mkdir()
        settings = {"DOCFLOW_WORKERS": default_workers(), "DOCFLOW_BUCKETS": f"scans={scans}"}
        with Service(Path(folder, "service"), **settings) as service:
            api = service.add_client("benchmark", "--bucket", "scans")
            textract = connect(service.url, api.credentials)
            if "idle" in arguments.only:
                print(f"detect_document_text, idle: {spread(detect(textract, singles, 'idle'))}")
            if "busy" in arguments.only:
                busy(service, textract, singles, bind(pages, arguments.backlog))
            if "paging" in arguments.only:
                (scans / "book.pdf").write_bytes(typeset(*[FULL_PAGE] * arguments.pages))
                paging(api, textract, {"S3Object": {"Bucket": "scans", "Name": "book.pdf"}})


def detect(textract: Any, pdfs: list[bytes], label: str) -> list[float]:
    """A comment makes each document a new one, so that no earlier reading can be reused."""
    return [
        seconds(textract.detect_document_text, Document={"Bytes": pdf + f"%{label}{n}\n".encode()})
        for n, pdf in enumerate(pdfs)
    ]


def busy(service: Service, textract: Any, pdfs: list[bytes], backlog: bytes) -> None:
    book = start_reading(service, backlog)
    times = detect(textract, pdfs, "busy")
    if service.api.job(book)["status"] != "running":
        sys.exit("The server was not busy to the end: raise --backlog.")
    service.api.act(book, "stop")
    print(f"detect_document_text, every worker busy: {spread(times)}")


def paging(api: Any, textract: Any, place: dict[str, Any]) -> None:
    """Every reply over plain HTTP, then a sample through boto3, whose parser adds its own time."""
    job_id = textract.start_document_text_detection(DocumentLocation=place)["JobId"]
    while (job := api.job({"id": int(job_id[-16:], 16)}, wait=60))["status"] != "done":
        if job["error"]:
            sys.exit(job["error"]["message"])

    target = {"X-Amz-Target": "Textract.GetDocumentTextDetection"}
    calls, times, blocks = [{"JobId": job_id}], [], 0
    for call in calls:  # which grows as tokens arrive
        start = time.perf_counter()
        body = api.post("/", json=call, headers=target).content
        times.append(time.perf_counter() - start)
        reply = json.loads(body)
        blocks += len(reply["Blocks"])
        if "NextToken" in reply:
            calls.append({"JobId": job_id, "NextToken": reply["NextToken"]})
    sample = calls[:: len(calls) // BOTO_SAMPLES or 1]
    parsed = [seconds(textract.get_document_text_detection, **call) for call in sample]

    print(f"{job['pages']:,} pages, {blocks:,} blocks, {len(calls):,} replies")
    print(f"One reply: {milliseconds(times)}")
    print(f"One reply, with boto3's parsing: {milliseconds(parsed)}")


def milliseconds(times: list[float]) -> str:
    return f"median {1000 * statistics.median(times):.0f} ms, worst {1000 * max(times):.0f} ms"


if __name__ == "__main__":
    main()
