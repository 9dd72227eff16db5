"""Reading invoices and receipts from their pages."""

import json
import random
from decimal import Decimal
from pathlib import Path

import jsonschema
import msgspec
import openpyxl
import pytest

from analysis.invoices.finder import find_invoices
from analysis.invoices.parsing import parse_value
from analysis.invoices.record import Invoices
from ocr.page import Barcode, Box, Line, Page, Subdocument, Word
from tests.analysis.invoices import layouts
from tests.post import mail
from tests.printing import LETTER, bind, render, typeset, worn

SCHEMA = Path(__file__).parents[3] / "docs/schemas/invoices.schema.json"
HEAD = "Harbour Lane Tools Ltd\n14 Quay Road\nINVOICE\nInvoice No: 4711\nDate: 15 March 2024\n"
TABLE = (
    "Pos  Item    Qty  Price|Amount\n1    Shelf     1  60.00|60.00\n2    Gloves    2  20.00|40.00\n"
)


def records(*pages, scanned=False, barcodes=()):
    """The records of pages of text in a fixed-width font, where a bar sets the rest flush right."""

    def words(text, y):
        left, _, right = text.partition("|")
        x = 20
        for word in (left + right.rjust(44 - len(left)) if right else left).split(" "):
            if word:
                yield Word(word, Box(x, y, x + 6 * len(word), y + 10), 10, scanned=scanned)
            x += 6 * len(word) + 6

    def page(number, text):
        rows = enumerate(text.splitlines())
        return Page(
            number, 595, 842, [Line(list(words(row, 20 + 13 * n))) for n, row in rows if row]
        )

    made = [page(number, text) for number, text in enumerate(pages, 1)]
    made[0].barcodes = list(barcodes)
    return list(find_invoices(made, [Subdocument(1, [each.number for each in made], None)], {}))


def values(record, *names):
    return [record.fields[name].value if name in record.fields else None for name in names]


def reasons(record):
    return " ".join(check.message for check in record.checks if not check.passed)


def assert_read(record, specimen):
    assert (
        dict(zip(specimen.fields, values(record, *specimen.fields), strict=True)) == specimen.fields
    )
    pairs = zip(record.items, specimen.items, strict=True)
    assert [{name: item[name].value for name in true} for item, true in pairs] == specimen.items
    assert (record.kind, record.needs_review) == (specimen.kind, False), (
        reasons(record),
        record.fields,
    )


def test_invoices_in_random_layouts_and_six_languages_are_told_apart_and_read(read):
    languages = list(layouts.LANGUAGES) * 4
    specimens = [layouts.invoice(seed, language) for seed, language in enumerate(languages)]
    found = read(typeset(*[page for each in specimens for page in each.drawings()]))
    assert [len(record.pages) for record in found] == [len(each.pages) for each in specimens]
    for record, specimen in zip(found, specimens, strict=True):
        assert_read(record, specimen)


def test_receipts_in_six_languages_are_told_apart_and_read(read):
    specimens = [layouts.receipt(seed, language) for seed, language in enumerate(layouts.LANGUAGES)]
    found = read(typeset(*[each.drawings()[0] for each in specimens]))
    for record, specimen in zip(found, specimens, strict=True):
        assert_read(record, specimen)


def test_a_scan_gives_the_record_with_its_places_and_both_files(read, tmp_path):
    specimen = layouts.invoice(2, "de", item_count=3)
    [record] = read(bind([worn(render(typeset(*specimen.drawings()), 200)[0], skew=0.5)], 200))
    names = "supplier", "number", "date", "currency", "net", "tax", "total"
    assert values(record, *names) == [specimen.fields[name] for name in names]
    total = record.fields["total"]
    _, y, *_ = next(text for text in specimen.pages[0] if total.text in text[2])
    assert total.page == 1 and total.box[1] - 6 < y < total.box[3] + 6
    [_, row] = openpyxl.load_workbook(tmp_path / "out/invoices.xlsx")["Invoices"].values
    assert float(specimen.fields["total"]) in row
    schema = json.loads(SCHEMA.read_text())
    assert schema == msgspec.json.schema(Invoices)
    jsonschema.validate(json.loads((tmp_path / "out/invoices.json").read_text()), schema)


def test_a_misprinted_total_never_passes(read):
    specimens = [layouts.invoice(seed, item_count=2) for seed in range(100, 112)]
    for specimen in specimens:
        total = Decimal(specimen.fields["total"])
        cents = int(total % 1 * 100)
        mark = "." if specimen.fields["currency"] == "GBP" else ","
        specimen.replace(
            f"{int(total) % 10}{mark}{cents:02}", f"{(int(total) + 3) % 10}{mark}{cents:02}"
        )
    found = read(typeset(*[page for each in specimens for page in each.drawings()]))
    assert [record.needs_review for record in found] == [True] * len(specimens)


