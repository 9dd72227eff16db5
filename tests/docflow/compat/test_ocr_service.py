"""The old service's clients, against the real server."""

import base64
import re
import shlex
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pypdfium2 as pdfium
import pytest
import requests

from docflow.deliveries.models import Delivery
from docflow.jobs import queue
from docflow.jobs.models import Job
from docflow.pipeline.schedule import Failure
from tests.printing import LETTER, scan, typeset
from tests.service import Service, eventually

PDF = typeset(LETTER)
ROUTE = "/ocr-service/ocr/request"
MANUAL = Path(__file__).parents[3] / "docs/ocr-service.md"


def send(session, receiver, data=PDF, media_type="application/pdf", url=ROUTE, **fields):
    usual = {"priority": 1, "callbackEndpoint": receiver.url, "callbackMethod": "POST"}
    return session.post(url, data=usual | fields, files={"file": ("in.pdf", data, media_type)})


def test_an_old_client_completes_a_job_after_the_manuals_one_block(tmp_path, receiver):
    block = re.search(r"(?s)```sh\n(.*?)```", MANUAL.read_text())[1].replace("\\\n", "")
    # The manual's office network is this machine's loopback here.
    add, serve = map(shlex.split, re.sub(r"10\.0\.0\.\d+", "127.0.0.1", block).splitlines())
    settings = dict(word.split("=", 1) for word in serve if "=" in word)
    assert serve[-2:] == ["docflow", "serve"]
    service = Service(tmp_path, **settings | {"DOCFLOW_BIND": "127.0.0.1:0", "DOCFLOW_WORKERS": 1})
    assert service.command(*add[1:]).returncode == 0

    with service:
        url, data = service.url + ROUTE, scan(LETTER, size=(420, 160))
        reply = send(requests, receiver, data, url=url, requestorReference="Rechnung № 7")
        call = receiver.wait()
        relayed = requests.post(url, headers={"X-Forwarded-For": "203.0.113.9"})
        from_a_web_page = requests.post(url, headers={"Origin": "https://elsewhere.test"})
        rest_api = requests.get(f"{service.url}/api/v1/jobs/")

    token = reply.json()["requestToken"]
    assert reply.status_code == 202
    assert re.fullmatch(r"[1-9]\d{20,39}", token)
    assert reply.json() == {
        "success": True,
        "message": "The request was accepted",
        "requestorReference": "Rechnung № 7",
        "requestId": 1,
        "requestToken": token,
    }
    assert list(call.form.items())[:-1] == [
        ("requestId", "1"),
        ("requestorReference", "Rechnung № 7"),
        ("requestToken", token),
        ("statusCode", "1"),
        ("statusMessage", "Successfully OCRed"),
    ]
    file = call.parts["file"]
    assert (file.get_filename(), file.get_content_type()) == (f"{token}.pdf", "application/pdf")
    with pdfium.PdfDocument(call.form["file"]) as pdf:
        assert "seven garden chairs" in pdf[0].get_textpage().get_text_range()
    assert call.headers["Authorization"] == f"Basic {base64.b64encode(b'admin:admin').decode()}"
    assert {relayed.status_code, from_a_web_page.status_code, rest_api.status_code} == {401}


def test_credentials_are_needed_by_default_except_for_the_health_page(service, receiver):
    reply = send(requests, receiver, url=service.url + ROUTE)

    assert (reply.status_code, reply.json()["success"]) == (401, False)
    assert requests.get(f"{service.url}/ocr-service/").status_code == 200


def test_a_failure_is_called_back_without_a_file_and_with_its_cause(api, receiver):
    reply = send(api, receiver, PDF[:200]).json()
    call = receiver.wait()

    number = reply["requestId"]
    assert "requestorReference" not in reply
    assert call.form == {
        "requestId": str(number),
        "requestToken": reply["requestToken"],
        "statusCode": "-1",
        "statusMessage": f"An internal error occured while processing the request {number}",
    }
    assert "PDF" in call.headers["Docflow-Error"]


@pytest.mark.parametrize("method", ["get", "HEAD", "Patch"])
def test_every_method_gets_the_body_and_bodiless_ones_the_query_too(api, receiver, method):
    send(api, receiver, callbackMethod=method, callbackEndpoint=f"{receiver.url}?site=2")
    call = receiver.wait()

    form = call.form
    assert call.method == method.upper()
    assert form.pop("file").startswith(b"%PDF-")
    expected = {"site": "2"} | ({} if method == "Patch" else form)
    assert dict(parse_qsl(urlsplit(call.path).query)) == expected


def test_fields_may_come_in_the_query_and_an_untyped_pdf_is_accepted(api, receiver):
    query = {"priority": -32768, "callbackEndpoint": receiver.url, "callbackMethod": "PUT"}

    assert api.post(ROUTE, params=query, files={"file": PDF}).status_code == 202
    assert receiver.wait().form["statusCode"] == "1"


@pytest.mark.parametrize(
    ("request_", "status", "hint"),
    [
        ({"media_type": "image/png"}, 415, "Impossible to process file: it is not a .pdf"),
        ({"media_type": "application/octet-stream", "data": b"GIF89a"}, 415, "not a .pdf"),
        ({"data": b""}, 400, "empty"),
        ({"priority": None}, 400, "priority"),
        ({"priority": 32768}, 400, "priority"),
        ({"callbackMethod": "TRACE"}, 400, "callbackMethod"),
        ({"callbackEndpoint": "/relative"}, 400, "absolute"),
        ({"callbackEndpoint": "http://127.0.0.2/"}, 400, "DOCFLOW_CALLBACK_ALLOW"),
    ],
)
def test_a_bad_request_is_refused_in_the_old_shape(api, receiver, request_, status, hint):
    reply = send(api, receiver, **request_)

    assert reply.status_code == status
    assert list(reply.json()) == ["success", "message"]
    assert hint in reply.json()["message"]


def test_only_200_counts_and_one_success_wakes_the_backlog(api, receiver):
    def deliveries(job):
        return api.history(job)["deliveries"]

    receiver.status = 204
    first = {"id": send(api, receiver).json()["requestId"]}
    eventually(lambda: deliveries(first) and deliveries(first)[0]["tries"])
    # Far off, so that only the other job's success can bring it forward.
    api.service.sql(
        f"UPDATE deliveries_delivery SET due_at = '2999-01-01' WHERE job_id = {first['id']}"
    )

    receiver.status = 200
    send(api, receiver)

    eventually(lambda: deliveries(first)[0]["state"] == "delivered")
    assert [one["status"] for one in deliveries(first)[0]["tries"]] == [204, 200]
    assert api.result(first, "searchable.pdf") == receiver.calls[-1].form["file"]


def test_a_timeout_is_reported_in_the_old_words(submit, monkeypatch):
    monkeypatch.setattr(queue, "RETRY_PAUSE_LEASES", 0)
    job = submit(callback_url="http://127.0.0.1/")
    details = {"method": "POST", "token": "1", "has_reference": False}
    Job.objects.update(protocol="ocr-service", details=details)

    while task := queue.claim("worker"):
        queue.fail(task, Failure("timeout", "It took too long."))

    fields = dict(Delivery.objects.get().message["fields"])
    assert fields["statusMessage"] == f"Request {job.pk} exceeded the 10 minute time-out."
