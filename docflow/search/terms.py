"""What a query asks for, and where a text has it."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from docflow.search.tokens import LONGEST_STEM, Token, pairs, readings, tokens
from ocr import DocumentError

LONGEST_QUERY = 500
MOST_TOKENS = 64
QUOTES = '"“”„«»「」'
TERM = regex.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]?(\*?)|([^\s{QUOTES}]+)")

Span = tuple[int, int]


class Term(NamedTuple):
    """Tokens that must follow one another. The last may be only the start of a word."""

    codes: tuple[str, ...]
    is_prefix: bool = False

    @property
    def needle(self) -> str:
        """What the `tokens` of an entry contain if its page has this term."""
        return f" {' '.join(self.codes)}{'' if self.is_prefix else ' '}"

    @property
    def words(self) -> list["Term"]:
        *whole, last = self.codes
        return [*(Term((code,)) for code in whole), Term((last,), self.is_prefix)]

    @property
    def pairs(self) -> list["Term"]:
        whole = self.codes[:-1] if self.is_prefix else self.codes
        return [Term((code,)) for code in pairs(whole)]


def parse(query: str) -> list[Term]:
    """Words, "phrases" and prefixes*. Punctuation inside a word makes it a phrase."""
    if len(query) > LONGEST_QUERY or len(tokens(query)) > MOST_TOKENS:
        raise DocumentError(
            "query_too_long",
            f"Search for at most {MOST_TOKENS} words and {LONGEST_QUERY} characters.",
        )
    terms = []
    for parts in TERM.findall(query):
        text = "".join(parts)
        if codes := [token.code for token in tokens(text)]:
            if is_prefix := text.endswith("*"):
                codes[-1] = codes[-1][:LONGEST_STEM]
            terms.append(Term(tuple(codes), is_prefix))
    return list(dict.fromkeys(terms))


def spans(text: str, terms: list[Term]) -> list[Span]:
    """Where the terms are in the text, in order, with those that overlap made one."""
    found = (span for each in readings(text) for term in terms for span in _occurrences(term, each))
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged


def _occurrences(term: Term, reading: list[Token]) -> Iterator[Span]:
    *whole, last = term.codes
    for index in range(len(whole), len(reading)):
        code = reading[index].code
        if code == last or (term.is_prefix and code.startswith(last)):
            run = reading[index - len(whole) : index + 1]
            if [token.code for token in run[:-1]] == whole:
                yield run[0].start, run[-1].end
