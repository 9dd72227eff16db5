"""Correct the spaces between words, which recognisers both miss and invent."""

import re
import statistics
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.columns import Columns
from ocr.scan.hypotheses import WordHypothesis, Words, join_words
from ocr.scan.recognisers.ppocr import is_east_asian
from ocr.scan.regions import LineImage

LONG_NUMBER = re.compile(r"(?<!\d-)(?<!\d)\d{4,}(?=[.,]\d\d\b|$)")
# Recognisers drop the space beside a word of one character: "I am", "4 x", "in $".
LOOSE_JOINT = re.compile(r"^[Il|](?=[a-z])|^\d+(?=x$)|[a-z](?=[$€£]$)|^[A-Z](?=\(\d\d)")
# Places that often hold a space: after a comma, before a bracket, and between a word and a number.
JOINT = re.compile(
    r"(?<=[^\W\d][,:;)])\w|(?<=\d[,:;)])[^\W\d]|(?<=\w)\(|(?<=[^\W\d]{2})\d|(?<=\d)[^\W\d]{2}"
    r"|(?<=\d,)(?:19|20)\d\d(?!\d)|(?<=[a-z])[A-Z]"
)
BROKEN_NUMBER = re.compile(r"[\dO][.,:/-] \d|\d [.,:/-]\d")
# An amount whose second part cannot stand alone there: 64 .46, 2 ,458.32 or 9, 000.
SPLIT_AMOUNT = re.compile(
    r"\D{0,4}\d{1,3}(,\d{3})*( \.\d\d| ,\d{3}(\.\d\d)?|, 0\d\d(,\d{3})*(\.\d\d)?)\W?|\. \d\d"
    r"|-?\d+[.,] \d\d[$€£]|[$€£]\d+[.,] \d\d"
)
LONE_AMOUNT = re.compile(r"-?\d+[.,] \d\d")  # as a till prints it, with a whole cell for the mark
AFTER_PRICE = re.compile(r"[A-Z€]|EUR|CHF|PLN")  # its tax code or its currency
# A date with a space at one of its two separators: 02. 10.2021 or 02/10/ 2021.
SPLIT_DATE = re.compile(r"\d\d([./])( \d\d\1|\d\d\1 )(19|20)\d\d\W?")
MAY_BE_BROKEN = re.compile("[\\d@\u2e80-\U0010ffff]|www|://")
DOTLESS_ADDRESS = re.compile(r"\S+@[\w-]+ (com|org|net|edu|gov)\W?")
LABEL = re.compile(r"[^\W\d]:$")
NARROW = re.compile("[il].*[a-z]|[a-z].*[il]")
LOST_POINT = re.compile(r"\D{0,4}\d+(?:[.,]\d{3})* (\d\d?)\D{0,2}")  # 21 74 for 21.74
ZERO_FILLED = re.compile(r"0\d")  # a code, not the start of an amount
# A space beside the @ of an e-mail address, or beside a dot in its domain or a web address's.
BROKEN_ADDRESS = re.compile(
    r"[a-z\d](@ | @)[a-z][\w-]*\.([a-z]{2}|$)"
    r"|(\w@|\bwww\.|://)[\w.-]*\w( \.[a-z]{2}|\. (com|org|net|edu|gov)\b)"
    r"|\w@[\w-]+\. [a-z]{2,3}\b|\bwww(\. | \.)\w|://\S+\d \d+/\w"
)


def without_false_spaces(words: Words) -> Words:
    """Remove spaces between ideographs, inside an address, and beside a wide decimal mark."""
    if not MAY_BE_BROKEN.search(" ".join([word.text for word in words])):
        return words
    gaps = [b.left - a.right for a, b in pairwise(words)]

    def is_one(first: WordHypothesis, second: WordHypothesis, index: int) -> bool:
        if is_east_asian(first.text[-1]) and is_east_asian(second.text[0]):
            return True
        if first.text[-1].isalpha() and second.text[0].isalpha():
            return False
        pitch = (second.right - first.left) / len(first.text + second.text)
        pair = f"{first.text} {second.text}"
        around = words[max(index - 1, 0) : index] + words[index + 2 : index + 3]
        is_in_list = first.text[-1] == "," and any(word.text[0].isdecimal() for word in around)
        is_amount = SPLIT_AMOUNT.fullmatch(pair) and not is_in_list
        following = words[index + 2].text if index + 2 < len(words) else ""
        is_price = len(words) == 2 or (AFTER_PRICE.fullmatch(following) and not is_in_list)
        is_amount = is_amount or bool(is_price and LONE_AMOUNT.fullmatch(pair))
        if is_amount or SPLIT_DATE.fullmatch(pair) or BROKEN_ADDRESS.search(pair):
            return gaps[index] < th.MAX_ADDRESS_GAP * pitch
        return _is_one_number(first, second, gaps[:index] + gaps[index + 1 :])

    def has_lost_dot(first: WordHypothesis, second: WordHypothesis, _: int) -> bool:
        is_close = second.left - first.right < (second.right - second.left) / 2
        return is_close and bool(DOTLESS_ADDRESS.fullmatch(f"{first.text} {second.text}"))

    return join_words(join_words(words, is_one), has_lost_dot, ".")


