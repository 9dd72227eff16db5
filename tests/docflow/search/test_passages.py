from analysis.tables import Cell, Table
from docflow.search import matching
from docflow.search.passages import page_text
from docflow.search.terms import parse
from ocr import Box
from tests.docflow.search.pages import ADDRESSES, laid_out


def found(analysed, query):
    """The words of each match."""
    indexed, words = page_text(analysed), analysed.page.words
    return [
        " ".join(words[key].text for span in match.spans for key in indexed.words_between(*span))
        for match in matching.find(indexed.text, parse(query))
    ]


def test_a_phrase_is_found_down_a_block_and_still_across_a_line():
    page = laid_out(ADDRESSES)

    assert found(page, '"garden centre and nursery"') == ["Garden Centre and Nursery"]
    assert found(page, '"trading hilltop"') == ["Trading Hilltop"]
    assert found(page, '"lane quayside"') == found(page, '"road hilltop"') == []


def test_a_word_that_is_hyphenated_in_a_cell_is_found_whole():
    assert found(laid_out([("Our ware-", "Open"), ("house", "daily")]), "warehouse") == [
        "ware- house"
    ]


def test_a_ruling_line_ends_a_block():
    page = laid_out(ADDRESSES)
    page.page.rules = [Box(-5, 12, 300, 12.5)]

    assert found(page, '"trading company"') == []
    assert found(page, '"limited 12 harbour"') == ["Limited 12 Harbour"]


def test_a_tables_cell_is_one_passage_however_far_apart_its_lines_are():
    page = laid_out([("Net", "A"), (), (), (), ("turnover", "B")])
    assert found(page, '"net turnover"') == []
    box = Box(0, 0, 100, 70)
    page.tables = [Table(1, box, 1, 1, [Cell(0, 0, 1, 1, box, page.page.words[::2])], 1)]

    assert found(page, '"net turnover"') == ["Net turnover"]


def test_figures_in_neighbouring_cells_are_not_one_number():
    page = laid_out([("5", "100 240,00"), ("300", "7")])

    assert found(page, "100240,00") == ["100 240,00"]
    assert found(page, "5100240") == found(page, "5,300") == []


def test_plain_prose_is_indexed_once():
    page = laid_out([("One line",), ("and another",)])

    assert page_text(page).text == "One line\nand another"
