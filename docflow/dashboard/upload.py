"""Upload from a browser: one file a request, so that each has its own progress and outcome."""

from django.conf import settings
from django.core.files import File
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from docflow.accounts.clients import staff_client
from docflow.accounts.models import Client
from docflow.core.errors import RequestError, as_request_error
from docflow.dashboard import audit
from docflow.dashboard.forms import UploadForm
from docflow.dashboard.idempotency import idempotent
from docflow.dashboard.jobs.listing import with_row_details
from docflow.dashboard.pages import is_number, page, requires
from docflow.jobs import control, protocols, submission
from docflow.jobs.models import Job
from docflow.pipeline.options import Options
from ocr import DocumentError
from ocr.limits import MAX_BYTES

SAMPLE = settings.PACKAGE / "sample.pdf"
MAX_FOLLOWED_JOBS = 200


@requires("jobs.add_job")
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        context = {"form": UploadForm(), "max_bytes": MAX_BYTES, "max_followed": MAX_FOLLOWED_JOBS}
        return page(request, "dashboard/upload.html", "Upload", **context)
    form = UploadForm(request.POST)
    if not form.is_valid():
        problems = [f"{field.label}: {error}" for field in form for error in field.errors]
        return JsonResponse({"message": " ".join(problems)}, status=400)
    if not (file := request.FILES.get("file")):
        return JsonResponse({"message": "No file arrived."}, status=400)
    job_request = submission.JobRequest(
        protocols.DASHBOARD, form.options(Options()), form.cleaned_data["priority"] or 0
    )
    try:
        job = _submit(request, form.cleaned_data["client"] or staff_client(), file, job_request)
    except (DocumentError, RequestError, OSError) as error:
        answer = as_request_error(error)
        return JsonResponse(
            {"message": answer.message}, status=answer.status, headers=answer.headers
        )
    return JsonResponse({"id": job.pk, "url": reverse("admin:job", args=[job.pk])}, status=202)


@requires("jobs.add_job")
def progress(request: HttpRequest) -> HttpResponse:
    """How far some uploaded jobs are."""
    ids = [pk for pk in request.GET.getlist("job") if is_number(pk)]
    jobs = with_row_details().filter(pk__in=ids[:MAX_FOLLOWED_JOBS])
    return render(request, "dashboard/upload_progress.html", {"jobs": jobs})


@requires("jobs.add_job")
@idempotent
def sample(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("admin:index")
    with SAMPLE.open("rb") as file:
        job_request = submission.JobRequest(protocols.DASHBOARD, Options())
        job = _submit(request, staff_client(), File(file, SAMPLE.name), job_request)
    return redirect("admin:job", job.pk)


def _submit(
    request: HttpRequest, client: Client, file: File, job_request: submission.JobRequest
) -> Job:
    def on_accepted(job: Job) -> None:
        # A client's highest priority does not bind staff.
        control.change_priority(job.pk, job_request.priority)
        audit.record(request, "Uploaded", job)

    # The page sends a file's key again with each retry. Other choices make another job.
    key = request.POST.get("key", "")
    idempotency_key = key and f"{protocols.DASHBOARD} {key} {job_request!r}"
    return submission.submit(client, file, job_request, idempotency_key, on_accept=on_accepted)
