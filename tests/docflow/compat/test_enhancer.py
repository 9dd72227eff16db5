"""Textract Enhancer's routes and files, on the real service, with S3 for buckets and storage."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY
from urllib.parse import quote_plus

import pytest
import requests

from docflow.compat.enhancer import formats
from tests.printing import LETTER, typeset
from tests.service import Service, eventually

SUBMIT = "submittextanalysisjob"
ANALYSIS = "retrievedocumentanalysisresult"
TEXT = "retrievetextdetectionresult"


def bill(canvas):
    canvas.drawString(60, 760, "Name: Ada Byron")
    for top, label in ((720, "Paid"), (700, "Disputed")):
        canvas.rect(60, top - 1, 10, 10)
        canvas.drawString(76, top, label)
    canvas.lines([(61, 720, 69, 728), (61, 728, 69, 720)])
    canvas.grid([60, 200, 340], [600, 580, 560, 540])
    for row, cells in enumerate([("Item", "Qty"), ("Nuts & <bolts>", "4"), ("Washer", "")]):
        for column, text in enumerate(cells):
            canvas.drawString(65 + 140 * column, 586 - 20 * row, text)


class Enhancer:
    def __init__(self, service, s3, bucket):
        self.service, self.s3, self.bucket = service, s3, bucket
        self.api = service.add_client("team", "--bucket", "scans", "--bucket", "share")

    def put(self, name, data, folder="in"):
        key = f"{folder}/{secrets.token_hex(4)}/{name}"
        self.replace(key, data)
        return key

    def replace(self, key, data):
        self.s3.client.put_object(Bucket=self.bucket, Key=key, Body=data)

    def get(self, route, key, api=None, **query):
        query = {"Bucket": "scans", "Document": key} | query
        response = (api or self.api).get(f"/demo/{route}", params=query)
        assert response.status_code == 200
        return response.json()

    def ended(self, key, **query):
        def has_ended():
            reply = self.get(ANALYSIS, key, **query)
            return reply.get("JobStatus") in ("COMPLETED", "FAILED") and reply

        return eventually(has_ended)

    def jobs(self, key):
        return self.api.get("jobs/", params={"reference": f"scans/{key}"}).json()["results"]

    def read(self, key):
        return self.s3.read(self.bucket, key).decode()


@pytest.fixture(scope="module")
def enhancer(s3, tmp_path_factory):
    bucket, share = s3.new_bucket(), tmp_path_factory.mktemp("share")
    with Service(
        tmp_path_factory.mktemp("enhancer"),
        **s3.environment,
        DOCFLOW_WORKERS=1,
        DOCFLOW_STORAGE=f"s3://{s3.new_bucket()}/docflow",
        DOCFLOW_BUCKETS=f"scans=s3://{bucket},listed=s3://{bucket},share={share}",
        DOCFLOW_WATCH="scans/events",
        DOCFLOW_WATCH_POLL=3600,
        DOCFLOW_RETRY_INTERVAL=1,
    ) as service:
        enhancer = Enhancer(service, s3, bucket)
        enhancer.share = share
        eventually(lambda: service.sql("SELECT id FROM buckets_watch WHERE listed_at IS NOT NULL"))
        yield enhancer


def test_replies_and_files_have_the_originals_shapes(enhancer):
    key = enhancer.put("q1.my bill.pdf", typeset(bill, [], ["Thank you"]))
    first = enhancer.get(SUBMIT, key)
    folder = key.rpartition("/")[0]
    analysis_id, text_id = first["DocumentAnalysisJobId"], first["TextDetectionJobId"]
    document = {
        "DocumentBucket": "scans",
        "DocumentKey": key,
        "DocumentName": "q1.my bill",
        "DocumentType": "PDF",
    }
    started = {
        f"{kind}{name}": value
        for kind, job_id in (("DocumentAnalysis", analysis_id), ("TextDetection", text_id))
        for name, value in {
            "JobId": job_id,
            "UploadPrefix": f"{folder}/{job_id}",
            "JobStartTimeStamp": ANY,
            "JobCompleteTimeStamp": "0",
        }.items()
    }
    zeros = dict.fromkeys(["NumPages", "NumTables", "NumFields", "NumLines"], "0")
    assert first == document | started | zeros | {
        "TableFiles": [],
        "FormFiles": [],
        "TextFiles": [],
    }
    assert first["TextDetectionJobStartTimeStamp"].endswith(".0")
    assert analysis_id != text_id

    analysis = enhancer.ended(key)
    fields = {" Disputed": [" NOT_SELECTED"], " Name:": [" Ada Byron"], " Paid": [" SELECTED"]}
    rows = [{"td": ["Item", "Qty"]}, {"td": ["Nuts & <bolts>", "4"]}, {"td": ["Washer", None]}]
    table = {"tr": rows, "@Id": ANY, "@ContainingPage": "1", "@border": "1", "@TableNumber": "1"}
    assert analysis == document | {
        "JobId": analysis_id,
        "JobStartTimeStamp": ANY,
        "JobCompleteTimeStamp": ANY,
        "JobStatus": "COMPLETED",
        "UploadPrefix": f"{folder}/{analysis_id}",
        "NumPages": "3",
        "NumTables": "1",
        "NumFields": "3",
        "formfields": fields,
        "tables": [{"table": table}],
    }
    assert "tables" not in enhancer.get(ANALYSIS, key, ResultType="form")
    assert "formfields" not in enhancer.get(ANALYSIS, key, ResultType="Table")
    text = enhancer.get(TEXT, key)
    assert text == {"Page-01": ANY, "Page-02": [], "Page-03": ["Thank you"]}
    assert enhancer.get(TEXT, key, Metadata="true").items() >= (text | {"JobId": text_id}).items()

    stem = f"{folder}/{analysis_id}/q1.my bill"
    table_file, form_file = f"{stem}-page-1-table-1.html", f"{stem}.json"
    text_file = f"{folder}/{text_id}/q1.my bill-text.json"
    assert enhancer.get(SUBMIT, key) == document | started | {
        "JobStartTimeStamp": int(analysis["JobStartTimeStamp"]),
        "JobCompleteTimeStamp": int(analysis["JobCompleteTimeStamp"]),
        "NumPages": 3,
        "NumTables": 1,
        "NumFields": 3,
        "NumLines": len(text["Page-01"]) + 1,
        "TableFiles": [table_file],
        "FormFiles": [form_file],
        "TextFiles": [text_file],
    }
    assert enhancer.read(form_file) == json.dumps(fields, indent=4)
    lines = json.loads(enhancer.read(text_file))
    assert lines == {"Page-01": ANY, "Page-02": {}, "Page-03": {"Line-0001": {"Text": "Thank you"}}}
    html = enhancer.read(table_file).splitlines()
    identifier = analysis["tables"][0]["table"]["@Id"]
    assert html[:2] == [
        '<?xml version="1.0" ?>',
        f'<table Id="{identifier}" ContainingPage="1" border="1" TableNumber="1">',
    ]
    assert {"    <td>Nuts &amp; &lt;bolts&gt;</td>", "    <td/>"} <= set(html)
    assert len(enhancer.jobs(key)) == 1


def test_an_only_row_or_cell_is_not_put_in_a_list():
    assert formats.TableMarkup({}, [["alone"]]).json() == {"table": {"tr": {"td": "alone"}}}


def test_only_new_content_runs_again_even_when_requests_race(enhancer):
    key = enhancer.put("letter.pdf", typeset(LETTER))
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: enhancer.get(SUBMIT, key), range(4)))
    (first,) = {reply["TextDetectionJobId"] for reply in replies}
    enhancer.replace(key, typeset(LETTER))
    assert enhancer.get(SUBMIT, key)["TextDetectionJobId"] == first
    enhancer.replace(key, typeset(["Corrected"]))
    assert enhancer.get(SUBMIT, key)["TextDetectionJobId"] != first
    enhancer.ended(key)
    assert enhancer.get(TEXT, key) == {"Page-01": ["Corrected"]}
    assert len(enhancer.jobs(key)) == 2


def test_a_failure_is_reported_and_runs_again_when_resubmitted(enhancer):
    key = enhancer.put("notes", b"Not a PDF")
    first = enhancer.get(SUBMIT, key)
    assert (first["DocumentName"], first["DocumentType"]) == ("notes", "")
    failed = enhancer.ended(key)
    assert failed["JobStatus"] == enhancer.get(TEXT, key)["JobStatus"] == "FAILED"
    assert "not a PDF" in failed["Error"]
    assert enhancer.get(SUBMIT, key)["DocumentAnalysisJobId"] != failed["JobId"]


def test_a_job_is_in_progress_until_its_files_are_written(enhancer):
    (enhancer.share / "a.pdf").write_bytes(typeset(*[["Hello"]] * 101))
    started = enhancer.get(SUBMIT, "a.pdf", Bucket="share")
    obstacle = enhancer.share / started["TextDetectionUploadPrefix"]
    obstacle.touch(exist_ok=False)
    eventually(lambda: enhancer.service.sql("SELECT id FROM deliveries_try WHERE NOT taken"))
    waiting = enhancer.get(ANALYSIS, "a.pdf", Bucket="share")
    expected = {"JobStatus": "IN PROGRESS", "JobCompleteTimeStamp": "0", "tables": []}
    assert waiting.items() >= (expected | {"NumPages": "0"}).items()
    assert enhancer.get(TEXT, "a.pdf", Bucket="share")["NumLines"] == "0"
    obstacle.unlink()
    enhancer.ended("a.pdf", Bucket="share")
    pages = json.loads((obstacle / "a-text.json").read_text())
    assert list(pages) == [f"Page-{number:02}" for number in range(1, 102)]


def test_refusals_come_at_once_in_the_originals_shape(enhancer):
    for key, bucket, error in [
        ("absent.pdf", "scans", "InvalidS3ObjectException"),
        ("../a.pdf", "scans", "InvalidParameterException"),
        ("a.pdf", "listed", "AccessDeniedException"),
    ]:
        reply = enhancer.get(SUBMIT, key, Bucket=bucket)
        assert reply == {"Operation": "DocumentAnalysis", "Error": error}
    assert enhancer.get(ANALYSIS, "a", ResultType="csv") == {"Error": "Invalid Result Type CSV"}
    assert enhancer.get(SUBMIT, "") == enhancer.get(ANALYSIS, "a") == enhancer.get(TEXT, "") == {}


def test_a_caller_needs_a_token_and_sees_only_its_own_documents(enhancer):
    key = enhancer.put("letter.pdf", typeset(LETTER))
    enhancer.get(SUBMIT, key)
    assert enhancer.get(TEXT, key, api=enhancer.service.api) == {}
    with requests.Session() as anonymous:
        anonymous.trust_env = False
        url = f"{enhancer.service.url}/{SUBMIT}"
        assert anonymous.get(url).status_code == 401
        assert anonymous.post(f"{enhancer.service.url}/bucket-events").status_code == 401
        headers = anonymous.options(url).headers
    assert headers["Access-Control-Allow-Origin"] == "*"
    assert headers["Access-Control-Allow-Methods"] == "GET,OPTIONS"


@pytest.mark.parametrize("envelope", ["s3", "sns", "eventbridge"])
def test_a_notification_submits_a_new_object_once(enhancer, envelope):
    key = enhancer.put("März + April.PDF", typeset(LETTER), folder="events")
    change = {"bucket": {"name": enhancer.bucket}, "object": {"key": quote_plus(key)}}
    records = {"Records": [{"eventName": "ObjectCreated:Put", "s3": change}]}
    event = {
        "s3": records,
        "sns": {"Type": "Notification", "Message": json.dumps(records)},
        "eventbridge": {"detail": change},
    }[envelope]
    assert enhancer.service.api.post("/bucket-events", json=event).json() == {"accepted": 0}
    for _ in range(2):
        assert enhancer.api.post("/bucket-events", json=event).json() == {"accepted": 1}
    assert enhancer.ended(key)["JobId"] == enhancer.get(SUBMIT, key)["DocumentAnalysisJobId"]
    assert len(enhancer.jobs(key)) == 1


def test_a_malformed_notification_is_refused(enhancer):
    response = enhancer.api.post("/bucket-events", json={"Records": [{"s3": 1}]})
    assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid_event")


def test_a_watch_added_while_running_lists_what_is_there(enhancer):
    key = enhancer.put("scan.pdf", typeset(LETTER), folder="post")
    below = key.removeprefix("post/").removesuffix(".pdf")
    form = {"bucket": "listed", "folder": "post", "is_active": "on", "write": "pdf", "priority": 0}
    form |= {"output_folder": "ready", "done_folder": "old"}
    address = f"{enhancer.service.url}/admin/buckets/watch/add/"
    assert enhancer.service.log_in().post(address, form, allow_redirects=False).status_code == 302
    eventually(lambda: key not in enhancer.s3.keys(enhancer.bucket))
    assert {f"ready/{below}_ocr.pdf", f"old/{below}.pdf"} <= set(enhancer.s3.keys(enhancer.bucket))


def test_a_resubmitted_job_answers_for_its_document_and_a_deleted_one_no_longer(enhancer):
    key = enhancer.put("letter.pdf", typeset(["Once more"]))
    enhancer.get(SUBMIT, key)
    first = enhancer.ended(key)["JobId"]
    enhancer.api.wait(enhancer.api.act(enhancer.jobs(key)[0], "resubmit"))
    assert enhancer.ended(key)["JobId"] != first
    for job in enhancer.jobs(key):
        assert enhancer.api.result(job, "text.txt") == b"Once more\n"
        enhancer.api.delete(job["url"])
    assert enhancer.get(TEXT, key) == {}
    storage = enhancer.service.environment["DOCFLOW_STORAGE"].split("/")[2]
    assert not [name for name in enhancer.s3.keys(storage) if f"/0/{job['id']}/" in name]


def test_resubmitting_the_job_of_a_replaced_file_brings_no_old_content_back(enhancer):
    key = enhancer.put("letter.pdf", b"")
    for text in ("Old", "New"):
        enhancer.replace(key, typeset([text]))
        enhancer.get(SUBMIT, key)
        enhancer.ended(key)
    enhancer.api.wait(enhancer.api.act(enhancer.jobs(key)[-1], "resubmit"))
    assert enhancer.get(TEXT, key) == {"Page-01": ["New"]}
