import json
from pathlib import Path

import jsonschema
import pytest

from analysis import AnalysedPage
from analysis.writers.text import write_text
from ocr.page import Page
from tests.analysis.sketching import sketched

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/schemas/lines.schema.json").read_text())


def written(pages, folder):
    assert write_text(map(AnalysedPage, pages), folder) == ["text.txt", "lines.json"]
    lines = json.loads((folder / "lines.json").read_text(encoding="utf-8"))
    jsonschema.validate(lines, SCHEMA)
    return (folder / "text.txt").read_text(encoding="utf-8"), lines["pages"]


def test_a_form_feed_stands_between_pages_blank_ones_too(tmp_path):
    text, pages = written([sketched("Größe\nzwei"), Page(2, 595, 842), sketched("end")], tmp_path)
    assert text == "Größe\nzwei\n\f\fend\n"
    assert [len(page["lines"]) for page in pages] == [2, 0, 1]


def test_boxes_on_a_skewed_scan_are_where_a_viewer_shows_the_words(tmp_path):
    _, [level, askew] = written([sketched("Mill"), sketched("Mill", skew=2.0)], tmp_path)
    assert level["lines"][0]["words"][0]["box"] == [50, 150, 70, 160]
    # Turned clockwise about the page's centre, the top left moves right and up.
    assert askew["lines"][0]["words"][0]["box"] == pytest.approx(
        [59.3, 141.5, 79.6, 152.2], abs=0.1
    )
