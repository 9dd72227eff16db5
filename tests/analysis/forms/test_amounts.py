"""A label takes its own amount, or has a low confidence."""

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph

from analysis import analyse
from ocr.order import arrange
from ocr.page import Box, Page
from tests.analysis.sketching import fragments, sketched
from tests.analysis.tables.setting import document, read, table


def fields(page):
    return {field.key: field for field in analyse(page, tables=True, forms=True).fields}


def values(sketch):
    return {key: field.value for key, field in fields(sketched(sketch)).items()}


def test_a_tax_rate_takes_the_tax_and_not_its_base():
    found = values("""
        Total HT                  1241,03
        TVA 5,50%       64,75        3,56
        TVA 20,00%    1176,28      235,26
        Total TTC                 1479,85
    """)
    assert (found["TVA 5,50%"], found["TVA 20,00%"]) == ("3,56", "235,26")


def test_one_of_several_amounts_is_doubtful():
    found = fields(sketched("Invoice date:  03.05.2031\n\nTotal:   65.00   3.90"))
    assert found["Total:"].confidence < 0.5 < found["Invoice date:"].confidence


def test_a_currency_that_stands_apart_goes_with_its_amount():
    assert values("SUMME         EUR        0,99") == {"SUMME": "EUR 0,99"}


def test_a_tax_form_pairs_each_line_with_the_amount_after_its_number():
    found = values("""
        1a   Wages from all employers                                  1a   987.00
        2a   Exempt interest    2a   112.00    b Taxable interest      2b   223.00
        3a   Dividends          3a   334.00    b Ordinary dividends    3b   445.00
        4    Other gains                                               4    852.00
    """)
    assert found["Exempt interest"] == "112.00"
    assert found["b Taxable interest"] == "223.00"
    assert found["Other gains"] == "852.00"


def test_a_key_takes_no_value_from_the_next_column():
    lines = fragments("""
        Please write to the office that is          the depot stays closed for the count
        named below when you need to ask            and orders that come in after noon
        for help with one of your orders.           are held until the following week,
        Helpline number:                            1234567890 being the one exception
        The office is open on each of the           that the manager has agreed to make
        working days from nine until five.          for the customers of long standing.
    """)
    found = fields(Page(1, 595, 842, arrange(lines)))
    assert not any("1234567890" in field.value for field in found.values())


def test_numbered_boxes_pair_their_labels_with_their_amounts(tmp_path):
    labels = [["1 Wages and tips", "2 Income tax withheld"], ["3 Care benefits", "4 Other plans"]]
    amounts = [["37160.56", "3894.54"], ["9873.20", "653.21"]]
    small, large = ParagraphStyle("label", fontSize=7), ParagraphStyle("value", alignment=2)
    rows = [
        [
            [Paragraph(label, small), Paragraph(amount, large)]
            for label, amount in zip(*row, strict=True)
        ]
        for row in zip(labels, amounts, strict=True)
    ]
    (page,) = read(document(table(rows, header_rows=0, colWidths=180)), tmp_path)
    found = {key: field.value for key, field in fields(page).items()}
    assert found == dict(zip(labels[0] + labels[1], amounts[0] + amounts[1], strict=True))


def test_a_value_goes_on_under_its_key_after_a_comma():
    found = values("Recipient: Dr. Ann Lee,\nHarbour laboratory")
    assert found == {"Recipient:": "Dr. Ann Lee,\nHarbour laboratory"}


def test_a_receipt_that_lies_upside_down_has_its_fields():
    page = sketched("Date: 03.05.2031\nTotal: 7.70")
    for word in page.words:
        left, top, right, bottom = word.box
        word.box, word.turn = Box(595 - right, 842 - bottom, 595 - left, 842 - top), 180
    total = fields(page)["Total:"]
    assert (total.value, total.value_words) == ("7.70", page.words[-1:])
    assert total.value_box == page.words[-1].box


def test_a_card_slip_has_its_amount_on_the_next_line():
    assert values("MONTANT :\n              14,50 EUR") == {"MONTANT :": "14,50 EUR"}


def test_the_number_of_an_empty_line_is_no_value_and_an_arrow_is_no_key():
    page = sketched("""
        1    Wages and salaries             1
        2    Taxable interest               2        310
        3    Ordinary dividends             3
        4    This is your income      G     4     41,510
        5    Standard deduction             5
    """)
    fields = analyse(page, tables=True, forms=True).fields
    filled = [(field.key, field.value) for field in fields if field.value]
    assert filled == [("Taxable interest", "310"), ("This is your income", "41,510")]


def test_neither_an_instruction_nor_a_labels_second_line_is_a_value():
    page = sketched("""
        Date: 03/02/2031
        Phone: 555 0100
        Town: Dorn

        Trade name        (if you have one)

        CAMPAIGN MANAGER
        ADDRESS LINE
    """)
    for word in page.words:
        word.font = 1
    fields = analyse(page, tables=True, forms=True).fields
    assert [field.value for field in fields if field.value] == ["03/02/2031", "555 0100", "Dorn"]
