"""The array shortcuts give what the plain definitions give."""

import itertools
import math
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ocr.scan import boxes
from ocr.scan.components import Components
from ocr.scan.pixels import taken
from ocr.scan.recognisers.ctc import Alphabet, Posteriors

seeded = settings(derandomize=True, deadline=None, max_examples=50)
corner, side = st.integers(-20, 200), st.integers(0, 60)
box_lists = st.lists(st.tuples(corner, corner, side, side), max_size=25).map(
    lambda rows: np.array([(x, y, x + w, y + h) for x, y, w, h in rows], float).reshape(-1, 4)
)


@seeded
@given(box_lists, box_lists, st.sampled_from([0, boxes.MAX_COMPARED]))
def test_meeting_finds_every_pair_that_touches_once(first, second, most_compared):
    expected = [
        (i, j)
        for (i, a), (j, b) in itertools.product(enumerate(first), enumerate(second))
        if a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]
    ]
    with patch.object(boxes, "MAX_COMPARED", most_compared):
        assert list(zip(*boxes.meeting(first, second), strict=True)) == expected


@seeded
@given(st.integers(0, 10**6), st.floats(0, 1))
def test_components_have_the_boxes_that_opencv_gives(seed, share):
    mask = (np.random.default_rng(seed).random((30, 40)) < share).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    found = Components.of(mask)
    assert (found.labels == labels).all()
    assert found.boxes.tolist() == [[x, y, x + w, y + h] for x, y, w, h, _ in stats[1:].tolist()]


@seeded
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=25))
def test_groups_are_the_connected_items(links):
    sets = [{item} for item in range(20)]
    for i, j in links:
        joined = sets[i] | sets[j]
        sets = [joined if item in joined else sets[item] for item in range(20)]
    group = boxes.groups(20, *np.array(links, int).reshape(-1, 2).T)
    assert [set(np.flatnonzero(group == group[item])) for item in range(20)] == sets


@seeded
@given(st.integers(0, 10**6), st.text("ab", min_size=1, max_size=3))
def test_likelihood_sums_every_path_that_spells_the_text(seed, text):
    letters = ["", "a", "b", " "]
    probabilities = np.random.default_rng(seed).dirichlet(np.ones(4), size=5)
    expected = sum(
        math.prod(probabilities[step, code] for step, code in enumerate(path))
        for path in itertools.product(range(4), repeat=5)
        if "".join(letters[code] for code, _ in itertools.groupby(path)).strip() == text
    )
    alphabet = Alphabet({(code,): letter for code, letter in enumerate(letters)}, blank=0)
    likelihood = Posteriors(probabilities, alphabet).log_likelihood(text)
    assert math.exp(likelihood) == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(300, 7), (300, 7, 3), (128, 1), (1, 5, 3)])
def test_an_image_is_taken_whole(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.array_equal(taken(Image.fromarray(pixels)), pixels)
