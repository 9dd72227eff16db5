"""Rank documents by relevance, for the dashboard's search.

Scoring every match of a common word would take seconds, so matches are ranked a batch at a time,
from the newest. The first batch is all there is, unless a word is on very many pages.
"""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from django.db.models import QuerySet

from docflow.accounts.models import Client
from docflow.search.index import STREAM_SEPARATOR
from docflow.search.models import IDS_PER_JOB, Entry
from docflow.search.query import Matches
from docflow.search.terms import Term, significant

PAGES_PER_BATCH = 1000
# When the recent pages give this much, the word is too common to be worth looking up.
ENOUGH_DOCUMENTS, ENOUGH_PAGES = 20, 100


class Score(NamedTuple):
    """Coarse, so that documents that are much alike stay in order of age."""

    is_phrase: bool  # the terms stand side by side, as they were typed
    neighbours: int  # how many do so in twos, stop words apart
    mentions: int  # of the term with the fewest: 1, 2 or 3, 4 to 7, and so on, count as equal


class Ranked(NamedTuple):
    score: Score
    job_id: int
    best_page: int
    pages: list[int]


class Batch(NamedTuple):
    documents: list[Ranked]
    older: int | None  # as `after`, it gives the next batch


def rank(
    terms: list[Term],
    after: int | None = None,
    client: Client | None = None,
    jobs: QuerySet | None = None,
) -> Batch:
    """The documents that have all the terms on one page. See `query.search` for the filters."""
    if not terms:
        return Batch([], None)
    matches = Matches(terms, client, after, jobs)
    found = list(matches.recent().only("tokens"))
    if len(found) >= ENOUGH_PAGES or len({entry.job_id for entry in found}) >= ENOUGH_DOCUMENTS:
        has_more = matches.has_older_pages
    else:
        found += matches.older(PAGES_PER_BATCH - len(found)).only("tokens")
        has_more = len(found) == PAGES_PER_BATCH
    documents = [ranked(list(pages), terms) for _, pages in groupby(found, lambda e: e.job_id)]
    older = found[-1].job_id * IDS_PER_JOB if has_more else None
    return Batch(sorted(documents, reverse=True), older)


def ranked(entries: list[Entry], terms: list[Term]) -> Ranked:
    """One document's pages. It is as good as the best, so a book does not win by its length."""
    phrase = _pattern(*terms)
    neighbours = [_pattern(*two) for two in pairwise(significant(terms))]
    singles = [_pattern(term) for term in significant(terms)]

    def score(tokens: str) -> Score:
        # The later streams repeat words of the first, or have the page's only mention.
        first_stream = tokens.partition(STREAM_SEPARATOR)[0] + " "
        mentions = min(len(single.findall(first_stream)) for single in singles) or 1
        side_by_side = sum(bool(two.search(tokens)) for two in neighbours)
        return Score(bool(phrase.search(tokens)), side_by_side, mentions.bit_length())

    scores = {entry.page: score(entry.tokens) for entry in entries}
    best = max(scores, key=scores.__getitem__)
    return Ranked(scores[best], entries[0].job_id, best, list(scores))


def _pattern(*terms: Term) -> re.Pattern[str]:
    """Finds the terms side by side in an entry's tokens."""
    choices = (
        "|".join(" ".join(variant.codes) + r"\S*" * variant.is_prefix for variant in term.variants)
        for term in terms
    )
    return re.compile("".join(f" (?:{choice})" for choice in choices) + "(?= )")
