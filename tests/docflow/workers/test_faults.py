"""Real workers, with engines and commands that hang, crash and are killed."""

import time

import pytest

from tests import faults
from tests.printing import LETTER, typeset
from tests.service import Service, eventually, is_running

pytestmark = pytest.mark.recovery

PDF = typeset(LETTER)


def outcomes(api, job):
    return [one["error_code"] or one["outcome"] for one in api.history(job)["attempts"]]


def test_a_live_worker_keeps_its_job_past_the_lease_while_another_is_idle(faulty, gate, receiver):
    job = faulty.api.submit(gate.document, callback_url=receiver.url)
    gate.wait()
    time.sleep(4.5)  # the lease, and a sweep
    gate.open()

    assert faulty.api.wait(job)["status"] == "done"
    assert outcomes(faulty.api, job) == ["done"]
    assert len(gate.arrivals) == 1
    assert receiver.wait().json()["type"] == "job.done"
    assert len(faulty.api.history(job)["deliveries"]) == 1


def test_every_worker_shares_one_document(faulty, gate):
    faulty.api.submit(typeset(gate.page, gate.page))

    assert gate.wait(1) != gate.wait(2)
    assert "reading page 2" in faulty.log_in().get(f"{faulty.url}/admin/").text


def test_a_page_that_always_crashes_the_engine_is_named_and_the_rest_is_delivered(faulty):
    pages = [LETTER, faults.CRASHING_PAGE, *[LETTER] * 31]
    job = faulty.api.process(typeset(*pages), outputs="pdf,text")

    assert (job["status"], job["attempts"]) == ("done", 3)
    assert [(one["code"], one["page"]) for one in job["warnings"]] == [("page_unread", 2)]
    assert "crashed" in job["warnings"][0]["message"]
    texts = faulty.api.result(job, "text.txt").decode().split("\f")
    assert [LETTER[0] in text for text in texts] == [page is LETTER for page in pages]
    assert outcomes(faulty.api, job).count("engine_crashed") == 3


def test_the_engine_cannot_take_more_memory_than_its_cap(faulty):
    job = faulty.api.process(typeset(faults.GREEDY_PAGE))
    assert (job["status"], job["error"]["code"]) == ("failed", "out_of_memory")


def test_a_failing_command_gets_three_attempts_and_its_words_are_the_reason(faulty):
    job = faulty.api.process(faults.for_command("FAIL"))

    assert (job["status"], job["attempts"]) == ("failed", 3)
    assert "out of toner" in job["error"]["message"]


def test_a_killed_worker_costs_one_attempt_and_takes_its_children_along(faulty, gate):
    job = faulty.api.submit(gate.document)
    command = gate.wait()
    engine = command.parent()

    engine.parent().kill()

    eventually(lambda: not is_running(engine) and not is_running(command))
    gate.open()
    assert faulty.api.wait(job)["attempts"] == 2
    assert outcomes(faulty.api, job) == ["worker_lost", "done"]


def test_a_frozen_worker_that_wakes_changes_nothing(faulty, gate, receiver):
    job = faulty.api.submit(typeset(gate.page), callback_url=receiver.url)
    frozen = gate.wait().parent()
    # Frozen inside a transaction, it would hold SQLite's only write lock.
    with faulty.writes_blocked():
        frozen.suspend()
    try:
        gate.wait(2)
        gate.open()
        job = faulty.api.wait(job)
    finally:
        frozen.resume()

    eventually(lambda: not any(faulty.data.glob("run/*/scratch/*/attempt")))
    assert faulty.api.job(job) == job
    assert outcomes(faulty.api, job) == ["worker_lost", "done"]
    assert len(faulty.api.history(job)["deliveries"]) == 1


def test_the_queue_moves_on_when_idle_workers_are_killed(faulty):
    for worker in faulty.workers():
        worker.kill()
    assert faulty.api.process(PDF)["status"] == "done"


def test_stop_ends_the_command_at_no_cost_in_attempts(faulty, gate):
    job = faulty.api.submit(gate.document)
    command = gate.wait()

    assert faulty.api.act(job, "stop")["status"] == "stopped"

    eventually(lambda: not is_running(command))
    gate.open()
    faulty.api.act(job, "resume")
    assert faulty.api.wait(job)["attempts"] == 1
    assert outcomes(faulty.api, job) == ["interrupted", "done"]


