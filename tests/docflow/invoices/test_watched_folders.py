import json

import msgspec

from docflow.accounts import grants
from docflow.deliveries import outbox
from docflow.invoices import review
from docflow.invoices.editing import Edit
from docflow.watch.results import PLACEMENT, Placement
from tests.docflow.invoices.records import sound


def deliver():
    while delivery := outbox.claim([]):
        outbox.send(delivery)


def test_a_watched_folder_gets_the_duplicate_flag_and_then_the_decision(
    receive, settings, tmp_path
):
    (folder := tmp_path / "post").mkdir()
    (folder / "scan.pdf").write_bytes(b"%PDF-")
    settings.BUCKETS = [f"post={folder}"]
    placement = Placement("post", grants.bucket("post").stat("scan.pdf"), "", None)
    receive(sound())

    copy = receive(sound(), protocol="watch", details={PLACEMENT: msgspec.to_builtins(placement)})
    deliver()
    review.correct(copy.pk, 1, [Edit("number", "RE-2047")], "ann")
    review.decide(copy.pk, 2, "approve", "ann")
    deliver()

    (read,) = json.loads((folder / "scan_ocr.invoices.json").read_text())["invoices"]
    decided = json.loads((folder / f"scan_ocr.invoice-{copy.pk}.json").read_text())
    assert (read["needs_review"], read["checks"][0]["code"]) == (True, "duplicate")
    assert (decided["status"], decided["fields"]["number"]["value"]) == ("approved", "RE-2047")
