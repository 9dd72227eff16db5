"""Tables as annual reports, manuals and surveys set them, and what looks like one there."""

import pytest
from msgspec.structs import replace

from analysis.tables.finder import find_tables
from ocr.page import Box
from tests.analysis.sketching import sketched, square
from tests.analysis.tables.setting import document, sketched_tables, table, tables_in, texts


def tables_on(page):
    return [texts(found) for found in find_tables(page)]


def rule_over(row, column, columns):
    box = square(column, row, columns)
    return Box(box.left - 2, box.top - 1.25, box.right + 2, box.top - 0.75)


def grid(columns, rows):
    across = [rule_over(row, columns[0], columns[-1] - columns[0] - 0.8) for row in rows]
    xs = [square(column, 0).left - 2 for column in columns]
    return across + [Box(x, across[0].top, x + 0.5, across[-1].bottom) for x in xs]


def restyled(page, texts, **style):
    for line in page.lines:
        line.words = [replace(w, **style) if w.text in texts.split() else w for w in line.words]
    return page


def test_a_heading_of_several_lines_with_a_date_in_it_is_one_header():
    page = sketched("""
                                           As at       As at
                                        31 March    31 March
                                            2022        2021
                                           £'000       £'000
        Total cash and cash at bank       56,049      54,491
        Total short-term investments       5,235         234
        Total restricted cash                 12       2,484
    """)
    page.rules = [rule_over(row, 0, 52) for row in (4, 5, 6, 7)]
    (found,) = find_tables(page)
    assert texts(found)[0] == ["", "As at 31 March 2022 £'000", "As at 31 March 2021 £'000"]
    assert (found.header_rows, found.rows) == (1, 4)


def test_sections_far_apart_stay_under_their_header():
    (rows,) = sketched_tables(
        """
        Cash flow                 This year    Last year
        Net return                   10,424       27,820
        Finance costs                   142          109
        Net inflow                   10,566       27,929




        Investing activities
        Purchases                    26,105       59,281
        Sales                        32,137       63,755
        Net proceeds                  6,032        4,474
        """,
        bold_rows=1,
    )
    assert [row[0] for row in rows[3:6]] == ["Net inflow", "Investing activities", "Purchases"]


def test_footnotes_are_not_part_of_the_last_row():
    (rows,) = sketched_tables("""
        Result                            2022       2021
        Revenue from contracts         280,379    350,015
        Gross profit for the year       38,622     45,409
        Net income after all taxes       6,799      6,714
        (1)   As a share of sales.
    """)
    assert rows[-1] == ["Net income after all taxes", "6,799", "6,714"]


def test_a_minus_before_a_currency_sign_stays_with_the_amount():
    (rows,) = sketched_tables("""
        Mileage discount      -$    46.73
        Alarm discount        -$    13.52
        Driver discount       -$   120.04
    """)
    assert rows[0] == ["Mileage discount", "-$ 46.73"]


def test_labels_set_half_a_line_under_their_numbers_are_in_their_rows():
    page = sketched("""
        Count          Total     Mail

        Registered     1,252      410

        Cast           1,048      308

        Spoilt            17        3
    """)
    for line in page.lines[1:]:
        box = line.words[0].box
        line.words[0].box = box._replace(top=box.top + 5, bottom=box.bottom + 5)
    assert tables_on(page)[0][1:] == [
        ["Registered", "1,252", "410"],
        ["Cast", "1,048", "308"],
        ["Spoilt", "17", "3"],
    ]


def test_rules_along_the_rows_hold_cells_of_other_zones_together():
    page = sketched("""
        If you live in      With a payment       Without one
        Florida, Texas      Box 1302 Salem       Austin, TX 73301
        Arizona, Utah       Box 8025 Dayton      Ogden, UT 84201
        Ohio, Maine         Box 9313 Mason       Kansas, MO 64999
        Idaho, Iowa         Box 7704 Tulsa       Fresno, CA 93888
        Alaska, Hawaii      Box 1214 Boise       Ogden, UT 84201
        Oregon, Nevada      Box 3388 Omaha       Austin, TX 73301
    """)
    page.rules = [rule_over(row, 0, 58) for row in range(8)]
    for word in page.words:
        word.zone, word.bold = int(word.box.left > square(40, 0).left), word.box.top < 155
    assert tables_on(page)[0][2] == ["Arizona, Utah", "Box 8025 Dayton", "Ogden, UT 84201"]


