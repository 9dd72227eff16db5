"""Parse a query into terms."""

from typing import NamedTuple

import regex

from docflow.search import plurals
from docflow.search.tokens import (
    MAX_STEM_LENGTH,
    PREFIX,
    IndexToken,
    bigrams,
    encode,
    tokens,
    ungrouped,
)
from ocr import DocumentError

MAX_QUERY_LENGTH = 500
MAX_TOKENS = 64
QUOTES = '"“”„«»「」'
TERM = regex.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]?(\*?)|([^\s{QUOTES}]+)")

# A page must have these like any other word, but they are highlighted only beside another term.
STOP_WORDS = frozenset(
    token.code
    for token in tokens(
        "an and are as at be by for from in is it of on or that the this to was with "
        "das dem den der des die ein eine im mit und von zu au de du en et la le les un une "
        "con del el las los por que di il het een van"
    )
)


class Variant(NamedTuple):
    """Tokens that must follow one another. The last may be only the start of a word."""

    codes: tuple[str, ...]
    is_prefix: bool = False

    @property
    def needle(self) -> str:
        """What the `tokens` of an entry contain if its page has this variant."""
        return f" {' '.join(self.codes)}{'' if self.is_prefix else ' '}"

    @property
    def words(self) -> list["Variant"]:
        *whole, last = self.codes
        return [*(Variant((code,)) for code in whole), Variant((last,), self.is_prefix)]

    @property
    def bigrams(self) -> list["Variant"]:
        whole = self.codes[:-1] if self.is_prefix else self.codes
        return [Variant((code,)) for code in bigrams(whole)]


class Term(NamedTuple):
    """A word or a phrase. A page must have one of its variants, of which the first is as typed."""

    variants: tuple[Variant, ...]

    @property
    def is_prefix(self) -> bool:
        return self.variants[0].is_prefix

    @property
    def is_stop_word(self) -> bool:
        """A single letter or digit counts as one."""
        code, *more = self.variants[0].codes
        return not (more or self.is_prefix) and (code in STOP_WORDS or len(code) == len(PREFIX) + 1)

    @property
    def words(self) -> list["Term"]:
        """Terms of one token each, all of which a page has if it has this term."""
        return _by_position([variant.words for variant in self.variants])

    @property
    def bigrams(self) -> list["Term"]:
        """Like `words`, with the tokens that stand for two neighbours."""
        return _by_position([variant.bigrams or variant.words for variant in self.variants])


def parse(query: str) -> list[Term]:
    """Words, "phrases" and prefixes*. Punctuation inside a word makes it a phrase."""
    typed = tokens(query) if len(query) <= MAX_QUERY_LENGTH else None
    if typed is None or len(typed) > MAX_TOKENS:
        raise DocumentError(
            "query_too_long",
            f"Search for at most {MAX_TOKENS} words and {MAX_QUERY_LENGTH} characters.",
        )
    # Of the whole query, because spaces cut a number such as 1 240,00 into several terms.
    token_streams = [typed, *ungrouped(query, typed)]
    terms = [_term(part, token_streams) for part in TERM.finditer(query) if tokens(part[0])]
    return list(dict.fromkeys(terms))


def significant(terms: list[Term]) -> list[Term]:
    return [term for term in terms if not term.is_stop_word] or terms


def _term(part: regex.Match[str], token_streams: list[list[IndexToken]]) -> Term:
    is_prefix = "".join(part.groups("")).endswith("*")
    variants = []
    for stream in token_streams:
        codes = [one.code for one in stream if one.start < part.end() and one.end > part.start()]
        if is_prefix:
            codes[-1] = codes[-1][:MAX_STEM_LENGTH]
        variants.append(Variant(tuple(codes), is_prefix))
    *before, last = variants[0].codes
    is_quoted = part[3] is None
    if not (is_quoted or is_prefix or last in STOP_WORDS) and last.isalpha():
        forms = plurals.other_forms(last.removeprefix(PREFIX))
        variants += [Variant((*before, encode(form))) for form in forms]
    return Term(tuple(dict.fromkeys(variants)))


def _by_position(rows: list[list[Variant]]) -> list[Term]:
    """The first of every row as one term, then the second, and so on. Short rows repeat."""
    return [
        Term(tuple(dict.fromkeys(row[index % len(row)] for row in rows)))
        for index in range(max(map(len, rows)))
    ]
