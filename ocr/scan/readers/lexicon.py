"""A language's word list, searched in the graph that its file stores it as."""

from collections.abc import Sequence
from functools import lru_cache

LAST_EDGE, ENDS_WORD, FLAG_BITS = 1, 4, 3
REMEMBERED = 8192  # words, and nodes
# The lists come from the web and have nearly every pair of letters, so for these languages the
# real words of one or two letters are given here.
SHORT_WORDS = {
    "deu": "ab am an da du er es im in ja ob so um wo zu dr fr nr st",
    "eng": "a i am an as at be by do go he if in is it me my no of oh on or so to up us we "
    "s t d m ll re ve co dr mr ms st",
    "fra": "a à y ai an au ce de du dû en es et eu il je la là le lu ma me ne ni on or ou où pu "
    "sa se si su ta te tu un va vu c d j l m n s t qu",
}


class Lexicon:
    """Each edge packs a letter, three flags and the next node; a node is its first edge's index."""

    def __init__(self, edges: Sequence[int], letters: Sequence[str], language: str) -> None:
        self._short_words = set(SHORT_WORDS.get(language, "").split())
        self._edges, self._letters = edges, letters
        self._letter_bits = len(letters).bit_length()
        self._has = lru_cache(REMEMBERED)(self._look_up)
        self._leaving = lru_cache(REMEMBERED)(self._edges_of)

    def __contains__(self, word: str) -> bool:
        return self._has(word)

    def _look_up(self, word: str) -> bool:
        """Whether it is listed as it is, or is a listed word in capitals or with a capital."""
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
