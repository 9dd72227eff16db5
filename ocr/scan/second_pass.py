"""Read doubtful words again in other ways, and keep the text that all the evidence favours."""

import math
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np

from ocr.direction import DIGIT
from ocr.scan import thresholds as th
from ocr.scan.columns import Columns
from ocr.scan.crops import original_part, ppocr_rows
from ocr.scan.hypotheses import (
    Evidence,
    WordHypothesis,
    Words,
    inked,
    join_words,
    spellings,
    widest_gap,
)
from ocr.scan.pixels import widened
from ocr.scan.proposals import Proposal, proposals
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION, Posteriors, unaccented
from ocr.scan.regions import LineImage
from ocr.scan.shapes import Accents
from ocr.scan.spaces import (
    LOST_POINT,
    join_even_pitch,
    join_on_grid,
    join_open_spaces,
    split_at_gaps,
    without_false_spaces,
)

FIGURE = re.compile(r"\d|^\W*[$€£§]|[$€£]\W*$")  # a digit, or a sign that goes with a number
RARE_CURRENCY = re.compile("[\u20a0-\u20c0]")  # such as ₹, ₽ and ₩
LIKE_DIGIT = re.compile(r"[(\[]?[SOl|][)\].,]?")  # alone, these are often a 5, a 0 or a 1
LIKE_ZERO = set("0Ooaà")  # how PP-OCR reads a zero that stands alone
PROPOSABLE = re.compile(r"\d|[a-z][\]|]")


class Reader(NamedTuple):
    """A recogniser with the settings for one reading."""

    read: Callable[[np.ndarray], Posteriors]
    is_ppocr: bool
    weight: float = 1.0  # of its log-likelihoods
    sees_original: bool = False  # it gets the pixels as they were before preprocessing


Readings = list[tuple[Reader, Posteriors]]


def is_listed(text: str, lexicon: Container[str]) -> bool:
    """Whether the text consists of words in the lexicon. Text with a digit never does."""
    parts = spellings(text)
    return bool(parts) and not DIGIT.search(text) and all(part in lexicon for part in parts)


def is_doubtful(word: WordHypothesis, lexicon: Container[str]) -> bool:
    if word.confidence >= th.SURE_IF_NUMBER:
        return False
    if FIGURE.search(word.text) or LIKE_DIGIT.fullmatch(word.text):
        return True
    needed = th.SURE_IF_LISTED if is_listed(word.text, lexicon) else th.SURE_IF_UNLISTED
    return word.confidence < needed


def reread_doubtful(
    words: Words, line: LineImage, lexicon: Container[str], readers: list[Reader], columns: Columns
) -> Words:
    """Read each doubtful word again and keep the best text. The first reader gave `words`."""
    first = readers[0]
    words = without_false_spaces(words)
    if first.is_ppocr or DIGIT.search("".join([word.text for word in words])):
        words = join_even_pitch(words, line, first.is_ppocr)
        words = join_open_spaces(words, line, columns, first.is_ppocr)
    proposed = [
        proposals(word, line, lexicon, columns) if PROPOSABLE.search(word.text) else []
        for word in words
    ]
    if len(words) == 1 and words[0].text in LIKE_ZERO and columns.is_among_numbers(words[0], line):
        proposed[0].append(Proposal("0", th.FORM_WEIGHT, is_exact=True))
        lexicon = ()
    is_suspect = _is_suspect_on_poor_page if first.is_ppocr else _is_suspect_in_print
    contested = [
        " " in word.text or any(proposal.text != word.text for proposal in found)
        for word, found in zip(words, proposed, strict=True)
    ]
    doubtful = [
        is_contested or is_doubtful(word, lexicon) or is_suspect(word, line, lexicon)
        for word, is_contested in zip(words, contested, strict=True)
    ]
    if not any(doubtful):
        return _respaced(words, line, lexicon, first.is_ppocr)
    for index, found in _readings(words, doubtful, contested, line, readers).items():
        words[index] = _rescored(words[index], line, found, lexicon, proposed[index])
    words = [part for word in words for part in _divided(word, line)]
    return _respaced(join_even_pitch(words, line, first.is_ppocr), line, lexicon, first.is_ppocr)


