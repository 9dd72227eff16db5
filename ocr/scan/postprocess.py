"""Finish a page's hypotheses: orient vertical lines, run the second pass, and drop noise."""

import re
from dataclasses import replace

import numpy as np

from ocr.direction import DIGIT
from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.columns import Columns
from ocr.scan.corrections import corrected
from ocr.scan.hypotheses import LETTERS, LineHypothesis, WordHypothesis
from ocr.scan.readers import Model, Reader
from ocr.scan.recognisers import convnet
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.recognisers.tesseract import Tesseract
from ocr.scan.regions import LineImage, LineRegion
from ocr.scan.rescoring import share_a_digit
from ocr.scan.second_pass import reread_doubtful, with_latin_words
from ocr.scan.selection import Recognisers

PRONOUN = re.compile(r"[Il1|] [a-z]")  # recognisers are split over a bare I
ITEM_NUMBER = re.compile(r"\(\d\)|\d[.)]")
ROMAN_ITEM = re.compile(r"[IVX][.)]")
SIGNS = set("%$€£¥₹₽₺₩&#+=<>§*×/□☐☑☒✓✔")  # kept even without a letter or digit beside them


def postprocess(hypotheses: list[LineHypothesis], recognisers: Recognisers) -> list[LineHypothesis]:
    hypotheses = [_oriented(each, recognisers) for each in hypotheses]
    hypotheses = [part for each in hypotheses for part in _unstacked(each, recognisers)]
    latin, columns = recognisers.latin_for(hypotheses), Columns(hypotheses)
    hypotheses = [_second_pass(each, recognisers, latin, columns) for each in hypotheses]
    hypotheses = [_without_noise(each) for each in hypotheses]
    credible = [each for each in hypotheses if _is_credible(each, columns)]
    text = "".join(word.text for each in credible for word in each.words)
    if not any(character.isalnum() or character in "$€£₹₽₺₩%" for character in text):
        return []
    return [replace(each, words=corrected(each.words, each.line)) for each in credible]


def _oriented(hypothesis: LineHypothesis, recognisers: Recognisers) -> LineHypothesis:
    """Vertical text may run up or down, and a tall, narrow region may be one upright digit."""
    scan, region = hypothesis.line.scan, hypothesis.line.region
    if not region.turn or (hypothesis.confidence > th.SURE_LINE and hypothesis.length > 3):
        return hypothesis
    ways = [region.flipped(), replace(region, turn=0)] if region.length < 4 else [region.flipped()]
    others = [recognisers.recognise(LineImage(scan, way), hypothesis.recogniser) for way in ways]
    best = max([*others[::-1], hypothesis], key=lambda other: other.confidence)
    if best.recogniser and best.script == "Latin" and best.confidence < th.POOR_LINE:
        return _oriented(recognisers.recognise(hypothesis.line, None), recognisers)
    return best


def _unstacked(hypothesis: LineHypothesis, recognisers: Recognisers) -> list[LineHypothesis]:
    """Split a vertical line that is a column of upright characters: a sideways N reads as Z."""
    scan, region = hypothesis.line.scan, hypothesis.line.region
    if not region.turn:
        return [hypothesis]
    boxes = scan.components.boxes
    boxes = boxes[bx.meeting(boxes, np.array([region.box]))[0]]
    boxes = boxes[np.maximum(bx.heights(boxes), bx.widths(boxes)) >= th.MIN_LONE_SIZE * scan.letter]
    # Most letters that lie on their side are wider than they are tall.
    if len(boxes) < max(2, hypothesis.length - 1) or (bx.widths(boxes) >= bx.heights(boxes)).any():
        return [hypothesis]
    lines = (LineImage(scan, LineRegion(Box(*box), suspect=True)) for box in boxes.tolist())
    upright = [recognisers.recognise(line, None) for line in lines]
    is_column = all(each.length == 1 and each.confidence > th.POOR_LINE for each in upright)
    return upright if is_column else [hypothesis]


def _second_pass(
    hypothesis: LineHypothesis, recognisers: Recognisers, latin: Tesseract | None, columns: Columns
) -> LineHypothesis:
    """Run the second pass. `latin` checks the lines that another model read first."""
    words, line, recogniser = hypothesis.words, hypothesis.line, hypothesis.recogniser
    if recogniser is None:
        if hypothesis.is_east_asian:
            return hypothesis
        readers = _readers_of_poor_print(hypothesis, latin)
        words = reread_doubtful(words, line, latin.lexicon if latin else (), readers, columns)
    elif recogniser.script != "Latin":
        if figures := _as_figures(hypothesis, recognisers):
            return _second_pass(figures, recognisers, latin, columns)
        words = with_latin_words(words, line, recogniser.lexicon, _ppocr(th.SQUEEZE))
    elif hypothesis.confidence < (th.SURE_LINE if hypothesis.length <= 2 else th.POOR_LINE):
        return _second_pass(recognisers.recognise(line, None), recognisers, recogniser, columns)
    else:
        check = Reader(Model.CONVNET, convnet.read, th.PRINT_CONVNET_WEIGHT)
        readers = [
            Reader(Model.TESSERACT, recogniser.read, misses_spaces=True),
            check,
            _ppocr(th.SQUEEZE),
        ]
        words = reread_doubtful(words, line, recogniser.lexicon, readers, columns)
    return replace(hypothesis, words=words)


