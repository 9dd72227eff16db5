"""Read the lettering of a logo, chart or photograph.

Such a picture has no paper and no usual letter size for the preparation of a scan to rely on, so
PP-OCR's detector and recogniser get its pixels as they are.
"""

import math
from itertools import groupby

import cv2
import numpy as np
from PIL.Image import Image

from ocr.page import Box, Line, Word
from ocr.scan import boxes as bx
from ocr.scan.detector import detect_lines
from ocr.scan.recognisers import convnet
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.regions import LineRegion, outlines

DETECTOR_SCALE = 1.6  # pixels per point
MIN_DETECTOR_SIDE, MAX_DETECTOR_SIDE = 256, 800  # pixels along the picture's longer side
MAX_LOGO_LINES = 5  # a picture with more is a chart, and is not searched again
MAX_OVERLAP = 0.5  # the share of a line's box in those that were found before
SURE = 0.7  # the mean confidence with which a vertical line is not tried the other way
EM = 0.75  # of the height of a detected line


def read_lettering(picture: Image, width: float) -> list[Line]:
    """The lines in a picture that is `width` points wide, from the top down."""
    grey = np.asarray(picture.convert("L"))
    points, longest = width / picture.width, max(picture.size)
    side = min(max(DETECTOR_SCALE * points * longest, MIN_DETECTOR_SIDE), MAX_DETECTOR_SIDE)
    regions = detect_lines(grey, Box(0, 0, *picture.size), side / longest)
    if 0 < len(regions) <= MAX_LOGO_LINES and side < MAX_DETECTOR_SIDE / 2:
        # A logo often has a line of tiny print too.
        closer = detect_lines(grey, Box(0, 0, *picture.size), 2 * side / longest)
        regions += [
            each for each in closer if bx.share_in(each.box, outlines(regions)) < MAX_OVERLAP
        ]
    regions.sort(key=lambda each: each.box.top)
    lines = (_read_either_way(grey, region, points) for region in regions)
    return [line for line in lines if line.words]


def _read_either_way(grey: np.ndarray, region: LineRegion, points: float) -> Line:
    """A vertical line may run up or down, as the labels of a chart's axis do."""
    line = _read(grey, region, points)
    if not region.turn or _merit(line) > SURE * max(len(line.text.replace(" ", "")), region.length):
        return line
    return max(line, _read(grey, region.flipped(), points), key=_merit)


def _merit(line: Line) -> float:
    return sum(word.confidence * len(word.text) for word in line.words)


def _read(grey: np.ndarray, region: LineRegion, points: float) -> Line:
    box, (x, y) = region.box, region.box.centre
    shear = np.array([[1, 0, box.left], [region.slope, 1, box.top - region.slope * (x - box.left)]])
    size = math.ceil(box.width), math.ceil(box.height)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    strip = cv2.warpAffine(grey, shear, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    strip = np.ascontiguousarray(np.rot90(strip, region.turn // 90))
    if np.median(strip[[0, -1]]) < strip.mean():
        strip = 255 - strip
    posteriors = load_ppocr().read(cv2.normalize(strip, strip, 0, 255, cv2.NORM_MINMAX))
    step, em = strip.shape[1] / len(posteriors.probabilities), EM * strip.shape[0]
    words = []
    for is_space, group in groupby(posteriors.glyphs, key=lambda glyph: glyph.text == " "):
        if is_space:
            continue
        glyphs = list(group)
        start = max(glyphs[0].first * step - em / 8, 0)
        end = min((glyphs[-1].last + 1) * step + em / 8, strip.shape[1])
        if region.turn == 90:
            place = Box(x - em / 2, box.top + start, x + em / 2, box.top + end)
        elif region.turn:
            place = Box(x - em / 2, box.bottom - end, x + em / 2, box.bottom - start)
        else:
            middle = y + region.slope * (box.left + (start + end) / 2 - x)
            place = Box(box.left + start, middle - em / 2, box.left + end, middle + em / 2)
        text = "".join(glyph.text for glyph in glyphs)
        chance = math.prod(glyph.probability for glyph in glyphs)
        place, font_size = place.scaled(points), round(em * points, 1)
        words.append(Word(text, place, font_size, chance, scanned=True, turn=region.turn))
    return Line(words)


def read_word(picture: Image) -> tuple[str, float]:
    """The text of a clean picture of one word, and the lower of two recognisers' probabilities."""
    outputs = [read(np.asarray(picture)) for read in (load_ppocr().read, convnet.read)]
    texts = (text for each in outputs for text in each.alternatives())
    known = [text for text in texts if convnet.UNKNOWN not in text] or [""]
    text = max(known, key=lambda text: sum(each.log_likelihood(text) for each in outputs))
    return text, math.exp(min(each.log_likelihood(text) for each in outputs))