def with_latin_words(
    words: Words, line: LineImage, lexicon: Container[str], ppocr: Reader
) -> Words:
    """In a line of another script, let PP-OCR supply the numbers and Latin words."""
    parts = [[word] for word in words]
    doubtful = [is_doubtful(word, lexicon) for word in words]
    for index, again in _read_again(words, doubtful, line, ppocr):
        word = words[index]
        text, chance = next(iter(again.alternatives().items()), ("", 0.0))
        is_whole = len(text) >= max(2, th.MIN_LATIN_LENGTH * len(word.text))
        if is_whole and text.isascii() and chance > max(th.MIN_LATIN_CONFIDENCE, word.confidence):
            parts[index] = _divided(replace(word, text=text, confidence=chance), line)
    return [word for group in parts for word in group]


def _respaced(words: Words, line: LineImage, lexicon: Container[str], by_ppocr: bool) -> Words:
    """Correct the spaces by the ink. Tesseract's are reliable in words that it is sure of."""
    words = join_on_grid(words, line) if by_ppocr else words
    if any(word.evidence for word in words):
        words = split_at_gaps(words, line, lambda text: is_listed(text, lexicon))
    return _rejoined(words, line, lexicon)


def _rejoined(words: Words, line: LineImage, lexicon: Container[str]) -> Words:
    """Join two close words that are in the lexicon together, but not separately."""

    def is_one(first: WordHypothesis, last: WordHypothesis, _: int) -> bool:
        text = first.text + last.text
        is_close = last.left - first.right < th.NARROW_GAP * line.height
        is_inside = first.text[-1].isalpha() and last.text[0].isalpha()
        is_long = len(text) >= th.MIN_REJOINED
        is_word = is_close and is_inside and is_long and is_listed(text, lexicon)
        return is_word and not (is_listed(first.text, lexicon) and is_listed(last.text, lexicon))

    return join_words(words, is_one)


def _is_suspect_on_poor_page(word: WordHypothesis, _: LineImage, lexicon: Container[str]) -> bool:
    """PP-OCR drops narrow characters with full confidence, so only a known word is trusted."""
    has_text = any(character.isalnum() for character in word.text)
    return has_text and (word.confidence < th.SURE_IF_UNLISTED or not is_listed(word.text, lexicon))


def _is_suspect_in_print(word: WordHypothesis, line: LineImage, lexicon: Container[str]) -> bool:
    """Whether a word that Tesseract read well is unknown, or has an unread gap or accent."""
    text = word.text.rstrip(".,:;")
    if len(text) < 3 or not text.isalpha():
        return False
    if not (text.isascii() or text in lexicon):  # it may stand for an accent that the model lacks
        return True
    if text in lexicon:  # the lexicon has many names without their accents
        is_name = word.confidence < th.SURE_IF_NAME and text.istitle()
        return is_name and _has_unread_accent(word, line)
    if word.confidence < th.SURE_IF_NUMBER and len(text) >= th.MIN_REREAD:
        return True
    columns = np.flatnonzero(line.columns[word.left : word.right])
    if text == word.text and np.diff(columns).max(initial=0) > th.NARROW_GAP * line.height:
        return True
    return _has_unread_accent(word, line)


def _has_unread_accent(word: WordHypothesis, line: LineImage) -> bool:
    accents = Accents.of(word, line)
    has_extra = accents.overshoots or accents.marks > word.text.count("i")
    return has_extra and not accents.fit(word.text)


def _readings(
    words: Words,
    doubtful: list[bool],
    contested: list[bool],
    line: LineImage,
    readers: list[Reader],
) -> dict[int, Readings]:
    """Every reader's output for each doubtful word.

    PP-OCR is slow, so its first reading counts twice where Tesseract has confirmed it.
    """
    first, *others = readers
    outputs: dict[Reader, dict[int, Posteriors]] = {}
    confirmed: dict[int, Posteriors] = {}
    for reader in sorted(others, key=lambda each: each.is_ppocr):
        wanted = [flag and at not in confirmed for at, flag in enumerate(doubtful)]
        outputs[reader] = dict(_read_again(words, wanted, line, reader)) | confirmed
        if not reader.is_ppocr:
            agreed = {
                at for at, check in outputs[reader].items() if _is_confirmed(words[at], check)
            }
            # A word is read better with its neighbours, so only whole runs are spared.
            for _, group in groupby(range(len(words)), doubtful.__getitem__):
                run = list(group)
                if all(at in agreed and not contested[at] for at in run):
                    confirmed |= {at: words[at].posteriors for at in run}
    readings: dict[int, Readings] = {}
    for reader in others:
        for index, again in outputs[reader].items():
            readings.setdefault(index, [(first, words[index].posteriors)]).append((reader, again))
    return readings


