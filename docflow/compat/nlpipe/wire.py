"""NLPipe's requests and replies, as its clients write and read them."""

import codecs
import re
from typing import Any
from urllib.parse import quote

import msgspec
from django.http import HttpRequest, HttpResponse

from analysis.nlp import check_id, text_id
from docflow.core.errors import RequestError
from docflow.jobs.models import Text
from docflow.nlpipe.client import DONE, ERROR, PENDING, STARTED, UNKNOWN
from docflow.web.views import read_body

STATUSES: dict[str | None, str] = {
    Text.State.WAITING: PENDING,
    Text.State.RUNNING: STARTED,
    Text.State.DONE: DONE,
    Text.State.FAILED: ERROR,
    Text.State.HELD: ERROR,
    None: UNKNOWN,
}
MAX_BODY_MB = 128
PLAIN, JSON = "text/plain", "application/json"
# Workers paste the ID header into an address, so what would not survive that is percent-encoded.
UNSAFE_IN_ID_HEADER = re.compile(r"[%?#\u0100-\U0010ffff]|^\s|\s$")


class NoResult(Exception):
    """NLPipe reports this as JSON, with the name of the exception that its server met."""

    def __init__(self, exception_class: str, message: str, status: int = 500) -> None:
        self.reply = json_reply({"exception_class": exception_class, "message": message}, status)


def reply(body: str | bytes = b"", status: int = 200, media_type: str = PLAIN) -> HttpResponse:
    response = HttpResponse(body, status=status, content_type=f"{media_type}; charset=utf-8")
    response["Cache-Control"] = "no-store"  # a claim is a GET, which a proxy could cache
    return response


def json_reply(value: Any, status: int = 200) -> HttpResponse:
    return reply(msgspec.json.encode(value), status, JSON)


def reply_naming(module: str, id: str, body: str, status: int) -> HttpResponse:
    response = reply(body, status)
    response["ID"] = UNSAFE_IN_ID_HEADER.sub(lambda unsafe: quote(unsafe[0]), id)
    response["Location"] = f"/api/modules/{module}/{quote(id)}"
    return response


def error_response(error: RequestError) -> HttpResponse:
    return reply(f"{error.message}\n", error.status)


def read_text(request: HttpRequest) -> str:
    try:
        return _body(request).decode()
    except UnicodeDecodeError as error:
        raise _invalid(f"The body must be UTF-8, and byte {error.start} is not.") from error


def read_ids(request: HttpRequest) -> list[str]:
    ids = _read_json(request, list[str | int | float], "a list of ids")
    return [check_id(str(id)) for id in ids]


def read_texts(request: HttpRequest) -> list[tuple[str, str]]:
    """Each text with its id, in the order sent."""
    shape = "a list of texts, or an object of ids and texts"
    texts = _read_json(request, list[str] | dict[str, str], shape)
    if isinstance(texts, dict):
        return [(check_id(id), text) for id, text in texts.items()]
    return [(text_id(text), text) for text in texts]


def number(request: HttpRequest, name: str, minimum: int, maximum: int) -> int | None:
    if (text := request.GET.get(name)) is None:
        return None
    if not re.fullmatch(r"-?[0-9]{1,10}", text) or not minimum <= int(text) <= maximum:
        raise _invalid(f"{name} must be a whole number from {minimum} to {maximum}.")
    return int(text)


def _read_json(request: HttpRequest, kind: Any, shape: str) -> Any:
    try:
        value = msgspec.json.decode(_body(request).removeprefix(codecs.BOM_UTF8), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _invalid(f"The body must be JSON: {shape}. {error}") from error
    if not value:
        raise _invalid(f"The request is empty. Send {shape}.")
    return value


def _body(request: HttpRequest) -> bytes:
    advice = f"A request may hold {MAX_BODY_MB} MB. Send fewer texts at a time."
    body = read_body(request, MAX_BODY_MB * 2**20, advice)
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise _invalid("The body must be UTF-8, and it starts with the byte-order mark of UTF-16.")
    return body


def _invalid(message: str) -> RequestError:
    return RequestError(400, "invalid_request", message)
