"""What the views of every outside protocol do: check the method and the caller, read the body."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from docflow.accounts.callers import client_by_network, client_by_token
from docflow.accounts.models import Client
from docflow.core.errors import RequestError, as_request_error
from docflow.jobs.models import Job
from ocr import DocumentError

View = Callable[..., HttpResponse]

MAX_HEADER_LENGTH = 1000
UNKNOWN_CALLER = (
    "Send a token, as Bearer or as a Basic password, "
    "or have the operator add your network to DOCFLOW_OPEN_NETWORKS."
)


def protocol_view(
    refuse: Callable[[RequestError], HttpResponse], *methods: str
) -> Callable[[View], View]:
    """Make a view for programs, whose every failure `refuse` puts in their protocol's shape."""
    headers_by_status = {
        401: {"WWW-Authenticate": 'Basic realm="docflow"'},
        405: {"Allow": ", ".join(methods)},
    }

    def decorate(answer: View) -> View:
        @csrf_exempt
        @wraps(answer)
        def view(request: HttpRequest, **parts: str) -> HttpResponse:
            try:
                if request.method not in methods:
                    raise RequestError(405, "method_not_allowed", f"Use {' or '.join(methods)}.")
                return answer(request, **parts)
            except Exception as error:
                refusal = as_request_error(error)
            response = refuse(refusal)
            for name, value in headers_by_status.get(refusal.status, refusal.headers).items():
                response[name] = value
            return response

        return view

    return decorate


def known_client(request: HttpRequest) -> Client | None:
    return client_by_token(request) or client_by_network(request)


def require_client(request: HttpRequest) -> Client:
    if not (client := known_client(request)):
        raise RequestError(401, "not_authenticated", UNKNOWN_CALLER)
    return client


def read_body(request: HttpRequest, limit: int, too_large: str) -> bytes:
    """Unlike `request.body`, this may be larger than a form, and the request keeps no copy."""
    is_chunked = "HTTP_TRANSFER_ENCODING" in request.META
    promised = 0 if is_chunked else int(request.META.get("CONTENT_LENGTH") or 0)
    if promised > limit:
        raise RequestError(413, "file_too_large", too_large)
    try:
        body = request.META["wsgi.input"].read(limit + 1 if is_chunked else promised)
    except OSError as error:
        raise RequestError(
            400, "malformed_request", "The request's body could not be read."
        ) from error
    if len(body) > limit:
        raise RequestError(413, "file_too_large", too_large)
    if len(body) < promised:  # a worker that is killed while sending must not leave half a result
        raise RequestError(400, "malformed_request", "The request's body was cut short.")
    return body


def cause_of_failure(job: Job) -> str:
    """The job's error, without advice that these protocols give no way to follow."""
    if job.error_code == "password_required":
        return "The PDF needs a password, which only docflow's REST API takes."
    return job.error_message


def failure_of(job: Job, result: str) -> DocumentError | None:
    """Why the job failed, for a protocol that gives only this result.

    A job is done although one of its outputs could not be written, but not for such a protocol.
    """
    if job.status == Job.Status.FAILED:
        return DocumentError(job.error_code, cause_of_failure(job))
    if job.status == Job.Status.DONE and not job.results.filter(name=result).exists():
        return DocumentError("output_failed", f"An internal error left the job without {result}.")
    return None


def error_header(code: str, message: str) -> dict[str, str]:
    """For a cause that the protocol's own fields have no place for."""
    return {"Docflow-Error": _header_text(f"{code}: {message}")}


def warnings_header(job: Job) -> dict[str, str]:
    messages = " ".join(warning["message"] for warning in job.warnings)
    return {"Docflow-Warnings": _header_text(messages)} if messages else {}


def _header_text(text: str) -> str:
    return text.encode("unicode_escape").decode()[:MAX_HEADER_LENGTH]
