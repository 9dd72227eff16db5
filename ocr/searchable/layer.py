"""Write a page's OCR words as a content stream of invisible text.

Coordinates are those of the page model (the upright, deskewed page), but with y running up. The
caller's matrix transforms them to the page's user space.
"""

import cmath
import math
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from ocr.direction import RIGHT_TO_LEFT, reverse_word, runs_right_to_left
from ocr.page import Line, Page, Sheet, Word
from ocr.searchable.font import ASCENT, DESCENT, STEPS_PER_EM, InvisibleFont

FONT = "/Invisible"
# PDFium joins lines whose boxes overlap, but only left of x = 1000. So the layer is drawn this
# far to the right, and the caller moves it back.
OFFSET = 1100
# Poppler sees no space in a gap under 0.15 em.
SPACE_STEPS = 2
# No character is narrower than one width step, which limits the font size for a given pitch.
MAX_SIZE_PER_PITCH = 4
# Poppler ends a line that rises or falls half an em from where it began.
MAX_DRIFT = 0.45
# How far, in ems, a line's ends may be moved off the print to keep within that.
MAX_SHIFT = 0.2
# PDFium drops a string that repeats one of the last five in the same size, if their upright boxes
# overlap, as those of skewed lines do. So each repeat is larger by a step that nobody can see.
REPEAT_STEP, REPEATS = 0.001, 6


class WordSpan(NamedTuple):
    """A word's extent along its writing direction, and its position perpendicular to that."""

    start: float
    end: float
    middle: float
    height: float
    text: str
    turn: int


def draw(page: Page, font: InvisibleFont) -> bytes:
    operators, after_lone = [f"1 0 0 1 {OFFSET} 0 cm BT 3 Tr"], False
    seen: Counter[str] = Counter()
    for line in page.lines + page.watermarks:
        extra_size = REPEAT_STEP * (seen[line.text] % REPEATS)
        seen[line.text] += 1
        runs, sheet = list(_runs(line, page)), page.sheet_at(line.box)
        for run in runs:
            # PDFium takes a string's direction from its ends, so it joins two lone characters.
            lone = len(run) == 1 and len(run[0].text) == 1
            spaced = (lone and after_lone) or run != runs[-1]
            operators.append(_show(run, page, sheet, font, spaced, extra_size))
            after_lone = lone
        if runs:
            operators.append(_line_feed(line, page, font))
    return "\n".join([*operators, "ET"]).encode()


def _line_feed(line: Line, page: Page, font: InvisibleFont) -> str:
    """End a line with a zero-width newline for pdfminer, which finds no lines inside a form."""
    box, code = line.words[-1].box, font.codes("\n", 0)
    return f"1 0 0 1 {box.right:.0f} {page.height - box.bottom:.0f} Tm<{code}>Tj"


def _runs(line: Line, page: Page) -> Iterator[list[WordSpan]]:
    """The line's scanned words in groups that can share a baseline; nearly always one group."""
    run: list[WordSpan] = []
    for span in (_span(word, page) for word in line.words if word.scanned and word.text):
        if run and not _in_line(run[0], span):
            yield run
            run = []
        run.append(span)
    if run:
        yield run


def _in_line(first: WordSpan, span: WordSpan) -> bool:
    reach = max(first.height, span.height) / 2
    return span.turn == first.turn and abs(span.middle - first.middle) <= reach


def _span(word: Word, page: Page) -> WordSpan:
    left, top, right, bottom = word.box
    bottom, top = page.height - bottom, page.height - top
    for _ in range(word.turn // 90):
        left, right, bottom, top = -top, -bottom, left, right
    return WordSpan(left, right, (top + bottom) / 2, top - bottom, word.text, word.turn)


def _show(
    run: list[WordSpan],
    page: Page,
    sheet: Sheet,
    font: InvisibleFont,
    spaced: bool,
    extra_size: float,
) -> str:
    run = _in_visual_order(run)
    start, end = run[0].start, max(span.end for span in run)
    pitch = sum(span.end - span.start for span in run) / sum(len(span.text) for span in run)
    size = max(min(median(span.height for span in run), MAX_SIZE_PER_PITCH * pitch), 0.5)
    size = round(size, 1) + extra_size
    drift = (end - start) * math.sin(math.radians(sheet.skew)) / size
    excess = math.copysign(max(abs(drift) - MAX_DRIFT, 0), drift)
    too_steep = abs(excess) > 2 * MAX_SHIFT
    lift = 0 if too_steep else excess * size

    baseline = median(span.middle for span in run) - size * (ASCENT - DESCENT) / 2 - lift / 2
    along, origin = complex(1, lift / (end - start or 1)), complex(start, baseline)
    turn = (-1j) ** (run[0].turn // 90)
    along, origin = along * turn, origin * turn
    if page.sheets:  # the caller's matrix slopes only a whole page
        x, y = sheet.sloped((origin.real, page.height - origin.imag))
        along, origin = (
            along * cmath.rect(1, -math.radians(sheet.skew)),
            complex(x, page.height - y),
        )
    cos, sin = round(along.real, 4), round(along.imag, 4)
    matrix = f"{cos:g} {sin:g} {-sin:g} {cos:g} {origin.real:.1f} {origin.imag:.1f}"
    ending = font.codes(" ", SPACE_STEPS) if spaced else ""
    shown = f"{FONT} {size:g} Tf {matrix} Tm<{_codes(run, size / STEPS_PER_EM, font)}{ending}>Tj"
    return _with_actual_text(shown, " ".join(span.text for span in run)) if too_steep else shown


def _with_actual_text(shown: str, text: str) -> str:
    """Add ActualText to a steep line, which Poppler would otherwise mix with its neighbours.

    ActualText would make PDFium lose the word positions. PDFium uses the innermost ActualText under
    any tag and ignores an empty one, while Poppler uses only a Span's, so there are two.
    """
    actual = f"feff{text.encode('utf-16-be').hex()}"
    return f"/Span<</ActualText<{actual}>>>BDC/NonStruct<</ActualText()>>BDC {shown} EMC EMC"


def _codes(run: list[WordSpan], step: float, font: InvisibleFont) -> str:
    """The codes of the run's characters and spaces, with widths that fit the printed words."""
    edges = [
        (round((span.start - run[0].start) / step), round((span.end - run[0].start) / step))
        for span in run
    ]
    limits = [start - SPACE_STEPS for start, _ in edges[1:]] + [edges[-1][1]]
    codes, position = [], 0
    for span, (start, end), limit in zip(run, edges, limits, strict=True):
        if position:
            gap = max(start - position, SPACE_STEPS)
            codes.append(font.codes(" ", gap))
            position += gap
        steps = max(min(end, limit) - position, len(span.text))
        width, wider = divmod(steps, len(span.text))
        codes += font.codes(span.text[:wider], width + 1), font.codes(span.text[wider:], width)
        position += steps
    return "".join(codes)


def _in_visual_order(run: list[WordSpan]) -> list[WordSpan]:
    """Put a run into visual order, as PDF stores text. Viewers restore the logical order."""
    line = "".join([span.text for span in run])
    if not RIGHT_TO_LEFT.search(line):
        return sorted(run)
    line_is_turned = runs_right_to_left(line)

    def printed(text: str) -> str:
        is_turned = RIGHT_TO_LEFT.search(text) or (
            line_is_turned and not any(map(str.isalpha, text))
        )
        return reverse_word(text) if is_turned else text

    return sorted(span._replace(text=printed(span.text)) for span in run)
