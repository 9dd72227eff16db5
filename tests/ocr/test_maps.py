"""A map has thousands of scattered labels and symbols. The work is counted, not timed."""

import random

from ocr.order import arrange, gutters
from ocr.page import Box, Line, Word
from ocr.pdf.marks import find_marks
from ocr.pdf.objects import Shape


def label(text, left, top, width=40):
    words = text.split()
    step = width / len(words)
    boxes = [
        Box(left + n * step, top, left + (n + 1) * step - 1, top + 5) for n in range(len(words))
    ]
    return Line([Word(word, box, 5) for word, box in zip(words, boxes, strict=True)])


def scattered(count, width):
    chance = random.Random(1)
    return [
        label("Millfield", chance.uniform(0, width), chance.uniform(0, 600)) for _ in range(count)
    ]


def test_the_search_for_columns_visits_each_label_a_bounded_number_of_times(monkeypatch):
    visited = []
    clear_runs = gutters.clear_runs

    def counted(rows, x):
        visited.append(sum(map(len, rows)))
        return clear_runs(rows, x)

    monkeypatch.setattr(gutters, "clear_runs", counted)
    lines = arrange(scattered(4000, width=4000))
    assert sum(len(line.words) for line in lines) == 4000
    assert sum(visited) < 500 * 4000  # trying every left edge takes 1,660 visits a label


def test_columns_of_prose_beside_a_map_are_still_read_one_after_the_other():
    columns = [
        label(f"{name}{row} runs past the old mills", left, 6 * row, width=150)
        for name, left in (("left", 2100), ("right", 2270))
        for row in range(100)
    ]
    lines = arrange(scattered(2000, width=2000) + columns)
    starts = [line.words[0].text for line in columns]
    assert [word.text for line in lines for word in line.words if word.text in starts] == starts


def test_a_checkbox_is_compared_with_its_neighbours_only(monkeypatch):
    boxes = [Box(30 * n, 0, 30 * n + 8, 8) for n in range(300)]
    squares = [Shape(box, None, (0, 0, 0), 1, [box] * 4, 5, False, False) for box in boxes]
    compared = []
    contains = Box.contains
    monkeypatch.setattr(Box, "contains", lambda *pair: compared.append(pair) or contains(*pair))
    assert [mark.box for mark in find_marks(squares, [], [], [])] == boxes
    assert len(compared) < 10 * len(boxes)
