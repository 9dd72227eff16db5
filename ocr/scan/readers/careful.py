"""The careful reader, for faxes, receipts, photos and unsure words: PP-OCRv6's recogniser."""

import re
from functools import cache, cached_property

import numpy as np

from ocr.scan.pixels import as_input, resized
from ocr.scan.readers import runtime
from ocr.scan.readers.ctc import Alphabet, Reading

HEIGHT, STEP = 48, 8  # pixels of the network's input: a line's height, and one step's width
SQUEEZE = 0.8  # lines read as well at this share of their width, and sooner
CROWDED, ROOMY = 1.4, 2.3  # steps for each character
REPEATED_DIGIT = re.compile(r"(\d)\1\1")
FIRST_EAST_ASIAN = "\u2e80"
# The network is shy of spaces: between two letters, this much of a chance already means one.
LIKELY_SPACE = 0.05
# It takes a small $ with no number beside it for an S, but gives a true S less than this.
LIKELY_DOLLAR = 0.01
NEGLIGIBLE = 1e-5


class Head:
    """The network's last layer, for some of its characters."""

    def __init__(self, table: np.ndarray) -> None:
        self._table = table
        self._weights, self._bias = np.array(table["weights"].T, order="C"), table["bias"].copy()

    def scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self._weights + self._bias

    def read(self, scores: np.ndarray) -> Reading:
        scores -= scores.max(axis=1, keepdims=True)
        probabilities = np.exp(scores, out=scores)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        # A page's readings are all kept, so each keeps only the classes that it has any use for.
        blank, space = 0, -1
        is_used = probabilities.max(axis=0) > NEGLIGIBLE
        is_used[[blank, space]] = True
        probabilities = probabilities[:, is_used]
        characters = self._table["character"][is_used].tolist()
        shy = probabilities[:, space] > LIKELY_SPACE
        shy &= probabilities.argmax(axis=1) == blank
        probabilities[shy, space] += probabilities[shy, blank] * 0.7
        probabilities[shy, blank] *= 0.3
        spellings: dict[tuple[int, ...], str] = {
            (code,): text for code, text in enumerate(characters)
        }
        if "$" in characters:
            _favour_lone_dollar(probabilities, characters)
        return Reading(probabilities, Alphabet(spellings, blank, has_every_accent=True))


def _favour_lone_dollar(probabilities: np.ndarray, characters: list[str]) -> None:
    """Give a lone S's chances to $, if that has any to speak of."""
    best = probabilities.argmax(axis=1)
    read = {characters[code] for code in best.tolist()} - {"", " "}
    dollar = characters.index("$")
    if read and read <= {"S", "s", "$"} and probabilities[:, dollar].max() > LIKELY_DOLLAR:
        letters = [code for code, text in enumerate(characters) if text in ("S", "s")]
        probabilities[:, dollar] += probabilities[:, letters].sum(axis=1)
        probabilities[:, letters] = 0


class CarefulReader:
    def __init__(self) -> None:
        source = runtime.paddle_model("rec")
        self._session = runtime.session(runtime.converted(source, ".onnx", "paddle_body"))
        head = runtime.converted(source, ".npy", "paddle_head")
        self._table = np.asarray(np.load(head, mmap_mode="r"))

    @cached_property
    def _western(self) -> Head:
        return Head(self._table[self._table["character"] < FIRST_EAST_ASIAN])

    @cached_property
    def _whole(self) -> Head:
        return Head(self._table)

    def read(self, line: np.ndarray, east_asian: bool = False) -> Reading:
        """Read one line, cut with a little paper all round.

        With `east_asian`, it may be in Chinese or Japanese.
        """
        width = line.shape[1] * HEIGHT / line.shape[0] * SQUEEZE
        reading = self._read(line, width, east_asian)
        # Crowded letters are silently dropped. A repeated one needs a blank step as well.
        glyphs = reading.glyphs
        pitch = (glyphs[-1].first - glyphs[0].first) / (len(glyphs) - 1) if len(glyphs) > 3 else 9
        repeats = REPEATED_DIGIT.search("".join(glyph.text for glyph in glyphs))
        if pitch < (2.1 if repeats else CROWDED):
            reading = self._read(line, width * ROOMY / pitch, east_asian)
        return reading

    def _read(self, line: np.ndarray, width: float, east_asian: bool) -> Reading:
        image = resized(line, max(2, round(width / STEP)) * STEP, HEIGHT)
        features = self._session.run(None, {"x": as_input(image, channels=3)})[0][0]
        scores = self._western.scores(features)
        if east_asian and self._has_ideographs(features[scores.max(axis=1).argsort()[:4]]):
            return self._whole.read(self._whole.scores(features))
        return self._western.read(scores)

    def _has_ideographs(self, features: np.ndarray) -> bool:
        """Whether they explain the steps that no western character explains well."""
        scores = self._whole.scores(features)
        found = self._table["character"][scores.argmax(axis=1)].tolist()
        scores = scores[[character.isalpha() and is_east_asian(character) for character in found]]
        is_sure = np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1) < 1.1
        return int(is_sure.sum()) >= 2


def is_east_asian(character: str) -> bool:
    return character >= FIRST_EAST_ASIAN


@cache
def careful_reader() -> CarefulReader:
    return CarefulReader()
