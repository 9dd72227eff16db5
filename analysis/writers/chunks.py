"""The `chunks` output: the Markdown in passages for a search index, cut at its own structure."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import json

from analysis import AnalysedPage
from analysis.layout import Kind
from analysis.layout.contents import LEADER
from analysis.layout.model import Place
from analysis.writers.markdown import passages
from analysis.writers.markup import Passage, escape_start

MAX_LENGTH = 2000  # characters in a chunk's text
MIN_ROOM = 500  # characters that headings or a table's header must leave for what they introduce
BREAK = "\n\n"
# Where a long text is cut, best first: after a table's cell, a sentence, a clause or a word.
_CUTS = [re.compile(cut) for cut in (r"</t[dh]>|(?<!\\)\| ", r"[.!?] |[。！？]", "[,;:] ", " ")]
_LINK = re.compile(r"(?<!\\)\[(?:\\.|[^\\\]])*\]\(\S*?\)|<[^<>]*>")


def write_chunks(pages: Iterable[AnalysedPage], folder: Path) -> list[str]:
    with (folder / "chunks.jsonl").open("wb") as file:
        file.writelines(json.encode(chunk) + b"\n" for chunk in _Chunker().chunks(pages))
    return ["chunks.jsonl"]


class _Chunker:
    """Fills each chunk with whole blocks of one section, as far as they fit."""

    def __init__(self) -> None:
        self._headings: list[tuple[int, str]] = []  # the level and title of each open section
        self._blocks: list[tuple[str, list[Place]]] = []
        self._leading = 0  # the last blocks, such as headings, that must stay with what follows

    def chunks(self, pages: Iterable[AnalysedPage]) -> Iterator[dict[str, object]]:
        only_headings = True
        for passage, level in passages(pages):
            if passage.kind is None:
                continue
            if level:
                if not only_headings or (self._headings and level <= self._headings[-1][0]):
                    yield from self._take(len(self._blocks))
                self._headings = [each for each in self._headings if each[0] < level]
                self._headings.append((level, passage.title))
            only_headings = bool(level)
            yield from self._add(passage)
            is_over_table = passage.kind is Kind.CAPTION and passage.parts[0][:3].lower() == "tab"
            self._leading = self._leading + 1 if level or is_over_table else 0
        yield from self._take(len(self._blocks))

    def _add(self, passage: Passage) -> Iterator[dict[str, object]]:
        if passage.kind is Kind.LIST:
            passage.parts = [LEADER.sub(" … ", part) for part in passage.parts]
        if len(passage.framed(passage.parts)) > self._room():
            yield from self._take(len(self._blocks) - self._leading)
            if self._room() < MIN_ROOM + len(passage.framed([])):
                yield from self._take(len(self._blocks))
        for text in _pieces(passage, self._room()):
            if len(text) > self._room():
                yield from self._take(len(self._blocks))
            self._blocks.append((text, passage.places))

    def _room(self) -> int:
        return MAX_LENGTH - sum(len(text) + len(BREAK) for text, _ in self._blocks)

    def _take(self, count: int) -> Iterator[dict[str, object]]:
        taken, self._blocks = self._blocks[:count], self._blocks[count:]
        self._leading = min(self._leading, len(self._blocks))
        places = [place for _, group in taken for place in group]
        if taken:
            yield {
                "text": BREAK.join(text for text, _ in taken),
                "headings": [title for _, title in self._headings],
                "pages": sorted({place.page for place in places}),
                "boxes": [place._asdict() for place in places],
            }


def _pieces(passage: Passage, room: int) -> Iterator[str]:
    """The block in pieces of at most `room` characters, each with its fence or table header."""
    if len(whole := passage.framed(passage.parts)) <= room:
        yield whole
        return
    frame = len(passage.framed([]))
    if frame > MAX_LENGTH - MIN_ROOM:  # a header that is too long to repeat
        yield from _cut(whole, room)
        return
    parts: list[str] = []
    length = frame
    for part in passage.parts:
        if parts and length + len(part) > room:
            yield passage.framed(parts)
            parts, length = [], frame
        if frame + len(part) <= room:
            parts.append(part)
            length += len(part) + len(passage.separator)
            continue
        first, *rest = _cut(part, room - frame - 1)
        if passage.kind is Kind.TABLE:
            rest = [f"\n{text}" for text in rest]
        elif passage.kind is not Kind.CODE:
            rest = list(map(escape_start, rest))
        yield from (passage.framed([text]) for text in (first, *rest))
    if parts:
        yield passage.framed(parts)


def _cut(text: str, room: int) -> Iterator[str]:
    """Cut at the best place in the second half of each piece, and not inside a link or a tag."""
    while len(text) > room:
        whole = [found.span() for found in _LINK.finditer(text, 0, 2 * room)]
        ends = ([found.end() for found in cut.finditer(text, room // 2, room)] for cut in _CUTS)
        free = ([at for at in each if not any(a < at < b for a, b in whole)] for each in ends)
        end = next((each[-1] for each in free if each), len(text[:room].rstrip("\\")) or room)
        yield text[:end].rstrip(" ")
        text = text[end:]
    yield text
