import pytest
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib.enums import TA_JUSTIFY
from reportlab.platypus import Table

from analysis.tables.finder import find_tables
from ocr.page import Box
from tests.analysis.sketching import sketched
from tests.analysis.tables.setting import (
    ALL,
    BLACK,
    PROSE,
    document,
    paragraph,
    sketched_tables,
    table,
    tables_in,
)

STEPS = ["Open the valve", "Wait for the light", "Close the lid", "Press the green button"]


def aligned(rows, **options):
    return table(rows, "unruled", header_rows=0, **options)


def columns_of_prose(count, *rules):
    columns = [paragraph(PROSE * 6) for _ in range(count)]
    for column in columns:
        column.style.alignment = TA_JUSTIFY
    return Table([columns], colWidths=450 / count, style=list(rules))


def chart():
    bars = VerticalBarChart()
    bars.width, bars.height = 350, 160
    bars.data = [[22, 28, 33, 41], [11, 17, 31, 38]]
    bars.categoryAxis.categoryNames = ["North", "East", "South", "West"]
    bars.valueAxis.visibleGrid = bars.categoryAxis.visibleGrid = True
    bars.barLabelFormat = "%d"
    return Drawing(400, 200, bars)


NOT_TABLES = {
    "bullets": lambda: aligned([["•", step] for step in STEPS]),
    "numbered list": lambda: aligned([[f"{n}.", step] for n, step in enumerate(STEPS, 1)]),
    "references": lambda: aligned([[f"[{n}]", step] for n, step in enumerate(STEPS, 1)]),
    "list in columns": lambda: aligned(
        [
            ["Apples", "Melons", "Figs"],
            ["Pears", "Lemons", "Dates"],
            ["Plums", "Limes", "Kiwis"],
            ["Grapes", "Peaches", "Berries"],
        ],
        colWidths=120,
    ),
    "contents": lambda: aligned([[step, str(3 + n * n)] for n, step in enumerate(STEPS)]),
    "fields": lambda: aligned([["Order:", "4417"], ["Customer:", "208"], ["Parcels:", "3"]]),
    "addresses": lambda: table(
        [
            ["Bill to", "Ship to"],
            ["Garden Supplies Ltd", "The Depot"],
            ["14 Harbour Road", "2 Mill Lane"],
            ["Leeds", "York"],
        ],
        "unruled",
        colWidths=200,
    ),
    "labels over values": lambda: table(
        [["Surname", "Given name"], ["Oak", "Ada"], ["Street", "Town"], ["Mill Lane 4", "Dorn"]],
        "rule under each row",
        *[("FONTSIZE", (0, row), (-1, row), 8) for row in (0, 2)],
        colWidths=200,
    ),
    "two columns of prose": lambda: columns_of_prose(2),
    "narrow justified columns": lambda: columns_of_prose(4),
    "prose between rules": lambda: columns_of_prose(2, ("GRID", *ALL, 0.5, BLACK)),
    "boxed paragraphs": lambda: table([[paragraph()], [paragraph()]]),
    "chart": chart,
}


@pytest.mark.parametrize("name", NOT_TABLES)
def test_what_only_lines_up_is_no_table(name, tmp_path):
    assert tables_in(document(paragraph(), NOT_TABLES[name]()), tmp_path) == []


def test_headings_over_narrow_columns_of_prose_are_no_table():
    assert not sketched_tables(
        """
        Hintergrund              Ergebnisse               Ausblick

        Die meisten alten        Der Rat hat den          Die Anwohner am
        Bauwerke brauchen        Zustand der Pfeiler      Ostufer bitten um
        Lager aus Stahl. Der     Anfang Mai gesehen.      Wege zu den neuen
        Verkehr ist seit dem     Eine zweite grosse       Schulen. Der Bau
        Winter gewachsen.        Erhebung folgt bald.     beginnt im Mai.
    """,
        bold_rows=1,
    )


def test_a_chart_whose_axis_lost_some_labels_is_no_table():
    assert not sketched_tables("""
        450      Bond yield     450
        300
        250                     250
        200                     200
        50       Spread         150
        -50                     -50
    """)


def test_the_scanned_grid_lines_between_the_bars_of_a_chart_are_no_table():
    page = sketched("""
        1960s                   -        -
                        -                -
        -       1970s
                -               1980s
        -
    """)
    page.rules = [Box(45, y, 250, y) for y in range(149, 210, 12)]
    page.rules += [Box(x, 149, x, 209) for x in (45, 85, 125, 165, 205, 250)]
    assert find_tables(page)
    for word in page.words:
        word.scanned = True
    assert not find_tables(page)
