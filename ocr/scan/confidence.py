"""Turn the evidence for each word into the probability that the whole word is right.

The model is a logistic regression, which `python -m benchmarks.calibrate` fits to generated pages.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median_high

from ocr.direction import DIGIT
from ocr.scan import thresholds as th
from ocr.scan.columns import Columns
from ocr.scan.hypotheses import Evidence, LineHypothesis, WordHypothesis
from ocr.scan.postprocess import ROMAN_ITEM
from ocr.scan.readers import Model
from ocr.scan.recognisers.ctc import PLAIN_PUNCTUATION
from ocr.scan.rescoring import FIGURE

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text())
Features = dict[str, float]
# 3.366.44, and 2:68, whose colon is a point with a speck above it.
IMPOSSIBLE_AMOUNT = re.compile(r"[-($€£]*\d{1,3}(([.,])(\d{3}\2)+\d|:[6-9])\d\)?")
LONG_RUN = re.compile(r"(\d)\1{7}")  # recognisers miscount so many equal digits
THOUSANDS = re.compile(r"\d[.,]\d{3}(?![\d.,])")  # the other mark gives another value
CODE, LIKE_DIGIT = re.compile(r"(?=.*\d{3}).{6,}"), re.compile("[OoIlSBGZ]")
LOOKALIKES = [set(pair) for pair in ("O0", "I1", "S5", "B8", "Z2", "G6")]
BESIDE_CAPITAL = re.compile(r"(?<=[A-Z]).|.(?=[A-Z])")
SIGNS = re.compile(r"[^\w ]")


def calibrated(hypotheses: list[LineHypothesis]) -> list[LineHypothesis]:
    """A page's lines, with the calibrated confidence in each word that the model covers."""
    lines = [replace(each, words=list(each.words)) for each in hypotheses]
    for line, index, features in described(lines):
        odds = sum(WEIGHTS.get(name, 0.0) * value for name, value in features.items())
        word = line.words[index]
        if _is_outvoted(word) or (_may_be_number(word) and _is_contradicted(word)):
            odds = min(odds, 0)
        line.words[index] = replace(word, confidence=1 / (1 + math.exp(-odds)))
        if index and _may_be_one_number(pair := line.words[index - 1 : index + 1], line):
            lowest = min(word.confidence for word in pair)
            line.words[index - 1 : index + 1] = [replace(w, confidence=lowest) for w in pair]
    _doubt_repeats(lines)
    _doubt_lone_letters(lines)
    _doubt_odd_codes(lines)
    return lines


def _is_outvoted(word: WordHypothesis) -> bool:
    """Whether more models read one other text than this one, and no measurement settles it."""
    if not word.evidence or (word.evidence.support and not THOUSANDS.search(word.text)):
        return False
    own = word.text.translate(PLAIN_PUNCTUATION)
    models = defaultdict(set)
    for vote in word.evidence.votes:  # a vote may be for several words, which were divided later
        parts = vote.text.translate(PLAIN_PUNCTUATION).split()
        models[own if own in parts else "".join(parts)].add(vote.model)
    return max(map(len, models.values())) > max(len(models[own]), 1)


def _may_be_number(word: WordHypothesis) -> bool:
    """Whether it has a digit or numbers an item, or is short and some reading has a digit."""
    if ROMAN_ITEM.fullmatch(word.text):
        return True
    votes = word.evidence.votes if word.evidence and len(word.text) <= th.MIN_RUN else []
    return any(
        map(DIGIT.search, [word.text, *(vote.text for vote in votes if " " not in vote.text)])
    )


def _is_contradicted(number: WordHypothesis) -> bool:
    """Whether it is malformed, has strong rivals, or is ruled out by PP-OCR or by its column."""
    if IMPOSSIBLE_AMOUNT.fullmatch(number.text) or LONG_RUN.search(number.text):
        return True
    if not (evidence := number.evidence):
        return False
    is_ruled_out = min(evidence.chances(Model.PPOCR), default=1) < th.MIN_RIVAL
    has_lost_mark = evidence.opposition >= th.LOST_POINT_WEIGHT
    backers = {vote.model for vote in evidence.votes if vote.chance > th.MIN_BACKING}
    is_alone = len(backers) < 2 and any(map(str.isalpha, number.text))  # as with O or 0 in a code
    is_split = evidence.share < th.MIN_SHARE or _is_ambiguous_code(number.text, evidence)
    return is_split or is_ruled_out or has_lost_mark or is_alone


def _is_ambiguous_code(text: str, evidence: Evidence) -> bool:
    """Whether a reading has O for 0, or the like, where a letter and a digit both make sense."""
    if len(text) < th.MIN_CODE or evidence.support:
        return False
    places = [each.start() for each in BESIDE_CAPITAL.finditer(text)]
    others = (v.text for v in evidence.votes if v.model != Model.TESSERACT)
    alike = (other for other in others if len(other) == len(text))
    return any({text[at], other[at]} in LOOKALIKES for other in alike for at in places)


