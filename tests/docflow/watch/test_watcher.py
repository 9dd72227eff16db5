"""When a watch makes a job, on a clock that the tests move, and what it then writes."""

import fcntl
import os
import sys
import time
from itertools import count
from random import Random

import pytest
from django.core.exceptions import ImproperlyConfigured

from docflow.accounts.clients import Credentials, add_client
from docflow.buckets.folder import FolderBucket
from docflow.compat.enhancer.tracking import submit_fetched
from docflow.core.database import BATCH_ROWS
from docflow.deliveries import outbox
from docflow.deliveries.models import DeliveryAttempt
from docflow.jobs import control
from docflow.jobs.models import Document, Job
from docflow.watch import discovery, ingest, known_files
from docflow.watch.models import Watch
from tests.docflow.watch.inbox import OTHER_PDF, PDF, inbox_fixture, submitted  # noqa: F401


def test_a_file_written_in_pieces_with_long_pauses_gets_one_job_when_it_is_whole(inbox):
    for size in (0, 500, 900, len(PDF)):
        assert submitted() == []
        inbox.drop("scan.pdf", PDF[:size])
        inbox.wait(70)
    inbox.wait(120)
    assert submitted() == [PDF]


def test_a_writer_that_has_paused_before_is_given_longer(inbox):
    for data in (b"", PDF, OTHER_PDF):
        inbox.drop("scan.pdf", data)
        inbox.wait(20)
    inbox.wait(60)
    assert submitted() == [OTHER_PDF]


def pages(count, seed=0):
    """A valid PDF as a scanner leaves it after this many pages."""
    pictures = b"".join(Random(seed + page).randbytes(20_000) for page in range(count))
    return b"%%PDF-1.4 %d pages\n%s\n%%%%EOF\n" % (count, pictures)


def scan_in_steps(inbox, name, *versions):
    for data, pause in zip(versions, (10, 30, 30, 30), strict=False):
        inbox.drop(name, data)
        inbox.wait(pause)
    inbox.wait(90)


def test_a_scanner_that_closes_a_valid_file_after_each_page_gets_one_job(inbox):
    scan_in_steps(inbox, "scan.pdf", b"", pages(1), pages(2), pages(3))
    assert submitted() == [pages(3)]


def test_a_scanner_whose_first_page_looks_like_all_is_mistaken_only_once(inbox):
    for name in ("first.pdf", "second.pdf"):
        scan_in_steps(inbox, name, *map(pages, (1, 2, 3, 4)))
    assert submitted() == [pages(1), pages(4), pages(4)]


def test_new_scans_under_one_name_are_not_taken_for_further_pages(inbox):
    scans = [pages(count, seed=10 * count) for count in (1, 2, 3)]
    scan_in_steps(inbox, "scan.pdf", *scans)
    assert submitted() == scans


def test_a_locked_file_waits_for_its_lock_to_go(inbox):
    with inbox.drop("scan.pdf").open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        inbox.wait(200)
        assert submitted() == []
    inbox.wait()
    assert submitted() == [PDF]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_file_waits_while_its_writer_has_it_open(inbox):
    with inbox.drop("scan.pdf").open("ab"):
        inbox.wait(200)
        assert submitted() == []
    inbox.wait()
    assert submitted() == [PDF]


def test_files_that_never_get_finished_are_dealt_with_in_the_end(inbox):
    inbox.drop("cut.pdf", PDF[:500])
    inbox.drop("empty.pdf", b"")
    inbox.wait(200)
    assert submitted() == [PDF[:500]]
    assert inbox.files().keys() == {"cut.pdf", "empty.pdf", "empty.error.txt"}
    assert b"The file is empty" in inbox.files()["empty.error.txt"]


def test_neither_a_restart_nor_a_deleted_job_nor_new_permissions_run_a_file_again(inbox):
    path = inbox.drop("scan.pdf")
    inbox.wait()
    control.delete(Job.objects.get().pk)
    path.chmod(0o600)
    inbox.drop("while-off.pdf", OTHER_PDF)
    inbox.watch("inbox")
    inbox.wait()
    assert submitted() == [OTHER_PDF]


