from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views.decorators.csrf import csrf_exempt

from docflow.accounts.callers import client_by_network, client_by_token
from docflow.accounts.models import Client
from docflow.compat.enhancer import replies, tracking
from docflow.compat.enhancer.models import Submission
from docflow.compat.enhancer.replies import Reply
from docflow.jobs.refusals import refusal_for

Answering = Callable[[Client, QueryDict], Reply]
View = Callable[[HttpRequest], HttpResponse]

METHODS = "GET,OPTIONS"
PREFLIGHT = {
    "Access-Control-Allow-Methods": METHODS,
    "Access-Control-Allow-Headers": (
        "Content-Type,X-Amz-Date,Authorization,X-Api-Key,X-Amz-Security-Token"
    ),
}
ERRORS = {
    "bucket_not_granted": "AccessDeniedException",
    "invalid_key": "InvalidParameterException",
    "no_such_object": "InvalidS3ObjectException",
    "unreadable_object": "InvalidS3ObjectException",
    "object_changed": "InvalidS3ObjectException",
    "empty_file": "BadDocumentException",
    "file_too_large": "DocumentTooLargeException",
}
UNKNOWN_CALLER = (
    "Send a token, as Bearer or as a Basic password, "
    "or have the operator add your network to DOCFLOW_OPEN_NETWORKS."
)


def route(operation: str) -> Callable[[Answering], View]:
    def decorate(answer: Answering) -> View:
        @csrf_exempt
        @wraps(answer)
        def view(request: HttpRequest) -> HttpResponse:
            response = _respond(request, operation, answer)
            response["Access-Control-Allow-Origin"] = settings.ENHANCER_ORIGIN
            response["Cache-Control"] = "no-store"
            return response

        return view

    return decorate


@route("DocumentAnalysis")
def submit(client: Client, query: QueryDict) -> Reply:
    bucket, key = query.get("Bucket"), query.get("Document")
    return replies.submitted(*tracking.submit(client, bucket, key)) if bucket and key else {}


@route("DocumentAnalysis")
def retrieve_analysis(client: Client, query: QueryDict) -> Reply:
    result_type = (query.get("ResultType") or "ALL").upper()
    if result_type not in replies.RESULT_TYPES:
        return {"Error": f"Invalid Result Type {result_type}"}
    submission = _newest(client, query)
    return replies.analysis(submission, result_type) if submission else {}


@route("TextDetection")
def retrieve_text(client: Client, query: QueryDict) -> Reply:
    submission = _newest(client, query)
    with_metadata = query.get("Metadata", "").lower() == "true"
    return replies.text(submission, with_metadata) if submission else {}


def _newest(client: Client, query: QueryDict) -> Submission | None:
    return tracking.newest(client, query.get("Bucket", ""), query.get("Document", ""))


def _respond(request: HttpRequest, operation: str, answer: Answering) -> HttpResponse:
    if request.method == "OPTIONS":
        return JsonResponse({}, headers=PREFLIGHT)
    if request.method != "GET":
        return JsonResponse({"Error": "Use GET."}, status=405, headers={"Allow": METHODS})
    try:
        if client := client_by_token(request) or client_by_network(request):
            return JsonResponse(answer(client, request.GET))
    except Exception as error:
        # Clients expect 200 and just these two keys, so a header gives the cause.
        refusal = refusal_for(error)
        body = {"Operation": operation, "Error": ERRORS.get(refusal.code, "InternalServerError")}
        cause = f"{refusal.code}: {refusal.message}".encode("unicode_escape").decode()
        headers = refusal.headers | {"Docflow-Error": cause[:1000]}
        return JsonResponse(body, status=503 if refusal.status == 503 else 200, headers=headers)
    challenge = {"WWW-Authenticate": 'Basic realm="docflow"'}
    return JsonResponse({"Error": UNKNOWN_CALLER}, status=401, headers=challenge)
