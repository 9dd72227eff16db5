"""Tesseract's language file: a network, its characters and its word list. Little-endian."""

import mmap
import struct
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ocr.errors import DocumentError
from ocr.scan.readers.lexicon import Lexicon

NETWORK, WORD_LIST, CHARACTERS, RECODER = 17, 19, 21, 22
CONTAINERS = {"Series", "RTLReversed", "XYTranspose"}
HAS_LEARNING_RATES = 64
RESERVED_CHARACTERS = [" ", "", ""]  # the space, and two markers that are never printed


class Stream:
    def __init__(self, data: mmap.mmap, position: int) -> None:
        self.data, self.position = data, position

    def take(self, layout: str) -> tuple[int, ...]:
        start, self.position = self.position, self.position + struct.calcsize("<" + layout)
        return struct.unpack_from("<" + layout, self.data, start)

    def vector(self, dtype: str, length: int | None = None) -> np.ndarray:
        """`length` items, or as many as the count before them says."""
        if length is None:
            (length,) = self.take("I")
        items = np.frombuffer(self.data, dtype, length, self.position)
        self.position += items.nbytes
        return items

    def name(self) -> str:
        return self.vector("u1").tobytes().decode()


@dataclass
class Matrix:
    """Weights as whole numbers, with a scale for each row. The last column is the bias."""

    values: np.ndarray
    scales: np.ndarray

    def real(self) -> np.ndarray:
        return self.values * self.scales[:, None]


@dataclass
class Layer:
    kind: str
    inputs: int
    outputs: int
    backwards: bool
    matrices: list[Matrix] = field(default_factory=list)


class LanguageFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._offsets = Stream(self._data, 0).vector("i8").tolist()
            stream = self._part(NETWORK)
            self.layers = _layers(stream, backwards=False)
            stream.name()
            self.blank = stream.take("4i")[3]
        except (ValueError, IndexError, struct.error) as error:
            raise DocumentError(
                "language_unusable",
                f"The language file {path.name} is damaged or is not of the tessdata_fast kind. "
                f"Replace it: docflow models install {path.stem}",
            ) from error

    def _part(self, index: int) -> Stream:
        if self._offsets[index] < 0:
            raise ValueError(f"part {index} is absent")
        return Stream(self._data, self._offsets[index])

    @cached_property
    def _character_table(self) -> list[list[str]]:
        table = self._data[self._offsets[CHARACTERS] : self._offsets[RECODER]].decode()
        count, *rows = table.split("\n")
        return [row.split(" ") for row in rows[len(RESERVED_CHARACTERS) : int(count)]]

    @cached_property
    def characters(self) -> list[str]:
        return RESERVED_CHARACTERS + [row[0] for row in self._character_table]

    @cached_property
    def script(self) -> str:
        """The Unicode script of most of its letters, such as Latin, Arabic or Han."""
        scripts = Counter(row[3] for row in self._character_table if row[0].isalpha())
        return scripts.most_common(1)[0][0] if scripts else "Common"

    def spellings(self) -> dict[tuple[int, ...], str]:
        """Each character by the network outputs that spell it: one, or several in large scripts."""
        stream = self._part(RECODER)
        spellings: dict[tuple[int, ...], str] = {}
        for character in self.characters[: stream.take("I")[0]]:
            spellings.setdefault(stream.take(f"{stream.take('xi')[0]}i"), character)
        return spellings

    @cached_property
    def lexicon(self) -> Lexicon:
        if self._offsets[WORD_LIST] < 0:
            return Lexicon([], self.characters, self.path.stem)
        stream = self._part(WORD_LIST)
        _, _, count = stream.take("hii")
        edges = memoryview(self._data)[stream.position : stream.position + 8 * count]
        return Lexicon(edges.cast("Q"), self.characters, self.path.stem)


def _layers(stream: Stream, backwards: bool) -> list[Layer]:
    """The layers of the network at the stream's position, in the order in which they run."""
    stream.take("b")
    kind = stream.name()
    flags, inputs, outputs = stream.take("2x3i4x")
    stream.name()
    if kind in CONTAINERS:
        backwards = backwards != (kind == "RTLReversed")
        layers = [layer for _ in range(*stream.take("I")) for layer in _layers(stream, backwards)]
        if flags & HAS_LEARNING_RATES:
            stream.vector("f4")
        return layers
    settings, matrices = {
        "Input": (5, 0),
        "Convolve": (2, 0),
        "Maxpool": (2, 0),
        "LSTM": (1, 4),
        "SummLSTM": (1, 4),
    }.get(kind, (0, 1))
    stream.take(f"{settings}i")
    return [Layer(kind, inputs, outputs, backwards, [_matrix(stream) for _ in range(matrices)])]


def _matrix(stream: Stream) -> Matrix:
    mode, rows, columns = stream.take("Biix")
    if not mode & 1:
        raise ValueError("floating-point weights")
    values = stream.vector("i1", rows * columns).reshape(rows, columns)
    return Matrix(values, stream.vector("f8").astype(np.float32))
