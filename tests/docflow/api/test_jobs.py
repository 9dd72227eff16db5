"""The REST API, through gunicorn and real workers."""

import io
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pikepdf
import pypdfium2 as pdfium
import pytest
import requests
from django import db
from django.test.utils import CaptureQueriesContext
from standardwebhooks import Webhook

from docflow.accounts.clients import rotate_token
from ocr.limits import MAX_BYTES
from tests.printing import LETTER, scan, typeset
from tests.service import Service, eventually

SLIP = (420, 160)
PDF = typeset(LETTER)


def error_of(response):
    return response.status_code, response.json()["error"]["code"]


def test_a_scan_comes_back_searchable(api):
    job = api.process(scan(LETTER, LETTER, size=SLIP))

    assert (job["status"], job["error"], job["attempts"]) == ("done", None, 1)
    assert (job["pages"], job["pages_done"]) == (2, 2)
    with pdfium.PdfDocument(api.get(job["results"]["searchable.pdf"]).content) as pdf:
        assert all("seven garden chairs" in page.get_textpage().get_text_range() for page in pdf)


def test_the_pages_of_a_long_document_come_back_once_and_in_order(api):
    pages = [[f"This is page {number}."] for number in range(1, 41)]
    job = api.process(typeset(*pages), outputs="text")

    texts = api.result(job, "text.txt").decode().split("\f")
    assert [[text.strip()] for text in texts] == pages


def test_submit_can_wait_for_the_result(api):
    response = api.post("jobs?wait=60", files={"file": PDF}, data={"outputs": ["text", "pdf"]})

    job = response.json()
    assert (response.status_code, job["status"]) == (202, "done")
    assert response.headers["Location"] == job["url"]
    assert set(job["results"]) == {"searchable.pdf", "text.txt", "lines.json"}


