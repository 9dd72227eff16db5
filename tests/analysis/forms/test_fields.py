import json
from pathlib import Path

import jsonschema
import pytest

from analysis import analyse
from analysis.writers.forms import write_forms
from analysis.writers.tables import write_tables
from ocr.page import Box, Line, Widget
from tests.analysis.sketching import analysed, sketched, square, words_at
from tests.analysis.tables.setting import document, table
from tests.printing import scan, typeset

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/schemas/forms.schema.json").read_text())


def pairs(sketch):
    fields = analyse(sketched(sketch), tables=False, forms=True).fields
    return [(field.key, field.mark.checked if field.mark else field.value) for field in fields]


def forms_json(pdf, folder):
    pages = analysed(pdf, folder)
    write_forms(pages, folder)
    write_tables(pages, folder)
    forms = json.loads((folder / "forms.json").read_text())
    jsonschema.validate(forms, SCHEMA)
    return forms


def values(forms):
    return [(field["key"], field["value"]) for field in forms["fields"]]


def test_keys_with_colons_may_share_a_line_repeat_or_be_empty():
    assert pairs("""
        First name: Ada Last name: King
        Phone: 555 0100        Fax:
        Phone: 555 0199        Time: 10:30
    """) == [
        ("First name:", "Ada"),
        ("Last name:", "King"),
        ("Phone:", "555 0100"),
        ("Fax:", ""),
        ("Phone:", "555 0199"),
        ("Time:", "10:30"),
    ]


def test_a_value_takes_its_further_lines_and_stops_at_the_next_key():
    assert pairs("""
        Address:   12 Mill Lane
                   Dorn DN4 7PQ
        Country:   England

        Remarks:
        Leave it at the door
        behind the shed
    """) == [
        ("Address:", "12 Mill Lane\nDorn DN4 7PQ"),
        ("Country:", "England"),
        ("Remarks:", "Leave it at the door\nbehind the shed"),
    ]


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        (
            "Invoice No. 1042\nDue date      3 May 2031",
            {"Invoice No.": "1042", "Due date": "3 May 2031"},
        ),
        (
            "Rechnungsnummer    R-77\nMwSt. 19%    3,80 €",
            {"Rechnungsnummer": "R-77", "MwSt. 19%": "3,80 €"},
        ),
        (
            "Nom : Roux\nDate de naissance   04/02/1980",
            {"Nom :": "Roux", "Date de naissance": "04/02/1980"},
        ),
        ("Name____Ada King____\nDate:3/4/31", {"Name": "Ada King", "Date:": "3/4/31"}),
        ("Name     : Ada\nCountry  : Peru", {"Name :": "Ada", "Country :": "Peru"}),
        (
            "Order date     Terms\n3/4/31         30 days",
            {"Order date": "3/4/31", "Terms": "30 days"},
        ),
    ],
)
def test_keys_are_found_without_a_colon_and_however_it_is_spaced(sketch, expected):
    assert dict(pairs(sketch)) == expected


@pytest.mark.parametrize(
    "sketch",
    [
        """
        The miller had only one thing to say about the flood and the
        damage: nothing could be done before the spring. He wrote to the
        council as follows: the weir must be mended by 12 May at 10:30.
        """,
        """
        Chapter 2: The Flood

        Figure 3: The weir in 1902

        Dear Ms King:
        """,
        """
        Miller: the water came up to the sill of the door that night
        Clerk: and nobody thought to open the gate of the weir
        Miller: we could not get near it for the wind and the rain
        """,
        """
        The river ................ 3
        The mills ................ 9
        The bridges .............. 21
        """,
    ],
    ids=["prose", "captions", "dialogue", "contents"],
)
def test_no_field_is_invented_in_running_text(sketch):
    assert pairs(sketch) == []


def test_the_rows_of_a_table_are_no_fields_but_its_total_is():
    assert pairs("""
        Item           Quantity     Price
        Oak plank      4            80.00
        Ash plank      2            30.00
        Elm plank      1            25.00

                       Total       135.00
    """) == [("Total", "135.00")]


