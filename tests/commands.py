"""Run `docflow process` as a user does."""

import os
import subprocess
import sys

import psutil

from docflow.pipeline.publishing import MANIFEST

PROCESS = [sys.executable, "-m", "docflow", "process"]


def process(*arguments, **environment):
    return subprocess.run(
        [*PROCESS, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def written(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != MANIFEST)
