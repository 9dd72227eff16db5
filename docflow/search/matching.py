"""Where a page's text has a query's terms, and which of those places is the best."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import regex

from docflow.search.terms import Term, Variant, significant
from docflow.search.tokens import PASSAGE_BREAK, IndexToken, token_streams

NEARBY_CHARACTERS = 100
SEPARATOR = regex.compile(rf"[\w{PASSAGE_BREAK}]")  # two terms with this between are not adjacent

Span = tuple[int, int]


class Occurrence(NamedTuple):
    start: int
    end: int
    term: int  # its place in the query


class Match(NamedTuple):
    """One term, or several side by side."""

    spans: list[Span]
    score: tuple[int, int, int]  # its significant terms, those nearby, and all its terms


def find(text: str, terms: list[Term]) -> list[Match]:
    """In the text's order. A stop word is part of a match only beside another term."""
    wanted = {terms.index(term) for term in significant(terms)}
    found = sorted(
        {
            Occurrence(start, end, place)
            for stream in token_streams(text)
            for place, term in enumerate(terms)
            for variant in term.variants
            for start, end in _occurrences(variant, stream)
        }
    )
    matches = []
    for group in _adjacent_groups(text, found):
        own = {occurrence.term for occurrence in group}
        if own & wanted:
            first = bisect_left(found, (group[0].start - NEARBY_CHARACTERS,))
            last = bisect_left(found, (group[-1].end + NEARBY_CHARACTERS,))
            near = {occurrence.term for occurrence in found[first:last]}
            matches.append(Match(_merged(group), (len(own & wanted), len(near & wanted), len(own))))
    return matches


def best(matches: list[Match]) -> Match:
    """The match with the highest score, and of those the first."""
    return max(matches, key=lambda match: match.score)


def spelled_as(query: str, text: str, matches: list[Match]) -> list[Match]:
    """Those with the query's own capitals and accents, which tell the name US from the word us."""
    wanted = _letters(query)
    return [
        match
        for match in matches
        if any(wanted in _letters(text[start:end]) for start, end in match.spans)
    ]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _occurrences(variant: Variant, stream: list[IndexToken]) -> Iterator[Span]:
    *whole, last = variant.codes
    for index in range(len(whole), len(stream)):
        code = stream[index].code
        if code == last or (variant.is_prefix and code.startswith(last)):
            run = stream[index - len(whole) : index + 1]
            if [token.code for token in run[:-1]] == whole:
                yield run[0].start, run[-1].end


def _adjacent_groups(text: str, found: list[Occurrence]) -> list[list[Occurrence]]:
    """Groups of occurrences that overlap, or that follow one another in the query's order."""
    groups: list[list[Occurrence]] = []
    end = 0
    for one in found:
        follows = groups and one.term > groups[-1][-1].term
        if one.start < end or (follows and not SEPARATOR.search(text, end, one.start)):
            groups[-1].append(one)
        else:
            groups.append([one])
        end = max(end, one.end)
    return groups


def _merged(group: list[Occurrence]) -> list[Span]:
    spans: list[Span] = []
    for start, end, _ in group:
        if spans and start <= spans[-1][1]:
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    return spans
