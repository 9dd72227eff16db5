"""An error in one step of the analysis costs only that step's result."""

import errno
import json
from unittest import mock

import pytest

from docflow.pipeline import steps
from docflow.pipeline.options import Options
from tests.analysis.tables.setting import ORDER, document, paragraph, table
from tests.commands import written

OUTPUTS = ("pdf", "text", "tables", "forms", "blocks", "markdown")
PDF = document(paragraph("Customer: Ann Lee"), table([*ORDER, *ORDER[1:] * 12], repeatRows=1))


def process(folder, broken, error=ZeroDivisionError, outputs=OUTPUTS):
    source = written(folder / "upload.pdf", PDF)
    options = Options(outputs, modules=("test_upper",) if outputs == OUTPUTS else ())
    with mock.patch(broken, side_effect=error):
        pages = [steps.read_page(source, options, number) for number in (1, 2)]
        return steps.assemble(source, options, pages, folder / "out")


@pytest.mark.parametrize(
    ("broken", "tables", "has_fields"),
    [
        ("analysis.tables.builder.build_table", 0, True),
        ("analysis.forms.finder.printed_fields", 1, False),
        ("analysis.layout.mark_headings", 1, True),
        ("analysis.tables.joining.continuation", 2, True),
        ("analysis.writers.blocks.table_blocks", 1, True),
    ],
)
def test_an_error_on_a_page_keeps_its_text_in_every_output(tmp_path, broken, tables, has_fields):
    assembled = process(tmp_path, broken)
    out = tmp_path / "out"
    assert {warning.code for warning in assembled.warnings} == {"analysis_failed"}
    assert assembled.warnings[-1].page == 2
    for name in "text.txt", "document.md", "blocks.json", "prose.txt":
        assert "Ann Lee" in (out / name).read_text()
        assert "Garden chair" in (out / name).read_text()
    assert len(json.loads((out / "tables.json").read_bytes())["tables"]) == tables
    assert ("Ann Lee" in (out / "forms.json").read_text()) == has_fields


@pytest.mark.parametrize(
    ("broken", "missing"),
    [
        ("ocr.searchable.write_searchable", "searchable.pdf"),
        ("analysis.writers.workbook.read_number", "tables.json"),
        ("analysis.writers.forms.output_box", "forms.json"),
        ("analysis.writers.markup.escape", "document.md"),
        ("analysis.writers.annotations.Prose", "prose.txt"),
    ],
)
def test_an_error_in_a_writer_keeps_the_other_outputs(tmp_path, broken, missing):
    assembled = process(tmp_path, broken)
    assert [warning.code for warning in assembled.warnings] == ["output_failed"]
    files = {"searchable.pdf", "text.txt", "tables.json", "forms.json", "document.md", "prose.txt"}
    assert files - set(assembled.results) == {missing}
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(assembled.results)


def test_an_error_in_the_only_writer_fails_the_job(tmp_path):
    with pytest.raises(ZeroDivisionError):
        process(tmp_path, "analysis.writers.markup.escape", outputs=("markdown",))


def test_a_full_disk_is_not_taken_for_a_writers_error(tmp_path):
    with pytest.raises(OSError, match="No space"):
        process(tmp_path, "xlsxwriter.workbook.ZipFile", OSError(errno.ENOSPC, "No space"))