@pytest.mark.parametrize(
    "sketch",
    [
        "Married?   ☑ Yes   ☐ No",
        "Married?   Yes ☑   No ☐",
        "Married?   [X] Yes   [ ] No",
        "Married?\n☑ Yes\n☐ No",
    ],
)
def test_checkboxes_take_their_label_from_either_side_and_know_their_question(sketch):
    fields = analyse(sketched(sketch), tables=False, forms=True).fields
    assert [(f.question, f.key, f.mark.checked) for f in fields] == [
        ("Married?", "Yes", True),
        ("Married?", "No", False),
    ]


def test_confidence_falls_with_weaker_evidence_and_with_a_doubtful_reading():
    def confidence(sketch, read=1.0):
        page = sketched(sketch)
        page.words[-1].confidence = read
        return analyse(page, tables=False, forms=True).fields[0].confidence

    assert confidence("Date: 3/4/31") > confidence("Date    3/4/31")
    assert confidence("Date: 3/4/31") > confidence("Date: 3/4/31", read=0.4)


def application(canvas):
    for y, key, value in (
        (270, "Vessel", "Morning Star"),
        (245, "Harbour", "Whitby"),
        (220, "Berth", ""),
    ):
        canvas.drawString(30, y, key)
        canvas.line(85, y - 3, 260, y - 3)
        canvas.drawString(95, y, value)
    for x, key, value in (30, "Skipper", "Ada King"), (190, "Tonnage", "412"):
        canvas.rect(x, 160, 160, 38)
        canvas.setFont("Helvetica", 8)
        canvas.drawString(x + 4, 187, key)
        canvas.setFont("Helvetica", 12)
        canvas.drawString(x + 8, 167, value)
    for x, label in (30, "Cargo"), (130, "Passengers"):
        canvas.rect(x, 120, 11, 11)
        canvas.drawString(x + 17, 121, label)
    canvas.lines([(30, 120, 41, 131), (30, 131, 41, 120)])
    canvas.drawString(40, 74, "4 May 2031")
    canvas.line(30, 70, 180, 70)
    canvas.setFont("Helvetica", 8)
    canvas.drawString(30, 60, "Date")


@pytest.mark.parametrize("make", [typeset, scan])
def test_values_on_lines_in_boxes_and_over_captions(make, tmp_path):
    forms = forms_json(make(application, size=(380, 310), font="Helvetica"), tmp_path)
    assert values(forms) == [
        ("Vessel", "Morning Star"),
        ("Harbour", "Whitby"),
        ("Berth", ""),
        ("Skipper", "Ada King"),
        ("Tonnage", "412"),
        ("Cargo", True),
        ("Passengers", False),
        ("Date", "4 May 2031"),
    ]
    left, _, right, _ = forms["fields"][2]["value_box"]
    assert (left, right) == pytest.approx((85, 260), abs=3)


def test_an_interactive_form_gives_its_values_and_states(tmp_path):
    def draw(canvas):
        form = canvas.acroForm
        canvas.drawString(50, 705, "Full name:")
        form.textfield(name="name", value="Ada King", x=120, y=698, width=200, height=20)
        canvas.drawString(50, 675, "Town")
        form.textfield(name="town", x=120, y=668, width=200, height=20)
        form.textfield(name="f3", tooltip="Member since", value="2019", x=400, y=400, height=20)
        form.checkbox(name="news", checked=True, x=50, y=630, size=12)
        canvas.drawString(68, 632, "Send me news")
        for x, size in (50, "Small"), (150, "Large"):
            form.radio(name="size", value=size[0], selected=size == "Large", x=x, y=560, size=12)
            canvas.drawString(x + 18, 562, size)

    forms = forms_json(typeset(draw), tmp_path)
    assert [(f["name"], f["key"], f["value"]) for f in forms["fields"]] == [
        ("name", "Full name", "Ada King"),
        ("town", "Town", ""),
        ("news", "Send me news", True),
        ("size", "Small", False),
        ("size", "Large", True),
        ("f3", "Member since", "2019"),
    ]


