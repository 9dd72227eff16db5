"""Cut text into tokens that SQLite and MySQL both take as they are.

Left to themselves they disagree about short words, stop words, accents and scripts. So a token is
plain ASCII behind a prefix that makes it long enough for MySQL, and no stop word.
"""

import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

PREFIX, PAIR_PREFIX = "zz", "yy"
PAIR_CODES = 2**16  # pairs share codes, so that the index has a bounded number of them
LONGEST_STEM = 72  # with the prefix and a checksum, within the 84 characters that InnoDB indexes
CONTEXT = 12  # tokens kept on each side of a hyphen at a line's end
PASSAGE_BREAK = "\f"  # no phrase runs across it

# In these scripts spaces do not mark off words, so each character is a token and a word a phrase.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}ーｰ]"
ATTACHED = r"\p{M}\u00ad\u200c\u200d\u2060\uff9e\uff9f"  # marks, soft hyphens and joiners
LETTER = rf"[\p{{L}}--{UNSPACED}]"
# Letters and digits part, so that INV2024, INV-2024 and INV 2024 find one another.
WORD = regex.compile(
    rf"{LETTER}[{LETTER}{ATTACHED}]*|\p{{Nd}}+|\p{{N}}"
    rf"|[{UNSPACED}&&\p{{L}}][{ATTACHED}\u1160-\u11ff]*",
    regex.V1,
)
LINE_END_HYPHEN = regex.compile(
    rf"(?<=[{LETTER}\p{{M}}])[-\u00ad\u2010\u2011¬⸗] *\n *(?={LETTER})", regex.V1
)
# Accents, Hebrew and Arabic vowel points, and what is invisible. Other marks make another letter.
IGNORED = regex.compile(
    r"[[\u0300-\u06ff&&\p{Mn}]\u0640\p{Default_Ignorable_Code_Point}]", regex.V1
)
UNDECOMPOSED = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ʼ": ""}
)


class Token(NamedTuple):
    code: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    return [Token(encode(word[0]), *word.span()) for word in WORD.finditer(text)]


def readings(text: str) -> list[list[Token]]:
    """The text with its hyphenated line ends joined, and then each such place left apart.

    Only a dictionary could tell "ware-house" from "well-known", so both ways are searched.
    """
    apart = tokens(text)
    second_halves = {hyphen.end() for hyphen in LINE_END_HYPHEN.finditer(text)}
    joined: list[Token] = []
    places = []
    for index, token in enumerate(apart):
        if joined and token.start in second_halves:
            start = joined.pop().start
            token = Token(
                encode(LINE_END_HYPHEN.sub("", text[start : token.end])), start, token.end
            )
            places.append(apart[max(index - CONTEXT, 0) : index + CONTEXT])
        joined.append(token)
    return [joined, *places]


def pairs(codes: Iterable[str]) -> list[str]:
    """A token for each two neighbours. It finds a rare phrase of common words, or of characters."""
    checksums = (zlib.crc32(f"{first} {second}".encode()) for first, second in pairwise(codes))
    return [f"{PAIR_PREFIX}{checksum % PAIR_CODES:x}" for checksum in checksums]


@lru_cache(maxsize=2**15)
def encode(word: str) -> str:
    code = PREFIX + "".join(map(_spelled, _folded(word)))
    if len(code) <= LONGEST_STEM:
        return code
    return f"{code[:LONGEST_STEM]}{zlib.crc32(code.encode()):08x}"


def _folded(word: str) -> str:
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", IGNORED.sub("", plain).translate(UNDECOMPOSED))


def _spelled(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return character if "a" <= character <= "z" else f"_{ord(character):04x}"
