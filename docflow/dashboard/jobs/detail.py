"""The page of one job, and its downloads."""

from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from docflow.dashboard import entities, texts, viewer
from docflow.dashboard.jobs import actions, subdocuments
from docflow.dashboard.jobs.listing import with_row_details
from docflow.dashboard.jobs.timeline import receiver, timeline
from docflow.dashboard.pages import error_page, page, requires, wants
from docflow.deliveries import outbox
from docflow.jobs.models import Job, Result
from docflow.pipeline.outputs import DOCUMENT_FILE, FILE_LABELS
from docflow.web import downloads


@requires("jobs.view_job")
def job_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = with_row_details().select_related("document", "text_queue").filter(pk=pk).first()
    if not job:
        explanation = f"Job {pk} has been deleted, or never existed."
        return error_page(request, 404, "No such job", explanation)
    results = {result.name: result for result in job.results.all()}
    undelivered = outbox.undelivered(pk).defer("message")
    context: dict[str, Any] = {
        "job": job,
        "actions": _actions(request, job),
        "downloads": {name: label for name, label in FILE_LABELS.items() if name in results},
        "other_downloads": [
            name
            for name in results
            if name not in FILE_LABELS and not DOCUMENT_FILE.fullmatch(name)
        ],
        "undelivered": [(delivery, receiver(delivery)) for delivery in undelivered],
        "events": timeline(job),
        "resubmissions": Job.objects.filter(resubmission_of=job).order_by("-id")[:10],
    }
    if job.is_batch:
        context |= texts.batch_context(request, job)
    else:
        context |= subdocuments.context(request, job, results)
        if wants(request, "viewer"):
            context |= viewer.context(request, job)
        if job.options.modules and wants(request, "entities"):
            context |= entities.context(request, job)
    return page(request, "dashboard/job.html", str(job), **context)


@requires("jobs.view_job")
def result(request: HttpRequest, pk: int, name: str) -> FileResponse:
    """Named after its document, since every job's results have the same names."""
    stored = get_object_or_404(Result.objects.select_related("job"), job=pk, name=name)
    stem, _ = downloads.portable_name(stored.job)
    return downloads.download_result(stored, f"{stem} {name}")


@requires("jobs.view_job")
def original(request: HttpRequest, pk: int) -> FileResponse:
    return downloads.download_original(get_object_or_404(Job.objects.documents(), pk=pk))


def _actions(request: HttpRequest, job: Any) -> dict[str, actions.Action]:
    """The actions that would have an effect on this job in its present state."""
    fits = {
        "stop": not job.is_flagged and (job.status in Job.ACTIVE or job.has_pending_delivery),
        "resume": job.is_flagged,
        "priority": job.status not in Job.ENDED or job.has_pending_delivery,
        "resubmit": not job.is_batch
        and not (job.status == Job.Status.FAILED and job.resubmitted_as),
        "redeliver": job.status in Job.ENDED and job.has_delivery and not job.is_flagged,
        "zip": not job.is_batch,
    }
    return {name: one for name, one in actions.allowed(request).items() if fits.get(name, True)}
