"""Connecting to a real server: Oracle's MySQL under `python -m tests.mysql`, and else MariaDB."""

import os
import re
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from django.db import OperationalError, transaction
from django.db.utils import ConnectionHandler

from docflow.core import environment
from docflow.core.database import OUTAGES
from docflow.server import database_locks
from tests import needs
from tests.mariadb import MariaDB
from tests.mysql import MySQL
from tests.service import Service, eventually

pytestmark = pytest.mark.recovery

MANUAL = Path(__file__).parents[3] / "docs" / "scaling.md"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """A folder with two self-signed certificates. Neither names the loopback address."""
    folder = tmp_path_factory.mktemp("certificates")
    for name in ("server", "other"):
        make = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
        make += f" -subj /CN={name}.example -keyout {name}.key -out {name}.pem"
        command = [needs.program("openssl"), *make.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory, certificates):
    kind = MySQL if os.environ.get("TEST_DATABASE") == "mysql" else MariaDB
    tls = f"--ssl-cert={certificates}/server.pem", f"--ssl-key={certificates}/server.key"
    with kind(tmp_path_factory.mktemp("server"), *tls) as running:
        yield running


@pytest.fixture
def connect(server, certificates, monkeypatch, django_db_blocker):
    """Makes a connection as docflow would, given the options of DATABASE_URL."""
    made = []

    def connect(options=""):
        monkeypatch.chdir(certificates)
        monkeypatch.setenv("DATABASE_URL", f"{server.url}?{options}")
        config = environment.database("DATABASE_URL", Path())
        made.append(ConnectionHandler({"default": config})["default"])
        return made[-1]

    with django_db_blocker.unblock():
        yield connect
        for connection in made:
            connection.close()


def ask(connection, statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


def is_encrypted(connection):
    return ask(connection, "SHOW SESSION STATUS LIKE 'Ssl_cipher'")[0][1] != ""


def test_the_manuals_statements_make_a_database_that_docflow_can_use(server, tmp_path):
    manual = MANUAL.read_text()
    statements = re.search(r"(?s)```sql\n(.*?)```", manual)[1].splitlines()
    url = re.search(r"DATABASE_URL=(mysql://\S+)", manual)[1]
    url = url.replace("db.example.com", f"127.0.0.1:{server.port}")
    with closing(server.connect()) as administrator:
        run = administrator.cursor().execute
        run("DROP DATABASE docflow")
        run("RENAME USER docflow@'127.0.0.1' TO aside@'127.0.0.1'")  # it would hide the manual's
        try:
            for statement in statements:
                run(statement)
            with closing(Service(tmp_path, DATABASE_URL=url)) as service:
                service.add_client("billing")
                assert service.sql("SELECT CURRENT_USER(), name FROM accounts_client") == [
                    ("docflow@%", "billing")
                ]
        finally:
            run("RENAME USER aside@'127.0.0.1' TO docflow@'127.0.0.1'")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", True),
        ("ssl-mode=DISABLED", False),
        ("ssl-mode=preferred", True),
        ("ssl-mode=REQUIRED", True),
        ("ssl_mode=REQUIRED", True),
        ("ssl-ca=server.pem", True),
        ("ssl-mode=VERIFY_CA&ssl-ca=server.pem", True),
    ],
)
def test_tls_is_used_when_the_server_offers_it(connect, options, expected):
    assert is_encrypted(connect(options)) is expected


@pytest.mark.parametrize(
    "options", ["ssl-ca=other.pem", "ssl-mode=VERIFY_IDENTITY&ssl-ca=server.pem"]
)
def test_a_certificate_of_another_authority_or_host_is_refused(connect, options):
    with pytest.raises(OperationalError, match="TLS/SSL error"):
        connect(options).ensure_connection()


def test_a_connection_may_rest_between_transactions_but_not_in_one(connect, monkeypatch):
    monkeypatch.setattr(database_locks, "idle_transaction_seconds", lambda: 1)
    resting, frozen, waiting = connect(), connect(), connect()
    ask(waiting, "CREATE TABLE held (id INT PRIMARY KEY) SELECT 1 AS id")

    def atomic(connection):
        connection.ensure_connection()
        database_locks._limit_idle_transactions(connection)
        monkeypatch.setattr(transaction, "get_connection", lambda _: connection)
        return transaction.atomic()

    with atomic(resting):
        ask(resting, "SELECT id FROM held FOR UPDATE")
    with pytest.raises(OUTAGES), atomic(frozen):
        ask(frozen, "UPDATE held SET id = 2")
        eventually(lambda: ask(waiting, "SELECT id FROM held FOR UPDATE SKIP LOCKED"), seconds=20)

    assert ask(resting, "SELECT id FROM held") == ((1,),)


def test_timeouts_hold_over_tls_when_the_server_freezes(server, connect):
    established, new = connect("read-timeout=1"), connect("connect-timeout=1")
    assert is_encrypted(established)
    server.process.send_signal(signal.SIGSTOP)
    try:
        for connection in (established, new):
            with pytest.raises(OperationalError):
                ask(connection, "SELECT SLEEP(5)")
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_a_server_without_tls_is_refused_only_if_tls_is_required(server, connect):
    server.kill()
    server.options.append(server.WITHOUT_TLS)  # for good, so this test comes last
    server.start()

    assert not is_encrypted(connect())
    for options in ("ssl-mode=REQUIRED", "ssl-ca=server.pem", "ssl-mode=VERIFY_IDENTITY"):
        connection = connect(options)
        for _ in range(2):  # a second try must not find the refused connection open
            with pytest.raises(OperationalError, match="TLS"):
                ask(connection, "SELECT 1")
