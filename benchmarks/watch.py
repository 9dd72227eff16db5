"""Watched buckets: a flood of files with a crash halfway, and what an idle watch costs.

The S3 figure needs SeaweedFS's `weed` on PATH, and filling its bucket takes some minutes.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium

from tests.printing import typeset
from tests.service import Service, eventually, is_running

MAX_SECONDS = 1800
QUICK = {"DOCFLOW_WATCH_SETTLE": 1, "DOCFLOW_WATCH_POLL": 1, "DOCFLOW_LEASE": 3}


class Outcome(NamedTuple):
    seconds: float
    jobs: int
    missing: list[str]
    surplus: list[str]
    wrong: list[str]


def flood(folder, count, servers=1):
    """Drop `count` files, kill -9 everything when half have results, and start again."""
    inbox = folder / "inbox"
    inbox.mkdir()
    documents = {f"scan{n}": typeset([f"This is scan{n} of many."]) for n in range(count)}
    settings = QUICK | {"DOCFLOW_BUCKETS": f"inbox={inbox}", "DOCFLOW_WATCH": "inbox"}
    with Service(folder, **settings) as service:

        def start_other_servers():
            for _ in range(servers - 1):
                service._launch("serve", DOCFLOW_BIND="127.0.0.1:0", DOCFLOW_WORKERS=0)

        def delivered():
            time.sleep(count / 5000)
            query = "SELECT COUNT(*) FROM deliveries_delivery WHERE state = 'delivered'"
            return service.sql(query)[0][0]

        start_other_servers()
        eventually(lambda: service.output.count("Watching inbox") == servers)
        started = time.monotonic()
        for stem, data in documents.items():
            (inbox / f"{stem}.pdf").write_bytes(data)
        eventually(lambda: delivered() >= count / 2, MAX_SECONDS)
        service.kill()
        service.start()
        start_other_servers()
        eventually(lambda: delivered() >= count, MAX_SECONDS)
        seconds = time.monotonic() - started
        eventually(lambda: service.output.count("Watching inbox") == 2 * servers)
        time.sleep(2)  # for a listing and the settling time, after which a wrong job would show
        ((jobs,),) = service.sql("SELECT COUNT(*) FROM ocr_requests")
    expected = {f"{stem}{ending}" for stem in documents for ending in (".pdf", "_ocr.pdf")}
    found = {path.name for path in inbox.iterdir()}
    results = {stem: inbox / f"{stem}_ocr.pdf" for stem in documents}
    wrong = [s for s, path in results.items() if path.exists() and s not in _text(path).split()]
    return Outcome(seconds, jobs, sorted(expected - found), sorted(found - expected), wrong)


def _text(path):
    with pdfium.PdfDocument(str(path)) as pdf:
        return pdf[0].get_textpage().get_text_range()


def idle(folder, place, seconds, **environment):
    """The share of a core that the watcher's process takes, when every document is known."""
    settings = environment | {"DOCFLOW_BUCKETS": f"inbox={place}"}
    service = Service(folder, DATABASE_URL="", **settings)
    service.add_client("owner")
    _mark_known(service)
    service.configure(DOCFLOW_WATCH="inbox")
    with service:
        listed = "SELECT id FROM buckets_watch WHERE listed_at IS NOT NULL"
        eventually(lambda: time.sleep(0.5) or service.sql(listed), MAX_SECONDS)
        assert not service.sql("SELECT id FROM ocr_requests")
        # The supervisor forks the web server, the sender, the watcher and the rest in turn.
        parts = sorted(service.processes()[0].children(), key=lambda p: (p.create_time(), p.pid))
        groups = {"watcher": [parts[2]], "whole service": service.processes()}
        before = {name: _cpu_seconds(group) for name, group in groups.items()}
        time.sleep(seconds)
        shares = {name: (_cpu_seconds(g) - before[name]) / seconds for name, g in groups.items()}
        return shares, parts[2].memory_info().rss


def _cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes if is_running(process))


def _mark_known(service):
    """As if every file had had its job, which for so many would take hours."""
    subprocess.run([sys.executable, "-c", MARK_KNOWN], env=service.environment, check=True)


MARK_KNOWN = """
from docflow.cli.service import configured
with configured():
    from django.db import transaction
    from docflow.buckets import known, named
    bucket = named.bucket("inbox")
    with transaction.atomic():
        for entry in bucket.entries():
            known.replace(known.recall(bucket, entry.key), entry.version, "")
"""


def _keys(count):
    return [f"{number // 1000}/scan{number}.pdf" for number in range(count)]


def idle_in_folder(folder, count, seconds):
    for key in _keys(count):
        path = folder / "inbox" / key
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return idle(folder, folder / "inbox", seconds)


def idle_in_s3(folder, count, seconds):
    from tests.s3 import S3Server

    with S3Server(folder / "s3") as s3, ThreadPoolExecutor(8) as pool:
        bucket = s3.new_bucket()
        list(pool.map(lambda key: s3.client.put_object(Bucket=bucket, Key=key), _keys(count)))
        return idle(folder, f"s3://{bucket}", seconds, **s3.environment)


def main():
    figures = ("flood", "folder", "s3")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=figures, default=figures)
    parser.add_argument("--files", type=int, default=1000, help="dropped at once")
    parser.add_argument("--servers", type=int, default=1, help="that watch the flooded folder")
    parser.add_argument("--objects", type=int, default=100_000, help="in the idle bucket")
    parser.add_argument("--seconds", type=int, default=30, help="for which idling is measured")
    arguments = parser.parse_args()
    for figure in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            if figure == "flood":
                outcome = flood(Path(folder), arguments.files, arguments.servers)
                print(
                    f"{arguments.files:,} files with a crash halfway: {outcome.seconds:.1f} s, "
                    f"{outcome.jobs:,} jobs; results missing {len(outcome.missing)}, "
                    f"surplus {len(outcome.surplus)}, wrong {len(outcome.wrong)}"
                )
                continue
            measure = idle_in_folder if figure == "folder" else idle_in_s3
            shares, memory = measure(Path(folder), arguments.objects, arguments.seconds)
            cpu = ", ".join(f"{name} {share:.2%}" for name, share in shares.items())
            print(
                f"Idle on {arguments.objects:,} objects ({figure}), of a core: {cpu}; "
                f"the watcher holds {memory / 2**20:.0f} MB"
            )


if __name__ == "__main__":
    main()
