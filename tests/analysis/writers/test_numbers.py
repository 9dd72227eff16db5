import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.text.numbers import ColumnSurvey, Notation, is_ambiguous, notations, read_number


def values(*columns):
    """The values of the first column, with None for a cell that stays text."""
    notation = notations([ColumnSurvey(column) for column in columns])[0]
    return [(number := read_number(text, notation)) and number.value for text in columns[0]]


@pytest.mark.parametrize(
    ("text", "value", "pattern"),
    [
        ("-12.50", -12.5, "0.00"),
        ("0", 0, "0"),
        ("0.125", 0.125, "0.000"),
        ("1,284.50", 1284.5, "#,##0.00"),
        ("1.284,50", 1284.5, "#,##0.00"),
        ("12 500", 12500, "#,##0"),
        ("12.5%", 0.125, "0.0%"),
        ("$ 40", 40, r"\$\ 0"),
        ("95,00 €", 95, r"0.00\ \€"),
        ("(800)", -800, r"0;\(0\)"),
        ("−3", -3, r"0;\−0"),
    ],
)
def test_a_number_keeps_its_value_and_its_look(text, value, pattern):
    assert read_number(text, Notation()) == (value, pattern)


@pytest.mark.parametrize(
    "text",
    ["00417", "1234567890123456", "+441134960000", "12.03.2024", "1.2.3", "10-12", "(5", "1,250"],
)
def test_codes_and_doubtful_numbers_stay_text(text):
    assert read_number(text, Notation()) is None


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        (["1,250", "3.5"], 1250),
        (["1,250", "3,5"], 1.25),
        (["1,250", "950"], 1250),
        (["$1,250"], 1250),
        (["1.250", "2.000.000"], 1250),
        (["1.250", "0.375"], 1.25),
    ],
)
def test_the_rest_of_the_table_settles_a_doubtful_mark(texts, value):
    assert values(texts)[0] == value


def test_a_table_that_mixes_notations_settles_nothing():
    assert values(["1,250", "3.5", "3,5"]) == [None, 3.5, 3.5]


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(-(10**13), 10**13), st.sampled_from([",.", ".,", " ,", "'."]))
def test_money_reads_back_in_every_notation(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_number(text, Notation()).value == cents / 100


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["USD 1,043.00", "299,40 EUR", "R$ 12,50", "1 240,00 zł"], [1043, 299.4, 12.5, 1240]),
        (["64.20-", "1,120.00 -", "7,50- €", "310.00+"], [-64.2, -1120, -7.5, 310]),
        (["$ (1,200)", "(12.5)%", "- 40", "-EUR 3.00"], [-1200, -0.125, -40, -3]),
        (["1.200,-", "Fr. 45.–", "Rs. 1,23,456.50"], [1200, 45, 123456.5]),
        (["—12.40", "USD $ 11.00", "$6,205.", "7.59E-15"], [-12.4, 11, 6205, 7.59e-15]),
        (["0,99 B", "5,98 A", "2,00- A"], [0.99, 5.98, -2]),
        (["1.50 B", "2.25 M", "41.07 T", "3."], [None, None, 41.07, None]),
        (["8 581 kWh", "40 kWh"], [8581, 40]),
        (["5 kg", "20 g", "4,00 S"], [None] * 3),
        (["134 144", "3.5 - 5.2", "96 - 106", "20 - 29"], [None] * 4),
        (["10.00 CR", "4.00 DR"], [10, -4]),
        (["25.00", "10.00 CR"], [25, -10]),
        (["10,00 H", "4,00 S"], [10, -4]),
        (["840¹", "1,450.00*", "10³", "840¹²"], [840, 1450, None, None]),
        (["14⁹⁹", "8²⁵"], [14.99, 8.25]),
        (["$14⁹⁹"], [14.99]),
        (["65+", "2019-", "ISO 9001", "A4", "-5 CR"], [None] * 5),
        (["75,536", "3.545", "4,731", "950"], [75536, None, 4731, 950]),
        (["1.250", "950"], [1250, 950]),
        (["1.250", "9"], [None, 9]),
    ],
)
def test_amounts_are_read_as_a_clerk_would_add_them(column, expected):
    assert values(column) == expected


def test_a_column_settles_its_own_mark_before_the_table_does():
    assert values(["1,250", "3,5"], ["3.5", "4.25"]) == [1.25, 3.5]


def test_days_beside_amounts_with_decimal_commas_are_no_numbers():
    days, amounts = ["28.02", "15.03"], ["1.250", "13,00"]
    assert values(days, amounts) == [None, None]
    assert values(amounts, days) == [1250, 13]


def test_an_amount_that_stays_text_among_numbers_is_pointed_out():
    texts = ["S43.115", "€ 21 74", "840¹²", "00417", "10-12", "12.03.2024", "n/a"]
    found = [text for text in texts if is_ambiguous(text, Notation(is_numeric=True))]
    assert found == texts[:3]
