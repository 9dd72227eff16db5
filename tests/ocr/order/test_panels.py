"""Unrelated blocks side by side are read one after the other, and make no table."""

from msgspec.structs import replace

from analysis.tables.finder import find_tables
from ocr.order import arrange
from ocr.page import Box, Line, Page
from tests.analysis.sketching import fragments, square, words_at

LEFT = ["Your contact", "Customer support", "Open on weekdays", "Closed at Easter", "Ask for Ann"]
RIGHT = ["Harbour depot", "Goods inwards", "Second gate", "Ring the bell"]


def stack(texts, column, pitch=1.0, start=0.0):
    return [Line(words_at(text, column, start + row * pitch)) for row, text in enumerate(texts)]


def read(lines, rules=()):
    return [line.text for line in arrange(lines, rules)]


def test_blocks_whose_baselines_drift_apart_are_read_in_turn():
    assert read(stack(LEFT, 0) + stack(RIGHT, 50, 1.1, 0.15)) == LEFT + RIGHT


def test_framed_panels_are_read_in_turn():
    walls = [Box(x, 140, x + 1, 220) for x in (square(22, 0).left, square(23, 0).left)]
    assert read(stack(LEFT, 0) + stack(RIGHT, 24), walls) == LEFT + RIGHT


def test_amounts_that_drift_from_their_labels_stay_in_their_rows():
    amounts = ["310,00 EURO", "12,00 EURO", "7,00 EURO", "329,00 EURO"]
    lines = read(stack(RIGHT, 0) + stack(amounts, 50, 1.08, 0.1))
    assert lines == [f"{label} {amount}" for label, amount in zip(RIGHT, amounts, strict=True)]


def test_an_address_beside_details_is_neither_interleaved_nor_in_their_table():
    lines = fragments("""
        Ann Lee                       Opening balance      800.00
        12 Mill Lane                  Deposits             305.50
        Dorn, WA 98052                Withdrawals          139.55
        ann@example.org               Closing balance      965.95
    """)
    assert read(lines)[:3] == ["Ann Lee", "12 Mill Lane", "Dorn, WA 98052"]
    (table,) = find_tables(replace(Page(1, 595, 842), lines=arrange(lines)))
    assert [cell.text for cell in table.cells[:2]] == ["Opening balance", "800.00"]


def test_two_parties_with_the_same_details_are_read_in_turn():
    parties = [
        [name, "Sector 20", "Phone: 8123", "Tax ID: 6969"] for name in ("Oakline", "Elmwood")
    ]
    assert read(stack(parties[0], 0) + stack(parties[1], 50)) == parties[0] + parties[1]


def test_contents_in_two_columns_are_read_down_each():
    sketch = "\n".join(
        f"7.{n}. Overview of part     {50 + n}      8.{n}. Review of part     {70 + n}"
        for n in range(1, 8)
    )
    assert [line.split()[-1] for line in read(fragments(sketch))] == [
        str(page + n) for page in (50, 70) for n in range(1, 8)
    ]


def test_short_centred_sentences_side_by_side_are_read_in_turn():
    cards = [
        ["Get 25% cashback", "up to ten pounds", "on cinema tickets"],
        ["Get one fuel", "surcharge waiver", "across all fuel stations"],
        ["Enjoy one complimentary", "domestic lounge", "access per quarter"],
    ]
    lines = [
        Line(words_at(text, 15 + 32 * place - len(text) / 2, row))
        for place, card in enumerate(cards)
        for row, text in enumerate(card)
    ]
    assert read(lines) == [text for card in cards for text in card]
