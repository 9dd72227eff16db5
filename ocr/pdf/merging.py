"""Put together what a page says as text and what was read from its pixels."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

from ocr.order import arrange
from ocr.page import Box, Line, Page, Word
from ocr.pdf.geometry import Matrix, common, turning
from ocr.pdf.words import FRAGMENT_GAP

SAME_PLACE = 3.0  # points
BAND = 20.0  # points; words are looked up by the bands of the page that they cross


def add_picture(page: Page, picture: Page, region: Box) -> None:
    """Add what was read in one region to a digital page whose lines are still fragments."""
    shift = Matrix(e=region.left, f=region.top)
    _move(picture, lambda box: shift.box(*box))
    page.lines += _fragments(_without_doubles(picture.lines, page.words))
    # The pixels also show the rules and marks that the page draws over the region.
    drawn = [box.grown(SAME_PLACE) for box in (*page.rules, *(mark.box for mark in page.marks))]
    drawn = [box for box in drawn if common(box, region)]

    def is_new(box: Box) -> bool:
        return not any(other.contains(box[:2]) and other.contains(box[2:]) for other in drawn)

    page.rules += filter(is_new, picture.rules)
    page.marks += [mark for mark in picture.marks if is_new(mark.box)]
    page.warnings += picture.warnings
    page.languages += [code for code in picture.languages if code not in page.languages]


def add_stamps(scan: Page, digital: Page) -> None:
    """Add a page's own text and fields to its scan, which may have been turned and straightened."""
    turn = turning(digital.width, digital.height, scan.turn)
    _move(digital, lambda box: _straightened(turn.box(*box), scan))
    for word in digital.words:
        word.turn = (word.turn + scan.turn) % 360
    scan.widgets = digital.widgets
    scan.lines = _without_doubles(scan.lines, digital.words)
    if not digital.lines:
        return
    body = Box.around(line.box for line in scan.lines) if scan.lines else None
    if body is None or any(body.contains(line.box.centre) for line in digital.lines):
        scan.lines = arrange(_fragments(scan.lines) + digital.lines, scan.rules, scan.figures)
    else:
        above = [line for line in digital.lines if line.box.centre[1] < body.top]
        others = [line for line in digital.lines if line.box.centre[1] >= body.top]
        scan.lines = arrange(above) + scan.lines + arrange(others)


def add_typed(page: Page, typed: list[Line]) -> None:
    """Add the values of fields, but for those that the page itself prints in the same place."""
    if not typed:
        return
    printed = _by_band(page.words)
    for line in typed:
        near = line.box.grown(line.words[0].size)
        bands = (printed[band] for band in _bands(near))
        there = {w.text for band in bands for w in band if near.contains(w.box.centre)}
        if not there.issuperset(word.text for word in line.words):
            page.lines.append(line)


def _move(page: Page, moved: Callable[[Box], Box]) -> None:
    for word in page.words:
        word.box = moved(word.box)
    for mark in page.marks:
        mark.box = moved(mark.box)
    for widget in page.widgets:
        widget.box = moved(widget.box)
    page.rules = [moved(rule) for rule in page.rules]


def _straightened(box: Box, scan: Page) -> Box:
    """The box of the same size whose centre `Page.corners` takes to this one's."""
    cos, sin = math.cos(math.radians(scan.skew)), math.sin(math.radians(scan.skew))
    x, y = box.centre[0] - scan.width / 2, box.centre[1] - scan.height / 2
    return Matrix(e=x * cos + y * sin - x, f=y * cos - x * sin - y).box(*box)


def _bands(box: Box) -> range:
    return range(int(box.top // BAND), int(box.bottom // BAND) + 1)


def _by_band(words: Iterable[Word]) -> dict[int, list[Word]]:
    bands = defaultdict(list)
    for word in words:
        for band in _bands(word.box):
            bands[band].append(word)
    return bands


def _without_doubles(lines: list[Line], known: list[Word]) -> list[Line]:
    """Leave out words that were read from under the same words set as text."""
    bands = _by_band(known)

    def is_double(word: Word) -> bool:
        centre = word.box.centre
        return any(
            other.box.contains(centre)
            and other.box.area < 4 * word.box.area
            and 2 * len(set(word.text) & set(other.text)) >= len(set(word.text))
            for other in bands[int(centre[1] // BAND)]
        )

    kept = ([word for word in line.words if not is_double(word)] for line in lines)
    return [Line(words) for words in kept if words]


def _fragments(lines: list[Line]) -> list[Line]:
    """Lines cut at their wide gaps again, to be ordered anew."""
    fragments = []
    for line in lines:
        fragments.append(Line(line.words[:1]))
        for previous, word in zip(line.words, line.words[1:], strict=False):
            gap = -min(word.box.x_overlap(previous.box), word.box.y_overlap(previous.box))
            if gap > FRAGMENT_GAP * word.size:
                fragments.append(Line([]))
            fragments[-1].words.append(word)
    return fragments
