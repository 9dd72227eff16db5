"""A real MariaDB server.

`python -m tests.mariadb make test` runs a command with DATABASE_URL set to such a server.
"""

import subprocess
import sys

from tests import needs
from tests.database_server import DatabaseServer


class MariaDB(DatabaseServer):
    WITHOUT_TLS = "--skip-ssl"

    def __init__(self, folder, *options):
        self.program = needs.program("mariadbd")
        super().__init__(folder, "--innodb-log-file-size=32M", *options)

    def install(self):
        command = [needs.program("mariadb-install-db"), *self.options, "--skip-test-db"]
        subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    MariaDB.run_command(sys.argv[1:])
