"""What the API's views have in common."""

from typing import Any, cast

from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.viewsets import ViewSet

from docflow.accounts.models import Client
from docflow.api.parsers import PARSERS


class ClientView(ViewSet):
    parser_classes = PARSERS

    @property
    def client(self) -> Client:
        return cast(Client, self.request.auth)

    @property
    def origin(self) -> str:
        return self.request.build_absolute_uri("/").rstrip("/")

    def next_url(self, cursors: list[int], limit: int) -> str | None:
        """There is one cursor more than the limit if any results follow."""
        if len(cursors) <= limit:
            return None
        return replace_query_param(self.request.build_absolute_uri(), "cursor", cursors[limit - 1])

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Whoever asks for a result with `Accept: application/pdf` should get it.
        return super().perform_content_negotiation(request, force=True)
