"""Settle the words that one reader was unsure of, with the other reader and the lexicon."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from ocr.direction import RIGHT_TO_LEFT, turned
from ocr.scan.drafts import NARROW_GAP, Draft, inked, widest_gap
from ocr.scan.readers.ctc import PLAIN_PUNCTUATION, Reading
from ocr.scan.readers.lexicon import Lexicon
from ocr.scan.strips import Cutting

LETTERS = re.compile(r"[^\W\d_]+")
DIGIT = re.compile(r"\d")
FIGURE = re.compile(r"\d|^\W*[$€£§]|[$€£]\W*$")  # a digit, or a sign that goes with one
# A word is read again when its weakest character is less sure than this.
SURE_IF_LISTED, SURE_IF_UNLISTED, SURE_IF_NUMBER = 0.5, 0.93, 0.99
# In log-likelihood.
LISTED_BONUS = 3.5
FAST_FLOOR, CAREFUL_FLOOR = -9.0, -12.0  # neither reader can veto what the other is sure of
SPACE_COST = 1.0
FOREIGN_COST = 1.5  # for each letter that the language does not have


@dataclass(frozen=True)
class SecondReader:
    read: Callable[[np.ndarray], Reading]
    margin: float  # above and below the words, as it likes them cut
    is_careful: bool
    fast_weight: float  # how much the fast reader's view counts beside the careful one's


def spellings(text: str) -> list[str]:
    """Its runs of letters, each in the order in which a lexicon has it."""
    return [turned(part) if RIGHT_TO_LEFT.match(part) else part for part in LETTERS.findall(text)]


def is_listed(text: str, lexicon: Lexicon) -> bool:
    """Whether it is made of known words alone. Anything with a digit never is."""
    parts = spellings(text)
    return bool(parts) and not DIGIT.search(text) and all(part in lexicon for part in parts)


def is_doubtful(draft: Draft, lexicon: Lexicon) -> bool:
    if draft.confidence >= SURE_IF_NUMBER:
        return False
    if FIGURE.search(draft.text):
        return True
    needed = SURE_IF_LISTED if is_listed(draft.text, lexicon) else SURE_IF_UNLISTED
    return draft.confidence < needed


def proofread(
    drafts: list[Draft], cutting: Cutting, lexicon: Lexicon, second: SecondReader
) -> list[Draft]:
    """The drafts, with each doubtful one read again and the better reading kept."""
    settled = [[draft] for draft in drafts]
    doubtful = [is_doubtful(d, lexicon) or _hides_a_space(d, cutting, lexicon) for d in drafts]
    for index, again in _read_again(drafts, doubtful, cutting, second):
        settled[index] = _divided(_better(drafts[index], again, second, lexicon), cutting)
    return _rejoined([draft for pieces in settled for draft in pieces], cutting, lexicon)


def with_western_words(
    drafts: list[Draft], cutting: Cutting, lexicon: Lexicon, second: SecondReader
) -> list[Draft]:
    """A line in another script, with the numbers and Latin words that its reader cannot spell."""
    settled = [[draft] for draft in drafts]
    doubtful = [is_doubtful(draft, lexicon) for draft in drafts]
    for index, again in _read_again(drafts, doubtful, cutting, second):
        draft = drafts[index]
        text, chance = next(iter(again.alternatives().items()), ("", 0.0))
        is_whole = len(text) >= max(2, 0.8 * len(draft.text))
        if is_whole and text.isascii() and chance > max(0.8, draft.confidence):
            settled[index] = _divided(replace(draft, text=text, confidence=chance), cutting)
    return [draft for pieces in settled for draft in pieces]


def _rejoined(drafts: list[Draft], cutting: Cutting, lexicon: Lexicon) -> list[Draft]:
    """Close the narrow gap in a known word whose halves are not both words."""
    joined = drafts[:1]
    for draft in drafts[1:]:
        last = joined[-1]
        text = last.text + draft.text
        is_close = draft.left - last.right < NARROW_GAP * cutting.height
        is_inside = last.text[-1].isalpha() and draft.text[0].isalpha() and len(text) >= 5
        is_word = is_close and is_inside and is_listed(text, lexicon)
        if is_word and not (is_listed(last.text, lexicon) and is_listed(draft.text, lexicon)):
            joined[-1] = last.joined(draft)
        else:
            joined.append(draft)
    return joined


def _hides_a_space(draft: Draft, cutting: Cutting, lexicon: Lexicon) -> bool:
    """Whether an unknown word has a gap in it, however sure its reader was."""
    if len(draft.text) < 3 or not draft.text.isalpha() or draft.text in lexicon:
        return False
    columns = np.flatnonzero(cutting.columns[draft.left : draft.right])
    return bool(np.diff(columns).max(initial=0) > NARROW_GAP * cutting.height)


def _read_again(
    drafts: list[Draft], doubtful: list[bool], cutting: Cutting, second: SecondReader
) -> Iterator[tuple[int, Reading]]:
    """Each doubtful word's index and second reading. Neighbours are read in one go."""
    changes = [at for at, (a, b) in enumerate(pairwise([False, *doubtful, False])) if a != b]
    cuts = [0, *((a.right + b.left) // 2 for a, b in pairwise(drafts)), cutting.width]
    for start, stop in zip(changes[::2], changes[1::2], strict=True):
        left = max(cuts[start], drafts[start].left - cutting.margin // 2)
        right = min(cuts[stop], drafts[stop - 1].right + cutting.margin // 2)
        image = cutting.isolated(left, right, second.margin)
        reading = second.read(image)
        steps, origin = len(reading.probabilities), (left + right - image.shape[1]) / 2
        inner = [round((cut - origin) / image.shape[1] * steps) for cut in cuts[start + 1 : stop]]
        for index, (first, last) in enumerate(pairwise([0, *inner, steps]), start):
            if last > first:
                yield index, reading.part(first, last)


def _better(draft: Draft, again: Reading, second: SecondReader, lexicon: Lexicon) -> Draft:
    """Of what either reader proposes, the text that both together find likeliest."""
    others = list(again.alternatives())[:3] or [""]
    has_digits = bool(DIGIT.search(draft.text))
    agree = others[0].translate(PLAIN_PUNCTUATION) == draft.text.translate(PLAIN_PUNCTUATION)
    if agree and (has_digits or is_listed(draft.text, lexicon)):
        return replace(draft, confidence=1 - (1 - draft.confidence) / 10)
    fast, careful = (draft.reading, again) if second.is_careful else (again, draft.reading)
    # The lexicon has no say in a number or a code. Only "1s" for "is" and the like are neither.
    by_careful, by_fast = (others[0], draft.text) if second.is_careful else (draft.text, others[0])
    is_code = bool(FIGURE.search(by_careful) or (FIGURE.search(by_fast) and not by_fast.islower()))
    scores: dict[str, tuple[float, str]] = {}
    for text in [
        draft.text,
        *list(draft.reading.alternatives())[:3],
        *others,
        _unaccented(others[0]),
    ]:
        if (plain := text.translate(PLAIN_PUNCTUATION)) not in scores:
            score = second.fast_weight * _floored(_spaces_aside(fast, text), FAST_FLOOR)
            score += _floored(careful.log_likelihood(text), CAREFUL_FLOOR)
            score -= FOREIGN_COST * sum(
                c.isalpha() and c not in fast.alphabet.characters for c in text
            )
            scores[plain] = score + LISTED_BONUS * (not is_code and is_listed(text, lexicon)), text
    top, text = max(scores.values())
    share = 1 / sum(math.exp(score - top) for score, _ in scores.values())
    plausible = max(reading.log_likelihood(text) for reading in (fast, careful))
    return replace(draft, text=text, confidence=share * math.exp(plausible / max(2, len(text))))


def _unaccented(text: str) -> str:
    """The careful reader takes specks for accents."""
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _spaces_aside(fast: Reading, text: str) -> float:
    """The fast reader overlooks narrow spaces, so it has little to say against one."""
    likelihood = fast.log_likelihood(text)
    if " " in text:
        return max(likelihood, fast.log_likelihood(text.replace(" ", "")) - SPACE_COST)
    return likelihood


def _floored(likelihood: float, floor: float) -> float:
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
        replace(draft, text=word, left=left, right=right)
        for word, (left, right) in zip(words, spans, strict=True)
    ]
