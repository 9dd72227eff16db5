"""A watched file waits through whatever is not its own fault, and is taken afterwards."""

from unittest import mock

from django.core.files.storage import default_storage

from docflow.watch.models import Watch
from tests.docflow.watch.inbox import OTHER_PDF, PDF, inbox_fixture, submitted  # noqa: F401


def test_files_wait_while_their_owner_has_too_many_jobs(inbox):
    inbox.settings.MAX_WAITING_JOBS = 1
    inbox.drop("first.pdf")
    inbox.wait()
    inbox.drop("second.pdf", OTHER_PDF)
    inbox.wait(200)
    assert submitted() == [PDF]
    assert Watch.objects.get().problem.startswith("Files are waiting. This client already has 1")
    inbox.finish_jobs()
    inbox.wait(40)
    assert (submitted(), Watch.objects.get().problem) == ([PDF, OTHER_PDF], "")
    assert inbox.files().keys() == {"first.pdf", "second.pdf"}


def test_files_wait_through_a_storage_outage_and_only_one_is_tried_at_a_time(inbox):
    for number in range(5):
        inbox.drop(f"{number}.pdf")
    with mock.patch.object(default_storage, "save", side_effect=OSError("Read-only")) as save:
        inbox.wait(50)
    assert (submitted(), save.call_count) == ([], 2)
    assert "Read-only" in Watch.objects.get().problem
    inbox.wait(70)
    assert (submitted(), len(inbox.files()), Watch.objects.get().problem) == ([PDF] * 5, 5, "")
