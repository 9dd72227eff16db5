"""Merge a page's digital text with the words that OCR read on it."""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from ocr.order import arrange, lay_out
from ocr.page import Box, Line, Notice, Page, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import CentreIndex, Matrix, intersection, turning
from ocr.pdf.pictures import Lettering


def add_picture(page: Page, picture: Page, region: Box) -> None:
    """Add the OCR of one region to a digital page whose lines are still fragments."""
    shift = Matrix(e=region.left, f=region.top)
    _move(picture, lambda box: shift.box(*box))
    page.lines += _fragments(_without_duplicates(picture.lines, page.words))
    # OCR also finds the rules and marks that the page draws over the region.
    drawn = [box.grown(th.SAME_PLACE) for box in (*page.rules, *(mark.box for mark in page.marks))]
    drawn = [box for box in drawn if intersection(box, region)]

    def is_new(box: Box) -> bool:
        return not any(other.encloses(box) for other in drawn)

    page.rules += filter(is_new, picture.rules)
    page.marks += [mark for mark in picture.marks if is_new(mark.box)]
    page.watermarks += picture.watermarks
    page.warnings += picture.warnings
    page.languages += [code for code in picture.languages if code not in page.languages]


def add_lettering(page: Page, lettering: Lettering) -> None:
    """Add the lettering of a picture. What lies across the page's own text is a watermark."""
    known = CentreIndex(page.words)
    lines = _fragments(_without_duplicates(lettering.lines, page.words))
    crossings = [sum(1 for _ in known.within(line.box)) > 1 for line in lines]
    is_background = sum(crossings) >= max(th.MIN_BACKGROUND_LINES, len(lines) / 4)
    for line, is_across in zip(lines, crossings, strict=True):
        (page.watermarks if is_across or is_background else page.lines).append(line)
    if lettering.unread:
        page.warnings.append(Notice.unread_text(page.number, lettering.unread))


def add_digital_text(scan: Page, digital: Page, strikes: list[Box]) -> None:
    """Add a page's digital text and fields to its OCR, which may be rotated and deskewed."""
    turn = turning(digital.width, digital.height, scan.turn)
    _move(digital, lambda box: _deskewed(turn.box(*box), scan))
    for word in digital.all_words:
        word.turn = (word.turn + scan.turn) % 360
    for strike in (_deskewed(turn.box(*box), scan) for box in strikes):
        for word in scan.words:
            core = word.box.grown(-th.DESCENT * word.size)
            word.struck |= min(strike.x_overlap(core), strike.y_overlap(core)) >= 0
    scan.widgets = digital.widgets
    scan.watermarks += digital.watermarks
    scan.warnings += digital.warnings
    scan.lines = _without_duplicates(scan.lines, digital.words)
    if not digital.lines:
        return
    body = Box.around(line.box for line in scan.lines) if scan.lines else None
    if body is None or (
        not scan.sheets and any(body.contains(line.box.centre) for line in digital.lines)
    ):
        scan.lines = _fragments(scan.lines) + digital.lines
        lay_out(scan, scan.rules, scan.figures)
    else:
        above = [line for line in digital.lines if line.box.centre[1] < body.top]
        others = [line for line in digital.lines if line.box.centre[1] >= body.top]
        scan.lines = arrange(above) + scan.lines + arrange(others)


def add_typed(page: Page, typed: list[Line]) -> None:
    """Add the values of form fields, except those that the page also prints in the same place."""
    if not typed:
        return
    printed = CentreIndex(page.words)
    for line in typed:
        there = {word.text for word in printed.within(line.box.grown(line.words[0].size))}
        if not there.issuperset(word.text for word in line.words):
            page.lines.append(line)


def _move(page: Page, moved: Callable[[Box], Box]) -> None:
    for word in page.all_words:
        word.box = moved(word.box)
    page.warnings = [replace(each, boxes=tuple(map(moved, each.boxes))) for each in page.warnings]
    for mark in page.marks:
        mark.box = moved(mark.box)
    for widget in page.widgets:
        widget.box = moved(widget.box)
    page.rules = [moved(rule) for rule in page.rules]


def _deskewed(box: Box, scan: Page) -> Box:
    """Move a box so that its centre is in deskewed coordinates, the inverse of `Page.corners`."""
    sheet, (x, y) = scan.sheet_at(box), box.centre
    level_x, level_y = replace(sheet, skew=-sheet.skew).sloped((x, y))
    return Matrix(e=level_x - x, f=level_y - y).box(*box)


def _without_duplicates(lines: list[Line], known: list[Word]) -> list[Line]:
    """Drop the OCR words that repeat a digital word in the same place."""
    bands = defaultdict(list)
    for word in known:
        for band in range(int(word.box.top // th.BAND), int(word.box.bottom // th.BAND) + 1):
            bands[band].append(word)

    def is_duplicate(word: Word) -> bool:
        centre = word.box.centre
        return any(
            other.box.contains(centre)
            and other.box.area < th.MAX_DUPLICATE_AREA * word.box.area
            and 2 * len(set(word.text) & set(other.text)) >= len(set(word.text))
            for other in bands[int(centre[1] // th.BAND)]
        )

    kept = ([word for word in line.words if not is_duplicate(word)] for line in lines)
    return [Line(words) for words in kept if words]


def _fragments(lines: list[Line]) -> list[Line]:
    return [fragment for line in lines for fragment in line.split_at_gaps()]