def test_the_flag_set_by_sql_stops_the_engine_and_resuming_keeps_finished_pages(faulty, gate):
    api = faulty.api
    job = api.submit(typeset(LETTER, gate.page, LETTER))
    engine = gate.wait()
    eventually(lambda: api.job(job)["pages_done"] == 2)

    faulty.sql(f"UPDATE ocr_requests SET request_stopped = 'Y' WHERE id = {job['id']}")

    assert api.wait(job)["status"] == "stopped"
    eventually(lambda: not is_running(engine))
    gate.open()
    faulty.sql(f"UPDATE ocr_requests SET request_stopped = 'N' WHERE id = {job['id']}")
    eventually(lambda: api.job(job)["status"] == "done")
    activities = [one["activity"] for one in api.history(job)["attempts"]]
    assert [activities.count(f"reading page {number}") for number in (1, 2, 3)] == [1, 2, 1]


def test_deleting_a_running_job_ends_its_work(faulty, gate):
    job = faulty.api.submit(gate.document)
    command = gate.wait()

    faulty.api.delete(job["url"])

    eventually(lambda: not is_running(command))


class TestWithOneWorker:
    @pytest.fixture(scope="class")
    @classmethod
    def lone(cls, tmp_path_factory):
        settings = {"DOCFLOW_WORKERS": 1, "DOCFLOW_TASK_TIMEOUT": 3, "DOCFLOW_ATTEMPTS": 2}
        with Service(tmp_path_factory.mktemp("lone"), **settings, **faults.SETTINGS) as service:
            yield service

    def test_a_hanging_job_times_out_and_those_behind_it_run_by_priority(self, lone, gate):
        api = lone.api
        hanging = api.submit(gate.document, priority=9)
        command = gate.wait()
        low, old, new, raised = [api.submit(PDF, priority=number) for number in (-1, 0, 0, 0)]
        assert api.patch(raised["url"], json={"priority": 5}).json()["priority"] == 5

        ended = [api.wait(job) for job in (hanging, raised, old, new, low)]

        assert [job["status"] for job in ended] == ["failed", "done", "done", "done", "done"]
        assert sorted(ended[1:], key=lambda job: job["ended_at"]) == ended[1:]
        assert "DOCFLOW_TASK_TIMEOUT" in ended[0]["error"]["message"]
        assert outcomes(api, hanging) == ["timeout", "timeout"]
        assert not is_running(command)

    def test_an_urgent_page_overtakes_a_long_document_in_mid_read(self, lone, gate):
        book = lone.api.submit(typeset(gate.page, *[LETTER] * 39), outputs="text")
        gate.wait()
        urgent = lone.api.submit(PDF, priority=1)
        time.sleep(0.4)  # the rest of the book's slice of time
        gate.open()

        urgent, book = lone.api.wait(urgent), lone.api.wait(book)

        attempts = lone.api.history(book)["attempts"]
        before = [one["activity"] for one in attempts if one["ended_at"] <= urgent["ended_at"]]
        assert before == ["opening", "reading page 1"]
        assert (book["status"], book["warnings"]) == ("done", [])


def test_urgent_and_other_clients_pages_do_not_wait_for_an_assembly(tmp_path, gate):
    with Service(tmp_path, DOCFLOW_WORKERS=1, PYTHONPATH=faults.SETTINGS["PYTHONPATH"]) as lone:
        other = lone.add_client("neighbour")
        book = lone.api.submit(typeset(gate.first_page, LETTER), outputs="text")
        gate.wait()
        own = lone.api.submit(PDF, outputs="text")

        overtaking = [(lone.api, {"priority": 1}), (other, {})]
        ended = [api.process(PDF, outputs="text", **fields) for api, fields in overtaking]

        assert [job["status"] for job in ended] == ["done", "done"]
        assert lone.api.job(own)["status"] == "queued"
        assert lone.api.job(book)["status"] == "running"
        gate.open()
        assert [lone.api.wait(job)["status"] for job in (book, own)] == ["done", "done"]
