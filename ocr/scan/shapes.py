"""Measure a word's ink, to check the small marks that recognisers drop or confuse."""

import math
import re
import unicodedata
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.hypotheses import WordHypothesis
from ocr.scan.pixels import resized
from ocr.scan.regions import LineImage

# Characters that are printed as one tall shape, and the separators between them.
MEASURABLE = re.compile(r"[A-Za-z\d()$€£/.,:-]+")
ASCENDER = re.compile("[bdfhklA-Z]")
BODY = re.compile(r"([^.,: -])")
# The detached marks in a character, at least and at most. Other accents are one mark.
MARKS = {"i": (1, 1), "j": (1, 1), "\u0308": (1, 2), "\u030b": (1, 2), "\u030a": (0, 1)}
MARKS |= dict.fromkeys("\u0326\u0327\u0328\u030c", (0, 1)) | dict.fromkeys(":;!?", (0, 1))


class Shape(NamedTuple):
    """A connected component."""

    left: int
    top: int
    right: int
    bottom: int
    label: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class WordInk:
    """A word's shapes from left to right, in its image enlarged `scale` times."""

    def __init__(self, word: WordHypothesis, line: LineImage, level: int = th.LINE_INK) -> None:
        self.scale = math.ceil(th.MIN_MEASURED_HEIGHT / max(1, line.height))
        image = line.image[:, max(0, word.left - 1) : word.right + 1]
        self.image = resized(image, image.shape[1] * self.scale, image.shape[0] * self.scale)
        _, self.labels, stats, _ = cv2.connectedComponentsWithStats((self.image < level).view("u1"))
        self.shapes = sorted(
            Shape(x, y, x + width, y + height, label)
            for label, (x, y, width, height, _) in enumerate(stats.tolist())
            if label
        )

    def picture(self, shapes: list[Shape]) -> np.ndarray:
        """These shapes alone, with the margin that a recogniser expects."""
        mask = np.isin(self.labels, [shape.label for shape in shapes]).view(np.uint8)
        own = cv2.dilate(mask, np.ones((3, 3)))
        x, y, width, height = cv2.boundingRect(own)
        image = np.where(own, self.image, 255)[y : y + height, x : x + width]
        return np.pad(image, round(th.FITTED_MARGIN * height), constant_values=255)


class Punctuation(NamedTuple):
    """What the ink shows between the characters of a number."""

    text: str  # the word with the separators and signs that are printed
    is_seen: bool  # whether every separator in `text` was identified
    gaps: list[int]  # for each wide, empty gap, the count of characters after it


def punctuation(word: WordHypothesis, line: LineImage) -> Punctuation | None:
    """Measure the separators, if each of the word's other characters is one shape."""
    if not MEASURABLE.fullmatch(word.text.replace(" ", "")):
        return None
    pieces = BODY.split(word.text)  # separators and other characters, in turns
    for level in th.LINE_INK, th.DARK_INK:  # blurred characters touch at the first level
        shapes = WordInk(word, line, level).shapes
        tallest = max((shape.height for shape in shapes), default=0)
        bodies = [shape for shape in shapes if shape.height >= th.MIN_BODY * tallest]
        if bodies and len(bodies) == len(pieces) // 2:
            return _punctuated(pieces, bodies, [shape for shape in shapes if shape not in bodies])
    return None


def _punctuated(pieces: list[str], bodies: list[Shape], marks: list[Shape]) -> Punctuation | None:
    characters = pieces[1::2]
    digits = [body for body, text in zip(bodies, characters, strict=True) if text.isdigit()]
    if not digits:
        return None
    top, baseline = median(d.top for d in digits), median(d.bottom for d in digits)
    height = baseline - top
    if max(abs(digit.bottom - baseline) for digit in digits) > th.MAX_UNEVENNESS * height:
        return None  # handwriting or old-style figures
    marks = [mark for mark in marks if max(mark.width, mark.height) >= th.MIN_DOT * height]
    pitch = min((b.middle - a.middle for a, b in pairwise(bodies)), default=height)
    if len(bodies) == 2:  # their only step may be the one with a separator
        pitch = min(pitch, th.MAX_DIGIT_PITCH * height)
    pitch = max(pitch, max(digit.width for digit in digits))
    is_seen, gaps = True, []
    limits = pairwise([-math.inf, *(body.middle for body in bodies), math.inf])
    for place, (start, stop) in enumerate(limits):
        read, between = pieces[2 * place], [mark for mark in marks if start < mark.middle < stop]
        seen = _separator(between, baseline, height)
        if not 0 < place < len(bodies):  # a dot at either end does not change a number
            is_sign = seen == "-" and not read and between[0].width < th.MAX_MINUS * height
            pieces[2 * place] = "-" if is_sign else read
            continue
        has_room = stop - start > th.SEPARATOR_PITCH * pitch
        is_after_initial = place == 1 and characters[0].isupper()  # F.3d
        # Kerning tucks a decimal point under the arm of a 7.
        is_tucked = seen == "." and characters[place - 1] == "7" and len(bodies) - place == 2
        may_stand = read or has_room or is_after_initial or is_tucked
        if seen and may_stand and (read == " " or " " not in read):
            pieces[2 * place] = seen if len(read) <= 1 else read
        elif has_room and not read.strip():
            gaps.append(len(bodies) - place)
        elif read == " " and not between and _keeps_pitch(bodies, characters, place):
            pieces[2 * place] = ""
        is_seen &= bool(seen) or not read.strip()
    for place, body in enumerate(bodies[:-1]):
        overshoot = min(top - body.top, body.bottom - baseline)
        if characters[place] in "Ss" and overshoot > th.MIN_DOLLAR_OVERSHOOT * height:
            pieces[2 * place + 1] = "$"
    return Punctuation("".join(pieces), is_seen, gaps)


