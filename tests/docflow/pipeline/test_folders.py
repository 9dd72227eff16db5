from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docflow.pipeline.folders import ALL, ONLY_SCANS, RESULT, SCANS, files_in, result_folders


@pytest.mark.parametrize(
    "expected",
    [
        {"a.pdf": "a", "in/b.png": "b"},
        {"a.pdf": "a.pdf", "A.png": "A.png", "b.pdf": "b"},
        {"in/2023/a.pdf": "2023/a.pdf", "in/2024/a.pdf": "2024/a.pdf", "in/b.pdf": "b"},
        {"a.pdf": "a", "a.txt": "a.txt", "b.docx": "b"},
        {"...pdf": "...pdf"},
    ],
)
def test_results_go_by_stem_then_name_then_path(expected):
    found = result_folders(map(Path, expected))
    assert {str(file): str(folder) for file, folder in found.items()} == expected


def test_a_file_named_twice_is_read_once():
    assert len(result_folders([Path("a.pdf"), Path("in/../a.pdf")])) == 1


def test_results_of_other_runs_and_of_watches_are_not_taken_for_documents(tmp_path):
    (tmp_path / "old").mkdir()
    results = ["old/tables.xlsx", "old/text.txt", "a_ocr.txt", "a.error.txt", "a_ocr.table-1.csv"]
    for name in [*results, "old/.docflow.json", "old/searchable.pdf", "tables.xlsx"]:
        (tmp_path / name).touch()

    def found(formats):
        files = files_in(tmp_path, tmp_path / "out", formats, pytest.fail)
        return {str(path.relative_to(tmp_path)): reason for path, reason in files}

    assert found(ALL) == dict.fromkeys(results, RESULT) | {
        "old/searchable.pdf": "",
        "tables.xlsx": "",
    }
    assert found(SCANS) == found(ALL) | {"tables.xlsx": ONLY_SCANS}


NAMES = st.sampled_from(["a", "a.pdf", "a.png", "a.pdf.pdf", "a.pdf.pdf.pdf", "b.pdf"])


@settings(derandomize=True)
@given(st.sets(st.builds(Path, st.sampled_from(["x", "y", "x/z"]), NAMES), min_size=1))
def test_no_two_files_share_a_folder(files):
    assert len(set(result_folders(files).values())) == len(files)
