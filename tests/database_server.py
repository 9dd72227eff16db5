"""What the real MariaDB and MySQL servers of the tests have in common."""

import getpass
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import needs
from tests.service import eventually, reserved_port


class DatabaseServer:
    """A server on the loopback address, which lasts as long as its block.

    Subclasses set `program` and the option WITHOUT_TLS, and make the data folder in `install`.
    """

    def __init__(self, folder, *options):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.driver = needs.module("MySQLdb")
        self.reservation = reserved_port()
        self.port, self.password = self.reservation.getsockname()[1], secrets.token_hex(8)
        self.url = f"mysql://docflow:{self.password}@127.0.0.1:{self.port}/docflow"
        self.options = [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--user={getpass.getuser()}",
            "--skip-name-resolve",
            *options,
        ]

    def __enter__(self):
        self.install()
        (self.folder / "start.sql").write_text(
            "CREATE DATABASE IF NOT EXISTS docflow CHARACTER SET utf8mb4;\n"
            f"CREATE USER IF NOT EXISTS docflow@'127.0.0.1' IDENTIFIED BY '{self.password}';\n"
            "GRANT ALL ON *.* TO docflow@'127.0.0.1' WITH GRANT OPTION;\n"
        )
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        self.reservation.close()

    def install(self):
        raise NotImplementedError

    def start(self):
        options = [
            "--bind-address=127.0.0.1",
            f"--port={self.port}",
            "--socket=server.sock",
            f"--init-file={self.folder / 'start.sql'}",
            "--max-connections=500",
        ]
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, *self.options, *options], stdout=log, stderr=log
            )
        eventually(self._answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        """A connection with every privilege."""
        return self.driver.connect("127.0.0.1", "docflow", self.password, port=self.port)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "server.log").read_text()
        try:
            self.connect().close()
        except self.driver.OperationalError:
            return False
        return True

    @classmethod
    def run_command(cls, command):
        """Run a command with DATABASE_URL set to a new server, and exit with its status."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server goes too
        with tempfile.TemporaryDirectory() as folder, cls(folder) as server:
            settings = {"DATABASE_URL": server.url, "TEST_DATABASE": cls.__name__.lower()}
            sys.exit(subprocess.call(command, env=os.environ | settings))
