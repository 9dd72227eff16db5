"""Tables in manuals, data sheets and papers, and the diagrams, code and equations beside them."""

from analysis.tables.finder import find_tables
from ocr.page import Box
from tests.analysis.sketching import sketched, square
from tests.analysis.tables.setting import document, sketched_tables, table, tables_in, texts
from tests.analysis.tables.test_reports import grid, restyled, rule_over, tables_on


def wire_down(column, row, length):
    left, top, *_ = square(column, row)
    return Box(left, top - 1, left + 0.5, top + length)


def test_the_wires_of_a_circuit_are_no_table():
    page = sketched("""
        VCC      R1      10K
        SDA      R2      22K
        SCL      R3      47K
    """)
    page.rules = grid([0, 8, 16, 24], range(4))
    assert len(find_tables(page)) == 1
    page.rules += [wire_down(column, 3, 5 + column) for column in (2, 5, 11, 14, 20)]
    assert tables_on(page) == []


def test_loose_rules_lower_the_confidence_of_a_table_with_a_header():
    page = sketched("""
        Signal   Pin     Load
        VCC      1       10
        SDA      2       22
        SCL      3       47
    """)
    page.rules = grid([0, 8, 16, 24], range(5))
    page.rules += [wire_down(column, 4, 5 + column) for column in (2, 5, 11, 14, 20)]
    (found,) = find_tables(page)
    assert found.confidence < 0.8


def test_a_specification_with_ruled_rows_needs_no_header():
    page = sketched("""
        Transport expense            Not purchased
        Injury protection            Not purchased
        Replacement of the car       Not purchased
        Sound system                 Not purchased
    """)
    page.rules = [rule_over(row, 0, 44) for row in range(5)]
    assert [len(rows) for rows in tables_on(page)] == [4]


def test_numbered_equations_are_no_table():
    assert not sketched_tables("""
        a + b          = 2c           (1)
        b - 2a         ≥ 3c + 1       (2)
        a + b + c      = 4d           (3)
        d - a          ≤ 2b - 7       (4)
    """)


def test_directives_in_columns_are_code():
    assert not sketched_tables("""
        #ifdef WIDE      #define SIZE 16      /* two bytes */
        #else            #define SIZE 8       /* one byte */
        #ifdef LONG      #define SIZE 32      /* four bytes */
        #else            #define SIZE 64      /* eight bytes */
        #endif           #define LAST 99      /* the end */
    """)


def test_a_column_may_start_only_a_space_after_the_one_before():
    (rows,) = sketched_tables(
        """
        Rank    Market           Homes
              1 Northgate       19,240
              2 Easton          14,370
              3 Southport        7,701
              4 Westbury         6,671
        """,
        bold_rows=1,
    )
    assert rows[:2] == [["Rank", "Market", "Homes"], ["1", "Northgate", "19,240"]]


def test_values_under_a_merged_heading_are_no_subheadings(tmp_path):
    rows = [
        ["Model", "Front and rear", "", "Side"],
        ["Basic", "Yes", "No", "No"],
        ["Comfort", "Yes", "Yes", "No"],
        ["Sport", "No", "Yes", "Yes"],
    ]
    (found,) = tables_in(document(table(rows, "grid", ("SPAN", (1, 0), (2, 0)))), tmp_path)
    assert found.header_rows == 1


def test_a_grid_with_currency_signs_to_fill_in_stays_whole(tmp_path):
    year = [["Carrier", "", "", ""], ["Policy", "", "", "B-17"], ["Premium", "$", "$", "$"]]
    rows = [["Category", "Liability", "Vehicles", "Property"], *year, *year, *year]
    assert [texts(found) for found in tables_in(document(table(rows)), tmp_path)] == [rows]


def test_one_record_under_a_rule_is_a_table():
    page = sketched("""
        Built      Construction      Roof       Units    Occupancy
        1950       Brick veneer      Slate      1        Owner
    """)
    page.rules = [rule_over(1, 0, 58)]
    assert [len(rows) for rows in tables_on(page)] == [2]


