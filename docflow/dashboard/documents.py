"""Finished documents as thumbnails, and the search through their text."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.utils.http import urlencode

from docflow.dashboard.jobs.filters import JobFilters
from docflow.dashboard.jobs.listing import newest
from docflow.dashboard.pages import number, page, requires
from docflow.jobs import subdocuments
from docflow.jobs.models import Job, StoredSubdocument
from docflow.search.models import Entry
from docflow.search.names import containing
from docflow.search.ranking import Ranked, rank
from docflow.search.snippets import SnippetPart, snippet
from docflow.search.terms import QUOTES, parse
from ocr import DocumentError

THUMBNAILS_PER_PAGE = 24
HITS_PER_PAGE = 20
MAX_NAME_MATCHES = 10
MAX_LISTED_PAGES = 12  # of those that match in one file
FILTERS = ("client", "since", "until")  # of those that the job list has


class Hit(NamedTuple):
    ranked: Ranked
    job: Job
    snippet: list[SnippetPart]
    subdocument: StoredSubdocument | None  # the one that has the best page
    pages: list[tuple[int, StoredSubdocument | None]]


@requires("jobs.view_job")
def documents(request: HttpRequest) -> HttpResponse:
    before, query = number(request, "before"), request.GET.get("q", "").strip()
    chosen = {name: request.GET[name] for name in FILTERS if request.GET.get(name)}
    filters = JobFilters(chosen)
    context: dict[str, Any] = {"query": query, "is_filtered": bool(chosen)}
    if not filters.is_valid():
        context["error"] = "Correct the filters above."
    elif query:
        skip = number(request, "skip") or 0
        context |= _found(query, filters, before, skip)
        if not (before or skip):
            context |= _named(query, chosen)
    else:
        done = filters.jobs().filter(status=Job.Status.DONE).exclude(document=None)
        context |= newest(done, before, THUMBNAILS_PER_PAGE)._asdict()
    form = [filters[name] for name in FILTERS]
    return page(request, "dashboard/documents.html", "Documents", form=form, **context)


def _found(query: str, filters: JobFilters, before: int | None, skip: int) -> dict[str, Any]:
    try:
        terms = parse(query)
    except DocumentError as error:
        return {"error": error.message}
    chosen = filters.cleaned_data
    dated = filters.jobs() if chosen["since"] or chosen["until"] else None
    ranked, older = rank(terms, before, chosen["client"], dated)
    end = skip + HITS_PER_PAGE
    shown = {Entry.id_for(hit.job_id, hit.best_page): hit for hit in ranked[skip:end]}
    texts = dict(Entry.objects.filter(pk__in=shown).values_list("pk", "text"))
    jobs = Job.objects.select_related("client").in_bulk([hit.job_id for hit in shown.values()])
    holding = subdocuments.holding(
        (hit.job_id, number)
        for hit in shown.values()
        for number in (hit.best_page, *hit.pages[:MAX_LISTED_PAGES])
    )
    hits = [
        Hit(
            hit,
            jobs[hit.job_id],
            snippet(texts[pk], terms),
            holding.get((hit.job_id, hit.best_page)),
            [
                (number, holding.get((hit.job_id, number)))
                for number in hit.pages[:MAX_LISTED_PAGES]
            ],
        )
        for pk, hit in shown.items()
        if pk in texts and hit.job_id in jobs  # it may have been deleted just now
    ]
    next_skip = end if end < len(ranked) else None
    return {"hits": hits, "count": len(ranked), "next_skip": next_skip, "older": older}


def _named(query: str, chosen: dict[str, str]) -> dict[str, Any]:
    """People look for a document by its name too, and that need not be in its text."""
    if not (name := query.translate(str.maketrans("", "", f"{QUOTES}*")).strip()):
        return {}
    asked = chosen | {"q": name}
    jobs = JobFilters(asked).jobs()
    named = newest(jobs, None, MAX_NAME_MATCHES)
    count = jobs.count() if named.older else len(named.jobs)
    inside = StoredSubdocument.objects.filter(containing(name, "name"))
    if chosen:
        inside = inside.filter(job__in=JobFilters(chosen).jobs())
    newest_inside = inside.select_related("job").defer("pages").order_by("-id")
    return {
        "named": named.jobs,
        "named_count": count,
        "named_filters": urlencode(asked),
        "named_subdocuments": newest_inside[:MAX_NAME_MATCHES],
    }