def _doubt_repeats(lines: list[LineHypothesis]) -> None:
    """A misreading repeats, as 6 for a slashed zero does. So a number shares its copies' doubt."""
    places = defaultdict(list)
    for line in lines:
        for index, word in enumerate(line.words):
            if word.evidence and DIGIT.search(word.text):
                places[word.text].append((line.words, index))
    for copies in (each for each in places.values() if len(each) >= th.MIN_COLUMN):
        usual = median_high(words[index].confidence for words, index in copies)
        if usual >= th.MAX_SHARED_DOUBT:
            continue
        for words, index in copies:
            words[index] = replace(words[index], confidence=min(words[index].confidence, usual))


def _doubt_lone_letters(lines: list[LineHypothesis]) -> None:
    """One letter in a column of numbers is more often a damaged digit or a scribble."""
    lone = [line for line in lines if line.length == 1 and line.words[0].text.isalpha()]
    columns = Columns(lines if lone else [])
    for line in lone:
        if columns.is_among_numbers(word := line.words[0], line.line):
            line.words[0] = replace(word, confidence=min(word.confidence, th.SPLIT_CONFIDENCE))


def _doubt_odd_codes(lines: list[LineHypothesis]) -> None:
    """A code that has a letter where its like have a digit is probably misread: AG12 among A612."""
    places = [(each.words, at) for each in lines for at, w in enumerate(each.words) if w.evidence]
    codes = [(words, at) for words, at in places if CODE.fullmatch(words[at].text)]
    forms = [DIGIT.sub("0", words[at].text) for words, at in codes]
    counts = Counter(forms)
    for (words, at), form in zip(codes, forms, strict=True):
        others = (form[: m.start()] + "0" + form[m.end() :] for m in LIKE_DIGIT.finditer(form))
        if any(counts[other] >= th.MIN_COLUMN * counts[form] for other in others):
            words[at] = replace(
                words[at], confidence=min(words[at].confidence, th.SPLIT_CONFIDENCE)
            )


def described(lines: list[LineHypothesis]) -> Iterator[tuple[LineHypothesis, int, Features]]:
    """The line, index and features of each word in the Latin script whose text is in any doubt."""
    page = _log_odds(fmean(line.confidence for line in lines)) if lines else 0.0
    counts = Counter(word.text for line in lines for word in line.words if len(word.text) > 2)
    for line in lines:
        if line.script != "Latin" or (not line.recogniser and line.is_east_asian):
            continue
        for index, word in enumerate(line.words):
            is_sure = line.recogniser and word.confidence >= th.SURE_IF_NUMBER
            is_open = word.evidence or not (is_sure or word.is_measured)
            if is_open and (any(map(str.isalnum, word.text)) or FIGURE.search(word.text)):
                features = _context(line, index) | _readings(word, line, counts)
                yield line, index, features | {"page": page, "repeated": counts[word.text] > 1}


def _may_be_one_number(pair: list[WordHypothesis], line: LineHypothesis) -> bool:
    first, second = pair
    is_close = second.left - first.right < th.MAX_SPLIT_GAP * line.line.height
    return is_close and (first.text[-1] + second.text[0]).isdecimal()


def _context(line: LineHypothesis, index: int) -> Features:
    word, height = line.words[index], line.line.height
    pitch = th.WIDE_PITCH * max(height, 1)
    is_number = bool(DIGIT.search(word.text))
    return {
        "bias": 1.0,
        "line": _log_odds(line.confidence),
        "height": math.log(min(max(height, 8), 40)),
        "length": math.log(len(word.text)),
        "spare_width": max(0.0, math.log(max(word.right - word.left, 1) / len(word.text) / pitch)),
        "single": len(word.text) == 1,
        "number": is_number,
        "code": is_number and any(map(str.isalpha, word.text)),
    }


def _readings(word: WordHypothesis, line: LineHypothesis, counts: Counter[str]) -> Features:
    if not (evidence := word.evidence):
        return {f"{line.model}_alone": 1.0, f"{line.model}_alone_odds": _log_odds(word.confidence)}
    bare, rivals = SIGNS.sub("", word.text), evidence.rivals.items()
    in_signs = sum(chance for rival, chance in rivals if SIGNS.sub("", rival) == bare)
    features: Features = {
        f"{line.model}_first": 1.0,
        "share": _log_odds(evidence.share),
        "listed": evidence.is_listed,
        "support": evidence.support / th.INK_WEIGHT,
        "opposition": evidence.opposition / th.INK_WEIGHT,
        "rival_signs": math.log1p(in_signs / th.MIN_RIVAL),
        "rival_on_page": any(counts[rival] for rival in evidence.rivals),
    }
    for vote in evidence.votes:
        name = f"{vote.model}_again" if vote.model in features else str(vote.model)
        features[name] = 1.0
        features[f"{name}_odds"] = _log_odds(vote.chance)
        features[f"{name}_distance"] = _distance(word.text, vote.text)
    return features


def _distance(*texts: str) -> int:
    """The count of characters, up to three, that one of two texts has and the other lacks."""
    if texts[0] == texts[1]:
        return 0
    one, two = (Counter(text.translate(PLAIN_PUNCTUATION).replace(" ", "")) for text in texts)
    return min(max((one - two).total(), (two - one).total()), 3)


def _log_odds(probability: float) -> float:
    probability = min(max(probability, th.MIN_PROBABILITY), 1 - th.MIN_PROBABILITY)
    return math.log(probability / (1 - probability))