@pytest.mark.parametrize(
    ("sums", "net", "tax", "total", "due"),
    [
        ("Total|100.00\nVAT 20%|20.00\nTo pay|120.00", "100.00", "20.00", "120.00", "120.00"),
        (
            "Subtotal|100.00\nEco levy|3.00\nTax|8.24\nTotal|111.24",
            "100.00",
            "8.24",
            "111.24",
            None,
        ),
        ("Subtotal|100.00\nOddment|3.00\nTotal|103.00", "100.00", None, "103.00", None),
        ("Total|100.00\nincl. VAT 25%|20.00", "80.00", "20.00", "100.00", None),
        ("Net|100.00\nCGST 9%|9.00\nSGST 9%|9.00\nTotal|118.00", "100.00", "18.00", "118.00", None),
        (
            "Base|100.00\nIVA 21%|21.00\nIRPF 15%|-15.00\nTotal|106.00",
            "100.00",
            "21.00",
            "106.00",
            None,
        ),
        (
            "Gross Total|100.00\nCommission|15.00\nNet Amount Due|85.00",
            None,
            None,
            "100.00",
            "85.00",
        ),
        ("Total|100.00\nPrevious balance|40.00\nAmount due|140.00", None, None, "100.00", "140.00"),
        (
            "Subtotal|100.00\nPostage|5.00\nTotal|105.00\nincl. VAT|5.00",
            "100.00",
            "5.00",
            "105.00",
            None,
        ),
        ("Subtotal|100.00\nTax rate|5%\nTotal|105.00", "100.00", "5.00", "105.00", None),
        ("Total|100.00\nTotal usage|1,020.50 kWh", None, None, "100.00", None),
        (
            "Total|100.00\n Net    Must   Gross\n84.03   15.97  100.00",
            "84.03",
            "15.97",
            "100.00",
            None,
        ),
        ("Net|100.00\nVAT 20%|12.00\nTotal|112.00", "100.00", "12.00", "112.00", None),
        ("Total|100.00\nCash|150.00\nChange|50.00\nYou saved|12.00", None, None, "100.00", None),
    ],
)
def test_the_sums_are_chosen_by_arithmetic(sums, net, tax, total, due):
    [record] = records(HEAD + "Oak shelf|60.00\nGloves|40.00\n" + sums)
    assert values(record, "net", "tax", "total", "amount_due") == [net, tax, total, due]
    assert [item["amount"].value for item in record.items] == ["60.00", "40.00"]
    assert not record.needs_review, reasons(record)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Total|$100.00", "Nothing else in the document confirms"),
        ("Shelf|60.00\nGloves|40.00\nTotal|100.00\nVAT 20%|20.00", "seems to be added after"),
        ("Shelf|60.00\nGloves|40.00\nTotal|100.00\nShipping|7.00", "seems to be added after"),
        ("Shelf|60.00\nGloves|40.00\nTotal|100.00\nGrand total|131.00", "confirms the total"),
        ("Shelf|60.00\nGloves|30.00\nNet|100.00\nVAT|20.00\nTotal|120.00", "90.00, not 100.00"),
        ("Shelf|60.00\nGloves|40.00\nTotal|100.00\nPage 1 of 2", "has 2 pages"),
        ("Shelf|60.00\nGloves|40.00\nTotal net|100.00\nVAT|20.00", "labelled as a net amount"),
        ("Shelf|60.00\nGloves|40.00\nTotal|100.00\nGrand total", "No amount could be read"),
        (f"{TABLE}3    Paint     3   5.00|15.00\nTotal|100.00", "115.00, not 100.00"),
        (TABLE.replace("1  60.00", "4  60.00") + "Total|100.00", "4 times 60.00 is 240.00"),
        ("Shelf|60.00\nGloves|40.00\nNet|100.00\nVAT 19%|17.00\nTotal|117.00", "19.00, not 17.00"),
        ("Shelf|1.000\nGloves|250\nTotal|1.250", "decimals or thousands"),
    ],
)
def test_a_doubtful_total_goes_to_review_with_the_reason(body, reason):
    [record] = records(HEAD + body)
    assert record.needs_review and reason in reasons(record)


@pytest.mark.parametrize(
    ("clue", "day"),
    [
        ("Portland, OR 97205", "2024-03-04"),
        ("Prices include VAT", "2024-04-03"),
        ("Shipped 02/27/2024", "2024-03-04"),
        ("Due date: 17/04/2024", "2024-04-03"),
        ("Due date: 04/03/2024", "2024-03-04"),
        ("", None),
    ],
)
def test_an_ambiguous_date_is_settled_by_the_document_or_reviewed(clue, day):
    head = HEAD.replace("15 March 2024", "03/04/2024")
    [record] = records(f"{head}{clue}\nShelf|$60.00\nGloves|$40.00\nTotal|$100.00")
    if day:
        assert values(record, "date") == [day] and not record.needs_review
    else:
        assert reasons(record) == "03/04/2024 can mean 2024-04-03 or 2024-03-04."