def test_a_replacement_with_the_same_size_and_date_is_noticed(inbox):
    for data in (PDF + b"1", PDF + b"2"):
        time.sleep(0.02)  # the disk's clock has to tick
        os.utime(inbox.drop("scan.pdf", data), (1000, 1000))
        inbox.wait()
    assert submitted() == [PDF + b"1", PDF + b"2"]


@pytest.mark.django_db(transaction=True)
def test_the_slower_of_two_machines_makes_no_job_and_leaves_no_file(inbox, monkeypatch, tmp_path):
    inbox.drop("scan.pdf")
    (thread,) = inbox.threads
    entry, stale = thread.bucket.stat("scan.pdf"), known_files.load(thread.bucket, "scan.pdf")
    inbox.wait()
    monkeypatch.setattr(known_files, "load", lambda *_: stale)
    ingest.ingest_file(thread.watch, thread.bucket, entry, submit_fetched)
    assert (Job.objects.count(), Document.objects.count()) == (1, 1)
    assert len(list((tmp_path / "files").glob("documents/*/*"))) == 1


def test_only_documents_are_taken_and_by_the_nearest_watch(inbox):
    inbox.watch("inbox/in?done=in/done", "inbox/in/urgent?priority=5")
    ignored = [
        "out.pdf",
        "inner/a.pdf",
        "in/a.mp3",
        "in/~$a.docx",
        "in/._a.pdf",
        "in/@eaDir/a.jpg",
        "in/done/a.pdf",
    ]
    for name in [*ignored, "in/deep/er/A.PDF", "in/urgent/b.Tiff"]:
        inbox.drop(name)
    inbox.wait()
    jobs = set(Job.objects.values_list("reference", "priority"))
    assert jobs == {("inbox/in/deep/er/A.PDF", 0), ("inbox/in/urgent/b.Tiff", 5)}


def test_a_reused_name_overwrites_neither_a_result_nor_an_original(inbox):
    inbox.watch("inbox?output=out&done=done")
    for data in (PDF, OTHER_PDF):
        inbox.drop("post/scan.pdf", data)
        inbox.process()
    second = Job.objects.latest("id").pk
    assert inbox.files() == {
        "out/post/scan_ocr.pdf": PDF,
        "done/post/scan.pdf": PDF,
        f"out/post/scan-{second}_ocr.pdf": OTHER_PDF,
        f"done/post/scan-{second}.pdf": OTHER_PDF,
    }


def test_a_scan_that_replaced_the_original_is_not_moved_unprocessed(inbox):
    inbox.watch("inbox?done=done")
    inbox.drop("scan.pdf")
    inbox.wait()
    inbox.drop("scan.pdf", OTHER_PDF)
    inbox.finish_jobs()
    inbox.deliver()
    assert inbox.files() == {"scan.pdf": OTHER_PDF, "scan_ocr.pdf": PDF}


def test_a_file_moved_back_from_the_done_folder_runs_again(inbox):
    inbox.watch("inbox?done=done")
    inbox.drop("scan.pdf")
    inbox.process()
    (inbox.root / "done/scan.pdf").rename(inbox.root / "scan.pdf")
    inbox.wait()
    assert submitted() == [PDF, PDF]


def test_results_trigger_nothing_wherever_they_are_put_but_a_like_name_does(inbox):
    inbox.drop("scan.pdf")
    inbox.process()
    inbox.drop("filed/scan_ocr.pdf", inbox.files()["scan_ocr.pdf"])
    inbox.drop("theirs_ocr.pdf", OTHER_PDF)
    inbox.wait()
    assert submitted() == [PDF, OTHER_PDF]


