"""The Python client, against the real server."""

import io
import subprocess
import sys
from unittest import mock

import pytest
import requests

from docflow.client import Client, Error
from tests.printing import LETTER, typeset

PDF = typeset(LETTER)


@pytest.fixture
def client(api):
    with Client(f"{api.service.url}/api/v1/", api.credentials["token"]) as client:
        yield client


def test_a_file_goes_there_and_its_results_come_back(client, tmp_path):
    path = tmp_path / 'Müller; "請求書".pdf'
    path.write_bytes(PDF)

    job = client.process(path, outputs=["text"], reference="two\r\nlines é", language=None)
    saved = client.save(job["id"], tmp_path / "out")

    assert (job["file_name"], job["reference"]) == (path.name, "two\r\nlines é")
    assert sorted(saved) == sorted((tmp_path / "out").iterdir())
    assert saved[0].read_bytes() == client.result(job, "text.txt")
    assert LETTER[0] in saved[0].read_text()


def test_any_keyword_reaches_the_server_so_a_new_option_needs_no_new_client(client):
    job = client.process(PDF, language="eng", modules=["test_upper"], password="unused")

    assert (job["language"], job["modules"]) == ("eng", ["test_upper"])
    for send, first in [(client.submit, PDF), (client.resubmit, job)]:
        with pytest.raises(Error, match="future_option: No such field"):
            send(first, future_option="on")


def test_lists_and_searches_run_on_past_one_answer(client):
    pdf = typeset(*[["A capybara."]] * 11)
    ids = [client.process(file, reference="rodents")["id"] for file in (pdf, io.BytesIO(pdf))]

    assert [job["id"] for job in client.jobs(reference="rodents", limit=1)] == ids[::-1]
    assert [hit["page"] for hit in client.search("capybara")] == [*range(1, 12)] * 2


def test_refusals_and_failures_are_errors_with_the_servers_code(client):
    with pytest.raises(Error, match="docx") as refused:
        client.submit(PDF, outputs="docx")
    with pytest.raises(Error, match="PDF") as failed:
        client.process(b"junk")

    assert (refused.value.status, refused.value.code) == (400, "unknown_output")
    assert failed.value.status is None


def test_a_job_can_be_steered(faulty, gate):
    client = Client(faulty.url, faulty.api.credentials["token"])
    job = client.submit(gate.document)
    gate.wait()

    assert client.is_healthy()
    with pytest.raises(TimeoutError):
        client.wait(job, timeout=0.05)
    assert client.change_priority(job, 4)["priority"] == 4
    assert client.wait(client.stop(job))["status"] == "stopped"
    gate.open()
    assert client.wait(client.resume(job))["status"] == "done"
    assert client.history(job)["attempts"][0]["outcome"] == "interrupted"
    assert client.wait(client.resubmit(job, outputs=["text"]))["resubmission_of"] == job["id"]
    client.delete(job)
    with pytest.raises(Error, match="no such job"):
        client.job(job)


def test_a_submission_whose_answer_is_lost_is_repeated_and_makes_one_job(client):
    assert list(client.jobs(reference="once")) == []
    send, answers = client.session.send, []

    def lose_the_first(*arguments, **options):
        answers.append(send(*arguments, **options))
        if len(answers) == 1:
            raise requests.ConnectionError
        return answers[-1]

    with mock.patch.object(client.session, "send", lose_the_first):
        job = client.submit(PDF, reference="once")

    assert [answer.status_code for answer in answers] == [202, 202]
    assert [client.wait(job)] == list(client.jobs(reference="once"))


@pytest.mark.parametrize("status", [200, 301, 502])
def test_another_kind_of_server_is_named_as_such(receiver, status):
    receiver.status, receiver.answer = status, b"<html>"

    with pytest.raises(Error, match=f"did not answer as docflow does: {status}"):
        Client(receiver.url, "token").submit(PDF)


def test_results_that_broke_off_unnoticed_are_named_as_such(receiver, tmp_path):
    job, client = {"id": 1, "status": "done", "results": ["text.txt"]}, Client(receiver.url, "t", 0)
    half = mock.MagicMock()
    half.__enter__().iter_content.return_value = [b"PK\3\4"]

    with mock.patch.object(client, "_send", return_value=half), pytest.raises(Error, match="broke"):
        client.save(job, tmp_path)

    assert not list(tmp_path.iterdir())


def test_waiting_does_not_hammer_a_server_that_answers_at_once(receiver):
    client = Client(receiver.url, "token")
    queued = {"id": 1, "status": "queued"}

    with mock.patch.object(client, "_get", return_value=queued) as get, pytest.raises(TimeoutError):
        client.wait(1, timeout=0.1)

    assert get.call_count <= 2


def test_it_imports_nothing_but_requests():
    program = (
        "import sys, requests; before = set(sys.modules); import docflow.client; "
        "added = {name.split('.')[0] for name in set(sys.modules) - before}; "
        "print(added - sys.stdlib_module_names)"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "{'docflow'}\n"
