"""Read doubtful words again with the other recogniser, and keep the likelier text."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ocr.direction import DIGIT
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import WordHypothesis, Words, inked, join_words, spellings, widest_gap
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION, Posteriors
from ocr.scan.recognisers.traineddata import Lexicon
from ocr.scan.regions import LineImage

FIGURE = re.compile(r"\d|^\W*[$€£§]|[$€£]\W*$")  # a digit, or a sign that goes with a number


class SecondRecogniser(NamedTuple):
    read: Callable[[np.ndarray], Posteriors]
    is_ppocr: bool


def is_listed(text: str, lexicon: Lexicon) -> bool:
    """Whether the text consists of words in the lexicon. Text with a digit never does."""
    parts = spellings(text)
    return bool(parts) and not DIGIT.search(text) and all(part in lexicon for part in parts)


def is_doubtful(word: WordHypothesis, lexicon: Lexicon) -> bool:
    if word.confidence >= th.SURE_IF_NUMBER:
        return False
    if FIGURE.search(word.text):
        return True
    needed = th.SURE_IF_LISTED if is_listed(word.text, lexicon) else th.SURE_IF_UNLISTED
    return word.confidence < needed


def reread_doubtful(
    words: Words, line: LineImage, lexicon: Lexicon, second: SecondRecogniser
) -> Words:
    """Read each doubtful word again, and keep the better text."""
    parts = [[word] for word in words]
    doubtful = [is_doubtful(word, lexicon) or _hides_a_space(word, line, lexicon) for word in words]
    for index, again in _read_again(words, doubtful, line, second):
        parts[index] = _divided(_rescored(words[index], again, second, lexicon), line)

    def is_one(first: WordHypothesis, last: WordHypothesis, _: int) -> bool:
        """Whether two close words are in the lexicon together, but not separately."""
        text = first.text + last.text
        is_close = last.left - first.right < th.NARROW_GAP * line.height
        is_inside = first.text[-1].isalpha() and last.text[0].isalpha()
        is_long = len(text) >= th.MIN_REJOINED
        is_word = is_close and is_inside and is_long and is_listed(text, lexicon)
        return is_word and not (is_listed(first.text, lexicon) and is_listed(last.text, lexicon))

    return join_words([word for group in parts for word in group], is_one)


def with_latin_words(
    words: Words, line: LineImage, lexicon: Lexicon, second: SecondRecogniser
) -> Words:
    """In a line of another script, let PP-OCR supply the numbers and Latin words."""
    parts = [[word] for word in words]
    doubtful = [is_doubtful(word, lexicon) for word in words]
    for index, again in _read_again(words, doubtful, line, second):
        word = words[index]
        text, chance = next(iter(again.alternatives().items()), ("", 0.0))
        is_whole = len(text) >= max(2, th.MIN_LATIN_LENGTH * len(word.text))
        if is_whole and text.isascii() and chance > max(th.MIN_LATIN_CONFIDENCE, word.confidence):
            parts[index] = _divided(replace(word, text=text, confidence=chance), line)
    return [word for group in parts for word in group]


def _hides_a_space(word: WordHypothesis, line: LineImage, lexicon: Lexicon) -> bool:
    """Whether a word that is not in the lexicon has a gap in it, whatever its confidence."""
    if len(word.text) < 3 or not word.text.isalpha() or word.text in lexicon:
        return False
    columns = np.flatnonzero(line.columns[word.left : word.right])
    return bool(np.diff(columns).max(initial=0) > th.NARROW_GAP * line.height)


def _read_again(
    words: Words, doubtful: list[bool], line: LineImage, second: SecondRecogniser
) -> Iterator[tuple[int, Posteriors]]:
    """Yield each doubtful word's index and second output. Adjacent words are read together."""
    changes = [at for at, (a, b) in enumerate(pairwise([False, *doubtful, False])) if a != b]
    cuts = [0, *((a.right + b.left) // 2 for a, b in pairwise(words)), line.width]
    margin = th.PPOCR_MARGIN if second.is_ppocr else th.TESSERACT_MARGIN
    for start, stop in zip(changes[::2], changes[1::2], strict=True):
        left = max(cuts[start], words[start].left - line.margin // 2)
        right = min(cuts[stop], words[stop - 1].right + line.margin // 2)
        image = line.isolated(left, right, margin)
        posteriors = second.read(image)
        steps, origin = len(posteriors.probabilities), (left + right - image.shape[1]) / 2
        inner = [round((cut - origin) / image.shape[1] * steps) for cut in cuts[start + 1 : stop]]
        for index, (first, last) in enumerate(pairwise([0, *inner, steps]), start):
            if last > first:
                yield index, posteriors.part(first, last)


def _rescored(
    word: WordHypothesis, again: Posteriors, second: SecondRecogniser, lexicon: Lexicon
) -> WordHypothesis:
    """Choose among both recognisers' candidates the text with the highest combined likelihood."""
    others = list(again.alternatives())[: th.CANDIDATES] or [""]
    has_digits = bool(DIGIT.search(word.text))
    agree = others[0].translate(PLAIN_PUNCTUATION) == word.text.translate(PLAIN_PUNCTUATION)
    if agree and (has_digits or is_listed(word.text, lexicon)):
        return replace(word, confidence=1 - (1 - word.confidence) / th.AGREEMENT_GAIN)
    tesseract, ppocr = (word.posteriors, again) if second.is_ppocr else (again, word.posteriors)
    # The lexicon is ignored for numbers and codes. A misread word such as "1s" for "is" is neither.
    by_ppocr, by_tesseract = (others[0], word.text) if second.is_ppocr else (word.text, others[0])
    is_code = FIGURE.search(by_ppocr) or (
        FIGURE.search(by_tesseract) and not by_tesseract.islower()
    )
    weight = 1.0 if second.is_ppocr else th.CHECKING_WEIGHT
    scores: dict[str, tuple[float, str]] = {}
    own = list(word.posteriors.alternatives())[: th.CANDIDATES]
    for text in [word.text, *own, *others, _unaccented(others[0])]:
        if (plain := text.translate(PLAIN_PUNCTUATION)) not in scores:
            score = weight * _floored(_ignoring_spaces(tesseract, text), th.TESSERACT_FLOOR)
            score += _floored(ppocr.log_likelihood(text), th.PPOCR_FLOOR)
            foreign = sum(c.isalpha() and c not in tesseract.alphabet.characters for c in text)
            score -= th.FOREIGN_COST * foreign
            score += th.LISTED_BONUS * (not is_code and is_listed(text, lexicon))
            scores[plain] = score, text
    top, text = max(scores.values())
    share = 1 / sum(math.exp(score - top) for score, _ in scores.values())
    plausible = max(posteriors.log_likelihood(text) for posteriors in (tesseract, ppocr))
    return replace(word, text=text, confidence=share * math.exp(plausible / max(2, len(text))))


def _unaccented(text: str) -> str:
    """Remove accents, since PP-OCR can take specks for them."""
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _ignoring_spaces(tesseract: Posteriors, text: str) -> float:
    """Tesseract's log-likelihood, with only a small cost for a space, as it misses narrow ones."""
    likelihood = tesseract.log_likelihood(text)
    if " " in text:
        return max(likelihood, tesseract.log_likelihood(text.replace(" ", "")) - th.SPACE_COST)
    return likelihood


def _floored(likelihood: float, floor: float) -> float:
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
