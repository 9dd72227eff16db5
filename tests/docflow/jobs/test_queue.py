"""The queue's rules, with this process standing in for the workers."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from docflow.core import database
from docflow.core.database import from_now
from docflow.core.errors import Conflict
from docflow.deliveries.models import Delivery
from docflow.jobs import control, leases, queue
from docflow.jobs.models import Job, StoredPage, Task
from docflow.jobs.queue import Progress
from docflow.pipeline.schedule import Failure

CRASH = Failure("engine_crashed", "The engine crashed.")


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(queue, "RETRY_PAUSE_LEASES", 0)


def opened(job, pages):
    queue.record(queue.claim("worker"), Progress(page_count=pages))
    return job


def read(task):
    pages = [StoredPage(job=task.job, number=number, key="key") for number in task.page_numbers]
    return queue.record(task, Progress(pages=pages))


def fresh(job):
    return Job.objects.with_progress().get(pk=job.pk)


@given(st.integers(1, 3000))
@hypothesis_settings(derandomize=True, max_examples=50, deadline=None)
def test_tasks_cover_every_page_once_and_end_with_single_pages(count):
    ranges = list(queue.page_ranges(count))

    assert [number for pages in ranges for number in pages] == list(range(1, count + 1))
    assert max(map(len, ranges)) <= queue.MAX_PAGES_IN_A_TASK
    assert {len(pages) for pages in ranges[-8:]} == {1}


def test_an_older_jobs_pages_go_before_a_newer_job_of_the_same_priority(submit):
    older, newer = submit(), submit()
    opened(older, 2)
    urgent = submit(priority=1)

    assert [queue.claim("worker").job for _ in range(4)] == [urgent, older, older, newer]
    assert queue.claim("worker") is None


def test_only_the_last_read_queues_the_assembly(submit):
    job = opened(submit(), 2)
    first, second = queue.claim("one"), queue.claim("two")

    read(second)
    assert (queue.claim("two"), fresh(job).pages_done) == (None, 1)
    read(first)
    assert [task.step for task in job.tasks.all()] == ["assemble"]


def test_a_worker_that_lost_its_lease_can_neither_finish_nor_fail_nor_renew(submit):
    job = submit(callback_url="http://127.0.0.1/")
    stale = queue.claim("slow")
    Task.objects.update(lease_ends_at=from_now(-1))
    queue.reclaim_expired()
    current = queue.claim("quick")

    assert not queue.record(stale, Progress(page_count=1, results=[]))
    queue.fail(stale, Failure("late", "Too late.", permanent=True))
    assert not leases.held(stale).exists()
    assert queue.record(current, Progress(page_count=1, results=[]))
    assert (fresh(job).status, fresh(job).attempts, Delivery.objects.count()) == ("done", 2, 1)


def test_a_job_whose_workers_keep_dying_fails_after_the_last_attempt(submit):
    job = submit(password="secret")
    assert "secret" not in job.encrypted_password
    while queue.claim("doomed"):
        queue.reclaim_from("doomed")

    job = fresh(job)
    assert (job.status, job.error_code, job.attempts) == ("failed", "worker_lost", 3)
    assert job.encrypted_password == ""


def test_one_bad_page_does_not_use_up_its_neighbours_only_attempt(submit, settings):
    settings.ATTEMPTS = 1
    job = opened(submit(), 48)
    while (task := queue.claim("worker")).step == "read":
        if 2 in task.page_numbers:
            queue.fail(task, CRASH)
        else:
            read(task)

    assert list(job.stored_pages.filter(key="").values_list("number", flat=True)) == [2]
    assert job.stored_pages.count() == 48


def test_a_job_with_no_readable_page_fails(submit, no_pauses):
    job = opened(submit(), 2)
    while task := queue.claim("worker"):
        queue.fail(task, CRASH)

    assert (fresh(job).status, fresh(job).error_code) == ("failed", "engine_crashed")


def test_a_job_flagged_by_sql_is_not_started(submit):
    flagged, other = submit(), submit()
    Job.objects.filter(pk=flagged.pk).update(request_stopped="Y")

    assert queue.claim("worker").job == other
    assert (fresh(flagged).status, flagged.tasks.get().attempts) == ("stopped", 0)


def test_a_job_flagged_just_before_its_end_sends_no_result(submit):
    job = submit(callback_url="http://127.0.0.1/", password="secret")
    task = queue.claim("worker")
    Job.objects.update(request_stopped="Y")

    assert not queue.record(task, Progress(page_count=1, results=[]))
    assert (fresh(job).status, Delivery.objects.count()) == ("stopped", 0)
    assert fresh(job).options_with_password.password == "secret", "it is needed to resume"
    with pytest.raises(Conflict):
        control.redeliver(job.pk)


def test_a_page_costs_few_queries(submit, django_assert_max_num_queries):
    opened(submit(), 3)
    with django_assert_max_num_queries(14):
        read(queue.claim("worker"))


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plan")
def test_a_claim_walks_an_index_and_sorts_nothing(db):
    with CaptureQueriesContext(connection) as made:
        queue.claim("worker")
    (claim,) = made
    plan = str(database.execute(f"EXPLAIN QUERY PLAN {claim['sql']}"))
    assert "task_turns" in plan
    assert "TEMP B-TREE" not in plan


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
