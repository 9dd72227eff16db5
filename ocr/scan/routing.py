"""Choose, for a page, the cheapest way of reading that can be trusted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan.attempts import Attempt, Polyglot, Readers
from ocr.scan.detector import detect_lines
from ocr.scan.lines import find_lines
from ocr.scan.proofing import is_doubtful
from ocr.scan.readers.fast import FastReader
from ocr.scan.settling import CONFIRMED, POOR_LINE, settled
from ocr.scan.sheet import Sheet
from ocr.scan.strips import Cutting, Strip

# The share of a page's print that may be doubtful before the careful reader takes all of it.
MOST_DOUBT, MOST_DOUBT_IF_SMALL = 0.2, 0.08
SMALL_LETTER, LEAST_FAST_LETTER = 12, 9  # pixels; under the second, the fast reader is not tried
DETECTED_LETTER = 7.5  # pixels that a letter is given for the detector
DETECTED_PAGE = 600_000, 4_000_000  # the least and most pixels of a page that it is given
DETECTED_PICTURE = 250_000


@dataclass
class Lines:
    """A sheet's strips by either way of finding them, each found only when asked for."""

    sheet: Sheet

    def __post_init__(self) -> None:
        self.printed = find_lines(self.sheet)
        self.letter = self.sheet.letter * self.sheet.factor  # in the scan's own pixels

    @cached_property
    def detected(self) -> list[Strip]:
        least, most = (np.sqrt(pixels / self.sheet.image.size) for pixels in DETECTED_PAGE)
        wanted = DETECTED_LETTER / self.letter
        scale = min(max(wanted, min(least, 1.5 * wanted)), most)
        return self._detect(Box(0, 0, *self.sheet.small.shape[::-1]), scale)

    def in_pictures(self) -> list[Strip]:
        """Captions, labels and headlines that stand on pictures."""
        strips = []
        for box in self.sheet.pictures.tolist():
            area = Box(*box).grown(self.sheet.letter)
            most = np.sqrt(DETECTED_PICTURE / area.area) / self.sheet.factor
            strips += self._detect(area, min(DETECTED_LETTER / self.letter, most))
        return [replace(strip, suspect=True) for strip in strips]

    def _detect(self, area: Box, scale: float) -> list[Strip]:
        factor = self.sheet.factor
        return [
            replace(strip, box=strip.box.scaled(1 / factor))
            for strip in detect_lines(self.sheet.underlined, area.scaled(factor), scale)
        ]


def read_lines(lines: Lines, readers: Readers, first: FastReader | None) -> list[Attempt]:
    """Every strip that holds words, read and proofread. `first` suits the page's script."""
    sheet = lines.sheet
    if first and first.script != "Latin":
        strips = lines.detected if first.script == "Arabic" else lines.printed
        return settled(sheet, _attempts(sheet, strips, readers, first), readers)
    # Small print is worth the fast reader's time only if that did well on the samples.
    if readers.fast and lines.letter >= (LEAST_FAST_LETTER if first else SMALL_LETTER):
        attempts = _attempts(sheet, lines.printed, readers, first or readers.fast[0])
        if _doubt(attempts) <= (
            MOST_DOUBT if lines.letter >= SMALL_LETTER else MOST_DOUBT_IF_SMALL
        ):
            attempts = settled(sheet, attempts, readers)
            extra = _apart_from(attempts, lines.in_pictures())
            labels = settled(sheet, _attempts(sheet, extra, readers, None), readers)
            return attempts + [label for label in labels if label.length > 1]
    attempts = settled(sheet, _attempts(sheet, lines.detected, readers, None), readers)
    return attempts + _missed_digits(lines, attempts, readers)


def _missed_digits(lines: Lines, attempts: list[Attempt], readers: Readers) -> list[Attempt]:
    """The detector passes over many a digit that stands alone in a table's row."""
    sheet = lines.sheet
    rows = [attempt.cutting.strip.box for attempt in attempts if not attempt.cutting.strip.turn]
    strips = [
        strip
        for strip in _apart_from(attempts, lines.printed)
        if 0.25 < strip.length < 1
        and 0.8 * sheet.letter < strip.box.height < 1.7 * sheet.letter
        and any(row.y_overlap(strip.box) > 0.8 * strip.box.height for row in rows)
    ]
    return [
        attempt
        for attempt in settled(sheet, _attempts(sheet, strips, readers, None), readers)
        if all(draft.text.isdigit() and draft.confidence >= CONFIRMED for draft in attempt.drafts)
    ]


def _attempts(
    sheet: Sheet, strips: list[Strip], readers: Readers, first: FastReader | None
) -> list[Attempt]:
    strips = sorted(strips, key=lambda strip: strip.box.top)
    return Polyglot(readers, first).read([Cutting(sheet, strip) for strip in strips])


def _doubt(attempts: list[Attempt]) -> float:
    doubtful = total = 0.0
    for attempt in attempts:
        total += attempt.cutting.width
        if attempt.reader is None or attempt.sureness < POOR_LINE:
            doubtful += attempt.cutting.width
        else:
            doubtful += sum(
                d.right - d.left for d in attempt.drafts if is_doubtful(d, attempt.reader.lexicon)
            )
    return doubtful / total if total else 1.0


def _apart_from(attempts: list[Attempt], strips: list[Strip]) -> list[Strip]:
    """The strips that cover nothing that has been read."""
    read = np.array([attempt.cutting.strip.box for attempt in attempts]).reshape(-1, 4)
    cores = [strip.box.grown(-0.3 * min(strip.box.height, strip.box.width)) for strip in strips]
    taken = set(bx.meeting(np.array(cores).reshape(-1, 4), read)[0].tolist())
    return [strip for index, strip in enumerate(strips) if index not in taken]
