"""Values that look right but are not must go to review, or be left out."""

import pytest

from tests.analysis.invoices.test_reading import HEAD, reasons, records, values

ITEMS = "Shelf|60.00\nGloves|40.00\n"
SHOP = "Corner Market\n12 Main St\nAustin, TX 78701\n"
SALE = "03/14/2024 12:31\n" + ITEMS + "Total|100.00\nCash|120.00\nChange|20.00"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (ITEMS + "VAT 20%   100.00|20.00\nTotal|100.00", "seems to be added after"),
        (ITEMS + "Total excl. VAT|100.00\nVAT|7.00\nPaid|100.00", "before tax"),
        ("Cream   100.00   18% IGST|18.00\nTotal|18.00", "the tax on 100.00"),
        (ITEMS + "Total|100.00\nCash|150.00\nChange|30.00", "less the change is 120.00"),
        ("Shelf|60.01\nGloves|40.00\nRounding|-0.01\nTotal|100.01", "rounding of -0.01"),
        (ITEMS + "Total|100.00\nTPS|5.00", "whether this amount includes the tax"),
        (
            "VAT    Net    Tax   Total\n15%  60.00   9.00   69.00\n25%  40.00  10.00   50.00",
            "leave out the tax",
        ),
        (ITEMS + "Total promo|100.00", "the sum of something else"),
    ],
)
def test_another_sum_does_not_pass_for_a_total_that_is_lost(body, reason):
    [record] = records(HEAD + body)
    assert reason in reasons(record)


@pytest.mark.parametrize(
    ("sums", "tax", "total"),
    [
        ("TOTAL (incl. VAT 20.00)|100.00", "20.00", "100.00"),
        ("TOTALE|100.00\ndi cul IVA|9.09", "9.09", "100.00"),
        ("Subtotal|100.00\nTaxable @2%|2.00\nTotal|102.00", "2.00", "102.00"),
        ("Subtotal|100.00\nGST 5%|5.00\nTotal|105\nPAY: 105", "5.00", "105.00"),
    ],
)
def test_a_till_s_short_forms_of_tax_and_total(sums, tax, total):
    [record] = records(HEAD + ITEMS + sums, scanned=True)
    assert values(record, "tax", "total") == [tax, total]


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ("Order details\nLunch\n", "Little in the document"),
        (SHOP.replace("Corner", "Corn[er"), "hard to read"),
    ],
)
def test_a_receipt_s_doubtful_supplier_goes_to_review(head, reason):
    [record] = records(head + SALE, scanned=True)
    assert record.kind == "receipt" and reason in reasons(record)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (ITEMS + "Subtotal|100.00\nXYZ 25%|25.00\nTotal|125.00", "25.00 may be one"),
        ("Due: 14 April 2024\nDue: 20 April 2024\n" + ITEMS + "Total|100.00", "20 April 2024"),
    ],
)
def test_a_tax_under_an_unknown_name_and_a_second_due_date_go_to_review(body, reason):
    [record] = records(HEAD + body)
    assert reason in reasons(record)


def test_tax_that_is_rounded_to_whole_units_passes():
    [record] = records(HEAD + "Shelf|12345\nSubtotal|12345\nVAT 19%|2346\nTotal|14691")
    assert values(record, "tax") == ["2346.00"] and not record.needs_review


def test_the_receipts_that_an_invoice_lists_do_not_give_its_number_or_date():
    listed = (
        "Receipt no: 8352  Date: 2 March 2024|60.00\nReceipt no: 8391  Date: 9 March 2024|40.00"
    )
    [record] = records(f"{SHOP}INVOICE 4711\n15 March 2024\n{listed}\nTotal|100.00")
    assert values(record, "number", "date") == ["4711", "2024-03-15"]


@pytest.mark.parametrize(
    ("head", "supplier"),
    [
        ("Harbour\nLane\n", "Harbour Lane"),
        ("Harbour Lane Ltd supplies tools for every trade and home\n", "Harbour Lane Ltd"),
    ],
)
def test_a_supplier_s_name_is_whole_and_without_its_slogan(head, supplier):
    body = "\nINVOICE\nInvoice No: 4711\nDate: 15 March 2024\n" + ITEMS + "Total|100.00\n"
    [record] = records(head + body + "www.harbourlane.example")
    assert values(record, "supplier") == [supplier]


