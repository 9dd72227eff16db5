"""A job that is done, but lacks what a protocol gives, is not reported there as a success."""

import json

import pytest
from django.core.files.base import ContentFile
from django.db.models.functions import Now

from docflow.accounts.clients import rotate_token
from docflow.compat.enhancer import tracking
from docflow.compat.ocr_service.callback import post_callback
from docflow.compat.textract import asynchronous, calls, completion, job_details, replies
from docflow.deliveries.models import Delivery
from docflow.jobs import submission
from docflow.jobs.models import Job
from docflow.pipeline.options import Options

NO_TABLES = {"code": "analysis_failed", "message": "No tables on page 2.", "page": 2}
UNREAD = {"code": "page_unread", "message": "Page 2 was not read.", "page": 2}


@pytest.fixture
def done(owner):
    """A job that ended with these warnings, and without any result."""

    def done(job_request, *warnings):
        job = submission.submit(owner, ContentFile(b"%PDF-", "a.pdf"), job_request)
        Job.objects.update(status=Job.Status.DONE, ended_at=Now(), warnings=warnings)
        return Job.objects.get(pk=job.pk)

    return done


def started(call, **more):
    return job_details.job_request(job_details.TextractDetails(call.operation, 3000, **more), [], 0)


def test_the_ocr_services_callback_without_a_pdf_is_a_failure(done):
    details = {"method": "POST", "token": "1", "has_reference": False}
    address = {"callback_url": "http://127.0.0.1/done", "details": details}

    post_callback(done(submission.JobRequest("ocr-service", Options(("pdf", "text")), **address)))

    form = Delivery.objects.get().message
    assert dict(form["fields"])["statusCode"] == "-1"
    assert form["headers"]["Docflow-Error"].startswith("output_failed: ")


def test_a_textract_job_without_blocks_has_failed(owner, done):
    job = done(started(calls.StartAnalysis, topic="arn:aws:sns:eu-west-1:123456789012:done"))

    reply = asynchronous.get(owner, calls.GetAnalysis(job_details.job_id_of(job)))
    completion.post_completion(job)

    assert reply["JobStatus"] == "FAILED"
    assert json.loads(Delivery.objects.get().message["text"])["Status"] == "FAILED"


def test_a_page_without_its_tables_makes_only_an_analysis_partial(done):
    analysis = replies.summary(done(started(calls.StartAnalysis), NO_TABLES))
    detection = replies.summary(done(started(calls.StartDetection), NO_TABLES))

    assert (analysis["JobStatus"], detection["JobStatus"]) == ("PARTIAL_SUCCESS", "SUCCEEDED")
    assert analysis["Warnings"] == [{"ErrorCode": "ANALYSIS_FAILED", "Pages": [2]}]


def test_the_enhancers_text_names_a_page_that_was_not_read(owner, client, settings, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    (scans / "a.pdf").write_bytes(b"%PDF-")
    settings.BUCKETS, owner.buckets = [f"scans={scans}"], ["scans"]
    tracking.submit(owner, "scans", "a.pdf")
    Job.objects.update(warnings=[UNREAD])
    headers = {"Host": "localhost", "Authorization": f"Token {rotate_token(owner)}"}

    response = client.get(
        "/retrievetextdetectionresult", {"Bucket": "scans", "Document": "a.pdf"}, headers=headers
    )

    assert response["Docflow-Warnings"] == UNREAD["message"]
