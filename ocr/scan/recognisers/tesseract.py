"""The recogniser for clean print: a Tesseract language's LSTM weights on ONNX Runtime."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from ocr.direction import mirrored, runs_right_to_left
from ocr.scan.pixels import as_input, resized
from ocr.scan.recognisers import runtime
from ocr.scan.recognisers.ctc import Alphabet, Posteriors
from ocr.scan.recognisers.traineddata import LanguageFile


class Tesseract:
    def __init__(self, path: Path) -> None:
        self.language = path.stem
        self._file = LanguageFile(path)
        self.script = self._file.script
        self.lexicon = self._file.lexicon

    @cached_property
    def alphabet(self) -> Alphabet:
        spellings = self._file.spellings()
        if runs_right_to_left("".join(spellings.values())):
            # These networks output a bracket's logical form, but the text here is in visual order.
            spellings = {codes: mirrored(text) for codes, text in spellings.items()}
        return Alphabet(spellings, self._file.blank)

    @cached_property
    def _session(self) -> InferenceSession:
        return runtime.session(runtime.converted(self._file.path, ".onnx", "tesseract_graph"))

    def read(self, line: np.ndarray) -> Posteriors:
        """Read dark letters on white, cut a little wider than their ascenders and descenders."""
        height = self._file.layers[0].inputs
        width = max(3, round(line.shape[1] * height / line.shape[0] / 3)) * 3
        signal = as_input(resized(line, width, height), channels=1)
        (probabilities,) = self._session.run(None, {"line": signal})
        return Posteriors(probabilities[:, 0], self.alphabet)


@cache
def load_tesseract(path: Path) -> Tesseract:
    return Tesseract(path)
