"""The callback of a job that came through the API."""

from rest_framework.renderers import JSONRenderer

from docflow.api.responses import describe
from docflow.deliveries import outbox
from docflow.deliveries.messages import SignedJson
from docflow.jobs.models import Job


def post_webhook(job: Job) -> None:
    if not job.callback_url:
        return
    ended = Job.objects.with_progress().get(pk=job.pk)
    data = describe(ended, job.details["origin"])
    event = {"type": f"job.{job.status}", "timestamp": data["ended_at"], "data": data}
    message = SignedJson(JSONRenderer().render(event).decode())
    outbox.post(job.pk, job.client_id, job.callback_url, message, job.priority)
