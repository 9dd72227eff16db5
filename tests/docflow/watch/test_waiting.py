"""A watched file waits through whatever is not its own fault, and is taken afterwards."""

from unittest import mock

from django.core.files.storage import default_storage

from docflow.watch.models import Watch
from tests.docflow.office import OTHER_PDF, PDF, office_fixture, submitted  # noqa: F401


def test_files_wait_while_their_owner_has_too_many_jobs(office):
    office.settings.MAX_WAITING_JOBS = 1
    office.drop("first.pdf")
    office.wait()
    office.drop("second.pdf", OTHER_PDF)
    office.wait(200)
    assert submitted() == [PDF]
    assert Watch.objects.get().problem.startswith("Files are waiting. This client already has 1")
    office.finish_jobs()
    office.wait(40)
    assert (submitted(), Watch.objects.get().problem) == ([PDF, OTHER_PDF], "")
    assert office.files().keys() == {"first.pdf", "second.pdf"}


def test_files_wait_through_a_storage_outage_and_only_one_is_tried_at_a_time(office):
    for number in range(5):
        office.drop(f"{number}.pdf")
    with mock.patch.object(default_storage, "save", side_effect=OSError("Read-only")) as save:
        office.wait(50)
    assert (submitted(), save.call_count) == ([], 2)
    assert "Read-only" in Watch.objects.get().problem
    office.wait(70)
    assert (submitted(), len(office.files()), Watch.objects.get().problem) == ([PDF] * 5, 5, "")
