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
from ocr.scan.confidence import WEIGHTS_FILE, Features, Model, described

UNITS, STEPS, RATE = 12, 1500, 0.02  # hidden units; steps of the optimiser, and their size
PENALTY = 4.0  # on the squared weights
BINS = 0, 0.2, 0.5, 0.8, 0.9, 0.97, 1.01
STOPS = ".,:;"  # one that is lost or gained at the end of a word does not make it wrong


def examples(seed: int) -> list[tuple[Features, bool]]:
    """The features of each word that is read on a generated page, and whether it is right."""
    pixels, printed = damaged_page(seed)
    truth = {word.rstrip(STOPS) for word in printed}
    with mock.patch.object(scan, "calibrated", wraps=scan.calibrated) as spy:
        scan.read_scan(pixels, 1, *pixels.shape[::-1], ["eng"], False)
    return [
        (features, line.words[index].text.rstrip(STOPS) in truth)
        for call in spy.call_args_list
        for line, index, features in described(call.args[0])
    ]


def fitted(words: list[Features], is_right: np.ndarray) -> Model:
    """Minimise the cross-entropy with Adam (Kingma and Ba, 2015), on standardised features."""
    names = sorted({name for features in words for name in features})
    raw = np.array([[features.get(name, 0) for name in names] for features in words], float)
    bias = names.index("bias")
    standardise = np.diag(1 / np.where(raw.std(axis=0) > 0, raw.std(axis=0), 1))
    standardise[bias] -= raw.mean(axis=0) * standardise.diagonal() * (np.arange(len(names)) != bias)
    x = (raw @ standardise).astype(np.float32)
    weights = (
        np.random.default_rng(0).normal(0, 0.1, (len(names) + 1) * (UNITS + 1) - 1).astype("f4")
    )
    hidden, output = np.split(weights, [len(names) * UNITS])
    hidden = hidden.reshape(-1, UNITS)
    mean, spread = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, STEPS + 1):
        units = np.tanh(x @ hidden)
        error = 1 / (1 + np.exp(-(units @ output[:UNITS] + x @ output[UNITS:]))) - is_right
        back = np.outer(error, output[:UNITS]) * (1 - units**2)
        slope = np.concatenate([(x.T @ back).ravel(), error @ units, error @ x]) + PENALTY * weights
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        size = RATE * (1 - step / STEPS) * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        weights -= size * mean / (np.sqrt(spread) + 1e-8)
    output = np.append(output[:UNITS], standardise @ output[UNITS:])
    return Model(names, (standardise @ hidden).round(4), output.round(4))


def report(rows: list[tuple[int, Features, bool]], write: bool) -> None:
    trained = [(features, right) for seed, features, right in rows if seed % 5]
    model = fitted([features for features, _ in trained], np.array([right for _, right in trained]))
    held = [(features, right) for seed, features, right in rows if seed % 5 == 0]
    chance = model.probabilities([features for features, _ in held])
    is_right = np.array([right for _, right in held])
    print(f"{len(rows)} words\n| Confidence | Held-out words | Mean confidence | Right |")
    for low, high in pairwise(BINS):
        if (chosen := (low <= chance) & (chance < high)).any():
            means = f"{chance[chosen].mean():.3f} | {is_right[chosen].mean():.3f}"
            print(f"| {low} to {min(high, 1)} | {chosen.sum()} | {means} |")
    if write:
        stored = {name: np.asarray(value).tolist() for name, value in model._asdict().items()}
        WEIGHTS_FILE.write_text(json.dumps(stored).replace("], ", "],\n") + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    rows = [(seed, *each) for seed in range(arguments.pages) for each in examples(seed)]
    report(rows, arguments.write)


if __name__ == "__main__":
    main()
