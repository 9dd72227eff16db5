"""Settle the words that the fast reader was unsure of, with the lexicon and the careful reader."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from ocr.scan.drafts import Draft, inked, widest_gap
from ocr.scan.readers.careful import careful_reader
from ocr.scan.readers.ctc import PLAIN_PUNCTUATION, Reading
from ocr.scan.readers.lexicon import Lexicon
from ocr.scan.strips import Cutting

LETTERS = re.compile(r"[^\W\d_]+")
DIGIT = re.compile(r"\d")
# A word is read again when its weakest character is less sure than this.
SURE_IF_LISTED, SURE_IF_UNLISTED, SURE_IF_NUMBER = 0.6, 0.95, 0.97
# In log-likelihood.
LISTED_BONUS = 2.5
FAST_FLOOR, CAREFUL_FLOOR = -9.0, -12.0  # neither reader can veto what the other is sure of


def is_listed(text: str, lexicons: Sequence[Lexicon]) -> bool:
    """Whether it is made of known words alone. Anything with a digit never is."""
    parts = LETTERS.findall(text)
    if not parts or DIGIT.search(text):
        return False
    return all(any(part in lexicon for lexicon in lexicons) for part in parts)


def is_doubtful(draft: Draft, lexicons: Sequence[Lexicon]) -> bool:
    if draft.confidence >= SURE_IF_NUMBER:
        return False
    if DIGIT.search(draft.text):
        return True
    return draft.confidence < (
        SURE_IF_LISTED if is_listed(draft.text, lexicons) else SURE_IF_UNLISTED
    )


def spell_checked(draft: Draft, lexicons: Sequence[Lexicon]) -> Draft:
    """The draft, or a listed word that its reader found nearly as likely."""
    if draft.confidence > 0.99 or DIGIT.search(draft.text) or is_listed(draft.text, lexicons):
        return draft
    chances = draft.reading.alternatives()
    for text, chance in chances.items():
        if " " not in text and is_listed(text, lexicons):
            odds = chance * math.exp(LISTED_BONUS) / max(chances.values())
            return replace(draft, text=text, confidence=odds / (1 + odds)) if odds > 1 else draft
    return draft


def proofread(drafts: list[Draft], cutting: Cutting, lexicons: Sequence[Lexicon]) -> list[Draft]:
    """The drafts, with each doubtful one read again and the better reading kept."""
    settled = [[draft] for draft in drafts]
    for start, stop in _stretches([is_doubtful(draft, lexicons) for draft in drafts]):
        cuts = _cuts(drafts, cutting)[start : stop + 1]
        left = max(cuts[0], drafts[start].left - cutting.margin)
        right = min(cuts[-1], drafts[stop - 1].right + cutting.margin)
        second = careful_reader().read(cutting.isolated(left, right), east_asian=False)
        width = right - left + 2 * cutting.padding
        steps = len(second.probabilities)
        inner = [round((cut - left + cutting.padding) / width * steps) for cut in cuts[1:-1]]
        for index, span in enumerate(pairwise([0, *inner, steps]), start):
            if span[1] > span[0]:
                best = _better(drafts[index], second.part(*span), lexicons)
                settled[index] = _divided(best, cutting)
    return [draft for pieces in settled for draft in pieces]


def _stretches(doubtful: list[bool]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of doubtful words."""
    changes = [at for at, (a, b) in enumerate(pairwise([False, *doubtful, False])) if a != b]
    return zip(changes[::2], changes[1::2], strict=True)


def _cuts(drafts: list[Draft], cutting: Cutting) -> list[int]:
    return [0, *((a.right + b.left) // 2 for a, b in pairwise(drafts)), cutting.width]


def _better(draft: Draft, second: Reading, lexicons: Sequence[Lexicon]) -> Draft:
    """Of what either reader proposes, the text that both together find likeliest."""
    proposals = [
        draft.text,
        *list(draft.reading.alternatives())[:3],
        *list(second.alternatives())[:3],
    ]
    # The lexicon has no say about anything that either reader takes for a number or a code.
    is_wordy = not any(
        DIGIT.search(text) for text in (draft.text, next(iter(second.alternatives())))
    )
    scores: dict[str, tuple[float, str]] = {}
    for text in proposals:
        if (plain := text.translate(PLAIN_PUNCTUATION)) not in scores:
            score = _support(draft.reading, text, FAST_FLOOR) + _support(
                second, text, CAREFUL_FLOOR
            )
            bonus = LISTED_BONUS if is_wordy and is_listed(text, lexicons) else 0
            scores[plain] = score + bonus, text
    top, text = max(scores.values())
    share = 1 / sum(math.exp(score - top) for score, _ in scores.values())
    plausible = max(reading.log_likelihood(text) for reading in (draft.reading, second))
    return replace(draft, text=text, confidence=share * math.exp(plausible / max(2, len(text))))


def _support(reading: Reading, text: str, floor: float) -> float:
    likelihood = reading.log_likelihood(text)
    return likelihood if likelihood > floor else floor + max(-3, (likelihood - floor) / 10)


def _divided(draft: Draft, cutting: Cutting) -> list[Draft]:
    """One draft for each word of its text."""
    words = draft.text.split()
    if len(words) <= 1:
        return [draft] * len(words)
    pitch = (draft.right - draft.left) / len(draft.text)
    spaces = list(accumulate(len(word) + 1 for word in words[:-1]))
    around = [(draft.left + (at - 1.5) * pitch, draft.left + (at + 0.5) * pitch) for at in spaces]
    cuts = sorted(widest_gap(cutting, int(start), int(stop)) for start, stop in around)
    spans = [inked(cutting, *span) for span in pairwise([draft.left, *cuts, draft.right])]
    return [
        replace(draft, text=word, left=a, right=b)
        for word, (a, b) in zip(words, spans, strict=True)
    ]
