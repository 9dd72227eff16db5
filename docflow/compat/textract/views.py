from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse

from docflow.accounts.models import Client
from docflow.compat.textract import asynchronous, calls, synchronous
from docflow.compat.textract.documents import MAX_SYNC_BYTES, MEGABYTE, too_large
from docflow.compat.textract.errors import ErrorType, TextractError
from docflow.compat.textract.replies import Reply
from docflow.compat.textract.signature import identify
from docflow.compat.textract.wire_formats import CBOR, JSON, NAMESPACE, WireFormat
from docflow.web.views import protocol_view, read_body

MAX_BODY_BYTES = 16 * MEGABYTE  # the largest document in Base64, with room to spare
MAX_DRAINED_MB = 256

HANDLERS: dict[type[calls.Call], Callable[[Client, Any], Reply]] = {
    calls.Detect: synchronous.read,
    calls.Analyze: synchronous.read,
    calls.AnalyzeExpense: synchronous.read,
    calls.StartDetection: asynchronous.start,
    calls.StartAnalysis: asynchronous.start,
    calls.StartExpenseAnalysis: asynchronous.start,
    calls.GetDetection: asynchronous.get,
    calls.GetAnalysis: asynchronous.get,
    calls.GetExpenseAnalysis: asynchronous.get,
}
SHAPES = {shape.operation: shape for shape in HANDLERS}


@protocol_view(JSON.error_response, "POST")
def operate(request: HttpRequest) -> HttpResponse:
    """AWS JSON 1.1, which names the operation in a header."""
    service, _, operation = request.headers.get("X-Amz-Target", "").rpartition(".")
    client, call = _receive(request, JSON, service, operation)
    return JSON.respond(HANDLERS[type(call)](client, call))


@protocol_view(CBOR.error_response, "POST")
def operate_in_cbor(request: HttpRequest, service: str, operation: str) -> HttpResponse:
    """Smithy RPC v2 CBOR, which names the operation in the path."""
    client, call = _receive(request, CBOR, service.removeprefix(f"{NAMESPACE}."), operation)
    return CBOR.respond(HANDLERS[type(call)](client, call))


def _receive(
    request: HttpRequest, wire_format: WireFormat, service: str, operation: str
) -> tuple[Client, calls.Call]:
    try:
        client, verify = identify(request)
        body = read_body(request, MAX_BODY_BYTES, too_large(MAX_SYNC_BYTES))
    except Exception:
        _drain(request)
        raise
    verify(body)
    if wire_format is CBOR:
        _check_cbor_headers(request)
    if service != "Textract" or operation not in SHAPES:
        raise TextractError(
            ErrorType.UNKNOWN_OPERATION,
            f"docflow does not support the operation {operation or 'without an X-Amz-Target'}. "
            f"It has Textract's {', '.join(SHAPES)}.",
        )
    return client, calls.parse(wire_format.members(body), SHAPES[operation])


def _check_cbor_headers(request: HttpRequest) -> None:
    """Smithy forbids a target here, since a gateway could check it in place of the path."""
    has_target = "X-Amz-Target" in request.headers or "X-Amzn-Target" in request.headers
    if has_target or request.headers.get("Smithy-Protocol") != CBOR.headers["Smithy-Protocol"]:
        raise TextractError(
            ErrorType.UNKNOWN_OPERATION,
            "A call to this path needs the header Smithy-Protocol: rpc-v2-cbor, and must have "
            "no X-Amz-Target.",
        )


def _drain(request: HttpRequest) -> None:
    """An SDK that is cut off while it sends misses the error, and sends everything again."""
    with suppress(OSError):
        for _ in range(MAX_DRAINED_MB):
            request.META["wsgi.input"].read(MEGABYTE)