def test_underlined_links_do_not_divide_rows():
    page = sketched("""
        Exhibit   Description                                 Filed
        10.1      Form of the award agreement for the         2021
                  officers of the company
        10.2      Form of the agreement for units under       2022
                  the plan of the company
        31.1      Certificate of the chief executive          2023
    """)
    page.rules = [rule_over(1, 0, 60), rule_over(1.9, 10.4, 34.2), rule_over(3.9, 10.4, 36.2)]
    (rows,) = tables_on(restyled(page, "Exhibit Description Filed", bold=True))
    assert rows[1][1] == "Form of the award agreement for the officers of the company"


def test_a_date_and_a_count_are_cut_from_the_text_that_runs_up_to_them():
    (rows,) = sketched_tables("""
        Date     Operation              Count      Amount
        01/02    Salary                   3      1,240.00
        02/02    Rent                     1        520.00
        08/02 Monthly card fee            1          3.30
        09/02    Letter on unpaid cheques 1        120.00
        15/02    Cheque                   2         55.00
    """)
    assert rows[3][:2] == ["08/02", "Monthly card fee"]
    assert rows[4][1:3] == ["Letter on unpaid cheques", "1"]


def test_a_sentence_that_leads_in_ends_the_search_for_headings():
    (rows,) = sketched_tables("""
                                                    (425) 882-8080
        These are all of the registered securities:
        Title of each class                         Symbol     Exchange
        Common stock of the company                 MSFT       NASDAQ
        2.125% Notes due 2021                       MSFT       NASDAQ
        3.125% Notes due 2028                       MSFT       NASDAQ
        2.625% Notes due 2033                       MSFT       NASDAQ
    """)
    assert rows[0] == ["Title of each class", "Symbol", "Exchange"]


def test_one_underlined_record_is_a_table_on_a_page_with_checkboxes():
    page = sketched("""
        ☐ Large filer  ☐ Small filer  ☑ Other filer
        ☐ Shell  ☐ Growth company  ☑ None of these




        Class                       Outstanding in April
        Common stock, $0.01 par     7,583,440,247 shares
    """)
    page.rules = [rule_over(7, 0, 48)]
    found = tables_on(restyled(page, "Class Outstanding in April", bold=True))
    assert [rows[1][1] for rows in found] == ["7,583,440,247 shares"]


SURVEY = """
                 Bad                 Good
    Total        64                  31
    Young        54                  41
    Middle       39                  55
    Old          73                  23
"""


@pytest.mark.parametrize(("to_scale", "tables"), [(True, 0), (False, 1)])
def test_numbers_on_bars_of_their_length_are_a_chart(to_scale, tables):
    page = sketched(SURVEY)
    for word in (word for word in page.words if word.text.isdecimal()):
        left, top, _, bottom = word.box
        length = int(word.text) if to_scale else 70
        page.shades.append(Box(left - 2, top + 1, left - 2 + length, bottom - 1))
    assert len(find_tables(page)) == tables


def test_a_numbered_listing_is_no_table():
    page = sketched("""
        1   import   layouts as lp
        2   image    = cv.read("page")
        3   model    = lp.Model(path)
        4   layout   = model.detect(image)
        5   blocks   = layout.sort(key)
    """)
    assert tables_on(page) == []


def test_an_index_is_no_table():
    assert not sketched_tables("""
        Adapters           10, 11
        Batteries          34
        Brightness         27, 29, 40
        Cleaning           61
        Displays           29, 31
        Ethernet           44
        Fans               12
    """)


