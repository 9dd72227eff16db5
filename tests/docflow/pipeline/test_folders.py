from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docflow.pipeline.folders import result_folders


@pytest.mark.parametrize(
    "expected",
    [
        {"a.pdf": "a", "in/b.png": "b"},
        {"a.pdf": "a.pdf", "A.png": "A.png", "b.pdf": "b"},
        {"in/2023/a.pdf": "2023/a.pdf", "in/2024/a.pdf": "2024/a.pdf", "in/b.pdf": "b"},
        {"...pdf": "...pdf"},
    ],
)
def test_results_go_by_stem_then_name_then_path(expected):
    found = result_folders(map(Path, expected))
    assert {str(file): str(folder) for file, folder in found.items()} == expected


def test_a_file_named_twice_is_read_once():
    assert len(result_folders([Path("a.pdf"), Path("in/../a.pdf")])) == 1


NAMES = st.sampled_from(["a", "a.pdf", "a.png", "a.pdf.pdf", "a.pdf.pdf.pdf", "b.pdf"])


@settings(derandomize=True)
@given(st.sets(st.builds(Path, st.sampled_from(["x", "y", "x/z"]), NAMES), min_size=1))
def test_no_two_files_share_a_folder(files):
    assert len(set(result_folders(files).values())) == len(files)
