"""Read raised characters and fractions on their own, since recognisers run them into a number."""

import re
import unicodedata
from dataclasses import replace
from itertools import takewhile

import cv2

from ocr.direction import DIGIT
from ocr.page import SUBSCRIPTS, SUPERSCRIPTS
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import WordHypothesis, Words, join_words
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.regions import LineImage
from ocr.scan.shapes import Shape, WordInk

CANDIDATE = re.compile(r"[\d%]")
CLOSING = re.compile(r"\)?[.,;:]?$")
FRACTIONS = {unicodedata.normalize("NFKC", sign): sign for sign in "¼½¾⅓⅔⅛⅜⅝⅞"}
ORDINALS = {"a": "ª", "o": "º"} | {text: text for text in ("st", "nd", "rd", "th", "er")}
# An old-style 0, 1 or 2 looks raised beside a digit that descends.
OLD_STYLE = re.compile(r"[34579] [012]+$")


def with_raised(words: Words, line: LineImage, baseline: int) -> Words:
    """Restore footnote marks, raised cents, powers, ordinals and fractions: 840¹, 14⁹⁹, 2ª, 2½."""

    def is_one(first: WordHypothesis, second: WordHypothesis, _: int) -> bool:
        if not (second.text.isdecimal() and first.text[-1].isdecimal()):
            return False
        both = replace(first, text=first.text + second.text, right=second.right)
        is_close = second.left - first.right < th.MAX_RAISED_GAP * line.height
        return is_close and _reread(both, line, baseline) is not both

    words = join_words(words, is_one)
    return [_reread(w, line, baseline) if CANDIDATE.search(w.text) else w for w in words]


def _reread(word: WordHypothesis, line: LineImage, baseline: int) -> WordHypothesis:
    ink = WordInk(word, line)
    baseline *= ink.scale
    height = baseline - min((shape.top for shape in ink.shapes), default=baseline)
    closing = CLOSING.search(word.text)[0]  # type: ignore[index]
    shapes = [shape for shape in ink.shapes if shape.height > th.MIN_RAISED * height]
    shapes = shapes[: -1 if ")" in closing else None]

    def is_raised(shape: Shape) -> bool:
        is_small = shape.height < th.MAX_RAISED * height
        return is_small and shape.bottom < baseline - th.MIN_RISE * height

    whole = list(takewhile(lambda shape: not is_raised(shape), shapes))
    raised = list(takewhile(is_raised, shapes[len(whole) :]))
    rest = shapes[len(whole) + len(raised) :]
    if not raised or height < th.MIN_RAISED_TEXT * ink.scale:
        return word
    if rest:  # a fraction goes on with its stroke and its denominator
        lowered = rest[1:]
        is_small = all(shape.height < th.MAX_RAISED * height for shape in lowered)
        if not (lowered and is_small) or ("%" in word.text and _has_hole(ink, raised[0])):
            return word
        text = _fraction(ink, raised, lowered)
    elif whole and raised[0].bottom < whole[-1].bottom - th.MIN_RISE * height:
        text = _superscript(ink, raised, word.text.removesuffix(closing))
    else:
        return word
    before = [shape for shape in ink.shapes if whole and shape.middle < whole[-1].right]
    start = _read(ink, before) if text and whole else ""
    if not text or (whole and not start):
        return word
    is_level = whole and raised[0].top > whole[-1].top - th.MAX_OLD_STYLE_RISE * height
    if is_level and OLD_STYLE.search(f"{start} {unicodedata.normalize('NFKC', text)}"):
        return word
    text = start + text + closing
    return replace(
        word, text=text, confidence=th.RAISED_CONFIDENCE, evidence=None, is_measured=True
    )


def _superscript(ink: WordInk, shapes: list[Shape], first_read: str) -> str:
    text = _read(ink, shapes)
    if text in ("0", "O", "o") or first_read.endswith(("°", '"', "”")):
        # A small ring is a degree sign or an ordinal, and never a digit that adds to the number.
        return ORDINALS["o"] if first_read[-1].isdecimal() and len(text) == 1 else ""
    if text.isdecimal() and len(text) == len(shapes):
        return text.translate(SUPERSCRIPTS)
    return ORDINALS.get(text, "") if DIGIT.match(first_read) else ""


def _fraction(ink: WordInk, raised: list[Shape], lowered: list[Shape]) -> str:
    above, below = _read(ink, raised), _read(ink, lowered)
    if not (above.isdecimal() and below.isdecimal() and 0 < int(above) < int(below)):
        return ""
    composed = f"{above.translate(SUPERSCRIPTS)}⁄{below.translate(SUBSCRIPTS)}"
    return FRACTIONS.get(f"{above}⁄{below}", composed)


def _has_hole(ink: WordInk, shape: Shape) -> bool:
    mask = (ink.labels == shape.label).view("u1")
    return len(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]) > 1


def _read(ink: WordInk, shapes: list[Shape]) -> str:
    """What PP-OCR reads in these shapes, or nothing if it is unsure."""
    posteriors = load_ppocr().read(ink.picture(shapes), stretch=th.WIDE)
    text, chance = next(iter(posteriors.alternatives().items()), ("", 0.0))
    return text.replace(" ", "") if chance >= th.MIN_RAISED_READING else ""
