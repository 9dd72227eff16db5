"""The callback, in the words that the old service's clients expect."""

from typing import Any

from django.conf import settings

from docflow.deliveries import outbox
from docflow.deliveries.messages import Attachment, Form
from docflow.jobs.models import Job
from docflow.pipeline.outputs import SEARCHABLE_PDF, media_type
from docflow.web.views import error_header, failure_of, warnings_header


def post_callback(job: Job) -> None:
    # Resubmitted without a PDF, it has nothing for a receiver that expects one with a success.
    if not job.callback_url or not job.options.wants("pdf", "pdfa"):
        return
    failure = failure_of(job, SEARCHABLE_PDF)
    status = {
        "statusCode": "-1" if failure else "1",
        "statusMessage": _failure_message(job) if failure else "Successfully OCRed",
    }
    fields = [(name, str(value)) for name, value in (identify(job) | status).items()]
    # The parts' wording is fixed and gives no cause, so headers carry it.
    headers = error_header(failure.code, failure.message) if failure else warnings_header(job)
    form = Form(job.details["method"], fields, _attachment(job), headers)
    outbox.post(job.pk, job.client_id, job.callback_url, form, job.priority)


def identify(job: Job) -> dict[str, Any]:
    """What the reply and the callback share. A reference that was not sent is left out."""
    reference = {"requestorReference": job.reference} if job.details["has_reference"] else {}
    return {"requestId": job.pk} | reference | {"requestToken": job.details["token"]}


def _failure_message(job: Job) -> str:
    if job.error_code == "timeout":
        return f"Request {job.pk} exceeded the {settings.TASK_TIMEOUT / 60:.4g} minute time-out."
    # Clients match this text, with its misspelling.
    return f"An internal error occured while processing the request {job.pk}"


def _attachment(job: Job) -> Attachment | None:
    result = job.results.filter(name=SEARCHABLE_PDF).first()
    name = f"{job.details['token']}.pdf"
    return Attachment(result.key, name, media_type(name)) if result else None
