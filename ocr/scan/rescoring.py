"""Choose a word's text from all its readings, and record the evidence for it."""

import math
import re
from collections.abc import Container, Iterable
from dataclasses import replace

from ocr.direction import DIGIT
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import Evidence, Vote, WordHypothesis, spellings
from ocr.scan.proposals import Proposal
from ocr.scan.readers import Model, Reading
from ocr.scan.recognisers.convnet import UNKNOWN
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION, unaccented
from ocr.scan.regions import LineImage
from ocr.scan.shapes import Accents
from ocr.scan.spaces import LOST_POINT

FIGURE = re.compile(r"\d|^\W*[$€£§]|[$€£]\W*$")  # a digit, or a sign that goes with a number


def is_listed(text: str, lexicon: Container[str]) -> bool:
    """Whether the text consists of words in the lexicon. Text with a digit never does."""
    parts = spellings(text)
    return bool(parts) and not DIGIT.search(text) and all(part in lexicon for part in parts)


def share_a_digit(readings: Iterable[tuple[Model, str]]) -> bool:
    """Whether two models start with one digit, which a smudge or a stroke seldom makes them do."""
    starts = {(model, text[0]) for model, text in readings if re.match("[2-9]", text)}
    return len(starts) > len({digit for _, digit in starts})


def rescored(
    word: WordHypothesis,
    line: LineImage,
    readings: list[Reading],
    lexicon: Container[str],
    proposed: list[Proposal],
) -> WordHypothesis:
    """Choose the candidate with the highest combined likelihood, and record the evidence."""
    listings = [list(each.posteriors.alternatives())[: th.CANDIDATES] or [""] for each in readings]
    bests = [word.text, *(texts[0] for texts in listings[1:])]
    candidates = [word.text, *(proposal.text for proposal in proposed)]
    agree = len({text.translate(PLAIN_PUNCTUATION) for text in bests + candidates}) == 1
    if not (agree and (DIGIT.search(word.text) or is_listed(word.text, lexicon))):
        candidates += [text for texts in listings for text in texts] + [*map(unaccented, bests)]
    is_printed = share_a_digit(zip((each.model for each in readings), bests, strict=True))
    unique = {
        text.translate(PLAIN_PUNCTUATION): text
        for text in reversed(candidates)
        if UNKNOWN not in text and (not is_printed or DIGIT.search(text) or len(text) > 1)
    }

    # The lexicon is ignored for numbers and codes. A misread word such as "1s" for "is" is neither.
    is_code = any(
        FIGURE.search(text) and (each.model == Model.PPOCR or not text.islower())
        for text, each in zip(bests, readings, strict=True)
    )
    is_accented = any(unaccented(text) != text for text in candidates)
    accents = Accents.of(word, line) if is_accented else None
    known = [
        each.posteriors.alphabet.characters for each in readings if each.model == Model.TESSERACT
    ]

    def support(text: str) -> float:
        return sum(proposal.weight for proposal in proposed if proposal.supports(text))

    def score(text: str) -> float:
        total = sum(each.vote(text) for each in readings)
        total += support(text)
        if FIGURE.search(text) and not any(map(str.isalnum, text)):
            # Tesseract is sure of $ where the others read §.
            voters = {
                each.model for best, each in zip(bests, readings, strict=True) if best == text
            }
            total += th.MAJORITY_WEIGHT * (len(voters) > 1 and text != word.text)
        fits = bool(accents and accents.fit(text))
        total += th.ACCENT_WEIGHT * fits
        if accents and fits and (accents.marks or accents.overshoots):
            total += th.OVERSHOOT_WEIGHT * accents.overshoots
            is_known = is_listed(text, lexicon) or is_listed(unaccented(text), lexicon)
        else:  # PP-OCR can take specks for accents
            foreign = (
                c.isalpha() and c not in each and c not in "ºª" for each in known for c in text
            )
            total -= th.FOREIGN_COST * sum(foreign)
            is_known = is_listed(text, lexicon)
        return total + th.LISTED_BONUS * (is_known and not is_code)

    scores = {text: score(text) for text in unique.values()}
    top, text = max((value, text) for text, value in scores.items())
    share = 1 / sum(math.exp(value - top) for value in scores.values())
    rivals = {other: share * math.exp(v - top) for other, v in scores.items() if other != text}
    likelihoods = [each.log_likelihood(text) for each in readings]
    supported = support(text)
    evidence = Evidence(
        share=share,
        is_listed=is_listed(text, lexicon),
        support=supported,
        opposition=sum(proposal.weight for proposal in proposed) - supported,
        votes=[
            Vote(each.model, best, math.exp(likelihood))
            for each, best, likelihood in zip(readings, bests, likelihoods, strict=True)
        ],
        rivals=rivals,
    )
    if evidence.opposition and LOST_POINT.fullmatch(text):  # two numbers, or one without its mark
        return replace(word, text=text, confidence=th.SPLIT_CONFIDENCE, is_measured=True)
    confidence = share * math.exp(max(likelihoods) / max(2, len(text)))
    if agree:
        confidence = max(confidence, 1 - (1 - word.confidence) / th.AGREEMENT_GAIN)
    return replace(word, text=text, confidence=confidence, evidence=evidence)
