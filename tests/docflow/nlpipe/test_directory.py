import time

import pytest

from analysis import nlp
from docflow.nlpipe import NotDone, TaskFailed, claims, get_client
from tests.commands import names_in, written

UPPER = "test_upper"


@pytest.fixture
def client(tmp_path):
    return get_client(tmp_path)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / UPPER


@pytest.fixture
def lease_has_passed(monkeypatch):
    monkeypatch.setattr(claims.limits, "task_timeout", lambda: -1)


def test_a_text_passes_through_nlpipes_folders_with_its_bytes_unchanged(client, folder):
    id = client.process(UPPER, "é\r\n")
    assert (folder / "queue" / id).read_bytes() == "é\r\n".encode()
    assert client.get_task(UPPER) == (id, "é\r\n")
    assert (client.status(UPPER, id), names_in(folder / "inprogress")) == ("STARTED", [id])
    client.store_result(UPPER, id, "É\r\n")
    assert [path.parent.name for path in folder.glob(f"*/{id}")] == ["results"]
    assert client.result(UPPER, id) == "É\r\n"
    assert client.get_task(UPPER) == (None, None)


def test_texts_are_claimed_in_the_order_of_their_arrival(client):
    ids = client.bulk_process(UPPER, map(str, range(50)))
    assert [id for id, _ in client.get_tasks(UPPER, 99)] == ids


def test_a_known_id_changes_nothing_until_it_is_reset(client):
    assert client.bulk_process(UPPER, ["first", "second"], [7, 7]) == ["7", "7"]
    assert client.get_task(UPPER) == ("7", "first")
    client.process(UPPER, "first", 7, reset_pending=True)
    assert client.get_task(UPPER) == ("7", "first")
    client.store_error(UPPER, 7, "too hard")
    client.process(UPPER, "third", 7)
    with pytest.raises(TaskFailed, match="too hard"):
        client.process_inline(UPPER, "third", id=7)
    client.process(UPPER, "third", 7, reset_error=True)
    assert client.bulk_status(UPPER, [7, 8]) == {"7": "PENDING", "8": "UNKNOWN"}
    assert client.get_task(UPPER) == ("7", "third")


def test_nothing_is_stored_or_fetched_for_a_text_never_claimed(client):
    client.process(UPPER, "text", "a")
    with pytest.raises(NotDone, match="Status of a is PENDING"):
        client.store_result(UPPER, "a", "TEXT")
    with pytest.raises(NotDone, match="Status of b is UNKNOWN"):
        client.bulk_result(UPPER, ["b"])


@pytest.mark.parametrize(("module", "id"), [(UPPER, "../escape"), ("../escape", "a")])
def test_no_name_leads_out_of_the_directory(client, tmp_path, module, id):
    with pytest.raises((nlp.IllegalId, nlp.UnknownModule)):
        client.bulk_process(module, ["fine", "text"], ["fine", id])
    assert names_in(tmp_path) == []


def test_what_other_programs_left_is_understood(client, folder):
    written(folder / "in_process" / "old", b"text")
    written(folder / "queue" / "latin", b"caf\xe9")
    written(folder / "queue" / ".hidden", b"no task")
    written(folder / "queue" / "notes.txt", b"a task")
    assert client.get_tasks(UPPER, 9) == [("notes.txt", "a task")]
    assert client.status(UPPER, "old") == "STARTED"
    client.store_result(UPPER, "old", "TEXT")
    assert client.status(UPPER, "old") == "DONE"
    with pytest.raises(TaskFailed, match="UTF-8"):
        client.result(UPPER, "latin")


def test_a_silent_claim_runs_out_and_in_the_end_fails(client, lease_has_passed):
    client.process(UPPER, "text", "a")
    assert [client.get_task(UPPER)[0] for _ in range(4)] == ["a", "a", "a", None]
    with pytest.raises(TaskFailed, match="3 attempts"):
        client.result(UPPER, "a")


def test_a_living_worker_keeps_its_text_however_long_it_takes(client, tmp_path, lease_has_passed):
    client.process(UPPER, "text", "a")
    with client.working(UPPER):
        client.get_task(UPPER)
        assert get_client(tmp_path).get_task(UPPER) == (None, None)
    assert client.status(UPPER, "a") == "PENDING"
    client.store_result(UPPER, "a", "LATE")
    assert client.result(UPPER, "a") == "LATE"


def test_a_text_still_being_written_is_read_whole(client, folder, monkeypatch):
    with written(folder / "queue" / "a", b"").open("wb", buffering=0) as file:
        monkeypatch.setattr(time, "sleep", lambda seconds: file.write(b"text"))
        assert client.get_task(UPPER) == ("a", "text")
