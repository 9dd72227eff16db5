"""Turn the evidence for each word into the probability that the whole word is right.

The model is a network with one hidden layer, which `python -m benchmarks.calibrate` fits to
generated pages.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ocr.direction import DIGIT
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import Evidence, LineHypothesis, WordHypothesis
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
Features = dict[str, float]

WELL_FORMED = re.compile(
    r"[-(]?[$€£]?(\d+|\d{1,3}([.,]\d{3})+)([.,]\d\d?)?[%)]?[.,:]?|\d+([-/.:])\d+(\4\d+)?[.,]?"
)
LIKE_DIGITS = str.maketrans("OoIl|", "00111")
NOT_ALPHANUMERIC = re.compile(r"[\W_]")


class Model(NamedTuple):
    names: list[str]  # of the features
    hidden: np.ndarray  # a row for each feature, and a column for each unit
    output: np.ndarray  # the weights of the units, and then those of the features themselves

    def probabilities(self, words: list[Features]) -> np.ndarray:
        x = np.array([[features.get(name, 0.0) for name in self.names] for features in words])
        odds = np.hstack([np.tanh(x @ self.hidden), x]) @ self.output
        return 1 / (1 + np.exp(-odds))


@cache
def _model() -> Model:
    stored = json.loads(WEIGHTS_FILE.read_text())
    return Model(stored["names"], np.array(stored["hidden"]), np.array(stored["output"]))


def calibrated(hypotheses: list[LineHypothesis]) -> list[LineHypothesis]:
    """A page's lines, with the calibrated confidence in each word that the model covers."""
    lines = [replace(each, words=list(each.words)) for each in hypotheses]
    if not (found := list(described(lines))):
        return lines
    chances = _model().probabilities([features for _, _, features in found])
    for (line, index, _), chance in zip(found, chances.tolist(), strict=True):
        line.words[index] = replace(line.words[index], confidence=chance)
        if index and _may_be_one_number(pair := line.words[index - 1 : index + 1], line):
            lowest = min(word.confidence for word in pair)
            line.words[index - 1 : index + 1] = [replace(w, confidence=lowest) for w in pair]
    return lines


def described(lines: list[LineHypothesis]) -> Iterator[tuple[LineHypothesis, int, Features]]:
    """The line, index and features of each word in the Latin script whose text is in any doubt."""
    words = [word for line in lines for word in line.words]
    counts = Counter(word.text for word in words)
    checked = [(word.text, word.evidence) for word in words if word.evidence]
    page = {
        "page": _log_odds(fmean([line.confidence for line in lines] or [1])),
        # Where a recogniser fails all over the page, its dissent on one word says little.
        "page_dissent": fmean([e.readings[-1] != text for text, e in checked] + [0]),
        "page_rereading": fmean([e.readings[0] != e.readings[1] for _, e in checked] + [0]),
    }
    for line in lines:
        if line.script != "Latin" or (not line.recogniser and line.is_east_asian):
            continue
        for index, word in enumerate(line.words):
            is_sure = line.recogniser and word.confidence >= th.SURE_IF_NUMBER
            is_open = word.evidence or not (is_sure or word.is_measured)
            if is_open and any(map(str.isalnum, word.text)):
                own = _form(word.text, counts) | _ink(line, index) | _readings(word, line, counts)
                yield line, index, page | own


def _may_be_one_number(pair: list[WordHypothesis], line: LineHypothesis) -> bool:
    first, second = pair
    is_close = second.left - first.right < th.MAX_SPLIT_GAP * line.line.height
    return is_close and (first.text[-1] + second.text[0]).isdecimal()


def _form(text: str, counts: Counter[str]) -> Features:
    is_number = bool(DIGIT.search(text))
    return {
        "bias": 1.0,
        "length": math.log(len(text)),
        "single": len(text) == 1,
        "number": is_number,
        "code": is_number and any(map(str.isalpha, text)),
        "well_formed": bool(WELL_FORMED.fullmatch(text)),
        "signs": min(len(NOT_ALPHANUMERIC.findall(text)), 3),
        "mixed_case": not (text.islower() or text.isupper() or text.istitle() or is_number),
        "repeated": counts[text] > 1 and len(text) > 2,
    }


