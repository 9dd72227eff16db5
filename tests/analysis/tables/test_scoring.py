"""Candidates that are cut, extended or dropped by the scores of their rows."""

from itertools import pairwise

from msgspec.structs import replace

from analysis.tables.finder import find_tables
from ocr.page import Box, Line, Word
from tests.analysis.sketching import sketched, square
from tests.analysis.tables.setting import sketched_tables, texts


def grid(columns, rows):
    """The rules of a grid, from the character columns and the text rows at which they run."""
    xs, ys = [square(c, 0).left - 2 for c in columns], [square(0, r).top - 1 for r in rows]
    across = [Box(xs[0], y, xs[-1], y + 0.5) for y in ys]
    return across + [Box(x, ys[0], x + 0.5, ys[-1]) for x in xs]


def tables_on(page):
    return [texts(found) for found in find_tables(page)]


def test_currency_signs_in_shaded_cells_of_their_own_stay_with_their_amounts():
    page = sketched("""
        Item            This year     Last year
        Cash          $    53,888   $    49,343
        Securities         16,138        15,062
        Stock              34,405        34,170
        Debtors            42,360        37,646
        Total         $   146,791   $   136,221
    """)
    edges = [0, 14, 16, 28, 30, 40]
    for row in 1, 3, 5:
        for left, right in pairwise(edges):
            cell = square(left, row, right - left)
            page.shades.append(Box(cell.left - 2, cell.top - 1, cell.right - 2, cell.bottom + 1))
    (rows,) = tables_on(page)
    assert rows[1:3] == [["Cash", "$ 53,888", "$ 49,343"], ["Securities", "16,138", "15,062"]]


def test_the_numbered_lines_of_a_tax_form_are_no_table():
    assert not sketched_tables("""
        1    Wages and salaries            1     41,200
        2    Taxable interest              2        310
        3    Ordinary dividends            3
        4    Add lines 1 to 3              4     41,510
        5    Standard deduction            5     12,550
    """)


def test_a_first_item_of_which_one_was_bought_is_no_line_of_a_form():
    (rows,) = sketched_tables("""
        1    Garden chair       1     45.00
        2    Parasol            4     89.90
        3    Cushion            6      4.50
    """)
    assert rows[0] == ["1", "Garden chair", "1", "45.00"]


def test_boxes_with_small_labels_are_no_table_but_a_grid_to_fill_in_is():
    page = sketched("""
        First name      Last name       Born


        Street          Town            County


        Telephone       Mail            Employer





        Child           School          Year
    """)
    for word in page.words:
        word.size = 7
    page.rules = grid([0, 16, 32, 48], [0, 3, 6, 9]) + grid([0, 16, 32, 48], [12, 14, 16, 18])
    assert tables_on(page) == [[["Child", "School", "Year"], ["", "", ""], ["", "", ""]]]


def test_a_header_far_above_a_single_item_makes_a_table():
    assert sketched_tables("""
        Service          Hours       Rate      Amount



        Survey               3      80.00      240.00
    """) == [[["Service", "Hours", "Rate", "Amount"], ["Survey", "3", "80.00", "240.00"]]]


def test_a_repeated_header_starts_another_table():
    tables = sketched_tables(
        """
        Mayor            Votes      Share
        Ann Dorn           412      58.1%
        Tom Reed           297      41.9%
        Sheriff          Votes      Share
        Kim Lee            388      55.0%
        Joe Hart           317      45.0%
    """
    )
    assert [[row[0] for row in rows] for rows in tables] == [
        ["Mayor", "Ann Dorn", "Tom Reed"],
        ["Sheriff", "Kim Lee", "Joe Hart"],
    ]


def test_the_name_of_the_first_group_of_rows_is_not_in_the_header():
    page = sketched("""
                         Spring     Autumn
        Net sales:
          Products       63,355     63,948
          Services       19,604     17,486
          Total          82,959     81,434
    """)
    page.rules = [square(0, row, 35)._replace(bottom=square(0, row).top + 0.5) for row in (2, 5)]
    (found,) = find_tables(page)
    assert (found.header_rows, texts(found)[:2]) == (
        1,
        [["", "Spring", "Autumn"], ["Net sales:", "", ""]],
    )


def test_headings_that_are_printed_sideways_head_their_columns():
    page = sketched("""
        Eastgate       2,190     747
        Harbour        1,130     657
        Mill Lane        412     160
    """)
    for text, column in ("Voters", 17), ("Ballots", 25):
        box = square(column, -4, 2, 4)
        page.lines.append(Line([Word(text, box._replace(bottom=box.bottom - 2), 10, turn=270)]))
    (rows,) = tables_on(page)
    assert rows[:2] == [["", "Voters", "Ballots"], ["Eastgate", "2,190", "747"]]


def test_a_frame_of_numbers_shares_the_labels_of_the_frame_beside_it():
    page = sketched("""
        Item        Spring    Summer       Autumn    Winter
        Sales          120       340          210        95
        Costs           80       150          110        70
        Profit          40       190          100        25
    """)
    page.rules = grid([0, 11, 21, 30], range(5)) + grid([34, 44, 53], range(5))
    (rows,) = tables_on(page)
    assert rows[1] == ["Sales", "120", "340", "210", "95"]


