"""What the API's views have in common."""

from collections.abc import Mapping
from typing import IO, Any, cast

from rest_framework import parsers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.viewsets import ViewSet

from docflow.accounts.models import Client


class JSONParser(parsers.JSONParser):
    """Also takes UTF-8 that starts with a byte-order mark, as many Windows programs write it."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        context = dict(parser_context or {})
        if context.get("encoding", "utf-8").lower() in ("utf-8", "utf8"):
            context["encoding"] = "utf-8-sig"
        return super().parse(stream, media_type, context)


class ClientView(ViewSet):
    parser_classes = [JSONParser, parsers.FormParser, parsers.MultiPartParser]

    @property
    def client(self) -> Client:
        return cast(Client, self.request.auth)

    @property
    def author(self) -> str:
        """The client's name in the activity log."""
        return f"{self.client} (client)"

    @property
    def origin(self) -> str:
        return self.request.build_absolute_uri("/").rstrip("/")

    def next_url(self, cursors: list[int], limit: int) -> str | None:
        """The next page's address. Fetch one result more than `limit`, to show if there is one."""
        if len(cursors) <= limit:
            return None
        return replace_query_param(self.request.build_absolute_uri(), "cursor", cursors[limit - 1])

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Whoever asks for a result with `Accept: application/pdf` should get it.
        return super().perform_content_negotiation(request, force=True)
