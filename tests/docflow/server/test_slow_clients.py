"""Slow callers, against a real gunicorn that has few threads."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection

import pytest

from tests.service import TIMEOUT

THREADS = 3
SIZE = 32 * 2**20  # more than the kernel buffers
APPLICATION = f"""
import os
from django.conf import settings
settings.configure(DATABASES=dict(default=dict(ENGINE="django.db.backends.sqlite3", NAME="db")))
from django.db import connection
from docflow.server import slow_clients
slow_clients.TIMEOUT_SECONDS = slow_clients.LINGER_SECONDS = float(os.environ["TIMEOUT"])
slow_clients.SLOW_AFTER_SECONDS = 0.2

def application(environ, start_response):
    connection.ensure_connection()
    size = len(environ["wsgi.input"].read())
    start_response("200 OK", [])
    if environ["PATH_INFO"] == "/file":
        return environ["wsgi.file_wrapper"](open("file", "rb"))
    if environ["PATH_INFO"] == "/bytes":
        return [bytes({SIZE})]
    return [b"%d bytes, connected: %d" % (size, connection.connection is not None)]
"""
UPLOAD = b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9999\r\n\r\nx"
STALLS = {
    "silence": b"",
    "half a header": b"GET / HTTP/1.1\r\nHo",
    "half an upload": UPLOAD,
    "an unread file": b"GET /file HTTP/1.1\r\nHost: a\r\n\r\n",
    "an unread reply": b"GET /bytes HTTP/1.1\r\nHost: a\r\n\r\n",
    "no goodbye": b"GET / HTTP/1.0\r\n\r\n",
}


@contextmanager
def gunicorn(folder, timeout):
    (folder / "echo.py").write_text(APPLICATION)
    with (folder / "file").open("wb") as file:
        file.truncate(SIZE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        words = f"-m gunicorn echo --bind fd://{listener.fileno()} --threads {THREADS} "
        words += "--worker-class docflow.server.slow_clients.PacedWorker --no-control-socket "
        words += f"--graceful-timeout 1 --env TIMEOUT={timeout}"
        command = [sys.executable, *words.split()]
        with subprocess.Popen(command, cwd=folder, pass_fds=[listener.fileno()]) as server:
            try:
                yield listener.getsockname()
            finally:
                server.terminate()


@pytest.fixture(scope="module")
def patient(tmp_path_factory):
    with gunicorn(tmp_path_factory.mktemp("patient"), 10 * TIMEOUT) as address:
        yield address


def ask(address, path="/", body=None):
    connection = HTTPConnection(*address, timeout=TIMEOUT)
    connection.request("POST", path, body)
    return connection.getresponse().read()


@pytest.mark.parametrize("stall", STALLS)
def test_more_stalled_callers_than_threads_do_not_keep_another_out(patient, stall):
    with ExitStack() as stalled:
        for _ in range(THREADS + 1):
            stalled.enter_context(socket.create_connection(patient)).sendall(STALLS[stall])

        assert ask(patient, body=b"12345").startswith(b"5 bytes")


@pytest.mark.parametrize("path", ["/file", "/bytes"])
def test_a_large_download_arrives_whole(patient, path):
    assert len(ask(patient, path)) == SIZE


def test_a_slow_upload_arrives_whole_and_holds_no_database_connection(patient):
    def slowly():
        for _ in range(8):
            yield bytes(1000)
            time.sleep(0.1)

    assert ask(patient) == b"0 bytes, connected: 1"
    assert ask(patient, body=slowly()) == b"8000 bytes, connected: 0"


def test_a_trickle_is_cut_off_though_threads_are_free(tmp_path):
    with gunicorn(tmp_path, 0.3) as address, socket.create_connection(address) as trickle:
        sent = 0
        with suppress(ConnectionError):
            trickle.sendall(UPLOAD)
            while sent < 1000:
                sent += trickle.send(b"x")
                time.sleep(0.05)

    assert sent < 1000
