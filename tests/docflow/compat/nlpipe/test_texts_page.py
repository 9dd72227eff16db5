import re

import pytest

from tests.service import eventually
from tests.texts import ERROR_TYPE


@pytest.fixture(scope="module")
def browser(nlpipe):
    return nlpipe.log_in()


def row(browser, queue):
    page = browser.get(f"{queue.api.service.url}/admin/texts/").text
    row = re.search(rf'(?s)<tbody id="module-{queue.module}">.*?</tbody>', page)[0]
    return " ".join(re.sub(r"<[^>]*>", " ", row).split())


def act(browser, queue, action, **fields):
    url = f"{queue.api.service.url}/admin/texts/"
    response = browser.post(url, {"module": queue.module, "action": action, **fields})
    assert response.ok
    return response.text


def export(browser, queue):
    response = browser.get(f"{queue.api.service.url}/admin/texts/{queue.module}.csv")
    assert response.headers["Transfer-Encoding"] == "chunked"
    return response.text.split("\r\n")


def test_a_queue_is_flagged_until_a_worker_comes(browser, queue):
    queue.bulk("process", ["a", "b", "c"])
    assert "3 0 0 0 0 Unknown Stop all Delete No worker serves 3 texts" in row(browser, queue)
    queue.request("PUT", queue.claim().headers["ID"], "A")
    assert re.match(
        rf"{queue.module} 2 0 1 0 0 [\d.]+ s Stop all Export CSV Delete$", row(browser, queue)
    )


def test_staff_stop_resume_retry_and_delete_all_of_a_modules_texts(browser, queue):
    ids = failed, _ = queue.bulk("process", ["a", "b"])
    queue.claim()
    queue.request("PUT", failed, "No", headers=ERROR_TYPE)
    act(browser, queue, "stop")
    act(browser, queue, "retry")
    assert queue.claim().status_code == 404
    act(browser, queue, "resume")
    assert list(queue.claim(n=5).json()) == ids

    for id in ids:
        queue.request("PUT", id, "No", headers=ERROR_TYPE)
    eventually(lambda: queue.jobs()[0]["status"] == "failed")
    act(browser, queue, "retry")
    assert queue.jobs()[0]["error"] is None
    question = act(browser, queue, "delete")
    assert "2 texts" in question
    assert queue.status(failed) == "PENDING"
    act(browser, queue, "delete", last_id=re.search(r'name="last_id" value="(\d+)"', question)[1])
    assert (queue.status(failed), queue.jobs()) == ("UNKNOWN", [])


def test_the_export_has_the_modules_columns_once_and_no_formula(browser, obedient):
    obedient.wait(obedient.bulk("process", {"x1": "Dogs bark", "x2": "=SUM(A1)"}))
    rows = export(browser, obedient)
    assert (rows[0], rows.count("id,word")) == ("id,word", 1)
    assert [row for row in rows if row.startswith("x")] == ["x1,Dogs", "x1,bark", "x2,'=SUM(A1)"]


def test_a_module_without_csv_exports_its_raw_results(browser, queue):
    queue.bulk("process", {"1": "a", "2": "unfinished"})
    queue.claim()
    queue.request("PUT", "1", 'say "a, b"')
    assert export(browser, queue) == ["id,result", '1,"say ""a, b"""', ""]
