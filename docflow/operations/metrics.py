"""Prometheus metrics, read from the database at each scrape, so that all web servers agree.

No query reads a job that has ended or a delivery that was made, however many there are.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from django.db.models import Count, F, Min, QuerySet, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Now
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from docflow.accounts.models import Client
from docflow.deliveries.models import Delivery
from docflow.invoices.models import Invoice
from docflow.jobs import outages
from docflow.jobs.disk_space import free_bytes
from docflow.jobs.models import Job, Text, TextQueue
from docflow.operations import alerts
from docflow.operations.models import CounterRow
from docflow.workers.models import Worker

OPEN_STATUSES = (*Job.ACTIVE, Job.Status.STOPPED)
PENDING_STATES = [Delivery.State.WAITING, Delivery.State.SENDING, Delivery.State.HELD]


@dataclass
class MetricsCollector(Collector):
    client: Client | None  # limits the metrics to this client; None gives the operator's view

    def collect(self) -> Iterator[Metric]:
        clients = [self.client] if self.client else Client.objects.order_by("name")
        names = {client.pk: client.name for client in clients}
        for family in (_open_jobs, _ended_jobs, _deliveries, _invoices):
            yield from family(names)
        if not self.client:
            yield from _service()


def _open_jobs(names: Mapping[int, str]) -> Iterator[Metric]:
    jobs = GaugeMetricFamily(
        "docflow_jobs", "Jobs that have not ended.", None, ["client", "status"]
    )
    oldest = {}
    for status in OPEN_STATUSES:
        # By client too, so that the answer comes from the index alone.
        groups = _groups(Job.objects.filter(client__in=names, status=status))
        for pk, name in names.items():
            jobs.add_metric([name, status], groups.get(pk, (0, 0))[0])
        if status == Job.Status.QUEUED:
            oldest = _ages(Job.objects.all(), groups.values())
    yield jobs
    yield _by_client("oldest_queued_seconds", "Age of the oldest queued job.", names, oldest)


def _ended_jobs(names: Mapping[int, str]) -> Iterator[Metric]:
    counters = CounterRow.objects.filter(client_id__in=names).values_list("client_id", "status")
    sums = {row[:2]: row[2:] for row in counters.annotate(Sum("jobs"), Sum("pages"))}
    for column, noun in enumerate(["documents", "pages"]):
        counter = CounterMetricFamily(
            f"docflow_{noun}", f"The {noun} of jobs that have ended.", labels=["client", "status"]
        )
        for pk, name in names.items():
            for status in Job.ENDED:
                counter.add_metric([name, status], sums.get((pk, status), (0, 0))[column])
        yield counter


def _deliveries(names: Mapping[int, str]) -> Iterator[Metric]:
    pending = Delivery.objects.filter(state__in=PENDING_STATES)
    # An expression, or the database might group by walking the index of every delivery ever made.
    groups = _groups(pending, by=F("client_id") + 0)
    counts = {pk: count for pk, (count, _) in groups.items()}
    ages = _ages(Delivery.objects.all(), groups.values())
    yield _by_client("deliveries_owed", "Deliveries not accepted yet.", names, counts)
    yield _by_client("oldest_delivery_seconds", "Age of the oldest one pending.", names, ages)


def _invoices(names: Mapping[int, str]) -> Iterator[Metric]:
    groups = _groups(Invoice.objects.to_review().filter(client__in=names))
    counts = {pk: count for pk, (count, _) in groups.items()}
    ages = _ages(Invoice.objects.all(), groups.values())
    yield _by_client("invoices_to_review", "Invoices that wait for a person.", names, counts)
    yield _by_client("oldest_review_seconds", "Age of the oldest one waiting.", names, ages)


def _service() -> Iterator[Metric]:
    failing_watches = alerts.failing_watches().count()
    for name, meaning, value in (
        ("workers", "Workers that are alive.", Worker.objects.alive().count()),
        ("queue_stalled", "1 while documents wait and none moves.", bool(alerts.stall())),
        ("machines_paused", "Machines whose storage or disk fails.", len(outages.current())),
        ("watches_failing", "Watched folders that have a problem.", failing_watches),
        ("disk_free_bytes", "On this server's fullest disk.", min(free_bytes().values())),
    ):
        yield GaugeMetricFamily(f"docflow_{name}", meaning, value)
    yield _open_texts()


def _open_texts() -> Metric:
    modules = dict(TextQueue.objects.values_list("pk", "module"))
    counts = Counter({(module, state): 0 for module in modules.values() for state in Text.OPEN})
    for state in Text.OPEN:
        texts = Text.objects.filter(queue__in=modules, state=state).values_list("queue")
        for queue, count in texts.annotate(count=Count("*")):
            counts[modules[queue], state] += count
    gauge = GaugeMetricFamily("docflow_texts", "Texts still to do.", labels=["module", "state"])
    for labels, count in counts.items():
        gauge.add_metric(labels, count)
    return gauge


def _groups(rows: QuerySet, by: str | Combinable = "client_id") -> dict[int, tuple[int, int]]:
    """For each client, how many rows it has and the id of the first."""
    groups = rows.values_list(by).annotate(count=Count("*"), first=Min("id"))
    return {client_id: (count, first) for client_id, count, first in groups}


def _ages(table: QuerySet, groups: Iterable[tuple[int, int]]) -> dict[int, float]:
    firsts = table.filter(pk__in=[first for _, first in groups])
    rows = firsts.values_list("client_id", "created_at", Now())
    return {client_id: (now - created_at).total_seconds() for client_id, created_at, now in rows}


def _by_client(
    name: str, meaning: str, names: Mapping[int, str], values: Mapping[int, float]
) -> Metric:
    gauge = GaugeMetricFamily(f"docflow_{name}", meaning, labels=["client"])
    for pk, client in names.items():
        gauge.add_metric([client], values.get(pk, 0))
    return gauge
