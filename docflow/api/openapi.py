"""What the OpenAPI file says beyond what drf-spectacular reads from the views."""

from typing import TYPE_CHECKING, Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

if TYPE_CHECKING:
    from rest_framework.viewsets import ViewSet

ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
ERRORS = {
    "4XX": {"description": "Refused: `error.code` says why.", "content": ERROR},
    "503": {"description": "The database or the storage failed. Try again.", "content": ERROR},
}
JOB_ID = OpenApiParameter("id", {"type": "integer", "minimum": 1}, "path")


class Operation(AutoSchema):
    """Named after the view's action, and summed up by its docstring."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        from docflow.api.answers import ErrorSerializer  # DRF loads this module before any model

        if operation := super().get_operation(*args, **kwargs):
            self.resolve_serializer(ErrorSerializer(), "response")
            operation["summary"] = operation.pop("description")
            operation["responses"] |= ERRORS
        return operation

    def get_operation_id(self) -> str:
        return cast("ViewSet", self.view).action

    def get_override_parameters(self) -> list[Any]:
        return [JOB_ID] if "{id}" in self.path else []


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "docflow.api.authentication.ClientAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From `docflow client add`."}


def files_without_slash(endpoints: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """The last slash is optional, so show a file's address as a job gives it."""
    return [
        (path.rstrip("/") if path.endswith(("{name}/", "original/")) else path, *rest)
        for path, *rest in endpoints
    ]
