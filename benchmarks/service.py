"""Time the running service on a scanned PDF: throughput, latency, priority, stop and memory."""

import argparse
import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pikepdf
import psutil

from docflow.pipeline.capacity import default_workers
from tests.printing import LETTER, scan, typeset
from tests.service import Service, eventually, is_running

FIGURES = ("throughput", "latency", "urgent", "sharing", "stop", "memory")
OUTPUTS = "pdf,text"
QUIET_SECONDS = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", nargs="*", type=Path, help="scans to join (default: a made one)")
    parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--long", type=int, default=300, help="pages of the long scan")
    parser.add_argument("--memory-pages", type=int, nargs="+", default=[50, 500])
    arguments = parser.parse_args()
    sources = [pikepdf.open(path) for path in arguments.pdfs]
    sources = sources or [pikepdf.open(io.BytesIO(scan(*[LETTER * 13] * 8)))]
    pages = [page for source in sources for page in source.pages]

    with tempfile.TemporaryDirectory() as folder:
        with Service(folder, DOCFLOW_WORKERS=default_workers()) as service:
            finish(service, bind(pages, 4))  # whatever is loaded on first use
            if "throughput" in arguments.only:
                throughput(service, bind(pages, len(pages)), arguments.repeats)
            if "latency" in arguments.only:
                latency(service, pages)
            if "urgent" in arguments.only:
                urgent(service, pages, arguments.long, arguments.repeats)
            if "stop" in arguments.only:
                stop(service, bind(pages, arguments.long))
        if "sharing" in arguments.only:
            sharing(Path(folder, "sharing"), pages[: arguments.repeats])
        if "memory" in arguments.only:
            for count in arguments.memory_pages:
                memory(Path(folder, str(count)), bind(pages, count), count)


def bind(pages: list[pikepdf.Page], count: int) -> bytes:
    """A PDF of `count` pages, going round `pages` as often as that takes."""
    buffer = io.BytesIO()
    with pikepdf.new() as pdf:
        for number in range(count):
            pdf.pages.append(pages[number % len(pages)])
        pdf.save(buffer)
    return buffer.getvalue()


def finish(service: Service, pdf: bytes, **fields: Any) -> None:
    """Upload, wait, and download the searchable PDF."""
    job = service.api.submit(pdf, outputs=OUTPUTS, **fields)
    while job["status"] in ("queued", "running"):
        job = service.api.job(job, wait=60)
    service.api.result(job, "searchable.pdf")


def seconds(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s"


def throughput(service: Service, pdf: bytes, repeats: int) -> None:
    path = service.folder / "scan.pdf"
    path.write_bytes(pdf)
    command = [sys.executable, "-m", "docflow", "process", str(path), "--outputs", OUTPUTS]
    direct, served = [], []
    for repeat in range(repeats):
        out = ["--out", str(service.folder / f"out-{repeat}")]
        direct.append(seconds(subprocess.run, command + out, check=True, capture_output=True))
        served.append(seconds(finish, service, pdf))
    print(f"docflow process: {spread(direct)}")
    print(f"The service: {spread(served)}")
    print(f"Service / process: {statistics.median(served) / statistics.median(direct):.2f}")


def latency(service: Service, pages: list[pikepdf.Page]) -> None:
    times = [seconds(finish, service, bind([page], 1)) for page in pages[:: len(pages) // 8 or 1]]
    print(f"One page on an idle service: {spread(times)}")


def start_reading(service: Service, pdf: bytes) -> dict[str, Any]:
    job = service.api.submit(pdf, outputs=OUTPUTS)
    eventually(lambda: service.api.job(job)["pages_done"])
    return job


def urgent(service: Service, pages: list[pikepdf.Page], count: int, repeats: int) -> None:
    book = start_reading(service, bind(pages, count))
    times = [seconds(finish, service, bind([page], 1), priority=1) for page in pages[:repeats]]
    if service.api.job(book)["status"] != "running":
        sys.exit("The long scan ended too soon for the urgent pages: raise --long.")
    service.api.act(book, "stop")
    print(f"One urgent page during a {count}-page scan: {spread(times)}")


def sharing(folder: Path, pages: list[pikepdf.Page]) -> None:
    """One scanned page at the same priority as another client's backlog."""

    def report(behind: str, is_busy: Callable[[], object]) -> None:
        times = [seconds(other.process, bind([page], 1), outputs=OUTPUTS) for page in pages]
        if not is_busy():
            sys.exit(f"The service was no longer busy with {behind}.")
        print(f"One page behind {behind}: {spread(times)}")

    def steps(state: str) -> list[str]:
        return [
            step for (step,) in service.sql(f"SELECT step FROM jobs_task WHERE state = '{state}'")
        ]

    with Service(folder, DOCFLOW_WORKERS=0) as service:
        other = service.add_client("other")
        for number in range(5000):
            service.api.submit(typeset([f"File {number}", *LETTER]))
        service.start_worker(DOCFLOW_WORKERS=default_workers())
        report("5,000 files", lambda: len(steps("waiting")) > 2500)
        service.sql("UPDATE ocr_requests SET request_stopped = 'Y'")
        eventually(lambda: not steps("waiting") or time.sleep(1))

        book = start_reading(service, bind(pages, 3000))
        report("a 3,000-page scan", lambda: "read" in steps("waiting"))
        service.api.act(book, "stop")

        rows = [f"{row} {' '.join(LETTER)[:80]}" for row in range(40)]
        report_pdf = typeset(*[rows] * 3000)
        for _ in range(default_workers()):
            service.api.submit(report_pdf, outputs="text,blocks,markdown")
        eventually(
            lambda: steps("running").count("assemble") == default_workers() or time.sleep(0.2), 600
        )
        report("an assembly on every worker", lambda: "assemble" in steps("running"))


def stop(service: Service, pdf: bytes) -> None:
    """From the flag being set by SQL until no engine that had the job uses the processor."""
    finish(service, scan(LETTER))
    job = start_reading(service, pdf)
    engines = service.engines()
    start = last_busy = time.perf_counter()
    service.sql(f"UPDATE ocr_requests SET request_stopped = 'Y' WHERE id = {job['id']}")
    used = cpu_seconds(engines)
    while time.perf_counter() - last_busy < QUIET_SECONDS:
        time.sleep(0.02)
        if (now := cpu_seconds(engines)) != used:
            used, last_busy = now, time.perf_counter()
    print(f"Stop by SQL: {last_busy - start:.2f} s, job {service.api.wait(job)['status']}")


def cpu_seconds(processes: list[psutil.Process]) -> float:
    try:
        return sum(sum(process.cpu_times()[:2]) for process in filter(is_running, processes))
    except psutil.NoSuchProcess:
        return 0.0


def memory(folder: Path, pdf: bytes, count: int) -> None:
    """On a fresh service, since the kernel's high-water mark never falls."""
    with Service(folder, DOCFLOW_WORKERS=default_workers()) as service:
        idle = sum(process.memory_full_info().pss for process in service.processes())
        finish(service, pdf)
        peak = max(map(peak_megabytes, service.engines()))
    print(f"{count} pages: engine peak {peak:.0f} MB (idle service: {idle / 2**20:.0f} MB PSS)")


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    main()
