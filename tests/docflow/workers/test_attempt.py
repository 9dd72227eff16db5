from unittest import mock

import pytest
from django.core.files.storage import default_storage

from docflow.jobs import control, orphans, queue
from docflow.jobs.models import Step
from docflow.pipeline.steps import Assembled
from docflow.workers import attempt, deadline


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
    run = attempt.Run(task, engine, tmp_path, deadline.Deadline(60, lambda: queue.is_wanted(task)))
    control.stop(job.pk)

    with pytest.raises(deadline.Interrupted):
        run.perform()

    assert len(default_storage.listdir(job.folder)[1]) == 2
    run.discard()
    orphans.clear_due()
    assert default_storage.listdir(job.folder)[1] == []
