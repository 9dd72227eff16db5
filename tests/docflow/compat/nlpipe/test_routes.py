import socket
from urllib.parse import urlsplit

import pytest

from tests.service import eventually
from tests.texts import ERROR_TYPE, Queue

HELLO = "0x5eb63bbbe01eeed093cb22bb8f5acdc3"
CURL_TYPE = {"Content-Type": "application/x-www-form-urlencoded"}


def head(queue, id):
    response = queue.request("HEAD", id)
    return response.status_code, response.headers["Status"]


def test_a_built_in_worker_answers_the_first_example(nlpipe):
    upper = Queue(nlpipe.api, "test_upper")
    id = upper.submit("this is a test")
    assert id == "0x54b0c58c7ce9f2a8b551351102ee0938"
    assert upper.wait([id]) == ["DONE"]
    assert upper.request("GET", id).text == "THIS IS A TEST"
    as_json = upper.request("GET", f"{id}?format=json")
    assert as_json.json() == {"id": id, "status": "OK", "result": "THIS IS A TEST"}
    assert as_json.headers["Content-Type"] == "application/json; charset=utf-8"
    unknown = upper.request("GET", f"{id}?format=morse")
    assert (unknown.status_code, unknown.json()["exception_class"]) == (500, "ValueError")


def test_a_text_goes_from_unknown_to_done_through_an_outside_worker(queue):
    location = f"/api/modules/{queue.module}/{HELLO}"
    assert head(queue, HELLO) == (404, "UNKNOWN")
    assert queue.request("GET", HELLO).status_code == 404

    posted = queue.request("POST", text="hello world")
    assert (posted.status_code, posted.text) == (202, f"{HELLO}\n")
    assert (posted.headers["ID"], posted.headers["Location"]) == (HELLO, location)
    assert queue.request("HEAD").status_code == 405
    assert head(queue, HELLO) == (202, "PENDING")
    early = queue.request("GET", HELLO)
    assert early.status_code == 500
    assert early.json() == {
        "exception_class": "ValueError",
        "message": f"Status of {HELLO} is PENDING",
    }

    claimed = queue.claim()
    assert (claimed.text, claimed.headers["ID"]) == ("hello world", HELLO)
    assert head(queue, HELLO) == (202, "STARTED")
    empty = queue.claim()
    assert (empty.status_code, empty.text) == (404, f"Queue {queue.module} empty!\n")

    assert queue.request("PUT", HELLO, "<b>HI</b>").status_code == 204
    assert head(queue, HELLO) == (200, "DONE")
    result = queue.request("GET", HELLO)
    assert result.text == "<b>HI</b>"
    assert result.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert result.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("text", ["", "a=b&c\r\n\x00 naïve 文 🙂\n"])
def test_bytes_stay_exact_whatever_the_content_type(queue, text):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    id = queue.request("POST", text=text, headers=form).headers["ID"]
    assert queue.claim().text == text
    assert queue.request("PUT", id, iter([text.encode()])).status_code == 204  # chunked
    assert queue.request("GET", id).content == text.encode()


def test_a_text_larger_than_a_form_may_be_is_kept_whole(queue):
    text = "word " * 3_500_000
    queue.submit(text)
    assert queue.claim().text == text


def test_a_known_id_changes_nothing_and_ids_differ_by_case_and_accent(queue):
    for id, text in [("a", "1"), ("a", "2"), ("A", "3"), ("á", "4"), ("a ", "5")]:
        queue.submit(text, id=id)
    assert queue.claim(n=10).json() == {"a": "1", "A": "3", "á": "4", "a ": "5"}


@pytest.mark.parametrize("id", ["café", "文 1", "a?b#c", "100%25"])
def test_a_worker_can_paste_any_id_into_an_address(queue, id):
    queue.submit("text", id=id)
    assert queue.request("PUT", queue.claim().headers["ID"], "done").status_code == 204
    assert queue.bulk("result", [id]) == {id: "done"}


def test_the_last_write_wins(queue):
    id = queue.submit("text")
    queue.claim()
    assert queue.request("PUT", id, "It broke", headers=ERROR_TYPE).status_code == 204
    assert head(queue, id) == (500, "ERROR")
    assert queue.request("GET", id).json() == {
        "exception_class": "Exception",
        "message": "It broke",
    }
    queue.request("PUT", id, "mended")
    assert queue.request("GET", id).text == "mended"


def test_a_put_under_the_texts_own_hash_adds_it_unless_it_is_started(queue):
    assert queue.request("PUT", "other", "hello world").status_code == 404
    assert queue.request("PUT", HELLO, "hello world").status_code == 202
    assert queue.request("PUT", HELLO, "a result").status_code == 409
    queue.claim()
    assert queue.request("PUT", HELLO, "hello world").status_code == 204
    assert queue.status(HELLO) == "DONE"


