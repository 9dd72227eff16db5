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

CANDIDATE = re.compile(r"[\d%]|\w[.,][!?|]")  # a footnote mark after a stop is read as these
CLOSING = re.compile(r"\)?[.,;:]?$")
FRACTIONS = {unicodedata.normalize("NFKC", sign): sign for sign in "¼½¾⅓⅔⅛⅜⅝⅞"}
DENOMINATORS = {"2", "3", "4", "5", "6", "8", "16", "32", "64"}
ORDINALS = {"a": "ª", "o": "º"} | {text: text for text in ("st", "nd", "rd", "th", "er")}
# An old-style 0, 1 or 2 looks raised beside a digit that descends.
OLD_STYLE = re.compile(r"[34579][012]{2}$")


def with_raised(words: Words, line: LineImage, baseline: int) -> Words:
    """Restore footnote marks, raised cents, powers, ordinals and fractions: 840¹, 14⁹⁹, 2ª, 2½."""

    def is_one(first: WordHypothesis, second: WordHypothesis, _: int) -> bool:
        if not (second.text.isdecimal() and first.text[-1].isdecimal()):
            return False
        both = replace(first, text=first.text + second.text, right=second.right)
        is_close = second.left - first.right < th.MAX_RAISED_GAP * line.height
        return is_close and _reread(both, line, baseline) is not both

    if not CANDIDATE.search("".join([word.text for word in words])):
        return words
    words = join_words(words, is_one)
    return [_reread(w, line, baseline) if CANDIDATE.search(w.text) else w for w in words]


def _reread(word: WordHypothesis, line: LineImage, baseline: int) -> WordHypothesis:
    ink = WordInk(word, line)
    baseline *= ink.scale
    height = baseline - min((shape.top for shape in ink.shapes), default=baseline)
    body = CLOSING.sub("", word.text, count=1)
    closing = word.text[len(body) :]
    shapes = [shape for shape in ink.shapes if shape.height > th.MIN_RAISED * height]
    shapes = shapes[: -1 if ")" in closing else None]
    small = [shape for shape in shapes if shape.height < th.MAX_RAISED * height]
    if not (small and body) or height < th.MIN_RAISED_TEXT * ink.scale:
        return word
    high = [shape for shape in small if shape.bottom < baseline - th.MIN_RISE * height]
    whole = list(takewhile(lambda shape: shape not in high, shapes))
    raised = list(takewhile(high.__contains__, shapes[len(whole) :]))
    rest = shapes[len(whole) + len(raised) :]
    if not raised:
        text = _joined_fraction(body, shapes) if shapes[-1] in small else ""
    elif rest:  # a fraction goes on with its stroke and its denominator
        is_fraction = rest[0] not in small and all(s in small and s not in high for s in rest[1:])
        part = _fraction(ink, raised, rest[1:], body) if is_fraction and rest[1:] else ""
        text = _after(ink, whole, part, body)
    else:
        part = _superscript(ink, whole[-1], raised, body) if whole else ""
        stops = [s for s in ink.shapes if whole and whole[-1].right < s.middle < raised[0].left]
        text = _after(ink, whole + stops, part, body)
        text = text if len(text) == len(body) else ""  # it neither adds nor removes a character
    if not text:
        return word
    word = replace(word, evidence=None, is_measured=True)
    if body.isdecimal() and unicodedata.normalize("NFKC", text) != body and text[-1].isdigit():
        return replace(word, confidence=th.SPLIT_CONFIDENCE)  # the top of a broken 2 reads as ⁷
    # On a page that needed the text detector, a broken digit often looks raised.
    is_clean = line.region.foreign is not None
    confidence = th.RAISED_CONFIDENCE if is_clean else th.SPLIT_CONFIDENCE
    return replace(word, text=text + closing, confidence=confidence)


def _after(ink: WordInk, whole: list[Shape], part: str, first_read: str) -> str:
    """The word's full-size characters and then `part`, if the first reading starts with them."""
    if not (whole and part):
        return part
    start = _read(ink, [shape for shape in ink.shapes if shape.middle < whole[-1].right])
    is_confirmed = start and first_read.startswith(start) and start[-1] not in "(["
    return start + part if is_confirmed else ""


def _superscript(ink: WordInk, before: Shape, raised: list[Shape], first_read: str) -> str:
    floor = before.bottom - th.MIN_RISE * before.height
    below = (shape for shape in ink.shapes if shape.bottom > floor and shape.width < before.height)
    is_broken = any(raised[0].left < shape.middle < raised[-1].right for shape in below)
    # A faded digit, or an old-style one beside a descender, is short but no higher than the rest.
    overshoot = before.top - raised[0].top
    is_level = overshoot <= max(ink.scale, th.MIN_SUPERSCRIPT_OVERSHOOT * before.height)
    if is_broken or raised[0].bottom > floor or first_read.endswith(("°", '"', "”")):
        return ""
    text = _read(ink, raised)
    if text.isdecimal() and text != "0" and len(text) == len(raised) <= th.MAX_RAISED_DIGITS:
        is_cents = len(text) == 2 and not OLD_STYLE.search(first_read)
        return text.translate(SUPERSCRIPTS) if is_cents or not is_level else ""
    return ORDINALS.get(text.lower(), "") if DIGIT.match(first_read) else ""


def _fraction(ink: WordInk, raised: list[Shape], lowered: list[Shape], first_read: str) -> str:
    if "/" not in first_read and ("%" not in first_read or _has_hole(ink, raised[0])):
        return ""
    above, below = _read(ink, raised), _read(ink, lowered)
    if not (above.isdecimal() and below in DENOMINATORS and 0 < int(above) < int(below)):
        return ""
    composed = f"{above.translate(SUPERSCRIPTS)}⁄{below.translate(SUBSCRIPTS)}"
    return FRACTIONS.get(f"{above}⁄{below}", composed)


def _joined_fraction(text: str, shapes: list[Shape]) -> str:
    """Turn 21/2 into 2½ if the small last digit is under a stroke that touches its numerator."""
    sign = FRACTIONS.get(text[-3:].replace("/", "⁄"))
    is_under = len(shapes) > 1 and shapes[-2].right > shapes[-1].left + shapes[-1].width / 4
    return text[:-3] + sign if sign and is_under else ""


def _has_hole(ink: WordInk, shape: Shape) -> bool:
    mask = (ink.labels == shape.label).view("u1")
    return len(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]) > 1


def _read(ink: WordInk, shapes: list[Shape]) -> str:
    """What PP-OCR reads in these shapes, or nothing if it is unsure."""
    posteriors = load_ppocr().read(ink.picture(shapes), stretch=th.WIDE)
    text, chance = next(iter(posteriors.alternatives().items()), ("", 0.0))
    return text.replace(" ", "") if chance >= th.MIN_RAISED_READING else ""
