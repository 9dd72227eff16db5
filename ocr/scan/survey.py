"""Read a few sample lines to learn which way up a page is, and which script it is in."""

from dataclasses import dataclass

from ocr.scan.attempts import Readers
from ocr.scan.readers.fast import FastReader
from ocr.scan.sheet import Sheet
from ocr.scan.strips import Cutting, Strip

SAMPLES, SAMPLE_LENGTH = 3, 14  # lines, and the heights of each
CONVINCING, ENOUGH_CHARACTERS = 0.94, 15
CLEARLY_BETTER = 0.04  # the margin by which a page must read better when turned


@dataclass
class Verdict:
    turn: int  # degrees clockwise by which the text is printed
    reader: FastReader | None  # None for the careful one
    sureness: float
    characters: int

    @property
    def is_convincing(self) -> bool:
        return self.sureness >= CONVINCING and self.characters >= ENOUGH_CHARACTERS


def survey(sheet: Sheet, strips: list[Strip], readers: Readers, may_turn: bool) -> Verdict:
    """Try the cheapest and likeliest first, and stop at the first that convinces."""
    level = [strip for strip in strips if not strip.turn]
    sideways = [strip for strip in strips if strip.turn]
    if may_turn and _amount(sideways) > 2 * _amount(level):
        level = sideways
    longest = sorted(level, key=lambda strip: -strip.length)[: 3 * SAMPLES]
    samples = [strip.shortened(SAMPLE_LENGTH) for strip in longest[:: len(longest) // SAMPLES or 1]]
    ways = [samples[:SAMPLES], [strip.flipped() for strip in samples[:SAMPLES]]][: 1 + may_turn]
    cuttings = [[Cutting(sheet, strip) for strip in way] for way in ways if way]

    verdicts = []
    for reader in dict.fromkeys([*readers.fast[:1], None, *readers.other_scripts]):
        for way in cuttings:
            verdicts.append(_trial(way, reader, readers))
            if verdicts[-1].is_convincing and (not verdicts[-1].turn or _leads(verdicts)):
                return verdicts[-1]
    nothing = Verdict(0, None, 0.0, 0)
    best = max(verdicts, key=_standing, default=nothing)
    if best.sureness < 0.8 or best.characters < 4:  # too little to turn a page or change script on
        return nothing
    return best


def _amount(strips: list[Strip]) -> float:
    return sum(strip.length for strip in strips if strip.length > 2.5)


def _trial(cuttings: list[Cutting], reader: FastReader | None, readers: Readers) -> Verdict:
    attempts = [readers.attempt(cutting, reader) for cutting in cuttings]
    characters = sum(attempt.length for attempt in attempts)
    # A reader that passes over what it cannot read may be very sure of the little that is left.
    expected = 0.6 * sum(cutting.strip.length for cutting in cuttings)
    total = sum(attempt.sureness * attempt.length for attempt in attempts)
    if reader in readers.other_scripts and reader is not readers.fast[0]:
        total *= 1 if any(attempt.is_fluent for attempt in attempts) else 0.85
    return Verdict(cuttings[0].strip.turn, reader, total / max(characters, expected), characters)


def _standing(verdict: Verdict) -> float:
    return verdict.sureness - CLEARLY_BETTER * bool(verdict.turn)


def _leads(verdicts: list[Verdict]) -> bool:
    return max(verdicts, key=_standing) is verdicts[-1]