def test_every_result_comes_in_one_zip(api):
    job = api.process(PDF)
    with zipfile.ZipFile(io.BytesIO(api.get(f"{job['url']}results.zip").content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files == {name: api.result(job, name) for name in job["results"]}
    assert len(files) == 6

    failed = api.process(b"Not a document")
    assert api.get(f"{failed['url']}results.zip").json()["error"]["code"] == "not_found"


def test_the_original_downloads_byte_for_byte_under_its_name(api):
    job = api.process(PDF, name="Mu\u0308ller 請求書.pdf")
    response = api.get(job["original"])

    assert response.content == PDF
    assert job["file_name"] == "Müller 請求書.pdf"
    assert response.headers["Content-Disposition"].startswith("attachment; filename*=utf-8''M%C3")
    assert "sandbox" in response.headers["Content-Security-Policy"]


def test_an_upload_of_unstated_length_is_read_to_its_end(api):
    form = requests.Request("POST", api.service.url, files={"file": PDF}).prepare()
    headers = {"Content-Type": form.headers["Content-Type"]}

    job = api.post("jobs/", data=iter([form.body[:99], form.body[99:]]), headers=headers).json()

    assert api.get(api.wait(job)["original"]).content == PDF


@pytest.mark.parametrize(
    ("fields", "code", "hint"),
    [
        ({"outputs": "pdf,docx"}, "unknown_output", "docx"),
        ({"modules": "spacey"}, "unknown_module", "spacy"),
        ({"priority": "high"}, "invalid_request", "priority"),
        ({"priority": 40000}, "invalid_request", "32767"),
        ({"output": "text"}, "invalid_request", "outputs"),
        ({"callback_url": "ftp://127.0.0.1/"}, "invalid_callback", "http://"),
        ({"callback_url": "http://127.0.0.2/"}, "callback_not_allowed", "DOCFLOW_CALLBACK_ALLOW"),
    ],
)
def test_a_bad_option_is_refused_by_name(api, fields, code, hint):
    response = api.upload(PDF, **fields)

    assert error_of(response) == (400, code)
    assert hint in response.json()["error"]["message"]


def test_a_missing_language_is_refused_at_submission(api):
    response = api.upload(PDF, language="xyz")
    assert response.status_code == 400
    assert "xyz" in response.json()["error"]["message"]


def test_malformed_requests_get_the_same_error_shape(api):
    two_files = [("file", ("a.pdf", PDF)), ("file", ("b.pdf", PDF))]

    assert error_of(api.upload(b"")) == (400, "empty_file")
    assert error_of(api.post("jobs/")) == (400, "invalid_request")
    assert error_of(api.post("jobs/", json=[1])) == (400, "invalid_request")
    assert error_of(api.post("jobs/", files=two_files)) == (400, "too_many_files")
    assert error_of(api.post("jobs/", PDF, headers={"Content-Type": "application/pdf"}))[0] == 415
    assert error_of(api.put("jobs/")) == (405, "method_not_allowed")
    assert error_of(api.get("jobs/?cursor=x")) == (400, "invalid_request")
    assert error_of(api.post("nothing/")) == (404, "not_found")


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(api):
    connection = HTTPConnection(urlsplit(api.service.url).netloc, timeout=60)
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": 2 * MAX_BYTES}
    connection.request("POST", "/api/v1/jobs/", headers=headers | dict(api.headers))

    response = connection.getresponse()

    assert response.status == 413
    assert b"file_too_large" in response.read()


def test_an_upload_that_is_cut_off_makes_no_job(api):
    form = requests.Request("POST", api.service.url, files={"file": ("cut.pdf", PDF)}).prepare()
    connection = HTTPConnection(urlsplit(api.service.url).netloc, timeout=60)
    connection.request("POST", "/api/v1/jobs/", form.body[:-300], {**form.headers, **api.headers})
    connection.sock.shutdown(socket.SHUT_WR)

    assert connection.getresponse().status == 400
    assert "cut.pdf" not in api.get("jobs/").text


@pytest.mark.parametrize("data", [PDF[:200], b"Dear Sir, this is no PDF."], ids=["cut", "text"])
def test_a_file_that_can_never_succeed_fails_at_once_and_disturbs_nothing(api, data):
    engines = api.service.engines()
    bad, good = api.submit(data), api.submit(PDF)

    bad = api.wait(bad)
    assert (bad["status"], bad["attempts"], bad["results"]) == ("failed", 1, {})
    assert bad["error"]["code"] != "engine_error"
    assert "PDF" in bad["error"]["message"]
    assert api.wait(good)["status"] == "done"
    assert api.service.engines() == engines


def test_a_password_opens_the_file_and_is_then_gone(api, receiver):
    password, locked = "sésame-ouvre-toi", io.BytesIO()
    with pikepdf.open(io.BytesIO(typeset(LETTER, LETTER))) as pdf:
        pdf.save(locked, encryption=pikepdf.Encryption(user=password, owner="the owner's"))

    refused = api.process(locked.getvalue(), password="wrong", callback_url=receiver.url)
    opened = api.wait(api.act(refused, "resubmit", password=password))

    assert (refused["status"], refused["attempts"]) == ("failed", 1)
    assert "password" in refused["error"]["code"]
    assert (opened["status"], opened["resubmission_of"]) == ("done", refused["id"])
    assert LETTER[0] in api.result(opened, "text.txt").decode()
    assert "ouvre" not in api.service.output + receiver.wait(2).body.decode() + str(opened)
    ids = (refused["id"], opened["id"])
    passwords = api.service.sql(f"SELECT sealed_password FROM ocr_requests WHERE id IN {ids}")
    assert passwords == [("",), ("",)]


def test_only_the_engine_child_loads_what_opens_files(api):
    api.process(PDF)

    def parses_files(process):
        libraries = " ".join(mapping.path for mapping in process.memory_maps())
        return any(name in libraries for name in ("pdfium", "pikepdf", "_imaging"))

    parsers = set(filter(parses_files, api.service.processes()))
    assert parsers >= set(api.service.engines())
    # The web server has such children too, once the dashboard has shown a page.
    assert all("docflow.pipeline.calls" in " ".join(each.cmdline()) for each in parsers)


def test_a_token_is_needed_and_works_in_three_forms(api):
    url, token = f"{api.service.url}/api/v1/jobs/", api.credentials["token"]

    assert error_of(requests.get(url)) == (401, "not_authenticated")
    assert error_of(requests.get(url, auth=("me", token.upper()))) == (401, "authentication_failed")
    assert requests.get(url, headers={"Authorization": "Basic é"}).status_code == 401
    assert requests.get(url, auth=("anyone", token)).ok
    assert requests.get(url, headers={"Authorization": f"Token {token}"}).ok


def test_a_client_reaches_only_its_own_jobs(api, other):
    url = api.process(PDF, reference="private")["url"]
    reads = ["", "results/text.txt", "results.zip", "original", "history/"]
    actions = ["stop/", "resume/", "resubmit/", "redeliver/"]

    assert {other.get(url + route).status_code for route in reads} == {404}
    assert {other.post(url + route).status_code for route in actions} == {404}
    assert other.patch(url, json={"priority": 1}).status_code == 404
    assert other.delete(url).status_code == 404
    assert other.get("jobs/?reference=private").json()["results"] == []


def test_a_client_is_held_to_its_highest_priority_on_each_route(service, receiver):
    modest = service.add_client("modest", "--highest-priority=-2")
    job = modest.process(PDF)
    old_form = {"priority": 0, "callbackEndpoint": receiver.url, "callbackMethod": "POST"}

    refused = [
        modest.upload(PDF, priority=-1),
        modest.patch(job["url"], json={"priority": 0}),
        modest.post(job["url"] + "resubmit/", json={"priority": 9}),
    ]

    assert job["priority"] == -2
    assert {error_of(response) for response in refused} == {(403, "priority_not_allowed")}
    assert modest.post("/ocr-service/ocr/request", old_form, files={"file": PDF}).status_code == 403
    assert modest.patch(job["url"], json={"priority": -2}).ok


def test_a_file_can_come_from_a_bucket_that_was_granted(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "März.pdf").write_bytes(PDF)
    (tmp_path / "outside.pdf").write_bytes(PDF)
    source = {"bucket": "inbox", "key": "März.pdf"}
    with Service(tmp_path, DOCFLOW_WORKERS=0, DOCFLOW_BUCKETS=f"inbox={tmp_path}/inbox") as service:
        api = service.add_client("granted", "--bucket=inbox")

        for job in (api.post("jobs/", json=source).json(), api.post("jobs/", source).json()):
            assert (job["file_name"], api.get(job["original"]).content) == ("März.pdf", PDF)
        assert error_of(service.api.post("jobs/", source)) == (403, "bucket_not_granted")
        assert error_of(api.post("jobs/", source | {"key": "April.pdf"}))[1] == "no_such_object"
        assert error_of(api.post("jobs/", source | {"key": "../outside.pdf"}))[1] == "invalid_key"
        assert error_of(api.post("jobs/", {"bucket": "inbox"})) == (400, "invalid_request")
        assert error_of(api.upload(PDF, **source)) == (400, "invalid_request")


def test_modules_annotate_the_text_and_a_resubmission_keeps_them(api):
    job = api.wait(api.act(api.process(PDF, modules="test_upper"), "resubmit"))

    [annotations] = [name for name in job["results"] if "test_upper" in name]
    assert job["modules"] == ["test_upper"]
    assert b"SEVEN GARDEN CHAIRS" in api.result(job, annotations)


def test_no_download_can_run_script_in_our_origin(api):
    script = "<script>alert(1)</script>"

    def table(canvas):
        canvas.grid([50, 250, 450], [700, 680, 660])
        for x, y, text in [
            (55, 686, "Name"),
            (255, 686, "Sum"),
            (55, 666, script),
            (255, 666, "1"),
        ]:
            canvas.drawString(x, y, text)

    job = api.process(typeset(table), outputs="pdf,text,tables,markdown")
    page = api.process(script.encode(), name="page.html")

    for url in [*job["results"].values(), job["original"], page["original"]]:
        headers = api.get(url, headers={"Accept": "text/html"}).headers
        assert headers["Content-Disposition"].startswith("attachment;")
        assert headers["Content-Security-Policy"] == "sandbox; default-src 'none'"
        assert headers["X-Content-Type-Options"] == "nosniff"
    assert b"&lt;script&gt;" in api.result(job, "table-1.html")
    assert api.get(page["url"], headers={"Accept": "text/html"}).json()["file_name"] == "page.html"


@pytest.mark.parametrize(
    "query",
    [
        "jobs/?state=done",
        "jobs/?status=finished",
        "jobs/?limit=0",
        f"jobs/?cursor={2**63}",
        "jobs/?reference=%00",
        "jobs/?created_after=0001-01-01T00:00%2B10:00",
        "search/?q=a&cursor=-1",
    ],
)
def test_a_filter_that_cannot_be_obeyed_is_refused(api, query):
    assert error_of(api.get(query)) == (400, "invalid_request")


def test_awkward_json_and_numbers_are_refused(api):
    def post(body):
        return error_of(api.post("jobs/", body, headers={"Content-Type": "application/json"}))

    assert post("[" * 100_000) == (400, "parse_error")
    assert post(b"\xff") == (400, "parse_error")
    assert post('{"bucket": "\\ud800", "key": "a"}') == (400, "invalid_request")
    assert post(" " * 17 * 2**20) == (413, "request_too_large")
    assert error_of(api.post("jobs/?wait=nan", files={"file": PDF})) == (400, "invalid_request")


def test_the_list_takes_as_many_queries_for_many_jobs_as_for_one(client, owner, submit):
    headers = {"Authorization": f"Bearer {rotate_token(owner)}", "Host": "localhost"}
    for _ in range(20):
        submit()
    counts = []
    for limit in (1, 20):
        with CaptureQueriesContext(db.connection) as queries:
            response = client.get(f"/api/v1/jobs/?limit={limit}", headers=headers)
        assert len(response.json()["results"]) == limit
        counts.append(len(queries))

    assert counts == [4, 4]


def test_the_list_is_filtered_and_paged_newest_first(api):
    good = [api.process(PDF, reference="batch", outputs="text")["id"] for _ in range(3)]
    junk = api.process(b"junk", name="Jünk_1.pdf", reference="batch")

    first = api.get("jobs/?reference=batch&status=done&limit=2").json()
    second = api.get(first["next"]).json()

    assert [job["id"] for job in first["results"] + second["results"]] == good[::-1]
    assert second["next"] is None
    assert api.get("jobs/?file_name=JÜNK_&status=stopped,failed").json()["results"] == [junk]
    assert api.get("jobs/?reference=Bätch").json()["results"] == []
    assert api.get("jobs/?created_before=2020-01-01T00:00+01:00").json()["results"] == []


def test_requests_that_race_with_one_idempotency_key_make_one_job(api, other):
    key = {"Idempotency-Key": "invoice-7"}
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: api.submit(PDF, headers=key)["id"], range(6)))

    assert len(ids) == 1
    assert other.process(PDF, headers=key)["id"] not in ids
    assert error_of(api.upload(PDF, headers=key, priority=1)) == (409, "idempotency_key_reused")


