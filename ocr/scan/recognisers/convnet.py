"""The convnet: our own small convolutional recogniser, for worn print in the Latin alphabet.

It is trained on generated lines by `python -m training.convnet`.
"""

import string
from functools import cache
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from ocr.scan.pixels import resized
from ocr.scan.recognisers import runtime
from ocr.scan.recognisers.ctc import Alphabet, Posteriors

WEIGHTS_FILE = Path(__file__).with_suffix(".onnx")
HEIGHT, STEP = 32, 4  # pixels of the network's input: a line's height, and one time step's width
SQUEEZE = 0.85  # the share of its natural width at which a line is read
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýœąăćčďęěğłńňőřśşšťţůűźżž"
UNKNOWN = "\ufffd"  # what it outputs for a symbol, or a letter of another script
CHARACTERS = (
    f" {string.digits}{string.ascii_letters}{string.punctuation}"
    f"{ACCENTED}{ACCENTED.upper()}ßıİ€£¥₹₽₺₩¢§°ºª©®±×µ•½¼¾«»¿¡{UNKNOWN}"
)
ALPHABET = Alphabet({(code,): text for code, text in enumerate(CHARACTERS, 1)}, blank=0)


def read(line: np.ndarray) -> Posteriors:
    """Read dark letters on white, cut a little wider than their ink."""
    width = max(2, round(line.shape[1] * HEIGHT / line.shape[0] * SQUEEZE / STEP)) * STEP
    (probabilities,) = _session().run(None, {"line": resized(line, width, HEIGHT)[None, None]})
    return Posteriors(probabilities[0], ALPHABET)


@cache
def _session() -> InferenceSession:
    return runtime.session(WEIGHTS_FILE)
