"""The recogniser for clean print: a Tesseract language's LSTM weights on ONNX Runtime."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from ocr.direction import mirrored, runs_right_to_left
from ocr.scan.pixels import as_input, resized
from ocr.scan.recognisers import runtime
from ocr.scan.recognisers.ctc import Alphabet, Posteriors
from ocr.scan.recognisers.traineddata import LanguageFile, Lexicon

STEP = 3  # pixels of the network's input in one time step
BATCH = 4  # lines that share each pass over the recurrent weights; more gain nothing


class Tesseract:
    def __init__(self, path: Path) -> None:
        self.language = path.stem
        self._file = LanguageFile(path)
        self.script = self._file.script

    @cached_property
    def lexicon(self) -> Lexicon:
        return self._file.lexicon

    @cached_property
    def alphabet(self) -> Alphabet:
        spellings = self._file.spellings()
        if runs_right_to_left("".join(spellings.values())):
            # These networks output a bracket's logical form, but the text here is in visual order.
            spellings = {codes: mirrored(text) for codes, text in spellings.items()}
        return Alphabet(spellings, self._file.blank)

    @cached_property
    def _columns(self) -> InferenceSession:
        return runtime.session(runtime.converted(self._file.path, "tesseract_columns"))

    @cached_property
    def _sequence(self) -> InferenceSession:
        return runtime.session(runtime.converted(self._file.path, "tesseract_sequence"))

    def read(self, line: np.ndarray) -> Posteriors:
        """Read dark letters on white, cut a little wider than their ascenders and descenders."""
        return self.read_all([line])[0]

    def read_all(self, lines: list[np.ndarray]) -> list[Posteriors]:
        """Read several lines, which is faster than one by one."""
        features = [self._features(line) for line in lines]
        order = sorted(range(len(lines)), key=lambda index: -len(features[index]))
        found: dict[int, np.ndarray] = {}
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            outputs = self._probabilities([features[index] for index in batch])
            found |= dict(zip(batch, outputs, strict=True))
        return [Posteriors(found[index], self.alphabet) for index in range(len(lines))]

    def _features(self, line: np.ndarray) -> np.ndarray:
        height = self._file.layers[0].inputs
        width = max(3, round(line.shape[1] * height / line.shape[0] / STEP)) * STEP
        return self._columns.run(None, {"line": as_input(resized(line, width, height))})[0]

    def _probabilities(self, batch: list[np.ndarray]) -> list[np.ndarray]:
        lengths = np.array([len(line) for line in batch], np.int32)
        padded = np.zeros((lengths.max(), len(batch), batch[0].shape[1]), np.float32)
        for index, line in enumerate(batch):
            padded[: len(line), index] = line
        (output,) = self._sequence.run(None, {"features": padded, "lengths": lengths})
        return [output[:length, index].copy() for index, length in enumerate(lengths)]


@cache
def load_tesseract(path: Path) -> Tesseract:
    return Tesseract(path)
