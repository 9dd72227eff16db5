import json

from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import AnalysedPage
from analysis.writers.chunks import MAX_LENGTH, write_chunks
from ocr.page import Line, Page
from tests.analysis.reports import outline, report
from tests.analysis.sketching import analysed, words_at
from tests.analysis.tables.setting import ORDER, document, paragraph, table
from tests.analysis.writers.test_markdown import markdown


def chunks(pages, folder):
    write_chunks(pages, folder)
    found = list(map(json.loads, (folder / "chunks.jsonl").read_bytes().splitlines()))
    assert all(0 < len(chunk["text"]) <= MAX_LENGTH for chunk in found)
    return found


def test_each_section_is_a_chunk_under_its_headings(tmp_path):
    parts = outline(3, sections=6)
    pages = analysed(report(parts), tmp_path)
    found = chunks(pages, tmp_path)
    paths, path = [], []
    for kind, text in parts:
        if kind[0] == "h":
            path = [*path[: int(kind[1]) - 1], text]
            paths.append(path)
    assert [chunk["headings"] for chunk in found] == paths[1:]
    blocks = markdown(pages, tmp_path).strip().split("\n\n")
    written = [block for block in blocks if not block.startswith("<!--")]
    assert "\n\n".join(chunk["text"] for chunk in found) == "\n\n".join(written)
    assert found[0]["pages"] == [1] and found[-1]["pages"][-1] == len(pages) > 1
    title = [round(edge, 2) for edge in pages[0].page.lines[0].box]
    assert found[0]["boxes"][0] == {"page": 1, "box": title}


def test_each_piece_of_a_long_table_has_its_header(tmp_path):
    rows = [[f"Article number {n} of the spring range", *ORDER[1][1:]] for n in range(35)]
    pdf = document(paragraph(), paragraph("Table 1: Stock"), table([ORDER[0], *rows]))
    before, *pieces = (chunk["text"] for chunk in chunks(analysed(pdf, tmp_path), tmp_path))
    assert "Table 1" not in before and pieces[0].startswith("Table 1: Stock\n\n|")
    assert len(pieces) > 1 and all(f"| {' | '.join(ORDER[0])} |\n| ---" in p for p in pieces)
    assert all("".join(pieces).count(f"| {row[0]} |") == 1 for row in rows)


def test_a_long_paragraph_is_cut_between_sentences(tmp_path):
    text = "The ferry leaves the north quay at seven, and is back by noon. " * 70
    found = chunks(analysed(document(paragraph(text)), tmp_path), tmp_path)
    assert len(found) == 3 and all(chunk["text"].endswith("noon.") for chunk in found)
    assert " ".join(chunk["text"] for chunk in found) == text.strip()


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.integers(1, 5000), min_size=1, max_size=4))
def test_words_of_any_length_are_kept_within_the_limit(tmp_path_factory, lengths):
    text = " ".join("x" * length for length in lengths)
    page = AnalysedPage(Page(1, 595, 842, [Line(words_at(text, 0, 0))]))
    found = chunks([page], tmp_path_factory.getbasetemp())
    assert sum(chunk["text"].count("x") for chunk in found) == sum(lengths)
