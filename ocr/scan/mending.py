"""Slips that both readers make, and that the shape of the print gives away."""

import re
import statistics
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ocr.scan.drafts import NARROW_GAP, Draft
from ocr.scan.readers.careful import is_east_asian
from ocr.scan.stems import with_capital_is
from ocr.scan.strips import Cutting

CODE = re.compile(r"[A-Z].*\d|\d.*[A-Z]")
LONG_NUMBER = re.compile(r"\d{4,}(?=[.,]\d\d\b|$)")
# Readers drop the space beside a word of one character: "I am", "4 x", "in $".
LOOSE_JOINT = re.compile(r"^[I|](?=[a-z])|^\d+(?=x$)|[a-z](?=[$€£]$)")
BROKEN_NUMBER = re.compile(r"\d[.,:] \d|\d [.,:]\d")


def mended(drafts: list[Draft], cutting: Cutting, baseline: int) -> list[Draft]:
    drafts = _with_lost_spaces(_without_false_spaces(drafts), cutting)
    drafts = with_capital_is(drafts, cutting, baseline)
    drafts = [_without_false_edges(draft, cutting) for draft in drafts]
    drafts = [_zeros_told_from_os(draft, cutting) for draft in drafts]
    return [_bullet(draft, cutting, baseline) for draft in drafts[:1]] + drafts[1:]


def _without_false_spaces(drafts: list[Draft]) -> list[Draft]:
    """Ideographs have no spaces, and a typewriter's wide decimal mark is followed by none."""
    gaps = [b.left - a.right for a, b in pairwise(drafts)]
    joined = drafts[:1]
    for index, draft in enumerate(drafts[1:]):
        last = joined[-1]
        is_ideographic = is_east_asian(last.text[-1]) and is_east_asian(draft.text[0])
        if is_ideographic or _is_one_number(last, draft, gaps[:index] + gaps[index + 1 :]):
            joined[-1] = last.joined(draft)
        else:
            joined.append(draft)
    return joined


def _is_one_number(first: Draft, second: Draft, other_gaps: list[int]) -> bool:
    if not BROKEN_NUMBER.search(f"{first.text[-2:]} {second.text[:2]}"):
        return False
    gap = second.left - first.right
    pitch = (second.right - first.left) / len(first.text + second.text)
    return gap < 0.6 * pitch and (not other_gaps or gap < 0.7 * statistics.median(other_gaps))


def _with_lost_spaces(drafts: list[Draft], cutting: Cutting) -> list[Draft]:
    gaps = [b.left - a.right for a, b in pairwise(drafts)]
    space = max(0.8 * statistics.median(gaps or [cutting.height]), NARROW_GAP * cutting.height)
    return [part for draft in drafts for part in _parted(draft, cutting, space)]


def _parted(draft: Draft, cutting: Cutting, space: float) -> list[Draft]:
    text = draft.text
    number, joint = LONG_NUMBER.search(text), LOOSE_JOINT.search(text)
    if not (number or joint):
        return [draft]
    shapes = cutting.stretches(draft.left, draft.right)
    if len(shapes) != len(text):  # letters touch or are broken
        return [draft]
    cuts = _thousands(number, shapes) if number else []
    if joint and shapes[joint.end()][0] - shapes[joint.end() - 1][1] >= space:
        cuts.append(joint.end())
    return [
        replace(draft, text=text[start:stop], left=shapes[start][0], right=shapes[stop - 1][1])
        for start, stop in pairwise(sorted({0, *cuts, len(text)}))
    ]


def _thousands(number: re.Match[str], shapes: list[list[int]]) -> list[int]:
    """The thin space in 1 807,50 is overlooked, but it breaks the digits' even pitch."""
    steps = np.diff(np.mean(shapes, axis=1))
    pitch = steps[number.end() - 3 : number.end() - 1].max()
    places = range(number.end() - 3, number.start(), -3)
    return [at for at in places if steps[at - 1] > 1.25 * pitch + 1]


def _zeros_told_from_os(draft: Draft, cutting: Cutting) -> Draft:
    """In a code, the readers guess from the neighbours. But a zero is as wide as other digits."""
    if not (CODE.search(draft.text) and set(draft.text) & set("O0")):
        return draft
    widths = [right - left for left, right in cutting.stretches(draft.left, draft.right)]
    if len(widths) != len(draft.text):  # letters touch or are broken
        return draft
    glyphs = list(zip(draft.text, widths, strict=True))
    digit = max((width for character, width in glyphs if character in "23456789"), default=0)
    capital = max((width for character, width in glyphs if character.isupper()), default=0)
    if digit < 12:
        return draft

    def told(character: str, width: int) -> str:
        if character == "0" and width > 1.3 * digit:
            return "O"
        # On a typewriter every character is as wide as a digit.
        is_zero = character == "O" and width < 1.12 * digit and capital > 1.18 * digit
        return "0" if is_zero else character

    return replace(draft, text="".join(told(*glyph) for glyph in glyphs))


def _without_false_edges(draft: Draft, cutting: Cutting) -> Draft:
    """What is left of an underline is no underscore, and the arm of a T is no quote."""
    text = draft.text.strip("_") or draft.text
    if (
        text[0] == "‘"
        and text[1:2].isalpha()
        and (shapes := cutting.stretches(draft.left, draft.right))
    ):
        is_letter = cutting.ink[:, slice(*shapes[0])].any(axis=1).mean() > 0.55
        text = text[1:] if is_letter else text
    return draft if text == draft.text else replace(draft, text=text)


def _bullet(draft: Draft, cutting: Cutting, baseline: int) -> Draft:
    """A solid dot that floats at the start of a line, whatever letter was made of it."""
    if len(draft.text) > 1:
        return draft
    patch = cutting.ink[:, draft.left : draft.right]
    rows = np.flatnonzero(patch.any(axis=1))
    is_dot = len(rows) > 3 and 0.75 < len(rows) / patch.shape[1] < 1.33 and patch[rows].mean() > 0.7
    floats = is_dot and cutting.margin + rows.mean() < baseline - 0.2 * cutting.height
    return replace(draft, text="•") if floats else draft
