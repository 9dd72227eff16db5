"""Run the real service for a test or a benchmark: gunicorn, workers, engines and deliveries.

    with Service(folder, DOCFLOW_WORKERS=1) as service, Receiver() as receiver:
        job = service.api.process(pdf, callback_url=receiver.url)

Given a mysql:// address, as `server` or in DATABASE_URL, each service makes a database of its
own there, and later drops it.
"""

import email.policy
import json
import os
import re
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import psutil
import requests

TIMEOUT = 90  # seconds: generous, since only a failing test waits this long
OWN_SETTING = re.compile(r"DOCFLOW_.*|DJANGO_.*|DATABASE_URL|.*_PROXY", re.IGNORECASE)
INHERITED_SETTINGS = ("DOCFLOW_TESSDATA", "DOCFLOW_SPACY_MODELS")
SQLITE_FILE = "docflow.sqlite3"
# A port that is ours and refuses every connection, in place of the machine's CoreNLP server.
DEAF = socket.socket()
DEAF.bind(("127.0.0.1", 0))


def eventually(condition, seconds=TIMEOUT):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} seconds"
        time.sleep(0.03)
    return value


def is_running(process):
    """A process shows as a zombie once its first thread ends, while others still hold its files."""
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def reserved_port():
    """A socket that leaves its port to a server, but keeps the kernel from handing it out."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation


class Api(requests.Session):
    """A client of the service. Addresses are relative to /api/v1/."""

    def __init__(self, service, credentials):
        super().__init__()
        self.service, self.credentials = service, credentials
        self.trust_env = False
        # No connection is kept, so none goes stale when the service restarts.
        self.headers.update(Authorization=f"Bearer {credentials['token']}", Connection="close")

    def request(self, method, url, **options):
        address = urljoin(f"{self.service.url}/api/v1/", url)
        return super().request(method, address, **{"timeout": TIMEOUT} | options)

    def upload(self, data, name="document.pdf", headers=None, **fields):
        return self.post("jobs/", files={"file": (name, data)}, data=fields, headers=headers)

    def submit(self, data, **fields):
        response = self.upload(data, **fields)
        assert response.status_code == 202, response.text
        return response.json()

    def process(self, data, **fields):
        return self.wait(self.submit(data, **fields))

    def job(self, job, wait=0):
        response = self.get(f"jobs/{job['id']}/", params={"wait": wait})
        assert response.status_code == 200, response.text
        return response.json()

    def wait(self, job):
        """The job, once it has ended or is stopped."""
        deadline = time.monotonic() + TIMEOUT
        while (job := self.job(job, wait=10))["status"] in ("queued", "running"):
            assert time.monotonic() < deadline, (job, self.service.output)
        return job

    def act(self, job, action, **fields):
        response = self.post(f"jobs/{job['id']}/{action}/", json=fields)
        assert response.ok, response.text
        return response.json()

    def result(self, job, name):
        response = self.get(f"jobs/{job['id']}/results/{name}")
        assert response.ok, (response.text, self.job(job))
        return response.content

    def history(self, job):
        return self.get(f"jobs/{job['id']}/history/").json()


class Service:
    """`docflow serve` on a free port. Keyword arguments are its environment."""

    def __init__(self, folder, server="", **settings):
        self.folder = Path(folder)
        self.data = self.folder / "data"
        self.log = self.folder / "service.log"
        self.reservation = reserved_port()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if name in INHERITED_SETTINGS or not OWN_SETTING.fullmatch(name)
        }
        self.configure(
            DOCFLOW_DATA_DIR=self.data,
            DOCFLOW_BIND=f"127.0.0.1:{self.reservation.getsockname()[1]}",
            DOCFLOW_WORKERS=2,
            DOCFLOW_CALLBACK_ALLOW="127.0.0.1",
            CORENLP_HOST=f"http://127.0.0.1:{DEAF.getsockname()[1]}",
        )
        self.configure(**settings)
        self.supervisors = []
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log.touch()
        self.own_database = None
        server = server or os.environ.get("DATABASE_URL", "")
        if "DATABASE_URL" not in settings and server.startswith("mysql:"):
            self._create_database(server)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def configure(self, **settings):
        """Settings for whatever is started from now on."""
        self.environment |= {name: str(value) for name, value in settings.items()}

    def start(self):
        """Start, or start again on the same port, and return when every worker is warm."""
        earlier = len(self.output)
        if not (self.data.exists() or self.environment.get("DATABASE_URL")):
            self.data.mkdir(mode=0o700)
            (self.data / SQLITE_FILE).write_bytes(_empty_database())
        supervisor = self.launch_server()

        def welcome():
            assert supervisor.poll() is None, self.output
            return re.search(r"(?s)docflow is at (\S+)/ .*curl.*\n", self.output[earlier:])

        self.welcome, self.url = eventually(welcome).group(0, 1)
        self.configure(DOCFLOW_BIND=urlsplit(self.url).netloc)
        if token := re.search(r"API token: +(\S+)", self.welcome):
            self.api = Api(self, {"token": token[1]})
            self.password = re.search(r"Password: +(\S+)", self.welcome)[1]
        self._wait_for_workers(supervisor, int(self.environment["DOCFLOW_WORKERS"]))
        self.api.get("/healthz")
        return self

    def launch_server(self):
        """`docflow serve`, without waiting for it. Returns its process."""
        return self._launch("serve")

    def start_worker(self, **settings):
        """`docflow worker` with one worker, for the same database. Returns its process."""
        supervisor = self._launch("worker", **{"DOCFLOW_WORKERS": 1} | settings)
        self._wait_for_workers(supervisor, int(settings.get("DOCFLOW_WORKERS", 1)))
        return supervisor

    def stop(self):
        """Shut down cleanly, as Ctrl-C does. Returns the exit statuses."""
        for supervisor in self.supervisors:
            supervisor.terminate()
        statuses = [supervisor.wait(TIMEOUT) for supervisor in self.supervisors]
        self.supervisors = []
        return statuses

    def kill(self):
        """kill -9 every process at once."""
        processes = set()
        # All are frozen first, so that none sees another die. One may fork until it is frozen.
        while fresh := set(self.processes()) - processes:
            send_signal(fresh, signal.SIGSTOP)
            eventually(lambda: all(map(_cannot_fork, fresh)))
            processes |= fresh
        send_signal(processes, signal.SIGKILL)
        for supervisor in self.supervisors:
            supervisor.wait()
        self.supervisors = []
        eventually(lambda: not any(map(is_running, processes)))

    def close(self):
        self.kill()
        self.reservation.close()
        if self.own_database:
            self.sql(f"DROP DATABASE {self.own_database}")

    def processes(self):
        return [process for supervisor in self.supervisors for process in _family(supervisor)]

    def workers(self):
        """The worker processes that are warm."""
        pids = {pid for (pid,) in self.sql("SELECT pid FROM workers_worker")}
        return [process for process in self.processes() if process.pid in pids]

    def engines(self):
        return [engine for worker in self.workers() for engine in worker.children()]

    def command(self, *words, **settings):
        """Run another `docflow` command with this service's settings."""
        return subprocess.run(
            [sys.executable, "-m", "docflow", *words],
            env=self._environment(settings),
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def add_client(self, name, *options):
        done = self.command("client", "add", name, *options)
        assert done.returncode == 0, done.stderr
        return Api(self, json.loads(done.stdout))

    def log_in(self, username="admin", password=None):
        """A browser's session with the admin. POSTs carry their CSRF token."""
        session = requests.Session()
        session.trust_env = False
        session.headers["Connection"] = "close"
        login = f"{self.url}/admin/login/"
        session.get(login)
        session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
        session.post(login, {"username": username, "password": password or self.password})
        assert "sessionid" in session.cookies
        session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
        return session

    def sql(self, statement):
        """Run a statement as an operator would, and return its rows."""
        with closing(self._connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            rows = list(cursor.fetchall())
            connection.commit()
            return rows

    @contextmanager
    def writes_blocked(self):
        """Meanwhile no process of the service is in the middle of a write to SQLite."""
        with closing(self._connect()) as connection:
            if isinstance(connection, sqlite3.Connection):
                connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def jobs_locked(self):
        """Meanwhile the database server leaves every statement about jobs unanswered."""
        with closing(self._connect()) as connection:
            connection.cursor().execute("LOCK TABLES ocr_requests WRITE")
            yield

    def _connect(self):
        url = urlsplit(self.environment.get("DATABASE_URL", ""))
        if url.scheme != "mysql":
            return sqlite3.connect(self.data / SQLITE_FILE, timeout=TIMEOUT)
        import MySQLdb

        return MySQLdb.connect(
            host=url.hostname,
            port=url.port or 3306,
            user=unquote(url.username or ""),
            password=unquote(url.password or ""),
            database=url.path.lstrip("/"),
        )

    def _create_database(self, server_url):
        server, name = urlsplit(server_url), f"docflow_test_{secrets.token_hex(6)}"
        self.configure(DATABASE_URL=server._replace(path="/").geturl())
        self.sql(f"CREATE DATABASE {name}")
        self.configure(DATABASE_URL=server._replace(path=f"/{name}").geturl())
        self.own_database = name

    def _environment(self, settings):
        return self.environment | {name: str(value) for name, value in settings.items()}

    def _launch(self, *words, **settings):
        with self.log.open("ab") as log:
            supervisor = subprocess.Popen(
                [sys.executable, "-m", "docflow", *words],
                env=self._environment(settings),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.supervisors.append(supervisor)
        return supervisor

    def _wait_for_workers(self, supervisor, count):
        def are_warm():
            assert supervisor.poll() is None, self.output
            time.sleep(0.1)
            return len(set(self.workers()) & set(_family(supervisor))) >= count

        eventually(are_warm)


@cache
def _empty_database():
    """A migrated SQLite file, since migrating is most of the time that a service takes to start."""
    migrate = "from docflow.cli.service import *; start_django(); schema.migrate()"
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Service(folder, DATABASE_URL="")) as empty,
    ):
        subprocess.run([sys.executable, "-c", migrate], env=empty.environment, check=True)
        empty.sql("PRAGMA wal_checkpoint")
        return (empty.data / SQLITE_FILE).read_bytes()


def send_signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _cannot_fork(process):
    """Stopped, dead, or held in the kernel by a child of vfork that is itself stopped."""
    try:
        return process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_SLEEPING)
    except psutil.NoSuchProcess:
        return True


