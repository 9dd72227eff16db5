import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.writers.numbers import decimal_mark, read_number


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
    assert read_number(text, None) == (value, pattern)


@pytest.mark.parametrize(
    "text",
    ["00417", "1234567890123456", "+441134960000", "12.03.2024", "1.2.3", "10-12", "(5", "1,250"],
)
def test_codes_and_doubtful_numbers_stay_text(text):
    assert read_number(text, None) is None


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
    assert read_number(texts[0], decimal_mark(texts)).value == value


def test_a_table_that_mixes_notations_settles_nothing():
    assert decimal_mark(["1,250", "3.5", "3,5"]) is None


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(-(10**13), 10**13), st.sampled_from([",.", ".,", " ,", "'."]))
def test_money_reads_back_in_every_notation(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read_number(text, None).value == cents / 100
