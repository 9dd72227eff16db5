"""What holds for a job whichever protocol it came by, on one service that has them all open."""

from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError

from tests.printing import typeset
from tests.service import Receiver, Service, eventually
from tests.textract import ISOLATION, connect, finished
from tests.texts import Queue

PDF = typeset(["Confidential marzipan recipe"])
DOCUMENT_DOORS = ["api", "ocr-service", "textract", "enhancer", "watch"]
IN_BUCKET = {"Bucket": "scans", "Document": "enhancer.pdf"}
ACTIONS = ("stop", "resume", "resubmit", "redeliver")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The owner has sent a job through each protocol. The other client has the same bucket."""
    scans = tmp_path_factory.mktemp("scans")
    (scans / "watched").mkdir()
    service = Service(
        tmp_path_factory.mktemp("protocols"),
        DOCFLOW_WORKERS=1,
        DOCFLOW_BUCKETS=f"scans={scans}",
        DOCFLOW_WATCH="scans/watched?owner=owner&done=done",
        DOCFLOW_WATCH_SETTLE=1,
        DOCFLOW_RETRY_INTERVAL=1,
    )
    with service, Receiver() as receiver, pytest.MonkeyPatch.context() as patch:
        for name, value in ISOLATION.items():
            patch.setenv(name, value)
        owner, other_client = (
            service.add_client(n, "--bucket=scans") for n in ("owner", "stranger")
        )
        site = SimpleNamespace(
            service=service, scans=scans, receiver=receiver, owner=owner, other_client=other_client
        )
        send_through_every_protocol(site)
        settle(site)
        by_id = {job["id"]: job for job in owner.get("jobs/").json()["results"]}
        site.jobs = {
            protocol: by_id[id] for protocol, id in service.sql("SELECT door, id FROM ocr_requests")
        }
        assert site.jobs.keys() == {*DOCUMENT_DOORS, "nlpipe"}
        yield site


def send_through_every_protocol(site):
    owner, url = site.owner, site.receiver.url
    for name in ("watched/scan.pdf", "textract.pdf", "enhancer.pdf"):
        (site.scans / name).write_bytes(PDF)
    owner.submit(PDF, callback_url=url)
    fields = {"priority": 0, "callbackEndpoint": url, "callbackMethod": "POST"}
    owner.post("/ocr-service/ocr/request", fields, files={"file": ("a", PDF, "application/pdf")})
    owner.get("/demo/submittextanalysisjob", params=IN_BUCKET)
    site.text_id = Queue(owner, "test_upper").submit("marzipan")
    Queue(owner, "test_upper").wait([site.text_id])
    site.textract_id = textract(owner).start_document_text_detection(
        DocumentLocation={"S3Object": {"Bucket": "scans", "Name": "textract.pdf"}},
        OutputConfig={"S3Bucket": "scans", "S3Prefix": "out"},
    )["JobId"]
    eventually((site.scans / "done/scan.pdf").exists)


def textract(api):
    return connect(api.service.url, api.credentials)


def settle(site):
    """Wait until every job is done and delivered."""
    unsettled = (
        "SELECT id FROM ocr_requests WHERE status <> 'done'"
        " UNION SELECT id FROM deliveries_delivery WHERE state <> 'delivered'"
    )
    eventually(lambda: not site.service.sql(unsettled))


def test_no_client_can_read_list_search_or_steer_anothers_jobs_through_any_protocol(site):
    owner, other_client = site.owner, site.other_client
    before = owner.get("jobs/").json()
    for job in site.jobs.values():
        url = f"jobs/{job['id']}/"
        replies = [
            *(
                other_client.get(url + part)
                for part in ("", "history", "original", "results/text.txt")
            ),
            *(other_client.post(url + action) for action in ACTIONS),
            other_client.patch(url, json={"priority": -5}),
            other_client.delete(url),
        ]
        assert {reply.status_code for reply in replies} == {404}
        for page in ("", "original", "results/text.txt", "pages/1.jpg"):
            assert "/admin/login/" in other_client.get(f"/admin/{url}{page}").url
    for route, query in [
        ("jobs/", {}),
        ("jobs/", {"reference": "scans/enhancer.pdf"}),
        ("jobs/", {"file_name": "scan"}),
        ("search/", {"q": "marzipan"}),
    ]:
        assert owner.get(route, params=query).json()["results"]
        assert other_client.get(route, params=query).json()["results"] == []

    for route in ("/demo/retrievetextdetectionresult", "/demo/retrievedocumentanalysisresult"):
        assert owner.get(route, params=IN_BUCKET).json()
        assert other_client.get(route, params=IN_BUCKET).json() == {}

    assert textract(owner).get_document_text_detection(JobId=site.textract_id)["Blocks"]
    with pytest.raises(ClientError, match="InvalidJobId"):
        textract(other_client).get_document_text_detection(JobId=site.textract_id)

    own, other = Queue(owner, "test_upper"), Queue(other_client, "test_upper")
    assert other.status(site.text_id) == "UNKNOWN"
    assert other.request("GET", site.text_id).status_code == 404
    assert other.request("PUT", site.text_id, "forged").status_code == 404
    assert other.request("POST", "bulk/result", json=[site.text_id]).status_code == 500
    assert "<td>1</td>" in owner.get("/").text
    assert "<td>1</td>" not in other_client.get("/").text
    assert own.bulk("result", [site.text_id]) == {site.text_id: "MARZIPAN"}
    assert owner.get("jobs/").json() == before


@pytest.mark.parametrize(
    ("method", "path", "status", "shape"),
    [
        ("GET", "/ocr-service/ocr/request", 405, '{"success": false'),
        ("POST", "/ocr-service/", 405, '{"success": false'),
        ("POST", "/ocr-service/request", 404, '{"success": false'),
        ("POST", "/demo/submittextanalysisjob", 405, '{"Error":'),
        ("POST", "/demo/submit", 404, '{"Error":'),
        ("GET", "/textract", 405, '{"__type":"UnknownOperationException"'),
        ("GET", "/bucket-events", 405, '{"error": {"code": "method_not_allowed"'),
        ("DELETE", "/api/modules/test_upper/7", 405, "Use HEAD or GET or PUT."),
    ],
)
def test_a_wrong_method_or_route_is_refused_in_its_protocols_shape(
    site, method, path, status, shape
):
    reply = site.owner.request(method, path)
    assert (reply.status_code, "Allow" in reply.headers) == (status, status == 405)
    assert reply.text.startswith(shape)


def test_deliveries_of_stored_results_outlast_an_outage_of_the_storage(site):
    jobs = [site.jobs[protocol] for protocol in ("ocr-service", "textract", "enhancer")]
    stored, heard = site.service.data / "files", len(site.receiver.calls)

    def failures(job):
        deliveries = site.owner.history(job)["deliveries"]
        return sum(not one["taken"] for delivery in deliveries for one in delivery["tries"])

    away = stored.rename(stored.with_name("unmounted"))
    try:
        for job in jobs:
            site.owner.act(job, "redeliver")
        eventually(lambda: all(map(failures, jobs)))
    finally:
        away.rename(stored)
    settle(site)

    (callback,) = site.receiver.calls[heard:]
    assert callback.form["file"] == site.owner.result(jobs[0], "searchable.pdf")


def test_staff_can_resubmit_stop_resume_redeliver_and_delete_jobs_of_every_protocol(site):
    browser, heard = site.service.log_in(), len(site.receiver.calls)

    def act(action, jobs, **fields):
        fields |= {"action": action, "job": [job["id"] for job in jobs], "confirmed": ""}
        reply = browser.post(f"{site.service.url}/admin/jobs/act/", fields | {"filters": ""})
        assert reply.ok
        return reply.text

    said = act("resubmit", site.jobs.values(), outputs=["pdf", "text", "tables", "forms", "blocks"])
    assert "Resubmitted 5 jobs" in said
    assert "Texts are processed once" in said
    again = site.owner.get("jobs/", params={"limit": 5}).json()["results"]
    for action in ("stop", "resume"):
        act(action, [*again, site.jobs["nlpipe"]])
    settle(site)
    numbers = dict(site.service.sql("SELECT door, MAX(id) FROM ocr_requests GROUP BY door"))
    new_id = f"{site.textract_id[:-16]}{numbers['textract']:016x}"
    assert finished(textract(site.owner).get_document_text_detection, new_id)["Blocks"]
    files = {str(path.relative_to(site.scans)) for path in site.scans.rglob("*")}
    assert {f"out/{new_id}/1", f"out/{new_id}/.s3_access_check"} <= files
    assert {"watched/scan_ocr.pdf", f"watched/scan-{numbers['watch']}_ocr.pdf"} <= files

    assert "Queued 5 jobs to be sent again" in act("redeliver", again)
    settle(site)
    assert len(site.receiver.calls) == heard + 4  # for two jobs: resubmitted and redelivered
    assert "Deleted 5 jobs" in act("delete", again)
    assert {str(path.relative_to(site.scans)) for path in site.scans.rglob("*")} == files


def test_a_job_resubmitted_without_what_its_protocol_delivers_is_not_announced_there(site):
    heard = len(site.receiver.calls)
    again = {
        protocol: site.owner.act(site.jobs[protocol], "resubmit", outputs="markdown")
        for protocol in ("ocr-service", "textract", "enhancer")
    }
    settle(site)
    assert [site.owner.history(job)["deliveries"] for job in again.values()] == [[], [], []]
    assert len(site.receiver.calls) == heard
    new_id = f"{site.textract_id[:-16]}{again['textract']['id']:016x}"
    with pytest.raises(ClientError, match="InvalidJobId"):
        textract(site.owner).get_document_text_detection(JobId=new_id)
