"""The list of jobs. It pages by id and counts nothing, so its cost does not grow with the table."""

from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse

from docflow.dashboard.jobs import actions
from docflow.dashboard.jobs.filters import Filters
from docflow.dashboard.pages import needs, number, page
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job

PAGE_SIZE = 50
# No index finds part of a name, so one request looks through this many jobs at most.
JOBS_SEARCHED = 250_000


class Slice(NamedTuple):
    jobs: list[Job]
    older: int | None  # as `before`, it gives the next slice


@needs("jobs.view_job")
def job_list(request: HttpRequest) -> HttpResponse:
    filters = Filters(request.GET)
    jobs, older = newest(filters.jobs(), number(request, "before"), PAGE_SIZE)
    return page(
        request,
        "dashboard/jobs.html",
        "Jobs",
        filters=filters,
        jobs=jobs,
        older=older,
        actions=actions.allowed(request),
        most_at_once=actions.MOST_AT_ONCE,
    )


def newest(jobs: QuerySet[Job], before: int | None, count: int) -> Slice:
    before = before or (Job.objects.aggregate(last=Max("id"))["last"] or 0) + 1
    floor = max(before - JOBS_SEARCHED, 0)
    within = jobs.filter(id__gte=floor, id__lt=before).order_by("-id")
    ids = list(within.values_list("id", flat=True)[: count + 1])
    found = list(described().filter(pk__in=ids[:count]).order_by("-id"))
    return Slice(found, ids[count - 1] if len(ids) > count else floor or None)


def described() -> QuerySet[Job]:
    """Jobs with all that a row shows of them."""
    deliveries = Delivery.objects.filter(job_id=OuterRef("pk"))
    # An exclusion, or the database might start from every delivery that is owed.
    owed = deliveries.exclude(state=Delivery.State.DELIVERED)
    return (
        Job.objects.with_progress()
        .select_related("client")
        .annotate(has_delivery=Exists(deliveries), is_undelivered=Exists(owed))
    )
