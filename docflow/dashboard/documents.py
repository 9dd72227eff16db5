"""Finished documents as thumbnails, and the search through their text."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from docflow.dashboard.jobs.listing import newest
from docflow.dashboard.pages import needs, number, page
from docflow.jobs.models import Job
from docflow.search.models import Entry
from docflow.search.query import search
from ocr import DocumentError
from ocr.limits import MAX_PAGES

THUMBNAILS = 24
HITS = 20
TEMPLATE, TITLE = "dashboard/documents.html", "Documents"


@needs("jobs.view_job")
def documents(request: HttpRequest) -> HttpResponse:
    before = number(request, "before")
    if query := request.GET.get("q", "").strip():
        return _found(request, query, before)
    done = Job.objects.filter(status=Job.Status.DONE).exclude(document=None)
    jobs, older = newest(done, before, THUMBNAILS)
    return page(request, TEMPLATE, TITLE, jobs=jobs, older=older)


def _found(request: HttpRequest, query: str, after: int | None) -> HttpResponse:
    try:
        hits = search(query, after=after, limit=HITS + 1)
    except DocumentError as error:
        return page(request, TEMPLATE, TITLE, query=query, refusal=error.message)
    jobs = Job.objects.select_related("client").in_bulk({hit.job_id for hit in hits})
    context: dict[str, Any] = {
        "hits": [(hit, jobs[hit.job_id]) for hit in hits[:HITS] if hit.job_id in jobs]
    }
    if len(hits) > HITS:
        last, following = hits[HITS - 1 :]
        context["older"] = last.cursor
        if following.job_id == last.job_id:  # a book could fill screen after screen
            context["next_document"] = Entry.id_for(last.job_id, MAX_PAGES)
    return page(request, TEMPLATE, TITLE, query=query, **context)
