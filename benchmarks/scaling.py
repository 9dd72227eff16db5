"""Time the service under strain: stops, deaths, a hanging receiver, many workers and clients.

It starts its own MariaDB and SeaweedFS, so mariadbd and weed have to be on PATH.
"""

import argparse
import os
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Barrier

import psutil

from benchmarks.service import cpu_seconds, finish, seconds, stop
from tests import faults
from tests.mariadb import MariaDB
from tests.printing import LETTER, bind, render, typeset, worn
from tests.s3 import S3Server
from tests.service import Receiver, Service, eventually, send_signal

HERE = Path(__file__).parent
IDLE_ENGINE = {"PYTHONPATH": f"{HERE / 'idle_engine'}{os.pathsep}{HERE.parent}"}
UPLOADERS = 8
LONG_WAIT = 1800  # seconds
Sizes = argparse.Namespace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
    for name, default, meaning in (
        ("pending", 500, "receiver: callbacks pending to the one that hangs"),
        ("backlog", 48, "hosts: scans of four pages"),
        ("workers", 64, "tasks: workers"),
        ("tasks", 4000, "tasks: tasks in all"),
        ("pages", 8, "tasks: pages of each job, which takes two tasks more"),
        ("clients", 50, "uploads: clients at once"),
        ("seconds", 15, "idle: how long to watch"),
    ):
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} ({default})")
    sizes = parser.parse_args()
    for name in sizes.only:
        with tempfile.TemporaryDirectory() as folder:
            FIGURES[name](Path(folder), sizes)


def stopping(folder: Path, _: Sizes) -> None:
    with Service(folder) as service:
        stop(service, scanned(60))


def dead_worker(folder: Path, _: Sizes) -> None:
    """A frozen worker stands for a lost machine: only its lease tells that it is gone."""
    with Service(folder, **faults.SETTINGS) as service:
        for fate, end in (("killed", psutil.Process.kill), ("silent", psutil.Process.suspend)):
            gate = faults.Gate(Path(tempfile.mkdtemp(dir=folder)))
            job = service.api.submit(typeset(gate.page))
            end(gate.wait().parent())
            print(f"A {fate} worker's task runs again after {seconds(gate.wait, 2):.1f} s")
            gate.open()
            service.api.wait(job)


def hanging_receiver(folder: Path, sizes: Sizes) -> None:
    with Service(folder, **IDLE_ENGINE) as service, Receiver() as hanging, Receiver() as sound:

        def worst_delay() -> float:
            def round_trip() -> None:
                expected = len(sound.calls) + 1
                service.api.submit(b"1", callback_url=sound.url)
                sound.wait(expected)

            return max(seconds(round_trip) for _ in range(10))

        alone = worst_delay()
        hanging.awake.clear()
        upload(service, b"1", sizes.pending, callback_url=hanging.url)
        drain(service)
        print(
            f"From upload to callback, at worst: {worst_delay():.2f} s while a receiver hangs with "
            f"{sizes.pending} pending, {alone:.2f} s before"
        )


def hosts(folder: Path, sizes: Sizes) -> None:
    pdf, times = scanned(4), []
    with MariaDB(folder / "mariadb") as mariadb, S3Server(folder / "s3") as s3:
        common = {"DOCFLOW_STORAGE": f"s3://{s3.new_bucket()}", "DOCFLOW_SECRET_KEY": "benchmark"}
        with Service(folder, mariadb.url, DOCFLOW_WORKERS=0, **common, **s3.environment) as service:
            for core in sorted(os.sched_getaffinity(0))[:2]:
                with pinned(core):
                    service.start_worker(DOCFLOW_DATA_DIR=folder / f"host-{core}")
                finish(service, pdf)  # whatever is loaded on first use
                with workers_held(service):
                    upload(service, pdf, sizes.backlog, distinct=True, outputs="pdf,text")
                times.append(seconds(drain, service))
    one, two = times
    print(f"{4 * sizes.backlog} pages: one host {one:.1f} s, two {two:.1f} s: {one / two:.2f}x")


