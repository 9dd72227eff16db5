"""Words as a reader first gives them, and where they lie in the cutting that it read."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ocr.scan.readers.ctc import Glyph, Reading
from ocr.scan.strips import Cutting

NARROW_GAP = 0.22  # of the line's height; less than most spaces


@dataclass
class Draft:
    text: str
    left: int  # pixels of the cutting
    right: int
    confidence: float  # that of its least sure character
    reading: Reading  # the steps from the space before it to the space after

    def joined(self, following: "Draft") -> "Draft":
        """One word of this and the next."""
        confidence = min(self.confidence, following.confidence)
        text = self.text + following.text
        return replace(self, text=text, right=following.right, confidence=confidence)


def drafts_of(reading: Reading, cutting: Cutting, spare: int) -> list[Draft]:
    """The words in a reading of the cutting without `spare` columns at either end."""
    left, right = spare, cutting.width - spare
    steps = len(reading.probabilities)
    step = (right - left) / steps
    runs = groupby(reading.glyphs, key=lambda glyph: glyph.text.isspace())
    words = [list(glyphs) for is_space, glyphs in runs if not is_space]
    if not words:
        return []

    def place(glyph: Glyph) -> int:
        return left + int((glyph.first + glyph.last + 1) / 2 * step)

    cuts = [widest_gap(cutting, place(a[-1]), place(b[0])) for a, b in pairwise(words)]
    limits = [0, *((a[-1].last + b[0].first + 1) // 2 for a, b in pairwise(words)), steps]
    return [
        Draft(
            "".join(glyph.text for glyph in word),
            *inked(cutting, *columns),
            min(glyph.probability for glyph in word),
            reading.part(*span),
        )
        for word, columns, span in zip(
            words, pairwise([left, *cuts, right]), pairwise(limits), strict=True
        )
    ]


def widest_gap(cutting: Cutting, left: int, right: int) -> int:
    """A column in the widest stretch of paper between two columns."""
    edges = [-1, *cutting.columns[left:right].nonzero()[0].tolist(), right - left]
    start, stop = max(pairwise(edges), key=lambda pair: pair[1] - pair[0])
    return left + (start + stop + 1) // 2 if stop - start > 1 else (left + right) // 2


def inked(cutting: Cutting, left: int, right: int) -> tuple[int, int]:
    """The columns narrowed to those with ink."""
    left, right = max(left, cutting.margin - 1), min(right, cutting.width - cutting.margin + 1)
    columns = cutting.columns[left:right].nonzero()[0]
    if not len(columns):
        return left, max(right, left + 1)
    return left + int(columns[0]), left + int(columns[-1]) + 1
