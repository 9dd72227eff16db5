"""Fit the model of word confidence to generated scans, and show how well it is calibrated.

    python -m benchmarks.calibrate [--pages N] [--write]

It needs Debian's fonts-dejavu, fonts-liberation, fonts-noto-core and fonts-urw-base35. Every fifth
page is held out for the table. `--write` replaces ocr/scan/confidence.json.
"""

import argparse
import json
from itertools import pairwise
from unittest import mock

import numpy as np

from benchmarks.damage import damaged_page
from ocr import scan
from ocr.scan.confidence import WEIGHTS_FILE, Features, described
from ocr.scan.regions import LineImage

PENALTY, WORD_WEIGHT = 3.0, 0.3  # on the squared weights; of a word, where a number has 1
BINS = 0, 0.2, 0.5, 0.8, 0.9, 0.97, 1.01
STOPS = ".,:;"  # one that is lost or gained at the end of a word does not make it wrong


def examples(seed: int) -> list[tuple[Features, bool]]:
    """The features of each word that is read on a generated page, and whether it is right."""
    pixels, printed = damaged_page(seed)
    with mock.patch.object(scan, "calibrated", wraps=scan.calibrated) as spy:
        scan.read_scan(pixels, 1, *pixels.shape[::-1], ["eng"], False)

    def is_printed(text: str, line: LineImage) -> bool:
        """Only the word's own row counts, since a short one is often somewhere on the page."""
        place = line.region.box.centre[1] / len(line.scan.small)
        row = printed[min(printed, key=lambda middle: abs(middle - place))]
        return text.rstrip(STOPS) in (word.rstrip(STOPS) for word in row)

    return [
        (features, is_printed(line.words[index].text, line.line))
        for call in spy.call_args_list
        for line, index, features in described(call.args[0])
    ]


def fitted(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The weights of a logistic regression, by Newton's method. Each row counts as `counts`."""
    weights = np.zeros(x.shape[1])
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * counts * chance * (1 - chance)) @ x + PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (counts * (y - chance)) - PENALTY * weights)
    return weights


def report(rows: list[tuple[int, Features, bool]], write: bool) -> None:
    names = sorted({name for _, features, _ in rows for name in features})
    x = np.array([[features.get(name, 0) for name in names] for _, features, _ in rows], float)
    y, held = np.array([[right, seed % 5 == 0] for seed, _, right in rows]).T
    counts = np.where(x[:, names.index("number")], 1, WORD_WEIGHT)
    weights = fitted(x[~held], y[~held], counts[~held])
    chance = 1 / (1 + np.exp(-x @ weights))
    print(f"{len(y)} words\n| Confidence | Held-out words | Mean confidence | Right |")
    for low, high in pairwise(BINS):
        if (chosen := held & (low <= chance) & (chance < high)).any():
            means = f"{chance[chosen].mean():.3f} | {y[chosen].mean():.3f}"
            print(f"| {low} to {min(high, 1)} | {chosen.sum()} | {means} |")
    if write:
        table = dict(zip(names, weights.round(3).tolist(), strict=True))
        WEIGHTS_FILE.write_text(json.dumps(table, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=260)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    rows = [(seed, *each) for seed in range(arguments.pages) for each in examples(seed)]
    report(rows, arguments.write)


if __name__ == "__main__":
    main()
