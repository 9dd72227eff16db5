"""Account for a page's ink: read again what no word covers, and report what stays unread."""

from copy import copy
from dataclasses import replace

import cv2
import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components, ink, neighbours
from ocr.scan.finder import LineFinder
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.leftovers import Read, with_leftovers
from ocr.scan.ornaments import is_ornament
from ocr.scan.pixels import morph
from ocr.scan.prepared import PreparedScan
from ocr.scan.regions import LineRegion, cores, outlines
from ocr.scan.residual import with_residual
from ocr.scan.rivals import best_of, without_crossing
from ocr.scan.stacked import with_stacks_split


def second_look(
    finder: LineFinder, hypotheses: list[LineHypothesis], read: Read, labels: list[LineRegion]
) -> tuple[list[LineHypothesis], list[Box]]:
    """The page's lines after a second look, and the boxes of the text that is still unread.

    The text detector searches around uncovered letters and doubtful lines, at their own scale.
    Its lines replace those that they overlap only if they account for more text.
    `labels` are lines that were detected in pictures, and count as letters if they were not read.
    """
    scan, hypotheses = finder.scan, with_stacks_split(without_crossing(hypotheses), read)
    letters = _uncovered(scan, _letter_like(scan, labels), hypotheses)
    boxes, lines = scan.components.boxes, outlines([each.line.region for each in hypotheses])
    seeds = _in_words(boxes[letters], lines, scan.letter)
    missed = outlines([region for region in labels if region.length > th.MIN_JOINED_WORD])
    missed = np.vstack([missed, _pale_letters(scan)])
    seeds = np.vstack([seeds, np.delete(missed, bx.meeting(missed, lines)[0], axis=0)])
    doubtful = lines[_doubtful(scan, hypotheses)]
    found = _detect_around(finder, seeds, doubtful, lines) if len(seeds) + len(doubtful) else []
    hypotheses = without_crossing(best_of(hypotheses, read(found))) if found else hypotheses

    letters = _uncovered(scan, letters, hypotheses)
    if rivals := _printed_rivals(finder, boxes[letters], hypotheses):
        hypotheses = best_of(hypotheses, read(rivals))
        letters = _uncovered(scan, letters, hypotheses)
    hypotheses, lone = with_leftovers(scan, hypotheses, read)
    hypotheses += _lone_numbers(finder, hypotheses, read)
    letters = _uncovered(scan, letters, hypotheses)
    hypotheses = _with_cut_ends_doubted(hypotheses, boxes[letters])
    if hypotheses and _is_detected(hypotheses):
        found += finder.detected  # some of these were dropped as illegible
    unread = _unread(boxes[letters], found, hypotheses, scan.letter)
    unread = [box for box in unread if not is_ornament(scan, box)]
    unread += [box for box in lone if not any(other.contains(box.centre) for other in unread)]

    hypotheses, pale = _without_pale(scan, hypotheses)
    return with_residual(finder, hypotheses, unread + pale, read)


def _without_pale(
    scan: PreparedScan, hypotheses: list[LineHypothesis]
) -> tuple[list[LineHypothesis], list[Box]]:
    """Drop the lines that may shine through from another sheet, and box the half-legible ones."""
    kept, unread = [], []
    tones = scan.darkest(outlines([each.line.region for each in hypotheses]))
    for each, tone in zip(hypotheses, tones.tolist(), strict=True):
        if tone <= th.MAX_TEXT_TONE or (
            each.confidence > th.CONVINCING and each.length >= th.CONVINCING_LENGTH
        ):
            kept.append(each)
            continue
        legible = (word.text for word in each.words if word.confidence > th.POOR_LINE)
        if sum(map(len, legible)) >= th.MIN_PALE_TEXT:
            unread.append(each.line.region.box)
    return kept, unread


def _pale_letters(scan: PreparedScan) -> np.ndarray:
    """The boxes of letters that are too pale to be components."""
    near_ink = morph(ink(scan.small), cv2.MORPH_DILATE, 7, 7)
    pale = cv2.inRange(scan.small, th.INK, th.PALE_INK) & ~near_ink
    if not scan.letter**2 < cv2.countNonZero(pale) < th.MAX_PALE_SHARE * pale.size:
        return np.empty((0, 4))
    pale_parts = Components.of(pale)
    is_sized = bx.heights(pale_parts.boxes) > th.MIN_WORD_SIZE * scan.letter
    runs = pale_parts.runs
    return pale_parts.boxes[is_sized & runs.is_word & (runs.lengths > th.MIN_RUN)]


