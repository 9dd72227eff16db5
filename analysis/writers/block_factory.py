"""Make the blocks of one page: their ids, geometry and relationships."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from statistics import fmean
from typing import Any

from msgspec import msgpack

from analysis.forms import Field, words_in
from analysis.text.words import WordKey, runs, split_word, watermarks, word_key
from ocr.page import Box, Line, Mark, Page, Point, Word

Block = dict[str, Any]


class BlockFactory:
    """An id follows from the page's content, the block's type and its place among that type.

    So the same page gives the same ids every time, whichever features are asked for.
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        content = msgpack.encode([page.number, page.width, page.height, page.lines])
        self._seed = blake2b(content, digest_size=16).digest()
        self._counts: Counter[str] = Counter()

    def block(self, kind: str, box: Box, confidence: float, **members: Any) -> Block:
        return {
            "BlockType": kind,
            "Id": self._next_id(kind),
            "Page": self.page.number,
            "Confidence": round(10_000 * confidence) / 100,
            **members,
            "Geometry": geometry(self.page.corners(box), self.page.width, self.page.height),
        }

    def page_block(self) -> Block:
        whole = geometry([(0, 0), (1, 0), (1, 1), (0, 1)], 1, 1)
        id = self._next_id("PAGE")
        return {"BlockType": "PAGE", "Id": id, "Page": self.page.number, "Geometry": whole}

    def _next_id(self, kind: str) -> str:
        self._counts[kind] += 1
        name = self._seed + f"{kind}{self._counts[kind]}".encode()
        digits = blake2b(name, digest_size=15).hexdigest()
        # The fixed digits are the version and the variant that make it a well-formed UUID.
        return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8{digits[15:18]}-{digits[18:]}"


def _fraction(length: float, whole: float) -> float:
    return 0.0 if length <= 0 else 1.0 if length >= whole else length * 1e6 // whole / 1e6


def geometry(corners: list[Point], page_width: float, page_height: float) -> dict[str, Any]:
    """Textract's geometry for four corners, which is in fractions of the page."""
    xs = [_fraction(x, page_width) for x, _ in corners]
    ys = [_fraction(y, page_height) for _, y in corners]
    left, top = min(xs), min(ys)
    width, height = round((max(xs) - left) * 1e6) / 1e6, round((max(ys) - top) * 1e6) / 1e6
    return {
        "BoundingBox": {"Width": width, "Height": height, "Left": left, "Top": top},
        "Polygon": [{"X": x, "Y": y} for x, y in zip(xs, ys, strict=True)],
    }


def relate(block: Block, kind: str, others: Iterable[Block]) -> Block:
    """Add a relationship, unless it would be empty: some readers fail on that."""
    if ids := [other["Id"] for other in others]:
        block.setdefault("Relationships", []).append({"Type": kind, "Ids": ids})
    return block


class ContentBlocks:
    def __init__(self, factory: BlockFactory, fields: Sequence[Field]) -> None:
        self.lines: list[Block] = []
        self.words: list[Block] = []
        self.marks: dict[Box, Block] = {}
        self._block = factory.block
        self._in_fields = words_in(fields)
        self._by_word: dict[WordKey, list[Block]] = {}
        self._by_first_word: dict[WordKey, list[Block]] = {}
        for line in factory.page.lines + watermarks(factory.page):
            for run in runs(line):
                self._add_line(run)

    def of_words(self, words: Iterable[Word]) -> list[Block]:
        """Return their WORD blocks, and create one for any word that the page does not print."""
        known = self._by_word
        return [block for w in words for block in known.get(word_key(w)) or self._add_word(w)]

    def of_mark(self, mark: Mark) -> Block:
        if mark.box not in self.marks:
            status = "SELECTED" if mark.checked else "NOT_SELECTED"
            block = self._block(
                "SELECTION_ELEMENT", mark.box, mark.confidence, SelectionStatus=status
            )
            self.marks[mark.box] = block
        return self.marks[mark.box]

    def take_lines(self, words: Iterable[Word]) -> list[Block]:
        """The LINE blocks that start with one of these words. Each is given out once."""
        return [line for word in words for line in self._by_first_word.pop(word_key(word), ())]

    def _add_line(self, run: Line) -> None:
        children = [block for word in run.words for block in self._add_word(word)]
        confidence = fmean([word.confidence for word in run.words])
        text = " ".join([child["Text"] for child in children])
        block = relate(self._block("LINE", run.box, confidence, Text=text), "CHILD", children)
        self.lines.append(block)
        self._by_first_word.setdefault(word_key(run.words[0]), []).append(block)

    def _add_word(self, word: Word) -> list[Block]:
        """One block; or, where a key and its value are printed as one word, one for each part."""
        parts = split_word(word) if self._in_fields else [word]
        if len(parts) > 1 and any(word_key(part) in self._in_fields for part in parts):
            blocks = [self._add_whole(part)[0] for part in parts]
            self._by_word[word_key(word)] = blocks
            return blocks
        return self._add_whole(word)

    def _add_whole(self, word: Word) -> list[Block]:
        block = self._block("WORD", word.box, word.confidence, Text=word.text, TextType="PRINTED")
        self.words.append(block)
        blocks = self._by_word[word_key(word)] = [block]
        return blocks