def test_an_annex_with_its_own_page_numbers_belongs_to_its_invoice():
    sums = "Page 1 of 1\n" + ITEMS + "Total|100.00"
    [record] = records(HEAD + sums, "Annex to invoice 4711\n" + sums)
    assert record.pages == [1, 2]


def test_a_notice_above_the_shop_s_name_is_not_the_supplier():
    notice = "Rate us HIGHLY SATISFIED and\nReceive ONE FREE ITEM\nand tell us about your visit.\n"
    [record] = records(notice + "\n" + SHOP + SALE, scanned=True)
    assert values(record, "supplier") == ["Corner Market"] and not record.needs_review


@pytest.mark.parametrize(
    ("lines", "number"),
    [
        ("Receipt no. 8352\n", "8352"),
        ("Beleg-Nr. 3113\nReceipt no. 8352\n", None),
        ("DOCUMENTO N. 0411-0081\n", "0411-0081"),
        ("Kvitt:66907\nId:000067-002\n", "66907"),
        ("Agent ID 114500\n", None),
        ("Number: XXXXXXXXXXXX0041\n", None),
    ],
)
def test_a_receipt_passes_without_a_doubtful_number(lines, number):
    [record] = records(SHOP + lines + SALE, scanned=True)
    assert values(record, "number") == [number] and not record.needs_review


@pytest.mark.parametrize(
    ("dates", "day"),
    [
        ("Date paid July 19, 2024\n\n\nJul 19 – Aug 19, 2024", "2024-07-19"),
        ("Date: 25-03-12\nCard 2025-03-12", "2025-03-12"),
        ("Kvitto\nDatum: 25-03-12", "2025-03-12"),
        ("Datum: 25-03-12", "2012-03-25"),
        ("Palo Alto California 94301\n04/07/2017", "2017-04-07"),
    ],
)
def test_periods_and_short_dates(dates, day):
    head = HEAD.replace("Date: 15 March 2024", dates)
    [record] = records(head + ITEMS + "Total|100.00")
    assert values(record, "date") == [day] and not record.fields["date"].doubt


@pytest.mark.parametrize(
    "text",
    [
        "The Council Inc.\nSeptember 26, 2024\nDear Mr. Henson:\nI am to acknowledge with\n"
        "thanks receipt of check in the amount\nof $160,888.00, being the fourth\ninstalment.",
        "February 17, 2023\nWe will pay the agency a total of $442.00 for its work, on sight of\n"
        "receipts.",
        "Hire Cars GmbH\nMietvertrag Nr. 1095\nDatum 09.09.2023\nNetto|100,00\nMwSt 19%|19,00\n"
        "Total|119,00",
    ],
)
def test_a_letter_or_a_contract_with_an_amount_gives_no_record(text):
    assert records(text, scanned=True) == []


def test_the_next_invoice_s_date_is_not_this_one_s():
    dates = "Facture du 11/12/2022\nProchaine facture vers le 09/02/2023\nPrélevé le 28/12/2022"
    [record] = records(HEAD.replace("Date: 15 March 2024", dates) + ITEMS + "Total|100.00")
    assert values(record, "date", "due_date") == ["2022-12-11", "2022-12-28"]


def test_a_minus_before_a_tax_code_takes_an_item_off():
    sale = "03/14/2024\nShelf|60.00 A\nGloves|46.50 A\n345923|6.50-A\nTotal|100.00"
    [record] = records(SHOP + sale, scanned=True)
    assert [item["amount"].value for item in record.items] == ["60.00", "46.50", "-6.50"]


def test_a_customer_in_a_list_of_labels_without_colons():
    lines = "Customer      Ada Moss\nOrder ID      6518\nRestaurant    Fly Chicken\n"
    [record] = records(SHOP + lines + SALE)
    assert values(record, "buyer") == ["Ada Moss"]


def test_a_town_before_a_wide_gap_and_its_postcode_is_not_the_supplier():
    head = "PYT\n1050 N.   Hancock St\nPhiladelphia, PA    19123\nph 215-964-9009\n"
    [record] = records(head + SALE, scanned=True)
    assert values(record, "supplier") == ["PYT"]
