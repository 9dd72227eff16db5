"""`docflow nlpipe`, run as a user runs it."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import pytest
import requests

from docflow.nlpipe import NLPipeError, NotDone, TaskFailed, get_client
from tests import needs
from tests.analysis.nlp.test_modules import WRITTEN_FOR_NLPIPE
from tests.commands import is_gone, names_in, process, written
from tests.printing import scan
from tests.service import TIMEOUT, Service, eventually

NLPIPE = [sys.executable, "-m", "docflow", "nlpipe"]
ROOT = Path(__file__).parents[3]
UPPER, FAILING = "test_upper", "tests.docflow.nlpipe.failing.Failing"
TEST_ID = "0x54b0c58c7ce9f2a8b551351102ee0938"


def run(*words, stdin=b"", cwd=ROOT, **environment):
    command = [*NLPIPE, *map(str, words)]
    options = {"cwd": cwd, "env": os.environ | environment, "timeout": TIMEOUT}
    return subprocess.run(command, input=stdin, capture_output=True, **options)


def output(*words, **options):
    done = run(*words, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@contextmanager
def workers(*words):
    supervisor = subprocess.Popen([*NLPIPE, "worker", *map(str, words)], cwd=ROOT, process_group=0)
    try:
        yield supervisor
    finally:
        with suppress(ProcessLookupError):
            os.killpg(supervisor.pid, signal.SIGKILL)
        supervisor.wait()


def hanging_worker(place):
    eventually(place.is_symlink)
    return int(place.readlink().name)


class NLPipeServer(Service):
    def __init__(self, folder, *flags):
        super().__init__(folder, DOCFLOW_WORKERS=1, NLPIPE_HOST="127.0.0.1", NLPIPE_PORT=0)
        self.flags = list(map(str, flags))

    def _launch(self, command, **settings):
        with chdir(self.folder):
            return super()._launch("nlpipe", "server", *self.flags, **settings)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has an old directory and an NLPipe class, and leaves `spacy` to outside workers."""
    folder = tmp_path_factory.mktemp("nlpipe")
    written(folder / "old" / UPPER / "results" / "done", b"OLD\r\n")
    written(folder / "old" / UPPER / "errors" / "failed", b"too hard")
    written(folder / "old" / UPPER / "queue" / "waiting", b"left over")
    written(folder / "old" / "frog" / "results" / "done", b"kikker")
    written(folder / "lab.py", WRITTEN_FOR_NLPIPE)
    with NLPipeServer(folder, "old", "--workers", UPPER, "lab.Mirror") as running:
        heading, running.token = running.command("nlpipe", "server", "-T").stdout.splitlines()
        assert heading == "Authentication token:"
        yield running


def test_a_text_comes_back_in_upper_case_through_gunicorn(server, tmp_path):
    written(tmp_path / ".nlpipe_token", f"{server.token}\n".encode())
    client = "client", server.url, UPPER
    assert output(*client, "-t", server.token, "process", "this is a test") == f"{TEST_ID}\n"
    eventually(lambda: output(*client, "status", TEST_ID, NLPIPE_TOKEN=server.token) == "DONE\n")
    assert output(*client, "result", TEST_ID, cwd=tmp_path) == "THIS IS A TEST\n"
    refused = run(*client, "status", TEST_ID)
    assert (refused.returncode, refused.stdout) == (1, b"")
    assert b"No authentication supplied" in refused.stderr


def test_a_text_comes_back_in_upper_case_in_a_directory(tmp_path):
    client = "client", tmp_path, UPPER
    assert output(*client, "process", "this is a test") == f"{TEST_ID}\n"
    assert output(*client, "process", "-", "7", stdin="é\r\n".encode()) == "7\n"
    assert b"Workers active and waiting for input" in run("worker", tmp_path, UPPER, "-q").stderr
    assert output(*client, "status", TEST_ID) == "DONE\n"
    assert output(*client, "result", TEST_ID) == "THIS IS A TEST\n"
    assert output(*client, "bulk_result", "7") == "{'7': 'É\\r\\n'}\n"
    inline = output(*client, "process_inline", "this is a test", "--format", "json")
    assert json.loads(inline) == {"id": TEST_ID, "status": "OK", "result": "THIS IS A TEST"}
    assert output(*client, "store_error", "7", "no good") == ""
    failed = run(*client, "result", "7")
    assert (failed.returncode, failed.stderr) == (1, b"docflow: no good\n")


def test_check_says_what_is_missing(tmp_path):
    assert output("client", tmp_path, UPPER, "check") == ""
    missing = run("client", tmp_path, "spacy", "check", DOCFLOW_SPACY_MODELS=str(tmp_path))
    assert missing.returncode == 1
    assert b"is not installed" in missing.stderr


def test_the_client_and_the_worker_import_no_django(server):
    for words in (("client", server.url, UPPER, "check"), ("worker", server.url, UPPER, "-q")):
        done = run(*words, PYTHONPROFILEIMPORTTIME="1", NLPIPE_TOKEN=server.token)
        assert done.returncode == 0
        assert b"docflow.nlpipe.http" in done.stderr
        assert not re.search(rb"\| +(django|numpy|spacy)\b", done.stderr)


def test_the_server_adopts_a_directory_and_works_its_queue(server):
    client, directory = (
        get_client(server.url, server.api.credentials["token"]),
        server.folder / "old",
    )
    assert client.result(UPPER, "done") == "OLD\r\n"
    with pytest.raises(TaskFailed, match="too hard"):
        client.result(UPPER, "failed")
    assert get_client(directory).process_inline(UPPER, "new", id="new") == "NEW"
    eventually(lambda: set(client.bulk_status(UPPER, ["waiting", "new"]).values()) == {"DONE"})
    assert client.result(UPPER, "waiting") == "LEFT OVER"
    assert "Passing over frog" in server.output


