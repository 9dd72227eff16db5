"""The list of jobs. It pages by id and bounds its count, so a long table costs no more."""

from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from docflow.dashboard.jobs import actions
from docflow.dashboard.jobs.filters import JobFilters
from docflow.dashboard.pages import is_number, number, page, requires
from docflow.dashboard.wording import counted
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job

PAGE_SIZE = 50
# No index finds part of a name, so one request looks through this many jobs at most.
MAX_JOBS_SCANNED = 250_000
MAX_COUNTED = 10_000
# While jobs are selected, a live update names the page's rows here, so that they stay.
ROWS_HEADER = "X-Rows"


class JobPage(NamedTuple):
    jobs: list[Job]
    older: int | None  # as `before`, it gives the next page


@requires("jobs.view_job")
def job_list(request: HttpRequest) -> HttpResponse:
    if "door" in request.GET:  # bookmarks may have this earlier name of the protocol filter
        query = request.GET.copy()
        query.setlist("protocol", query.pop("door"))
        return redirect(f"{request.path}?{query.urlencode()}")
    filters = JobFilters(request.GET)
    matching, before = filters.jobs(), number(request, "before")
    pinned = [int(pk) for pk in request.headers.get(ROWS_HEADER, "").split() if is_number(pk)]
    if pinned:
        jobs, older = _same_rows(matching, pinned[:PAGE_SIZE])
    else:
        jobs, older = newest(matching, before, PAGE_SIZE)
    is_whole = not (pinned or before or older)
    return page(
        request,
        "dashboard/jobs.html",
        "Jobs",
        filters=filters,
        jobs=jobs,
        older=older,
        is_pinned=bool(pinned),
        matches=f"{counted(len(jobs), 'job')}." if is_whole else _count(matching),
        actions=actions.allowed(request),
        max_jobs=actions.MAX_JOBS_PER_ACTION,
    )


@requires("jobs.view_job")
def matching_ids(request: HttpRequest) -> JsonResponse:
    """The jobs that "Select all that match" selects."""
    limit = actions.MAX_JOBS_PER_ACTION
    ids = list(JobFilters(request.GET).jobs().values_list("id", flat=True)[: limit + 1])
    return JsonResponse({"ids": ids[:limit], "is_cut": len(ids) > limit})


def newest(jobs: QuerySet[Job], before: int | None, count: int) -> JobPage:
    before = before or _next_id()
    floor = max(before - MAX_JOBS_SCANNED, 0)
    within = jobs.filter(id__gte=floor, id__lt=before).order_by("-id")
    ids = list(within.values_list("id", flat=True)[: count + 1])
    found = list(with_row_details().filter(pk__in=ids[:count]).order_by("-id"))
    return JobPage(found, ids[count - 1] if len(ids) > count else floor or None)


def with_row_details() -> QuerySet[Job]:
    """Jobs, annotated with all that a row of the list shows."""
    deliveries = Delivery.objects.filter(job_id=OuterRef("pk"))
    # Written as an exclusion, or the database might start from every undelivered message.
    undelivered = deliveries.exclude(state=Delivery.State.DELIVERED)
    resubmissions = Job.objects.filter(resubmission_of=OuterRef("pk")).order_by("-id")
    return (
        Job.objects.with_progress()
        .select_related("client")
        .annotate(has_delivery=Exists(deliveries), is_undelivered=Exists(undelivered))
        .annotate(has_pending_delivery=Exists(undelivered.exclude(state=Delivery.State.GONE)))
        .annotate(resubmitted_as=Subquery(resubmissions.values("id")[:1]))
    )


def _same_rows(matching: QuerySet[Job], ids: list[int]) -> JobPage:
    """These jobs as they are now, whether or not they still match."""
    rest = newest(matching, min(ids), 1)
    jobs = list(with_row_details().filter(pk__in=ids).order_by("-id"))
    return JobPage(jobs, min(ids) if rest.jobs or rest.older else None)


def _count(matching: QuerySet[Job]) -> str:
    floor = _next_id() - MAX_JOBS_SCANNED
    count = matching.filter(id__gte=floor).order_by().values("id")[: MAX_COUNTED + 1].count()
    if count > MAX_COUNTED:
        return f"More than {counted(MAX_COUNTED, 'job')}."
    if Job.objects.filter(id__lt=floor).exists():
        return f"{counted(count, 'job')} among the newest {MAX_JOBS_SCANNED:,}."
    return f"{counted(count, 'job')}."


def _next_id() -> int:
    return (Job.objects.aggregate(last=Max("id"))["last"] or 0) + 1