def test_a_header_is_found_over_the_title_of_the_first_rows():
    page = sketched("""
        Description        Quantity      Price        Value
        Common stocks
        Alder Mills           25.00      52.31     1,307.75
        Birch Foods           30.00      20.15       604.50
        Cedar Power           10.00      13.10       131.00
    """)
    restyled(page, "Common stocks", size=12, bold=True)
    assert tables_on(page)[0][0] == ["Description", "Quantity", "Price", "Value"]


def test_labels_that_all_wrap_above_their_amounts_stay_whole():
    page = sketched("""
        Asset                  Cost      Value
        Exploration
        asset, north          1,467      1,320
        Exploration
        asset, south          1,893      1,024
        Evaluation
        asset, east             515        226
                              3,875      2,570
    """)
    page.rules = [rule_over(row, 0, 38) for row in (1, 7)]
    assert tables_on(page)[0][1] == ["Exploration asset, north", "1,467", "1,320"]


def test_the_heading_of_a_group_may_stand_over_its_middle_column():
    (rows,) = sketched_tables("""
                          Home                       Abroad
                 Low      Mean      High    Low      Mean      High
        Wheat     16        18        20     11        12        19
        Barley    21        24        27     10        14        17
        Oats      35        37        39     22        25        28
    """)
    assert rows[:2] == [["", "Home", "", "", "Abroad", "", ""], ["", *["Low", "Mean", "High"] * 2]]


def test_a_centred_title_in_larger_type_is_no_heading():
    page = sketched("""
                       Statement of changes in equity
                      Shares     Capital     Reserves      Total
        Opening        1,841       9,305        7,330     16,635
        Issued           140       1,193          120      1,313
        Closing        1,981      10,498        7,450     17,948
    """)
    restyled(page, "Statement of changes in equity", size=12.5)
    assert tables_on(page)[0][0] == ["", "Shares", "Capital", "Reserves", "Total"]


def test_columns_of_prose_under_a_ruled_header_are_one_table():
    page = sketched("""
        Unit    Character of the layer                       Probable kind of rock
        C4      Faint reflections that are wavy              Beds of sand and of clay that
                at the base and that fade out in             lie between finer sediments and
                the west of the second sector                thin out towards the old shore
        C3      Strong reflections that are level            Beds of clay with some gravel that
                on the deeper margin and that end            come from flows of debris and that
                against the side of the old basin            lie on the floor of the basin
    """)
    for word in page.words:
        word.zone = 1 + (word.box.left > square(52, 0).left)
    restyled(page, "Unit Character Probable", bold=True)
    page.rules = [rule_over(row, 0, 88) for row in (0, 1)]
    assert [(len(rows), len(rows[0])) for rows in tables_on(page)] == [(3, 3)]


def test_two_merged_cells_that_wrap_side_by_side_stay_whole(tmp_path):
    rows = [
        ["Parameter", "Conditions", "Supply", "Typical", "Limit"],
        ["Minimum High\nInput Voltage", "Output Open\nNo Load", "4.5", "1.5", "2.0"],
        ["", "", "5.5", "1.6", "2.1"],
        ["Leakage", "Any", "5.5", "0.1", "1.0"],
    ]
    spans = [("SPAN", (column, 1), (column, 2)) for column in (0, 1)]
    (found,) = tables_in(document(table(rows, "grid", *spans, rowHeights=15)), tmp_path)
    assert texts(found)[1][:2] == ["Minimum High Input Voltage", "Output Open No Load"]


def test_the_line_with_the_number_of_the_page_is_no_row():
    sketch = """
        Property           Limit
        Building         972,835
        Contents          85,000
        Stock             12,500
        Form 17           Page 1
    """
    page = sketched(sketch)
    page.rules = [rule_over(row, 0, 24) for row in range(5)]
    page.height = square(0, 4).bottom + 5
    assert [len(rows) for rows in tables_on(page)] == [4]


