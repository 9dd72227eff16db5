"""Find the pages that have every term of a query: the newest job first, its pages in order."""

from typing import NamedTuple

from django.db import connection
from django.db.models import Count, F, FloatField, Max, Min, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import GreaterThan

from docflow.accounts.models import Client
from docflow.search import index
from docflow.search.models import IDS_PER_JOB, Entry
from docflow.search.snippets import SnippetPart, snippet
from docflow.search.terms import Term, Variant, parse

# A full-text index is slowest for common words, which a scan of the newest pages finds at once.
RECENT_PAGES = 1000
RARE_SHARE, SELECTIVE_SHARE = 0.05, 0.5  # of the recent pages


class Hit(NamedTuple):
    job_id: int
    page: int
    snippet: list[SnippetPart]
    cursor: int  # as `after`, it gives the hits that follow this one


def search(
    text: str,
    client: Client | None = None,
    after: int | None = None,
    limit: int = 20,
    jobs: QuerySet | None = None,
) -> list[Hit]:
    """Everyone's pages, unless a client or some jobs are given.

    Raises DocumentError for a query that is too long.
    """
    if not (terms := parse(text)):
        return []
    matches = Matches(terms, client, after, jobs)
    found = list(matches.recent().only("text")[:limit])
    if len(found) < limit:
        found += matches.older(limit - len(found)).only("text")
    return [Hit(entry.job_id, entry.page, snippet(entry.text, terms), entry.id) for entry in found]


def within_job(job_id: int, terms: list[Term]) -> QuerySet[Entry]:
    """One job's pages that have every term, in order."""
    return index.of_job(job_id).filter(*map(_has, terms)).order_by("-id")


class Matches:
    """The pages with every term: the recent ones by a scan, and the older ones from the index."""

    def __init__(
        self, terms: list[Term], client: Client | None, after: int | None, jobs: QuerySet | None
    ) -> None:
        entries = Entry.objects.order_by("-id")
        if client:
            entries = entries.filter(client_id=client.pk)
        if after is not None:
            entries = entries.filter(id__lt=after)
        if jobs is not None:
            jobs = jobs.order_by().values("pk")
            entries = _of_jobs(entries, jobs)
        self._terms, self._client, self._jobs, self._entries = terms, client, jobs, entries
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
            return self._entries.filter(self._in_fts5(rare, count))
        indexed = self._entries.filter(_in_fulltext(rare), id__lte=highest_id)
        return indexed.filter(*map(_has, terms))[:count]

    def _in_fts5(self, rare: list[Term], count: int) -> Q:
        """FTS5 skips through the pages of a common word, but lists all those of a common prefix."""
        scanned = [term for term in self._terms if term.is_prefix and term.words[-1] not in rare]
        looked_up = [term for term in self._terms if term not in scanned] + rare
        phrases = {f"({' OR '.join(map(_fts5_phrase, term.variants))})" for term in looked_up}
        if self._client:
            phrases.add(f"client_id:{self._client.pk}")
        where = "search_tokens MATCH %s AND rowid <= %s"
        values = [" AND ".join(phrases), self._newest_old_id]
        for term in scanned:
            where += f" AND ({' OR '.join(['instr(tokens, %s)'] * len(term.variants))})"
            values += [variant.needle for variant in term.variants]
        if self._jobs is not None:
            job_ids, job_values = self._jobs.query.sql_with_params()
            where += f" AND rowid / {IDS_PER_JOB} IN ({job_ids})"
            values += job_values
        ids = f"SELECT rowid FROM search_tokens WHERE {where} ORDER BY rowid DESC LIMIT %s"
        return Q(id__in=RawSQL(ids, [*values, count]))


def _of_jobs(entries: QuerySet[Entry], job_ids: QuerySet) -> QuerySet[Entry]:
    """The range lets the database skip the pages of all earlier and later jobs."""
    ends = job_ids.aggregate(first=Min("pk"), last=Max("pk"))
    if ends["first"] is None:
        return entries.none()
    within = entries.filter(
        id__gte=ends["first"] * IDS_PER_JOB, id__lt=(ends["last"] + 1) * IDS_PER_JOB
    )
    job_id = (F("id") - F("id") % IDS_PER_JOB) / IDS_PER_JOB  # MySQL would keep a fraction
    return within.alias(job=job_id).filter(job__in=job_ids)


def _has(term: Term) -> Q:
    return Q(*(Q(tokens__contains=variant.needle) for variant in term.variants), _connector=Q.OR)


def _rarer_words(terms: list[Term], sample: QuerySet[Entry]) -> list[Term]:
    """The words that are worth looking up. The rest are checked on the pages that those give."""
    distinct = {word for term in terms for word in term.words}
    if index.all_have_bigrams():
        distinct |= {bigram for term in terms for bigram in term.bigrams}
    words = list(distinct)
    if len(words) == 1:
        return words
    counts = sample.aggregate(
        **{f"word{place}": Count("id", filter=_has(word)) for place, word in enumerate(words)}
    ).values()
    most = RECENT_PAGES * RARE_SHARE
    if min(counts) > most:  # none is rare, so it takes several to narrow the search
        most = max(min(counts), RECENT_PAGES * SELECTIVE_SHARE)
    return [word for word, count in zip(words, counts, strict=True) if count <= most]


def _fts5_phrase(variant: Variant) -> str:
    return f'"{" ".join(variant.codes)}"{"*" * variant.is_prefix}'


def _in_fulltext(rare: list[Term]) -> GreaterThan:
    """InnoDB lists all the pages of every word that it is given."""
    choices = ([one.codes[0] + "*" * one.is_prefix for one in word.variants] for word in rare)
    required = " ".join(f"+({' '.join(codes)})" for codes in choices)
    relevance = RawSQL("MATCH (tokens) AGAINST (%s IN BOOLEAN MODE)", [required], FloatField())
    return GreaterThan(relevance, 0)
