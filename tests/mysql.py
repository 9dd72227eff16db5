"""A real server of Oracle's MySQL.

`python -m tests.mysql make test` runs a command with DATABASE_URL set to such a server.
"""

import os
import subprocess
import sys
from pathlib import Path

from tests import needs
from tests.database_server import DatabaseServer


class MySQL(DatabaseServer):
    WITHOUT_TLS = "--tls-version="

    def __init__(self, folder, *options):
        self.program = _program()
        super().__init__(folder, "--innodb-redo-log-capacity=32M", "--mysqlx=OFF", *options)

    def install(self):
        command = [self.program, *self.options, "--initialize-insecure"]
        subprocess.run(command, check=True, capture_output=True)


def _program():
    """The first mysqld on PATH that is not MariaDB's link of that name."""
    programs = (Path(folder, "mysqld").resolve() for folder in os.get_exec_path())
    found = (program for program in programs if program.is_file() and program.name == "mysqld")
    return next(found, None) or needs.missing("Oracle's mysqld")


if __name__ == "__main__":
    MySQL.run_command(sys.argv[1:])
