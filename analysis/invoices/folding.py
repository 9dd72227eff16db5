"""Fold text to lower case without accents, for comparing it with the vocabulary."""

import unicodedata

_SPECIAL = {
    "ß": "s",
    "ł": "l",
    "ø": "o",
    "æ": "a",
    "ı": "i",
    "º": "°",
    "’": "'",
    "–": "-",
    "−": "-",
}


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        lower = chr(code).lower()[0]
        self[code] = _SPECIAL.get(lower) or unicodedata.normalize("NFD", lower)[0]
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """The result has the length of the text, so that a position in one is valid in the other."""
    return text.translate(_FOLDING)


def bare(text: str) -> str:
    """Only the letters and digits, folded."""
    return "".join(filter(str.isalnum, fold(text)))
