"""A field takes its whole key and its whole value, and nothing of its neighbours'."""

import pytest

from analysis import analyse
from ocr.page import Box
from tests.analysis.sketching import sketched, square

FORM = "Name: Ada King\nTown: Dorn\nCountry: Peru\n\n"  # three plain keys make a page a form


def fields(page):
    return {field.key: field for field in analyse(page, tables=True, forms=True).fields}


def values(page):
    return {key: field.value for key, field in fields(page).items() if field.value}


def sides(column, row, columns, rows):
    """The four rules of a box around these squares of a sketch."""
    left, top, right, bottom = square(column, row, columns, rows).grown(1)
    horizontal = [Box(left, y, right, y + 0.2) for y in (top, bottom)]
    return horizontal + [Box(x, top, x + 0.2, bottom) for x in (left, right)]


def styled(page, texts, **style):
    for word in page.words:
        if word.text in texts.split():
            for name, value in style.items():
                setattr(word, name, value)
    return page


def test_a_box_gives_all_the_lines_of_its_label_and_of_its_entry():
    rules = [*sides(0, 0, 30, 5), *sides(31, 0, 24, 5), *sides(56, 0, 24, 5)]
    sketch = """
        Place where the vessel lies    2   Allocated tips       3   Days spent
        Over Winter                                                 At Sea
          Pier North

        Whitby              YO21                       874.20                  112
    """
    page = styled(sketched(sketch, rules=rules), "Pier North Whitby YO21", size=13.0)
    assert values(page) == {
        "Place where the vessel lies Over Winter": "Pier North\nWhitby YO21",
        "2 Allocated tips": "874.20",
        "3 Days spent At Sea": "112",
    }


def test_a_heading_over_a_column_of_figures_is_no_filled_box():
    sketch = """
        Unit price     Tax rate       Net amount
        12.00          5.00           11.40
        14.00          7.00           13.02
        16.00          9.00           14.56
    """
    rules = [rule for column in (0, 15, 30) for rule in sides(column, 0, 14, 4)]
    assert values(sketched(sketch, rules=rules)) == {}


def test_a_list_gives_its_unknown_labels_and_its_distant_values():
    rows = [
        ("Requester", "Justice Winslow"),
        ("Date of request", "April 29, 2031"),
        ("Loan ID", "2204AM8836"),
        ("Current as of", "March 15, 2031"),
        ("Job title", "Pilot"),
    ]
    page = sketched("\n\n".join(f"{key:30}{value:>60}" for key, value in rows))
    assert values(page) == dict(rows)


def test_a_label_and_its_value_may_both_wrap_in_a_list():
    found = values(
        sketched("""
        Dates of         May 3, 2029 - June 25,
        Employment                         2031


        Status                           Former


        Job title                         Pilot


        Department                      Harbour
    """)
    )
    assert found["Dates of Employment"] == "May 3, 2029 - June 25,\n2031"


def test_contents_that_name_labels_are_no_list():
    rows = ("Payment terms", 3), ("Delivery date", 9), ("Quiet enjoyment", 21), ("Rent", 24)
    page = sketched("\n\n".join(f"{title:80}{number:2}" for title, number in rows))
    assert "Quiet enjoyment" not in values(page)


def test_a_value_that_fills_its_column_goes_on_under_its_key():
    sketch = """
        Parking: Gated; Double
        Garage; Carport
        Pool: Heated
        Ask our agent for keys
    """
    found = values(sketched(sketch, rules=sides(0, 0, 24, 4)))
    assert found == {"Parking:": "Gated; Double\nGarage; Carport", "Pool:": "Heated"}


def test_a_value_that_may_go_on_is_less_certain():
    def confidence(sketch):
        return fields(sketched(sketch))["Vessel name:"].confidence

    assert confidence("Vessel name: Morning\nStar") < 0.8 * confidence("Vessel name: Morning")


def test_the_first_word_of_a_distant_key_is_no_value():
    page = sketched(f"{'Account:':50}Next Billing Date: 3 May 2031")
    assert values(page) == {"Next Billing Date:": "3 May 2031"}


def test_a_bold_key_starts_where_the_value_before_it_ends():
    page = sketched("Corner: Mill Lane Directions: Go west")
    found = values(styled(page, "Corner: Directions:", bold=True))
    assert found == {"Corner:": "Mill Lane", "Directions:": "Go west"}


def test_a_key_in_lower_case_starts_at_a_wider_space():
    assert values(sketched("State: CA  zip Code: 12345")) == {"State:": "CA", "zip Code:": "12345"}


@pytest.mark.parametrize(
    ("sketch", "key", "value"),
    [
        ("Avoir AV-2031-0005", "Avoir", "AV-2031-0005"),
        ("DATE MAILED Jan 17, 2031", "DATE MAILED", "Jan 17, 2031"),
        ("Length of service      3 years 26 days", "Length of service", "3 years 26 days"),
    ],
)
def test_a_number_stays_whole_after_its_label(sketch, key, value):
    assert values(sketched(FORM + sketch))[key] == value