@pytest.mark.parametrize("make", [typeset, scan])
def test_checkboxes_in_a_table_are_listed_with_their_cells(make, tmp_path):
    def draw(canvas):
        canvas.grid([30, 150, 220, 290], [130, 105, 80, 55])
        for x, y, text in (
            (36, 113, "Task"),
            (160, 113, "Done"),
            (230, 113, "Paid"),
            (36, 88, "Roof"),
            (36, 63, "Fence"),
        ):
            canvas.drawString(x, y, text)
        for x, y in (170, 87), (240, 87), (170, 62), (240, 62):
            canvas.rect(x, y, 11, 11)
        canvas.lines([(170, 62, 181, 73), (170, 73, 181, 62)])
        canvas.rect(30, 20, 11, 11)
        canvas.drawString(47, 21, "Urgent")

    boxes = forms_json(make(draw, size=(320, 160), font="Helvetica"), tmp_path)["checkboxes"]
    assert {(b["question"], b["label"]): b["checked"] for b in boxes} == {
        ("Roof", "Done"): False,
        ("Roof", "Paid"): False,
        ("Fence", "Done"): True,
        ("Fence", "Paid"): False,
        (None, "Urgent"): False,
    }
    assert [b["cell"] for b in boxes if b["checked"]] == [{"table": 1, "row": 2, "column": 1}]


def test_an_invoice_gives_its_details_and_totals_but_not_its_items():
    assert pairs("""
        Invoice date    3 May 2031
        Terms           Net 30

        Bill to
        Acme Corp
        1 Main Street
        Springfield 62701


        Description        Qty     Unit price     Amount
        Oak plank          2       10.00          20.00
        Delivery charge    1       5.00           5.00
        Service fee        3       7.00           21.00
                                   Subtotal       46.00
                                   Balance due    49.68
    """) == [
        ("Invoice date", "3 May 2031"),
        ("Terms", "Net 30"),
        ("Bill to", "Acme Corp\n1 Main Street\nSpringfield 62701"),
        ("Subtotal", "46.00"),
        ("Balance due", "49.68"),
    ]


@pytest.mark.parametrize(("pitch", "width", "height"), [(12, 12, 26), (16, 14, 14)])
def test_a_value_with_one_character_to_a_box_is_whole(pitch, width, height, tmp_path):
    filled = [("Favourite sport", "SKI JUMP"), ("Account number", "40173329"), ("Postcode", "")]

    def draw(canvas):
        for y, (label, value) in zip((700, 660, 620), filled, strict=True):
            canvas.drawString(60, y, label)
            for index, character in enumerate(value.ljust(10)):
                canvas.rect(150 + index * pitch, y + 4 - height / 2, width, height)
                canvas.drawCentredString(150 + index * pitch + width / 2, y, character)

    assert values(forms_json(typeset(draw), tmp_path)) == filled


@pytest.mark.parametrize("sketch", ["Surname:\n☑ Member", f"Surname:{' ' * 20}☑ Member"])
def test_a_checkbox_does_not_take_the_label_of_an_interactive_field_for_its_question(sketch):
    page = sketched(sketch, widgets=[Widget("text", "f1", square(10, 0, 12), value="Dorn")])
    fields = analyse(page, tables=False, forms=True).fields
    assert [(field.key, field.question) for field in fields] == [("Surname:", ""), ("Member", "")]


@pytest.mark.parametrize(("key", "value"), [("Phone:", "555 0100"), ("Count:", "12")])
def test_a_checkbox_leaves_the_value_before_it_to_its_own_key(key, value):
    assert pairs(f"{key}   {value}  ☑    Approved") == [(key, value), ("Approved", True)]


def test_a_row_of_headings_takes_the_row_under_it_and_not_one_another():
    assert pairs("""
        Carrier        Route         Account number     Terms
        Northline      Coastal       88120              Prepaid
    """) == [
        ("Carrier", "Northline"),
        ("Route", "Coastal"),
        ("Account number", "88120"),
        ("Terms", "Prepaid"),
    ]


def test_long_prompts_in_boxes_take_entries_in_the_type_of_the_other_values(tmp_path):
    filled = [
        ("Name", "Ada King"),
        ("Town", "Whitby"),
        ("Phone", "555 0100"),
        ("Vessel", "Morning Star"),
        ("If the vessel was renamed, what it was called when it was built", "Northern Light"),
    ]

    def draw(canvas):
        for index, (key, value) in enumerate(filled):
            y = 700 - 34 * index
            canvas.rect(50, y, 400, 34)
            canvas.setFont("Helvetica", 7)
            canvas.drawString(53, y + 25, key)
            canvas.setFont("Courier", 11)
            canvas.drawString(56, y + 8, value)

    assert values(forms_json(typeset(draw), tmp_path)) == filled