def test_assembly_in_two_columns_is_code():
    assert not sketched_tables("""
        PUSH     %r14            LEAQ     -80, %rdi
        SUBQ     $64, %rsp       MOVQ     %r14, %rax
        MOVQ     %r13, %rbp      CMPQ     -24, %rax
        MOVQ     %r12, %rdi      XORL     %r10, %eax
        LEAQ     8, %rax         POPQ     %r11
    """)


def test_a_ruled_header_shows_a_table_of_wrapped_text():
    page = sketched("""
        Facies        Colour           Bedding          Structures       Setting
        Type 1        Clayey and       Mottled or       Cracks and       Young soil
        Marlstone     often green      finely layered   thin crusts      near roots

        Type 2        Medium to        Platy or         Scours and       Open lagoon
        Limestone     dark grey        rather nodular   graded beds      with storms
    """)
    page.rules = [rule_over(row, 0, 78) for row in (0, 1)]
    (rows,) = tables_on(page)
    assert rows[1][:2] == ["Type 1 Marlstone", "Clayey and often green"]


def test_groups_of_the_same_rows_between_rules_keep_their_rows():
    page = sketched("""
        Model      Query                 Answer
        Base       river stone           Athens
        Tuned      What river stone      Athens
        Oracle     Name river stone      Marble
        Base       seat of council       Berlin
        Tuned      What seat is          Berlin
        Oracle     Name the seat         Bonn
        Base       jersey number         Malone
        Tuned      What jersey           Malone
        Oracle     Name the jersey       Stockton
    """)
    page.rules = [rule_over(row, 0, 42) for row in (0, 1, 4, 7, 10)]
    assert [len(rows) for rows in tables_on(restyled(page, "Model Query Answer", bold=True))] == [
        10
    ]


def test_a_bibliography_is_no_table():
    assert not sketched_tables("""
        [Rice 92]     Ann Rice, A report on accuracy
        [Rice 93a]    Ann Rice, An evaluation
        [Rice 93b]    Ann Rice, The third version
        [Rice 94]     Ann Rice, The annual test
        [Rice 95]     Ann Rice, Zoning of pages
        [Ukko 85]     Ben Ukko, Matching of strings
    """)


def test_a_column_of_prose_inside_a_table_is_part_of_it():
    page = sketched("""
        Code    Remark                                      Amount
        A1      paid in full by the end of the month         12.50

        A2      sent back to the maker for a repair          40.00

        A3      held at the depot until it is claimed        18.75

        A4      lost on the way and not yet replaced          9.90
    """)
    for word in page.words:
        word.zone = int(word.text.islower())
    assert tables_on(page)[0][1] == ["A1", "paid in full by the end of the month", "12.50"]


def test_half_of_the_rows_may_have_only_a_space_between_two_columns():
    (rows,) = sketched_tables(
        """
        Guest Lunch      Owes
        Jo    Soup         11
        Sally Rice         14
        Al    Lamb         15
        """,
        bold_rows=1,
    )
    assert rows[2] == ["Sally", "Rice", "14"]


def test_fractions_around_a_column_of_equals_signs_are_no_table():
    page = sketched("""
        1 dX     =     dN dM      1 dL     dY dZ
        1 dY     =     dL dN      1 dM     dZ dX
        1 dZ     =     dM dL      1 dN     dX dY
        1 dW     =     dK dJ      1 dP     dU dV
    """)
    page.rules = [rule_over(row, 0, 40) for row in (1, 2, 3)]
    assert tables_on(page) == []


def test_a_sentence_in_the_last_row_is_followed_to_its_end():
    page = sketched("""
        Code    Change                                     Year
        A1      The standard adds one more test.           2016
        A2      The standard removes a step.               2017
        A3      The standard amends the rules for          2018
                all the entities that lend money to
                their own members or to their staff
                or to the families of these people
                in any of the years that are reported.
    """)
    for word in (word for line in page.lines[4:] for word in line.words):
        word.zone = 1
    restyled(page, "Code Change Year", bold=True)
    assert tables_on(page)[0][-1][1].endswith("are reported.")
