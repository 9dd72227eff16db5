"""The lines and boxes of a form show what was filled in, even where a scan has damaged them."""

from analysis import analyse
from ocr.page import Box
from tests.analysis.forms.test_extent import FORM, fields, sides, styled, values
from tests.analysis.sketching import sketched, square


def line(column, row, columns):
    """A rule under these squares of a sketch."""
    left, _, right, bottom = square(column, row, columns)
    return Box(left, bottom, right, bottom + 0.2)


def scanned(page):
    for word in page.words:
        word.scanned = True
    return page


def numbered_boxes(sketch, rows):
    """The sketch's first box, beside three filled ones that make the page a form of boxes."""
    rules = [rule for column in (0, 31, 62, 93) for rule in sides(column, 0, 30, rows)]
    lines = [text.strip("|") for text in sketch]
    lines[0] = f"{lines[0]:31}{'1 Wages':31}{'2 Tips':31}3 Other income"
    lines[-1] = f"{lines[-1]:50}{'10.00':31}{'20.00':31}30.00"
    page = sketched("\n".join(lines), rules=rules)
    page.width = 800
    return page


def test_labels_with_lines_of_their_own_are_no_table():
    rows = [("Blend", "Ammons"), ("Making", "Brown"), ("Wrapping", "Routh"), ("Testing", "Hale")]
    body = "\n".join(f"{key:14}{value:16}{'Dry':14}{row}0" for row, (key, value) in enumerate(rows))
    rules = [line(len(key) + 1, 4 + row, 24 - len(key)) for row, (key, _) in enumerate(rows)]
    assert dict(rows).items() <= values(sketched(FORM + body, rules=rules)).items()


def test_a_label_with_a_line_of_its_own_does_not_continue_the_sentence_above():
    sketch = FORM + "Weight To be set in the final run\nPressure Drop To be found"
    page = sketched(sketch, rules=[line(7, 4, 26), line(14, 5, 12)])
    assert values(page)["Pressure Drop"] == "To be found"


def test_an_entry_may_stand_higher_than_its_small_label():
    page = sketched(FORM + "\nLot number      OR67", rules=[line(11, 5, 20)])
    for word in page.words[-3:-1]:
        word.box, word.size = word.box._replace(top=word.box.bottom - 3), 5.0
    page.words[-1].box = page.words[-1].box._replace(bottom=page.words[-1].box.bottom - 3)
    assert values(page)["Lot number"] == "OR67"


def test_an_entry_is_whole_where_a_scan_lost_parts_of_its_line():
    rules = [line(7, 4, 5), line(15, 4, 16), line(37, 4, 12)]
    page = sketched(FORM + "Agency     Harbourside Media Department", rules=rules)
    assert values(scanned(page))["Agency"] == "Harbourside Media Department"


def test_the_line_after_a_scanned_label_does_not_make_its_last_word_a_value():
    page = sketched(FORM + "Direct Account", rules=[line(10, 4, 30)])
    assert "Direct" not in values(scanned(page))


def test_a_word_that_seems_bold_on_a_scan_does_not_cut_a_label():
    page = styled(scanned(sketched(FORM + "Project Code Name:   Heron")), "Code", bold=True)
    assert values(page)["Project Code Name:"] == "Heron"
    page = styled(scanned(sketched(FORM + "Total Amount Due      $22.45")), "Amount", bold=True)
    assert values(page)["Total Amount Due"] == "$22.45"


def test_a_caption_under_a_short_free_line_takes_what_is_written_on_it():
    page = sketched(FORM + "\n   APAC\n   Fulfilment Vendor", rules=[line(2, 5, 30)])
    assert values(page)["Fulfilment Vendor"] == "APAC"


def test_a_numbered_box_may_have_its_label_under_its_entry():
    page = numbered_boxes(["|           1135.65", "|           1032.30", "17 State income tax"], 3)
    assert values(page)["17 State income tax"] == "1135.65\n1032.30"


def test_a_numbered_box_may_hold_two_amounts():
    page = numbered_boxes(["19 Local tax", "|                       51.00", f"|{'594.54':>28}"], 3)
    assert values(page)["19 Local tax"] == "51.00\n594.54"


def test_a_box_takes_the_code_before_its_amount():
    page = numbered_boxes(["12b Code", "|               F     5432.00"], 2)
    assert values(page)["12b Code"] == "F 5432.00"


