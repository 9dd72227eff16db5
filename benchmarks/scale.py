"""Time the API and the dashboard on a data folder with many jobs and indexed pages.

It uses SQLite, or with --mariadb a server of its own (mariadbd has to be on PATH), or the empty
database in DATABASE_URL. For MySQL and MariaDB it also prints the rows that each request read.
"""

import argparse
import itertools
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from django.db import connection, models, transaction
from django.db.models.expressions import DatabaseDefault

from docflow.cli.service import configured
from tests.mariadb import MariaDB

TARGET_MS = 300
LOGIN, PASSWORD = "admin", "scale-benchmark"
# The first has nearly all the jobs. The second has one in a hundred, and the third the oldest few.
BUSY, QUIET, FORMER = "busy", "quiet", "former"
COMMON = "the of and to in a is that for on with as by this from at invoice total date"
VOCABULARY, DISTINCT_PAGES, LINES, WORDS_IN_A_LINE = 30_000, 1000, 25, 10
# On the oldest hundredth and the oldest tenth of the pages, so that no recent page has them.
OLD_WORD, COMMON_OLD_WORD = "quagga", "aurochs"
SPAN = timedelta(days=365)
ROWS_AT_ONCE = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200_000, help="each has one indexed page")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--mariadb", action="store_true", help="filling it takes some minutes")
    place.add_argument("--data", type=Path, help="keep the data here, or reuse what is here")
    parser.add_argument("--fill-only", action="store_true", help=f"log in as {LOGIN}, {PASSWORD}")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", help="requests whose address holds this text")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["DOCFLOW_DATA_DIR"] = str(arguments.data or scratch)
        if arguments.mariadb:
            os.environ["DATABASE_URL"] = stack.enter_context(MariaDB(scratch / "mariadb")).url
        stack.enter_context(configured())
        from docflow.jobs.models import Job

        if not Job.objects.exists():
            started = time.perf_counter()
            fill(arguments.jobs)
            print(f"Filled in {time.perf_counter() - started:.0f} s")
        if not arguments.fill_only:
            report(Job.objects.count(), arguments.only, arguments.repeats)


def fill(count: int) -> None:
    """Jobs of the last year, with their pages, results and deliveries. No file is stored."""
    from django.contrib.auth.models import User

    from docflow.accounts.clients import Credentials, add_client
    from docflow.deliveries.models import Delivery
    from docflow.jobs.models import Document, Job, Result, StoredPage
    from docflow.search.models import Entry

    User.objects.create_superuser(LOGIN, password=PASSWORD)
    busy, quiet, former = (
        add_client(name, Credentials(token=token_of(name))).pk for name in (BUSY, QUIET, FORMER)
    )
    ids = range(1, count + 1)
    owners = {n: former if n <= 30 else quiet if n % 100 == 0 else busy for n in ids}
    start = datetime.now(UTC) - SPAN
    dates = {n: connection.ops.adapt_datetimefield_value(start + SPAN * n / count) for n in ids}
    insert(
        Document(key="none", size=50_000),
        ({"id": n, "client_id": owners[n], "sha256": f"{n:064x}"} for n in ids),
    )
    insert(
        Job(
            stored_options={"outputs": ["pdf", "text"]},
            pages=1,
            attempts=1,
            details={"origin": "http://localhost"},
        ),
        (job_row(n, owners[n], dates[n]) for n in ids),
    )
    insert(StoredPage(number=1, key="none"), ({"job_id": n, "read_at": dates[n]} for n in ids))
    insert(
        Result(key="none", size=50_000),
        ({"job_id": n, "name": name} for n in ids for name in ("searchable.pdf", "text.txt")),
    )
    insert(
        Delivery(url="http://localhost/", message={}, state=Delivery.State.DELIVERED),
        ({"job_id": n, "client_id": owners[n], "delivered_at": dates[n]} for n in ids[::4]),
    )
    insert(Entry(), entry_rows(owners))


def token_of(client: str) -> str:
    return f"scale-benchmark-{client}"


def job_row(number: int, client_id: int, date: Any) -> dict[str, Any]:
    has_failed = number % 211 == 0
    return {
        "id": number,
        "client_id": client_id,
        "document_id": number,
        "protocol": "ocr-service" if number % 10 == 0 else "api",
        "file_name": f"scan-{number}.pdf",
        "reference": f"order-{number}",
        "status": "failed" if has_failed else "done",
        "error_code": "engine_error" if has_failed else "",
        "created_at": date,
        "started_at": date,
        "ended_at": date,
    }


def entry_rows(owners: dict[int, int]) -> Iterator[dict[str, Any]]:
    """Pages share a few bodies, which are tokenised once. Each has a heading of its own."""
    from docflow.search import index

    bodies = [index.entry(0, 0, 1, text) for text in made_up_pages()]
    for number, client_id in owners.items():
        rare = OLD_WORD if number <= len(owners) // 100 else ""
        common = COMMON_OLD_WORD if number <= len(owners) // 10 else ""
        heading = index.entry(number, client_id, 1, f"INV-{number}-07 {rare} {common}\n")
        body = bodies[number % len(bodies)]
        yield {
            "id": heading.id,
            "client_id": client_id,
            "tokens": heading.tokens + body.tokens.lstrip(),
            "text": heading.text + body.text,
        }