def _as_figures(hypothesis: LineHypothesis, recognisers: Recognisers) -> LineHypothesis | None:
    """A line of numbers, read again. The models of other scripts drop digits and points."""
    has_letters = any(LETTERS.search(word.text) for word in hypothesis.words)
    if has_letters and (hypothesis.is_fluent or hypothesis.line.region.length > th.MIN_PRINT_LINE):
        return None
    (again,) = recognisers.recognise_all([hypothesis.line], None)
    text = "".join(word.text for word in again.words)
    is_sure = again.confidence > (th.CONVINCING if has_letters else th.POOR_LINE)
    return again if is_sure and DIGIT.search(text) and not LETTERS.search(text) else None


def _readers_of_poor_print(first: LineHypothesis, latin: Tesseract | None) -> list[Reader]:
    """The reader that gave the first result, and then the others from the quickest."""
    # A long line that even PP-OCR reads poorly is mostly handwriting, which the convnet lacks.
    is_print = (
        first.confidence > th.MIN_PRINT_CONFIDENCE or first.line.region.length < th.MIN_PRINT_LINE
    )
    quick = [Reader(Model.CONVNET, convnet.read, th.CONVNET_WEIGHT)] if is_print else []
    quick += [Reader(Model.TESSERACT, latin.read, th.CHECKING_WEIGHT, True)] if latin else []
    if first.model == Model.CONVNET:
        return [*quick, _ppocr(th.SQUEEZE)._replace(misses_spaces=True)]
    return [_ppocr(th.SQUEEZE, th.VIEW_WEIGHT), *quick, _ppocr(th.WIDE, th.VIEW_WEIGHT)]


def _ppocr(stretch: float, weight: float = 1.0) -> Reader:
    # PP-OCR is loaded only when it is called, since a clean page may never need it.
    return Reader(Model.PPOCR, lambda image: load_ppocr().read(image, stretch=stretch), weight)


def _without_noise(hypothesis: LineHypothesis) -> LineHypothesis:
    """Drop doubtful scraps. Letters and digits between other words stay, with their doubt."""
    words = hypothesis.words
    kept = [
        word
        for index, word in enumerate(words)
        if len(word.text) > 2
        or word.confidence >= th.MIN_SHORT_WORD
        or (word.evidence and word.evidence.support)
        or (0 < index < len(words) - 1 and word.text.isalnum())
        or (len(words) > 1 and len(word.text) == 2 and word.text.isdecimal())
        or (word.evidence and share_a_digit((v.model, v.text) for v in word.evidence.votes))
        or ITEM_NUMBER.fullmatch(word.text)
        or (index == 0 < len(words) - 1 and ROMAN_ITEM.fullmatch(word.text))
        or (index < len(words) - 1 and PRONOUN.match(f"{word.text} {words[index + 1].text}"))
    ]
    return replace(hypothesis, words=kept)


def is_sure_number(hypothesis: LineHypothesis) -> bool:
    """One recogniser may be split between 0 and O, but two that agree leave no doubt."""
    return all(word.text.isdigit() and word.confidence >= th.CONFIRMED for word in hypothesis.words)


def _is_agreed(word: WordHypothesis) -> bool:
    """Whether two models are sure of it, or all read it alike apart from the dots of a leader."""
    if not word.evidence:
        return False
    bare = word.text.strip(".")
    models = {vote.model for vote in word.evidence.votes if vote.text.strip(". ") == bare}
    is_sure = word.evidence.is_agreed and word.confidence > th.LEGIBLE_CONFIDENCE
    return is_sure or (bare.isdecimal() and len(models) == len(Model))


def _is_credible(hypothesis: LineHypothesis, columns: Columns) -> bool:
    """Whether a line is text. Recognisers find something in any smudge, but with low confidence."""
    text = "".join(word.text for word in hypothesis.words)
    if not any(character.isalnum() or character in SIGNS for character in text):
        return False
    if ITEM_NUMBER.fullmatch(text):
        return hypothesis.confidence > th.MIN_SHORT_WORD
    is_varied = len(set(text)) > th.MIN_RUN and hypothesis.confidence > th.SURE_LINE
    if is_varied or all(map(_is_agreed, hypothesis.words)):
        return True
    if hypothesis.line.region.suspect or len(text) <= 2:
        if all(word.evidence and word.evidence.is_disputed for word in hypothesis.words):
            return False
        # A lone zero shares its probability with O and o, so its column vouches for it.
        if text == "0" and columns.is_among_numbers(hypothesis.words[0], hypothesis.line):
            return True
        return hypothesis.confidence >= th.MIN_SUSPECT_CONFIDENCE or is_sure_number(hypothesis)
    return hypothesis.confidence >= th.MIN_LINE_CONFIDENCE