def _is_detected(hypotheses: list[LineHypothesis]) -> bool:
    """Whether the page's lines are the text detector's, and not those of its components."""
    return all(each.line.region.foreign is None for each in hypotheses)


def _with_cut_ends_doubted(
    hypotheses: list[LineHypothesis], letters: np.ndarray
) -> list[LineHypothesis]:
    """Doubt the first or last word of a line if an unread letter goes on from it."""
    boxes = outlines([each.line.region for each in hypotheses])
    reach = np.minimum(bx.widths(boxes), bx.heights(boxes))
    lines, near = bx.meeting(bx.grown(boxes, reach, reach), letters)
    result = list(hypotheses)
    for index, own in enumerate(bx.members(lines)):
        line, words, beside = result[index].line, list(result[index].words), letters[near[own]]
        height = line.height / line.scan.factor
        size = bx.widths(beside) if line.region.turn % 180 else bx.heights(beside)
        if not len(
            beside := beside[(size > th.MIN_WORD_SIZE * height) & (size < th.MAX_CUT * height)]
        ):
            continue
        middle = line.margin + line.height / 2
        for at in 0, -1:
            gap = line.height * (th.DIGIT_GAP if words[at].text.isdecimal() else th.NARROW_GAP)
            x = words[at].right if at else words[at].left - gap
            end = np.array([line.on_scan(Box(x, middle, x + gap, middle))])
            if words[at].text[at].isalnum() and len(bx.meeting(end, beside)[0]):
                doubt = min(words[at].confidence, th.SPLIT_CONFIDENCE)
                words[at] = replace(words[at], confidence=doubt, evidence=None, is_measured=True)
        result[index] = replace(result[index], words=words)
    return result


def _printed_rivals(
    finder: LineFinder, letters: np.ndarray, hypotheses: list[LineHypothesis]
) -> list[LineRegion]:
    """The components' lines, where the detector's leave letters unread or are vertical.

    The detector runs tight rows of figures together, or takes their columns for lines.
    """
    if not _is_detected(hypotheses):
        return []
    regions = [each.line.region for each in hypotheses]
    vertical = cores([region for region in regions if region.turn])
    lines = [each for each in finder.printed if not each.turn and each.length > th.MIN_CELL_TEXT]
    lines = [each for each in lines if each.box.height < th.MAX_SIZE_RATIO * finder.scan.letter]
    places = np.vstack([_in_words(letters, outlines(regions), finder.scan.letter), vertical])
    return [lines[index] for index in np.unique(bx.meeting(cores(lines), places)[0])]


def _lone_numbers(
    finder: LineFinder, hypotheses: list[LineHypothesis], read: Read
) -> list[LineHypothesis]:
    """The detector overlooks a short number that is far from other text, as a page's is."""
    if not hypotheses or not _is_detected(hypotheses):
        return []
    letter = finder.scan.letter
    short = [each for each in finder.printed if not each.turn and each.length < th.MIN_UNREAD_LINE]
    short = [each for each in short if letter <= each.box.height < th.MAX_SIZE_RATIO * letter]
    boxes = bx.grown(outlines(short), letter, letter / 2)
    crowded = set(
        bx.meeting(boxes, outlines([each.line.region for each in hypotheses]))[0].tolist()
    )
    alone = [each for index, each in enumerate(short) if index not in crowded][: th.MAX_LONE]
    return [each for each in (read(alone) if alone else []) if _is_page_number(each)]


def _is_page_number(line: LineHypothesis) -> bool:
    """Any stroke or ring reads as a 1 or a 0."""
    numbers = [word for word in line.words if word.text.strip("-–—")]
    text = "".join(word.text for word in numbers).strip("-–—")
    is_sure = all(word.confidence >= th.CONFIRMED for word in numbers)
    return is_sure and text.isdecimal() and bool(text.strip("01"))