def _is_one_number(first: WordHypothesis, second: WordHypothesis, other_gaps: list[int]) -> bool:
    if not BROKEN_NUMBER.search(f"{first.text[-2:]} {second.text[:2]}"):
        return False
    gap = second.left - first.right
    pitch = (second.right - first.left) / len(first.text + second.text)
    is_narrowest = not other_gaps or gap < th.MAX_NUMBER_SPACE * statistics.median(other_gaps)
    return gap < th.MAX_NUMBER_GAP * pitch and is_narrowest


def join_open_spaces(words: Words, line: LineImage, columns: Columns, is_poor: bool) -> Words:
    """Make one hypothesis, with a space in its text, of two words that may be one.

    The second pass then decides whether the gap holds a space, a decimal mark or nothing.
    """

    def is_open(first: WordHypothesis, second: WordHypothesis, index: int) -> bool:
        gap = (second.left - first.right) / line.height
        if gap > th.MAX_OPEN_GAP or " " in first.text:
            return False
        cents = first.text[-1].isdecimal() and LOST_POINT.fullmatch(f"{first.text} {second.text}")
        if (
            cents
            and not _is_in_series(words, index)
            and columns.expected(first, line, len(cents[1]))
        ):
            return True
        # A lone digit that is read with its label may be dropped as noise.
        is_value = second.text.isdecimal() and bool(LABEL.search(first.text))
        return is_poor and second.space < th.SURE_SPACE and not is_value

    return join_words(words, is_open, " ")


def _is_in_series(words: Words, index: int) -> bool:
    """Whether this number and the next are groups of a longer one, as in 041 322 10 70."""
    text, earlier = words[index].text, words[max(index - 2, 0) : index]
    if ZERO_FILLED.match(text) or (len(text) == 2 == sum(w.text.isdecimal() for w in earlier)):
        return True
    around = earlier[-1:] + words[index + 2 : index + 3]
    return any(word.text.isdecimal() and len(word.text) in (2, 4) for word in around)


def join_even_pitch(words: Words, line: LineImage, is_poor: bool) -> Words:
    """Remove a space at which digits, or a typewriter's letters, go on at their even pitch."""

    def is_one(first: WordHypothesis, second: WordHypothesis, _: int) -> bool:
        text, at = first.text + second.text, len(first.text)
        is_number = text[at - 1 : at + 1].isdecimal()
        # Capitals are evenly spaced in many typefaces, but narrow letters only on a typewriter.
        if not (is_number or (is_poor and len(text) >= th.MIN_PITCHED and NARROW.search(text))):
            return False
        if second.left - first.right > th.MAX_OPEN_GAP * line.height:
            return False
        shapes = line.stretches(first.left, second.right)
        if is_number and len(shapes) != len(text):
            text, at, shapes = _digits_at_gap(first, second, line)
        if not shapes or len(shapes) != len(text) or shapes[at][0] < first.right:
            return False
        steps = np.diff(np.mean(shapes, axis=1))
        others = [
            step
            for place, step in enumerate(steps.tolist())
            if place != at - 1 and (not is_number or text[place : place + 2].isdecimal())
        ]
        if not others or max(others) > th.MAX_PITCH_SPREAD * min(others):
            return False
        return bool(steps[at - 1] < th.MAX_EVEN_PITCH * statistics.median(others))

    return join_words(words, is_one)


def _digits_at_gap(
    first: WordHypothesis, second: WordHypothesis, line: LineImage
) -> tuple[str, int, list[list[int]]]:
    """The digits on both sides of a space, its place among them, and their shapes if apart."""
    before = re.sub(r".*\D", "", first.text[-3:])
    after = re.sub(r"\D.*", "", second.text[:3])
    shapes = line.stretches(first.left, first.right)[-len(before) :]
    shapes += line.stretches(second.left, second.right)[: len(after)]
    widest = max((right - left for left, right in shapes), default=0)
    is_clear = len(before) > 1 and len(shapes) > th.MIN_RUN
    is_clear &= widest < th.MAX_DIGIT_PITCH * line.height
    return before + after, len(before), shapes if is_clear else []


