"""Measure the lists and exports of invoices, in CPU time and queries, on a large database.

    python -m benchmarks.review --invoices 100000

It uses a temporary SQLite file, or the empty database that DATABASE_URL names.
"""

import argparse
import os
import random
import resource
import tempfile
import time
from datetime import date, timedelta

import django

from analysis.invoices.checks import check
from analysis.invoices.record import Invoice as Record
from analysis.invoices.record import Value

ITEMS = 3
DOUBTFUL_SHARE = 0.2
LAYOUTS = 200  # distinct records, which the invoices share


def record(number: int) -> Record:
    def values(**texts: str) -> dict[str, Value]:
        return {name: Value(t, t, 1, [50.5, 60.5, 170.5, 72.5], 0.98) for name, t in texts.items()}

    fields = values(
        supplier=f"Supplier {number} Ltd",
        supplier_address=f"{number} Quay Street, Bristol",
        buyer="Lakeside Hotels Ltd",
        number=f"INV-{number}",
        date=str(date(2024, 1, 1) + timedelta(number)),
        currency="GBP",
        net=f"{ITEMS * 100}.00",
        tax=f"{ITEMS * 20}.00",
        total=f"{ITEMS * 120 + (number < LAYOUTS * DOUBTFUL_SHARE)}.00",
        iban="GB29NWBK60161331926819",
    )
    item = values(description="Garden chair", quantity="2", unit_price="50.00", amount="100.00")
    return check(Record(pages=[1], fields=fields, items=[item] * ITEMS))


def fill(count: int) -> str:
    """Give one client a job for each invoice, and return its token."""
    from django.db import transaction
    from django.utils import timezone

    from docflow.accounts.clients import Credentials, add_client
    from docflow.core.database import chunks
    from docflow.invoices.models import Invoice, Reading, encode
    from docflow.jobs.models import Document, Job

    credentials, now, chance = Credentials(), timezone.now(), random.Random(0)
    client = add_client("accounts", credentials)
    document = Document.objects.create(client=client, sha256="0", key="0", size=0)
    records = [(one, encode(one)) for one in map(record, range(LAYOUTS))]
    for ids in chunks(range(1, count + 1), 2000):
        jobs, invoices, readings = [], [], []
        for pk in ids:
            one, data = chance.choice(records)
            jobs.append(Job(pk, client.pk, document=document, file_name=f"{pk}.pdf", status="done"))
            invoice = Invoice(pk, pk, client.pk, pk, "review" if one.needs_review else "passed")
            invoice.created_at = invoice.updated_at = now
            invoice.summarise(one)
            invoices.append(invoice)
            readings.append(Reading(pk, data))
        with transaction.atomic():
            for rows in (jobs, invoices, readings):
                type(rows[0]).objects.bulk_create(rows)
    return credentials.token


def measure(count: int, exports: list[str]) -> None:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from docflow.operations import schema

    schema.migrate()
    browser = Client(headers={"Authorization": f"Bearer {fill(count)}", "Host": "localhost"})
    browser.force_login(User.objects.create_superuser("admin"))
    pages = ["/admin/", "/admin/invoices/", "/admin/invoices/?tab=ready"]
    pages += ["/admin/invoices/?tab=all&q=nobody", "/admin/invoices/?tab=all&since=2024-07-01"]
    pages += [f"/admin/invoices/{count}/", f"/admin/invoices/next/?after={count // 2}", "/metrics"]
    pages += ["/admin/invoices/none/"]
    pages += [f"/api/v1/invoices?{query}" for query in ("", "status=rejected", "q=nobody")]
    for address in pages:
        browser.get(address)  # imports and templates are loaded once
    print(f"{'request':45} {'first byte s':>12} {'CPU s':>8} {'queries':>8} {'MB':>6}")
    for address in [*pages, *(f"/api/v1/invoices.{extension}" for extension in exports)]:
        start, wall_start = time.process_time(), time.perf_counter()
        with CaptureQueriesContext(connection) as queries:
            response = browser.get(address)
            pieces = iter(response)
            size = len(next(pieces, b""))
            first_byte = time.perf_counter() - wall_start
            size += sum(map(len, pieces))
        assert response.status_code < 400, address
        cpu = time.process_time() - start
        print(f"{address:45} {first_byte:12.3f} {cpu:8.3f} {len(queries):8} {size / 1e6:6.1f}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--invoices", type=int, default=100_000)
    parser.add_argument("--exports", nargs="*", default=["csv", "xlsx"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="docflow.settings", DOCFLOW_DATA_DIR=folder)
        django.setup()
        measure(arguments.invoices, arguments.exports)


if __name__ == "__main__":
    main()
