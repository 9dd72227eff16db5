"""The real command, with a fault planted in one of its steps."""

import os
import signal
import subprocess
import sys

import pytest

from tests.commands import is_gone, names_in, written
from tests.printing import typeset
from tests.service import eventually

SABOTAGED = """
import os, pathlib, signal, sys, time
from docflow.cli import main
from docflow.pipeline import steps

real = steps.read_page

def read_page(path, options, number):
    if number == 2:
        with open("engine_pids", "a") as engine_pids:
            print(os.getpid(), file=engine_pids)
        {fault}
    return real(path, options, number)

steps.read_page = read_page
sys.exit(main("process book.pdf note.pdf --out out --outputs text --workers 2".split()))
"""


@pytest.fixture
def start(tmp_path):
    written(tmp_path / "book.pdf", typeset(["one"], ["two"], ["three"]))
    written(tmp_path / "note.pdf", typeset(["note"]))
    (tmp_path / "tmp").mkdir()

    def start(fault, **environment):
        return subprocess.Popen(
            [sys.executable, "-c", SABOTAGED.format(fault=fault)],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path / "tmp")} | environment,
            stderr=subprocess.PIPE,
            text=True,
            # A shell that started the tests in the background has them ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start


def engine_pids(folder):
    return (folder / "engine_pids").read_text().split() if (folder / "engine_pids").exists() else []


@pytest.mark.parametrize(
    ("fault", "environment", "attempts", "reason"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", {}, 3, "The engine crashed (Killed"),
        ("1 / 0", {"DOCFLOW_ATTEMPTS": "2"}, 2, "ZeroDivisionError"),
        ("bytearray(2**31)", {"DOCFLOW_MEMORY_CAP_MB": "1000"}, 3, "DOCFLOW_MEMORY_CAP_MB"),
        ("raise steps.DocumentError('damaged', 'It is torn.')", {}, 1, "It is torn."),
        (
            "time.sleep(99)",
            {"DOCFLOW_TASK_TIMEOUT": "4", "DOCFLOW_ATTEMPTS": "1"},
            1,
            "longer than 4 seconds",
        ),
    ],
    ids=["crash", "bug", "memory", "permanent", "hang"],
)
def test_a_page_that_fails_is_named_and_the_rest_go_on(
    tmp_path, start, fault, environment, attempts, reason
):
    command = start(fault, **environment)
    errors = command.communicate()[1]
    assert (command.returncode, len(engine_pids(tmp_path))) == (1, attempts)
    assert errors.startswith("book.pdf: warning: Page 2 could not be read: ")
    assert reason in errors
    pages = (tmp_path / "out/book/text.txt").read_text().split("\f")
    assert [page.strip() for page in pages] == ["one", "", "three"]
    assert names_in(tmp_path / "out") == ["book", "note"]


def test_a_crash_that_does_not_repeat_loses_nothing(tmp_path, start):
    command = start("len(open('engine_pids').readlines()) == 1 and os._exit(9)")
    assert (command.communicate()[1], command.returncode) == ("", 0)
    assert (tmp_path / "out/book/text.txt").read_text().split() == ["one", "two", "three"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_finished_results_and_leaves_nothing_else(tmp_path, start, number):
    command = start("time.sleep(99)")
    eventually(lambda: engine_pids(tmp_path) and (tmp_path / "out/note/text.txt").exists())
    command.send_signal(number)
    assert (command.communicate()[1], command.returncode) == ("", 130)
    assert (names_in(tmp_path / "out"), names_in(tmp_path / "tmp")) == (["note"], [])
    assert is_gone(*engine_pids(tmp_path))


def test_engines_do_not_outlive_a_killed_command(tmp_path, start):
    with start("time.sleep(99)") as command:
        eventually(lambda: engine_pids(tmp_path))
        command.kill()
    eventually(lambda: is_gone(*engine_pids(tmp_path)))
