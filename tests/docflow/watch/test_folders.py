"""Done and output folders: nothing is processed twice, and results are not mixed."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured, ValidationError

from docflow.buckets.folder import FolderBucket
from docflow.core.database import digest
from docflow.jobs.models import Job
from docflow.watch.models import KnownFile, Watch
from tests.docflow.watch.inbox import OTHER_PDF, PDF, inbox_fixture, submitted  # noqa: F401


@pytest.mark.parametrize(
    ("before", "after", "archive"),
    [
        (["inbox?done=done"], ["inbox?done=archive"], "done/in"),
        (["inbox?done=done"], ["inbox"], "done/in"),
        (["inbox", "inbox/in?done=in/done"], ["inbox"], "in/done"),
        (["inbox/in?done=done"], ["inbox"], "done"),
    ],
)
def test_only_new_files_are_taken_from_a_former_done_folder(inbox, before, after, archive):
    inbox.watch(*before)
    inbox.drop("in/scan.pdf")
    inbox.process()
    filed = (inbox.root / archive / "scan.pdf").rename(inbox.root / archive / "invoice.pdf")
    inbox.watch(*after)
    inbox.wait()
    filed.chmod(0o600)
    inbox.drop(f"{archive}/while-off.pdf", OTHER_PDF)
    inbox.watch(*after)
    inbox.wait()
    assert submitted() == [PDF, OTHER_PDF]


def test_a_renamed_result_in_a_former_output_folder_gets_no_job(inbox):
    inbox.watch("inbox?output=out")
    inbox.drop("scan.pdf")
    inbox.process()
    (inbox.root / "out/scan_ocr.pdf").rename(inbox.root / "out/invoice.pdf")
    inbox.watch("inbox?output=ready")
    inbox.wait()
    assert submitted() == [PDF]


def test_a_job_that_ends_after_the_change_moves_its_original_without_a_second_job(inbox):
    inbox.watch("inbox?done=done")
    inbox.drop("scan.pdf")
    inbox.wait()
    inbox.watch("inbox?done=archive")
    inbox.process()
    inbox.wait()
    assert (submitted(), inbox.files()["done/scan.pdf"]) == ([PDF], PDF)


def test_originals_archived_before_the_upgrade_get_no_job(inbox):
    inbox.watch("inbox?done=done")
    inbox.drop("done/scan.pdf")
    import_module("docflow.watch.migrations.0003_remember_stored_watches").remember(apps, None)
    inbox.watch("inbox?done=archive")
    inbox.drop("new.pdf", OTHER_PDF)
    inbox.wait()
    assert submitted() == [OTHER_PDF]


def test_a_watch_on_a_done_folder_takes_what_the_first_has_finished(inbox):
    inbox.watch("inbox/a?done=b", "inbox/b?done=c")
    inbox.drop("a/scan.pdf")
    for _ in range(3):
        inbox.process()
    assert (submitted(), inbox.files()["c/scan.pdf"]) == ([PDF, PDF], PDF)


@pytest.mark.parametrize(
    "items",
    [
        ["inbox/a?done=b", "inbox/b?done=a"],
        ["inbox/a?done=b", "inbox/b?done=c", "inbox/c?done=a"],
        ["inbox?done=a", "alias?done=b"],
    ],
)
def test_a_setting_with_a_loop_is_refused(inbox, items):
    inbox.settings.BUCKETS = [f"inbox={inbox.root}", f"alias={inbox.root}"]
    with pytest.raises(ImproperlyConfigured, match="loop"):
        inbox.watch(*items)


def test_a_stored_loop_takes_nothing_until_it_is_broken(inbox):
    inbox.watch()
    Watch.objects.create(bucket="inbox", folder="a", done_folder="b")
    second = Watch.objects.create(bucket="inbox", folder="b", done_folder="a")
    with pytest.raises(ValidationError, match="loop"):
        second.full_clean()
    inbox.watch()
    inbox.drop("a/scan.pdf")
    inbox.wait()
    assert submitted() == []
    assert "inbox/a → inbox/b → inbox/a" in Watch.objects.get(folder="a").problem
    second.delete()
    inbox.wait(40)
    assert submitted() == [PDF]


@pytest.mark.parametrize(
    "earlier", ["scan.error.txt", "scan.warnings.txt", "scan_ocr.txt", "scan_ocr.table-1.csv"]
)
def test_results_do_not_share_a_stem_with_those_of_an_earlier_scan(inbox, earlier):
    inbox.drop(earlier, b"Of an earlier scan")
    inbox.drop("scan.pdf")
    inbox.process()
    assert inbox.files().keys() == {earlier, "scan.pdf", f"scan-{Job.objects.get().pk}_ocr.pdf"}


def test_a_refusal_does_not_share_a_stem_with_earlier_results(inbox):
    inbox.drop("scan.pdf")
    inbox.process()
    modified = inbox.drop("scan.pdf", b"").stat().st_mtime_ns
    inbox.wait(200)
    assert inbox.files().keys() == {"scan.pdf", "scan_ocr.pdf", f"scan-{modified}.error.txt"}


def full(*_):
    raise OSError("No space left")


def test_a_refusal_that_cannot_be_written_is_written_later(inbox, monkeypatch):
    inbox.drop("empty.pdf", b"")
    with monkeypatch.context() as patch:
        patch.setattr(FolderBucket, "write", full)
        inbox.wait(200)
    inbox.wait(40)
    assert inbox.files().keys() == {"empty.pdf", "empty.error.txt"}


def problems():
    return dict(Watch.objects.values_list("folder", "problem"))


def test_results_that_cannot_be_written_are_the_problem_of_their_watch_alone(inbox):
    inbox.watch("inbox", "inbox/post?output=out")
    obstacle = inbox.drop("out", b"A file where the folder should be")
    inbox.drop("post/scan.pdf")
    inbox.process()
    inbox.wait()
    assert problems()[""] == ""
    assert "results cannot be written" in problems()["post"]
    obstacle.unlink()
    inbox.deliver()
    inbox.wait()
    assert problems() == {"": "", "post": ""}


def test_a_bucket_that_left_the_settings_is_the_problem_of_its_watch(inbox):
    Watch.objects.create(bucket="gone", folder="post")
    inbox.watch()
    assert "DOCFLOW_BUCKETS no longer names" in problems()["post"]


def test_a_watch_that_hangs_has_a_problem_until_it_goes_on(inbox):
    inbox.wait(1)
    inbox.now += 600
    inbox.threads[0].report_if_stuck()
    assert "has not answered" in problems()[""]
    inbox.wait(1)
    assert problems()[""] == ""


def test_a_scan_with_the_name_and_size_of_a_result_gets_its_job(inbox):
    inbox.drop("scan.pdf", PDF + b"1")
    inbox.process()
    inbox.drop("post/scan_ocr.pdf", PDF + b"2")
    inbox.wait()
    assert submitted() == [PDF + b"1", PDF + b"2"]


def test_a_result_written_before_the_upgrade_gets_no_job(inbox):
    KnownFile.objects.create(digest=digest(f"/scan_ocr.pdf/{len(PDF)}"))
    inbox.drop("scan_ocr.pdf")
    inbox.wait()
    assert submitted() == []
