import pytest
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib.enums import TA_JUSTIFY
from reportlab.platypus import Table

from tests.analysis.tables.setting import ALL, BLACK, PROSE, document, paragraph, table, tables_in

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


LOOKALIKES = {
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
    "two columns of prose": lambda: columns_of_prose(2),
    "narrow justified columns": lambda: columns_of_prose(4),
    "prose between rules": lambda: columns_of_prose(2, ("GRID", *ALL, 0.5, BLACK)),
    "boxed paragraphs": lambda: table([[paragraph()], [paragraph()]]),
    "chart": chart,
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_what_only_lines_up_is_no_table(name, tmp_path):
    assert tables_in(document(paragraph(), LOOKALIKES[name]()), tmp_path) == []