def test_delete_removes_the_files_and_the_document_goes_with_its_last_job(api):
    pdf = typeset(["To be forgotten."], ["And this too."])
    first, second = api.process(pdf), api.process(pdf)
    files = api.service.data / "files"

    def copies():
        return [path for path in files.glob("documents/*/*") if path.read_bytes() == pdf]

    assert len(copies()) == 1
    assert api.delete(first["url"]).status_code == 204
    assert api.get(first["url"]).status_code == 404
    assert api.get(second["original"]).content == pdf
    api.delete(second["url"])
    assert copies() == []
    assert [*files.glob(f"jobs/*/{first['id']}"), *files.glob(f"jobs/*/{second['id']}")] == []


def test_the_callback_is_signed_json_and_can_be_sent_again(other, receiver):
    job = other.process(PDF, callback_url=receiver.url, reference="Müller")
    call = receiver.wait()

    event = Webhook(other.credentials["webhook_secret"]).verify(call.body, dict(call.headers))
    assert (event["type"], event["data"]) == ("job.done", job)
    assert "Authorization" not in call.headers

    eventually(lambda: other.history(job)["deliveries"][0]["state"] == "delivered")
    other.act(job, "redeliver")
    again = receiver.wait(2)
    assert again.body == call.body
    assert again.headers["webhook-id"] != call.headers["webhook-id"]


def test_a_job_without_a_callback_cannot_be_redelivered(api):
    assert error_of(api.post(api.process(PDF)["url"] + "redeliver/")) == (409, "no_callback")


def test_waiting_requests_starve_no_others(faulty, gate):
    api = faulty.api
    held = api.submit(gate.document)
    gate.wait()
    connections = [HTTPConnection(urlsplit(faulty.url).netloc, timeout=90) for _ in range(80)]
    for connection in connections:
        connection.request("GET", f"/api/v1/jobs/{held['id']}/?wait=60", headers=api.headers)

    assert api.process(PDF)["status"] == "done"
    assert api.job(held, wait=0.1)["status"] == "running"
    gate.open()
    assert all(b'"status":"done"' in each.getresponse().read() for each in connections)


def test_health_needs_no_token_and_a_browser_lands_in_the_admin(service):
    assert requests.get(f"{service.url}/healthz").json() == {"status": "ok", "workers": 2}
    assert "/admin/login/" in requests.get(service.url, headers={"Accept": "text/html"}).url
    misnamed = requests.get(service.url, headers={"Host": "elsewhere.test"})
    assert error_of(misnamed) == (400, "unknown_host")