def test_a_text_that_curl_puts_again_while_it_is_claimed_is_not_its_own_result(queue):
    assert queue.request("PUT", HELLO, "hello world", headers=CURL_TYPE).status_code == 202
    queue.claim()
    assert queue.request("PUT", HELLO, "hello world", headers=CURL_TYPE).status_code == 202
    assert queue.status(HELLO) == "STARTED"


@pytest.mark.parametrize("text", ["HELLO", ""])
def test_a_late_result_that_equals_its_input_is_stored(queue, text):
    id = queue.submit(text)
    queue.claim()
    queue.bulk("process", [text], reset_pending=1)
    assert queue.request("PUT", id, text, headers=CURL_TYPE).status_code == 202
    assert queue.status(id) == "PENDING"
    for _ in ("the late worker", "the one that took over"):
        assert queue.request("PUT", id, text).status_code == 204
    assert queue.bulk("result", [id]) == {id: text}


@pytest.mark.parametrize(("headers", "status"), [({}, "DONE"), (ERROR_TYPE, "ERROR")])
def test_a_text_that_is_put_again_does_not_become_its_own_result(queue, headers, status):
    queue.request("PUT", HELLO, "hello world")
    queue.claim()
    queue.request("PUT", HELLO, "the outcome", headers=headers)
    assert queue.request("PUT", HELLO, "hello world").status_code == 202
    assert queue.status(HELLO) == status
    assert "the outcome" in queue.request("GET", HELLO).text


def test_a_result_cut_short_is_not_stored(nlpipe, queue):
    id = queue.submit("text")
    queue.claim()
    address = urlsplit(nlpipe.url)
    with socket.create_connection((address.hostname, address.port)) as line:
        line.sendall(
            f"PUT /api/modules/{queue.module}/{id} HTTP/1.1\r\nHost: {address.netloc}\r\n"
            f"Authorization: {nlpipe.api.headers['Authorization']}\r\n"
            "Content-Length: 100\r\n\r\nhalf".encode()
        )
        line.shutdown(socket.SHUT_WR)
        assert b" 400 " in line.recv(100)
    assert queue.status(id) == "STARTED"


def test_bulk_routes_keep_order_and_take_numbers_as_ids(queue):
    first, second, again = queue.bulk("process", ["hello world", "b", "hello world"])
    assert first == again == HELLO
    assert queue.bulk("process", {"9": "c", "7": "d"}) == ["9", "7"]
    assert list(queue.claim(n=3).json()) == [first, second, "9"]
    assert queue.bulk("status", [9, 7, 8]) == {"9": "STARTED", "7": "PENDING", "8": "UNKNOWN"}
    queue.request("PUT", "9", "C")
    assert queue.bulk("result", [9]) == {"9": "C"}
    unfinished = queue.request("POST", "bulk/result", json=[9, 7])
    assert (unfinished.status_code, unfinished.json()["message"]) == (500, "Status of 7 is PENDING")


def test_resets_requeue_only_what_they_name(queue):
    texts = {"failed": "1", "started": "2", "done": "3"}
    queue.bulk("process", texts)
    queue.claim(n=3)
    queue.request("PUT", "failed", "No", headers=ERROR_TYPE)
    queue.request("PUT", "done", "Yes")
    queue.bulk("process", texts, reset_error="False", reset_pending="False")
    assert queue.claim().status_code == 404
    queue.bulk("process", texts | {"failed": "new"}, reset_error="True")
    assert queue.claim(n=3).json() == {"failed": "new"}
    queue.request("PUT", "failed", "Yes")
    queue.bulk("process", texts, reset_pending="1")
    assert queue.status("started") == "PENDING"
    assert queue.request("PUT", "started", "Late").status_code == 204
    job = queue.api.wait(*queue.jobs())
    assert (job["status"], job["pages"], job["pages_done"]) == ("done", 3, 3)


def test_bad_requests_are_refused_with_their_cause(queue):
    for method, route, body, cause in [
        ("POST", "?id=", "text", "Illegal id"),
        ("POST", "?id=.hidden", "text", "Illegal id"),
        ("POST", f"?id={'x' * 256}", "text", "Illegal id"),
        ("PUT", "a/b", "text", "Illegal id"),
        ("GET", "a%0Ab", None, "Illegal id"),
        ("POST", "", b"caf\xe9", "UTF-8"),
        ("POST", "?priority=high", "text", "priority"),
        ("GET", "?n=0", None, "n must be"),
        ("POST", "bulk/process", '{"good": "a", "a\\\\b": "b"}', "Illegal id"),
        ("POST", "bulk/process", '["a", null]', "$[1]"),
        ("POST", "bulk/process", '["\\ud800"]', "JSON"),
        ("POST", "bulk/status", "[]", "empty"),
        ("POST", "bulk/result", "{", "JSON"),
    ]:
        response = queue.request(method, route, body)
        assert (response.status_code, cause in response.text) == (400, True), route
    assert queue.claim().status_code == 404


