"""Look the words of a text up in the vocabulary, allowing for compounds and misreadings."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from analysis.invoices import thresholds as th
from analysis.invoices.folding import fold
from analysis.invoices.vocabulary import COMPOUND_HEADS, WORDS

Concepts = frozenset[str]
UNKNOWN: Concepts = frozenset({"unknown"})
MISREAD: Concepts = frozenset({"misread"})  # added to a word's concepts where it only resembles one
MAX_PHRASE_WORDS = 5

# Digits are part of a word only where OCR may have made them of letters, as in B1ll or T0TAL.
_TOKEN = re.compile(r"[^\W\d_]+(?:[01]{1,3}(?![\d.,/-]\d)[^\W\d_]*)*\]?|[#°%№]")
_JOINT = re.compile(r"[ .'/&-]{0,3}")
_LOOKALIKES = str.maketrans("i1]0", "lllo")


class Term(NamedTuple):
    start: int
    end: int
    concepts: Concepts


def find_terms(folded: str, is_scanned: bool) -> list[Term]:
    """Every word or known phrase of the text, from left to right. The longest phrase wins."""
    tokens = list(_TOKEN.finditer(folded))
    terms, index = [], 0
    while index < len(tokens):
        first = tokens[index]
        text, count, concepts = first[0], 1, _word(first[0], is_scanned)
        for ahead in range(index + 1, min(index + MAX_PHRASE_WORDS, len(tokens))):
            if not _JOINT.fullmatch(folded, tokens[ahead - 1].end(), tokens[ahead].start()):
                break
            text += tokens[ahead][0]
            is_broken = is_scanned and concepts is UNKNOWN and ahead == index + 1
            is_spelt = len(text) == ahead - index + 1 > 2  # as in I.V.A.
            may_differ = is_scanned and (len(text) > 4 or is_spelt)
            alike = may_differ and _near_entries().get(text.translate(_LOOKALIKES))
            if found := _entries().get(text) or alike or (is_broken and _misread(text)):
                count, concepts = ahead - index + 1, found
        terms.append(Term(first.start(), tokens[index + count - 1].end(), concepts))
        index += count
    return terms


def concepts_of(terms: Iterable[Term]) -> Concepts:
    return frozenset().union(*[term.concepts for term in terms])


@cache
def _entries() -> dict[str, Concepts]:
    entries: dict[str, Concepts] = {}
    for concepts, words in WORDS.items():
        for word in fold(words).replace("_", "").split():
            entries[word] = entries.get(word, frozenset()) | frozenset(concepts.split())
    return entries


@cache
def _near_entries() -> dict[str, Concepts]:
    """The entries as OCR may misread them. The longer ones also have each letter deleted."""
    entries = {word.translate(_LOOKALIKES): found for word, found in _entries().items()}
    near: dict[str, Concepts] = {}
    for word, concepts in entries.items():
        if len(word) >= th.MIN_FUZZY_LETTERS:
            for shorter in _deletions(word):
                near.setdefault(shorter, concepts)
    return near | {word: concepts for word, concepts in entries.items() if len(word) > 2}


@cache
def _heads() -> tuple[str, ...]:
    return tuple(fold(COMPOUND_HEADS).split())


def _deletions(word: str) -> list[str]:
    """Each has a mark in place of one letter, so that two of them match only at the same place."""
    return [f"{word[:index]}?{word[index + 1 :]}" for index in range(len(word))]


@lru_cache(maxsize=20_000)
def _word(word: str, is_scanned: bool) -> Concepts:
    if len(word) > th.MAX_WORD_LETTERS:
        return UNKNOWN
    found = _entries().get(word) or _compound(word) or (is_scanned and _misread(word))
    if found or (found := _entries().get(word.rstrip("01]"))):
        return found
    head = next((head for head in _heads() if word.endswith(head) and word[len(head) + 2 :]), "")
    return _entries()[head] | UNKNOWN if head else UNKNOWN


def _compound(word: str) -> Concepts | None:
    """The concepts of a word that is wholly made of known ones, such as Rechnungsendbetrag."""
    entries = _entries()
    for cut in range(len(word) - 2, 2, -1):
        rest = word[cut:]
        if first := entries.get(word[:cut]):
            for tail in (rest, rest.removeprefix("s")):
                is_part = len(tail) > 3 or tail in ("nr", "no", "dt", "due", "tax", "btw", "amt")
                if is_part and (last := entries.get(tail) or _compound(tail)):
                    return first | last
    return None


@lru_cache(maxsize=20_000)
def _misread(word: str) -> Concepts | None:
    """The entry that differs by look-alike characters, or by one wrong, missing or extra letter."""
    near, word = _near_entries(), word.translate(_LOOKALIKES)
    if word in near or not th.MIN_FUZZY_LETTERS <= len(word) <= th.MAX_WORD_LETTERS:
        return near.get(word)
    missing = [f"{word[:index]}?{word[index:]}" for index in range(len(word) + 1)]
    extra = [word[:-1], word[1:]]  # a speck or a sign beside the word
    found = next((near[each] for each in _deletions(word) + missing + extra if each in near), None)
    return found | MISREAD if found else None
