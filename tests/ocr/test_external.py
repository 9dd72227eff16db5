import io
import json
import shlex
import sys

import pikepdf
import pytest

from tests import needs
from tests.commands import is_gone, names_in, process, written
from tests.layers import pdfium_text
from tests.post import mail
from tests.printing import LETTER, render, scan, typeset
from tests.service import Service, eventually

# Notes how it was called, then does as the test says.
STAND_IN = """#!{python}
import json, os, shutil, subprocess, sys
with open({calls!r}, "a") as calls:
    print(json.dumps([sys.argv[1:], os.getcwd(), sorted(os.environ)]), file=calls)
result = {result!r}
{action}
"""
ADDS_SUFFIX = "shutil.copy(result, sys.argv[-1].replace('.pdf', '_ocr.pdf'))"


@pytest.fixture
def engine(tmp_path):
    """Runs `docflow process` with a stand-in program. Gives the run and the program's calls."""

    def run(action, words="", name="my ocr", source=None, options=(), **environment):
        hidden = typeset(lambda canvas: canvas.drawString(60, 700, "Read elsewhere", mode=3))
        result, calls = written(tmp_path / "result", hidden), written(tmp_path / "calls", b"")
        script = STAND_IN.format(
            python=sys.executable, calls=str(calls), result=str(result), action=action
        )
        program = written(tmp_path / name, script.encode())
        program.chmod(0o755)
        upload = written(tmp_path / "in; $(x).pdf", source or typeset(LETTER))
        environment["DOCFLOW_OCR_COMMAND"] = f"{shlex.quote(str(program))} {words}"
        ran = process(
            upload, "--out", tmp_path / "out", "--outputs", "pdf,text", *options, **environment
        )
        return ran, [json.loads(line) for line in calls.read_text().splitlines()]

    return run


def result(folder, name):
    (path,) = folder.glob(f"out/*/{name}")
    return path


def test_the_real_ocrmypdf_makes_the_pdf_and_its_layer_gives_the_text(tmp_path):
    needs.program("tesseract")
    source = written(tmp_path / "scan.pdf", scan(LETTER, size=(400, 160)))
    run = process(
        *(source, "--out", tmp_path / "out"),
        DOCFLOW_OCR_COMMAND=f"{shlex.quote(sys.executable)} -m ocrmypdf",
        DOCFLOW_OCR_ARGUMENTS="-l eng --output-type pdf --optimize 0",
        DOCFLOW_OCR_OUTPUT_REQUIRED="true",
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert result(tmp_path, "text.txt").read_text().strip().splitlines() == LETTER
    with pikepdf.open(result(tmp_path, "searchable.pdf")) as pdf:
        assert "Tesseract" in str(pdf.docinfo.Creator)


def test_the_program_gets_a_message_as_one_pdf_whose_own_text_is_kept(tmp_path, engine):
    engine(ADDS_SUFFIX, source=bytes(mail("Grüße")))
    assert result(tmp_path, "text.txt").read_text().split()[-1] == "Grüße"
    assert pdfium_text(result(tmp_path, "searchable.pdf")).strip() == "Read elsewhere"


def test_a_program_that_names_its_own_output_is_trusted_and_sees_no_secret(tmp_path, engine):
    _, [(words, folder, names)] = engine(
        ADDS_SUFFIX, DOCFLOW_OCR_ARGUMENTS="-l eng+fra --title 'a b'", DOCFLOW_SECRET_KEY="k" * 50
    )
    assert words == ["-l", "eng+fra", "--title", "a b", f"{folder}/document.pdf"]
    assert "DOCFLOW_SECRET_KEY" not in names
    assert result(tmp_path, "text.txt").read_text().strip() == "Read elsewhere"
    assert result(tmp_path, "searchable.pdf").read_bytes() == (tmp_path / "result").read_bytes()


def test_the_docker_form_mounts_the_folder_and_passes_bare_names(tmp_path, engine):
    run, [(words, folder, _)] = engine(
        "shutil.copy(result, sys.argv[3].split(':')[0] + '/' + sys.argv[-1])",
        "run -v !!folder!!:/data image",
        name="docker",
        DOCFLOW_OCR_OUTPUT_REQUIRED="true",
        DOCFLOW_OCR_OUTPUT_PREFIX="-o",
    )
    assert words == [
        "run",
        "-v",
        f"{folder}:/data",
        "image",
        "document.pdf",
        "-o",
        "document_ocr.pdf",
    ]
    assert run.returncode == 0


def test_an_image_reaches_the_program_as_a_pdf(engine):
    image = io.BytesIO()
    render(typeset(LETTER), 30)[0].save(image, "PNG")
    check = "assert open(sys.argv[-1], 'rb').read(5) == b'%PDF-'"
    assert engine(f"{check}; {ADDS_SUFFIX}", source=image.getvalue())[0].returncode == 0


def test_a_locked_file_is_opened_for_the_program_and_locked_again(tmp_path, engine):
    locked, allow = io.BytesIO(), pikepdf.Permissions(print_highres=False)
    lock = pikepdf.Encryption("owner", "user", allow=allow)
    pikepdf.open(io.BytesIO(typeset(LETTER))).save(locked, encryption=lock)
    check = "assert b'/Encrypt' not in open(sys.argv[-1], 'rb').read()"
    engine(f"{check}; {ADDS_SUFFIX}", source=locked.getvalue(), options=["--password", "user"])
    assert pdfium_text(result(tmp_path, "searchable.pdf"), "user") == "Read elsewhere"
    with pikepdf.open(result(tmp_path, "searchable.pdf"), password="user") as pdf:
        assert pdf.allow == allow


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("sys.exit('No licence')", "ended with status 1. No licence"),
        ("pass", "DOCFLOW_OCR_OUTPUT_REQUIRED"),
        ("open('document_ocr.pdf', 'w').write('junk')", "The OCR command's PDF is unusable"),
    ],
)
def test_a_failing_program_gets_three_attempts_each_in_its_own_folder(
    tmp_path, engine, action, reason
):
    run, calls = engine(action)
    assert (run.returncode, reason in run.stderr) == (1, True)
    assert len({folder for _, folder, _ in calls}) == 3
    assert names_in(tmp_path / "out") == []


