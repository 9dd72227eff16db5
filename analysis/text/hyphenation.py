"""Join wrapped lines, and remove the hyphens that only broke a word at a line's end."""

import re
from collections.abc import Iterable
from itertools import pairwise

from analysis.text.patterns import has_letters
from ocr.page import Page, Word

HYPHENS = "-\u2010"
SOFT_HYPHENS = "\u00ad¬"
# After these a hyphen stands for a part left out: "pre- and post-war", "Ein- und Ausgang".
CONJUNCTIONS = frozenset(["and", "or", "und", "oder", "bzw", "sowie", "et", "ou"])
HYPHENATED_PREFIXES = frozenset(["self", "well", "non", "half", "e", "x"])
UNSPACED, SPACED = len("\r\n"), len(" \r\n")  # PDFium ends each line in this way
_WORD = re.compile(r"\w+(?:[-\u2010]\w+)*")
_LAST_WORD = re.compile(r"(?<![\w-])[\w-]+$")
_IN_ADDRESS = re.compile(r"(?:://|www\.|\w@)\S*$")
_REST_OF_PATH = re.compile(r"[\w-]{4,}[/.][a-z]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]{2}")


def ends_with_hyphen(line: str) -> bool:
    return line[-1] in HYPHENS + SOFT_HYPHENS


def _korean_break(word: Word, following: Word) -> int:
    """The number of characters that the PDF has between two lines of Hangul, or else 0."""
    is_hangul = "가" <= word.text[-1] <= "힣" and "가" <= following.text[0] <= "힣"
    return following.drawn - word.drawn - len(word.text) if is_hangul else 0


class Dehyphenator:
    """Uses the document's own words to decide whether a hyphen at a line's end is kept."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._words: set[str] = set()
        self._keeps_final_spaces = False  # whether the file has the space at which a line wraps
        for page in pages:
            breaks = ((one.words[-1], other.words[0]) for one, other in pairwise(page.lines))
            self._keeps_final_spaces |= any(_korean_break(*pair) == SPACED for pair in breaks)
            # Numbers are never looked up, and a long table has millions of different ones.
            self._words.update(filter(has_letters, _WORD.findall(page.text.lower())))

    def unwrap(self, lines: list[str]) -> str:
        """Join wrapped lines into one."""
        return "".join([*map(self.ending, lines, lines[1:]), *lines[-1:]])

    def word_ending(self, word: Word, following: Word) -> str:
        """Like `ending`. Korean wraps inside words too, which only the PDF's spaces can show."""
        if self._keeps_final_spaces and _korean_break(word, following) == UNSPACED:
            return word.text
        return self.ending(word.text, following.text)

    def ending(self, line: str, following: str) -> str:
        """Return the line with the hyphen, space or nothing that must come before `following`."""
        if line[-1] in SOFT_HYPHENS and line[-2:-1].isalpha():
            return line[:-1]
        if _UNSPACED.match(line[-1] + following[0]):
            return line
        if line[-1] == "/" and _IN_ADDRESS.search(line) and _REST_OF_PATH.match(following):
            return line
        start = _LAST_WORD.search(line[:-1]) if line[-1] in HYPHENS else None
        rest = _WORD.match(following)
        if not start or not rest or rest[0] in CONJUNCTIONS:
            return line + " "
        return (
            line if _IN_ADDRESS.search(line) or self._keeps_hyphen(start[0], rest[0]) else line[:-1]
        )

    def _keeps_hyphen(self, start: str, rest: str) -> bool:
        if f"{start}{rest}".lower() in self._words and start[-1].isalpha():
            return False
        if f"{start}-{rest}".lower() in self._words or start.lower() in HYPHENATED_PREFIXES:
            return True
        one_case = start.isupper() if rest.isupper() else rest.islower() and not start.isupper()
        return not (one_case and (start + rest).isalpha())