def join_on_grid(words: Words, line: LineImage) -> Words:
    """In a line of fixed pitch, remove a space between characters that fill adjacent cells."""
    if len(words) < 3 or len(shapes := np.array(line.stretches(0, line.width))) < th.MIN_PITCHED:
        return words
    steps = np.diff(shapes.mean(axis=1))
    cells = steps / np.median(steps)
    is_on_grid = np.abs(cells - cells.round()) < th.MAX_OFF_GRID
    spaces = (shapes[:, 0].searchsorted([word.left for word in words[1:]]) - 1).clip(
        0, len(steps) - 1
    )
    # A proportional space is about half a character, so a line must show a whole one.
    has_full_space = (is_on_grid & (cells.round() == 2))[spaces].any()
    if not has_full_space or is_on_grid.mean() < th.MIN_ON_GRID or not is_on_grid[spaces].all():
        return words

    def is_one(first: WordHypothesis, second: WordHypothesis, index: int) -> bool:
        pair = first.text[-1] + second.text[0]  # digits have a fixed pitch in any typeface
        return pair.isalnum() and not pair.isdecimal() and round(cells[spaces[index]]) == 1

    return join_words(words, is_one)


def split_at_gaps(words: Words, line: LineImage, is_listed: Callable[[str], bool]) -> Words:
    """Split a word at a gap as wide as the line's spaces, if its text can be divided there."""
    gaps = [b.left - a.right for a, b in pairwise(words)]
    usual = min(statistics.median(gaps or [line.height / 2]), th.MAX_OPEN_GAP * line.height)
    needed = max(th.MIN_LOST_SPACE * usual, th.MIN_WORD_GAP * line.height)

    def is_joint(text: str, at: int) -> bool:
        sides = text[:at], text[at:]
        is_inside = text.isalpha() and min(map(len, sides)) >= th.MIN_RUN
        return bool(JOINT.match(text, at)) or (
            is_inside and all(map(is_listed, sides)) and not is_listed(text)
        )

    def parts(word: WordHypothesis) -> Words:
        text = word.text
        shapes = line.stretches(word.left, word.right) if word.evidence and len(text) > 3 else []
        inner = sorted((b[0] - a[1], a[1]) for a, b in pairwise(shapes))
        gap, start = inner[-1] if inner else (0, 0)
        if gap < needed or gap < th.MIN_GAP_RATIO * inner[(len(inner) - 1) // 2][0]:
            return [word]
        place = len(text) * (start - word.left) / (word.right - word.left - gap)
        near = (at for at in range(1, len(text)) if abs(at - place) < th.MAX_GAP_OFFSET)
        joints = [at for at in near if is_joint(text, at)]
        is_wide = gap > th.MIN_NUMBERS_GAP * (word.right - word.left) / len(text)
        if is_wide and text.isdecimal() and th.MIN_RUN < round(place) <= len(text) - th.MIN_RUN:
            # Two numbers, or one with a faded digit. Thousands are left to `with_lost_spaces`.
            word = replace(word, confidence=th.SPLIT_CONFIDENCE, evidence=None, is_measured=True)
            joints = [round(place)]
        if not joints:
            return [word]
        at = min(joints, key=lambda at: abs(at - place))
        first = replace(word, text=text[:at], right=start)
        return parts(first) + parts(replace(word, text=text[at:], left=start + gap))

    return [part for word in words for part in parts(word)]


def with_lost_spaces(words: Words, line: LineImage) -> Words:
    gaps = [b.left - a.right for a, b in pairwise(words)]
    usual = statistics.median(gaps or [line.height])
    space = max(th.MIN_LOST_SPACE * usual, th.NARROW_GAP * line.height)
    return [part for word in words for part in _split_at_spaces(word, line, space)]


def _split_at_spaces(word: WordHypothesis, line: LineImage, space: float) -> Words:
    """Split a word where the print has a space that the recogniser missed."""
    text = word.text
    number, joint = LONG_NUMBER.search(text), LOOSE_JOINT.search(text)
    if not (number or joint):
        return [word]
    shapes = line.stretches(word.left, word.right)
    if len(shapes) != len(text):  # letters touch or are broken
        return [word]
    cuts = _thousands(number, shapes) if number else []
    if joint and shapes[joint.end()][0] - shapes[joint.end() - 1][1] >= space:
        cuts.append(joint.end())
    return [
        replace(word, text=text[start:stop], left=shapes[start][0], right=shapes[stop - 1][1])
        for start, stop in pairwise(sorted({0, *cuts, len(text)}))
    ]


def _thousands(number: re.Match[str], shapes: list[list[int]]) -> list[int]:
    """Find thin thousands separators, as in 1 807,50, by the break in the digits' even pitch."""
    steps = np.diff(np.mean(shapes, axis=1))
    places = range(number.end() - 3, number.start(), -3)
    pitch = max(steps[at - 1] for at in range(number.start() + 1, number.end()) if at not in places)
    return [at for at in places if steps[at - 1] > th.THOUSANDS_PITCH * pitch + 1]