def _is_confirmed(word: WordHypothesis, check: Posteriors) -> bool:
    is_sure = math.exp(word.posteriors.log_likelihood(word.text)) > th.MIN_CONFIRMABLE
    return is_sure and math.exp(check.log_likelihood(word.text)) > th.MIN_CONFIRMING


def _read_again(
    words: Words, doubtful: list[bool], line: LineImage, reader: Reader
) -> Iterator[tuple[int, Posteriors]]:
    """Yield each doubtful word's index and new output. Adjacent words are read together."""
    changes = [at for at, (a, b) in enumerate(pairwise([False, *doubtful, False])) if a != b]
    cuts = [0, *((a.right + b.left) // 2 for a, b in pairwise(words)), line.width]
    rows = ppocr_rows(line) if reader.is_ppocr else line.rows(th.TESSERACT_MARGIN)
    for start, stop in zip(changes[::2], changes[1::2], strict=True):
        left = max(cuts[start], words[start].left - line.margin // 2)
        right = min(cuts[stop], words[stop - 1].right + line.margin // 2)
        if right <= left:
            continue
        window = rows, slice(left, right)
        part = original_part(line, window) if reader.sees_original else line.image[window]
        image = widened(part, line.margin // 4)
        posteriors = reader.read(image)
        steps, origin = len(posteriors.probabilities), (left + right - image.shape[1]) / 2
        inner = [round((cut - origin) / image.shape[1] * steps) for cut in cuts[start + 1 : stop]]
        for index, (first, last) in enumerate(pairwise([0, *inner, steps]), start):
            if last > first:
                yield index, posteriors.part(first, last)


def _rescored(
    word: WordHypothesis,
    line: LineImage,
    readings: Readings,
    lexicon: Container[str],
    proposed: list[Proposal],
) -> WordHypothesis:
    """Choose the candidate with the highest combined likelihood, and record the evidence."""
    listings = [list(each.alternatives())[: th.CANDIDATES] or [""] for _, each in readings]
    bests = [word.text, *(texts[0] for texts in listings[1:])]
    candidates = [word.text, *(proposal.text for proposal in proposed)]
    agree = len({text.translate(PLAIN_PUNCTUATION) for text in bests + candidates}) == 1
    if not (agree and (DIGIT.search(word.text) or is_listed(word.text, lexicon))):
        candidates += [text for texts in listings for text in texts] + [*map(unaccented, bests)]
    unique = {text.translate(PLAIN_PUNCTUATION): text for text in reversed(candidates)}

    # The lexicon is ignored for numbers and codes. A misread word such as "1s" for "is" is neither.
    is_code = any(
        FIGURE.search(text) and (reader.is_ppocr or not text.islower())
        for text, (reader, _) in zip(bests, readings, strict=True)
    )
    is_accented = any(unaccented(text) != text for text in candidates)
    accents = Accents.of(word, line) if is_accented else None
    known = [each.alphabet.characters for reader, each in readings if not reader.is_ppocr]

    def score(text: str) -> float:
        total = sum(reader.weight * _floored(reader, each, text) for reader, each in readings)
        total += sum(proposal.weight for proposal in proposed if proposal.supports(text))
        fits = bool(accents and accents.fit(text))
        total += th.ACCENT_WEIGHT * fits
        if accents and fits and (accents.marks or accents.overshoots):
            total += th.OVERSHOOT_WEIGHT * accents.overshoots
            is_known = is_listed(text, lexicon) or is_listed(unaccented(text), lexicon)
        else:  # PP-OCR can take specks for accents
            foreign = (c.isalpha() and c not in each for each in known for c in text)
            total -= th.FOREIGN_COST * sum(foreign)
            is_known = is_listed(text, lexicon)
        return total + th.LISTED_BONUS * (is_known and not is_code)

    scores = {text: score(text) for text in unique.values()}
    top, text = max((value, text) for text, value in scores.items())
    share = 1 / sum(math.exp(value - top) for value in scores.values())
    rivals = {other: share * math.exp(v - top) for other, v in scores.items() if other != text}
    by_ppocr = [each.log_likelihood(text) for reader, each in readings if reader.is_ppocr]
    by_tesseract = [
        _ignoring_spaces(each, text) for reader, each in readings if not reader.is_ppocr
    ]
    supported = sum(proposal.weight for proposal in proposed if proposal.supports(text))
    evidence = Evidence(
        share=share,
        ppocr=[math.exp(value) for value in by_ppocr],
        tesseract=math.exp(by_tesseract[0]) if by_tesseract else None,
        is_listed=is_listed(text, lexicon),
        support=supported,
        opposition=sum(proposal.weight for proposal in proposed) - supported,
        readings=bests,
        rivals=rivals,
    )
    if evidence.opposition and LOST_POINT.fullmatch(text):  # two numbers, or one without its mark
        return replace(word, text=text, confidence=th.SPLIT_CONFIDENCE, is_measured=True)
    confidence = share * math.exp(max(by_ppocr + by_tesseract) / max(2, len(text)))
    if agree:
        confidence = max(confidence, 1 - (1 - word.confidence) / th.AGREEMENT_GAIN)
    return replace(word, text=text, confidence=confidence, evidence=evidence)


def _ignoring_spaces(tesseract: Posteriors, text: str) -> float:
    """Tesseract's log-likelihood, with only a small cost for a space, as it misses narrow ones."""
    likelihood = tesseract.log_likelihood(text)
    if not text.isascii() and _differs_in_foreign_letters(text, own := _best(tesseract), tesseract):
        return max(likelihood, tesseract.log_likelihood(own) - th.FOREIGN_COST)
    if (sign := RARE_CURRENCY.match(text)) and sign[0] not in tesseract.alphabet.characters:
        own, amount = _best(tesseract), text[1:]  # it reads the sign as any character, or as none
        if amount in (own, own[1:]):
            return tesseract.log_likelihood(own)
    if " " in text:
        return max(likelihood, tesseract.log_likelihood(text.replace(" ", "")) - th.SPACE_COST)
    return likelihood


def _best(posteriors: Posteriors) -> str:
    return "".join(glyph.text for glyph in posteriors.glyphs).strip()


def _differs_in_foreign_letters(text: str, own: str, tesseract: Posteriors) -> bool:
    """Whether Tesseract read the text, but with accents that it has for those that it lacks."""
    known = tesseract.alphabet.characters
    pairs = zip(text, own, strict=False)
    return len(text) == len(own) and all(
        a == b or (a.isalpha() and a not in known and not b.isascii()) for a, b in pairs
    )


def _floored(reader: Reader, posteriors: Posteriors, text: str) -> float:
    """A reader's log-likelihood of the text, limited so that no reader has a veto."""
    if reader.is_ppocr:
        likelihood, floor = posteriors.log_likelihood(text), th.PPOCR_FLOOR
    else:
        likelihood, floor = _ignoring_spaces(posteriors, text), th.TESSERACT_FLOOR
    return likelihood if likelihood > floor else floor + max(-3, (likelihood - floor) / 10)


def _divided(word: WordHypothesis, line: LineImage) -> Words:
    """Split a hypothesis whose text has spaces into one for each word."""
    texts = word.text.split()
    if len(texts) <= 1:
        return [word] * len(texts)
    pitch = (word.right - word.left) / len(word.text)
    spaces = list(accumulate(len(text) + 1 for text in texts[:-1]))
    around = [(word.left + (at - 1.5) * pitch, word.left + (at + 0.5) * pitch) for at in spaces]
    cuts = sorted(widest_gap(line, int(start), int(stop)) for start, stop in around)
    spans = (inked(line, *span) for span in pairwise([word.left, *cuts, word.right]))
    return [replace(word, text=t, left=a, right=b) for t, (a, b) in zip(texts, spans, strict=True)]
