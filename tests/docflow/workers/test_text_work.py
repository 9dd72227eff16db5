from contextlib import closing, nullcontext
from types import SimpleNamespace

import pytest

from docflow.jobs.models import Text, TextQueue
from docflow.jobs.texts import intake, lookup
from docflow.workers.texts import TextWork
from tests import texts


@pytest.fixture
def work(tmp_path, monkeypatch):
    for name, value in texts.settings(tmp_path).items():
        monkeypatch.setenv(name, str(value))
    heartbeat = SimpleNamespace(renewing=nullcontext)
    with closing(TextWork("worker", tmp_path, heartbeat, lambda rank: False)) as work:
        yield work


def test_a_text_that_hangs_times_out_and_costs_its_batch_no_attempt(owner, work, gate, settings):
    settings.TASK_TIMEOUT, settings.ATTEMPTS = 1, 1
    sent = {"first": "a" * 500, "before": "b", "hangs": f"WAIT {gate.folder}", "after": "c"}
    intake.submit(owner, "obedient", sent)
    while head := work.first():
        work.take(head)
    found = lookup.statuses(TextQueue.of(owner.namespace, "obedient"), sent)
    assert "longer than 1 seconds" in found.pop("hangs").output
    assert found == {name: ("done", sent[name]) for name in ("first", "before", "after")}
    assert len(gate.arrivals) == 2  # in a batch, and then alone


def test_queues_of_equal_rank_take_turns_after_a_better_one(owner, work):
    for module in ("obedient", "test_upper"):
        intake.submit(owner, module, {str(number): "text" for number in range(30)})
    intake.submit(owner, "test_upper", {"urgent": "text"}, priority=1)
    turns = []
    for _ in range(4):
        work.take(head := work.first())
        turns.append(head.queue.module)
    assert turns == ["test_upper", "obedient", "test_upper", "obedient"]


def test_a_module_that_is_not_installed_claims_nothing(owner, work):
    intake.submit(owner, "outside", {"a": "text"})
    work.take(work.first())
    assert "not installed" in TextQueue.objects.get().problem
    assert Text.objects.get().fence == 0