def test_results_wait_for_a_bucket_that_is_down_and_are_written_once(inbox, tmp_path):
    inbox.drop("scan.pdf")
    inbox.wait()
    inbox.finish_jobs()
    inbox.root.rename(tmp_path / "unmounted")
    inbox.deliver()
    inbox.wait()
    assert "is missing" in DeliveryAttempt.objects.get().answer
    assert "is missing" in Watch.objects.get().problem
    (tmp_path / "unmounted").rename(inbox.root)
    inbox.deliver()
    control.redeliver(Job.objects.get().pk)
    inbox.process()
    assert inbox.files() == {"scan.pdf": PDF, "scan_ocr.pdf": PDF}
    assert (DeliveryAttempt.objects.count(), Watch.objects.get().problem) == (3, "")


def test_a_watched_folder_that_is_missing_from_its_bucket_is_reported_until_it_appears(inbox):
    inbox.watch("inbox/post")
    inbox.wait()
    assert "is missing" in Watch.objects.get().problem
    inbox.drop("post/scan.pdf")
    inbox.wait()
    assert (submitted(), Watch.objects.get().problem) == ([PDF], "")


def test_a_delivery_keeps_its_name_against_others_while_it_is_retried(inbox, monkeypatch):
    def full(*_):
        raise OSError("No space left")

    inbox.drop("scan.pdf")
    with monkeypatch.context() as patch:
        patch.setattr(FolderBucket, "write", full)
        inbox.process()
    inbox.drop("scan.png", OTHER_PDF + b"\n")
    inbox.wait()
    inbox.finish_jobs()
    outbox.send(outbox.claim([]))
    inbox.deliver()
    results = {name: data for name, data in inbox.files().items() if "_ocr" in name}
    second = Job.objects.latest("id").pk
    assert results == {"scan_ocr.pdf": PDF, f"scan-{second}_ocr.pdf": OTHER_PDF + b"\n"}


def test_a_large_folder_is_listed_in_steps_with_rests_that_bound_the_cost(inbox, monkeypatch):
    for number in range(BATCH_ROWS * 2):
        inbox.drop(f"{number}.txt", b"")
    inbox.wait(3)
    monkeypatch.setattr(discovery.time, "thread_time", count(step=0.02).__next__)
    inbox.threads[0].listing.step()
    assert inbox.threads[0].listing.next_step - inbox.now == pytest.approx(4)


def test_the_longest_name_still_gets_its_result(inbox):
    inbox.drop("é" * 125 + ".pdf")
    inbox.process()
    assert inbox.files()["é" * 95 + "_ocr.pdf"] == PDF


def test_the_owner_is_the_one_named_or_else_the_first_with_the_grant(inbox):
    add_client("granted", Credentials(), buckets=["inbox"])
    inbox.watch("inbox/a", "inbox/b?owner=late")
    inbox.drop("a/scan.pdf")
    inbox.drop("b/scan.pdf")
    inbox.wait()
    assert "no client late" in Watch.objects.get(folder="b").problem
    add_client("late", Credentials())
    inbox.wait(40)
    assert [job.client.name for job in Job.objects.order_by("id")] == ["granted", "late"]


def test_listing_an_unchanged_folder_asks_nothing_about_its_files(inbox, django_assert_num_queries):
    for number in range(20):
        inbox.drop(f"{number}.pdf")
    inbox.wait()
    with django_assert_num_queries(0):
        assert inbox.threads[0].listing.step() == []


@pytest.mark.parametrize(
    ("item", "fault"),
    [
        ("outbox", "names no bucket outbox"),
        ("inbox/../x", "inside the bucket"),
        ("inbox?colour=red", "no option colour"),
        ("inbox?write=pdf+word", "Unknown output: word"),
        ("inbox?priority=high", "must be an integer"),
        ("inbox?priority=99999", "32767"),
        ("inbox/in/a?done=in", "the watched folder"),
        ("inbox?write=enhancer&output=out", "beside their document"),
    ],
)
def test_a_faulty_setting_is_explained(inbox, item, fault):
    with pytest.raises(ImproperlyConfigured, match=fault):
        inbox.watch(item)