def test_a_grid_whose_cells_fit_badly_has_a_lower_confidence():
    def confidence(third):
        page = sketched(f"""
            Article     Count     Amount
            Chair           4     180.00
            Table           1     {third}
            Parasol         1     {third}
            Cushion        12      31.00
            Lamp            2      54.00
        """)
        (found,) = find_tables(page)
        return found.confidence

    assert confidence("ref 77120") < 0.8 < confidence(" 89.90")


def test_years_over_thousands_head_a_table_each():
    page = sketched("""
                                    2022      2021
                                   £000s     £000s
        Not overdue                3,357     1,814
        Up to three months           817       786
        More than one year           725     1,046
        The provision moved so:
                                    2022      2021
                                   £000s     £000s
        Opening provision            559        40
        Provided in the year         358       500
        Reversed                     401        21
    """)
    page.rules = [rule_over(row, 0, 38) for row in (2, 5, 8, 11)]
    assert [rows[0] for rows in tables_on(page)] == [["", "2022 £000s", "2021 £000s"]] * 2


def test_a_lone_heading_over_the_only_amounts_is_the_header():
    page = sketched("""
                            Deferred tax
                               on assets
        Opening balance              120
        Addition                     135
        Recognised                    67
        Closing balance              322
    """)
    page.rules = grid([0, 18, 33], [2, 3, 4, 5, 6])
    assert tables_on(page)[0][0] == ["", "Deferred tax on assets"]


@pytest.mark.parametrize(("by_column", "tables"), [(True, 0), (False, 1)])
def test_lists_that_are_drawn_one_after_the_other_are_no_table(by_column, tables):
    page = sketched("""
        Sights       Information
        Beach        Bank
        Castle       Embassy
        Monument     Hospital
        Museum       Internet
        Ruin         Police
        Temple       Telephone
        Winery       Toilet
        Zoo          Tourism
    """)
    words = sorted(page.words, key=lambda word: word.box.left) if by_column else page.words
    for place, word in enumerate(words):
        word.drawn, word.bold = 10 * place, word.text in ("Sights", "Information")
    assert len(find_tables(page)) == tables


def test_crosses_in_boxes_before_small_labels_make_a_page_a_form():
    page = sketched("""
        X  Primary      X  Copper      Year built
        X  Secondary    X  Fuses       Market value
        X  Rented       X  Gas         Living area
    """)
    page.rules = grid([0, 3, 16, 19, 31, 45], [0, 1, 2, 3])
    for line in page.lines:
        line.words = [replace(word, size=10.0 if word.text == "X" else 7.0) for word in line.words]
    assert tables_on(page) == []


def test_an_underlined_heading_spans_the_columns_over_its_rule():
    page = sketched("""
                                                            Year ended
        In millions                           2021      2020      2019
        USA                                 17,179    14,484    15,902
        Europe                              11,456     9,347     9,812
        Asia                                 5,343     5,028     5,254
    """)
    page.rules = [rule_over(1, 39.5, 22.5), rule_over(2, 0, 62)]
    (found,) = find_tables(page)
    assert [(c.column, c.column_span) for c in found.cells if c.text == "Year ended"] == [(1, 3)]


def test_a_ruled_row_of_units_is_part_of_the_header():
    page = sketched("""
        Cash flow       2022     2021
                       £'000    £'000
        Loss             206      333
        Payables          12       39
    """)
    page.rules = grid([0, 14, 23, 31], range(5))
    assert find_tables(page)[0].header_rows == 2


def test_a_date_beside_bold_headings_is_no_first_row():
    page = sketched("""
        In thousands           Amortized       Fair
        December 31, 2022           Cost      Value
        Equities                   4,100      5,185
        Bonds                    190,025    181,234
    """)
    (rows,) = tables_on(restyled(page, "Amortized Fair Cost Value", bold=True))
    assert rows[0][1:] == ["Amortized Cost", "Fair Value"]


def test_narrow_ruled_cells_that_wrap_in_lower_case_are_one_row():
    page = sketched("""
        Operation     Service       Policy
        Uploading     Key           Read and
        encrypted     management    write for
        objects       service       all keys
    """)
    page.rules = grid([0, 13, 27, 39], [0, 1, 4])
    assert tables_on(page)[0][1:] == [
        ["Uploading encrypted objects", "Key management service", "Read and write for all keys"]
    ]


