"""`docflow inspect` shows what was found on a page, and why."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageColor

import analysis
from docflow.pipeline import steps
from docflow.pipeline.inspection import COLOURS, inspect_page
from docflow.pipeline.options import Options
from ocr import DocumentError
from tests.analysis.tables.setting import ORDER, document, paragraph, table
from tests.commands import written

STEPS = [["1.", "Open the box"], ["2.", "Take out the chair"], ["3.", "Unfold its legs"]]
OPTIONS = Options(("tables", "forms"))


@pytest.fixture
def source(tmp_path):
    steps_list = table(STEPS, "unruled", header_rows=0)
    pdf = document(paragraph("Customer: Ann Lee"), table(ORDER), paragraph(), steps_list)
    yield written(tmp_path / "order.pdf", pdf)
    steps.close_document()


def inspect(*arguments):
    command = [sys.executable, "-m", "docflow", "inspect", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_it_draws_each_candidate_where_the_report_says_and_names_the_filter(source, tmp_path):
    done = inspect(source, "--page", 1, "--out", tmp_path / "page.png")
    assert done.returncode == 0, done.stderr
    tables = re.findall(r"^T\d table (\w+) \[(\d+), (\d+), (\d+), .* - (\w+):", done.stdout, re.M)
    assert [(each[0], each[-1]) for each in tables] == [("kept", "passes"), ("dropped", "is_list")]
    assert re.search(r"field kept .* key='Customer:' value='Ann Lee' score=", done.stdout)
    with Image.open(tmp_path / "page.png") as picture:
        scale = picture.width / 595.28
        for verdict, left, top, right, _ in tables:
            x, y = round((int(left) + int(right)) / 2 * scale), round(int(top) * scale)
            across_edge = {picture.getpixel((x, y + step)) for step in range(-3, 4)}
            assert ImageColor.getrgb(COLOURS[f"{verdict} table"]) in across_edge


def test_every_reason_can_be_found_in_the_source_by_its_name(source, tmp_path):
    _, report = inspect_page(source, OPTIONS, 1, tmp_path)
    code = "".join(path.read_text() for path in Path(analysis.__file__).parent.rglob("*.py"))
    names = set(re.findall(r" - (\w+): ", report))
    assert len(names) >= 4
    assert [name for name in names if f'"{name}: ' not in code] == []


def test_a_page_past_the_end_is_refused(source, tmp_path):
    with pytest.raises(DocumentError, match="ends at page 1"):
        inspect_page(source, OPTIONS, 2, tmp_path)


def test_the_picture_never_replaces_the_file(tmp_path):
    scan = written(tmp_path / "scan.png", b"the only copy")
    done = inspect(scan, "--out", scan)
    assert (done.returncode, scan.read_bytes()) == (2, b"the only copy")
