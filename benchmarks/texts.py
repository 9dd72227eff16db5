"""Time texts through the running service: in bulk, by outside workers, and behind a backlog.

Set DATABASE_URL=mysql://... to time MariaDB instead of SQLite.
"""

import argparse
import multiprocessing
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import requests

from benchmarks.service import seconds
from docflow.pipeline.capacity import default_workers
from tests.printing import LETTER, typeset
from tests.service import Service

FIGURES = ("bulk", "outside", "backlog")
UPPER = "test_upper"
IN_ONE_REQUEST = 10_000
POLL_SECONDS = 0.1
OUTSIDE_WORKERS = 2
CLAIMS_TIMED = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--texts", type=int, default=10_000, help="for the bulk figure")
    parser.add_argument("--outside-texts", type=int, default=2000)
    parser.add_argument("--backlog", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if "bulk" in arguments.only:
        bulk(arguments.texts)
    if "outside" in arguments.only:
        outside(arguments.outside_texts)
    if "backlog" in arguments.only:
        backlog(arguments.backlog)


@contextmanager
def serving(**settings: Any) -> Iterator[Service]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Service(folder, DOCFLOW_WORKERS=default_workers(), **settings) as service,
    ):
        yield service


def numbered(count: int, first: int = 0) -> list[str]:
    return [f"{LETTER[number % len(LETTER)]} {number}" for number in range(first, first + count)]


def post(service: Service, route: str, body: Sequence[str]) -> Any:
    response = service.api.post(f"/api/modules/{UPPER}/bulk/{route}", json=body)
    response.raise_for_status()
    return response.json()


def process(service: Service, texts: Sequence[str]) -> list[str]:
    ids = left = post(service, "process", texts)
    while left:
        time.sleep(POLL_SECONDS)
        if post(service, "status", left[-1:])[left[-1]] in ("DONE", "ERROR"):
            statuses = post(service, "status", left)
            left = [id for id in left if statuses[id] in ("PENDING", "STARTED")]
    results = post(service, "result", ids)
    return [results[id] for id in ids]


def median(action: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(action) for _ in range(repeats))


def bulk(count: int) -> None:
    texts = numbered(count)
    with serving() as service:
        start = time.perf_counter()
        assert process(service, texts) == [text.upper() for text in texts]
        rate = count / (time.perf_counter() - start)
    print(f"{count:,} texts, bulk submission to bulk result, from cold: {rate:,.0f} a second")


def outside(count: int) -> None:
    texts = numbered(count)
    with serving(DOCFLOW_TEXT_MODULES="none") as service:
        ids = post(service, "process", texts)
        access = f"{service.url}/api/modules/{UPPER}/", service.api.credentials["token"]
        with multiprocessing.Pool(OUTSIDE_WORKERS) as pool:
            rate = count / seconds(pool.starmap, work, [access] * OUTSIDE_WORKERS)
        assert list(post(service, "result", ids).values()) == [text.upper() for text in texts]
    print(f"{OUTSIDE_WORKERS} outside workers, one text a claim: {rate:,.0f} a second")


def work(url: str, token: str) -> None:
    """With a new connection for each request, as NLPipe's worker makes."""
    headers = {"Authorization": f"Token {token}"}
    while (claim := requests.get(url, headers=headers)).status_code == 200:
        stored = requests.put(
            url + claim.headers["ID"], claim.text.upper().encode(), headers=headers
        )
        stored.raise_for_status()


def backlog(count: int) -> None:
    with serving(DOCFLOW_TEXT_MODULES="none") as service:

        def claim() -> None:
            service.api.get(f"/api/modules/{UPPER}/").raise_for_status()

        ids = post(service, "process", numbered(1000 + CLAIMS_TIMED, first=count))
        short = median(claim, CLAIMS_TIMED)
        for first in range(0, count, IN_ONE_REQUEST):
            ids += post(service, "process", numbered(min(IN_ONE_REQUEST, count), first=first))
        long = median(claim, CLAIMS_TIMED)
        print(f"A claim with 1,000 waiting: {short * 1000:.2f} ms")
        print(f"A claim with {count:,} waiting: {long * 1000:.2f} ms, {long / short:.2f} times")
        sample = random.Random(0).sample(ids, min(IN_ONE_REQUEST, len(ids)))
        status = median(lambda: post(service, "status", sample), 5)
        print(f"Bulk status of {len(sample):,} scattered ids: {status:.3f} s")

        service.stop()
        service.configure(DOCFLOW_TEXT_MODULES="")
        crowding(service.start())


def crowding(service: Service) -> None:
    """While the built-in workers are going through the backlog."""
    pdf, browser = typeset(LETTER), service.log_in()
    print(f"Meanwhile, a one-page PDF: {median(lambda: service.api.process(pdf), 5):.3f} s")
    for path in ("/admin/", "/admin/jobs/", "/admin/texts/"):
        browser.get(service.url + path).raise_for_status()
        took = median(partial(browser.get, service.url + path), 3)
        print(f"Meanwhile, {path}: {took:.3f} s")


if __name__ == "__main__":
    main()
