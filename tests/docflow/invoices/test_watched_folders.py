import json

import msgspec
import pytest

from docflow.accounts import grants
from docflow.deliveries import outbox
from docflow.invoices import review
from docflow.invoices.editing import Edit
from docflow.jobs import submission
from docflow.watch.results import PLACEMENT, Placement
from tests.docflow.invoices.records import sound


def deliver():
    while delivery := outbox.claim([]):
        outbox.send(delivery)


@pytest.fixture
def watched(settings, tmp_path):
    """A folder, and what makes a job one of its files."""
    (folder := tmp_path / "post").mkdir()
    (folder / "scan.pdf").write_bytes(b"%PDF-")
    settings.BUCKETS = [f"post={folder}"]
    placement = Placement("post", grants.bucket("post").stat("scan.pdf"), "", None)
    return folder, {"protocol": "watch", "details": {PLACEMENT: msgspec.to_builtins(placement)}}


def test_a_watched_folder_is_told_that_a_passed_invoice_was_superseded(receive, finish, watched):
    folder, job = watched
    first = receive(sound(), **job)
    deliver()

    submission.resubmit(first.job)
    (second,) = finish(sound())
    deliver()

    withdrawn = json.loads((folder / f"scan_ocr.invoice-{first.pk}.json").read_text())
    assert (withdrawn["status"], withdrawn["superseded_by"]) == ("superseded", second.pk)


def test_a_watched_folder_gets_the_duplicate_flag_and_then_the_decision(receive, watched):
    folder, job = watched
    receive(sound())

    copy = receive(sound(), **job)
    deliver()
    review.correct(copy.pk, 1, [Edit("number", "RE-2047")], "ann")
    review.decide(copy.pk, 2, "approve", "ann")
    deliver()

    (read,) = json.loads((folder / "scan_ocr.invoices.json").read_text())["invoices"]
    decided = json.loads((folder / f"scan_ocr.invoice-{copy.pk}.json").read_text())
    assert (read["needs_review"], read["checks"][0]["code"]) == (True, "duplicate")
    assert (decided["status"], decided["fields"]["number"]["value"]) == ("approved", "RE-2047")
