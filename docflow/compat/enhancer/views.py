from collections.abc import Callable

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.csrf import csrf_exempt

from docflow.accounts.models import Client
from docflow.compat.enhancer import replies, tracking
from docflow.compat.enhancer.models import Submission
from docflow.compat.enhancer.replies import Reply
from docflow.compat.textract.errors import error_type
from docflow.core.errors import RequestError
from docflow.web.views import View, error_header, protocol_view, require_client, warnings_header

Handler = Callable[[Client, QueryDict], HttpResponse]

METHODS = ("GET", "OPTIONS")
PREFLIGHT = {
    "Access-Control-Allow-Methods": ",".join(METHODS),
    "Access-Control-Allow-Headers": (
        "Content-Type,X-Amz-Date,Authorization,X-Api-Key,X-Amz-Security-Token"
    ),
}


def route(operation: str) -> Callable[[Handler], View]:
    def decorate(answer: Handler) -> View:
        @protocol_view(lambda error: _error_response(operation, error), *METHODS)
        def view(request: HttpRequest) -> HttpResponse:
            if request.method == "OPTIONS":
                return _respond({}, headers=PREFLIGHT)
            return answer(require_client(request), request.GET)

        return view

    return decorate


@route("DocumentAnalysis")
def submit(client: Client, query: QueryDict) -> HttpResponse:
    bucket, key = query.get("Bucket"), query.get("Document")
    if not bucket or not key:
        return _respond({})
    return _respond(replies.submitted(*tracking.submit(client, bucket, key)))


@route("DocumentAnalysis")
def retrieve_analysis(client: Client, query: QueryDict) -> HttpResponse:
    result_type = (query.get("ResultType") or "ALL").upper()
    if result_type not in replies.RESULT_TYPES:
        return _respond({"Error": f"Invalid Result Type {result_type}"})
    submission = _newest(client, query)
    return _respond(replies.analysis(submission, result_type) if submission else {})


@route("TextDetection")
def retrieve_text(client: Client, query: QueryDict) -> HttpResponse:
    if not (submission := _newest(client, query)):
        return _respond({})
    with_metadata = query.get("Metadata", "").lower() == "true"
    # Without metadata, the body has no place to say that an empty page was not read.
    headers = warnings_header(submission.job)
    return _respond(replies.text(submission, with_metadata), headers=headers)


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return _respond({"Error": "Textract Enhancer has no such route."}, 404)


def _newest(client: Client, query: QueryDict) -> Submission | None:
    return tracking.newest(client, query.get("Bucket", ""), query.get("Document", ""))


def _error_response(operation: str, error: RequestError) -> HttpResponse:
    if error.status in (401, 405):
        return _respond({"Error": error.message}, error.status)
    # Clients expect 200 and just these two keys, so a header gives the cause. An outage or a
    # full queue keeps its status, or it would pass for the document's fault and not be tried again.
    return _respond(
        {"Operation": operation, "Error": error_type(error)},
        error.status if error.status in (429, 503) else 200,
        error_header(error.code, error.message),
    )


def _respond(
    reply: Reply, status: int = 200, headers: dict[str, str] | None = None
) -> HttpResponse:
    response = HttpResponse(msgspec.json.encode(reply), "application/json", status, headers=headers)
    response["Access-Control-Allow-Origin"] = settings.ENHANCER_ORIGIN
    response["Cache-Control"] = "no-store"
    return response
