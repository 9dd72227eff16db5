"""Done and output folders: nothing is processed twice, and results are not mixed."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured, ValidationError

from docflow.buckets.folder import FolderBucket
from docflow.core.database import digest
from docflow.jobs.models import Job
from docflow.watch.models import KnownFile, Watch
from tests.docflow.office import OTHER_PDF, PDF, office_fixture, submitted  # noqa: F401


@pytest.mark.parametrize(
    ("before", "after", "archive"),
    [
        (["inbox?done=done"], ["inbox?done=archive"], "done/in"),
        (["inbox?done=done"], ["inbox"], "done/in"),
        (["inbox", "inbox/in?done=in/done"], ["inbox"], "in/done"),
        (["inbox/in?done=done"], ["inbox"], "done"),
    ],
)
def test_only_new_files_are_taken_from_a_former_done_folder(office, before, after, archive):
    office.watch(*before)
    office.drop("in/scan.pdf")
    office.process()
    filed = (office.root / archive / "scan.pdf").rename(office.root / archive / "invoice.pdf")
    office.watch(*after)
    office.wait()
    filed.chmod(0o600)
    office.drop(f"{archive}/while-off.pdf", OTHER_PDF)
    office.watch(*after)
    office.wait()
    assert submitted() == [PDF, OTHER_PDF]


def test_a_renamed_result_in_a_former_output_folder_gets_no_job(office):
    office.watch("inbox?output=out")
    office.drop("scan.pdf")
    office.process()
    (office.root / "out/scan_ocr.pdf").rename(office.root / "out/invoice.pdf")
    office.watch("inbox?output=ready")
    office.wait()
    assert submitted() == [PDF]


def test_a_job_that_ends_after_the_change_moves_its_original_without_a_second_job(office):
    office.watch("inbox?done=done")
    office.drop("scan.pdf")
    office.wait()
    office.watch("inbox?done=archive")
    office.process()
    office.wait()
    assert (submitted(), office.files()["done/scan.pdf"]) == ([PDF], PDF)


def test_originals_archived_before_the_upgrade_get_no_job(office):
    office.watch("inbox?done=done")
    office.drop("done/scan.pdf")
    import_module("docflow.watch.migrations.0003_remember_stored_watches").remember(apps, None)
    office.watch("inbox?done=archive")
    office.drop("new.pdf", OTHER_PDF)
    office.wait()
    assert submitted() == [OTHER_PDF]


def test_a_watch_on_a_done_folder_takes_what_the_first_has_finished(office):
    office.watch("inbox/a?done=b", "inbox/b?done=c")
    office.drop("a/scan.pdf")
    for _ in range(3):
        office.process()
    assert (submitted(), office.files()["c/scan.pdf"]) == ([PDF, PDF], PDF)


@pytest.mark.parametrize(
    "items",
    [
        ["inbox/a?done=b", "inbox/b?done=a"],
        ["inbox/a?done=b", "inbox/b?done=c", "inbox/c?done=a"],
        ["inbox?done=a", "alias?done=b"],
    ],
)
def test_a_setting_with_a_loop_is_refused(office, items):
    office.settings.BUCKETS = [f"inbox={office.root}", f"alias={office.root}"]
    with pytest.raises(ImproperlyConfigured, match="loop"):
        office.watch(*items)


def test_a_stored_loop_takes_nothing_until_it_is_broken(office):
    office.watch()
    Watch.objects.create(bucket="inbox", folder="a", done_folder="b")
    second = Watch.objects.create(bucket="inbox", folder="b", done_folder="a")
    with pytest.raises(ValidationError, match="loop"):
        second.full_clean()
    office.watch()
    office.drop("a/scan.pdf")
    office.wait()
    assert submitted() == []
    assert "inbox/a → inbox/b → inbox/a" in Watch.objects.get(folder="a").problem
    second.delete()
    office.wait(40)
    assert submitted() == [PDF]


@pytest.mark.parametrize(
    "earlier", ["scan.error.txt", "scan.warnings.txt", "scan_ocr.txt", "scan_ocr.table-1.csv"]
)
def test_results_do_not_share_a_stem_with_those_of_an_earlier_scan(office, earlier):
    office.drop(earlier, b"Of an earlier scan")
    office.drop("scan.pdf")
    office.process()
    assert office.files().keys() == {earlier, "scan.pdf", f"scan-{Job.objects.get().pk}_ocr.pdf"}


def test_a_refusal_does_not_share_a_stem_with_earlier_results(office):
    office.drop("scan.pdf")
    office.process()
    modified = office.drop("scan.pdf", b"").stat().st_mtime_ns
    office.wait(200)
    assert office.files().keys() == {"scan.pdf", "scan_ocr.pdf", f"scan-{modified}.error.txt"}


def full(*_):
    raise OSError("No space left")


def test_a_refusal_that_cannot_be_written_is_written_later(office, monkeypatch):
    office.drop("empty.pdf", b"")
    with monkeypatch.context() as patch:
        patch.setattr(FolderBucket, "write", full)
        office.wait(200)
    office.wait(40)
    assert office.files().keys() == {"empty.pdf", "empty.error.txt"}


def problems():
    return dict(Watch.objects.values_list("folder", "problem"))


def test_results_that_cannot_be_written_are_the_problem_of_their_watch_alone(office):
    office.watch("inbox", "inbox/post?output=out")
    obstacle = office.drop("out", b"A file where the folder should be")
    office.drop("post/scan.pdf")
    office.process()
    office.wait()
    assert problems()[""] == ""
    assert "results cannot be written" in problems()["post"]
    obstacle.unlink()
    office.deliver()
    office.wait()
    assert problems() == {"": "", "post": ""}


def test_a_bucket_that_left_the_settings_is_the_problem_of_its_watch(office):
    Watch.objects.create(bucket="gone", folder="post")
    office.watch()
    assert "DOCFLOW_BUCKETS no longer names" in problems()["post"]


def test_a_watch_that_hangs_has_a_problem_until_it_goes_on(office):
    office.wait(1)
    office.now += 600
    office.threads[0].report_if_stuck()
    assert "has not answered" in problems()[""]
    office.wait(1)
    assert problems()[""] == ""


def test_a_scan_with_the_name_and_size_of_a_result_gets_its_job(office):
    office.drop("scan.pdf", PDF + b"1")
    office.process()
    office.drop("post/scan_ocr.pdf", PDF + b"2")
    office.wait()
    assert submitted() == [PDF + b"1", PDF + b"2"]


def test_a_result_written_before_the_upgrade_gets_no_job(office):
    KnownFile.objects.create(digest=digest(f"/scan_ocr.pdf/{len(PDF)}"))
    office.drop("scan_ocr.pdf")
    office.wait()
    assert submitted() == []