def test_a_ruled_column_that_only_keeps_others_apart_is_left_out():
    page = sketched("""
        Item          Spring    Summer
        Sales            120       340
        Costs             80       150
    """)
    page.rules = grid([0, 10, 13, 23, 32], range(4))
    assert tables_on(page)[0][1] == ["Sales", "120", "340"]


def test_a_name_on_the_line_over_its_price_is_kept_for_the_first_item_too():
    (rows,) = sketched_tables("""
        PAPER TOWELS 3PLY 10R
          9555227800168               12.50     25.00
        WAFERS HAZELNUT 36G*15
          9555037203555               13.90     13.90
        WAFERS CLASSIC 40G*15
          8888240000897               11.90     11.90
    """)
    assert rows[0] == ["PAPER TOWELS 3PLY 10R 9555227800168", "12.50", "25.00"]


def test_large_brackets_stay_on_the_line_of_their_formula():
    page = sketched("""
        Term            Value
        mass ( kg )      7.50
        time ( ms )      2.55
        span ( cm )      3.10
    """)
    words = page.words
    for place, word in enumerate(words):
        word.drawn = place
        if word.text in "()":
            word.box = word.box._replace(top=word.box.top - 10, bottom=word.box.bottom - 10)
    (rows,) = tables_on(replace(page, lines=[Line([word]) for word in words]))
    assert [" ".join(row[:-1]).strip() for row in rows[1:3]] == ["mass ( kg )", "time ( ms )"]


def test_a_pages_footer_is_not_the_last_row():
    (rows,) = sketched_tables("""
        Item             Spring      Autumn
        Revenue          12,949      15,321
        Costs             8,311       9,734
        Margin            4,638       5,587

        See the notes.

        Review                            4
    """)
    assert rows[-1] == ["Margin", "4,638", "5,587"]


def test_the_first_group_of_rows_keeps_its_name_without_a_header():
    (rows,) = sketched_tables("""
        Collection
          Images              20
          Exposure            18
        Refinement
          Reflections      2,472
          Atoms              565
    """)
    assert [row[0] for row in rows[:4]] == ["Collection", "Images", "Exposure", "Refinement"]


def test_a_long_list_of_codes_and_their_names_is_a_table():
    names = ["Signature", "Asbestos", "Liquor", "Silica", "Equipment", "Premium"]
    expected = [[f"BP 0{n} 17", f"{name} notice"] for n, name in enumerate(names)]
    (rows,) = sketched_tables("\n".join(f"{code}      {name}" for code, name in expected))
    assert rows == expected


def test_a_receipts_prices_are_cut_out_of_lines_that_hide_their_columns():
    (rows,) = sketched_tables("""
        Telephone   03-   40212008
        Tax No: 0010     9010 5344
        Receipt:       60000053668
        Diesel               86.00
        Total                86.00
        Card                 86.00
    """)
    assert [row[-1] for row in rows] == ["86.00"] * 3


def test_a_pictured_axis_and_the_caption_beside_it_are_no_table():
    page = sketched("""
        Fruit grown in the valley       Figure
        140,000                         Apples
        120,000                         Berries
        100,000                         Grapes
        80,000                          Plums
        40,000                          Pears


        The harvest grew in each of the last five years, and most of it was
        sold fresh. The rest went to the presses at the end of the valley.
    """)
    assert tables_on(page)
    figure = Box.around([square(0, 0), square(29, 5)])
    page.figures.append(figure)
    for word in page.words:
        word.scanned = figure.contains(word.box.centre)
    assert not tables_on(page)


def test_a_price_under_a_rule_within_its_item_does_not_go_to_the_next_item():
    page = sketched("""
        Line   Programme       Week      Time        Rate
        1      Early news      First
                                         Dawn      250.00
        2      Quiz show       Second
                                         Noon      600.00
        3      Late film       Third
                                         Night     150.00
        4      Weather         Fourth
                                         Dusk       90.00
    """)
    for word in page.lines[0].words:
        word.bold = True
    page.rules += grid([0, 50], [0, 1])[:2]
    page.rules += grid([23, 50], [2, 4, 6, 8])[:4]
    (rows,) = tables_on(page)
    text = " ".join(cell for row in rows for cell in row if cell)
    assert "First Dawn 250.00 2 Quiz show Second Noon 600.00 3 Late film" in text


def test_a_grid_without_header_over_a_figures_caption_is_a_diagram():
    sketch = """
        Clock      1      2      3      4
        Data       7      6      5      4
        Ready      0      0      1      1

        {} 2: The timing of a read
    """
    assert len(sketched_tables(sketch.format("Table"))) == 1
    assert not sketched_tables(sketch.format("Figure"))


def test_points_on_a_slide_and_the_axis_beside_them_are_no_table():
    sketch = """
        Sparse models        0.04
        Mixtures             0.03
        Bayesian methods     0.02
        Clustering           0.01
        Networks             {}
    """
    assert len(sketched_tables(sketch.format("0.07"))) == 1
    assert not sketched_tables(sketch.format("0.00"))


def test_a_header_is_one_although_the_whole_first_column_is_bold():
    page = sketched("""
        Item        Work        Price     Count     Total
        Deck        Staining    85.00         1     85.00
        Window      Fitting     40.00         3    120.00
        Porch       Flooring    28.00         2     56.00
    """)
    for line in page.lines:
        line.words[0].bold = True
    (table,) = find_tables(page)
    assert (table.rows, table.header_rows) == (4, 1)
