"""Give parts of a line to another reader, and divide its output among the line's words."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.crops import original_part, ppocr_rows
from ocr.scan.hypotheses import Words
from ocr.scan.pixels import widened
from ocr.scan.readers import Model, Reader, Reading
from ocr.scan.recognisers.ctc import Posteriors
from ocr.scan.regions import LineImage


class Rereader:
    """Reads the words of one line again. No reader gets the same part twice."""

    def __init__(self, line: LineImage) -> None:
        self._line = line
        self._outputs: dict[tuple[Reader, int, int], Posteriors] = {}

    def read(
        self, words: Words, wanted: list[bool], reader: Reader
    ) -> Iterator[tuple[int, Reading]]:
        """Yield each wanted word's index and new reading. Adjacent words are read together."""
        line, padding = self._line, self._line.margin // 4
        changes = [at for at, (a, b) in enumerate(pairwise([False, *wanted, False])) if a != b]
        cuts = [0, *((a.right + b.left) // 2 for a, b in pairwise(words)), line.width]
        for start, stop in zip(changes[::2], changes[1::2], strict=True):
            left = max(cuts[start], words[start].left - line.margin // 2)
            right = min(cuts[stop], words[stop - 1].right + line.margin // 2)
            if right <= left:
                continue
            if (key := (reader, left, right)) not in self._outputs:
                self._outputs[key] = reader.read(widened(self._pixels(*key), padding))
            posteriors = self._outputs[key]
            steps, width = len(posteriors.probabilities), right - left + 2 * padding
            inner = [round((x - left + padding) / width * steps) for x in cuts[start + 1 : stop]]
            for index, (first, last) in enumerate(pairwise([0, *inner, steps]), start):
                if last > first:
                    yield index, Reading(reader, posteriors.part(first, last))

    def _pixels(self, reader: Reader, left: int, right: int) -> np.ndarray:
        """Only Tesseract gets the preprocessed ones, so that a fault in them is not read twice."""
        if reader.model == Model.TESSERACT:
            return self._line.image[self._line.rows(th.TESSERACT_MARGIN), left:right]
        return original_part(self._line, (self._rows, slice(left, right)))

    @cached_property
    def _rows(self) -> slice:
        return ppocr_rows(self._line)
