"""How the API reads a request's body."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers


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


PARSERS = [JSONParser, parsers.FormParser, parsers.MultiPartParser]
