"""Compare what was read with the page's original pixels, and account for the text that is left.

Preprocessing loses text: light letters on a colour, tall digits that pass for rules, pale print.
So does line finding, where a pen stroke crosses the print. No step that sees only their results
can notice that.
"""

from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.backwards import is_show_through
from ocr.scan.finder import LineFinder
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.leftovers import Read, is_among_numbers
from ocr.scan.ornaments import is_ornament
from ocr.scan.postprocess import ITEM_NUMBER
from ocr.scan.prepared import PreparedScan
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.regions import LineImage, LineRegion, cores, outlines
from ocr.scan.rivals import best_of
from ocr.scan.unexplained import gapped_lines, headlines, word_boxes

DISTINCT = "23456789Xx"  # unlike 0 and 1, which any ring or stroke resembles
LIKE_DIGITS = "0123456789OoQCDIl"  # as PP-OCR reads a lone digit


def with_residual(
    finder: LineFinder, hypotheses: list[LineHypothesis], unread: list[Box], read: Read
) -> tuple[list[LineHypothesis], list[Box]]:
    """Add the lines that only the original shows, and update the boxes of unread text."""
    scan = finder.scan
    large, parts, lines = headlines(scan, hypotheses), [], []
    for each in gapped_lines(scan, hypotheses):
        small = (part for part in each.parts if not _is_among(part, large))
        own = [text for part in small for text in _texts(finder, part, hypotheses)]
        if own or any(_has_letter(scan, scrap) for scrap in each.scraps):
            parts += own
            lines.append(each.line)
    if not (large or lines):
        return hypotheses, unread
    hypotheses = best_of(hypotheses, _lettering(large + _joined_to_lines(lines, hypotheses), read))
    parts = _left_out(parts, hypotheses)
    hypotheses = _without_tips(_with_apart(_lettering(parts, read), hypotheses), scan.letter)

    added = bx.grown(_added_words(hypotheses), scan.letter / 2, 0)
    unread = [box for box in unread if bx.share_in(box, added) < th.MIN_COVERED]
    missed = _unread_headlines(scan, large, hypotheses)
    missed += [part.box for part in _left_out(parts, hypotheses)]
    known = np.reshape(unread, (-1, 4))
    return hypotheses, unread + [box for box in missed if bx.share_in(box, known) < th.MIN_COVERED]


def _with_apart(found: list[LineHypothesis], lines: list[LineHypothesis]) -> list[LineHypothesis]:
    """Add the parts that were read by themselves. One or two characters replace nothing."""
    # Sideways print that both line finders missed is too small to be trusted.
    long = [_doubted(each) if each.line.region.turn else each for each in found if each.length > 2]
    lines = best_of(lines, long)
    taken = word_boxes(lines)
    short = (each for each in found if each.length <= 2 and not bx.share_in(each.span, taken))
    return [*lines, *map(_doubted, short)]


def _without_tips(lines: list[LineHypothesis], letter: float) -> list[LineHypothesis]:
    """The tips of a headline's letters may have been read as characters."""
    added = bx.grown(_added_words(lines), letter / 2, 0)
    return [
        each
        for each in lines
        if each.line.region.is_original
        or each.length > 2
        or bx.share_in(each.span, added) < th.MIN_COVERED
    ]


def _unread_headlines(
    scan: PreparedScan, large: list[LineRegion], lines: list[LineHypothesis]
) -> list[Box]:
    spans = np.array([each.span for each in lines]).reshape(-1, 4)
    long = (region.box for region in large if region.length > th.MIN_UNREAD_LINE)
    left = (box for box in long if bx.share_in(box, spans) < th.MAX_UNREAD_OVERLAP)
    return [box for box in left if _is_strong(scan, box) and not is_ornament(scan, box)]


def _added_words(lines: list[LineHypothesis]) -> np.ndarray:
    return word_boxes([each for each in lines if each.line.region.is_original])


def _doubted(line: LineHypothesis) -> LineHypothesis:
    """Part of a drawing can read as one or two characters, however sure the recognisers are."""
    doubt = partial(replace, confidence=th.SPLIT_CONFIDENCE, evidence=None, is_measured=True)
    return replace(line, words=list(map(doubt, line.words)))


def _left_out(parts: list[LineRegion], hypotheses: list[LineHypothesis]) -> list[LineRegion]:
    added = _added_words(hypotheses)
    # A narrow character stands for the whole cell that it is in.
    added = bx.grown(added, (bx.heights(added) - bx.widths(added)).clip(0) / 2, 0)
    return [part for part in parts if bx.share_in(part.box, added) < th.MAX_UNREAD_OVERLAP]


def _texts(finder: LineFinder, part: LineRegion, lines: list[LineHypothesis]) -> list[LineRegion]:
    """The part if it is text, or its unread cells if it is a column of numbers."""
    cells = finder.cells_of(part)
    if len(cells) == 1 or not any(is_among_numbers(cell.box, lines) for cell in cells):
        return [part] if _is_text(finder.scan, part, lines) else []
    read = word_boxes(lines)
    return [cell for cell in cells if not len(bx.meeting(cores([cell]), read)[0])]


