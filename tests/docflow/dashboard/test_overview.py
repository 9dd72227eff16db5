from datetime import timedelta

import pytest
from django.utils import timezone

from docflow.dashboard import overview
from docflow.jobs import control, queue
from docflow.jobs.models import Job, StoredPage, Task
from docflow.workers.models import Worker


def ago(**time):
    return timezone.now() - timedelta(**time)


@pytest.fixture
def shown(administrator):
    return lambda name: administrator.get("/admin/").context[name]


@pytest.fixture
def worker(db):
    return Worker.objects.create(name="one", host="here", pid=1, started_at=ago(hours=1))


def test_an_empty_service_offers_a_sample_that_no_client_can_see(owner, administrator):
    assert "Try a sample" in administrator.get("/admin/").text

    page = administrator.post("/admin/upload/sample/", follow=True)

    assert "Page 1 has not been read yet" in page.text
    client = Job.objects.get().client
    assert (client.token_digest, client.access_key) == (None, None)


def test_counts_stop_at_a_limit(submit, shown, monkeypatch):
    monkeypatch.setattr(overview, "MAX_COUNTED", 2)
    for _ in range(5):
        submit()
    queue.claim("one")

    assert [tile.figure for tile in shown("tiles")] == ["2+", "1", "0", "0", "0", "0"]


def test_stopped_jobs_are_counted(submit, shown):
    control.stop(submit().pk)

    assert {tile.label: tile.size for tile in shown("tiles") if tile.size} == {"Stopped": 1}


def test_every_alert_of_the_service_is_shown(administrator, monkeypatch):
    sentences = {"storage": "The storage is <away>.", "stall": "The queue has stalled: why."}
    monkeypatch.setattr("docflow.operations.alerts.current", sentences.copy)

    text = administrator.get("/admin/").text

    assert "The storage is &lt;away&gt;." in text
    assert "The queue has stalled: why." in text


def test_charts_give_each_minute_its_pages_and_waiting_time(submit, shown):
    job, then = submit(), ago(minutes=10)
    Job.objects.update(created_at=then - timedelta(seconds=42), started_at=then)
    for number, read_at in enumerate([then, then, ago(hours=2)]):
        StoredPage.objects.create(job=job, number=number, read_at=read_at)

    bars = [[(bar.minute, bar.label) for bar in one.bars if bar.label] for one in shown("charts")]

    minute = then.replace(second=0, microsecond=0)
    assert bars == [[(minute, "2 pages")], [(minute, "42 s")]]


def test_waiting_work_with_no_worker_is_a_stall_and_stopped_work_is_not(submit, shown):
    job = submit()
    assert "No worker is running" in shown("stall")

    control.stop(job.pk)

    assert not shown("stall")


def test_workers_that_take_nothing_are_a_stall_after_a_while(submit, shown, worker):
    submit()
    assert not shown("stall")

    Job.objects.update(created_at=ago(minutes=5))

    assert "taken no document for 5 min" in shown("stall")


def test_a_stall_names_the_job_that_holds_every_worker(submit, shown, worker):
    slow, _ = submit(), submit()
    queue.claim(worker.name)
    assert not shown("stall")

    Task.objects.filter(job=slow).update(claimed_at=ago(minutes=4))

    assert f"opening in job {slow.pk}" in shown("stall")
