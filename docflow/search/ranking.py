"""Search as a person wants it: each document once, and the likeliest first.

Scoring every match of a common word would take seconds, so matches are ranked a batch at a time,
from the newest. The first batch is all there is, unless a word is on very many pages.
"""

import re
from itertools import groupby
from typing import NamedTuple

from docflow.search.models import IDS_FOR_A_JOB, Entry
from docflow.search.query import Matches
from docflow.search.terms import Term

PAGES_IN_A_BATCH = 1000
# When the recent pages give this much, the word is too common to be worth looking up.
ENOUGH_DOCUMENTS, ENOUGH_PAGES = 20, 100


class Score(NamedTuple):
    """Coarse, so that documents that are much alike stay in order of age."""

    is_phrase: bool  # the terms stand side by side, as they were typed
    mentions: int  # of the term with the fewest: 1, 2 or 3, 4 to 7, and so on, count as equal


class Ranked(NamedTuple):
    score: Score
    job_id: int
    best_page: int
    pages: list[int]


class Batch(NamedTuple):
    documents: list[Ranked]
    older: int | None  # as `after`, it gives the next batch


def rank(terms: list[Term], after: int | None = None) -> Batch:
    """Everyone's documents that have all the terms on one page."""
    if not terms:
        return Batch([], None)
    matches = Matches(terms, None, after)
    found = list(matches.recent().only("tokens"))
    if len(found) >= ENOUGH_PAGES or len({entry.job_id for entry in found}) >= ENOUGH_DOCUMENTS:
        has_more = matches.has_older_pages
    else:
        found += matches.older(PAGES_IN_A_BATCH - len(found)).only("tokens")
        has_more = len(found) == PAGES_IN_A_BATCH
    documents = [_ranked(list(pages), terms) for _, pages in groupby(found, lambda e: e.job_id)]
    older = found[-1].job_id * IDS_FOR_A_JOB if has_more else None
    return Batch(sorted(documents, reverse=True), older)


def _ranked(entries: list[Entry], terms: list[Term]) -> Ranked:
    """A document is as good as its best page, so a book does not win by its length."""
    phrase = Term(tuple(code for term in terms for code in term.codes), terms[-1].is_prefix).needle
    scores = {
        entry.page: Score(phrase in entry.tokens, _fewest(terms, entry.tokens).bit_length())
        for entry in entries
    }
    best = max(scores, key=scores.__getitem__)
    return Ranked(scores[best], entries[0].job_id, best, list(scores))


def _fewest(terms: list[Term], tokens: str) -> int:
    # Not `str.count`, since two mentions in a row share the space between them.
    patterns = (term.needle if term.is_prefix else f"{term.needle[:-1]}(?= )" for term in terms)
    return min(len(re.findall(pattern, tokens)) for pattern in patterns)
