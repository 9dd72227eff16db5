"""Clients share the service, with this process standing in for the workers."""

from unittest import mock

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from docflow.accounts.clients import Credentials, add_client
from docflow.core.errors import TooManyJobs, as_request_error
from docflow.jobs import control, queue, submission
from docflow.jobs.models import Job, Task, TextQueue
from docflow.jobs.texts import claims, intake
from docflow.pipeline.options import Options
from docflow.pipeline.schedule import Failure
from docflow.workers.texts import QueueHead
from docflow.workers.worker import WorkerLoop


def send(client, priority=0):
    job_request = submission.JobRequest(
        "api", Options(), priority, details={"origin": "http://localhost"}
    )
    return submission.submit(client, ContentFile(b"%PDF-", "letter.pdf"), job_request)


def claim_all():
    jobs, client = [], 0
    while task := queue.claim("worker", last_client=client):
        jobs.append(task.job)
        client = task.client_id
    return jobs


def test_clients_take_turns_at_equal_priority_each_with_its_oldest_job(owner):
    second, third = (add_client(name, Credentials()) for name in ("second", "third"))
    many = [send(owner) for _ in range(4)]
    few, single = [send(third), send(third)], send(second)
    low = send(second, priority=-1)

    assert claim_all() == [many[0], single, few[0], many[1], few[1], many[2], many[3], low]


def test_texts_and_tasks_of_equal_priority_alternate(submit):
    loop, turns = WorkerLoop.__new__(WorkerLoop), []
    for _ in range(3):
        submit()
    loop.is_texts_turn = False
    loop.texts = mock.Mock(
        first=lambda: QueueHead(None, 0), take=lambda head: turns.append("texts")
    )
    loop.documents = mock.Mock(
        take=lambda rank: bool(queue.claim("worker", rank)) and not turns.append("task")
    )

    for _ in range(4):
        loop._take_work()

    assert turns == ["task", "texts", "task", "texts"]


def test_a_client_with_too_many_unfinished_jobs_gets_429_and_no_other_does(owner, settings):
    settings.MAX_WAITING_JOBS = 2
    first, _ = send(owner), send(owner)

    for more in (
        lambda: send(owner),
        lambda: submission.resubmit(first),
        lambda: intake.submit(owner, "test_upper", {"a": "text"}),
    ):
        with pytest.raises(TooManyJobs) as refused:
            more()
    refusal = as_request_error(refused.value)
    assert (refusal.status, refusal.code, *refusal.headers) == (429, "too_many_jobs", "Retry-After")
    send(add_client("second", Credentials()))
    control.delete(first.pk)
    send(owner)


def test_a_failed_attempt_is_followed_by_a_pause_in_which_others_go_on(submit):
    failing, other = submit(), submit()
    queue.fail(queue.claim("worker"), Failure("engine_crashed", "The engine crashed."))

    assert claim_all() == [other]
    Task.objects.update(not_before=None)
    assert claim_all() == [failing]


def test_a_resubmission_does_not_inherit_a_stopped_jobs_password(submit):
    job = submit(password="secret")
    control.stop(job.pk)

    assert submission.resubmit(Job.objects.get(pk=job.pk)).encrypted_password == ""


@pytest.mark.skipif(connection.vendor != "mysql", reason="reads MySQL's counters")
def test_finding_the_next_text_reads_a_few_rows_however_many_wait(owner):
    intake.submit(owner, "test_upper", {str(number): "text" for number in range(3000)})

    def rows_read():
        with connection.cursor() as cursor:
            cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%%'", [])
            return sum(int(count) for _, count in cursor.fetchall())

    before = rows_read()
    assert [rank for _, rank in claims.waiting_queues([])] == [1]
    assert len(claims.claim(TextQueue.objects.get(), "worker", 10, 1)) == 1
    assert rows_read() - before < 100