def made_up_pages() -> Iterator[str]:
    """Words whose frequencies follow Zipf's law, as those of real text do."""
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
    words = COMMON.split() + [
        "".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(VOCABULARY)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for _ in range(DISTINCT_PAGES):
        yield "\n".join(
            " ".join(chance.choices(words, cum_weights=weights, k=WORDS_IN_A_LINE))
            for _ in range(LINES)
        )


def insert(template: models.Model, rows: Iterable[dict[str, Any]]) -> None:
    """Copies of the template with each row's values, without the cost of model instances."""
    rows, quote = iter(rows), connection.ops.quote_name
    fields = {
        field.attname: field for field in template._meta.concrete_fields if not field.generated
    }
    constant = {
        name: field.get_db_prep_save(value, connection)
        for name, field in fields.items()
        if not isinstance(value := getattr(template, name), DatabaseDefault | None)
    }
    while batch := [constant | row for row in itertools.islice(rows, ROWS_AT_ONCE)]:
        columns = [quote(str(fields[name].column)) for name in batch[0]]
        statement = (
            f"INSERT INTO {quote(template._meta.db_table)} ({', '.join(columns)}) "
            f"VALUES ({', '.join(['%s'] * len(columns))})"
        )
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(statement, [list(row.values()) for row in batch])


def requests_to_time(count: int) -> Iterator[tuple[str, str]]:
    """Who asks, and for what."""
    from docflow.accounts.models import Client

    old, recent = ((datetime.now(UTC) - SPAN * share).date() for share in (0.9, 0.01))
    searches = [
        f"INV-{count // 3}-07",
        OLD_WORD,
        COMMON_OLD_WORD,
        "nowhere",
        "the",
        "t*",
        "quag*",
        f"the {OLD_WORD}",
        f"t* {OLD_WORD}",
        '"of the"',
        '"total date invoice from"',
    ]
    for query in (
        "",
        "limit=200",
        "status=failed",
        "status=queued",
        f"cursor={count // 2}",
        f"reference=order-{count // 3}",
        f"file_name=scan-{count // 3}.pdf",
        f"created_before={old}",
        f"created_after={recent}",
        f"created_after={old}&created_before={recent}&status=done",
    ):
        yield BUSY, f"/api/v1/jobs/?{query}"
    yield FORMER, "/api/v1/jobs/"
    yield from ((BUSY, f"/api/v1/search/?q={query}") for query in searches)
    for client in (QUIET, FORMER):
        yield from ((client, f"/api/v1/search/?q={query}") for query in ("the", OLD_WORD))
    yield BUSY, "/metrics"
    yield LOGIN, "/admin/"
    for query in (
        "",
        "status=failed",
        "status=done",
        f"client={Client.objects.get(name=FORMER).pk}",
        "protocol=ocr-service",
        f"until={old}",
        f"since={recent}",
        "delivery=owed",
        "delivery=delivered",
        "delivery=none",
        f"q=order-{count // 3}",
        "q=nowhere",
    ):
        yield LOGIN, f"/admin/jobs/?{query}"
    yield from ((LOGIN, f"/admin/documents/?q={query}") for query in ["", *searches])


def report(count: int, only: str, repeats: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client as Browser
    from django.test.utils import CaptureQueriesContext

    browser = Browser(SERVER_NAME="localhost")
    browser.force_login(User.objects.get(username=LOGIN))
    print(f"{count:,} jobs and pages on {connection.display_name}; the median of {repeats}")
    print(f"{'ms':>6} {'queries':>7} {'rows':>7}  {'who':6}  request")
    for who, address in requests_to_time(count):
        if only not in address:
            continue
        headers = {} if who == LOGIN else {"Authorization": f"Bearer {token_of(who)}"}
        times = []
        for _ in range(repeats):
            read_before = rows_read()
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                response = browser.get(address, headers=headers)
                times.append(1000 * (time.perf_counter() - started))
        rows = rows_read() - read_before or ""
        median = statistics.median(times)
        fault = f"  OVER {TARGET_MS} ms" if median > TARGET_MS else ""
        if response.status_code != 200:
            fault = f"  FAILED with {response.status_code}"
        print(f"{median:6.0f} {len(queries):7} {rows:>7}  {who:6}  {address}{fault}", flush=True)


def rows_read() -> int:
    """By this connection so far. MySQL leaves out full-text matches, and SQLite counts none."""
    if connection.vendor != "mysql":
        return 0
    with connection.cursor() as cursor:
        cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%'")
        return sum(int(count) for _, count in cursor.fetchall())


if __name__ == "__main__":
    main()
