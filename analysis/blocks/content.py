"""LINE, WORD and SELECTION_ELEMENT blocks, which tables, fields and layout all point to."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from analysis.blocks.sheet import Block, Sheet, relate
from analysis.forms import Field, words_in
from analysis.words import WordKey, identity, runs, unglued
from ocr.page import Box, Line, Mark, Word


class Content:
    def __init__(self, sheet: Sheet, fields: Sequence[Field]) -> None:
        self.lines: list[Block] = []
        self.words: list[Block] = []
        self.marks: dict[Box, Block] = {}
        self._sheet = sheet
        self._in_fields = words_in(fields)
        self._by_word: dict[WordKey, list[Block]] = {}
        self._by_first_word: dict[WordKey, list[Block]] = {}
        for line in sheet.page.lines:
            for run in runs(line):
                self._add_line(run)

    def of_words(self, words: Iterable[Word]) -> list[Block]:
        """Their WORD blocks, made now for any that is not printed on the page."""
        return [
            block
            for word in words
            for block in self._by_word.get(identity(word)) or self._add_word(word)
        ]

    def of_mark(self, mark: Mark) -> Block:
        if mark.box not in self.marks:
            status = "SELECTED" if mark.checked else "NOT_SELECTED"
            self.marks[mark.box] = self._sheet.block(
                "SELECTION_ELEMENT", mark.box, mark.confidence, SelectionStatus=status
            )
        return self.marks[mark.box]

    def take_lines(self, words: Iterable[Word]) -> list[Block]:
        """The LINE blocks that start with one of these words. Each is given out once."""
        return [line for word in words for line in self._by_first_word.pop(identity(word), ())]

    def _add_line(self, run: Line) -> None:
        children = [block for word in run.words for block in self._add_word(word)]
        confidence = fmean([word.confidence for word in run.words])
        text = " ".join([child["Text"] for child in children])
        block = relate(self._sheet.block("LINE", run.box, confidence, Text=text), "CHILD", children)
        self.lines.append(block)
        self._by_first_word.setdefault(identity(run.words[0]), []).append(block)

    def _add_word(self, word: Word) -> list[Block]:
        """One block; or, where a key and its value are printed as one word, one for each part."""
        parts = unglued(word) if self._in_fields else [word]
        if len(parts) > 1 and any(identity(part) in self._in_fields for part in parts):
            blocks = [self._add_whole(part)[0] for part in parts]
            self._by_word[identity(word)] = blocks
            return blocks
        return self._add_whole(word)

    def _add_whole(self, word: Word) -> list[Block]:
        block = self._sheet.block(
            "WORD", word.box, word.confidence, Text=word.text, TextType="PRINTED"
        )
        self.words.append(block)
        blocks = self._by_word[identity(word)] = [block]
        return blocks
