"""Finished documents as thumbnails, and the search through their text."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from docflow.dashboard.jobs.listing import newest
from docflow.dashboard.pages import needs, number, page
from docflow.jobs.models import Job
from docflow.search.models import Entry
from docflow.search.ranking import rank
from docflow.search.snippets import snippet
from docflow.search.terms import parse, spans
from ocr import DocumentError

THUMBNAILS = 24
HITS = 20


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
    next_skip = skip + HITS if skip + HITS < len(ranked) else None
    return {"hits": hits, "count": len(ranked), "next_skip": next_skip, "older": older}
