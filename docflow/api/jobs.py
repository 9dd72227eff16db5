"""The routes for jobs. Each parses its request and calls a function in `docflow.jobs`."""

from typing import Any

from django.http import FileResponse, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from docflow.accounts import grants
from docflow.accounts.models import Activity
from docflow.api import parameters, responses
from docflow.api.base import ClientView
from docflow.api.parameters import JobFilterSerializer, validate_data
from docflow.api.responses import JobSerializer
from docflow.core.database import transactional
from docflow.deliveries.models import Delivery
from docflow.jobs import control, protocols, submission
from docflow.jobs.models import Job
from docflow.operations import retention
from docflow.pipeline.options import Options
from docflow.search.names import containing
from docflow.web import archives, downloads
from docflow.web.long_polling import wait_for_end

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="A request that repeats the key gets the first one's job.",
)
RETRY_AFTER = OpenApiParameter(
    "Retry-After", int, location="header", description="Seconds to wait.", response=[429]
)
NEW_JOB = {
    202: JobSerializer,
    429: OpenApiResponse(
        responses.ErrorSerializer,
        "`too_many_jobs`: the client has as many unfinished jobs as it may. Try again later.",
    ),
}
FILE = {(200, "*/*"): bytes}


class Jobs(ClientView):
    serializer_class = JobSerializer

    @extend_schema(parameters=[JobFilterSerializer], responses=responses.JobPageSerializer)
    def list_jobs(self, request: Request) -> Response:
        """List jobs, the newest first."""
        filters = validate_data(JobFilterSerializer, request.query_params)
        limit, cursor = filters.pop("limit"), filters.pop("cursor", parameters.MAX_ID)
        jobs = Job.objects.filter(client=self.client, pk__lt=cursor)
        if name := filters.pop("file_name", ""):
            jobs = jobs.filter(containing(name, "file_name"))
        # Select only the ids first, so that a covering index can answer the filter.
        ids = list(jobs.filter(**filters).order_by("-id").values_list("pk", flat=True)[: limit + 1])
        # Fetch by id alone: given the client and an order too, MariaDB scans all its jobs.
        found = Job.objects.with_progress().prefetch_related("results").in_bulk(ids)
        rows = [found[pk] for pk in ids[:limit] if pk in found]
        page = {"next": self.next_url(ids, limit), "results": rows}
        return Response(responses.JobPageSerializer(page, context={"origin": self.origin}).data)

    @extend_schema(
        parameters=[parameters.WaitSerializer, IDEMPOTENCY_KEY, RETRY_AFTER],
        request={
            "multipart/form-data": parameters.SubmissionSerializer,
            "application/json": parameters.BucketSubmissionSerializer,
        },
        responses=NEW_JOB,
    )
    def submit(self, request: Request) -> Response:
        """Submit a file, or one that is in a bucket."""
        seconds, fields = self._wait_seconds(), self._fields(parameters.SubmissionSerializer)
        job_request = submission.JobRequest(
            protocol=protocols.API,
            options=Options().updated(fields),
            priority=fields.get("priority", 0),
            reference=fields.get("reference", ""),
            callback_url=fields.get("callback_url", ""),
            details={"origin": self.origin},
        )
        idempotency_key = request.headers.get(IDEMPOTENCY_KEY.name, "")
        if "file" in fields:
            job = submission.submit(self.client, fields["file"], job_request, idempotency_key)
        else:
            job = submission.submit_object(
                self.client, fields["bucket"], fields["key"], job_request, idempotency_key
            )
        return self._accepted(job, seconds)

    @extend_schema(parameters=[parameters.WaitSerializer])
    def get_job(self, request: Request, id: str) -> Response:
        """Get a job, or wait for it to end."""
        response, seconds = self._current(id), self._wait_seconds()
        if seconds and response.data["status"] in Job.ACTIVE:
            wait_for_end(int(id), seconds)
            return self._current(id)
        return response

    @extend_schema(request=parameters.PriorityChangeSerializer)
    def change_priority(self, request: Request, id: str) -> Response:
        """Change a job's priority."""
        job, fields = self._job(id), self._fields(parameters.PriorityChangeSerializer)
        control.change_priority(job.pk, **fields)
        return self._current(id)

    def delete_job(self, request: Request, id: str) -> Response:
        """Remove a job with its results, and its document if no other job has it."""
        _delete(self._job(id), self.author)
        return Response(status=204)

    @extend_schema(request=None)
    def stop(self, request: Request, id: str) -> Response:
        """End running work, and hold deliveries."""
        control.stop(self._job(id).pk)
        return self._current(id)

    @extend_schema(request=None)
    def resume(self, request: Request, id: str) -> Response:
        """Go on, keeping the pages already read."""
        control.resume(self._job(id).pk)
        return self._current(id)

    @extend_schema(request=None)
    def redeliver(self, request: Request, id: str) -> Response:
        """Send the callback again, or now if it is still undelivered."""
        control.redeliver(self._job_to_repeat(id).pk)
        return self._current(id)

    @extend_schema(
        parameters=[parameters.WaitSerializer, RETRY_AFTER],
        request=parameters.ResubmissionSerializer,
        responses=NEW_JOB,
    )
    def resubmit(self, request: Request, id: str) -> Response:
        """Make a new job for the same document. It inherits all but the password."""
        first, seconds = self._job_to_repeat(id), self._wait_seconds()
        fields = self._fields(parameters.ResubmissionSerializer)
        job = submission.resubmit(first, first.options.updated(fields), fields.get("priority"))
        return self._accepted(job, seconds)

    @extend_schema(responses=FILE)
    def get_result(self, request: Request, id: str, name: str) -> FileResponse:
        """Download one result."""
        result = self._job(id).results.get(name=name)
        response = downloads.download_result(result)
        if request.method == "GET":  # HEAD comes here too
            retention.note_fetch(result.job)
        return response

    @extend_schema(responses={(200, "application/zip"): bytes})
    def get_results(self, request: Request, id: str) -> StreamingHttpResponse:
        """Download every result, as one ZIP."""
        job = self._job(id)
        response = archives.download_results(job)
        chunks = retention.noting_fetch(job, iter(response))
        # For HEAD, gunicorn would have the whole ZIP made and throw it away.
        response.streaming_content = chunks if request.method == "GET" else ()
        return response

    @extend_schema(responses=FILE)
    def get_original(self, request: Request, id: str) -> FileResponse:
        """Download the upload, byte for byte."""
        return downloads.download_original(self._job(id))

    @extend_schema(responses=responses.HistorySerializer)
    def get_history(self, request: Request, id: str) -> Response:
        """Get a job's attempts and deliveries."""
        job = self._job(id)
        deliveries = Delivery.objects.filter(job_id=job.pk).order_by("id").prefetch_related("tries")
        history = {"attempts": job.history.all(), "deliveries": deliveries}
        return Response(responses.HistorySerializer(history).data)

    def _job(self, job_id: str) -> Job:
        """Every action finds its job here, so another client's job is a 404."""
        job = Job.objects.get(pk=int(job_id), client=self.client)
        job.client = self.client
        return job

    def _job_to_repeat(self, job_id: str) -> Job:
        """Repeating a job writes to its bucket again, so the client must still have the grant."""
        if bucket := (job := self._job(job_id)).requested_bucket:
            grants.granted(self.client, bucket)
        return job

    def _fields(self, serializer_class: type[parameters.StrictSerializer]) -> dict[str, Any]:
        fields = validate_data(serializer_class, self.request.data)
        if "priority" in fields:
            self.client.check_priority(fields["priority"])
        return fields

    def _wait_seconds(self) -> float:
        return validate_data(parameters.WaitSerializer, self.request.query_params)["wait"]

    def _current(self, job_id: str | int, status: int = 200) -> Response:
        job = Job.objects.with_progress().get(pk=job_id, client=self.client)
        return Response(responses.describe(job, self.origin), status)

    def _accepted(self, job: Job, seconds: float) -> Response:
        wait_for_end(job.pk, seconds)
        response = self._current(job.pk, 202)
        response["Location"] = response.data["url"]
        return response


@transactional
def _delete(job: Job, author: str) -> None:
    control.delete(job.pk)
    # The file's name is left out, since the client has asked for the job to be erased.
    Activity.record(author, "Deleted", job, job_id=job.pk)
