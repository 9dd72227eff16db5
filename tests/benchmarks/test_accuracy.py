"""`make accuracy` must be able to fail."""

import pytest

from benchmarks import accuracy, markdown

BASELINE = {("set", "words", f"{number}.png"): 0.9 for number in range(100)}
FIRST = ("set", "words", "0.png")


@pytest.mark.parametrize(
    ("scores", "is_a_real_fall"),
    [
        (BASELINE, False),
        (BASELINE | {FIRST: 0.89}, False),
        (BASELINE | {FIRST: 0.7}, True),
        (dict.fromkeys(BASELINE, 0.89), True),
        ({key: score for key, score in BASELINE.items() if key != FIRST}, True),
    ],
)
def test_a_fall_is_printed_and_only_a_real_one_fails(scores, is_a_real_fall, capsys):
    assert accuracy.compare(BASELINE, scores) == is_a_real_fall
    assert ("worse: 0.png" in capsys.readouterr().out) == (scores != BASELINE)


@pytest.mark.parametrize(("fallen", "is_a_real_fall"), [(2, False), (4, True)])
def test_a_score_from_few_items_must_fall_on_several_documents(fallen, is_a_real_fall):
    baseline = {("set", "numbers", f"{number}.png"): 1.0 for number in range(20)}
    scores = baseline | dict.fromkeys(list(baseline)[:fallen], 0.5)
    assert accuracy.compare(baseline, scores) == is_a_real_fall


def test_markdown_loses_points_for_order_headings_and_an_invented_table():
    truth = "# Fruit\n\nApples are red.\n\nLimes are green.\n"
    scrambled = "| Limes are | green. |\n|---|---|\n| Apples are | red. |\n\nFruit\n"

    assert markdown.score(truth, truth) == {"order": 1, "headings": 1}
    scores = markdown.score(truth, scrambled)
    assert (scores["tables"], scores["headings"]) == (0, 0)
    assert scores["order"] < 0.7
