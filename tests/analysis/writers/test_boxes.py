"""The ruled boxes of a form are read one at a time."""

from analysis.layout import find_layout
from tests.analysis.sketching import sketched
from tests.analysis.tables.test_datasheets import across, down


def read(sketch, rules):
    return " ".join(region.text for region in find_layout(sketched(sketch, rules=rules), []))


def test_each_box_is_read_whole_before_the_next():
    sketch = """
        Have you ever held a      Yes   If so, give the dates
        permit of this kind?      No    and the places here
        Do you live in the town?        Name the office that
        Say since which year            you have applied to
    """
    rules = [across(row, -1, 56) for row in (0, 2, 4)] + [down(at, 0, 4) for at in (-1, 31, 56)]
    assert read(sketch, [*rules, down(25, 0, 2)]) == (
        "Have you ever held a permit of this kind? Yes No If so, give the dates and the places here"
        " Do you live in the town? Say since which year Name the office that you have applied to"
    )


def test_amounts_in_a_box_of_their_own_stay_with_their_labels():
    sketch = """
        Wages and other pay       1,200
        Interest from savings       310
        Rent from a house           950
    """
    rules = [across(row, -1, 33) for row in (0, 3)] + [down(at, 0, 3) for at in (-1, 24, 33)]
    assert read(sketch, rules) == " ".join(sketch.split())
