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
LONG_NUMBER = re.compile(r"\d{4,}(?=[.,]\d\d\b|$)")
BROKEN_NUMBER = re.compile(r"\d[.,:] \d|\d [.,:]\d")


def mended(drafts: list[Draft], cutting: Cutting, baseline: float) -> list[Draft]:
    drafts = _with_capital_i(_without_false_spaces(drafts), cutting, baseline)
    drafts = [
        _zeros_told_from_os(_without_false_edges(draft, cutting), cutting) for draft in drafts
    ]
    drafts[:1] = [_bullet(draft, cutting, baseline) for draft in drafts[:1]]
    drafts = [_dollar(draft, cutting) if draft.text == "S" else draft for draft in drafts]
    return [part for draft in drafts for part in _thousands_apart(draft, cutting)]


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
    widths = [right - left for left, right in _shapes(draft, cutting)]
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


def _thousands_apart(draft: Draft, cutting: Cutting) -> list[Draft]:
    """The thin space in 1 807,50 is overlooked, but it breaks the digits' even pitch."""
    number = LONG_NUMBER.search(draft.text)
    if not number or len(shapes := _shapes(draft, cutting)) != len(draft.text):
        return [draft]
    steps = np.diff(np.mean(shapes, axis=1))
    pitch = steps[number.end() - 3 : number.end() - 1].max()
    places = range(number.end() - 3, number.start(), -3)
    cuts = sorted(at for at in places if steps[at - 1] > 1.25 * pitch + 1)
    return [
        replace(
            draft, text=draft.text[start:stop], left=shapes[start][0], right=shapes[stop - 1][1]
        )
        for start, stop in pairwise([0, *cuts, len(shapes)])
    ]


def _without_false_edges(draft: Draft, cutting: Cutting) -> Draft:
    """What is left of an underline is no underscore, and the arm of a T is no quote."""
    text = draft.text.strip("_") or draft.text
    if text[0] == "‘" and text[1:2].isalpha() and (shapes := _shapes(draft, cutting)):
        is_letter = cutting.ink[:, slice(*shapes[0])].any(axis=1).mean() > 0.55
        text = text[1:] if is_letter else text
    return draft if text == draft.text else replace(draft, text=text)


def _bullet(draft: Draft, cutting: Cutting, baseline: float) -> Draft:
    """A solid dot that floats at the start of a line, whatever letter was made of it."""
    if len(draft.text) > 1:
        return draft
    patch = cutting.ink[:, draft.left : draft.right]
    rows = np.flatnonzero(patch.any(axis=1))
    is_dot = len(rows) > 3 and 0.75 < len(rows) / patch.shape[1] < 1.33 and patch[rows].mean() > 0.7
    floats = is_dot and cutting.margin + rows.mean() < baseline - 0.2 * cutting.height
    return replace(draft, text="•") if floats else draft


def _dollar(draft: Draft, cutting: Cutting) -> Draft:
    """A lone S whose top and bottom are the tips of a thin stroke."""
    widths = cutting.ink[:, draft.left : draft.right].sum(axis=1)
    widths, whole = widths[widths > 0], draft.right - draft.left
    tip = max(1, len(widths) // 12)
    is_struck = len(widths) > 1.5 * whole and max(widths[tip - 1], widths[-tip]) <= 0.35 * whole
    return replace(draft, text="$") if is_struck else draft


def _shapes(draft: Draft, cutting: Cutting) -> list[list[int]]:
    """The first and last column of each stretch of ink: one for each character, on clean print."""
    inked = cutting.columns[draft.left : draft.right]
    edges = draft.left + np.flatnonzero(np.diff(inked, prepend=False, append=False))
    return edges.reshape(-1, 2).tolist()