def test_a_label_goes_on_at_the_indent_that_other_wrapped_labels_have():
    (rows,) = sketched_tables("""
        Financing                                        2022      2021
        Gross proceeds of the issue of all the new
          preferred shares                            146,493       986
        Amounts paid on the redemption
          Class A shares                               27,127    11,703
        Distributions paid                              7,242     5,276
    """)
    assert rows[2][0] == "Amounts paid on the redemption Class A shares"


def test_unruled_labels_belong_to_the_ruled_numbers_beside_them():
    page = sketched("""
                           Eligible    Attended
        James Eggins          4           4
        Caroline Keats        7           6
        Peter Meagher         5           3
    """)
    page.rules = grid([17, 29, 41], range(5))
    assert tables_on(page)[0][2] == ["Caroline Keats", "7", "6"]


def test_the_shade_of_one_column_does_not_decide_the_grid():
    page = sketched("""
                                   Year ended May
                                2021       2020       2019
        Dividend yield         0.9 %      1.0 %      1.0 %
        Volatility            27.3 %     23.0 %     26.6 %
        Expected life          6.0        6.0        6.0
        Interest rate          0.4 %      1.5 %      2.8 %
    """)
    for sign in (word for word in page.words if word.text == "%"):
        sign.box = sign.box._replace(left=sign.box.left - 2)
    page.rules = [rule_over(1, 18, 32), *(rule_over(row, 0, 50) for row in range(2, 7))]
    for row in range(2, 6):
        top, bottom = (rule_over(n, 0, 0).centre[1] for n in (row, row + 1))
        page.shades += [Box(140, top, 150, bottom), Box(150, top, 192, bottom)]
    (found,) = find_tables(page)
    assert found.header_rows == 2
    assert texts(found)[2] == ["Dividend yield", "0.9 %", "1.0 %", "1.0 %"]


def test_the_tall_headings_of_the_next_table_are_not_a_last_row():
    page = sketched("""
        Segment        Parts      Power     Cables
        Sales        209,004    305,291    622,739
        Transfers     28,241    629,441    398,885
        Total        237,245    934,732    921,624
                             Industrial   Overhead
        Segment        Parts      power     cables
        Sales        249,272    733,729    857,809
        Transfers      8,209    374,832    439,791
    """)
    for word in (word for line in page.lines[4:] for word in line.words):
        word.box = word.box._replace(top=word.box.top + 4, bottom=word.box.bottom + 4)
    upper, lower = tables_on(page)
    assert (upper[-1][0], lower[0][2]) == ("Total", "Industrial power")


@pytest.mark.parametrize(
    "terms", [["APG", "CFO", "CIO", "DOD", "EEO", "GSA"], [f"Mr {n}" for n in "ABCDEF"]]
)
def test_two_columns_of_words_are_a_table_if_the_terms_are_of_one_kind(terms):
    meanings = "Priority goal", "Finance officer", "Chairman", "Defense", "Director", "Services"
    lines = (f"{term:12}{meaning}" for term, meaning in zip(terms, meanings, strict=True))
    (rows,) = sketched_tables("\n".join(lines))
    assert rows[2] == [terms[2], "Chairman"]


def test_numbered_lists_in_ruled_cells_do_not_divide_their_row():
    page = sketched("""
        Director      Experience           Other companies
        R. Shah       Solicitor and        1.   Pfizer Limited
                      Senior Partner       2.   Asian Paints
                      Member of boards     3.   Atul Limited
        C. Maniar     Solicitor            1.   Foods and Inns
        S. Kumar      Accountant           1.   City Leasing
    """)
    page.rules = grid([0, 13, 34, 56], [0, 1, 4, 5, 6])
    (rows,) = tables_on(restyled(page, "Director Experience Other companies", bold=True))
    assert [row[0] for row in rows] == ["Director", "R. Shah", "C. Maniar", "S. Kumar"]


