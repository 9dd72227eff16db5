"""Find the pages that have every term of a query: the newest job first, its pages in order."""

from typing import NamedTuple

from django.db import connection
from django.db.models import Count, FloatField, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import GreaterThan

from docflow.accounts.models import Client
from docflow.search.index import has_pairs
from docflow.search.models import Entry
from docflow.search.snippets import Part, snippet
from docflow.search.terms import Term, parse, spans

# A full-text index is slowest for what is on most pages, which a look at the newest finds at once.
RECENT_PAGES = 1000
RARE_SHARE, TELLING_SHARE = 0.05, 0.5  # of the recent pages


class Hit(NamedTuple):
    job_id: int
    page: int
    snippet: list[Part]
    cursor: int  # as `after`, it gives the hits that follow this one


def search(
    text: str, client: Client | None = None, after: int | None = None, limit: int = 20
) -> list[Hit]:
    """Without a client, everyone's pages. Raises DocumentError for a query that is too long."""
    if not (terms := parse(text)):
        return []
    matches = Matches(terms, client, after)
    found = list(matches.recent().only("text")[:limit])
    if len(found) < limit:
        found += matches.older(limit - len(found)).only("text")
    return [
        Hit(entry.job_id, entry.page, snippet(entry.text, spans(entry.text, terms)), entry.id)
        for entry in found
    ]


class Matches:
    """The pages with every term: the recent ones by a scan, and the older ones from the index."""

    def __init__(self, terms: list[Term], client: Client | None, after: int | None) -> None:
        entries = Entry.objects.order_by("-id")
        if client:
            entries = entries.filter(client_id=client.pk)
        if after is not None:
            entries = entries.filter(id__lt=after)
        self._terms, self._client, self._entries = terms, client, entries
        ids = entries.values_list("id", flat=True)
        self._newest_old_id = ids[RECENT_PAGES : RECENT_PAGES + 1].first() or 0
        self._recent_pages = entries.filter(id__gt=self._newest_old_id)

    @property
    def has_older_pages(self) -> bool:
        return bool(self._newest_old_id)

    def recent(self) -> QuerySet[Entry]:
        return self._recent_pages.filter(*map(_has, self._terms))

    def older(self, count: int) -> QuerySet[Entry]:
        if not self.has_older_pages:
            return self._entries.none()
        terms, highest_id = self._terms, self._newest_old_id
        rare = _rarer_words(terms, self._recent_pages)
        if connection.vendor == "sqlite":
            return self._entries.filter(_in_fts5(terms, rare, self._client, highest_id, count))
        indexed = self._entries.filter(_in_fulltext(rare), id__lte=highest_id)
        return indexed.filter(*map(_has, terms))[:count]


def _has(term: Term) -> Q:
    return Q(tokens__contains=term.needle)


def _rarer_words(terms: list[Term], sample: QuerySet[Entry]) -> list[Term]:
    """The words that are worth looking up. The rest are checked on the pages that those give."""
    words = list({word for term in terms for word in term.words})
    if has_pairs():
        words += {pair for term in terms for pair in term.pairs}
    if len(words) == 1:
        return words
    counts = sample.aggregate(
        **{f"word{index}": Count("id", filter=_has(word)) for index, word in enumerate(words)}
    ).values()
    most = RECENT_PAGES * RARE_SHARE
    if min(counts) > most:  # none is rare, so it takes several to narrow the search
        most = max(min(counts), RECENT_PAGES * TELLING_SHARE)
    return [word for word, count in zip(words, counts, strict=True) if count <= most]


def _in_fts5(
    terms: list[Term], rare: list[Term], client: Client | None, highest_id: int, count: int
) -> Q:
    """FTS5 skips through the pages of a common word, but lists all those of a common prefix."""
    looked_up = [term for term in terms if not term.is_prefix or term.words[-1] in rare] + rare
    phrases = {f'"{" ".join(term.codes)}"{"*" * term.is_prefix}' for term in looked_up}
    if client:
        phrases.add(f"client_id:{client.pk}")
    needles = [term.needle for term in terms if term not in looked_up]
    ids = (
        "SELECT rowid FROM search_tokens WHERE search_tokens MATCH %s AND rowid <= %s"
        f"{' AND instr(tokens, %s)' * len(needles)} ORDER BY rowid DESC LIMIT %s"
    )
    return Q(id__in=RawSQL(ids, [" AND ".join(phrases), highest_id, *needles, count]))


def _in_fulltext(rare: list[Term]) -> GreaterThan:
    """InnoDB lists all the pages of every word that it is given."""
    required = " ".join(f"+{word.codes[0]}{'*' * word.is_prefix}" for word in rare)
    relevance = RawSQL("MATCH (tokens) AGAINST (%s IN BOOLEAN MODE)", [required], FloatField())
    return GreaterThan(relevance, 0)
