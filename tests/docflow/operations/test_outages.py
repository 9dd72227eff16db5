"""Every protocol says 503 in its own shape, and says when to come back."""

import pytest

from tests.printing import typeset
from tests.service import Service
from tests.textract import connect

pytestmark = pytest.mark.recovery

PDF = typeset(["A letter"])


def prepared(folder, **settings):
    (folder / "scans").mkdir(parents=True)
    (folder / "scans" / "letter.pdf").write_bytes(PDF)
    return Service(folder, DOCFLOW_WORKERS=0, DOCFLOW_BUCKETS=f"scans={folder}/scans", **settings)


def assert_every_protocol_refuses(api, staff, receiver):
    file = {"file": ("letter.pdf", PDF, "application/pdf")}
    callback = {"callbackEndpoint": receiver.url, "callbackMethod": "POST", "priority": 0}
    place = {"Bucket": "scans", "Document": "letter.pdf"}
    replies = {
        "api": api.upload(PDF),
        "ocr": api.post("/ocr-service/ocr/request", callback, files=file),
        "enhancer": api.get("/submittextanalysisjob", params=place),
        "nlpipe": api.post("/api/modules/test_upper/", "A text"),
        "dashboard": staff.post(
            f"{api.service.url}/admin/upload/", {"outputs": "text"}, files=file
        ),
    }
    for protocol, reply in replies.items():
        assert (reply.status_code, reply.headers.get("Retry-After")) == (503, "10"), protocol
    assert replies["api"].json()["error"]["code"] == "unavailable"
    assert replies["ocr"].json()["success"] is False
    assert set(replies["enhancer"].json()) == {"Operation", "Error"}
    assert replies["nlpipe"].headers["Content-Type"].startswith("text/plain")

    textract = connect(api.service.url, api.credentials)
    with pytest.raises(textract.exceptions.ThrottlingException) as raised:
        textract.detect_document_text(Document={"Bytes": PDF})
    reply = raised.value.response["ResponseMetadata"]
    assert (reply["HTTPStatusCode"], reply["HTTPHeaders"]["retry-after"]) == (503, "10")


def test_a_nearly_full_disk_takes_no_new_work_and_still_answers_questions(tmp_path, receiver):
    with prepared(tmp_path, DOCFLOW_MIN_FREE_MB=2**40) as service:
        api = service.add_client("shop", "--bucket", "scans")

        assert_every_protocol_refuses(api, service.log_in(), receiver)

        assert "disk is nearly full" in api.upload(PDF).json()["error"]["message"]
        assert api.get("jobs/").json()["results"] == []
        assert not list((service.data / "files").iterdir())


def test_protocols_refuse_while_the_database_is_away_and_answer_when_it_is_back(
    tmp_path, receiver, mariadb
):
    with prepared(tmp_path, server=mariadb.url, DOCFLOW_LEASE=1) as site:
        api, staff = site.add_client("shop", "--bucket", "scans"), site.log_in()
        assert api.get("/healthz").json() == {"status": "no_workers", "workers": 0}
        mariadb.kill()
        try:
            assert_every_protocol_refuses(api, staff, receiver)
            assert staff.get(f"{site.url}/admin/").status_code == 503
            assert api.get("/metrics").status_code == 503
            health = api.get("/healthz")
        finally:
            mariadb.start()

        assert (health.status_code, health.json()["status"]) == (503, "database_unavailable")
        assert api.upload(PDF).status_code == 202
        assert "/healthz" not in site.output

        with site.jobs_locked():
            assert api.get("jobs/").status_code == 503
        assert len(api.get("jobs/").json()["results"]) == 1