def _ink(line: LineHypothesis, index: int) -> Features:
    """How well the print fits the text, whatever the recognisers made of it."""
    word, image, height = line.words[index], line.line, max(line.line.height, 1)
    width, length = max(word.right - word.left, 1), len(word.text)
    shapes = image.stretches(word.left, word.right) or [[word.left, word.right]]
    inner = max((b[0] - a[1] for a, b in pairwise(shapes)), default=0)
    around = line.words[max(0, index - 1) : index + 2]
    outer = min((b.left - a.right for a, b in pairwise(around)), default=height)
    pitch = sum(w.right - w.left for w in line.words) / sum(len(w.text) for w in line.words)
    return {
        "line": _log_odds(line.confidence),
        "height": math.log(min(max(height, 8), 40)),
        "spare_width": max(0.0, math.log(width / length / (th.WIDE_PITCH * height))),
        "spare_pitch": max(0.0, math.log(width / length / max(pitch, 1))),
        "extra_shapes": min(max(0, len(shapes) - length), 3),
        "joined_shapes": max(0, length - len(shapes)) / length,
        "inner_gap": min(inner / height, 1),
        "outer_gap": min(outer / height, 0.6),
    }


def _readings(word: WordHypothesis, line: LineHypothesis, counts: Counter[str]) -> Features:
    if not (evidence := word.evidence):
        name = "tesseract_alone" if line.recogniser else "ppocr_alone"
        return {name: 1.0, f"{name}_odds": _log_odds(word.confidence)}
    first = "tesseract_first" if line.recogniser else "ppocr_first"
    texts = [word.text, *evidence.readings]
    text, *readings = (each.translate(PLAIN_PUNCTUATION).replace(" ", "") for each in texts)
    distances = [_distance(text, reading) for reading in readings]
    is_digit_disputed = any(_differs_in_a_digit(text, reading) for reading in readings)
    return _rivals(word.text, evidence, counts) | {
        first: 1.0,
        "share": _log_odds(evidence.share),
        "ppocr_lowest": _log_odds(min(evidence.ppocr, default=0.5)),
        "ppocr_highest": _log_odds(max(evidence.ppocr, default=0.5)),
        f"{first}_tesseract": 0 if evidence.tesseract is None else _log_odds(evidence.tesseract),
        "first_distance": distances[0],
        "second_distance": distances[1],
        "third_distance": sum(distances[2:]),
        "digit_disputed": is_digit_disputed,
        "listed": evidence.is_listed,
        "support": evidence.support / th.INK_WEIGHT,
        "opposition": evidence.opposition / th.INK_WEIGHT,
    }


def _distance(text: str, other: str) -> int:
    """The count of characters, up to three, that one text has and the other lacks."""
    if text == other:
        return 0
    one, two = Counter(text), Counter(other)
    return min(max((one - two).total(), (two - one).total(), 1), 3)


def _differs_in_a_digit(text: str, other: str) -> bool:
    pairs = [pair for pair in zip(text, other, strict=False) if pair[0] != pair[1]]
    return len(text) == len(other) and len(pairs) == 1 and "".join(pairs[0]).isdecimal()


def _rivals(text: str, evidence: Evidence, counts: Counter[str]) -> Features:
    """The weight of the other candidates, by how they differ from the text."""
    doubts = dict.fromkeys(["spaces", "signs", "lookalikes", "others"], 0.0)
    bare = NOT_ALPHANUMERIC.sub("", text)
    for rival, chance in evidence.rivals.items():
        if rival.replace(" ", "") == text.replace(" ", ""):
            doubts["spaces"] += chance
        elif (own := NOT_ALPHANUMERIC.sub("", rival)) == bare:
            doubts["signs"] += chance
        else:
            is_alike = own.translate(LIKE_DIGITS) == bare.translate(LIKE_DIGITS)
            doubts["lookalikes" if is_alike else "others"] += chance
    features = {f"rival_{kind}": math.log1p(doubt / th.MIN_RIVAL) for kind, doubt in doubts.items()}
    is_printed = any(counts[rival] and len(rival) > 2 for rival in evidence.rivals)
    return features | {"rival_on_page": is_printed}


def _log_odds(probability: float) -> float:
    probability = min(max(probability, th.MIN_PROBABILITY), 1 - th.MIN_PROBABILITY)
    return math.log(probability / (1 - probability))