def _keeps_pitch(bodies: list[Shape], characters: list[str], place: int) -> bool:
    """Whether the digit at this place follows the one before as closely as the others do."""
    steps = {
        at: second.middle - first.middle
        for at, (first, second) in enumerate(pairwise(bodies), 1)
        if (characters[at - 1] + characters[at]).isdecimal()
    }
    own = steps.pop(place, math.inf)
    if len(steps) < th.MIN_RUN or place - 1 not in steps:  # a lone 1 may be narrow: 1 1989
        return False
    return own < th.MAX_EVEN_PITCH * median(steps.values())


def _separator(marks: list[Shape], baseline: float, height: float) -> str:
    """The separator that these marks clearly are, if any."""
    if not 1 <= len(marks) <= 2:
        return ""
    *upper, mark = sorted(marks, key=lambda shape: shape.top)
    rise, descent = (baseline - mark.top) / height, (mark.bottom - baseline) / height
    if mark.width >= th.MIN_DASH_ASPECT * mark.height and mark.width >= th.MIN_MINUS * height:
        return "-" if not upper and th.MIN_MINUS_RISE < rise < th.MAX_MINUS_RISE else ""
    if not 0 < rise < th.MAX_DOT or mark.width > th.MAX_DOT * height:
        return ""
    if descent >= th.MIN_COMMA_DESCENT and mark.height > mark.width:
        return "" if upper else ","
    if abs(descent) > th.MAX_DOT_DESCENT or mark.height > th.MAX_DOT_ASPECT * mark.width:
        return ""
    if not upper:
        return "."
    is_twin = abs(upper[0].height - mark.height) + abs(upper[0].middle - mark.middle) < mark.width
    return ":" if is_twin else ""


class Accents(NamedTuple):
    """The signs of accents in a word's ink."""

    marks: int  # small shapes above or below a letter
    overshoots: bool  # whether the first letter is taller than the rest of the line

    @classmethod
    def of(cls, word: WordHypothesis, line: LineImage) -> "Accents":
        ink = WordInk(word, line)
        height = line.height * ink.scale
        letters = [shape for shape in ink.shapes if shape.height > th.MAX_ACCENT_MARK * height]
        marks = sum(
            any(_is_mark_of(shape, letter) for letter in letters)
            for shape in ink.shapes
            if th.MIN_ACCENT_MARK * height <= shape.height <= th.MAX_ACCENT_MARK * height
        )
        if not letters:
            return cls(marks, False)
        rows = line.image < th.LINE_INK
        end = word.left + letters[0].right // ink.scale
        first = rows[:, word.left : end].any(axis=1).argmax()
        rows[:, word.left : end] = False
        if ASCENDER.search(word.text, 1):  # other words may have accents of their own
            rows = rows[:, word.left : word.right]
        return cls(marks, int(rows.any(axis=1).argmax() - first) > th.MIN_OVERSHOOT * line.height)

    def fit(self, text: str) -> bool:
        """Whether the text has these accents."""
        letters = re.sub("[ij](?=[\u0300-\u0315])", "", unicodedata.normalize("NFD", text))
        counts = [MARKS.get(c, (1, 1) if unicodedata.combining(c) else (0, 0)) for c in letters]
        is_tall = not (text[:1].isascii() and text[:1].isalpha()) and not text[:1].islower()
        least, most = sum(low for low, _ in counts), sum(high for _, high in counts)
        return least <= self.marks <= most and (is_tall or not self.overshoots)


def _is_mark_of(mark: Shape, letter: Shape) -> bool:
    is_apart = mark.bottom <= letter.top or mark.top >= letter.bottom
    return is_apart and letter.left - 1 <= mark.middle <= letter.right + mark.width / 2
