"""Choose, for a page, a line and a word, the cheapest way of reading that can be trusted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ocr.page import Box
from ocr.scan import boxes as bx
from ocr.scan.attempts import CAREFUL_MARGIN, FAST_MARGIN, Attempt, Polyglot, Readers
from ocr.scan.detector import detect_lines
from ocr.scan.drafts import Draft
from ocr.scan.lines import find_lines
from ocr.scan.proofing import SecondReader, is_doubtful, proofread, with_western_words
from ocr.scan.readers.careful import careful_reader
from ocr.scan.readers.fast import FastReader
from ocr.scan.sheet import Sheet
from ocr.scan.strips import Cutting, Strip

LEAST_FAST_LETTER = 9  # pixels; smaller print is beyond the fast reader
MOST_DOUBT = 0.2  # the share of a page's print that may be doubtful before it all counts as poor
POOR_LINE = 0.8  # the fast reader's sureness under which the careful one reads a line afresh
FAST_WEIGHT, FAST_WEIGHT_ON_POOR_PRINT = 1.0, 0.3
SMALL_LETTER, MOST_DOUBT_IF_SMALL = 12, 0.08
DETECTED_LETTER = 8.5  # pixels that a letter is given for the detector
DETECTED_PAGE = 650_000, 4_000_000  # the least and most pixels of a page that it is given
DETECTED_PICTURE = 250_000
LEAST_CONFIDENCE = 0.4
SIGNS = set("%$€£¥&#+=<>§*×/☐☑☒✓✔")


@dataclass
class Lines:
    """A sheet's strips by either way of finding them, each found only when asked for."""

    sheet: Sheet

    def __post_init__(self) -> None:
        self.printed = find_lines(self.sheet)

    @cached_property
    def detected(self) -> list[Strip]:
        least, most = (np.sqrt(pixels / self.sheet.image.size) for pixels in DETECTED_PAGE)
        wanted = DETECTED_LETTER / (self.sheet.letter * self.sheet.factor)
        return self._detect(
            Box(0, 0, *self.sheet.small.shape[::-1]), min(max(wanted, min(least, 2 * wanted)), most)
        )

    def in_pictures(self) -> list[Strip]:
        """Captions, labels and headlines that stand on pictures."""
        strips = []
        for box in self.sheet.pictures.tolist():
            area = Box(*box).grown(self.sheet.letter)
            most = np.sqrt(DETECTED_PICTURE / area.area) / self.sheet.factor
            wanted = DETECTED_LETTER / (self.sheet.letter * self.sheet.factor)
            strips += self._detect(area, min(wanted, most))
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
        return _settled(sheet, _attempts(sheet, strips, readers, first), readers)
    if sheet.letter * sheet.factor >= LEAST_FAST_LETTER and readers.fast:
        attempts = _attempts(sheet, lines.printed, readers, first or readers.fast[0])
        if _doubt(attempts) <= (
            MOST_DOUBT_IF_SMALL if sheet.letter * sheet.factor < SMALL_LETTER else MOST_DOUBT
        ):
            attempts = _settled(sheet, attempts, readers)
            extra = _apart_from(attempts, lines.in_pictures())
            labels = _settled(sheet, _attempts(sheet, extra, readers, None), readers)
            return attempts + [label for label in labels if label.length > 1]
    return _settled(sheet, _attempts(sheet, lines.detected, readers, None), readers)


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


def _settled(sheet: Sheet, attempts: list[Attempt], readers: Readers) -> list[Attempt]:
    attempts = [_right_way_up(sheet, attempt, readers) for attempt in attempts]
    latin = readers.latin_for(attempts)
    settled = (_proofread(attempt, readers, latin) for attempt in attempts)
    settled = (replace(a, drafts=[d for d in a.drafts if not _is_smudge(d)]) for a in settled)
    credible = [attempt for attempt in settled if _is_credible(attempt)]
    has_words = any(c.isalnum() for attempt in credible for d in attempt.drafts for c in d.text)
    return credible if has_words else []


def _right_way_up(sheet: Sheet, attempt: Attempt, readers: Readers) -> Attempt:
    """Sideways words may run up or down, and a tall, narrow strip may be one upright figure."""
    strip = attempt.cutting.strip
    if not strip.turn or (attempt.sureness > 0.97 and attempt.length > 3):
        return attempt
    ways = [strip.flipped()] + [replace(strip, turn=0)] * (strip.length < 4)
    others = [readers.attempt(Cutting(sheet, way), attempt.reader) for way in ways]
    return max([*others[::-1], attempt], key=lambda other: other.sureness)


def _proofread(attempt: Attempt, readers: Readers, latin: FastReader | None) -> Attempt:
    """`latin` gives the second opinion on what the careful reader read first."""
    drafts, cutting, reader = attempt.drafts, attempt.cutting, attempt.reader
    if reader is None:
        if latin is None or attempt.is_east_asian:
            return attempt
        second = SecondReader(latin.read, FAST_MARGIN, False, FAST_WEIGHT_ON_POOR_PRINT)
        return replace(attempt, drafts=proofread(drafts, cutting, latin.lexicon, second))
    second = SecondReader(
        lambda line: careful_reader().read(line), CAREFUL_MARGIN, True, FAST_WEIGHT
    )
    if reader.script != "Latin":
        return replace(attempt, drafts=with_western_words(drafts, cutting, reader.lexicon, second))
    if attempt.sureness < POOR_LINE or (attempt.length <= 2 and attempt.sureness < 0.97):
        return _proofread(readers.attempt(cutting, None), readers, reader)
    return replace(attempt, drafts=proofread(drafts, cutting, reader.lexicon, second))


def _is_smudge(draft: Draft) -> bool:
    return draft.confidence < LEAST_CONFIDENCE and len(draft.text) <= 2


def _is_credible(attempt: Attempt) -> bool:
    """Readers find something in any smudge, but they are not sure of it."""
    text = "".join(draft.text for draft in attempt.drafts)
    if not any(character.isalnum() or character in SIGNS for character in text):
        return False
    if attempt.cutting.strip.suspect or len(text) <= 2:
        return attempt.sureness >= 0.8
    return attempt.sureness >= 0.6