def test_checkboxes_close_together_are_no_comb(tmp_path):
    def draw(canvas):
        for index in range(5):
            canvas.rect(100 + 30 * index, 700, 10, 10)
            canvas.drawString(114 + 30 * index, 701, "ABCDE"[index])

    assert [box["label"] for box in forms_json(typeset(draw), tmp_path)["checkboxes"]] == [*"ABCDE"]


def test_a_grid_of_labels_and_values_gives_every_pair(tmp_path):
    rows = [["Make", "Volvo", "Trim", "Estate"], ["Seen by", "", "First registered", "2027"]]
    rows.append(["Mileage", "48,200", "Paint", "Blue"])
    bold = [("FONT", (column, 0), (column, -1), "Helvetica-Bold") for column in (0, 2)]
    pdf = document(table(rows, "grid", *bold, header_rows=0, colWidths=100))
    expected = [(row[at], row[at + 1]) for row in rows for at in (0, 2)]
    assert values(forms_json(pdf, tmp_path)) == expected


def test_the_longest_label_in_a_column_is_parted_from_its_value(tmp_path):
    details = [("Invoice no.", "2041"), ("Statement period", "March 2031"), ("Terms", "Net 30")]

    def draw(canvas):
        x = 60 + canvas.stringWidth("Statement period") + 10
        for y, (label, value) in zip((700, 684, 668), details, strict=True):
            canvas.drawString(60, y, label)
            canvas.drawString(x, y, value)

    assert values(forms_json(typeset(draw), tmp_path)) == details


def test_a_colon_in_a_transaction_makes_no_field():
    assert (
        pairs("""
        Date      Description              Amount     Balance
        02 Mar    Corner Shop               12.40    1,191.70
        03 Mar    City Water Ref: 88120     34.00    1,157.70
        05 Mar    Cafe Rio                  16.04    1,141.66
    """)
        == []
    )


def test_a_tax_form_line_skips_its_repeated_number():
    assert pairs("""
        Name: Ada King
        1 Wages and tips . . . . . . . .   1     52,000
        2 Taxable interest . . . . . . .   2      1,310
    """)[1:] == [("1 Wages and tips", "52,000"), ("2 Taxable interest", "1,310")]


def test_a_receipt_has_its_sums_as_fields_but_not_its_items():
    assert pairs("""
        Date: 12/03/31      Till: 3
        Time: 14:22

        Coffee                 7.00
        Cheese toast           9.50
        Mineral water          3.20
        Total                 19.70
        Tendered              20.00
    """)[3:] == [("Total", "19.70"), ("Tendered", "20.00")]


def test_a_line_of_an_address_is_no_key():
    assert pairs("""
        Bill to:                     Ship to:
        Harbour Hotels               The Harbour Inn
        Accounts Department          Unit 4, Canal Works
        22 Quay Street               Lyme Regis
    """) == [
        ("Bill to:", "Harbour Hotels\nAccounts Department\n22 Quay Street"),
        ("Ship to:", "The Harbour Inn\nUnit 4, Canal Works\nLyme Regis"),
    ]


def test_a_name_over_a_complete_key_is_no_part_of_it():
    assert pairs("Northern Mutual\nAccount number: 0031") == [("Account number:", "0031")]


def test_a_label_over_a_box_has_what_is_in_it_or_is_blank():
    boxes = [square(column, 1, 20).grown(1.5) for column in (0, 30)]
    rules = [
        edge
        for left, top, right, bottom in boxes
        for edge in (
            *(Box(left, y, right, y + 0.5) for y in (top, bottom)),
            *(Box(x, top, x + 0.5, bottom) for x in (left, right)),
        )
    ]
    page = sketched(f"{'Vessel':30}Harbour\nMorning Star", rules=rules)
    page.lines += [Line(words_at("Date: 3 May   Time: 9:30   Phone: 555", 0, 5))]
    fields = analyse(page, tables=False, forms=True).fields
    assert [(f.key, f.value) for f in fields[:2]] == [("Vessel", "Morning Star"), ("Harbour", "")]


def test_a_statement_to_agree_to_does_not_answer_the_question_above():
    page = sketched("""
        Which sports do you play?
        ☑ Tennis
        ☐ Squash

        ☑ I agree to the rules of the club
    """)
    fields = analyse(page, tables=False, forms=True).fields
    assert [field.question for field in fields] == [*["Which sports do you play?"] * 2, ""]
