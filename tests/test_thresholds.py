import ast
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FILES = sorted(
    path for name in ("ocr", "analysis") for path in (ROOT / name).rglob("thresholds.py")
)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.parent.name)
def test_no_threshold_is_overwritten_by_another_of_its_name(path):
    names = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Name))
    counts = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    assert [name for name, count in counts.items() if count > 1] == []