def test_the_label_of_a_box_may_end_in_a_number():
    page = numbered_boxes(["12a Code for box 12", "|                     6939.68"], 2)
    page.words[4].bold = True
    assert values(page)["12a Code for box 12"] == "6939.68"


def test_a_scanned_box_is_found_though_its_border_is_broken():
    page = numbered_boxes(["19 Local tax", "|                       51.00"], 2)
    top = page.rules[0]
    page.rules[:1] = [top._replace(right=top.left + 70), top._replace(left=top.left + 85)]
    assert values(scanned(page))["19 Local tax"] == "51.00"


def test_a_checkbox_on_the_border_of_a_box_belongs_to_its_own_side():
    page = numbered_boxes(["|                       51.00", "7 Benefits"], 2)
    page.marks = sketched("☐").marks
    page.marks[0].box = square(20, -1, 2)._replace(bottom=square(20, 0).top + 3)
    assert values(page)["7 Benefits"] == "51.00"


def test_a_grid_with_one_row_filled_in_gives_fields():
    sketch = FORM + "Supplier       Cost           Travel\nRabid Ltd      555            30"
    rules = [r for row in range(4, 8) for column in (0, 15, 30) for r in sides(column, row, 14, 1)]
    found = values(sketched(sketch, rules=rules))
    assert (found["Cost"], found["Travel"]) == ("555", "30")


def test_each_group_of_options_in_a_row_has_its_own_question():
    page = sketched(FORM + "You: ☐ Retired    Spouse: ☑ Blind")
    assert fields(page)["Blind"].question == "Spouse:"


def test_a_question_takes_the_line_on_which_it_starts():
    page = sketched(FORM + "Did you sell or exchange\nany shares this year?   ☑ Yes   ☐ No")
    assert fields(page)["Yes"].question == "Did you sell or exchange any shares this year?"


def test_a_numbered_box_may_have_its_entry_in_the_type_of_its_label():
    page = numbered_boxes(["10A. Solicitation Caption", "|", "Outreach and Marketing"], 3)
    assert fields(page)["10A. Solicitation Caption"].value == "Outreach and Marketing"


def test_an_option_keeps_the_entry_that_follows_it():
    page = sketched(FORM + "☐ Car\n☑ Other: Bicycle", rules=[line(9, 5, 20)])
    found = [each for each in analyse(page, tables=True, forms=True).fields if each.key == "Other:"]
    assert {each.value or each.mark.checked for each in found} == {True, "Bicycle"}


def test_an_entry_in_the_next_box_is_no_question():
    sketch = FORM + "Position held\n\nActive Judge           ☑ Annual   ☐ Final"
    page = sketched(sketch, rules=[*sides(0, 4, 20, 3), *sides(20, 4, 30, 3)[:2]])
    assert fields(page)["Annual"].question == ""


def test_a_remark_between_a_key_and_its_line_is_passed_over():
    page = sketched(FORM + "Budget: (REV)     3,488.00", rules=[line(16, 4, 20)])
    assert values(page)["Budget:"] == "3,488.00"


def test_an_answer_may_start_under_a_key_and_its_instruction():
    page = sketched(FORM + "\nPresent: (for the client)\nT. Parrack")
    assert values(page)["Present:"] == "T. Parrack"


def test_a_bold_heading_is_the_question_though_another_stands_beside_it():
    page = sketched(FORM + "Marital Status          Dependents\n☑ Married\n☐ Single")
    assert fields(styled(page, "Marital Status Dependents", bold=True))["Single"].question == (
        "Marital Status"
    )


def test_a_heading_over_options_comes_before_the_text_in_the_next_column():
    page = sketched(FORM + f"{'':24}Citizenship\nList your other names   ☑ Citizen")
    page.rules = [sides(23, 4, 20, 2)[2]]
    assert fields(styled(page, "Citizenship", bold=True))["Citizen"].question == "Citizenship"


def test_the_label_after_an_empty_blank_is_not_its_value():
    rules = [rule for row in (4, 6, 8) for rule in (line(14, row, 16.2), line(40, row, 10))]
    page = sketched(FORM + "Division name:                Outlets\n\n" * 3, rules=rules)
    assert "Division name:" not in values(page)
