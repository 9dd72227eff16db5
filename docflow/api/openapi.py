"""What the OpenAPI file says beyond what drf-spectacular reads from the views."""

from typing import TYPE_CHECKING, Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

if TYPE_CHECKING:
    from rest_framework.viewsets import ViewSet

ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
ERRORS = {
    status: {"description": meaning, "content": ERROR}
    for status, meaning in {
        "400": "The request is wrong: `error.message` says how.",
        "401": "The token is missing or not known.",
        "4XX": "Refused: `error.code` says why.",
        "503": "The database or the storage failed. Try again.",
    }.items()
}
EXAMPLES = {"integer": 0, "object": {}}
ID = OpenApiParameter("id", {"type": "integer", "minimum": 1}, "path")


class Operation(AutoSchema):
    """An operation's id is the name of the view's action, and its summary is the docstring."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        from docflow.api.responses import ErrorSerializer  # DRF loads this module before any model

        if operation := super().get_operation(*args, **kwargs):
            self.resolve_serializer(ErrorSerializer(), "response")
            operation["summary"] = operation.pop("description")
            operation["responses"] |= ERRORS
        return operation

    def get_operation_id(self) -> str:
        return cast("ViewSet", self.view).action

    def get_override_parameters(self) -> list[Any]:
        return [ID] if "{id}" in self.path else []


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "docflow.api.authentication.ClientAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From `docflow client add`."}


def files_without_slash(endpoints: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """The last slash is optional, so show a file's address as a job gives it."""
    return [
        (path.rstrip("/") if path.endswith(("{name}/", "original/", ".zip/")) else path, *rest)
        for path, *rest in endpoints
    ]


def forms_ready_to_send(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Without examples, Swagger fills in "string" and the highest priority. The file goes first."""
    for name, schema in result["components"]["schemas"].items():
        if name.endswith("Request"):
            fields = sorted(schema["properties"].items(), key=lambda field: field[0] != "file")
            schema["properties"] = {
                key: {"example": EXAMPLES.get(field["type"], "")} | field for key, field in fields
            }
    return result
