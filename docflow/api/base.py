"""What the API's views have in common."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.viewsets import ViewSet

from docflow.accounts.models import Client

Row = TypeVar("Row")


class ClientView(ViewSet):
    @property
    def client(self) -> Client:
        return cast(Client, self.request.auth)

    @property
    def origin(self) -> str:
        return self.request.build_absolute_uri("/").rstrip("/")

    def next_url(self, rows: Sequence[Row], limit: int, cursor: Callable[[Row], int]) -> str | None:
        """`rows` was fetched with one more than the limit, to learn whether any follow."""
        if len(rows) <= limit:
            return None
        address = self.request.build_absolute_uri()
        return replace_query_param(address, "cursor", cursor(rows[limit - 1]))

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Whoever asks for a result with `Accept: application/pdf` should get it.
        return super().perform_content_negotiation(request, force=True)
