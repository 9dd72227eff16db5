"""One reader's attempt at one strip, and the choice among languages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ocr.languages import installed
from ocr.scan.drafts import Draft, drafts_of
from ocr.scan.proofing import spellings
from ocr.scan.readers.careful import careful_reader, is_east_asian
from ocr.scan.readers.fast import FastReader, fast_reader
from ocr.scan.strips import Cutting

EAST_ASIAN_SCRIPTS = {"Han", "Hiragana", "Katakana"}
FAST_MARGIN = 0.22  # of the strip's height, above and below, as the fast reader likes it
FAST_END_MARGIN = 0.1
CAREFUL_MARGIN = 0.12
WRONG_SCRIPT = 0.88  # a reader that is less sure than this may be looking at another script
TRIES = 2  # how often another script may fail on a page before it is ruled out


class Readers:
    """Those that the choice of languages allows. The first fast one is tried first."""

    def __init__(self, languages: Sequence[str]) -> None:
        files = installed()
        codes = languages or sorted(files, key=lambda code: code != "eng")
        chosen = [fast_reader(files[code]) for code in codes]
        # The careful reader is much the better one at Chinese and Japanese.
        self.fast = [reader for reader in chosen if reader.script not in EAST_ASIAN_SCRIPTS]
        self.east_asian = not languages or len(self.fast) < len(chosen)

    @property
    def other_scripts(self) -> list[FastReader]:
        """One reader for each script that the careful reader lacks."""
        first = {reader.script: reader for reader in reversed(self.fast)}
        return [reader for script, reader in first.items() if script != "Latin"]

    def latin_for(self, attempts: list["Attempt"]) -> FastReader | None:
        """The Latin-script reader whose lexicon has most of their words."""
        sample = sorted(attempts, key=lambda attempt: -attempt.length)[:12]
        latin = [reader for reader in self.fast if reader.script == "Latin"]
        return max(latin, key=lambda r: sum(a.listed_in(r) for a in sample), default=None)

    def attempt(self, cutting: Cutting, reader: FastReader | None) -> "Attempt":
        if reader is None:
            spare = 0
            reading = careful_reader().read(cutting.trimmed(CAREFUL_MARGIN), self.east_asian)
        else:  # given more paper at the ends, it sees quotes and full stops there
            spare = max(0, cutting.margin - round(FAST_END_MARGIN * cutting.height))
            reading = reader.read(cutting.trimmed(FAST_MARGIN)[:, spare : cutting.width - spare])
        glyphs = [glyph.probability for glyph in reading.glyphs if not glyph.text.isspace()]
        sureness = sum(glyphs) / max(1, len(glyphs))
        return Attempt(cutting, reader, drafts_of(reading, cutting, spare), sureness, len(glyphs))


@dataclass
class Attempt:
    cutting: Cutting
    reader: FastReader | None  # None for the careful one
    drafts: list[Draft]
    sureness: float  # the mean probability of its characters
    length: int

    @cached_property
    def _spellings(self) -> list[str]:
        """Its longer words. Short ones are in every language's list."""
        words = (word for draft in self.drafts for word in spellings(draft.text))
        return [word for word in words if len(word) >= 3]

    def listed_in(self, reader: FastReader) -> float:
        listed = sum(word in reader.lexicon for word in self._spellings)
        return listed / max(1, len(self._spellings))

    def is_richer_in(self, other: FastReader) -> bool:
        """Whether the other language has a word of it that its own lacks."""
        own = self.reader.lexicon if self.reader else ()
        return any(word in other.lexicon and word not in own for word in self._spellings)

    @property
    def accented(self) -> int:
        """Its sure words with accents, which a language without them can only have misread."""
        sure = "".join(f"{draft.text} " for draft in self.drafts if draft.confidence > 0.9)
        return sum(not word.isascii() for word in spellings(sure))

    @cached_property
    def listed(self) -> float:
        return self.listed_in(self.reader) if self.reader else 0.0

    @property
    def is_east_asian(self) -> bool:
        return any(is_east_asian(max(draft.text)) for draft in self.drafts)

    @property
    def is_gibberish(self) -> bool:
        return self.reader is not None and len(self._spellings) >= 4 and self.listed < 0.5

    @property
    def is_fluent(self) -> bool:
        """Any reader makes something of any script, but seldom words of its own language."""
        letters = sum(map(len, self._spellings))
        return self.sureness > 0.93 and self.listed > 0.6 and letters >= 8


class Polyglot:
    """Reads a page's strips in turn, changing language when another one reads a strip better."""

    def __init__(self, readers: Readers, first: FastReader | None) -> None:
        self._readers, self._current = readers, first
        self._tried: set[tuple[Cutting, FastReader]] = set()
        self._wins: Counter[FastReader] = Counter()
        self._losses: Counter[FastReader] = Counter()

    def read(self, cuttings: list[Cutting]) -> list[Attempt]:
        attempts = [self._read(cutting) for cutting in cuttings]
        # A language may have shown itself only after its first lines had been read.
        return [self._contested(attempt) for attempt in attempts]

    def _read(self, cutting: Cutting) -> Attempt:
        if self._current:
            self._tried.add((cutting, self._current))
        best = self._contested(self._readers.attempt(cutting, self._current))
        if best.reader and best.length >= 12 and best.sureness > WRONG_SCRIPT:
            self._wins[best.reader] += 1
            self._current = self._current and best.reader
        return best

    def _contested(self, best: Attempt) -> Attempt:
        """The best attempt at its strip, once every promising language has had a try."""
        for rival in self._readers.fast:
            if (best.cutting, rival) not in self._tried and self._might_win(rival, best):
                self._tried.add((best.cutting, rival))
                attempt = self._readers.attempt(best.cutting, rival)
                is_foreign = rival.script != (best.reader.script if best.reader else "Latin")
                is_proven = not is_foreign or self._wins[rival] >= 2 or attempt.is_fluent
                if self._standing(attempt) > self._standing(best) and is_proven:
                    best = attempt
                else:
                    self._losses[rival] += 1
        return best

    def _standing(self, attempt: Attempt) -> float:
        """A close call goes to the language that most of the page is in."""
        share = self._wins[attempt.reader] / (1 + self._wins.total()) if attempt.reader else 0
        is_latin = attempt.reader is not None and attempt.reader.script == "Latin"
        evidence = 2 * attempt.listed + is_latin * min(attempt.accented, 2) + share / 2
        return attempt.sureness + 0.02 * evidence

    def _might_win(self, rival: FastReader, best: Attempt) -> bool:
        """Whether reading the strip again with `rival` is worth the time."""
        if best.reader is None and rival.script == "Latin":
            return False
        wins = self._wins[rival]
        is_hopeful = self._losses[rival] < TRIES + 2 * wins
        if best.reader is None or rival.script != best.reader.script:
            if wins >= 2:
                return best.sureness < 0.97 or best.is_gibberish
            is_puzzling = best.sureness < WRONG_SCRIPT or best.is_gibberish
            return is_puzzling and is_hopeful and best.cutting.strip.length >= 5
        # A reader drops the accents that it lacks and is sure of the result, so a language seen
        # on this page gets a try at most lines. English has no accents to bring back.
        if wins and is_hopeful and rival.language != "eng":
            return best.listed_in(rival) >= best.listed - 0.35
        if best.listed == 1 or best.listed_in(rival) < best.listed - 0.15:
            return False
        return best.listed_in(rival) > best.listed + 0.15 or (
            is_hopeful and best.is_richer_in(rival)
        )