@pytest.mark.parametrize(
    ("printed", "amount", "reason"),
    [
        ("", "100.00", ""),
        ("IBAN DE89 3704 0044 0532 0130 08", "100", ""),
        ("", "700.00", "The QR code asks for 700.00."),
        ("IBAN GB82 WEST 1234 5698 7654 32", "100.00", "The QR code pays another account"),
    ],
)
def test_the_qr_code_for_paying_confirms_or_contradicts_the_page(printed, amount, reason):
    text = f"BCD\n002\n1\nSCT\n\nHarbour Lane\nDE89370400440532013000\nEUR{amount}"
    code = Barcode("QRCode", text, Box(20, 400, 120, 500))
    [record] = records(f"{HEAD}Total|€100.00\n{printed}", barcodes=[code])
    assert reasons(record).startswith(reason) and record.needs_review == bool(reason)
    assert reason or values(record, "iban") == ["DE89370400440532013000"]


def test_an_earlier_balance_and_a_cash_discount_change_neither_total_nor_due_date():
    [record] = records(
        HEAD + "Previous balance|80.00\nPlan|50.00\nData|10.00\nTotal current charges|60.00\n"
        "Total amount due|140.00\nZahlung bis 22.03.2024: 2% Skonto\nohne Abzug bis 14.04.2024"
    )
    assert values(record, "total", "amount_due", "due_date") == ["60.00", "140.00", "2024-04-14"]
    assert len(record.items) == 2 and not record.needs_review


def test_a_badly_read_till_roll_is_understood():
    [record] = records(
        "KEDAI MAJU SDN BHD\nNO.37, JALAN SAGU 18\nB1ll No: 0042\n05/03/2018 11:23\n"
        "Laksa|11.60\nKopi|270\nTeh|2.00\nSub. Tota]|16 30\nRound1ng|0.00\nTetal|RM16.30\n"
        "Cash|20.00\nChange|3.70",
        scanned=True,
    )
    names = "supplier", "number", "date", "currency", "total"
    assert values(record, *names) == ["KEDAI MAJU SDN BHD", "0042", "2018-03-05", "MYR", "16.30"]
    assert [item["amount"].value for item in record.items] == ["11.60", "2.70", "2.00"]
    assert (record.kind, record.needs_review) == ("receipt", False)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LETTER),
        "Acme Ltd\nReminder\nInvoice No. 17 of 5 March 2024|119.00\nFee|5.00\nTotal|124.00",
        "Annual report 2023\nRevenue|$1,200.50\nCosts|$800.25\nTotal|$2,000.75",
        *(
            HEAD.replace("INVOICE\nInvoice", f"{title}\nRef")
            + "Net|100.00\nVAT|20.00\nTotal|120.00"
            for title in ("QUOTATION", "Purchase Order", "Lieferschein", "Devis")
        ),
    ],
)
def test_other_documents_give_no_record(text):
    assert records(text) == []


def test_a_letter_and_copies_are_not_invoices_of_their_own():
    invoice = HEAD + "Shelf|60.00\nGloves|40.00\nTotal|100.00"
    found = records("\n".join(LETTER), invoice, invoice, invoice.replace("4711", "4712"))
    assert [(each.pages, *values(each, "number", "total")) for each in found] == [
        ([2, 3], "4711", "100.00"),
        ([4], "4712", "100.00"),
    ]


def test_no_record_spans_two_documents(read):
    pages = layouts.invoice(1, "en", item_count=40).drawings()
    assert [record.pages for record in read(typeset(*pages))] == [[1, 2]]
    copies = layouts.invoice(2, "en", item_count=1).drawings() * 2
    assert [record.pages for record in read(typeset(*copies), split="pages:1")] == [[1], [2]]
    parted = read(typeset(*pages), split="pages:1")
    assert parted and all(len(record.pages) == 1 and record.needs_review for record in parted)


_PIECES = (
    "Total Subtotal VAT Net Cash Change Discount Invoice No. Date: Due Bill to: IBAN Qty "
    "Amount 19% 0,00 1.250 -5.00 (3.10) 12,50 100.00 999999999999999 03/04/24 € $ # : - , . "
    "| ² ٣ İ Price GmbH DE89 Page 1 of 2 Road 10115 Berlin"
)


def test_any_jumble_of_words_gives_sound_records():
    chance, pieces = random.Random(0), _PIECES.split()
    for attempt in range(80):
        rows = (" ".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(14))
        for record in records("INVOICE\n" + "\n".join(rows), scanned=attempt % 2):
            assert record.needs_review == bool(reasons(record))
            for name, value in record.fields.items():
                assert parse_value(name, value.value).value == value.value


def test_a_receipt_in_a_message_has_its_own_date_and_supplier(read):
    text = (
        "Your receipt from Acme Cloud Inc.\n\nReceipt number: 2041\nDate paid: 12 March 2021\n\n"
        "Storage $30.00\nSupport $12.00\nTotal $42.00\nAmount paid $42.00"
    )
    message = mail(text, subject="Thank you")
    del message["Date"], message["Subject"]
    message["Date"], message["Subject"] = "Mon, 15 Mar 2021 09:00:00 +0000", "Thank you"
    [record] = read(bytes(message))
    names = "supplier", "date", "due_date", "total"
    assert values(record, *names) == ["Acme Cloud Inc.", "2021-03-12", None, "42.00"]
