"""PP-OCRv6's recogniser: slower than Tesseract's, but better on poor scans and photos."""

import re
from functools import cache, cached_property

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.pixels import as_input, resized
from ocr.scan.recognisers import runtime
from ocr.scan.recognisers.ctc import Alphabet, Posteriors

HEIGHT, STEP = 48, 8  # pixels of the network's input: a line's height, and one time step's width
REPEATED_DIGIT = re.compile(r"(\d)\1\1")
MAX_IDEOGRAPH_SCORE = 14  # the logit of the western character that is most like an ideograph
FIRST_EAST_ASIAN = "\u2e80"
LIKE_SIGNS = set("水火米木一二三")  # typed rows of asterisks, dashes and equals signs are read so


class OutputLayer:
    """The network's last layer, restricted to some of its characters."""

    def __init__(self, table: np.ndarray) -> None:
        self.characters = table["character"].copy()
        self._weights, self._bias = np.array(table["weights"].T, order="C"), table["bias"].copy()

    def scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self._weights + self._bias

    def read(self, scores: np.ndarray) -> Posteriors:
        scores -= scores.max(axis=1, keepdims=True)
        probabilities = np.exp(scores, out=scores)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        # A page's outputs all stay in memory, so each keeps only the classes that occur in it.
        blank, space = 0, -1
        is_used = probabilities.max(axis=0) > th.MIN_KEPT
        is_used[[blank, space]] = True
        probabilities = probabilities[:, is_used]
        characters = self.characters[is_used].tolist()
        likely = probabilities[:, space] > th.LIKELY_SPACE
        likely &= probabilities.argmax(axis=1) == blank
        probabilities[likely, space] += probabilities[likely, blank] * th.TO_SPACE
        probabilities[likely, blank] *= th.TO_BLANK
        spellings: dict[tuple[int, ...], str] = {(n,): text for n, text in enumerate(characters)}
        if "$" in characters:
            _favour_lone_dollar(probabilities, characters)
        return Posteriors(probabilities, Alphabet(spellings, blank, has_every_accent=True))


def _favour_lone_dollar(probabilities: np.ndarray, characters: list[str]) -> None:
    """Move the probability of a lone S to $, which the network mistakes for it in small print."""
    best = probabilities.argmax(axis=1)
    read = {characters[code] for code in best.tolist()} - {"", " "}
    dollar = characters.index("$")
    if read and read <= {"S", "s", "$"} and probabilities[:, dollar].max() > th.LIKELY_DOLLAR:
        letters = [code for code, text in enumerate(characters) if text in ("S", "s")]
        probabilities[:, dollar] += probabilities[:, letters].sum(axis=1)
        probabilities[:, letters] = 0


class PPOCR:
    def __init__(self) -> None:
        source = runtime.paddle_model("rec")
        self._session = runtime.session(runtime.converted(source, "paddle_body"))
        head = runtime.converted(source, "paddle_head", ".npy")
        self._table = np.asarray(np.load(head, mmap_mode="r"))

    @cached_property
    def _western(self) -> OutputLayer:
        return OutputLayer(self._table[self._table["character"] < FIRST_EAST_ASIAN])

    @cached_property
    def _whole(self) -> OutputLayer:
        return OutputLayer(self._table)

    def read(
        self, line: np.ndarray, east_asian: bool = False, stretch: float = th.SQUEEZE
    ) -> Posteriors:
        """Read one line, scaled to `stretch` times its natural width.

        It may be in Chinese or Japanese only if `east_asian` is set.
        """
        width = line.shape[1] * HEIGHT / line.shape[0] * stretch
        posteriors = self._read(line, width, east_asian)
        # CTC silently drops crowded characters, and a repeated one needs a blank step as well.
        glyphs = posteriors.glyphs
        pitch = (glyphs[-1].first - glyphs[0].first) / (len(glyphs) - 1) if len(glyphs) > 3 else 9
        repeats = REPEATED_DIGIT.search("".join(glyph.text for glyph in glyphs))
        if pitch < (th.MIN_REPEAT_PITCH if repeats else th.MIN_PITCH):
            posteriors = self._read(line, width * th.RETRY_PITCH / pitch, east_asian)
        return posteriors

    def _read(self, line: np.ndarray, width: float, east_asian: bool) -> Posteriors:
        image = resized(line, max(2, round(width / STEP)) * STEP, HEIGHT)
        features = self._session.run(None, {"x": as_input(image)})[0][0]
        scores = self._western.scores(features)
        if east_asian and self._has_ideographs(features, scores.max(axis=1)):
            return self._whole.read(self._whole.scores(features))
        return self._western.read(scores)

    def _has_ideographs(self, features: np.ndarray, western: np.ndarray) -> bool:
        """Whether ideographs explain the time steps whose best `western` scores are lowest."""
        weakest = western.argsort()[:4]
        if western[weakest[1]] > MAX_IDEOGRAPH_SCORE:
            return False
        scores = self._whole.scores(features[weakest])
        found = self._whole.characters[scores.argmax(axis=1)].tolist()
        scores = scores[[c.isalpha() and is_east_asian(c) and c not in LIKE_SIGNS for c in found]]
        is_sure = np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1) < 1.1
        return int(is_sure.sum()) >= 2


def is_east_asian(character: str) -> bool:
    return character >= FIRST_EAST_ASIAN


@cache
def load_ppocr() -> PPOCR:
    return PPOCR()
