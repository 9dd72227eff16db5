"""Finished documents as thumbnails, and the search through their text."""

from django.http import HttpRequest, HttpResponse

from docflow.dashboard.jobs.listing import newest
from docflow.dashboard.pages import needs, number, page
from docflow.jobs.models import Job
from docflow.search.query import search
from ocr import DocumentError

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
    return page(
        request,
        TEMPLATE,
        TITLE,
        query=query,
        hits=[(hit, jobs[hit.job_id]) for hit in hits[:HITS] if hit.job_id in jobs],
        older=hits[HITS - 1].cursor if len(hits) > HITS else None,
    )
