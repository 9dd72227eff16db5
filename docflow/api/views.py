"""Jobs. Each action only translates for a function in `docflow.jobs`."""

from typing import Any, cast

from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from docflow.accounts.models import Client
from docflow.api import serializers
from docflow.api.webhooks import DOOR
from docflow.deliveries.models import Delivery
from docflow.jobs import control, files, submission
from docflow.jobs.models import Job
from docflow.jobs.waiting import wait_for_end
from docflow.pipeline.options import Options, parse_outputs


class NewestFirst(CursorPagination):
    ordering = "-id"
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200


class Jobs(GenericViewSet):
    serializer_class = serializers.JobSerializer
    pagination_class = NewestFirst

    @property
    def client(self) -> Client:
        return cast(Client, self.request.auth)

    @property
    def origin(self) -> str:
        return self.request.build_absolute_uri("/").rstrip("/")

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(client=self.client).with_progress()

    def get_serializer_context(self) -> dict[str, Any]:
        return {"origin": self.origin}

    def list(self, request: Request) -> Response:
        jobs = self.get_queryset().filter(**_valid(serializers.Filters, request.query_params))
        page = self.paginate_queryset(jobs.prefetch_related("results"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def create(self, request: Request) -> Response:
        seconds = self._wait_seconds()
        fields = _valid(serializers.Submission, request.data)
        order = submission.Order(
            door=DOOR,
            options=_options(fields, Options()),
            priority=fields.get("priority", 0),
            reference=fields.get("reference", ""),
            callback_url=fields.get("callback_url", ""),
            details={"origin": self.origin},
        )
        idempotency_key = request.headers.get("Idempotency-Key", "")
        job = submission.submit(self.client, fields["file"], order, idempotency_key)
        return self._accepted(job, seconds)

    def retrieve(self, request: Request, pk: str) -> Response:
        wait_for_end(self.get_object().pk, self._wait_seconds())
        return self._current()

    def partial_update(self, request: Request, pk: str) -> Response:
        job = self.get_object()
        control.change_priority(job.pk, **_valid(serializers.PriorityChange, request.data))
        return self._current()

    def destroy(self, request: Request, pk: str) -> Response:
        control.delete(self.get_object().pk)
        return Response(status=204)

    def stop(self, request: Request, pk: str) -> Response:
        control.stop(self.get_object().pk)
        return self._current()

    def resume(self, request: Request, pk: str) -> Response:
        control.resume(self.get_object().pk)
        return self._current()

    def redeliver(self, request: Request, pk: str) -> Response:
        control.redeliver(self.get_object().pk)
        return self._current()

    def resubmit(self, request: Request, pk: str) -> Response:
        first, seconds = self.get_object(), self._wait_seconds()
        fields = _valid(serializers.Resubmission, request.data)
        job = submission.resubmit(first, _options(fields, first.options), fields.get("priority"))
        return self._accepted(job, seconds)

    def result(self, request: Request, pk: str, name: str) -> FileResponse:
        return files.download_result(self.get_object().results.get(name=name))

    def original(self, request: Request, pk: str) -> FileResponse:
        return files.download_original(self.get_object())

    def history(self, request: Request, pk: str) -> Response:
        job = self.get_object()
        deliveries = Delivery.objects.filter(job_id=job.pk).order_by("id").prefetch_related("tries")
        return Response(
            {
                "attempts": serializers.AttemptSerializer(job.history.all(), many=True).data,
                "deliveries": serializers.DeliverySerializer(deliveries, many=True).data,
            }
        )

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Whoever asks for a result with `Accept: application/pdf` should get it.
        return super().perform_content_negotiation(request, force=True)

    def _wait_seconds(self) -> float:
        return _valid(serializers.Wait, self.request.query_params)["wait"]

    def _current(self) -> Response:
        return Response(self.get_serializer(self.get_object()).data)

    def _accepted(self, job: Job, seconds: float) -> Response:
        wait_for_end(job.pk, seconds)
        data = self.get_serializer(self.get_queryset().get(pk=job.pk)).data
        return Response(data, status=202, headers={"Location": data["url"]})


def _valid(kind: type[Serializer], data: Any) -> dict[str, Any]:
    serializer = kind(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def _options(fields: dict[str, Any], otherwise: Options) -> Options:
    return Options(
        outputs=parse_outputs(fields["outputs"]) if "outputs" in fields else otherwise.outputs,
        language=fields.get("language", otherwise.language),
        password=fields.get("password", otherwise.password),
    )
