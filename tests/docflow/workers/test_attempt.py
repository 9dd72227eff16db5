from unittest import mock

import pytest
from django.core.files.storage import default_storage

from docflow.core import database
from docflow.jobs import control, orphans, queue
from docflow.jobs.models import Step
from docflow.pipeline import steps
from docflow.pipeline.steps import Assembled
from docflow.search.models import Entry
from docflow.workers import attempt, deadline
from tests.printing import typeset


def test_a_stop_ends_the_storing_of_many_results_and_none_is_left(submit, tmp_path, monkeypatch):
    job, task = submit(), queue.claim("worker")
    task.step = Step.ASSEMBLE
    names = [f"table-{number}.csv" for number in range(5)]
    (tmp_path / "results").mkdir()
    for name in names:
        (tmp_path / "results" / name).touch()
    engine = mock.Mock(**{"call.return_value": Assembled(names, [])})
    monkeypatch.setattr(attempt, "FILES_AT_ONCE", 2)
    monkeypatch.setattr(deadline, "STOP_CHECK_SECONDS", 0)
    run = attempt.AttemptRunner(
        task, engine, tmp_path, deadline.Deadline(60, lambda: queue.is_wanted(task))
    )
    control.stop(job.pk)

    with pytest.raises(deadline.Interrupted):
        run.perform()

    assert len(default_storage.listdir(job.folder)[1]) == 2
    run.discard()
    orphans.clear_due()
    assert default_storage.listdir(job.folder)[1] == []


def test_a_page_too_large_for_one_row_is_stored_whole_and_indexed_in_part(
    submit, tmp_path, monkeypatch
):
    lines = [f"Line {number} of a page that is full of text" for number in range(30)]
    job = submit(typeset(lines, ["A short page"]))
    queue.record(queue.claim("worker"), queue.Progress(page_count=2))
    monkeypatch.setattr(database, "SAFE_BYTES", 100)
    monkeypatch.setattr(database, "max_value_bytes", lambda: 2000)
    engine = mock.Mock(**{"call.side_effect": lambda call, *_: call.run()})

    for _ in range(2):
        task = queue.claim("worker")
        queue.record(
            task, attempt.AttemptRunner(task, engine, tmp_path, deadline.Deadline(60)).perform()
        )

    job.refresh_from_db()
    assert [(one["code"], one["page"]) for one in job.warnings] == [("page_partly_indexed", 1)]
    short, long = Entry.objects.order_by("id")
    assert short.text == "A short page"
    assert long.text.startswith(lines[0])
    assert 2 * len(long.tokens + long.text) <= 2000
    with default_storage.open(job.stored_pages.get(number=1).key) as file:
        assert steps.decode_page(file.read()).page.text.splitlines() == lines