def tasks(folder: Path, sizes: Sizes) -> None:
    document, count = str(sizes.pages).encode(), sizes.tasks // (sizes.pages + 2)
    with (
        MariaDB(folder / "mariadb") as mariadb,
        Service(folder, mariadb.url, DOCFLOW_WORKERS=0, **IDLE_ENGINE) as service,
    ):
        service.start_worker(DOCFLOW_WORKERS=sizes.workers)
        upload(service, document, sizes.workers)  # whatever is loaded on first use
        drain(service)
        with workers_held(service):
            upload(service, document, count)
            parts = [psutil.Process(mariadb.process.pid)], service.processes()
            before = counters(service, parts)
        elapsed = seconds(drain, service)
        done, statements, database, rest = (
            after - earlier for earlier, after in zip(before, counters(service, parts), strict=True)
        )
    print(
        f"{sizes.workers} workers: {done / elapsed:.0f} tasks a second ({done} in {count} jobs)."
        f" Each took {statements / done:.1f} statements, {1000 * database / done:.2f} ms of"
        f" MariaDB's CPU and {1000 * rest / done:.2f} ms of the service's"
    )


def uploads(folder: Path, sizes: Sizes) -> None:
    pdf, together = typeset(LETTER), Barrier(sizes.clients)
    with Service(folder, DATABASE_URL="") as service:

        def send(client: int) -> list[int]:
            together.wait()
            files = [pdf + f"%{client}.{number}\n".encode() for number in range(4)]
            return [service.api.upload(file).status_code for file in files]

        start = time.perf_counter()
        with ThreadPoolExecutor(sizes.clients) as pool:
            answers = Counter(
                code for codes in pool.map(send, range(sizes.clients)) for code in codes
            )
        elapsed = time.perf_counter() - start
        drain(service)
        print(
            f"{sizes.clients} clients at once on SQLite: {dict(answers)} in {elapsed:.1f} s,"
            f' {service.output.count("database is locked")} times "database is locked"'
        )


def idle(folder: Path, sizes: Sizes) -> None:
    with Service(folder) as service:
        finish(service, scanned(2))
        time.sleep(2)
        processes = service.processes()
        before = cpu_seconds(processes)
        time.sleep(sizes.seconds)
        share = (cpu_seconds(processes) - before) / sizes.seconds
        print(f"Idle with two workers: {share:.1%} of a core, {pss(service):.0f} MB PSS")


def scanned(pages: int) -> bytes:
    return bind([worn(render(typeset(LETTER * 13))[0])] * pages)


def upload(
    service: Service, data: bytes, count: int, distinct: bool = False, **fields: str
) -> None:
    def send(_: int) -> None:
        service.api.submit(data + b"%%%d\n" % time.time_ns() if distinct else data, **fields)

    with ThreadPoolExecutor(UPLOADERS) as pool:
        list(pool.map(send, range(count)))


def drain(service: Service) -> None:
    def is_empty() -> bool:
        time.sleep(0.1)  # asking costs CPU time too
        return not service.sql("SELECT id FROM jobs_task LIMIT 1")

    eventually(is_empty, LONG_WAIT)
    assert not service.sql("SELECT id FROM ocr_requests WHERE status <> 'done'"), service.output


@contextmanager
def workers_held(service: Service) -> Iterator[None]:
    """So that a backlog builds up, and uploading it is not timed."""
    workers = service.workers()
    send_signal(workers, signal.SIGSTOP)
    yield
    send_signal(workers, signal.SIGCONT)


@contextmanager
def pinned(core: int) -> Iterator[None]:
    """Whatever is started meanwhile stays on this core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    yield
    os.sched_setaffinity(0, cores)


def counters(service: Service, parts: tuple[list[psutil.Process], ...]) -> tuple[float, ...]:
    ((done,),) = service.sql("SELECT COUNT(*) FROM jobs_attempt WHERE outcome = 'done'")
    ((_, statements),) = service.sql("SHOW GLOBAL STATUS LIKE 'Questions'")
    return done, int(statements), *map(cpu_seconds, parts)


def pss(service: Service) -> float:
    return sum(process.memory_full_info().pss for process in service.processes()) / 2**20


FIGURES = {
    "stop": stopping,
    "dead": dead_worker,
    "receiver": hanging_receiver,
    "hosts": hosts,
    "tasks": tasks,
    "uploads": uploads,
    "idle": idle,
}

if __name__ == "__main__":
    main()
