"""The fast reader, for print: a Tesseract language's own weights on ONNX Runtime."""

from functools import cache, cached_property
from pathlib import Path

import cv2
import numpy as np
from onnxruntime import InferenceSession

from ocr.direction import mirrored, runs_right_to_left
from ocr.scan.readers import runtime
from ocr.scan.readers.ctc import Alphabet, Reading
from ocr.scan.readers.traineddata import LanguageFile


class FastReader:
    def __init__(self, path: Path) -> None:
        self.language = path.stem
        self._file = LanguageFile(path)
        self.script = self._file.script
        self.lexicon = self._file.lexicon

    @cached_property
    def alphabet(self) -> Alphabet:
        spellings = self._file.spellings()
        if runs_right_to_left("".join(spellings.values())):
            # These networks name a bracket by its meaning. Like all else, it is wanted as printed.
            spellings = {codes: mirrored(text) for codes, text in spellings.items()}
        return Alphabet(spellings, self._file.blank)

    @cached_property
    def _session(self) -> InferenceSession:
        def convert() -> bytes:
            from ocr.scan.readers.conversion import tesseract_graph

            return tesseract_graph(self._file.layers)

        return runtime.session(runtime.converted(self._file.path, ".onnx", convert))

    def read(self, line: np.ndarray) -> Reading:
        """Read dark letters on white, cut a little wider than their ascenders and descenders."""
        height = self._file.layers[0].inputs
        width = max(3, round(line.shape[1] * height / line.shape[0] / 3)) * 3
        signal = resized(line, width, height).astype(np.float32) / 127.5 - 1
        (probabilities,) = self._session.run(None, {"line": signal[None, None]})
        return Reading(probabilities[:, 0], self.alphabet)


@cache
def fast_reader(path: Path) -> FastReader:
    return FastReader(path)


def resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Averaging is five times as slow as sampling, and needed only under half the size."""
    scale = min(height / image.shape[0], width / image.shape[1])
    way = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=way)
