"""Fit the model of word confidence to generated scans, and show how well it is calibrated.

    python -m benchmarks.calibrate [--pages N] [--write]

It needs Debian's fonts-dejavu, fonts-liberation and fonts-urw-base35. Every fifth page is held out
for the table. `--write` replaces ocr/scan/confidence.json.
"""

import argparse
import io
import json
import random
import re
import string
from itertools import pairwise
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr import scan
from ocr.scan.confidence import WEIGHTS_FILE, Features, described

FONTS = [
    "DejaVuSans.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSerif.ttf",
    "DejaVuSansCondensed-Bold.ttf",
    "LiberationSans-Regular.ttf",
    "LiberationSans-Bold.ttf",
    "LiberationSerif-Regular.ttf",
    "LiberationSerif-Italic.ttf",
    "LiberationMono-Regular.ttf",
    "NimbusMonoPS-Regular.otf",
    "NimbusSansNarrow-Regular.otf",
    "C059-Roman.otf",
    "P052-Roman.otf",
    "URWGothic-Book.otf",
]
MANUAL = " ".join(path.read_text() for path in sorted(Path("docs").glob("*.md")))
PROSE = re.findall(r"(?<= )[A-Za-z]+[.,]?(?= )", MANUAL)
EM, ROWS, WIDTH = 40, 14, 1500  # pixels in an em, lines on a page, and pixels across it
PENALTY = 1.0  # on the squared weights
BINS = 0, 0.2, 0.5, 0.8, 0.9, 0.97, 1.01


def amount(rng: random.Random, decimals: int, is_european: bool) -> str:
    text = f"{10 ** rng.uniform(-0.5, 5):,.{decimals}f}"
    text = text.translate(str.maketrans(".,", ",.")) if is_european else text
    return rng.choice(["{}"] * 6 + ["-{}", "${}", "({})", "{}%"]).format(text)


def token(rng: random.Random) -> str:
    """A name, date, code or other word that no lexicon has."""
    name = "".join(rng.choice("bcdfghklmnprstvw") + rng.choice("aeiou") for _ in range(3))
    forms = [
        "##/##/20##",
        "##:##",
        "###-####",
        "#",
        "##",
        "###",
        "#####",
        "#.#",
        "@@-####",
        "@##@",
        "#########",
    ]
    form = rng.choice([*forms, name.title(), name.title(), name.upper(), "@@@"])
    kinds = {"#": string.digits, "@": string.ascii_uppercase}
    return "".join(rng.choice(kinds.get(character, character)) for character in form)


def typeset(rng: random.Random) -> tuple[Image.Image, set[str]]:
    """A page of prose and table rows, and the words on it."""
    font, pitch = ImageFont.truetype(rng.choice(FONTS), EM), rng.uniform(1.1, 1.7) * EM
    image = Image.new("L", (WIDTH, round((ROWS + 3) * pitch)), 255)
    draw, printed = ImageDraw.Draw(image), []
    decimals, is_european = [rng.choice([0, 1, 2, 2]) for _ in range(2)], rng.random() < 0.3
    for row in range(ROWS):
        y, start, is_table = (row + 2) * pitch, rng.randrange(len(PROSE) - 12), row >= ROWS // 2
        words = [token(rng) if rng.random() < 0.25 else word for word in PROSE[start : start + 12]]
        words = [word.upper() for word in words] if rng.random() < 0.3 else words
        while font.getlength(" ".join(words)) > WIDTH * (0.45 if is_table else 0.9):
            words.pop()
        draw.text((60, y), " ".join(words), font=font, anchor="ls")
        for column, places in enumerate(decimals if is_table else []):
            words.append(amount(rng, places, is_european))
            draw.text((WIDTH * (0.72 + 0.23 * column), y), words[-1], font=font, anchor="rs")
        if rng.random() < 0.15:
            below = y + rng.uniform(0, 0.3) * EM
            draw.line([40, below, WIDTH - 40, below + rng.uniform(-4, 4)], width=2)
        printed += words
    for _ in range(rng.choice([0, 0, 2, 4])):  # pen strokes and scratches
        x, y = rng.uniform(0, WIDTH), rng.uniform(0, image.height)
        ends = [x, y, x + rng.uniform(-150, 150), y + rng.uniform(-60, 60)]
        draw.line(ends, fill=rng.choice([0, 255]), width=3)
    return image, set(printed)


def degraded(image: Image.Image, rng: random.Random) -> np.ndarray:
    """The page as a scanner, a fax, a till or a phone might leave it."""
    noise, wear = np.random.default_rng(rng.getrandbits(32)), rng.random()
    ink = 1 - np.asarray(image, np.float32) / 255
    patches = cv2.resize(noise.normal(size=(image.height // 7, WIDTH // 7)), image.size)
    ink = cv2.GaussianBlur(ink, (0, 0), 0.6 + 1.5 * wear * rng.random())
    ink = (ink * rng.uniform(0.9, 1 + wear) * (1 + 0.4 * wear * rng.random() * patches)).clip(0, 1)
    specks = noise.random(ink.shape) < rng.choice([0, 0, 2e-4])
    ink = np.maximum(ink, cv2.dilate(specks.view(np.uint8), np.ones((4, 4))))
    scale = rng.choice([0.27, 0.32, 0.4, 0.5, 0.7, 1.0])
    ink = cv2.resize(ink, None, None, scale, scale, cv2.INTER_AREA)
    ink += noise.normal(0, 0.06 * wear, ink.shape)
    if scale > 0.3 and rng.random() < 0.35:
        return np.where(ink > rng.uniform(0.3, 0.55), 0, 255).astype(np.uint8)
    stream = io.BytesIO()
    grey = (235 - 200 * ink).clip(0, 255).astype(np.uint8)
    Image.fromarray(grey).save(stream, "JPEG", quality=rng.randint(30, 90))
    return np.asarray(Image.open(stream))


def examples(seed: int) -> list[tuple[Features, bool]]:
    """The features of each word that is read on a generated page, and whether it is right."""
    rng = random.Random(seed)
    image, truth = typeset(rng)
    with mock.patch.object(scan, "calibrated", wraps=scan.calibrated) as spy:
        scan.read_scan(degraded(image, rng), 1, image.width / 4, image.height / 4, ["eng"], False)
    return [
        (features, line.words[index].text in truth)
        for call in spy.call_args_list
        for line, index, features in described(call.args[0])
    ]


def fitted(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights of a logistic regression, by Newton's method."""
    weights = np.zeros(x.shape[1])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * chance * (1 - chance)) @ x + PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (y - chance) - PENALTY * weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=180)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    rows = [(seed, *each) for seed in range(arguments.pages) for each in examples(seed)]
    names = sorted({name for _, features, _ in rows for name in features})
    x = np.array([[features.get(name, 0) for name in names] for _, features, _ in rows], float)
    y, held = np.array([[right, seed % 5 == 0] for seed, _, right in rows]).T
    weights = fitted(x[~held], y[~held])
    chance = 1 / (1 + np.exp(-x @ weights))
    print(f"{len(y)} words\n| Confidence | Held-out words | Mean confidence | Right |")
    for low, high in pairwise(BINS):
        if (chosen := held & (low <= chance) & (chance < high)).any():
            means = f"{chance[chosen].mean():.3f} | {y[chosen].mean():.3f}"
            print(f"| {low} to {min(high, 1)} | {chosen.sum()} | {means} |")
    if arguments.write:
        table = dict(zip(names, weights.round(3).tolist(), strict=True))
        WEIGHTS_FILE.write_text(json.dumps(table, indent=2) + "\n")


if __name__ == "__main__":
    main()
