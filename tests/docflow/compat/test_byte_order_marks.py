"""Text and JSON that start with a UTF-8 byte-order mark, as Windows programs write them."""

import codecs
import hashlib
import json
import subprocess
import sys

import pytest

from analysis import nlp
from docflow.accounts.clients import Credentials, add_client
from docflow.nlpipe import get_client
from docflow.nlpipe.worker import ModuleWorker

BOM = codecs.BOM_UTF8
TEXT = b"Paris is large."
ID = "0x" + hashlib.md5(BOM + TEXT).hexdigest()  # as NLPipe's own client computes it
QUEUE = "/api/modules/test_upper/"


@pytest.fixture
def send(owner, client):
    credentials = Credentials()
    add_client("windows", credentials)

    def send(method, path, body=b"", **headers):
        headers["Authorization"] = f"Token {credentials.token}"
        headers["Host"] = "localhost"
        return client.generic(method, path, body, "application/json", headers=headers)

    return send


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("POST", "", BOM + TEXT),
        ("PUT", ID, BOM + TEXT),
        ("POST", "bulk/process", b'["%s"]' % (BOM + TEXT)),
        ("POST", "bulk/process", BOM + b'{"%s": "%s"}' % (ID.encode(), TEXT)),
    ],
)
def test_a_worker_gets_the_clean_text_under_nlpipes_id(send, method, route, body):
    assert ID in send(method, QUEUE + route, body).text

    claim = send("GET", QUEUE)

    assert (claim["ID"], claim.content) == (ID, TEXT)


def test_a_result_keeps_its_mark_until_it_is_converted(send):
    send("POST", QUEUE, BOM + TEXT)
    send("GET", QUEUE)
    send("PUT", QUEUE + ID, BOM + b"PARIS")
    ids = BOM + json.dumps([ID]).encode()

    assert send("POST", QUEUE + "bulk/status", ids).json() == {ID: "DONE"}
    assert send("POST", QUEUE + "bulk/result", ids).json() == {ID: "\ufeffPARIS"}
    assert send("GET", f"{QUEUE}{ID}?format=json").json()["result"] == "PARIS"


@pytest.mark.parametrize("route", ["", "bulk/process"])
def test_utf_16_is_refused_by_name(send, route):
    response = send("POST", QUEUE + route, '["Paris"]'.encode("utf-16"))
    assert response.status_code == 400
    assert "UTF-16" in response.text


def test_textract_reads_marked_json(send):
    target = {"X-Amz-Target": "Textract.GetDocumentAnalysis"}
    response = send("POST", "/textract", BOM + b'{"JobId": "a"}', **target)
    assert json.loads(response.content)["__type"] == "InvalidJobIdException"


def test_the_api_reads_marked_json(send):
    response = send("POST", "/api/v1/jobs/", BOM + b'{"bucket": "scans", "key": "a.pdf"}')
    assert response.json()["error"]["code"] == "bucket_not_granted"


def test_bucket_events_are_read_from_marked_json(send):
    assert send("POST", "/bucket-events", BOM + b'{"Records": []}').json() == {"accepted": 0}


def test_the_command_queues_the_clean_text_under_nlpipes_id(tmp_path):
    words = [sys.executable, "-m", "docflow", "nlpipe", "client", tmp_path, "test_upper"]
    done = subprocess.run([*words, "process", "-"], input=BOM + TEXT, capture_output=True)

    assert done.stdout.decode().strip() == ID
    assert (tmp_path / "test_upper" / "queue" / ID).read_bytes() == TEXT


def test_a_marked_file_put_in_a_directorys_queue_is_processed_clean(tmp_path):
    (tmp_path / "test_upper" / "queue").mkdir(parents=True)
    (tmp_path / "test_upper" / "queue" / "note").write_bytes(BOM + TEXT)
    directory = get_client(tmp_path)

    ModuleWorker(directory, nlp.load("test_upper")).run(quit=True)

    assert directory.result("test_upper", "note") == "PARIS IS LARGE."
