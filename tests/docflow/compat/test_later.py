"""A full queue or an outage is answered, in each protocol, with its way of saying "later"."""

import base64
import json

import cbor2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from docflow.accounts.clients import rotate_token
from docflow.accounts.models import Client
from docflow.jobs.models import Job, Text

PDF = b"%PDF-1.7 never opened"
PLACE = {"S3Object": {"Bucket": "scans", "Name": "a.pdf"}}
QUEUE = "/api/modules/test_upper/"


@pytest.fixture
def scans(owner, settings, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    (folder / "a.pdf").write_bytes(PDF)
    settings.BUCKETS = [f"scans={folder}"]
    Client.objects.filter(pk=owner.pk).update(buckets=["scans"])
    return folder


@pytest.fixture
def caller(client, owner, scans):
    client.defaults.update(HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Token {rotate_token(owner)}")
    return client


@pytest.fixture
def full(caller, settings):
    """The client's one allowed job is a text, whose id this gives."""
    settings.MAX_WAITING_JOBS = 1
    yield caller.post(QUEUE, "waiting", "text/plain")["ID"]
    assert (Job.objects.count(), Text.objects.count()) == (1, 1)


def textract_errors(caller, operation, members):
    """The status and the error in JSON, which has to be the same in CBOR."""
    body = json.dumps(members, default=lambda data: base64.b64encode(data).decode())
    target = {"X-Amz-Target": f"Textract.{operation}"}
    in_json = caller.post("/", body, "application/x-amz-json-1.1", headers=target)
    path, protocol = f"/service/Textract/operation/{operation}", {"Smithy-Protocol": "rpc-v2-cbor"}
    in_cbor = caller.post(path, cbor2.dumps(members), "application/cbor", headers=protocol)
    kind = json.loads(in_json.content)["__type"]
    assert cbor2.loads(in_cbor.content)["__type"] == f"com.amazonaws.textract#{kind}"
    assert in_cbor.status_code == in_json.status_code
    return in_json.status_code, kind


@pytest.mark.parametrize(
    ("operation", "members", "kind"),
    [
        ("StartDocumentTextDetection", {"DocumentLocation": PLACE}, "LimitExceeded"),
        ("DetectDocumentText", {"Document": {"Bytes": PDF}}, "ProvisionedThroughputExceeded"),
    ],
)
def test_textract_gives_the_limit_error_that_the_operation_has(
    caller, full, operation, members, kind
):
    assert textract_errors(caller, operation, members) == (400, f"{kind}Exception")


def test_textract_does_not_blame_the_object_for_its_buckets_outage(caller, scans):
    scans.rename(scans.with_name("unmounted"))
    errors = textract_errors(caller, "StartDocumentTextDetection", {"DocumentLocation": PLACE})
    assert errors == (503, "ThrottlingException")


def test_the_ocr_service_cannot_fulfill_the_request_at_this_time(caller, full):
    form = {"priority": 0, "callbackEndpoint": "http://127.0.0.1/done", "callbackMethod": "POST"}
    file = SimpleUploadedFile("a.pdf", PDF, "application/pdf")

    response = caller.post("/ocr-service/ocr/request", form | {"file": file})

    message = "It is not possible to fulfill the request at this time"
    assert (response.status_code, response.json()) == (503, {"success": False, "message": message})
    assert response["Docflow-Error"].startswith("too_many_jobs: ")
    assert int(response["Retry-After"]) > 0


def test_the_enhancer_names_textracts_limit(caller, full):
    response = caller.get("/demo/submittextanalysisjob", {"Bucket": "scans", "Document": "a.pdf"})

    assert response.json() == {"Operation": "DocumentAnalysis", "Error": "LimitExceededException"}
    assert (response.status_code, int(response["Retry-After"]) > 0) == (429, True)


@pytest.mark.parametrize(("route", "body"), [("", "more"), ("bulk/process", '["more"]')])
def test_nlpipe_refuses_new_texts(caller, full, route, body):
    response = caller.post(f"{QUEUE}{route}?priority=5", body, "text/plain")

    assert (response.status_code, int(response["Retry-After"]) > 0) == (429, True)
    assert "unfinished jobs" in response.text


def test_nlpipes_workers_can_still_claim_give_back_and_store(caller, full):
    assert caller.get(QUEUE)["ID"] == full
    back = f"{QUEUE}bulk/process?reset_pending=1"
    assert caller.post(back, {full: "waiting"}, "application/json").status_code == 200
    assert caller.get(QUEUE)["ID"] == full
    assert caller.put(QUEUE + full, "WAITING").status_code == 204