def test_a_timeout_ends_what_the_program_started_too(tmp_path, engine):
    note = tmp_path / "grandchild"
    action = f"subprocess.run(['sh', '-c', 'echo $$ > {note}; exec sleep 99'])"
    run, _ = engine(action, DOCFLOW_TASK_TIMEOUT="4", DOCFLOW_ATTEMPTS="1")
    assert "DOCFLOW_TASK_TIMEOUT" in run.stderr
    eventually(lambda: is_gone(note.read_text()))


def test_the_service_uses_the_program_and_stopping_a_job_ends_it(tmp_path):
    hidden = typeset(lambda canvas: canvas.drawString(60, 700, "Read elsewhere", mode=3))
    made, note = written(tmp_path / "made", hidden), written(tmp_path / "pid", b"")
    script = f'[ -e {made} ] && exec mv {made} "$1"; echo $$ > {note}; exec sleep 99'
    settings = {"DOCFLOW_OCR_COMMAND": shlex.join(["sh", "-c", script]), "DOCFLOW_WORKERS": 1}
    with Service(tmp_path, DOCFLOW_OCR_OUTPUT_REQUIRED="true", **settings) as service:
        api = service.api
        job = api.process(typeset(LETTER))
        assert api.result(job, "searchable.pdf") == hidden
        assert api.result(job, "text.txt").strip() == b"Read elsewhere"
        job = api.submit(typeset(["Another"]))
        pid = eventually(note.read_text)
        api.act(job, "stop")
        eventually(lambda: is_gone(pid), seconds=30)


def test_a_program_that_is_not_there_is_named(tmp_path):
    source = written(tmp_path / "letter.pdf", typeset(LETTER))
    run = process(source, "--out", tmp_path, DOCFLOW_OCR_COMMAND="no-such-ocr")
    assert "DOCFLOW_OCR_COMMAND names no-such-ocr, which cannot be run" in run.stderr
