"""`docflow submit`, against the real server."""

import csv
import os
import pty
import socket
import subprocess
import sys
import termios

from docflow.cli import main, submit
from docflow.client import Client, Error
from tests.commands import names_in, written
from tests.printing import LETTER, typeset
from tests.textract import bill

PDF = typeset(LETTER)


def arguments(service, *words):
    token = service.api.credentials["token"]
    return ["submit", "--url", service.url, "--token", token, *map(str, words)]


def test_a_folder_is_sent_and_bad_files_do_not_stop_the_rest(
    service, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(submit, "MAX_JOBS_IN_FLIGHT", 2)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    inbox, out = tmp_path / "in", tmp_path / "out"
    written(inbox / "broken.pdf", PDF[:200])
    written(inbox / "empty.pdf", b"")
    written(inbox / "letter.pdf", PDF)
    written(inbox / "notes.log", b"Not a document.")
    written(inbox / "z" / os.fsdecode(b"caf\xe9.pdf"), typeset(["One."], ["Two."]))

    status = main(arguments(service, inbox, tmp_path / "gone.pdf", "--out", out, "--outputs=text"))

    printed = capsys.readouterr()
    *errors, skipped = sorted(printed.err.splitlines())
    failed = [line.partition(": error: ")[0] for line in errors]
    assert skipped.startswith(f"{inbox}/notes.log: skipped: ")
    assert status == 1
    assert failed == [f"{tmp_path}/gone.pdf", f"{inbox}/broken.pdf", f"{inbox}/empty.pdf"]
    assert names_in(out) == [os.fsdecode(b"caf\xe9"), "letter"]
    assert names_in(out / "letter") == ["lines.json", "text.txt"]
    assert LETTER[0] in (out / "letter" / "text.txt").read_text()
    assert printed.out.endswith("(2 pages)\n")


def test_jobs_that_have_ended_are_listed_together_and_not_polled(service, tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    send, polled = Client.submit, []

    def sending(client, *files, **fields):
        job = send(client, *files, **fields)
        service.api.job(job, wait=60)
        return job | {"status": "queued"}

    monkeypatch.setattr(Client, "submit", sending)
    monkeypatch.setattr(Client, "job", lambda _, job, wait=0: polled.append(job))
    for name in "abc":
        written(tmp_path / "in" / f"{name}.pdf", typeset([f"Letter {name}"]))

    assert main(arguments(service, tmp_path / "in", "--out", tmp_path / "out")) == 0

    texts = [(tmp_path / "out" / name / "text.txt").read_text().strip() for name in "abc"]
    assert texts == ["Letter a", "Letter b", "Letter c"]
    assert not polled


def test_a_busy_server_is_waited_for(service, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(submit, "RETRY_SECONDS", 0)
    too_many, outage = Error("too_many_jobs", "Too many.", 429), Error("unavailable", "Down.", 503)

    def refusing(method, *refusals):
        left = list(refusals)

        def call(*args, **kwargs):
            if left:
                raise left.pop()
            return method(*args, **kwargs)

        return call

    monkeypatch.setattr(Client, "submit", refusing(Client.submit, outage, too_many, too_many))
    monkeypatch.setattr(Client, "save", refusing(Client.save, outage))
    source = written(tmp_path / "a.pdf", PDF)

    assert main(arguments(service, source, "--out", tmp_path, "--outputs=text")) == 0
    assert LETTER[0] in (tmp_path / "a/text.txt").read_text()
    said = [line.rpartition(": ")[2] for line in capsys.readouterr().err.splitlines()]
    assert said == ["Too many.", "Down."]


def test_a_terminal_gets_a_progress_bar_and_django_is_not_loaded(service, tmp_path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    words = arguments(service, written(tmp_path / "a.pdf", PDF), "--out", tmp_path)
    program = "import sys; sys.modules['django'] = None; from docflow.cli import main; exit(main())"

    done = subprocess.run([sys.executable, "-c", program, *words], stderr=theirs, timeout=90)

    assert done.returncode == 0
    assert b"page/s" in os.read(ours, 2**16)
    assert "searchable.pdf" in names_in(tmp_path / "a")


def test_a_fault_that_every_file_would_meet_is_reported_once(
    service, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    files = [written(tmp_path / name, PDF) for name in ("a.pdf", "b.pdf")]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        faults = {
            "--outputs=docx": "Unknown output: docx",
            "--token=wrong": "DOCFLOW_TOKEN",
            "--url=docflow": "must start with http://",
            f"--url=http://127.0.0.1:{deaf.getsockname()[1]}": "No answer from",
        }
        for option, hint in faults.items():
            assert main(arguments(service, *files, "--out", tmp_path / "out", option)) == 2
            [line] = capsys.readouterr().err.splitlines()
            assert hint in line


def test_the_invoices_of_all_the_files_can_be_exported(service, tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for number in "S-701", "S-702":
        written(tmp_path / "in" / f"{number}.pdf", typeset(bill(number)))
    export = tmp_path / "all.csv"

    assert main(arguments(service, tmp_path / "in", "--out", tmp_path, "--export", export)) == 0

    rows = csv.DictReader(export.read_text("utf-8-sig").splitlines())
    assert [(row["number"], row["total"]) for row in rows] == [
        ("S-701", "312.00"),
        ("S-702", "312.00"),
    ]