def _letter_like(scan: PreparedScan, labels: list[LineRegion]) -> np.ndarray:
    """The components that have the size of letters, or are small print in a run."""
    boxes = scan.components.boxes
    height, width = bx.heights(boxes), bx.widths(boxes)
    in_run = scan.components.runs.lengths > th.MIN_RUN
    is_sized = (height >= th.MIN_LONE_SIZE * scan.letter) & (width >= th.MIN_LETTER_ASPECT * height)
    # The letters of a small, bold word may have run together.
    in_run |= (width > th.MIN_JOINED_WORD * height) & (height > th.MIN_WORD_SIZE * scan.letter)
    is_small_print = in_run & (height * scan.factor >= th.MIN_SMALL_PRINT)
    is_print = ~scan.pictorial
    # Print in a shadow or on a dark fill counts as part of a picture, until a line is found there.
    labelled = bx.meeting(cores(labels), boxes)[1]
    is_print[labelled] |= height[labelled] < th.MAX_SIZE_RATIO * scan.letter
    return np.flatnonzero((is_sized | is_small_print) & is_print)


def _uncovered(scan: PreparedScan, ids: np.ndarray, hypotheses: list[LineHypothesis]) -> np.ndarray:
    """Those of the components that lie mostly outside the lines that were read."""
    regions = [each.line.region for each in hypotheses]
    tallest = th.MAX_SIZE_RATIO * scan.letter
    if foreign := [r.foreign for r in regions if r.foreign is not None and r.box.height < tallest]:
        # A component that is foreign to some lines, but not to all, is one of their own.
        ids = ids[(np.any(foreign, axis=0) == np.all(foreign, axis=0))[ids + 1]]
    if not len(ids):
        return ids
    boxes, covered = scan.components.boxes[ids], np.zeros(len(ids))
    line, part = bx.meeting(outlines(regions), boxes)
    for index, own in enumerate(bx.members(line)):
        region, near = regions[index], part[own]
        if not len(near):
            continue
        if region.foreign is not None:
            near = near[~region.foreign[ids[near] + 1]]
        if region.box.height > tallest and not region.turn:
            # A signature's box takes in the typed name under it, but its reading does not.
            is_small = bx.heights(boxes[near]) < region.box.height / (1 + th.MAX_SIZE_RATIO)
            near = near[~(is_small & (scan.components.runs.lengths[ids[near]] > th.MIN_RUN))]
        level, span = boxes[near], np.array([hypotheses[index].span])
        level[:, 1::2] -= np.reshape(region.drop(level[:, ::2].mean(axis=1)), (-1, 1))
        covered[near] += bx.shared_areas(level, span)
    return ids[covered < th.MIN_COVERED * bx.areas(boxes)]


def _in_words(boxes: np.ndarray, lines: np.ndarray, letter: float) -> np.ndarray:
    """Those of the uncovered letters that have company. A lone one is most often dirt."""
    is_word = bx.widths(boxes) > th.MIN_JOINED_WORD * bx.heights(boxes)
    is_word[np.concatenate(neighbours(boxes, th.MAX_LETTER_GAP))] = True
    middles = bx.grown(boxes, th.MAX_LETTER_GAP * letter, -0.4 * bx.heights(boxes))
    beside = bx.meeting(middles, lines)[0]
    is_word[beside] |= bx.areas(boxes[beside]) > th.MIN_LETTER_AREA * letter**2  # unlike a comma
    return boxes[is_word]


def _doubtful(scan: PreparedScan, hypotheses: list[LineHypothesis]) -> np.ndarray:
    """Flag the lines that read poorly or are pale, and scraps that may have broken off a line."""
    regions = [each.line.region for each in hypotheses]
    is_long = np.array([region.length > th.MIN_VOTING_LENGTH for region in regions], bool)
    is_poor = np.array([_is_poor(each) for each in hypotheses], bool)
    boxes = outlines(regions)
    i, j = bx.meeting(bx.grown(boxes, bx.heights(boxes) / 2, 0), cores(regions))
    is_scrap = np.bincount(i[is_long[j]], minlength=len(regions)) > 1
    is_scrap[i[bx.heights(boxes[i]) > 2 * bx.heights(boxes[j])]] = False  # a drop cap
    unsure = np.flatnonzero(
        [each.confidence < th.SURE_LINE and each.length > 1 for each in hypotheses]
    )
    is_doubtful = np.where(is_long, is_poor, is_scrap)
    is_doubtful[unsure] |= scan.darkest(boxes[unsure]) > th.MIN_PALE_TONE
    return is_doubtful