def test_a_numbered_item_is_one_label_over_all_its_lines():
    found = values(
        sketched(FORM + "6   Balance due. Subtract line 5.\n    See notes ........ 18.00")
    )
    assert found["Balance due. Subtract line 5. See notes"] == "18.00"


def test_a_line_of_a_tax_form_keeps_its_amount_past_a_note_a_tick_or_a_misread_number():
    found = values(
        sketched("""
        1    Wages and salaries                       1      987.00
        2    Taxes and licences ...... Sheet ....     2      310.00
        3    Gains. If none, check here       ☐       3      445.00
        4    Other income                             4      852.00
        5    Pensions                                 5      120.00
        6    Rents received                           b      741.00
    """)
    )
    assert found["Taxes and licences"] == "310.00"
    assert found["Rents received"] == "741.00"


def test_a_date_takes_the_date_and_not_the_price():
    page = sketched(FORM + "Due date       $521.68\n20/09/2031")
    assert values(page)["Due date"] == "20/09/2031"


def test_a_caption_belongs_to_the_box_over_it():
    rules = [*sides(0, 4, 30, 1), *sides(0, 6.5, 30, 1)]
    page = sketched(FORM + "21 Quay Road\nStreet\nWhitby\nCity", rules=rules)
    for word in page.words[-2:]:
        word.box = word.box._replace(top=word.box.top + 6, bottom=word.box.bottom + 6)
    found = values(styled(page, "Street City", size=7.0))
    assert (found["Street"], found["City"]) == ("21 Quay Road", "Whitby")


def test_counts_that_repeat_along_a_row_are_no_line_numbers():
    rows = [
        f"Beds on floor {name}:    {n}     Baths on floor {name}:    {n}"
        for n, name in enumerate("ABCDE", 1)
    ]
    found = values(sketched("\n".join(rows)))
    assert (found["Beds on floor B:"], found["Baths on floor E:"]) == ("2", "5")


def test_a_question_is_parted_from_its_short_answer():
    assert (
        values(sketched(FORM + "Is the address permanent? No"))["Is the address permanent?"] == "No"
    )


def test_an_option_after_a_square_in_the_grid_is_no_value():
    rules = [*sides(0, 5, 2, 1), *sides(0, 6, 2, 1)]
    found = values(sketched(FORM + "Payment plan:\n   Annual\n   Quarterly", rules=rules))
    assert "Payment plan:" not in found


def test_items_that_end_in_their_row_number_are_no_lines_of_a_tax_form():
    rows = "\n".join(f"{n}     Item {n}      {5 * n:3}     {40 * n:3}.00" for n in range(1, 6))
    assert "Item" not in values(sketched(rows))


def test_an_address_follows_a_name_in_bolder_type():
    page = sketched("Bill to:\nHarbour Hotels\nCanal Works, Dorn")
    found = values(styled(page, "Harbour Hotels", bold=True))
    assert found == {"Bill to:": "Harbour Hotels\nCanal Works, Dorn"}


def test_a_street_under_the_key_belongs_to_the_name_after_it():
    found = values(sketched("Sender: Northern Produce\n45 Quay Rd, Dorn"))
    assert found == {"Sender:": "Northern Produce\n45 Quay Rd, Dorn"}


def test_a_long_table_of_contents_on_a_form_gives_no_field():
    rows = "\n".join(
        f"The river {name} ............ {7 * n:2}" for n, name in enumerate("ABCDEFG", 1)
    )
    assert list(values(sketched(FORM + rows))) == ["Name:", "Town:", "Country:"]


def test_a_cross_in_a_cell_ticks_the_option_before_it():
    rules = [
        rule
        for left, width in ((0, 11), (12, 5), (18, 4), (23, 4), (28, 4))
        for rule in sides(left, 4, width, 1)
    ]
    found = fields(sketched(FORM + "Budgeted:    Yes    X   No", rules=rules))
    assert found["Yes"].mark.checked


def test_the_first_option_is_no_value_if_a_later_one_has_the_cross():
    found = fields(sketched(FORM + "Rating:    Poor     X   Fair      Good"))
    assert "Poor" not in [field.value for field in found.values()]


def test_an_indented_paragraph_answers_the_heading_over_it():
    text = "The pump was found to leak at the seal and was sent back"
    assert values(sketched(f"{FORM}COMMENTS\n\n     {text}"))["COMMENTS"] == text


def test_a_cross_under_yes_or_no_answers_the_question_of_its_row():
    cells = (0, 20), (21, 5), (27, 5)
    rules = [
        rule for row in (4, 5, 6) for left, width in cells for rule in sides(left, row, width, 1)
    ]
    sketch = f"{'':22}Yes    No\n{'Flood cover':23}X\n{'Storm cover':29}X"
    found = analyse(sketched(FORM + sketch, rules=rules), tables=True, forms=True).fields
    answers = [(field.question, field.key) for field in found if field.mark]
    assert answers == [("Flood cover", "Yes"), ("Storm cover", "No")]


