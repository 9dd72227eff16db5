"""One source's results never replace another's, or mix with them, in `process` and `submit`."""

import pytest

from docflow.cli import main
from tests.commands import names_in, process, written
from tests.docflow.cli.test_submit import arguments
from tests.printing import typeset


@pytest.fixture(params=["process", "submit"])
def run(request, tmp_path, monkeypatch):
    def run(source, outputs):
        words = source, "--out", tmp_path / "out", "--outputs", outputs
        if request.param == "process":
            assert process(*words, "--workers", 1).returncode == 0
        else:
            monkeypatch.setattr("signal.signal", lambda *_: None)
            assert main(arguments(request.getfixturevalue("service"), *words)) == 0

    return run


def test_each_source_keeps_its_own_folder_with_no_stale_file(run, tmp_path):
    for year in ("2023", "2024"):
        written(tmp_path / year / "inv.pdf", typeset([f"Invoice of {year}"]))
        run(tmp_path / year, "text,markdown")
    written(tmp_path / "2024/inv.pdf", typeset(["Corrected"]))
    run(tmp_path / "2024", "text")

    found = [
        ((folder / "text.txt").read_text().strip(), "document.md" in names_in(folder))
        for folder in sorted((tmp_path / "out").iterdir())
    ]
    assert found == [("Invoice of 2023", True), ("Corrected", False)]
