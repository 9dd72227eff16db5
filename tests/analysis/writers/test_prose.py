import pytest

from analysis import analyse
from analysis.nlp.module import Upper
from analysis.writers.annotations import write_annotations
from analysis.writers.prose import Prose
from ocr.document import open_document
from tests.commands import written
from tests.printing import typeset

OPENING = "After a long and very tiring journey the new minister came to"


@pytest.fixture
def read(tmp_path):
    def read(*pages):
        with open_document(written(tmp_path / "a.pdf", typeset(*pages))) as document:
            numbers = range(1, len(pages) + 1)
            return [analyse(document.read_page(n, ()), tables=True, forms=False) for n in numbers]

    return read


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ([f"{OPENING} inter-", "national talks."], f"{OPENING} international talks."),
        ([f"{OPENING} well-", "known places."], f"{OPENING} well-known places."),
        ([f"{OPENING} Baden-", "Baden by train."], f"{OPENING} Baden-Baden by train."),
        ([f"{OPENING} New", "York by train."], f"{OPENING} New York by train."),
        (["Inter-", "national talks."], "International talks."),
        (["Ada Lovelace", "London"], "Ada Lovelace\n\nLondon"),
    ],
)
def test_lines_are_joined_as_a_reader_joins_them(read, lines, text):
    assert Prose(read(lines)).text == f"{text}\n"


def test_a_word_broken_across_pages_is_whole_and_the_page_number_waits(read):
    def first(canvas):
        canvas.drawString(60, 104, f"{OPENING} the old")
        canvas.drawString(
            60, 90, "harbour town and then travelled on by the night train to Amster-"
        )
        canvas.drawString(290, 30, "1")

    prose = Prose(read(first, ["dam, where she stayed for a week."], []))
    assert prose.text.endswith("to Amsterdam, where she stayed for a week.\n\n1\n")
    assert [prose.page_at(prose.text.index(word)) for word in ("Amster", "where", "1")] == [1, 2, 1]


def test_a_blank_document_has_no_prose(read):
    assert Prose(read([])).text == ""


def test_a_failed_conversion_costs_a_warning_and_no_other_result(read, tmp_path, monkeypatch):
    monkeypatch.setattr(Upper, "formats", ("json", "csv"), raising=False)
    names, (warning,) = write_annotations(read(["Hello"]), ["test_upper"], tmp_path)
    assert names == ["prose.txt"]
    assert "cannot be converted to csv" in warning.message


def test_a_module_that_cannot_run_costs_a_warning_and_no_other_result(read, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCFLOW_MODULES", "frog")
    names, (warning,) = write_annotations(read(["Hello"]), ["frog", "test_upper"], tmp_path)
    assert names == ["prose.txt", "annotations-test_upper.txt"]
    assert (tmp_path / names[1]).read_text() == "HELLO\n"
    assert warning.code == "module_failed"
    assert "frog is not installed" in warning.message