def _is_poor(hypothesis: LineHypothesis) -> bool:
    """Whether a line read poorly, and the second pass did not settle its words."""
    if hypothesis.confidence >= th.SECOND_LOOK_CONFIDENCE:
        return False
    words = np.mean([word.confidence for word in hypothesis.words])
    return hypothesis.recogniser is None or bool(words < th.POOR_LINE)


def _detect_around(
    finder: LineFinder, seeds: np.ndarray, doubtful: np.ndarray, lines: np.ndarray
) -> list[LineRegion]:
    """The detector's lines through these uncovered letters and doubtful lines."""
    letter = finder.scan.letter
    sizes = np.minimum(bx.heights(seeds), th.MAX_SEARCHED_LETTER * letter)
    sizes = np.append(sizes, np.full(len(doubtful), letter))
    seeds = np.vstack([seeds, doubtful])
    middles = bx.grown(seeds, 0, -0.3 * bx.heights(seeds))
    # A line that a letter belongs to is searched whole, so that it can be replaced whole.
    beside = lines[np.unique(bx.meeting(bx.grown(middles, 2 * letter, 0), lines)[1])]
    margins = np.append(np.maximum(sizes, letter), np.full(len(beside), letter))
    # Only the darkest parts of pale print count as ink, so it reaches further than they show.
    tones = finder.scan.darkest(seeds)
    is_pale = (tones > th.MIN_PALE_TONE) & (np.arange(len(seeds)) >= len(seeds) - len(doubtful))
    margins[np.flatnonzero(is_pale)] *= th.PALE_REACH
    areas = bx.merged(bx.grown(np.vstack([seeds, beside]), 2 * margins, margins))
    regions, budget = [], float(th.SECOND_LOOK_PIXELS)
    area, seed = bx.meeting(areas, middles)
    for own in sorted(filter(len, bx.members(area)), key=len, reverse=True):
        box, size = Box(*areas[area[own[0]]]), float(np.median(sizes[seed[own]]))
        scale = th.SECOND_LOOK_LETTER / max(size, th.MIN_SEARCHED_LETTER * letter)
        if budget > 0:
            scale = min(scale, np.sqrt(th.SECOND_LOOK_PIXELS / box.area))
            budget -= box.area * scale**2
            tone = int(np.median(tones[seed[own]]))
            regions += _darkened(finder, tone).detect(box, scale / finder.scan.factor)
    through = bx.meeting(cores(regions), middles)[0]
    return [regions[index] for index in np.unique(through)]


def _darkened(finder: LineFinder, tone: int) -> LineFinder:
    """The finder with pale print turned black, which the detector would overlook beside dark."""
    if tone < th.MIN_PALE_TONE:
        return finder
    finder = copy(finder)
    finder.scan = scan = copy(finder.scan)
    ramp = np.interp(np.arange(256), [min(tone, th.MAX_TEXT_TONE), 255], [0, 255])
    scan.underlined = cv2.LUT(scan.underlined, ramp.astype(np.uint8))
    return finder


def _unread(
    letters: np.ndarray, detected: list[LineRegion], hypotheses: list[LineHypothesis], letter: float
) -> list[Box]:
    """The stretches of detected lines that hold a word's worth of uncovered letters."""
    line, part = bx.meeting(cores(detected), letters)
    read = np.array([each.span for each in hypotheses]).reshape(-1, 4)
    places: list[Box] = []
    # Light letters on a colour leave no components, but a long line is seldom detected by mistake.
    long = [r.box for r in detected if r.length > th.MIN_INKLESS_LINE and not r.turn]
    places += [
        b
        for b in long
        if bx.shared_areas(read, np.array([b])).sum() < th.MAX_UNREAD_OVERLAP * b.area
    ]
    for region, own in zip(detected, bx.members(line), strict=False):
        if not len(inside := letters[part[own]]):
            continue
        ink = Box(*inside[:, :2].min(axis=0), *inside[:, 2:].max(axis=0))
        box = Box(*np.maximum(ink, region.box)[:2], *np.minimum(ink, region.box)[2:])
        width = min(max(box.width, box.height), bx.widths(inside).sum())
        is_word = width >= th.MIN_UNREAD * max(letter, np.median(bx.heights(inside)))
        overlap = bx.shared_areas(read, np.array([box])).sum()
        if is_word and overlap < th.MAX_UNREAD_OVERLAP * box.area:
            places.append(box)
    return [Box(*box) for box in bx.merged(np.reshape(places, (-1, 4))).tolist()]
