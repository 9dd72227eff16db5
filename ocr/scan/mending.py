"""Slips that both readers make, and that the shape of the print gives away."""

import re
import statistics
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ocr.scan.drafts import Draft
from ocr.scan.readers.careful import is_east_asian
from ocr.scan.strips import Cutting

CODE = re.compile(r"[A-Z].*\d|\d.*[A-Z]")
BROKEN_NUMBER = re.compile(r"\d[.,:] \d|\d [.,:]\d")


def mended(drafts: list[Draft], cutting: Cutting, baseline: float) -> list[Draft]:
    drafts = _with_capital_i(_without_false_spaces(drafts), cutting, baseline)
    return [_zeros_told_from_os(draft, cutting) for draft in drafts]


def _without_false_spaces(drafts: list[Draft]) -> list[Draft]:
    """Ideographs have no spaces, and a typewriter's wide decimal mark is followed by none."""
    gaps = [b.left - a.right for a, b in pairwise(drafts)]
    joined = drafts[:1]
    for index, draft in enumerate(drafts[1:]):
        last = joined[-1]
        is_ideographic = is_east_asian(last.text[-1]) and is_east_asian(draft.text[0])
        if is_ideographic or _is_one_number(last, draft, gaps[:index] + gaps[index + 1 :]):
            confidence = min(last.confidence, draft.confidence)
            text = last.text + draft.text
            joined[-1] = replace(last, text=text, right=draft.right, confidence=confidence)
        else:
            joined.append(draft)
    return joined


def _is_one_number(first: Draft, second: Draft, other_gaps: list[int]) -> bool:
    if not BROKEN_NUMBER.search(f"{first.text[-2:]} {second.text[:2]}"):
        return False
    gap = second.left - first.right
    pitch = (second.right - first.left) / len(first.text + second.text)
    return gap < 0.6 * pitch and (not other_gaps or gap < 0.7 * statistics.median(other_gaps))


def _with_capital_i(drafts: list[Draft], cutting: Cutting, baseline: float) -> list[Draft]:
    """A bare stroke that stands on the line before a word is a sans-serif I."""
    result = list(drafts)
    for index, (draft, following) in enumerate(pairwise(drafts)):
        if draft.text in ("|", "l", "1") and following.text[0].islower():
            stroke = cutting.ink[:, draft.left : draft.right]
            rows = np.flatnonzero(stroke.any(axis=1))
            if len(rows) and stroke[rows].mean() > 0.7:
                hangs = cutting.margin + rows[-1] - baseline > 0.12 * len(rows)
                result[index] = draft if hangs else replace(draft, text="I")
    return result


def _zeros_told_from_os(draft: Draft, cutting: Cutting) -> Draft:
    """In a code, the readers guess from the neighbours. But a zero is as wide as other digits."""
    if not (CODE.search(draft.text) and set(draft.text) & set("O0")):
        return draft
    inked = cutting.columns[draft.left : draft.right]
    widths = np.diff(np.flatnonzero(np.diff(inked, prepend=False, append=False)))[::2].tolist()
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
        is_zero = character == "O" and width < 1.12 * digit and capital > 1.3 * digit
        return "0" if is_zero else character

    return replace(draft, text="".join(told(*glyph) for glyph in glyphs))
