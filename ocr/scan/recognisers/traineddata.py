"""Parse a Tesseract language file (little-endian): its network, characters and word list."""

import mmap
import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np

from ocr.errors import DocumentError

NETWORK, WORD_LIST, CHARACTERS, RECODER = 17, 19, 21, 22
CONTAINERS = {"Series", "RTLReversed", "XYTranspose"}
# The numbers of integer settings and of weight matrices that each kind of layer stores.
LAYER_FIELDS = {"Input": (5, 0), "Convolve": (2, 0), "Maxpool": (2, 0)}
LAYER_FIELDS |= {"LSTM": (1, 4), "SummLSTM": (1, 4)}
HAS_LEARNING_RATES = 64
RESERVED_CHARACTERS = [" ", "", ""]  # the space, and two markers that are never printed
LAST_EDGE, ENDS_WORD, FLAG_BITS = 1, 4, 3
SCRIPT_SAMPLE = 200  # characters; Chinese has thousands
CACHE_SIZE = 8192  # words, and also nodes of the word graph
# The word lists come from the web and have nearly every pair of letters, so for these languages the
# real words of one or two letters are given here.
SHORT_WORDS = {
    "deu": "ab am an da du er es im in ja ob so um wo zu dr fr nr st",
    "eng": "a i am an as at be by do go he if in is it me my no of oh on or so to up us we "
    "s t d m ll re ve co dr mr ms st",
    "fra": "a à y ai an au ce de du dû en es et eu il je la là le lu ma me ne ni on or ou où pu "
    "sa se si su ta te tu un va vu c d j l m n s t qu",
}


class Cursor:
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
class Weights:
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
    matrices: list[Weights] = field(default_factory=list)


class LanguageFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._offsets = Cursor(self._data, 0).vector("i8").tolist()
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

    def _part(self, index: int) -> Cursor:
        if self._offsets[index] < 0:
            raise ValueError(f"part {index} is absent")
        return Cursor(self._data, self._offsets[index])

    @cached_property
    def _character_table(self) -> list[str]:
        """A row for each character, with fields such as its text, flags, metrics and script."""
        table = self._data[self._offsets[CHARACTERS] : self._offsets[RECODER]].decode()
        count, *rows = table.split("\n")
        return rows[len(RESERVED_CHARACTERS) : int(count)]

    @cached_property
    def characters(self) -> list[str]:
        return RESERVED_CHARACTERS + [row.partition(" ")[0] for row in self._character_table]

    @cached_property
    def script(self) -> str:
        """The Unicode script of most of its letters, such as Latin, Arabic or Han."""
        rows = self._character_table
        sample = map(str.split, rows[:: 1 + len(rows) // SCRIPT_SAMPLE], repeat(" "))
        scripts = Counter(fields[3] for fields in sample if fields[0].isalpha())
        return scripts.most_common(1)[0][0] if scripts else "Common"

    def spellings(self) -> dict[tuple[int, ...], str]:
        """Each character by the network outputs that spell it: one, or several in large scripts."""
        stream = self._part(RECODER)
        spellings: dict[tuple[int, ...], str] = {}
        for character in self.characters[: stream.take("I")[0]]:
            spellings.setdefault(stream.take(f"{stream.take('xi')[0]}i"), character)
        return spellings

    @cached_property
    def lexicon(self) -> "Lexicon":
        if self._offsets[WORD_LIST] < 0:
            return Lexicon([], self.characters, self.path.stem)
        stream = self._part(WORD_LIST)
        _, _, count = stream.take("hii")
        edges = memoryview(self._data)[stream.position : stream.position + 8 * count]
        return Lexicon(edges.cast("Q"), self.characters, self.path.stem)


def _layers(stream: Cursor, backwards: bool) -> list[Layer]:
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
    settings, matrices = LAYER_FIELDS.get(kind, (0, 1))
    stream.take(f"{settings}i")
    return [Layer(kind, inputs, outputs, backwards, [_matrix(stream) for _ in range(matrices)])]


def _matrix(stream: Cursor) -> Weights:
    mode, rows, columns = stream.take("Biix")
    if not mode & 1:
        raise ValueError("floating-point weights")
    values = stream.vector("i1", rows * columns).reshape(rows, columns)
    return Weights(values, stream.vector("f8").astype(np.float32))


class Lexicon:
    """A word list, searched in the directed acyclic word graph (DAWG) that the file stores.

    Each edge packs a letter, three flags and the next node; a node is its first edge's index.
    """

    def __init__(self, edges: Sequence[int], letters: Sequence[str], language: str) -> None:
        self._short_words = set(SHORT_WORDS.get(language, "").split())
        self._edges, self._letters = edges, letters
        self._letter_bits = len(letters).bit_length()
        self._has = lru_cache(CACHE_SIZE)(self._look_up)
        self._leaving = lru_cache(CACHE_SIZE)(self._edges_of)

    def __contains__(self, word: object) -> bool:
        return self._has(word)

    def _look_up(self, word: str) -> bool:
        """Whether the word is listed as it is, or is a listed word in upper or title case."""
        if len(word) <= 2 and self._short_words:
            return word.lower() in self._short_words
        if word.isupper():
            return any(map(self._spells, (word, word.lower(), word.capitalize())))
        return self._spells(word) or (word.istitle() and self._spells(word.lower()))

    def _spells(self, word: str) -> bool:
        node: int | None = 0 if len(self._edges) else None
        ends = False
        for letter in word:
            if node is None or (edge := self._leaving(node).get(letter)) is None:
                return False
            node, ends = edge[0] or None, edge[1]
        return ends

    def _edges_of(self, node: int) -> dict[str, tuple[int, bool]]:
        found = {}
        for edge in self._edges[node:]:
            rest, letter = divmod(edge, 1 << self._letter_bits)
            found[self._letters[letter]] = rest >> FLAG_BITS, bool(rest & ENDS_WORD)
            if rest & LAST_EDGE:
                break
        return found