def test_an_unknown_module_is_not_found_on_any_route(nlpipe):
    missing = Queue(nlpipe.api, "missing")
    for method, route in [("POST", ""), ("GET", ""), ("PUT", "a"), ("POST", "bulk/process")]:
        response = missing.request(method, route, '["a"]')
        assert response.status_code == 404
        assert response.text.startswith("Unknown module: missing. Known modules: ['")


def test_the_slash_after_the_module_is_optional(nlpipe, queue):
    assert nlpipe.api.post(f"/api/modules/{queue.module}", data="a").status_code == 202
    assert nlpipe.api.get(f"/api/modules/{queue.module}").text == "a"


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        (None, "No authentication supplied"),
        ("secret", "Incorrectly formatted authorization header"),
        ("Token wrong", "Invalid token"),
    ],
)
def test_a_failed_login_is_403_with_its_reason(nlpipe, header, reason):
    for path in ("/checktoken", "/api/modules/test_upper/"):
        response = nlpipe.api.get(path, headers={"Authorization": header})
        assert (response.status_code, response.text) == (403, f"Login Failed: {reason}\n")


def test_checktoken_and_the_index_answer(nlpipe, queue):
    assert nlpipe.api.get("/checktoken").text == "Authentication OK\n"
    queue.bulk("process", ["a", "b", "c"])
    queue.claim()
    index = nlpipe.api.get("/", headers={"Authorization": None}).text
    assert f"<td>{queue.module}</td><td>2</td><td>1</td><td>0</td><td>0</td>" in index


def test_clients_see_each_others_texts_only_in_a_shared_namespace(nlpipe, queue):
    one, other = (Queue(nlpipe.add_client(name), queue.module) for name in ("one", "other"))
    one.submit("private", id="1")
    assert other.status("1") == "UNKNOWN"
    assert other.claim().status_code == 404
    assert one.claim().text == "private"
    assert other.request("PUT", "1", "forged").status_code == 404
    other.submit("its own", id="1")
    assert (one.status("1"), other.status("1")) == ("STARTED", "PENDING")

    nlpipe.sql("UPDATE accounts_client SET shared_namespace = 'lab' WHERE name IN ('one', 'other')")
    one.submit("common", id="1")
    assert other.claim().text == "common"
    assert queue.status("1") == "UNKNOWN"

    nlpipe.sql("UPDATE accounts_client SET highest_priority = 2 WHERE name = 'one'")
    assert one.request("POST", "?priority=3", "urgent").status_code == 403


def test_priority_orders_the_claims_and_can_be_changed(queue):
    queue.submit("usual")
    queue.submit("last", priority=-9)
    queue.submit("urgent", priority=5)
    queue.submit("promoted", priority=-20)
    assert [job["priority"] for job in queue.jobs()] == [-1, -9, 5, -20]
    queue.api.patch(f"jobs/{queue.jobs()[-1]['id']}/", json={"priority": 1})
    assert list(queue.claim(n=9).json().values()) == ["urgent", "promoted", "usual", "last"]


def test_a_stopped_text_reads_error_until_its_job_is_resumed(nlpipe, queue):
    ids = started, _ = queue.bulk("process", ["started", "waiting"])
    queue.claim()
    [job] = queue.jobs()
    nlpipe.sql(f"UPDATE ocr_requests SET request_stopped = 'Y' WHERE id = {job['id']}")
    assert queue.wait(ids) == ["ERROR", "ERROR"]
    assert queue.request("PUT", started, "too late").status_code == 204
    assert "stopped" in queue.error(started)
    assert queue.claim().status_code == 404
    assert queue.status(queue.submit("new")) == "PENDING"

    queue.api.act(job, "resume")
    assert list(queue.claim(n=2).json()) == ids
    assert queue.api.post(f"jobs/{job['id']}/resubmit/").status_code == 409
    assert queue.api.delete(f"jobs/{job['id']}/").ok
    assert queue.status(started) == "UNKNOWN"


def test_texts_sent_singly_share_a_job_and_a_bulk_has_its_own(queue):
    for number in range(5):
        queue.submit(str(number))
    queue.bulk("process", [str(number) for number in range(205)])
    queue.bulk("process", ["one more"])
    assert [job["pages"] for job in queue.jobs()] == [6, 200]
    queue.claim()
    eventually(lambda: [job["status"] for job in queue.jobs()] == ["running", "queued"])
