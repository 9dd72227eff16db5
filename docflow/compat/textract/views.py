import uuid
from collections.abc import Callable
from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST
from django.views.decorators.vary import vary_on_headers

from docflow.accounts.models import Client
from docflow.compat.nlpipe import views as nlpipe
from docflow.compat.textract import asynchronous, calls, synchronous
from docflow.compat.textract.documents import MEGABYTE, SMALL_LIMIT, too_large
from docflow.compat.textract.faults import Fault, Kind, fault_for
from docflow.compat.textract.replies import Reply
from docflow.compat.textract.signature import identify
from docflow.jobs.refusals import RETRY_AFTER_SECONDS

CONTENT_TYPE = "application/x-amz-json-1.1"
LARGEST_BODY = 16 * MEGABYTE  # the largest document in Base64, with room to spare
MOST_DRAINED_MB = 256

HANDLERS: dict[type[calls.Call], Callable[[Client, Any], Reply]] = {
    calls.Detect: synchronous.read,
    calls.Analyze: synchronous.read,
    calls.StartDetection: asynchronous.start,
    calls.StartAnalysis: asynchronous.start,
    calls.GetDetection: asynchronous.get,
    calls.GetAnalysis: asynchronous.get,
}
SHAPES = {shape.operation: shape for shape in HANDLERS}


@csrf_exempt
@vary_on_headers("Accept")
@require_http_methods(["GET", "HEAD", "POST"])
def root(request: HttpRequest) -> HttpResponse:
    """Textract, the dashboard and NLPipe's index all live at `/`."""
    if request.method == "POST":
        return operate(request)
    if "text/html" in request.headers.get("Accept", ""):
        return redirect("admin:index")
    return nlpipe.index(request)


@csrf_exempt
@require_POST
def operate(request: HttpRequest) -> HttpResponse:
    try:
        client, call = _receive(request)
        return _respond(200, HANDLERS[type(call)](client, call))
    except Exception as error:
        fault = fault_for(error)
        return _respond(fault.status, {"__type": fault.kind, "Message": fault.message})


def _receive(request: HttpRequest) -> tuple[Client, calls.Call]:
    try:
        client, verify = identify(request)
        body = request.read(LARGEST_BODY + 1)  # `request.body` would stay while the call waits
        if len(body) > LARGEST_BODY:
            raise too_large(SMALL_LIMIT)
    except Fault:
        _drain(request)
        raise
    verify(body)
    service, _, name = request.headers.get("X-Amz-Target", "").rpartition(".")
    if service != "Textract" or name not in SHAPES:
        raise Fault(
            Kind.UNKNOWN_OPERATION,
            f"docflow does not support the operation {name or 'without an X-Amz-Target'}. "
            f"It has Textract's {', '.join(SHAPES)}.",
        )
    return client, calls.parse(body, SHAPES[name])


def _drain(request: HttpRequest) -> None:
    """An SDK that is cut off while it sends does not see the refusal, and sends it all again."""
    for _ in range(MOST_DRAINED_MB):
        request.read(MEGABYTE)


def _respond(status: int, reply: Reply) -> HttpResponse:
    headers = {"Content-Type": CONTENT_TYPE, "x-amzn-RequestId": str(uuid.uuid4())}
    if status == 503:
        headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    return HttpResponse(msgspec.json.encode(reply), status=status, headers=headers)
