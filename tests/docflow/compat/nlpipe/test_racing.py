import subprocess
import sys

import pytest

from tests import texts
from tests.service import Service, eventually
from tests.texts import Queue

pytestmark = pytest.mark.recovery

# As NLPipe's worker does it. Given a number of claims, it is killed while it holds the last.
WORKER = """
import itertools, os, signal, sys, time
from http.client import HTTPConnection

address, token, fatal_claim = sys.argv[1:]

def request(method, id="", body=None):
    line = HTTPConnection(address)
    line.request(method, "/api/modules/outside/" + id, body, {"Authorization": "Token " + token})
    return line.getresponse()

for count in itertools.count(1):
    while (claim := request("GET")).status == 404:
        time.sleep(0.1)
    assert claim.status == 200
    if count == int(fatal_claim):
        os.kill(os.getpid(), signal.SIGKILL)
    assert request("PUT", claim.headers["ID"], claim.read().upper()).status == 204
    print(claim.headers["ID"], flush=True)
"""


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hasty")
    settings = texts.settings(folder) | {"DOCFLOW_TASK_TIMEOUT": 3, "DOCFLOW_WORKERS": 0}
    with Service(folder, **settings) as running:
        yield running


def test_eight_racing_workers_with_some_killed_give_every_text_one_right_result(hasty):
    queue, sent = Queue(hasty.api, "outside"), [f"text {number}" for number in range(200)]
    access = [hasty.url.removeprefix("http://"), hasty.api.credentials["token"]]
    workers = [
        subprocess.Popen([sys.executable, "-S", "-c", WORKER, *access, fatal], stdout=-1, text=True)
        for fatal in "00000123"
    ]
    try:
        ids = []
        while any(worker.poll() is None for worker in workers[5:]) or not ids:
            sent += [f"text {number}" for number in range(len(sent), len(sent) + 20)]
            ids = queue.bulk("process", sent)
            eventually(lambda ids=ids: queue.status(ids[-1]) != "PENDING")
        assert set(queue.wait(ids)) == {"DONE"}
        assert [worker.poll() for worker in workers] == [None] * 5 + [-9] * 3
    finally:
        for worker in workers:
            worker.kill()
        stored = [id for worker in workers for id in worker.communicate()[0].split()]
    assert list(queue.bulk("result", ids).values()) == [text.upper() for text in sent]
    [(claims,)] = hasty.sql("SELECT SUM(fence) FROM jobs_text")
    assert claims >= len(ids) + 3
    assert len(stored) - len(set(stored)) <= claims - len(ids) - 3  # twice only after an expiry