def test_a_sparse_ruled_matrix_of_answers_is_a_table():
    page = sketched("""
        Rule    1st day  2nd day  3rd day  4th day  5th
        North   True
        South            False                      True
        East                      True
        West    False
        Home                               False
        Away             True
        Near    True
        Far              False
    """)
    page.rules = grid([0, 7, 16, 25, 34, 43, 51], range(10))
    assert tables_on(page)[0][2] == ["South", "", "False", "", "", "True"]


def test_a_ruled_plan_whose_rows_have_only_labels_is_a_table():
    page = sketched("""
        Milestones      0-2m    3-4m    4-6m    6-10m
        Approvals
        Recruitment
        Analysis
        Report
        Review
    """)
    page.rules = grid([0, 15, 23, 31, 39, 47], range(7))
    (found,) = find_tables(page)
    assert (found.rows, found.columns, found.header_rows) == (6, 5, 1)


def test_a_sentence_that_stands_apart_and_leads_in_separates_two_tables():
    found = sketched_tables(
        """
        Segment                                        2022      2021
        Productivity                                 24,558    22,120
        Cloud                                        19,371    17,710
        Total                                        43,929    39,830

        The changes in it were as follows:

        Opening balance                                        44,141
        Deferred                                              110,455
        Recognised                                            106,188
        """,
        bold_rows=1,
    )
    assert [len(rows) for rows in found] == [4, 3]


def test_headings_of_groups_of_columns_may_stand_well_over_the_header():
    page = sketched("""
                        Landline              Cellphone

                     Total     Share       Total     Share
        Surname        224       27%         410       12%
        High            90       30%         630       33%
        Low            135       43%         158       33%
    """)
    (found,) = find_tables(restyled(page, "Landline Cellphone Total Share", bold=True))
    assert [(c.text, c.column_span) for c in found.cells if c.words and not c.row] == [
        ("Landline", 2),
        ("Cellphone", 2),
    ]


def test_a_section_between_two_rules_keeps_its_rows():
    page = sketched("""
        Query        Symbol     Template
        Association
        Marginal     P(Y)       Is it likely?
        Given        P(Y|X)     Is it larger?
        Intervention
        Average      ATE        Will it rise?
        Adjusted     SET        Is it direct?
        Counterfactual
        Treated      ATT        Would it be?
        Direct       NDE        Was it so?
    """)
    page.rules = [rule_over(row, 0, 38) for row in (0, 1, 4, 7, 10)]
    (rows,) = tables_on(restyled(page, "Association Intervention Counterfactual", bold=True))
    assert [row[0] for row in rows[:4]] == ["Query", "Association", "Marginal", "Given"]


def test_a_first_row_whose_entry_the_others_repeat_is_no_header():
    page = sketched("""
        EX-A     Certificate of the officers      X
        EX-B     Instance document                X
        EX-C     Schema document                  X
        EX-D     Calculation document             X
        EX-E     Label document                   X
    """)
    assert [found.header_rows for found in find_tables(page)] == [0]


def test_labels_that_all_start_with_one_word_do_not_read_as_a_sentence():
    (rows,) = sketched_tables("""
        Model                 Score
        Complete              66.64
        without step one      64.54
        without step two      63.74
        without step three    63.43
        without step four     64.47
    """)
    assert rows[-1] == ["without step four", "64.47"]


def test_the_fractions_of_an_equation_are_no_table():
    assert not sketched_tables(
        """
        Left      ( dH       ( Tt     + dC       ( Tt
        xy        = exp RT    2.5 )    14.5      1.5 ))
        ab        = log RT    3.5 )    12.5      2.5 ))
        """,
        bold_rows=1,
    )


def test_the_rest_of_a_row_from_the_page_before_is_no_header():
    page = sketched("""
                  carrot and cassava    deeply seasoned
        Akara     Peas and onion        Fried fritters
        Fufu      Yam or plantain       A starchy side
    """)
    page.rules = grid([0, 9, 31, 48], range(4))
    assert find_tables(page)[0].header_rows == 0


