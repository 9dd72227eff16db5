"""Cut text into tokens that SQLite and MySQL both index unchanged.

Their own tokenisers disagree about short words, stop words, accents and scripts. So a token is
plain ASCII behind a prefix that makes it long enough for MySQL, and no stop word.
"""

import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

PREFIX, BIGRAM_PREFIX = "zz", "yy"
BIGRAM_CODES = 2**16  # bigrams are hashed, so that the index has a bounded number of them
MAX_STEM_LENGTH = 72  # with the prefix and a checksum, within the 84 characters that InnoDB indexes
CONTEXT_TOKENS = 12  # tokens kept on each side of a place that can be tokenised in two ways
PASSAGE_BREAK = "\f"  # no phrase runs across it

# In these scripts spaces do not mark off words, so each character is a token and a word a phrase.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}ーｰ]"
ATTACHED = r"\p{M}\u00ad\u200c\u200d\u2060\uff9e\uff9f"  # marks, soft hyphens and joiners
LETTER = rf"[\p{{L}}--{UNSPACED}]"
# Letters and digits make separate tokens, so INV2024, INV-2024 and INV 2024 find one another.
WORD = regex.compile(
    rf"{LETTER}[{LETTER}{ATTACHED}]*|\p{{Nd}}+|\p{{N}}"
    rf"|[{UNSPACED}&&\p{{L}}][{ATTACHED}\u1160-\u11ff]*",
    regex.V1,
)
LINE_END_HYPHEN = regex.compile(
    rf"(?<=[{LETTER}\p{{M}}])[-\u00ad\u2010\u2011¬⸗] *\n *(?={LETTER})", regex.V1
)
# The ways in which one number is printed in groups. None of them takes in a decimal mark.
START, END = r"(?<!\d[.,]?)", r"(?![.,]?\d)"
THOUSANDS = regex.compile(
    rf"{START}(?!0)\d{{1,3}}(?:(?P<mark>[,.'’٬\p{{Zs}}])\d{{3}}(?:(?P=mark)\d{{3}})*"
    rf"|(?:,\d\d)+,\d{{3}})(?!\d)"  # also in the Indian way: 1,23,456
)
PUNCTUATED = regex.compile(rf"{START}\d+(?:(?:[\p{{Pd}}/_]\d+)+|(?:\.\d+){{2,}}){END}")
SPACED = regex.compile(rf"{START}\d+(?:(?:\)?\p{{Zs}}|[\p{{Pd}}/])\d+)+{END}")
# With the fewest digits that count as one number: "10-12" is not 1012, nor "100 2025" 1002025.
GROUPINGS = {THOUSANDS: 4, PUNCTUATED: 6, SPACED: 8}
# Accents, Hebrew and Arabic vowel points, and what is invisible. Other marks make another letter.
IGNORED = regex.compile(
    r"[[\u0300-\u06ff&&\p{Mn}]\u0640\p{Default_Ignorable_Code_Point}]", regex.V1
)
UNDECOMPOSED = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ʼ": ""}
)


class IndexToken(NamedTuple):
    code: str
    start: int
    end: int


def tokens(text: str, start: int = 0, end: int | None = None) -> list[IndexToken]:
    return [IndexToken(encode(word[0]), *word.span()) for word in WORD.finditer(text, start, end)]


def token_streams(text: str) -> list[list[IndexToken]]:
    """Sequences of tokens in which a phrase may be found. The first is the whole first passage."""
    found: list[list[IndexToken]] = []
    start = 0
    for passage in text.split(PASSAGE_BREAK):
        found += _passage_streams(text, start, start + len(passage))
        start += len(passage) + 1
    return found


def ungrouped(text: str, plain: list[IndexToken]) -> Iterator[list[IndexToken]]:
    """The tokens with the groups of each number joined, once for each way of grouping."""
    if not plain:
        return
    seen: set[tuple[int, int]] = set()
    for grouping, min_digits in GROUPINGS.items():
        numbers = {
            number.span()
            for number in grouping.finditer(text, plain[0].start, plain[-1].end)
            if sum(map(str.isdecimal, number[0])) >= min_digits
        }
        if not numbers <= seen:
            seen |= numbers
            yield list(_with_numbers(text, plain, dict(numbers)))


def _with_numbers(text: str, plain: list[IndexToken], ends: dict[int, int]) -> Iterator[IndexToken]:
    end = 0
    for token in plain:
        if token.start in ends:
            end = ends[token.start]
            digits = "".join(filter(str.isdecimal, text[token.start : end]))
            yield IndexToken(encode(digits), token.start, end)
        elif token.start >= end:
            yield token


def _passage_streams(text: str, start: int, end: int) -> Iterator[list[IndexToken]]:
    """A passage with its hyphenated line ends joined, then the parts that can be cut otherwise.

    Only a dictionary could tell "ware-house" from "well-known", so both ways are searched.
    """
    apart = tokens(text, start, end)
    second_halves = {hyphen.end() for hyphen in LINE_END_HYPHEN.finditer(text, start, end)}
    joined: list[IndexToken] = []
    for token in apart:
        if joined and token.start in second_halves:
            first = joined.pop().start
            word = LINE_END_HYPHEN.sub("", text[first : token.end])
            token = IndexToken(encode(word), first, token.end)
        joined.append(token)
    yield joined
    if second_halves:
        yield from _differences(apart, joined)
    for other in ungrouped(text, joined):
        yield from _differences(other, joined)


def _differences(other: list[IndexToken], main: list[IndexToken]) -> list[list[IndexToken]]:
    """The stretches of another stream that differ from the main one, each with its context."""
    known = set(main)
    stretches: list[tuple[int, int]] = []
    for index, token in enumerate(other):
        if token not in known:
            start = max(index - CONTEXT_TOKENS, 0)
            if stretches and start <= stretches[-1][1]:
                start = stretches.pop()[0]
            stretches.append((start, index + CONTEXT_TOKENS + 1))
    return [other[start:stop] for start, stop in stretches]


def bigrams(codes: Iterable[str]) -> list[str]:
    """A token for each two adjacent tokens, to find a rare phrase that is made of common ones."""
    checksums = (zlib.crc32(f"{first} {second}".encode()) for first, second in pairwise(codes))
    return [f"{BIGRAM_PREFIX}{checksum % BIGRAM_CODES:x}" for checksum in checksums]


@lru_cache(maxsize=2**15)
def encode(word: str) -> str:
    code = PREFIX + "".join(map(_as_ascii, folded(word)))
    if len(code) <= MAX_STEM_LENGTH:
        return code
    return f"{code[:MAX_STEM_LENGTH]}{zlib.crc32(code.encode()):08x}"


def folded(word: str) -> str:
    """Without case, accents and ligatures."""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", IGNORED.sub("", plain).translate(UNDECOMPOSED))


def _as_ascii(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return character if "a" <= character <= "z" else f"_{ord(character):04x}"
