import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from docflow.accounts.clients import Credentials, add_client, rotate_token
from docflow.deliveries import outbox
from docflow.deliveries.messages import SignedJson
from docflow.jobs import control, queue
from docflow.jobs.models import Job
from docflow.jobs.texts import intake
from docflow.operations import counters
from docflow.operations.models import CounterRow

OPERATOR = "the-operators-token"


@pytest.fixture
def scrape(client, settings):
    settings.METRICS_TOKEN = OPERATOR

    def scrape(token=OPERATOR):
        response = client.get("/metrics", headers={"Authorization": f"Bearer {token}"})
        assert response.status_code == 200
        return {
            (sample.name.removeprefix("docflow_"), *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(response.text)
            for sample in family.samples
        }

    return scrape


@pytest.mark.parametrize("token", ["", OPERATOR])
@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer wrong", "Bearer é"])
def test_metrics_need_a_token(client, db, settings, token, header):
    settings.METRICS_TOKEN = token

    assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_the_operator_sees_what_waits(scrape, submit, owner):
    stopped, oldest, _ = submit(), submit(), submit()
    control.stop(stopped.pk)
    Job.objects.filter(pk=oldest.pk).update(created_at=timezone.now() - timedelta(hours=1))
    outbox.post(oldest.pk, owner.pk, "http://127.0.0.1/", SignedJson("{}"))
    intake.submit(owner, "test_upper", {"a": "one", "b": "two"})

    figures = scrape()

    assert (figures["jobs", "owner", "queued"], figures["jobs", "owner", "stopped"]) == (3, 1)
    assert 3599 < figures["oldest_queued_seconds", "owner"] < 4000
    assert figures["deliveries_owed", "owner"] == 1
    assert figures["texts", "test_upper", "waiting"] == 2
    assert (figures["workers",], figures["queue_stalled",]) == (0, 1)


def test_a_client_learns_nothing_of_the_others(scrape, submit, owner):
    token = rotate_token(add_client("other", Credentials()))
    before = scrape(token)
    outbox.post(submit().pk, owner.pk, "http://127.0.0.1/", SignedJson("{}"))
    intake.submit(owner, "test_upper", {"a": "one"})

    assert scrape(token) == before
    assert {key[1] for key in before} == {"other"}
    assert scrape(rotate_token(owner))["jobs", "owner", "queued"] == 2


def test_totals_outlast_merging_and_the_jobs_themselves(scrape, submit):
    for _ in range(3):
        job = submit()
        queue.record(queue.claim("worker"), queue.Progress(page_count=2, results=[]))
        control.delete(job.pk)
    before = scrape()

    counters.merge()

    assert CounterRow.objects.count() == 1
    for figures in before, scrape():
        assert figures["documents_total", "owner", "done"] == 3
        assert figures["pages_total", "owner", "done"] == 6


def test_a_scrape_reads_no_large_table_from_end_to_end(scrape, submit, owner):
    if connection.vendor != "sqlite":
        pytest.skip("MySQL chooses its plans by how many rows there are")
    outbox.post(submit().pk, owner.pk, "http://127.0.0.1/", SignedJson("{}"))
    intake.submit(owner, "test_upper", {"a": "one"})
    with CaptureQueriesContext(connection) as captured:
        scrape()

    with connection.cursor() as cursor:
        plans = [cursor.execute(f"EXPLAIN QUERY PLAN {q['sql']}").fetchall() for q in captured]
    large = ("ocr_requests", "deliveries_delivery", "jobs_text")
    steps = [step for plan in plans for *_, step in plan if set(step.split()) & set(large)]
    assert len(steps) >= len(large)
    assert [step for step in steps if not re.search(r"\b(status|state|rowid)=\?", step)] == []
