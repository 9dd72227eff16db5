"""Starting, stopping and killing the whole service."""

import re
import shlex
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import requests

from tests import faults
from tests.printing import LETTER, typeset
from tests.service import Service, eventually, is_running

pytestmark = pytest.mark.recovery


def test_the_printed_curl_line_works_on_the_bundled_sample(service):
    words = shlex.split(re.search(r"curl .*", service.welcome)[0])
    _, _, header, _, upload, url = words
    sample = Path(upload.removeprefix("file=@")).read_bytes()

    job = requests.post(url, headers=dict([header.split(": ")]), files={"file": sample}).json()

    assert (words[1], words[3]) == ("-H", "-F")
    assert job["status"] == "done"
    assert len(service.api.result(job, "text.txt").split()) > 20


def test_work_survives_kill_9_and_a_clean_shutdown(tmp_path, gate, receiver):
    with Service(tmp_path, DOCFLOW_WORKERS=1, **faults.SETTINGS) as service:
        api = service.api
        job = api.submit(typeset(LETTER, gate.page, LETTER), callback_url=receiver.url)
        gate.wait()

        service.kill()
        service.start()
        gate.wait(2)
        processes = service.processes()
        assert service.stop() == [0]
        socket.create_server(service.reservation.getsockname()).close()  # free at once
        eventually(lambda: not any(map(is_running, processes)))
        gate.open()
        service.start()

        assert receiver.wait().json()["data"]["status"] == "done"
        assert api.result(job, "text.txt").decode().count(LETTER[0]) == 2
        reads = [one for one in api.history(job)["attempts"] if one["step"] == "read"]
        assert [(one["activity"][-1], one["number"], one["outcome"]) for one in reads] == [
            ("1", 1, "done"),
            ("2", 1, "failed"),
            ("2", 2, "interrupted"),
            ("2", 2, "done"),
            ("3", 1, "done"),
        ]
        assert service.output.count(service.password) == 1
        assert service.output.count(api.credentials["token"]) == 2  # both in the first welcome


def test_workers_can_run_apart_from_the_server(tmp_path):
    with Service(tmp_path, DOCFLOW_WORKERS=0) as service:
        job = service.api.submit(typeset(LETTER), outputs="text")
        assert service.api.get("/healthz").status_code == 503

        service.start_worker()

        assert service.api.wait(job)["status"] == "done"
        assert service.api.get("/healthz").status_code == 200

        processes = service.processes()
        for supervisor in service.supervisors:
            supervisor.kill()
        eventually(lambda: not any(map(is_running, processes)))


def test_workers_that_have_all_stalled_are_replaced(tmp_path):
    with Service(tmp_path, DOCFLOW_WORKERS=1, DOCFLOW_LEASE=1) as service:
        (stalled,) = service.workers()
        with service.writes_blocked():
            stalled.suspend()

        assert service.api.process(typeset(LETTER), outputs="text")["status"] == "done"
        assert not is_running(stalled)


def test_a_later_start_says_how_to_reset_the_login(tmp_path):
    with Service(tmp_path, DOCFLOW_WORKERS=0) as service:
        service.kill()
        service.start()
        line = re.search(r"To reset the login: (.*)", service.welcome)[1]

        subprocess.run(
            line,
            shell=True,
            env=service.environment,
            input=b"a new password\n" * 2,
            start_new_session=True,  # with no terminal, the prompt reads standard input
            capture_output=True,
            check=True,
        )

        assert service.log_in(password="a new password").get(f"{service.url}/admin/").ok


def test_servers_that_start_together_migrate_once_and_print_one_login(tmp_path):
    with closing(Service(tmp_path, DOCFLOW_WORKERS=0, DOCFLOW_BIND="127.0.0.1:0")) as service:
        servers = [service.launch_server() for _ in range(2)]

        def have_started():
            assert [server.poll() for server in servers] == [None, None], service.output
            return service.output.count("curl ") == 2

        eventually(have_started)
        assert service.output.count("Password:") == 1
        assert service.sql("SELECT COUNT(*) FROM accounts_client") == [(1,)]


def test_a_database_with_the_old_ocr_services_table_is_refused_untouched(tmp_path):
    with closing(Service(tmp_path)) as service:
        service.data.mkdir()
        service.sql("CREATE TABLE ocr_requests (id INTEGER, callback_endpoint VARCHAR(100))")
        service.sql("INSERT INTO ocr_requests VALUES (41, 'theirs')")

        done = service.command("serve")

        assert done.returncode == 1
        assert "Nothing was changed" in done.stderr
        assert "CREATE DATABASE" in done.stderr
        assert service.sql("SELECT * FROM ocr_requests") == [(41, "theirs")]
        tables = "SHOW TABLES" if service.own_database else "SELECT name FROM sqlite_master"
        assert service.sql(tables) == [("ocr_requests",)]


@pytest.mark.parametrize(
    ("command", "settings", "named"),
    [
        ("worker", {"DOCFLOW_SECRET_KEY": "another"}, "DOCFLOW_SECRET_KEY"),
        ("serve", {}, "DOCFLOW_BIND"),  # the running service has the port
        ("serve", {"DOCFLOW_WORKERS": "many"}, "DOCFLOW_WORKERS"),
        ("serve", {"DOCFLOW_OPEN_NETWORKS": "10.0.0.0/8"}, "network=client"),
    ],
)
def test_a_setting_that_cannot_work_is_named_in_one_line(service, command, settings, named):
    done = service.command(command, **settings)

    assert done.returncode == 1
    assert named in done.stderr
    assert len(done.stderr.splitlines()) == 1
