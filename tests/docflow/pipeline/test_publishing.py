import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docflow.pipeline.publishing import OutputFolder
from tests.commands import names_in, written


def run(out, sources, *names):
    """Give each source these results, each a copy of it, and return their folders."""
    folder, targets = OutputFolder(out, sources), []
    out.mkdir(exist_ok=True)
    for source in sources:
        with tempfile.TemporaryDirectory(dir=out) as staging:
            for name in names:
                written(Path(staging, name), source.read_bytes())
            targets.append(folder.publish(source, Path(staging), list(names)))
    return targets


def test_a_rerun_clears_only_what_is_stale(tmp_path):
    source, out = written(tmp_path / "a.pdf", b"first"), tmp_path / "out"
    run(out, [source], "document.md", "tables.json", "table-1.csv", "table-2.csv")
    for name in ("my notes.txt", "table-9.csv"):
        written(out / "a" / name, b"The user's own")

    run(out, [source], "tables.json", "table-1.csv")
    unchanged = names_in(out / "a")
    run(out, [written(source, b"second")], "text.txt")

    assert unchanged == ["document.md", "my notes.txt", "table-1.csv", "table-9.csv", "tables.json"]
    assert names_in(out / "a") == ["my notes.txt", "table-9.csv", "text.txt"]


def test_results_of_a_file_that_changed_during_the_run_are_stale_at_the_next(tmp_path):
    source = written(tmp_path / "a.pdf", b"first")
    folder = OutputFolder(tmp_path / "out", [source])
    staging = written(tmp_path / "staging/document.md", b"first").parent
    folder.publish(written(source, b"second"), staging, ["document.md"])
    (target,) = run(folder.path, [source], "text.txt")
    assert names_in(target) == ["text.txt"]


@pytest.mark.parametrize("obstacle", ["a/text.txt", "a/.docflow.json", "a"])
def test_files_of_unknown_origin_are_left_alone(tmp_path, obstacle):
    source = written(tmp_path / "a.pdf", b"new")
    unknown = written(tmp_path / "out" / obstacle, b"old")
    (target,) = run(tmp_path / "out", [source], "text.txt")
    assert (unknown.read_bytes(), (target / "text.txt").read_bytes()) == (b"old", b"new")


def test_an_input_is_never_replaced_by_results(tmp_path):
    source = written(tmp_path / "a.pdf", b"first")
    (target,) = run(tmp_path, [source], "searchable.pdf")
    with pytest.raises(FileExistsError, match="would replace the input"):
        run(tmp_path, [written(source, b"second"), target / "searchable.pdf"], "searchable.pdf")
    assert (target / "searchable.pdf").read_bytes() == b"first"


FILES = st.sampled_from(["x/a.pdf", "x/a.png", "y/a.pdf", "x/y/a.pdf", "y/a.pdf.pdf", "x.pdf"])
OUTPUTS = st.sets(st.sampled_from(["text.txt", "document.md", "forms.json"]), min_size=1)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.lists(FILES, unique=True, min_size=1), OUTPUTS), max_size=4))
def test_every_source_keeps_one_folder_that_holds_only_its_latest_content(runs):
    with tempfile.TemporaryDirectory() as top:
        folders = {}
        for number, (files, names) in enumerate(runs):
            sources = [written(Path(top, file), f"{file} {number}".encode()) for file in files]
            for source, target in zip(sources, run(Path(top, "out"), sources, *names), strict=True):
                assert folders.setdefault(source, target) == target
        for source, target in folders.items():
            results = [target / name for name in names_in(target)]
            assert {path.read_bytes() for path in results if path.is_file()} == {
                source.read_bytes()
            }
