"""Find the pages that have every term of a query: the newest job first, its pages in order."""

from typing import NamedTuple

from django.db import connection
from django.db.models import BooleanField, Count, Q, QuerySet
from django.db.models.expressions import RawSQL

from docflow.accounts.models import Client
from docflow.search.models import Entry
from docflow.search.snippets import Part, snippet
from docflow.search.terms import Term, parse, spans

# A full-text index is slowest for what is on most pages, which a look at the newest finds at once.
RECENT_PAGES = 1000
COMMON_SHARE = 0.05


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
    entries = Entry.objects.order_by("-id")
    if client:
        entries = entries.filter(client_id=client.pk)
    if after is not None:
        entries = entries.filter(id__lt=after)
    edge = entries.values_list("id", flat=True)[RECENT_PAGES : RECENT_PAGES + 1].first() or 0
    recent = entries.filter(id__gt=edge)
    found = _first(recent.filter(*map(_has, terms)), limit)
    if edge and len(found) < limit:
        wanted = limit - len(found)
        if connection.vendor == "sqlite":
            older = entries.filter(_in_fts5(terms, client, edge, wanted))
        else:
            older = entries.filter(_in_fulltext(terms, recent), *map(_has, terms), id__lte=edge)
        found += _first(older, wanted)
    return [
        Hit(entry.job_id, entry.page, snippet(entry.text, spans(entry.text, terms)), entry.id)
        for entry in found
    ]


def _first(entries: QuerySet[Entry], count: int) -> list[Entry]:
    return list(entries.only("text")[:count])


def _has(term: Term) -> Q:
    return Q(tokens__contains=term.needle)


def _in_fts5(terms: list[Term], client: Client | None, highest_id: int, count: int) -> Q:
    phrases = [f'"{" ".join(term.codes)}"{"*" * term.is_prefix}' for term in terms]
    if client:
        phrases.append(f"client_id:{client.pk}")
    ids = (
        "SELECT rowid FROM search_tokens WHERE search_tokens MATCH %s AND rowid <= %s "
        "ORDER BY rowid DESC LIMIT %s"
    )
    return Q(id__in=RawSQL(ids, [" AND ".join(phrases), highest_id, count]))


def _in_fulltext(terms: list[Term], sample: QuerySet[Entry]) -> RawSQL:
    """Narrow the search by its rarer words. InnoDB would list every page of a common one."""
    words = list(dict.fromkeys(word for term in terms for word in term.words))
    counts = sample.aggregate(
        **{f"word{index}": Count("id", filter=_has(word)) for index, word in enumerate(words)}
    ).values()
    most = max(min(counts), RECENT_PAGES * COMMON_SHARE)
    rare = [word for word, count in zip(words, counts, strict=True) if count <= most]
    required = " ".join(f"+{word.codes[0]}{'*' * word.is_prefix}" for word in rare)
    return RawSQL("MATCH (tokens) AGAINST (%s IN BOOLEAN MODE)", [required], BooleanField())