def test_a_ruled_heading_may_have_a_blank_line_in_it():
    page = sketched("""
        Outcome       Study group     All implants


                      n=187           n=565
        Weaned        145             414
        No events     143             477
    """)
    page.rules = grid([0, 13, 29, 43], [0, 4, 5, 6])
    (found,) = find_tables(page)
    assert (texts(found)[0][1], found.confidence) == ("Study group n=187", 0.99)


def test_a_cell_that_wraps_above_the_line_of_its_row_stays_in_that_row():
    (rows,) = sketched_tables(
        """
        Recruited      Mode          Invited    Joined
                       Landline/
        March 2014     cell phone      9,809     5,338
                       Landline/
        June 2017      cell phone      3,905     1,628
        August 2018    Web             9,396     8,778
        """,
        bold_rows=1,
    )
    assert [row[1] for row in rows] == ["Mode", *["Landline/ cell phone"] * 2, "Web"]


def test_rows_of_numbered_boxes_are_no_table_on_a_form():
    page = sketched("""
        ☐ Void  ☐ Corrected  ☐ Copy  ☐ Final  ☐ Joint  ☑ Single


        Street address     6 Foreign tax      7 Foreign country
        City and state     8 Exempt interest  9 Private bond
        Account number     10 Discount        11 Bond premium
        Filing status      12 Treasury bond   13 Exempt bond
    """)
    page.rules = grid([0, 18, 37, 58], range(3, 8))
    assert tables_on(page) == []


def test_a_row_of_quantities_in_words_is_no_second_header():
    (rows,) = sketched_tables(
        """
        Group           Sample            Margin
        Total           5,109             2.1 points
        Half sample     At least 2,545    3.0 points

        Urban           1,706             3.4 points
        Half sample     At least 824      4.8 points

        Rural           1,886             2.8 points
        Coastal         938               5.3 points
        """,
        bold_rows=1,
    )
    assert len(rows) == 7


def test_an_article_number_in_groups_is_not_several_amounts(tmp_path):
    rows = [["Part", "Order no."], *([name, "33 2867 5300"] for name in ("Hose", "Spout", "Bowl"))]
    (found,) = tables_in(document(table(rows)), tmp_path)
    assert found.confidence == 0.99


def test_a_date_over_several_columns_keeps_its_year():
    page = sketched("""
                           Six months to June 30, 2023
                   North      South      Coast       Total
        Sales      1,197        525        942       2,664
        Costs        471        311        374       1,156
        Profit       726        214        568       1,508
    """)
    page.rules = [rule_over(1, 10, 40), rule_over(2, 0, 50)]
    assert tables_on(page)[0][0][1] == "Six months to June 30, 2023"


def test_a_bold_row_of_years_starts_another_table():
    page = sketched("""
        Thousands         2022       2021
        Land             4,900      5,804
        Buildings        7,803      5,409
        Vehicles           912        831
        Thousands         2020       2019
        Grain           25,930     12,976
        Meal             8,628      2,220
        Oil              1,157      1,057
    """)
    restyled(page, "Thousands 2022 2021 2020 2019", bold=True)
    assert [len(rows) for rows in tables_on(page)] == [4, 4]


def test_the_number_of_a_footnote_does_not_end_the_header():
    (rows,) = sketched_tables(
        """
                         Gain       Sale
        Name             (1)        price
        Mill Park        92.15      35.90
        Quay House       12.60      11.25
        Broad Run         9.85       4.30
        """,
        bold_rows=2,
    )
    assert rows[0] == ["Name", "Gain (1)", "Sale price"]


def test_a_total_without_a_label_ends_its_table():
    page = sketched("""
        Liabilities            Total
        Trade payables        14,859
        Long-term loans          500
        Overdraft                250

                              15,609
    """)
    page.rules = [rule_over(5, 20, 8)]
    assert tables_on(page)[0][-1] == ["", "15,609"]


