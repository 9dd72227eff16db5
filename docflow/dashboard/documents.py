"""Finished documents as thumbnails, and the search through their text."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from docflow.dashboard.jobs.filters import Filters
from docflow.dashboard.jobs.listing import newest
from docflow.dashboard.pages import needs, number, page
from docflow.jobs.models import Job
from docflow.search.models import Entry
from docflow.search.ranking import rank
from docflow.search.snippets import snippet
from docflow.search.terms import QUOTES, parse, spans
from ocr import DocumentError

THUMBNAILS = 24
HITS = 20
NAMES = 5


@needs("jobs.view_job")
def documents(request: HttpRequest) -> HttpResponse:
    before = number(request, "before")
    if query := request.GET.get("q", "").strip():
        context = _found(query, before, number(request, "skip") or 0)
    else:
        done = Job.objects.filter(status=Job.Status.DONE).exclude(document=None)
        context = newest(done, before, THUMBNAILS)._asdict()
    return page(request, "dashboard/documents.html", "Documents", query=query, **context)


def _found(query: str, before: int | None, skip: int) -> dict[str, Any]:
    try:
        terms = parse(query)
    except DocumentError as error:
        return {"refusal": error.message}
    ranked, older = rank(terms, before)
    shown = {Entry.id_for(hit.job_id, hit.best_page): hit for hit in ranked[skip : skip + HITS]}
    texts = dict(Entry.objects.filter(pk__in=shown).values_list("pk", "text"))
    jobs = Job.objects.select_related("client").in_bulk([hit.job_id for hit in shown.values()])
    hits = [
        (hit, jobs[hit.job_id], snippet(texts[pk], spans(texts[pk], terms)))
        for pk, hit in shown.items()
        if pk in texts and hit.job_id in jobs  # it may have been deleted just now
    ]
    is_first_screen = not (before or skip)
    next_skip = skip + HITS if skip + HITS < len(ranked) else None
    found = {"hits": hits, "count": len(ranked), "next_skip": next_skip, "older": older}
    return found | _named(query) if is_first_screen else found


def _named(query: str) -> dict[str, Any]:
    """People look for a document by its name too, and that need not be in its text."""
    name = query.translate(str.maketrans("", "", f"{QUOTES}*")).strip()
    jobs = newest(Filters({"q": name}).jobs(), None, NAMES).jobs if name else []
    return {"name": name, "named": jobs}
