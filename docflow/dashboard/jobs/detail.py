"""The page of one job, and its downloads."""

from typing import Any

import msgspec
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from docflow.dashboard import viewer, wording
from docflow.dashboard.jobs import actions
from docflow.dashboard.jobs.listing import described
from docflow.dashboard.jobs.timeline import receiver, timeline
from docflow.dashboard.pages import needs, number, page, wants
from docflow.deliveries import outbox
from docflow.jobs import files
from docflow.jobs.models import Job, Result
from docflow.jobs.texts import batches
from docflow.pipeline.options import ENTITIES

MOST_ENTITIES = 200
MOST_FAILURES = 50


class Entity(msgspec.Struct):
    text: str
    label: str
    count: int
    pages: list[int]

    @property
    def kind(self) -> str:
        return wording.ENTITY_KINDS.get(self.label, self.label.replace("_", " ").capitalize())


class Entities(msgspec.Struct):
    entities: list[Entity]


@needs("jobs.view_job")
def job_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(described().select_related("document", "text_queue"), pk=pk)
    results = {result.name: result for result in job.results.all()}
    owed = outbox.owed(pk).defer("message")
    context: dict[str, Any] = {
        "job": job,
        "actions": _actions(request, job),
        "downloads": {name: label for name, label in wording.RESULTS.items() if name in results},
        "other_downloads": [name for name in results if name not in wording.RESULTS],
        "owed": [(delivery, receiver(delivery)) for delivery in owed],
        "events": timeline(job),
        "resubmissions": Job.objects.filter(resubmission_of=job).order_by("-id")[:10],
    }
    if job.is_batch:
        context["failures"] = batches.failures(job, MOST_FAILURES)
    elif wants(request, "viewer"):
        context |= _viewer(request, job)
    if ENTITIES in results and wants(request, "entities"):
        entities = _entities(results[ENTITIES])
        context |= {"entities": entities[:MOST_ENTITIES], "entity_count": len(entities)}
    return page(request, "dashboard/job.html", str(job), **context)


@needs("jobs.view_job")
def result(request: HttpRequest, pk: int, name: str) -> FileResponse:
    return files.download_result(get_object_or_404(Result, job=pk, name=name))


@needs("jobs.view_job")
def original(request: HttpRequest, pk: int) -> FileResponse:
    return files.download_original(get_object_or_404(Job.objects.documents(), pk=pk))


def _actions(request: HttpRequest, job: Any) -> dict[str, actions.Action]:
    """Those that would do something to this job as it stands."""
    fits = {
        "stop": not job.is_flagged and (job.status in Job.ACTIVE or job.is_undelivered),
        "resume": job.is_flagged,
        "priority": job.status not in Job.ENDED or job.is_undelivered,
        "resubmit": not job.is_batch,
        "redeliver": job.status in Job.ENDED and job.has_delivery and not job.is_flagged,
        "zip": not job.is_batch,
    }
    return {name: one for name, one in actions.allowed(request).items() if fits.get(name, True)}


def _viewer(request: HttpRequest, job: Job) -> dict[str, Any]:
    shown = min(number(request, "page") or 1, job.pages or 1)
    query = request.GET.get("q", "")
    context: dict[str, Any] = {"number": shown, "query": query}
    try:
        context["sheet"] = viewer.sheet(job, shown, query)
    except OSError:  # the rest of the page is needed most when the storage is down
        context["is_unreachable"] = True
    return context | {"unread": job.stored_pages.filter(number=shown, key="").first()}


def _entities(stored: Result) -> list[Entity]:
    with default_storage.open(stored.key) as file:
        return msgspec.json.decode(file.read(), type=Entities).entities