def test_labels_may_stand_a_little_higher_than_their_amounts():
    page = sketched("""
        Assets                 Note       2022         2021

        Receivables               9     77,424       63,539

        Cash at bank                   406,106       78,276

        Current assets                 483,530      141,815

        Net assets                     597,927      423,989
    """)
    for word in (word for word in page.words[4:] if word.text.isalpha()):
        word.box = word.box._replace(top=word.box.top - 3, bottom=word.box.bottom - 3)
    (found,) = find_tables(page)
    assert (found.columns, found.confidence > 0.8) == (4, True)


def test_close_headings_are_cut_apart_over_their_units():
    (rows,) = sketched_tables(
        """
                    Share capital Share premium     Earnings     Total
                             £            £              £         £
        Opening         575,740      1,779,414       524,478   879,632
        Issued            4,080         68,759        12,000    84,839
        Closing         579,820      1,848,173       536,478   964,471
        """,
        bold_rows=2,
    )
    assert rows[0][1:3] == ["Share capital £", "Share premium £"]


def test_the_labels_under_the_bars_of_a_chart_are_no_table():
    page = sketched("""
        FY       FY       FY       FY
        08       09       10       11
    """)
    page.rules = [rule_over(row, 0, 29) for row in range(3)]
    assert tables_on(page) == []


def test_one_record_under_ruled_headings_is_a_table_on_a_form():
    page = sketched("""
        ☐ Void  ☐ Corrected  ☐ Copy  ☐ Final  ☐ Joint  ☑ Single




        Title of class           Symbol      Exchange
        Stock, par value $1      ABC         New York
    """)
    page.rules = [rule_over(6, 0, 46)]
    assert [len(rows) for rows in tables_on(page)] == [2]


def test_repeated_blocks_of_labelled_boxes_are_no_table():
    block = """
        LOC      STREET: Mill Lane              REVENUES
        BLD      CITY: Fargo     STATE: ND      AREA: large
        KIND     COUNTY: Cass    ZONE: B        OPEN: daily"""
    boxes = "        ☐ Void  ☐ Corrected  ☐ Copy  ☐ Final  ☐ Joint  ☑ Single\n\n"
    page = sketched(boxes + block * 3)
    page.rules = grid([0, 8, 39, 54], range(3, 13))
    for row in 4, 7, 10:
        top, bottom = rule_over(row, 0, 0).top, rule_over(row + 2, 0, 0).bottom
        page.rules.append(Box(168, top, 168.5, bottom))
    assert tables_on(page) == []


def test_a_label_goes_on_across_the_edge_of_a_stripe():
    page = sketched("""
        Cash flows                                  2015       2014
        Capital expenditures                       5,173      4,833
        Proceeds from the issue of long debt
          net of costs                             1,123      1,961
        Dividends paid                               705        716
    """)
    page.rules = [rule_over(row, 0, 59) for row in range(1, 6)]
    assert tables_on(page)[0][2][0] == "Proceeds from the issue of long debt net of costs"


def test_a_title_in_the_middle_of_a_table_with_long_labels_is_no_heading():
    (rows,) = sketched_tables("""
                                            Cash flows
                                                                      Year ended June 30,
                                                                      2015           2014
        Net loss for the year                                      179,817        154,093
        Depreciation                                                27,626         18,586
        Provision for losses                                        43,379         18,478
        Changes in the assets and in the liabilities:
        Receivables                                                 27,420         50,361
    """)
    assert rows[0][0] == ""


def test_entries_in_the_order_of_their_dates_are_no_index():
    days = 2, 3, 5, 6, 7, 8, 9
    sketch = "\n".join(f"October {day}, 2020     Check # 11{day}      ${day}5.00" for day in days)
    assert [len(rows) for rows in sketched_tables(sketch)] == [7]


def test_a_date_over_two_columns_is_not_cut():
    (rows,) = sketched_tables("""
                                December 31, 2015
                      Total     Level 1  Level 2     Level 3
        Equities      4,890     4,771.0  1,119.0          10
        Bonds         6,311     6,087.0  2,224.0          20
        Funds         1,935     1,614.0  3,321.0          30
    """)
    assert "December 31, 2015" in rows[0]
