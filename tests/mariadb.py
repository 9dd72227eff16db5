"""A real MariaDB server on the loopback address, which lasts as long as its block.

`python -m tests.mariadb make test` runs a command with DATABASE_URL set to such a server.
"""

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


class MariaDB:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.program = needs.program("mariadbd")
        self.driver = needs.module("MySQLdb")
        self.reservation = reserved_port()
        self.port, self.password = self.reservation.getsockname()[1], secrets.token_hex(8)
        self.url = f"mysql://docflow:{self.password}@127.0.0.1:{self.port}/docflow"
        self.options = [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=32M",
            "--skip-name-resolve",
        ]

    def __enter__(self):
        install = [needs.program("mariadb-install-db"), *self.options, "--skip-test-db"]
        subprocess.run(install, check=True, capture_output=True)
        (self.folder / "start.sql").write_text(
            "CREATE DATABASE IF NOT EXISTS docflow CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO docflow@'127.0.0.1' IDENTIFIED BY '{self.password}';\n"
        )
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        self.reservation.close()

    def start(self):
        options = [
            "--bind-address=127.0.0.1",
            f"--port={self.port}",
            "--socket=mariadb.sock",
            f"--init-file={self.folder / 'start.sql'}",
            "--max-connections=500",
        ]
        with (self.folder / "mariadb.log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, *self.options, *options], stdout=log, stderr=log
            )
        eventually(self._answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "mariadb.log").read_text()
        try:
            self.driver.connect("127.0.0.1", "docflow", self.password, port=self.port).close()
        except self.driver.OperationalError:
            return False
        return True


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server goes too
    with tempfile.TemporaryDirectory() as folder, MariaDB(folder) as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url}))
