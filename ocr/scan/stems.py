"""The capital I and Roman numerals, which both readers miscount or take for l, 1, i and |."""

import re
from dataclasses import replace

import numpy as np

from ocr.scan.drafts import Draft, inked
from ocr.scan.strips import Cutting

LIKE_STEMS = re.compile(r"([Il1|!iT]*)([.,:;]?)")
WORDS_OF_STEMS = {"Il", "Ill", "ll"}
LEAST_HEIGHT, LEAST_HEIGHT_FOR_DIGIT = 9, 15  # pixels from the baseline up
UNREAD_CONFIDENCE = 0.8
LIKELY_CAPITAL = -4.0  # in log-likelihood


def with_capital_is(drafts: list[Draft], cutting: Cutting, baseline: int) -> list[Draft]:
    """The drafts with their I's put right, and with those added that were not read at all."""
    drafts = _with_unread(drafts, cutting)
    following = [draft.text for draft in drafts[1:]] + [""]
    mended = [
        _as_numeral(draft, after, cutting, baseline)
        for draft, after in zip(drafts, following, strict=True)
    ]
    mended = [draft for draft in mended if draft.text]
    return [_capitalised(draft, cutting, baseline) for draft in mended[:1]] + mended[1:]


def _with_unread(drafts: list[Draft], cutting: Cutting) -> list[Draft]:
    """With an empty draft for any ink that follows a word and belongs to none."""
    result = []
    ends = [draft.left for draft in drafts[1:]] + [cutting.width - cutting.margin + 1]
    for draft, end in zip(drafts, ends, strict=True):
        result.append(draft)
        if cutting.columns[draft.right : end].any():
            left, right = inked(cutting, draft.right, end)
            result.append(Draft("", left, right, UNREAD_CONFIDENCE, draft.reading))
    return result


def _as_numeral(draft: Draft, following: str, cutting: Cutting, baseline: int) -> Draft:
    if not (match := LIKE_STEMS.fullmatch(draft.text)):
        return draft
    letters, stop = match.groups()
    starts_a_phrase = following[:1].islower()
    # In some faces a 1 is a bare stroke too, and a wrong digit is the worse mistake.
    is_clear = baseline - cutting.margin >= LEAST_HEIGHT_FOR_DIGIT
    if "1" in letters and not (draft.text == "1" and starts_a_phrase and is_clear):
        return draft
    ink = cutting.ink[:, draft.left : draft.right]
    count, end = _stems(ink, baseline - cutting.margin)
    is_word = letters in WORDS_OF_STEMS and len(letters) == count and (starts_a_phrase or count < 3)
    if not count or is_word or (letters in ("|", "l") and count == 1 and not starts_a_phrase):
        return draft
    if not draft.text and len(rows := np.flatnonzero(ink[:, end + 1 :].any(axis=1))):
        stop = "," if cutting.margin + rows[-1] > baseline else "."
    return replace(draft, text="I" * count + stop)


def _stems(ink: np.ndarray, baseline: int) -> tuple[int, int]:
    """How many I's the ink is made of, a comma aside, and the column where they end."""
    top = int(ink.any(axis=1).argmax())
    height = baseline - top
    if height < max(LEAST_HEIGHT, 0.6 * len(ink)):
        return 0, 0
    quarter, slack = height // 4, max(1, height // 10)
    middle = ink[top + quarter : baseline - quarter - slack]
    is_stem = ink[top + 1 : baseline - slack].all(axis=0)
    edges = np.flatnonzero(np.diff(is_stem, prepend=False, append=False)).reshape(-1, 2)
    if not 1 <= len(edges) <= 3 or ink[baseline + slack :, is_stem].any():
        return 0, 0
    widths = np.diff(edges)
    is_bare = middle.sum(axis=1).max() <= is_stem.sum() + len(edges) * slack
    if not is_bare or widths.max() > 0.3 * height or np.ptp(widths) > slack:
        return 0, 0
    # Serifs must stand out equally at all four corners, as those of a 1, an l or a T do not.
    head = np.flatnonzero(ink[top : top + quarter].any(axis=0))
    foot = np.flatnonzero(ink[baseline - quarter : baseline, : head[-1] + slack + 2].any(axis=0))
    first, last = edges[0, 0], edges[-1, 1] - 1
    serifs = [first - head[0], head[-1] - last, first - foot[0], foot[-1] - last]
    return (len(edges), int(foot[-1]) + 1) if np.ptp(serifs) <= 1 + height // 30 else (0, 0)


def _capitalised(draft: Draft, cutting: Cutting, baseline: int) -> Draft:
    """A line's first "i" is a capital if the reader half thought so and it has no dot."""
    capital = "I" + draft.text[1:]
    if not draft.text.startswith("i") or draft.reading.log_likelihood(capital) < LIKELY_CAPITAL:
        return draft
    shapes = cutting.stretches(draft.left, draft.right)
    is_stem = shapes and _stems(cutting.ink[:, slice(*shapes[0])], baseline - cutting.margin)[0]
    return replace(draft, text=capital) if is_stem else draft
