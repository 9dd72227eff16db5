"""A page's scanned words as PDF operators that draw nothing.

Coordinates are those of the page model with y running up: the straightened, upright page. The
caller's matrix takes them to the file's own space.
"""

import math
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from ocr.direction import RIGHT_TO_LEFT, runs_right_to_left, turned
from ocr.page import Line, Page, Word
from ocr.searchable.font import ASCENT, DESCENT, STEPS_PER_EM, InvisibleFont

FONT = "/Invisible"
# PDFium joins lines whose boxes overlap, but only left of x = 1000. So the layer is drawn this
# far to the right, and the caller moves it back.
OFFSET = 1100
# Poppler sees no space in a gap under 0.15 em.
SPACE_STEPS = 2
# No character is narrower than a step, so the type may be only so tall for its pitch.
MAX_SIZE_PER_PITCH = 4
# Poppler ends a line that rises or falls half an em from where it began.
MAX_DRIFT = 0.45
# How far, in ems, a line's ends may be moved off the print to keep within that.
MAX_SHIFT = 0.2


class Span(NamedTuple):
    """A word, measured along its direction of writing and at right angles, upwards, to it."""

    start: float
    end: float
    middle: float
    height: float
    text: str
    turn: int


def draw(page: Page, font: InvisibleFont) -> bytes:
    operators, after_lone = [f"1 0 0 1 {OFFSET} 0 cm BT 3 Tr"], False
    for line in page.lines:
        runs = list(_runs(line, page))
        for run in runs:
            # PDFium takes a string's direction from its ends, so it joins two lone characters.
            lone = len(run) == 1 and len(run[0].text) == 1
            operators.append(
                _show(run, page, font, spaced=(lone and after_lone) or run != runs[-1])
            )
            after_lone = lone
        if runs:
            operators.append(_line_feed(line, page, font))
    return "\n".join([*operators, "ET"]).encode()


def _line_feed(line: Line, page: Page, font: InvisibleFont) -> str:
    """pdfminer finds no lines in a form. Readers that do, pass over a character of no width."""
    box, code = line.words[-1].box, font.code("\n", 0)
    return f"1 0 0 1 {box.right:.0f} {page.height - box.bottom:.0f} Tm<{code}>Tj"


def _runs(line: Line, page: Page) -> Iterator[list[Span]]:
    """The line's scanned words in groups that can share a baseline; nearly always one group."""
    run: list[Span] = []
    for span in (_span(word, page) for word in line.words if word.scanned and word.text):
        if run and not _in_line(run[0], span):
            yield run
            run = []
        run.append(span)
    if run:
        yield run


def _in_line(first: Span, span: Span) -> bool:
    reach = max(first.height, span.height) / 2
    return span.turn == first.turn and abs(span.middle - first.middle) <= reach


def _span(word: Word, page: Page) -> Span:
    left, right = word.box.left, word.box.right
    bottom, top = page.height - word.box.bottom, page.height - word.box.top
    for _ in range(word.turn // 90):
        left, right, bottom, top = -top, -bottom, left, right
    return Span(left, right, (top + bottom) / 2, top - bottom, word.text, word.turn)


def _show(run: list[Span], page: Page, font: InvisibleFont, spaced: bool) -> str:
    run = _as_printed(run)
    start, end = run[0].start, max(span.end for span in run)
    pitch = sum(span.end - span.start for span in run) / sum(len(span.text) for span in run)
    size = max(min(median(span.height for span in run), MAX_SIZE_PER_PITCH * pitch), 0.5)
    size = round(size, 1)
    drift = (end - start) * math.sin(math.radians(page.skew)) / size
    excess = math.copysign(max(abs(drift) - MAX_DRIFT, 0), drift)
    too_steep = abs(excess) > 2 * MAX_SHIFT
    lift = 0 if too_steep else excess * size

    baseline = median(span.middle for span in run) - size * (ASCENT - DESCENT) / 2 - lift / 2
    along, origin = complex(1, lift / (end - start or 1)), complex(start, baseline)
    turn = (-1j) ** (run[0].turn // 90)
    along, origin = along * turn, origin * turn
    cos, sin = round(along.real, 4), round(along.imag, 4)
    matrix = f"{cos:g} {sin:g} {-sin:g} {cos:g} {origin.real:.1f} {origin.imag:.1f}"
    ending = font.code(" ", SPACE_STEPS) if spaced else ""
    shown = f"{FONT} {size:g} Tf {matrix} Tm<{_codes(run, size / STEPS_PER_EM, font)}{ending}>Tj"
    return _spelt_out(shown, " ".join(span.text for span in run)) if too_steep else shown


def _spelt_out(shown: str, text: str) -> str:
    """Give a steep line's text whole, as poppler would shuffle its pieces with its neighbours'.

    PDFium would then lose the words' places. It heeds the innermost replacement text under any
    tag and ignores an empty one, while poppler heeds only a Span's.
    """
    actual = f"feff{text.encode('utf-16-be').hex()}"
    return f"/Span<</ActualText<{actual}>>>BDC/NonStruct<</ActualText()>>BDC {shown} EMC EMC"


def _codes(run: list[Span], step: float, font: InvisibleFont) -> str:
    """The run's characters and spaces, each as wide as keeps its word on the printed one."""
    edges = [
        (round((span.start - run[0].start) / step), round((span.end - run[0].start) / step))
        for span in run
    ]
    limits = [start - SPACE_STEPS for start, _ in edges[1:]] + [edges[-1][1]]
    codes, position = [], 0
    for span, (start, end), limit in zip(run, edges, limits, strict=True):
        if position:
            gap = max(start - position, SPACE_STEPS)
            codes.append(font.code(" ", gap))
            position += gap
        steps = max(min(end, limit) - position, len(span.text))
        width, wider = divmod(steps, len(span.text))
        codes += [font.code(letter, width + (n < wider)) for n, letter in enumerate(span.text)]
        position += steps
    return "".join(codes)


def _as_printed(run: list[Span]) -> list[Span]:
    """PDF holds text as it is printed, left to right. Readers put it back in logical order."""
    line_is_turned = runs_right_to_left("".join(span.text for span in run))

    def printed(text: str) -> str:
        is_turned = RIGHT_TO_LEFT.search(text) or (
            line_is_turned and not any(map(str.isalpha, text))
        )
        return turned(text) if is_turned else text

    return sorted(span._replace(text=printed(span.text)) for span in run)
