import fcntl
import io
import json
import os
import pty
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pikepdf
import pytest

import docflow
from docflow.pipeline.folders import RESULT_NAME
from tests.commands import PROCESS, names_in, process, written
from tests.layers import pdfium_text
from tests.post import mail
from tests.printing import LETTER, typeset

SAMPLE = Path(docflow.__file__).with_name("sample.pdf")


@pytest.fixture
def letter(tmp_path):
    return written(tmp_path / "letter.pdf", typeset(LETTER, ["Second page"]))


def test_the_sample_gives_every_output_with_no_program_on_the_path(tmp_path):
    outputs = "pdfa,text,tables,forms,blocks,markdown"
    run = process(SAMPLE, "--out", tmp_path, "--outputs", outputs, "--workers", 1, PATH="")
    folder = tmp_path / "sample"
    assert (run.returncode, run.stdout, run.stderr) == (0, f"{SAMPLE} -> {folder}/ (1 page)\n", "")
    assert names_in(tmp_path) == ["sample"]
    assert all(RESULT_NAME.fullmatch(name) for name in names_in(folder))
    assert "Garden chair,8,64.50,516.00" in (folder / "table-1.csv").read_text()
    for name in ("text.txt", "lines.json", "forms.json", "blocks.json", "document.md"):
        assert "INV-0042" in (folder / name).read_text()
    assert pdfium_text(folder / "searchable.pdf") == (folder / "text.txt").read_text().strip()


