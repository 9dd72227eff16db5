"""Which formats a watch takes, and how it reports the files that it leaves."""

from docflow.core.database import digest
from docflow.jobs.models import Job
from docflow.operations import doctor
from docflow.watch.models import ScansFolder, Watch
from tests.docflow.watch.inbox import inbox_fixture  # noqa: F401


def taken():
    return sorted(Job.objects.values_list("file_name", flat=True))


def test_a_watch_takes_mail_and_text_but_not_its_results_and_says_what_it_left(inbox, caplog):
    results = ["a_ocr.txt", "a_ocr.tables.xlsx", "a.warnings.txt", "b-page-1-table-1.html"]
    for name in ["a.eml", "b.txt", "sub/tune.mp3", "Thumbs.db", *results]:
        inbox.drop(name, name.encode())
    inbox.wait(60)
    assert taken() == ["a.eml", "b.txt"]
    skipped = "sub/tune.mp3: not named as a format that docflow reads"
    assert Watch.objects.get().skipped == skipped
    assert sum(skipped in message for message in caplog.messages) == 1
    assert skipped in doctor._run(doctor._watches).text
    (inbox.root / "sub/tune.mp3").unlink()
    inbox.wait()
    assert Watch.objects.get().skipped == ""


def test_a_folder_from_before_the_upgrade_keeps_to_scans_until_it_is_told_otherwise(inbox):
    ScansFolder.objects.create(digest=digest("inbox"))
    inbox.watch("inbox?priority=-1")
    inbox.drop("a.pdf")
    inbox.drop("b.xlsx", b"A register")
    inbox.wait()
    assert taken() == ["a.pdf"] and "b.xlsx: not a PDF or an image" in Watch.objects.get().skipped
    inbox.watch("inbox?formats=all")
    inbox.wait()
    assert taken() == ["a.pdf", "b.xlsx"]
