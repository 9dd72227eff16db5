"""Typed values, the checks on a record, and its exports."""

import csv
import io
from datetime import date, datetime

import openpyxl
import pytest

from analysis.invoices.checks import check
from analysis.invoices.parsing import parse_value
from analysis.invoices.record import Adjustment, Invoice, TaxLine, Value
from analysis.writers.invoice_exports import write_csv, write_workbook

TODAY = date(2024, 6, 1)
SOUND = {
    "supplier": "Nordlicht GmbH",
    "supplier_tax_id": "DE136695976",
    "number": "R-17",
    "date": "2024-03-05",
    "due_date": "2024-04-04",
    "net": "100.00",
    "tax": "19.00",
    "total": "119.00",
    "iban": "DE89370400440532013000",
}


def values(**texts):
    return {name: Value(text) for name, text in texts.items() if text is not None}


def record(**changes):
    items = [values(quantity="4", unit_price="20.00", amount="80.00"), values(amount="20.00")]
    return Invoice(pages=[1, 2], fields=values(**SOUND | changes), items=items)


def failures(invoice):
    checked = check(invoice, TODAY)
    failed = {each.code for each in checked.checks if not each.passed}
    assert checked.needs_review == bool(failed)
    return failed


@pytest.mark.parametrize(
    ("name", "text", "conventions", "value"),
    [
        ("total", "1.234,5 €", (), "1234.50"),
        ("total", "$1,234.50", (), "1234.50"),
        ("total", "(12.00)", (), "-12.00"),
        ("total", "1 250,-", (), "1250.00"),
        ("total", "1.250", (",",), "1250.00"),
        ("unit_price", "0.025", (), "0.025"),
        ("tax_rate", "5,50 %", (), "5.5"),
        ("quantity", "200", (), "200"),
        ("date", "2024-03-05", (), "2024-03-05"),
        ("date", ":5 March 2024", (), "2024-03-05"),
        ("date", "5. März 2024", (), "2024-03-05"),
        ("date", "March 5th, 2024", (), "2024-03-05"),
        ("date", "5 de marzo de 2024", (), "2024-03-05"),
        ("date", "05.03.24", (), "2024-03-05"),
        ("date", "03/05/2024", (None, False), "2024-03-05"),
        ("currency", "€", (), "EUR"),
        ("currency", "chf", (), "CHF"),
        ("iban", "IBAN: de89 3704 0044 0532 0130 00", (), "DE89370400440532013000"),
    ],
)
def test_typed_text_becomes_a_value(name, text, conventions, value):
    assert parse_value(name, text, *conventions).value == value


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("total", "1,250", "can mean 1250 or 1.250"),
        ("total", "NaN", "Enter a number"),
        ("total", "1e9", "Enter a number"),
        ("total", "9" * 40, "Enter a number"),
        ("date", "03/05/2024", "can mean 2024-05-03 or 2024-03-05"),
        ("date", "31.02.2024", "Enter a date"),
        ("currency", "$", "three-letter code"),
        ("supplier", " ", "Enter a value"),
    ],
)
def test_unclear_text_is_refused_with_the_reason(name, text, message):
    with pytest.raises(ValueError, match=message):
        parse_value(name, text)


@pytest.mark.parametrize(
    ("changes", "codes"),
    [
        ({}, set()),
        ({"total": "191.00"}, {"net_plus_tax", "total_confirmed"}),
        ({"net": "110.00", "total": "129.00"}, {"items_sum"}),
        ({"number": None}, {"missing"}),
        ({"date": "2042-03-05"}, {"dates"}),
        ({"due_date": "2024-03-04"}, {"dates"}),
        ({"iban": "DE89370400440532013001"}, {"iban"}),
        ({"supplier_tax_id": "DE136695977"}, {"tax_id"}),
        ({"supplier_tax_id": "201/113/40209"}, set()),
        ({"amount_due": "19.00"}, {"amount_due"}),
    ],
)
def test_each_fault_fails_its_own_check(changes, codes):
    assert failures(record(**changes)) == codes


def test_items_rates_and_prepayments_are_checked():
    invoice = record(amount_due="19.00")
    invoice.adjustments = [Adjustment("amount_due", Value("-100.00"))]
    assert failures(invoice) == set()
    invoice.items[0]["quantity"] = Value("5")
    invoice.taxes = [TaxLine(Value("19.00"), Value("7"), Value("100.00"))]
    assert failures(invoice) == {"item_product", "tax_rate"}
    invoice.items[0]["discount"] = Value("20%")
    assert failures(invoice) == {"tax_rate"}


def test_the_largest_numbers_are_checked_like_any_others():
    invoice = record()
    invoice.items[0] |= values(quantity="9" * 15, unit_price="9" * 15)
    assert failures(invoice) == {"item_product"}


def test_a_net_amount_worked_out_from_the_total_does_not_confirm_it():
    invoice = record()
    invoice.items = []
    invoice.fields["net"].derived = True
    assert failures(invoice) == {"total_confirmed"}


def test_a_correction_ends_the_doubt():
    invoice = record()
    invoice.fields["date"].doubt = "It can mean two days."
    assert failures(invoice) == {"doubtful"}
    invoice.fields["date"] = parse_value("date", "2024-03-05")
    assert failures(invoice) == set()


def test_exports_have_typed_cells_inert_text_and_negative_credit_notes():
    credit = record(supplier="=1+1")
    credit.kind = "credit_note"
    entries = [(["a.pdf"], check(record(total="191.00"), TODAY)), (["b.pdf"], check(credit, TODAY))]
    data, text = io.BytesIO(), io.StringIO()
    write_workbook(entries, data, ["file"])
    write_csv(entries, text, ["file"])

    book = openpyxl.load_workbook(data)
    headings, *rows = book["Invoices"].rows
    first, second = ({h.value: c for h, c in zip(headings, row, strict=True)} for row in rows)
    assert (first["total"].value, first["date"].value) == (191, datetime(2024, 3, 5))
    assert "not 191.00" in first["reasons"].value
    assert first["total"].fill.fgColor.rgb != second["total"].fill.fgColor.rgb
    assert (second["total"].value, second["supplier"].data_type) == (-119, "s")
    assert [row[-1] for row in book["Items"].values] == ["amount", 80, 20, -80, -20]
    row = list(csv.DictReader(io.StringIO(text.getvalue())))[1]
    assert (row["file"], row["supplier"], row["total"]) == ("b.pdf", "'=1+1", "-119.00")
