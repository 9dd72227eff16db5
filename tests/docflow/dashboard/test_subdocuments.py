"""The documents inside a file, on the job's page and in search."""

import pytest

from docflow.jobs import control, subdocuments
from docflow.jobs.models import Job, StoredSubdocument
from ocr import Box
from ocr.page import Barcode, Subdocument
from tests.docflow.dashboard.test_documents import words
from tests.docflow.search.pages import laid_out, store


@pytest.fixture
def batch(submit):
    job = submit()
    Job.objects.update(status="done", pages=60)
    pages = [laid_out([("A walrus",)], 1), laid_out([("Walrus and walrus",)], 7)]
    pages[1].page.barcodes = [Barcode("QRCode", "ASN00042", Box(9, 9, 40, 40))]
    for page in pages:
        store(job, page)
    found = [Subdocument(1, [1, 3, 4, 5], "<b>tusks.pdf")]
    found += [Subdocument(n, [n + 5]) for n in range(2, 31)]
    StoredSubdocument.objects.bulk_create(subdocuments.rows(job.pk, found))
    return job


def test_the_list_has_pages_and_names_and_says_how_to_get_the_files(batch, administrator):
    first = administrator.get(f"/admin/jobs/{batch.pk}/")
    assert "30 documents in this file To download each of them, resubmit" in words(first)
    assert "1 <b>tusks.pdf 1, 3\u20135 2 Document 2 7" in words(first)
    assert "<b>tusks" not in first.text
    assert "30 Document 30 35" in words(administrator.get(f"/admin/jobs/{batch.pk}/?documents=2"))


def test_search_names_the_document_of_each_hit(batch, administrator):
    found = words(administrator.get("/admin/documents/?q=walrus"))
    assert "letter.pdf \u203a Document 2 Page 7" in found
    assert "Found on pages 1 ( <b>tusks.pdf ), 7 ( Document 2 )" in found
    assert "<b>tusks.pdf in letter.pdf" in words(administrator.get("/admin/documents/?q=tusks"))


def test_a_barcode_is_found_and_marked(batch, administrator):
    assert "Page 7 of 60" in words(administrator.get("/admin/documents/?q=asn00042"))
    viewer = administrator.get(f"/admin/jobs/{batch.pk}/?q=asn00042")
    assert 'class="hit" data-match="0">ASN00042<' in viewer.text


def test_names_are_deleted_with_their_job(batch):
    control.delete(batch.pk)
    assert not StoredSubdocument.objects.exists()


@pytest.mark.parametrize(("given", "kept"), [("", "blank"), ("none", ""), ("pages:2", "pages:2")])
def test_a_resubmission_keeps_removes_or_replaces_the_rule(db, given, kept):
    from docflow.dashboard.forms import ResubmissionForm
    from docflow.pipeline.options import Options

    form = ResubmissionForm({"split": given})
    assert form.is_valid()
    assert form.options(Options(split="blank")).split == kept