def _is_among(part: LineRegion, large: list[LineRegion]) -> bool:
    """Whether it is one of the headlines, and not small print beside a signature."""
    alike = [each for each in large if each.box.height < 2 * part.box.height]
    return bx.share_in(part.box, outlines(alike)) > th.MIN_COVERED


def _trial(line: LineImage) -> tuple[str, float]:
    """What PP-OCR alone reads, without spaces, and its confidence."""
    glyphs = load_ppocr().read(line.image[line.rows(th.PPOCR_MARGIN)]).glyphs
    glyphs = [glyph for glyph in glyphs if glyph.text != " "]
    return "".join(g.text for g in glyphs), fmean([g.probability for g in glyphs] or [0])


def _has_letter(scan: PreparedScan, region: LineRegion) -> bool:
    text, confidence = _trial(LineImage(scan, region))
    return confidence > th.MIN_RESIDUAL and any(map(str.isalnum, text))


def _is_text(scan: PreparedScan, region: LineRegion, hypotheses: list[LineHypothesis]) -> bool:
    """The detector also finds icons, dashes and patterns, which seldom read as varied letters."""
    text, confidence = _trial(line := LineImage(scan, region))
    letters = "".join(filter(str.isalnum, text))
    if len(letters) == 1 == len(text) and region.length < th.MIN_VOTING_LENGTH:
        is_mark = confidence > th.SURE_RESIDUAL and letters in DISTINCT
        return is_mark or (letters in LIKE_DIGITS and is_among_numbers(region.box, hypotheses))
    if is_show_through(line):
        return False
    is_short = len(letters) > 1 and region.length < th.MIN_UNREAD_LINE
    if is_short and is_among_numbers(region.box, hypotheses):
        return True  # a table's cell, however badly it reads
    if ITEM_NUMBER.fullmatch(text):
        return confidence > th.MIN_LINE_CONFIDENCE
    if confidence > th.SURE_RESIDUAL and len(text) >= th.MIN_DENSITY * (region.length - 1):
        is_word = len(letters) > 1 and len(set(text)) > 1
        return is_word or (letters.isdecimal() and is_among_numbers(region.box, hypotheses))
    is_varied = len(text) > 1 and len(set(letters)) > th.MIN_VARIETY * len(text)
    is_varied &= confidence > th.MIN_RESIDUAL
    # PP-OCR reads nothing in a script that it lacks.
    is_long = region.length > (th.MIN_UNREAD_LINE if text else th.MIN_UNREAD)
    if not (is_varied or is_long) or not _is_strong(scan, region.box):
        return False
    return (is_varied and confidence > th.POOR_LINE) or not is_ornament(scan, region.box)


def _joined_to_lines(found: list[LineRegion], lines: list[LineHypothesis]) -> list[LineRegion]:
    """Extend each region over the read lines that it touches, so that no word is read in halves."""
    level = [region for region in found if not region.turn]
    known = [replace(each.line.region, box=each.span) for each in lines]
    regions = level + [region for region in known if not region.turn]
    boxes, height = cores(regions), np.array([region.box.height for region in regions])
    i, j = bx.meeting(bx.grown(boxes, th.RESIDUAL_JOINT * height, 0)[: len(level)], boxes)
    shorter, taller = np.sort([height[i], height[j]], axis=0)
    is_alike = taller < th.MAX_JOINED_RATIO * shorter
    joined = []
    for own in bx.members(bx.groups(len(regions), i[is_alike], j[is_alike])):
        if own[0] < len(level) <= own[-1]:
            box = Box.around(regions[index].box for index in own)
            longest = max((regions[index] for index in own), key=lambda each: each.box.width)
            shift = float(longest.drop(box.centre[0]))
            box = box._replace(top=longest.box.top + shift, bottom=longest.box.bottom + shift)
            joined.append(LineRegion(box, longest.slope, is_original=True))
    return joined


def _lettering(regions: list[LineRegion], read: Read) -> list[LineHypothesis]:
    return list(filter(_is_lettering, read(regions))) if regions else []


def _is_lettering(found: LineHypothesis) -> bool:
    """The ticks of an axis and other patterns are read as one or two letters, over and over."""
    is_partial = found.length < th.MIN_DENSITY * (found.line.region.length - 1)
    if is_partial or is_show_through(found.line):
        return False
    text = "".join(word.text for word in found.words)
    different = len(set(filter(str.isalnum, text)))
    if found.confidence > th.LEGIBLE_CONFIDENCE:
        return different > 1 or len(text) < th.MIN_RUN or text.replace("/", "").isdecimal()
    return different > th.MIN_RUN and _is_strong(found.line.scan, found.line.region.box)


def _is_strong(scan: PreparedScan, box: Box) -> bool:
    """Faint strokes may shine through from the back, so they count only if they read well."""
    left, top, right, bottom = (max(0, round(side)) for side in box)
    pixels = scan.original.small[top:bottom, left:right]
    return bool(pixels.size and np.ptp(pixels) > th.MIN_STRONG_CONTRAST)