def test_blocks_hold_tables_only_when_those_were_asked_for(tmp_path):
    def draw(canvas):
        canvas.grid([50, 150, 250], [700, 680, 660, 640])
        for index, text in enumerate(["Item", "Price", "Tea", "2.50", "Cake", "3.10"]):
            canvas.drawString(55 + 100 * (index % 2), 686 - 20 * (index // 2), text)

    source, kinds = written(tmp_path / "menu.pdf", typeset(draw)), []
    for outputs in ("blocks", "blocks,tables"):
        process(source, "--out", tmp_path, "--outputs", outputs)
        blocks = json.loads((tmp_path / "menu" / "blocks.json").read_text())["Blocks"]
        kinds.append({block["BlockType"] for block in blocks})
    assert ["TABLE" in found for found in kinds] == [False, True]


def test_a_digital_pdf_loads_neither_django_nor_ocrmypdf_nor_a_model(tmp_path, letter):
    run = process(letter, "--out", tmp_path / "out", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "pypdfium2" in imported
    assert not imported & {"django", "ocrmypdf", "onnxruntime", "tqdm"}
    assert names_in(tmp_path / "out" / "letter") == [
        *("forms.json", "lines.json", "searchable.pdf", "tables.json", "tables.xlsx", "text.txt")
    ]


def test_bad_files_are_reported_and_the_others_go_on(tmp_path, letter):
    bad = [
        written(tmp_path / "empty.pdf", b""),
        written(tmp_path / "cut.pdf", letter.read_bytes()[:300]),
    ]
    bad.append(tmp_path / "absent.pdf")
    run = process(*bad, letter, "--out", tmp_path / "out", "--outputs", "text")
    assert run.returncode == 1
    assert sorted(line.split(": error: ")[0] for line in run.stderr.splitlines()) == sorted(
        map(str, bad)
    )
    assert names_in(tmp_path / "out") == ["letter"]
    assert (tmp_path / "out/letter/text.txt").read_text().split("\f")[1].strip() == "Second page"


def test_a_folder_of_odd_names_is_read_at_any_depth_and_never_its_own_results(tmp_path):
    names = [
        "-a b.pdf",
        "été 語.PDF",
        os.fsdecode(b"caf\xe9\n.pdf"),
        "a.b.pdf",
        "deep/er/no extension",
    ]
    for index, name in enumerate(names):
        written(tmp_path / name, typeset([f"Document {index}"]))
    written(tmp_path / "notes.log", b"not a document")
    for _ in range(2):
        run = process(tmp_path, "--out", tmp_path / "out", "--outputs", "pdf,text")
        assert (run.returncode, len(run.stdout.splitlines())) == (0, len(names))
    skipped, results = run.stderr.splitlines()
    assert skipped == f"{tmp_path}/notes.log: skipped: not named as a format that docflow reads"
    assert results.endswith(" and 10 more: written by docflow")
    texts = sorted(path.read_text().strip() for path in tmp_path.glob("out/*/text.txt"))
    assert texts == [f"Document {index}" for index in range(len(names))]


def test_other_formats_are_read_and_leave_the_result_folders_of_pdfs_alone(tmp_path):
    written(tmp_path / "in/a.pdf", typeset(["Scanned"]))
    written(tmp_path / "in/a.txt", b"Typed")
    written(tmp_path / "in/b.pdf", bytes(mail(attachments=[("c.pdf", typeset(["Attached"]))])))
    run = process(tmp_path / "in", "--out", tmp_path / "out", "--outputs", "text", "--workers", 4)
    texts = {path.parent.name: path.read_text().split() for path in tmp_path.glob("out/*/text.txt")}
    assert (run.returncode, run.stderr) == (0, "")
    assert (texts["a"], texts["a.txt"], texts["b"][-1]) == (["Scanned"], ["Typed"], "Attached")


def test_a_locked_file_needs_its_password_which_is_never_printed(tmp_path):
    source = tmp_path / "locked.pdf"
    pikepdf.open(io.BytesIO(typeset(LETTER))).save(
        source, encryption=pikepdf.Encryption("o", "s3cret")
    )
    options = source, "--out", tmp_path, "--outputs", "pdfa,text", "--password"
    wrong, right = process(*options, "gu3ss"), process(*options, "s3cret")
    assert (wrong.returncode, "password" in wrong.stderr, "gu3ss" in wrong.stderr) == (
        1,
        True,
        False,
    )
    assert (right.returncode, "s3cret" in right.stdout + right.stderr) == (0, False)
    assert f"{source}: warning: The searchable PDF is a plain PDF" in right.stderr
    assert pdfium_text(tmp_path / "locked" / "searchable.pdf", "s3cret").splitlines() == LETTER


def test_a_password_meant_for_other_files_does_no_harm(tmp_path, letter):
    restricted = tmp_path / "restricted.pdf"
    pikepdf.open(letter).save(restricted, encryption=pikepdf.Encryption("owner", ""))
    run = process(letter, restricted, "--out", tmp_path, "--outputs", "pdfa", "--password", "other")
    assert run.returncode == 0
    assert all(": warning: " in line for line in run.stderr.splitlines())


@pytest.mark.parametrize(
    ("options", "environment", "advice"),
    [
        (["--outputs", "pdf,docx"], {}, "Unknown output: docx. Choose from pdf,"),
        (["--language", "xyz"], {}, "docflow models install xyz"),
        (["--workers", "0"], {}, "whole number from 1"),
        ([], {"DOCFLOW_ATTEMPTS": "many"}, "DOCFLOW_ATTEMPTS"),
        ([], {"DOCFLOW_MEMORY_CAP_MB": "3G"}, "DOCFLOW_MEMORY_CAP_MB"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(tmp_path, letter, options, environment, advice):
    run = process(letter, "--out", tmp_path / "out", *options, **environment)
    assert (run.returncode, advice in run.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_terminal_gets_a_progress_bar(tmp_path, letter):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run(
        [*PROCESS, letter, "--out", tmp_path, "--outputs", "text"], stderr=terminal, check=True
    )
    assert b"page/s" in os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)


def test_memory_for_500_pages_stays_within_twice_that_for_20(tmp_path):
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak(pages):
        source = written(tmp_path / f"{pages}.pdf", typeset(*[LETTER * 4] * pages))
        command = [
            *PROCESS,
            source,
            "--out",
            tmp_path,
            "--outputs",
            "pdf,text,markdown",
            "--workers",
            "1",
        ]
        return int(subprocess.check_output([sys.executable, "-c", measure, *command]).split()[-1])

    assert peak(500) < 2 * peak(20)
    assert (tmp_path / "500" / "text.txt").read_text().count("garden") == 2000
