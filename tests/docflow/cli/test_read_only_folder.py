import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests import needs
from tests.service import TIMEOUT, Service


@pytest.mark.parametrize(
    ("command", "name"), [("serve", ""), ("worker", ""), ("serve", "docflow.sqlite3")]
)
def test_a_read_only_data_folder_is_named_in_one_line(tmp_path, command, name):
    # Root ignores a file's mode, unless it gives that ability up.
    as_user = [] if os.geteuid() else [needs.program("setpriv"), "--bounding-set=-dac_override"]
    with closing(Service(tmp_path, DATABASE_URL="")) as service:

        def run(*words):
            line = [*as_user, sys.executable, *words]
            options = {"capture_output": True, "text": True, "timeout": TIMEOUT}
            return subprocess.run(line, env=service.environment, **options)

        run("-c", "import docflow.settings").check_returncode()  # which fills the folder
        path = service.data / name
        path.chmod(0o500)
        done = run("-m", "docflow", command)
        path.chmod(0o700)

    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"docflow: cannot write to {path}. ")
    assert "DOCFLOW_DATA_DIR" in line
