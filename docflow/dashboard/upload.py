"""Send files from a browser, one in each request, so that each has its own progress and fate."""

from pathlib import Path

from django.core.files import File
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

import docflow
from docflow.accounts.clients import staff_client
from docflow.accounts.models import Client
from docflow.core.errors import RequestError, as_request_error
from docflow.dashboard import audit
from docflow.dashboard.forms import UploadForm
from docflow.dashboard.jobs.listing import described
from docflow.dashboard.once import once
from docflow.dashboard.pages import is_number, needs, page
from docflow.jobs import control, protocols, submission
from docflow.jobs.models import Job
from docflow.pipeline.options import Options
from ocr import DocumentError
from ocr.limits import MAX_BYTES

SAMPLE = Path(docflow.__file__).with_name("sample.pdf")
MAX_WATCHED = 200


@needs("jobs.add_job")
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        context = {"form": UploadForm(), "most_bytes": MAX_BYTES, "most_watched": MAX_WATCHED}
        return page(request, "dashboard/upload.html", "Upload", **context)
    form = UploadForm(request.POST)
    if not form.is_valid():
        faults = [f"{field.label}: {error}" for field in form for error in field.errors]
        return JsonResponse({"message": " ".join(faults)}, status=400)
    if not (file := request.FILES.get("file")):
        return JsonResponse({"message": "No file arrived."}, status=400)
    order = submission.JobRequest(
        protocols.DASHBOARD, form.options(Options()), form.cleaned_data["priority"] or 0
    )
    try:
        job = _submit(request, form.cleaned_data["client"] or staff_client(), file, order)
    except (DocumentError, RequestError, OSError) as error:
        refusal = as_request_error(error)
        return JsonResponse(
            {"message": refusal.message}, status=refusal.status, headers=refusal.headers
        )
    return JsonResponse({"id": job.pk, "url": reverse("admin:job", args=[job.pk])}, status=202)


@needs("jobs.add_job")
def progress(request: HttpRequest) -> HttpResponse:
    """How far some uploaded jobs are."""
    ids = [pk for pk in request.GET.getlist("job") if is_number(pk)]
    jobs = described().filter(pk__in=ids[:MAX_WATCHED])
    return render(request, "dashboard/upload_progress.html", {"jobs": jobs})


@needs("jobs.add_job")
@once
def sample(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("admin:index")
    with SAMPLE.open("rb") as file:
        order = submission.JobRequest(protocols.DASHBOARD, Options())
        job = _submit(request, staff_client(), File(file, SAMPLE.name), order)
    return redirect("admin:job", job.pk)


def _submit(request: HttpRequest, client: Client, file: File, order: submission.JobRequest) -> Job:
    def on_accepted(job: Job) -> None:
        control.change_priority(job.pk, order.priority)  # a client's limit does not bind staff
        audit.record(request, "Uploaded", job)

    # The page sends a file's key again with each try. A try with other choices is another job.
    key = request.POST.get("key", "")
    idempotency_key = key and f"{protocols.DASHBOARD} {key} {order!r}"
    return submission.submit(client, file, order, idempotency_key, on_accept=on_accepted)