def test_a_netrc_file_does_not_replace_the_token(server, tmp_path, monkeypatch):
    written(tmp_path / "netrc", b"machine 127.0.0.1 login someone password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert get_client(server.url, server.token).status(UPPER, "done") == "DONE"


def test_a_class_written_for_nlpipe_is_served_with_its_formats(server):
    client = get_client(server.url, server.token)
    client.process("mirror", "abc", 7)
    eventually(lambda: client.status("mirror", 7) == "DONE")
    assert client.result("mirror", 7, "csv") == "id,text\r\n7,cba\r\n"


def test_the_python_client_takes_any_legal_id_and_names_each_refusal(server):
    client, ids = get_client(server.url, server.token), ["é ?#%41", "7"]
    assert client.bulk_process("spacy", ["a", "b"], [ids[0], 7]) == ids
    with pytest.raises(NotDone, match="Status of 7 is PENDING"):
        client.result("spacy", 7)
    assert client.get_tasks("spacy", 5) == [(ids[0], "a"), ("7", "b")]
    client.release("spacy", {"7": "b"})
    client.store_result("spacy", ids[0], "ü\r\n")
    assert client.bulk_status("spacy", ids) == {ids[0]: "DONE", "7": "PENDING"}
    assert client.bulk_result("spacy", ids[:1]) == {ids[0]: "ü\r\n"}
    assert client.bulk_process("spacy", []) == []
    with pytest.raises(NLPipeError, match="Unknown module: nope"):
        client.get_task("nope")
    with pytest.raises(NLPipeError, match=r"answered 404: Not Found$"):
        get_client(f"{server.url}/elsewhere").status("spacy", 7)


def test_an_open_server_without_workers_leaves_texts_to_outside_ones(tmp_path):
    with NLPipeServer(tmp_path, "-A") as server:
        assert requests.get(f"{server.url}/checktoken").text == "Authentication disabled\n"
        assert requests.post(f"{server.url}/ocr-service/ocr/request").status_code == 401
        client = get_client(server.url)
        good, bad = client.bulk_process(UPPER, ["fine", "fail"])
        assert b"cannot parse this" in run("worker", server.url, FAILING, "--quit").stderr
        assert client.result(UPPER, good) == "FINE"
        assert client.status(UPPER, bad) == "ERROR"
    gone = run("worker", server.url, UPPER, "--quit")
    assert gone.returncode == 1
    assert b"Cannot reach" in gone.stderr


@pytest.mark.recovery
def test_eight_racing_workers_give_each_text_one_right_result_though_some_are_killed(tmp_path):
    directory, places = tmp_path / "texts", [tmp_path / f"hang{number}" for number in range(4)]
    texts = [f"text {number}" for number in range(400)]
    texts[50::100] = [f"hang {place}" for place in places]
    client = get_client(directory)
    ids = client.bulk_process(UPPER, texts)
    with workers(directory, FAILING, "--processes", 8, "--quit") as supervisor:
        alive = set(places)
        while alive:
            place = eventually(lambda: next(filter(Path.is_symlink, alive), None))
            os.kill(hanging_worker(place), signal.SIGKILL)
            alive.remove(place)
        assert supervisor.wait(TIMEOUT) == 0
    assert list(client.bulk_result(UPPER, ids).values()) == [text.upper() for text in texts]
    files = [path for path in directory.glob("*/*/*") if path.parent.name != ".docflow"]
    assert sorted(files) == sorted(directory / UPPER / "results" / id for id in ids)


@pytest.mark.recovery
def test_a_text_that_kills_its_workers_fails_alone(tmp_path):
    client = get_client(tmp_path)
    ids = client.bulk_process(UPPER, ["a", "b", "crash", "c", "d"])
    assert run("worker", tmp_path, FAILING, "--quit").returncode == 0
    assert list(client.bulk_status(UPPER, ids).values()) == [
        "DONE",
        "DONE",
        "ERROR",
        "DONE",
        "DONE",
    ]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_command_and_give_their_texts_back(tmp_path, number):
    client = get_client(tmp_path)
    id = client.process(UPPER, f"hang {tmp_path / 'hang'}")
    with workers(tmp_path, FAILING) as supervisor:
        worker = hanging_worker(tmp_path / "hang")
        supervisor.send_signal(number)
        eventually(lambda: is_gone(worker))
    assert client.status(UPPER, id) == "PENDING"


def test_a_lost_back_end_leaves_the_text_waiting(tmp_path):
    id = get_client(tmp_path).process(UPPER, "lose")
    done = run("worker", tmp_path, FAILING, "--quit")
    assert (done.returncode, get_client(tmp_path).status(UPPER, id)) == (1, "PENDING")
    assert b"the parser is gone" in done.stderr


def test_a_scan_is_annotated_by_the_service(server):
    needs.spacy_model()
    lines = ["After a long journey the minister arrived in Amster-", "dam by the evening train."]
    job = server.api.process(scan(lines, size=(420, 140)), modules="spacy", outputs="text")
    entities = json.loads(server.api.result(job, "entities.json"))["entities"]
    assert ("Amsterdam", [1]) in [(entity["text"], entity["pages"]) for entity in entities]


def test_process_annotates_and_refuses_a_module_that_cannot_run(tmp_path):
    arguments = ROOT / "docflow" / "sample.pdf", "--out", tmp_path, "--outputs", "text", "--modules"
    assert process(*arguments, UPPER).returncode == 0
    assert "annotations-test_upper.txt" in names_in(tmp_path / "sample")
    refused = process(*arguments, "frog", DOCFLOW_MODULES="frog")
    assert (refused.returncode, "frog cannot run" in refused.stderr) == (2, True)
