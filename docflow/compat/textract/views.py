import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse

from docflow.accounts.models import Client
from docflow.compat.door import door, read_body
from docflow.compat.textract import asynchronous, calls, synchronous
from docflow.compat.textract.documents import MEGABYTE, SMALL_LIMIT, too_large
from docflow.compat.textract.faults import Fault, Kind, kind_of, status_of
from docflow.compat.textract.replies import Reply
from docflow.compat.textract.signature import identify
from docflow.jobs.refusals import Refusal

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


def refuse(refusal: Refusal) -> HttpResponse:
    return _respond(status_of(refusal), {"__type": kind_of(refusal), "Message": refusal.message})


@door(refuse, "POST")
def operate(request: HttpRequest) -> HttpResponse:
    client, call = _receive(request)
    return _respond(200, HANDLERS[type(call)](client, call))


def _receive(request: HttpRequest) -> tuple[Client, calls.Call]:
    try:
        client, verify = identify(request)
        body = read_body(request, LARGEST_BODY, too_large(SMALL_LIMIT))
    except Exception:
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
    with suppress(OSError):
        for _ in range(MOST_DRAINED_MB):
            request.META["wsgi.input"].read(MEGABYTE)


def _respond(status: int, reply: Reply) -> HttpResponse:
    headers = {"Content-Type": CONTENT_TYPE, "x-amzn-RequestId": str(uuid.uuid4())}
    return HttpResponse(msgspec.json.encode(reply), status=status, headers=headers)
