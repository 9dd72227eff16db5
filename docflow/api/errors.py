"""Every error has one shape: {"error": {"code": ..., "message": ...}}."""

from typing import Any

from django.core.exceptions import DisallowedHost
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import (
    APIException,
    NotAuthenticated,
    UnsupportedMediaType,
    ValidationError,
)

from docflow.core.errors import RequestError, as_request_error


def error_response(error: Exception, context: Any = None) -> JsonResponse:
    answer = _as_request_error(error)
    body = {"error": {"code": answer.code, "message": answer.message}}
    response = JsonResponse(body, status=answer.status, headers=answer.headers)
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    return response


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return error_response(Http404())


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    """For what Django refuses before any view sees it."""
    return error_response(exception)


def _as_request_error(error: Exception) -> RequestError:
    match error:
        case ValidationError(detail=dict(fields)):
            problems = (_field_error(str(name), texts) for name, texts in fields.items())
            return RequestError(400, "invalid_request", " ".join(problems))
        case DisallowedHost():
            return RequestError(
                400, "unknown_host", "Add this host name to DOCFLOW_HOSTS on the server."
            )
        case RecursionError():
            return RequestError(400, "parse_error", "The JSON is nested too deeply.")
        case NotAuthenticated():
            return RequestError(
                401, error.default_code, "Send the header Authorization: Bearer TOKEN."
            )
        case UnsupportedMediaType():
            hint = "Send JSON, or a form such as curl's -F file=@scan.pdf."
            return RequestError(error.status_code, error.default_code, f"{error.detail} {hint}")
        case APIException():
            return RequestError(error.status_code, error.default_code, str(error.detail))
    return as_request_error(error)


def _field_error(field: str, texts: Any) -> str:
    if isinstance(texts, dict):  # the field has members
        return " ".join(_field_error(str(name), each) for name, each in texts.items())
    sentences = " ".join(map(str, texts))
    return sentences if field == "non_field_errors" else f"{field}: {sentences}"