def _family(supervisor):
    if supervisor.poll() is not None:
        return []
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(supervisor.pid)
        return [parent, *parent.children(recursive=True)]
    return []


@dataclass
class Callback:
    method: str
    path: str
    headers: Message
    body: bytes
    status: int  # what it was answered

    def json(self):
        return json.loads(self.body)

    @property
    def parts(self):
        """The parts of a multipart body by name, in order."""
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        message = email.message_from_bytes(head + self.body, policy=email.policy.HTTP)
        return {
            part.get_param("name", header="Content-Disposition"): part
            for part in message.iter_parts()
        }

    @property
    def form(self):
        """Text parts as text, and files as bytes."""
        return {name: part.get_content() for name, part in self.parts.items()}


class Receiver:
    """A callback receiver on loopback. Set `status` and `answer`; clear `awake` to make it hang."""

    def __init__(self, status=200, tls=None):
        self.status, self.answer, self.headers = status, b"", {}
        self.calls = []
        self.awake = threading.Event()
        self.awake.set()
        self._tls, self._reservation = tls, reserved_port()
        port = self._reservation.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{port}/callback"

    def __enter__(self):
        self.come_up()
        return self

    def __exit__(self, *_):
        self.awake.set()
        self.go_down()
        self._reservation.close()

    def come_up(self):
        self._server = ThreadingHTTPServer(self._reservation.getsockname(), _ReceiverHandler)
        self._server.receiver = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def go_down(self):
        self._server.shutdown()
        self._server.server_close()

    def wait(self, count=1):
        """The `count`th call, once it has come."""
        eventually(lambda: len(self.calls) >= count)
        return self.calls[count - 1]


class _ReceiverHandler(BaseHTTPRequestHandler):
    def answer(self):
        receiver = self.server.receiver
        status = receiver.status
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if len(body) < int(self.headers["Content-Length"]):  # its sender was killed
            return
        receiver.calls.append(Callback(self.command, self.path, self.headers, body, status))
        receiver.awake.wait()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(receiver.answer), **receiver.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(receiver.answer)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def log_message(self, *_):
        pass
