import os

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from docflow.core.database import from_now
from docflow.jobs.models import Job, Text, TextQueue
from docflow.jobs.texts import batches, claims, intake, lookup, packing, queues
from docflow.jobs.texts.claims import TextOutcome
from docflow.workers.texts import ModuleState


@pytest.fixture
def queue(owner):
    return TextQueue.of(owner.namespace, "module")


@pytest.fixture
def send(owner):
    return lambda *names: intake.submit(owner, "module", {name: name for name in names})


def claim(queue, count=10, **limits):
    return claims.claim(queue, "worker", 60, count, **limits)


def names(texts):
    return [text.name for text in texts]


def expire():
    Text.objects.filter(state="running").update(lease_ends_at=from_now(-1))
    claims.reclaim_expired()


def test_a_live_lease_is_left_alone(send, queue):
    send("a")
    claim(queue)
    claims.reclaim_expired()
    assert claim(queue) == []


def test_a_text_has_its_last_attempt_alone_and_then_fails(send, queue):
    send("fatal", "harmless")
    for expected in (["fatal", "harmless"], ["fatal", "harmless"], ["fatal"]):
        assert names(claim(queue)) == expected
        expire()
    assert names(claim(queue)) == ["harmless"]
    error = "Its worker died or went silent. It was tried 3 time(s)."
    assert lookup.statuses(queue, ["fatal"]) == {"fatal": ("failed", error)}


def test_a_late_result_counts_from_outside_but_not_from_a_built_in_worker(send, queue):
    send("a")
    [stale] = claim(queue)
    expire()
    claim(queue)
    claims.finish([(stale, TextOutcome("stale"))])
    assert lookup.states(queue, ["a"]) == {"a": "running"}
    expire()
    claims.store_from_outside(queue, "a", TextOutcome("late"))
    assert lookup.statuses(queue, ["a"]) == {"a": ("done", "late")}


def test_a_text_that_failed_for_silence_still_awaits_its_workers_result(send, queue, settings):
    settings.ATTEMPTS = 1
    send("A")
    TextQueue.objects.update(asked_at=from_now(0))
    assert not claims.may_be_late_result(queue, "A", "A")
    claim(queue)
    expire()
    assert lookup.states(queue, ["A"]) == {"A": "failed"}
    assert claims.may_be_late_result(queue, "A", "A")


def test_a_claim_is_bounded_in_characters_but_never_empty(send, queue):
    send("far too long", "ab", "cd", "ef")
    assert names(claim(queue, characters=5)) == ["far too long"]
    assert names(claim(queue, characters=5)) == ["ab", "cd"]


def test_a_claim_reads_the_queue_in_its_indexs_order(send, queue):
    send(*map(str, range(500)))
    with CaptureQueriesContext(connection) as captured, connection.cursor() as cursor:
        claim(queue, 1)
        first = next(query["sql"] for query in captured if query["sql"].startswith("SELECT"))
        cursor.execute(f"{connection.ops.explain_prefix} {first}")
        plan = str(cursor.fetchall())
    assert "text_claim_order" in plan
    assert "filesort" not in plan
    assert "B-TREE" not in plan


def test_a_result_too_large_for_the_database_fails_only_its_text(send, queue, monkeypatch):
    monkeypatch.setattr(packing, "max_value_bytes", lambda: 2**19)
    send("large", "small")
    claims.finish(
        zip(claim(queue), [TextOutcome(os.urandom(2**20).hex()), TextOutcome("")], strict=True)
    )
    found = lookup.statuses(queue, ["large", "small"])
    assert found["small"] == ("done", "")
    assert "too large" in found["large"].output


def test_a_collecting_job_is_closed_by_size_and_by_age(send, monkeypatch):
    monkeypatch.setattr(batches, "MAX_TEXTS", 3)
    for name in "abcd":
        send(name)
    Job.objects.update(created_at=from_now(-batches.COLLECTING_SECONDS - 1))
    send("e")
    assert list(Job.objects.order_by("id").values_list("pages", flat=True)) == [3, 1, 1]


def test_a_finished_job_runs_again_when_a_text_joins_it(send, queue):
    send("a")
    claims.finish([(claim(queue)[0], TextOutcome("A"))])
    batches.settle()
    assert Job.objects.get().status == "done"
    send("b")
    batches.settle()
    job = Job.objects.with_progress().get()
    assert (job.status, job.pages_done, job.pages, job.ended_at) == ("running", 1, 2, None)


def test_adoption_fills_in_results_and_overwrites_none(owner, send, queue):
    send("waiting", "kept")
    intake.adopt(owner, "module", [("done", "first", False), ("broken", "Why", True)])
    later = [("done", "second", False), ("waiting", "W", False), ("kept", "No", True)]
    intake.adopt(owner, "module", later)
    queues.retry_errors(TextQueue.objects.all())
    assert lookup.statuses(queue, ["done", "broken", "waiting", "kept"]) == {
        "done": ("done", "first"),
        "broken": ("failed", "Why"),  # there is no input to try again with
        "waiting": ("done", "W"),
        "kept": ("waiting", ""),
    }


@pytest.mark.parametrize(("seconds_each", "settled"), [(0.01, 100), (0.25, 4), (30, 1)])
def test_batches_settle_at_a_seconds_work(seconds_each, settled):
    module_state = ModuleState()
    for _ in range(6):
        count = int(module_state.count)
        module_state.adapt(["text"] * count, count * seconds_each)
    assert module_state.count == pytest.approx(settled)


def test_texts_of_mixed_lengths_do_not_shrink_the_batches():
    module_state = ModuleState(count=100, characters=10_000)
    module_state.adapt(["x" * 5000] * 2, seconds=1.2)
    assert (module_state.count, module_state.characters) == (100, 10_000)
