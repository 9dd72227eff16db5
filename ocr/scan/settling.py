"""Turn first attempts into final ones: right way up, proofread, and rid of invented words."""

from dataclasses import replace

import numpy as np

from ocr.scan.attempts import CAREFUL_MARGIN, FAST_MARGIN, Attempt, Readers
from ocr.scan.drafts import Draft
from ocr.scan.proofing import SecondReader, proofread, with_western_words
from ocr.scan.readers.careful import careful_reader
from ocr.scan.readers.ctc import Reading
from ocr.scan.readers.fast import FastReader
from ocr.scan.sheet import Sheet
from ocr.scan.strips import Cutting

POOR_LINE = 0.8  # the fast reader's sureness under which the careful one reads a line afresh
LEAST_CONFIDENCE = 0.4  # for a word of one or two characters
CONFIRMED = 0.95
SIGNS = set("%$€£¥&#+=<>§*×/□☐☑☒✓✔")  # believed without a letter or digit beside them


def settled(sheet: Sheet, attempts: list[Attempt], readers: Readers) -> list[Attempt]:
    attempts = [_right_way_up(sheet, attempt, readers) for attempt in attempts]
    latin = readers.latin_for(attempts)
    attempts = [_proofread(attempt, readers, latin) for attempt in attempts]
    attempts = [replace(a, drafts=[d for d in a.drafts if not _is_smudge(d)]) for a in attempts]
    credible = [attempt for attempt in attempts if _is_credible(attempt)]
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
        second = SecondReader(latin.read, FAST_MARGIN, is_careful=False, fast_weight=0.3)
        return replace(attempt, drafts=proofread(drafts, cutting, latin.lexicon, second))
    second = SecondReader(_read_carefully, CAREFUL_MARGIN, is_careful=True, fast_weight=1.0)
    if reader.script != "Latin":
        return replace(attempt, drafts=with_western_words(drafts, cutting, reader.lexicon, second))
    if attempt.sureness < POOR_LINE or (attempt.length <= 2 and attempt.sureness < 0.97):
        return _proofread(readers.attempt(cutting, None), readers, reader)
    return replace(attempt, drafts=proofread(drafts, cutting, reader.lexicon, second))


def _read_carefully(line: np.ndarray) -> Reading:
    """A clean page may never need this reader, and then never loads it."""
    return careful_reader().read(line)


def _is_smudge(draft: Draft) -> bool:
    return draft.confidence < LEAST_CONFIDENCE and len(draft.text) <= 2


def _is_credible(attempt: Attempt) -> bool:
    """Readers find something in any smudge, but they are not sure of it."""
    text = "".join(draft.text for draft in attempt.drafts)
    if not any(character.isalnum() or character in SIGNS for character in text):
        return False
    if attempt.cutting.strip.suspect or len(text) <= 2:
        # One reader splits its belief between 0 and O, where two that agree leave no doubt.
        is_confirmed = text.isdigit() and min(d.confidence for d in attempt.drafts) >= CONFIRMED
        return attempt.sureness >= 0.8 or is_confirmed
    return attempt.sureness >= 0.6