def test_a_value_stops_at_a_bar_and_before_the_number_of_the_page():
    found = values(
        sketched(
            "Tel: 555 0100 | Fax: 555 0199 | Dorn Hotels\n"
            "Term: May 2, 2030 - May 2, 2031\nPage 1 of 2"
        )
    )
    assert found == {"Tel:": "555 0100", "Fax:": "555 0199", "Term:": "May 2, 2030 - May 2, 2031"}


def test_a_list_of_dates_needs_no_known_label():
    rows = {
        "Data platii": "2031-12-12",
        "Data documentului": "2031-12-10",
        "Data vanzarii": "2031-12-09",
    }
    assert values(sketched("\n\n".join(f"{key:50}{value}" for key, value in rows.items()))) == rows


def test_a_total_that_starts_with_a_count_is_doubtful():
    assert fields(sketched("Total:     3      480.00"))["Total:"].confidence < 0.5


def test_a_label_in_capitals_wraps_under_itself_but_not_into_the_next_option():
    found = fields(sketched("☑ COLLISION\n  COVERAGE\n☐ THEFT"))
    assert list(found) == ["COLLISION COVERAGE", "THEFT"]


def test_a_numeral_in_a_sentence_of_capitals_is_no_tick():
    text = "THIS POLICY IS ISSUED UNDER THE PROVISIONS OF CHAPTER X AND CHAPTER XI OF THE ACT"
    assert not any(field.mark for field in fields(sketched(FORM + text)).values())


def test_the_names_after_cc_may_fill_several_columns():
    sketch = (
        "cc:  A. Tisch          G. Telford\n     Branch Office     R. Ryan\n" + " " * 23 + "J. Hale"
    )
    names = "A. Tisch\nG. Telford\nBranch Office\nR. Ryan\nJ. Hale"
    assert values(sketched(FORM + sketch))["cc:"] == names


def test_a_field_beside_the_names_after_cc_is_not_one_of_them():
    sketch = "cc:  A. Tisch       Project no.    39\n     R. Ryan        Account no.    71"
    found = values(sketched(FORM + sketch))
    assert (found["cc:"], found["Project no."]) == ("A. Tisch\nR. Ryan", "39")


def test_an_address_starts_beside_its_key_though_its_street_is_a_likelier_value():
    page = sketched(FORM + "Send to:   Marden Kane\n           666 Fifth Avenue")
    styled(page, "666 Fifth Avenue", size=12.0)
    assert values(page)["Send to:"] == "Marden Kane\n666 Fifth Avenue"


def test_a_key_may_have_three_lines():
    page = sketched(FORM + "\nNUMBER OF\nSAMPLING\nPERSONNEL:      24")
    assert values(page)["NUMBER OF SAMPLING PERSONNEL:"] == "24"


@pytest.mark.parametrize(
    "sketch",
    [
        FORM + "Total Boston     Camden\nTotal Detroit    Concord",
        FORM + "Branch       Louisville       Petersburg       Macon       Salem",
    ],
    ids=["total of words", "row of headings"],
)
def test_words_in_a_row_are_not_a_field_just_because_they_start_like_a_label(sketch):
    assert list(values(sketched(sketch))) == ["Name:", "Town:", "Country:"]


def test_a_colon_before_a_sentence_in_capitals_makes_no_field():
    assert values(sketched("BIDDERS: ALL BIDS SHOULD BE BASED ON THE PLAN")) == {}


def test_a_letterhead_is_no_field():
    page = sketched("Harbour Bank\nWe Know Your World\n\n\n" + FORM)
    styled(page, "Harbour Bank", bold=True)
    styled(page, "We Know Your World", size=13.0)
    assert "Harbour Bank" not in values(page)


def test_a_code_does_not_go_on_in_words():
    page = sketched(FORM + "Tax ID: EU8976543210\n        Hoofdorp, Netherlands")
    assert values(page)["Tax ID:"] == "EU8976543210"


def test_an_address_that_may_go_on_is_doubted():
    page = sketched(FORM + "Ship to:  Global Tech Solutions\n       Innovation Park")
    for word in page.words[-2:]:
        word.box = word.box._replace(left=word.box.left + 60, right=word.box.right + 60)
    field = fields(page)["Ship to:"]
    assert "Innovation Park" in field.value or field.confidence <= 0.75


def test_a_longer_label_may_introduce_an_address():
    page = sketched(FORM + "\nNamed Insured and Mailing Address\nZiggy Star\nUnicornville")
    assert values(page)["Named Insured and Mailing Address"] == "Ziggy Star\nUnicornville"


def test_the_first_line_of_a_label_is_no_key():
    page = styled(sketched(FORM + "Cost per\nInterview"), "Interview", size=13.0)
    assert "Cost per" not in values(page)


def test_bulleted_lists_side_by_side_are_no_pairs():
    rows = [
        ("Interest income", "Alimony"),
        ("Capital gains tax", "Trust"),
        ("Car allowance", "Gift"),
    ]
    sketch = "\n".join(f"• {first:26}• {second}" for first, second in rows)
    assert list(values(sketched(FORM + sketch))) == ["Name:", "Town:", "Country:"]
