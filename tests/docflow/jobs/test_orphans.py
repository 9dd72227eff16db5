"""Files that a killed process leaves behind are swept away, and no others."""

from unittest import mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError

from docflow.core.database import from_now
from docflow.jobs import control, orphans, queue, submission
from docflow.jobs.models import Job, Orphan


def sweep_much_later():
    Orphan.objects.update(due_at=from_now(-1))
    orphans.clear_due()
    assert not Orphan.objects.exists()


def stored(tmp_path):
    return {path.name for path in tmp_path.rglob("*") if path.is_file()}


def test_a_lost_attempts_files_go_and_the_next_attempts_stay(submit, tmp_path):
    submit()
    document = stored(tmp_path)
    lost = queue.claim("dead")
    default_storage.save(f"{lost.key_prefix}page-1", ContentFile(b"old"))
    queue.reclaim_from("dead")
    key = default_storage.save(f"{queue.claim('live').key_prefix}page-1", ContentFile(b"new"))

    sweep_much_later()

    assert stored(tmp_path) == document | {key.rpartition("/")[2]}


def test_an_upload_killed_before_its_commit_leaves_no_file(submit, tmp_path):
    with (
        mock.patch.object(submission, "_accept", side_effect=SystemExit),
        mock.patch.object(orphans, "clear"),
        pytest.raises(SystemExit),
    ):
        submit()
    orphans.clear_due()
    assert stored(tmp_path), "for all that a sweep knows, the upload is still under way"

    sweep_much_later()

    assert not stored(tmp_path)


def test_an_upload_that_a_sweep_overtook_is_refused_and_not_accepted_without_its_file(
    submit, tmp_path
):
    save = default_storage.save

    def save_late(key, file):
        sweep_much_later()
        return save(key, file)

    with mock.patch.object(default_storage, "save", save_late), pytest.raises(OperationalError):
        submit()

    assert not Job.objects.exists()
    assert not stored(tmp_path)


def test_a_deletion_killed_after_its_commit_is_finished(submit, tmp_path):
    job = submit()
    default_storage.save(f"{job.folder}/thumbnail-1", ContentFile(b"picture"))
    control.delete(job.pk)  # inside a test's transaction, nothing runs on commit
    assert len(stored(tmp_path)) == 2

    sweep_much_later()

    assert not stored(tmp_path)
