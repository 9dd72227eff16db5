"""Read doubtful words again in other ways, and keep the text that all the evidence favours."""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from ocr.direction import DIGIT
from ocr.scan import thresholds as th
from ocr.scan.columns import Columns
from ocr.scan.hypotheses import WordHypothesis, Words, inked, join_words, widest_gap
from ocr.scan.proposals import Proposal, proposals
from ocr.scan.readers import Model, Reader, Reading
from ocr.scan.regions import LineImage
from ocr.scan.rereading import Rereader
from ocr.scan.rescoring import FIGURE, is_listed, rescored
from ocr.scan.shapes import Accents
from ocr.scan.spaces import (
    join_even_pitch,
    join_on_grid,
    join_open_spaces,
    split_at_gaps,
    without_false_spaces,
)

LIKE_DIGIT = re.compile(r"[(\[]?[SOl|][)\].,]?")  # alone, these are often a 5, a 0 or a 1
LIKE_CODE = re.compile(r"\(?(S[A-Z]{1,3}|[A-Z]{1,3}S)\)?")  # its S may be a 5, as in a postcode
LIKE_ZERO = set("0Ooaà")  # how PP-OCR reads a zero that stands alone
PROPOSABLE = re.compile(r"\d|[a-z][\]|]|[$€£][Oo]|\bSth\b|\(/\)")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Tesseract is often sure of a sign where a digit is printed: &D for 8D, or * for a raised 36.
STRAY_SIGN = re.compile(r"[&*#@§|!\[\]{}<>]\w|\w[&|<>]|[A-Z]/(?!\w)|^[*®°]$")


def is_doubtful(word: WordHypothesis, lexicon: Container[str]) -> bool:
    if word.confidence >= th.SURE_IF_NUMBER:
        return False
    if FIGURE.search(word.text) or LIKE_DIGIT.fullmatch(word.text) or STRAY_SIGN.search(word.text):
        return True
    needed = th.SURE_IF_LISTED if is_listed(word.text, lexicon) else th.SURE_IF_UNLISTED
    return word.confidence < needed


def reread_doubtful(
    words: Words, line: LineImage, lexicon: Container[str], readers: list[Reader], columns: Columns
) -> Words:
    """Read each doubtful word again and keep the best text. The first reader gave `words`."""
    is_poor = readers[0].model != Model.TESSERACT
    words, rereader = without_false_spaces(words), Rereader(line)
    if readers[0].model == Model.CONVNET:
        words = _with_spaces_checked(words, rereader, readers[1])
    if is_poor or DIGIT.search("".join([word.text for word in words])):
        words = join_even_pitch(words, line, is_poor)
        words = join_open_spaces(words, line, columns, is_poor)
    proposed = [
        proposals(word, line, lexicon, columns) if PROPOSABLE.search(word.text) else []
        for word in words
    ]
    if len(words) == 1 and words[0].text in LIKE_ZERO and columns.is_among_numbers(words[0], line):
        weight = th.FORM_WEIGHT if words[0].text in "aà" else th.INK_WEIGHT
        proposed[0].append(Proposal("0", weight, is_exact=True))
        lexicon = ()
    is_suspect = _is_suspect_on_poor_page if is_poor else _is_suspect_in_print
    contested = [
        " " in word.text or any(proposal.text != word.text for proposal in found)
        for word, found in zip(words, proposed, strict=True)
    ]
    is_lone = len(words) == 1 == len(words[0].text) and words[0].text.isalnum()  # without context
    doubtful = [
        is_lone or is_contested or is_doubtful(word, lexicon) or is_suspect(word, line, lexicon)
        for word, is_contested in zip(words, contested, strict=True)
    ]
    checked = [
        flag or _needs_check(word, readers[0].model)
        for word, flag in zip(words, doubtful, strict=True)
    ]
    if not any(checked):
        return _respaced(words, line, lexicon, is_poor)
    for index, found in _readings(words, checked, contested, rereader, readers).items():
        if doubtful[index] or found[-1].model == Model.PPOCR or DIGIT.search(words[index].text):
            words[index] = rescored(words[index], line, found, lexicon, proposed[index])
    words = [part for word in words for part in _divided(word, line)]
    return _respaced(join_even_pitch(words, line, is_poor), line, lexicon, is_poor)


def with_latin_words(
    words: Words, line: LineImage, lexicon: Container[str], ppocr: Reader
) -> Words:
    """In a line of another script, let PP-OCR supply the numbers and Latin words."""
    parts = [[word] for word in words]
    doubtful = [is_doubtful(word, lexicon) or bool(DIGIT.search(word.text)) for word in words]
    for index, again in Rereader(line).read(words, doubtful, ppocr):
        word = words[index]
        text, chance = next(iter(again.posteriors.alternatives().items()), ("", 0.0))
        is_whole = len(text) >= max(2, th.MIN_LATIN_LENGTH * len(word.text))
        if is_whole and text.isascii() and chance > max(th.MIN_LATIN_CONFIDENCE, word.confidence):
            parts[index] = _divided(replace(word, text=text, confidence=chance), line)
        elif (numbers := NUMBER.findall(word.text)) and numbers != NUMBER.findall(text):
            parts[index] = [replace(word, confidence=min(word.confidence, th.SPLIT_CONFIDENCE))]
    return [word for group in parts for word in group]


def _respaced(words: Words, line: LineImage, lexicon: Container[str], is_poor: bool) -> Words:
    """Correct the spaces by the ink. Tesseract's are reliable in words that it is sure of."""
    words = join_on_grid(words, line) if is_poor else words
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
    if LIKE_CODE.fullmatch(text) and text.strip("()").lower() not in lexicon:
        return True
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


def _with_spaces_checked(words: Words, rereader: Rereader, reader: Reader) -> Words:
    """Doubt each space that another reader does not see."""
    parts = dict(rereader.read(words, [True] * len(words), reader))

    def is_seen(index: int, end: int) -> bool:
        glyphs = parts[index].posteriors.glyphs if index in parts else []
        return bool(glyphs) and glyphs[end].text == " "

    return [
        word if not at or is_seen(at - 1, -1) or is_seen(at, 0) else replace(word, space=0.0)
        for at, word in enumerate(words)
    ]


def _needs_check(word: WordHypothesis, first: Model) -> bool:
    """No number rests on one recogniser, and nor does any word that the convnet read."""
    return first == Model.CONVNET or bool(DIGIT.search(word.text))


def _readings(
    words: Words,
    checked: list[bool],
    contested: list[bool],
    rereader: Rereader,
    readers: list[Reader],
) -> dict[int, list[Reading]]:
    """The readings of each word that is to be checked. Readers take turns until it is confirmed."""
    first, *others = readers
    readings = [[Reading(first, word.posteriors)] for word in words]
    is_open = list(checked)
    for reader in others:
        if not any(is_open):
            break
        # A word is read better with its neighbours.
        wanted = [flag and any(is_open[max(at - 1, 0) : at + 2]) for at, flag in enumerate(checked)]
        for at, reading in rereader.read(words, wanted, reader):
            readings[at].append(reading)
            is_open[at] &= contested[at] or not _is_confirmed(words[at].text, readings[at])
    return {at: found for at, found in enumerate(readings) if len(found) > 1}


def _is_confirmed(text: str, readings: list[Reading]) -> bool:
    """Whether one reader is sure of the text, and another model reads it too."""
    chances = [(each.model, each.chance(text)) for each in readings]
    return any(
        chance > th.MIN_CONFIRMABLE[model] and other != model and check > th.MIN_CONFIRMING
        for model, chance in chances
        for other, check in chances
    )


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
