"""Run `docflow process` as a user does."""

import os
import subprocess
import sys

PROCESS = [sys.executable, "-m", "docflow", "process"]


def process(*arguments, **environment):
    return subprocess.run(
        [*PROCESS, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def written(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())
