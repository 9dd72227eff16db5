"""A share that is not mounted leaves an empty folder, in which nothing may be done."""

import pytest

from docflow.jobs import control, originals, orphans, outages
from docflow.jobs.models import Job, Orphan
from tests.disks import unmounted


def test_an_upload_is_not_stored_in_an_empty_mount_point(submit, tmp_path):
    waiting = submit(b"%PDF- first")

    with unmounted(tmp_path / "files"):
        with pytest.raises(originals.WrongStorage):
            submit(b"%PDF- second")
        outages.probe()
        assert outages.is_ongoing()

    outages.probe()
    assert not outages.is_ongoing()
    assert Job.objects.get() == waiting


def test_the_files_of_a_job_deleted_meanwhile_go_when_the_share_is_back(submit, tmp_path):
    submit(b"%PDF- kept")
    job = submit(b"%PDF- deleted")

    with unmounted(tmp_path / "files"):
        control.delete(job.pk)
        orphans.clear_due()
    for pattern in Orphan.objects.values_list("pattern", flat=True):
        orphans.clear(pattern)

    assert not (tmp_path / "files" / job.document.key).exists()


def test_a_lost_original_does_not_hold_up_other_uploads(submit, tmp_path):
    (tmp_path / "files" / submit(b"%PDF- lost").document.key).unlink()

    assert originals.is_intact(submit(b"%PDF- next").document)
