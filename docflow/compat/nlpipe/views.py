"""NLPipe's routes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join

from analysis import nlp
from docflow.accounts.callers import client_by_token, nlpipe_guest
from docflow.accounts.models import MAX_PRIORITY, MIN_PRIORITY, Client
from docflow.compat.nlpipe import wire
from docflow.core.database import OUTAGES, chunks
from docflow.core.errors import RequestError
from docflow.jobs.models import Text, TextQueue
from docflow.jobs.texts import claims, intake, lookup, queues
from docflow.nlpipe.client import DONE, ERROR, ERROR_TYPE, PENDING, STARTED, UNKNOWN, without_bom
from docflow.web.views import View, protocol_view

logger = logging.getLogger(__name__)

State = Text.State

HEAD_CODES = {PENDING: 202, STARTED: 202, DONE: 200, ERROR: 500, UNKNOWN: 404}
RESETS = {"reset_error": [State.FAILED, State.HELD], "reset_pending": [State.RUNNING]}
TRUE = ("1", "y", "true")
FORMAT_TYPES = {"csv": "text/csv", "json": wire.JSON}
CURL_TYPE = "application/x-www-form-urlencoded"
STOPPED = "The text was stopped. Resume its job, or send it again with reset_error."
MAX_TEXTS_PER_CLAIM = 10**9
INDEX_COLUMNS = (PENDING, STARTED, DONE, ERROR)


@dataclass
class QueueCall:
    request: HttpRequest
    client: Client
    module: nlp.Module
    queue: TextQueue
    id: str


def submit(call: QueueCall) -> HttpResponse:
    text, chosen = wire.read_text(call.request), call.request.GET.get("id")
    return _submit_one(call, nlp.text_id(text) if chosen is None else nlp.check_id(chosen), text)


def claim(call: QueueCall) -> HttpResponse:
    count = wire.number(call.request, "n", 1, MAX_TEXTS_PER_CLAIM)
    if not (texts := claims.claim_from_outside(call.queue, count or 1)):
        return _empty(call.queue.module)
    if count:
        return wire.json_reply({text.name: text.input for text in texts})
    return wire.reply_naming(call.queue.module, texts[0].name, texts[0].input, 200)


def status(call: QueueCall) -> HttpResponse:
    name = wire.STATUSES[lookup.states(call.queue, [call.id]).get(call.id)]
    response = wire.reply(status=HEAD_CODES[name])
    response["Status"] = name
    return response


def result(call: QueueCall) -> HttpResponse:
    if not (found := lookup.statuses(call.queue, [call.id]).get(call.id)):
        raise wire.NoResult("ValueError", f"Status of {call.id} is {UNKNOWN}", 404)
    media_type = FORMAT_TYPES.get(call.request.GET.get("format", ""), wire.PLAIN)
    return wire.reply(_result(call, call.id, found), media_type=media_type)


def store(call: QueueCall) -> HttpResponse:
    """A PUT carries a worker's result or error, or else a new text under its own hash."""
    text, is_error = wire.read_text(call.request), call.request.content_type == ERROR_TYPE
    if not is_error and call.id == nlp.text_id(text) and not _is_unchanged_result(call, text):
        return _submit_one(call, call.id, text)
    try:
        claims.store_from_outside(call.queue, call.id, claims.TextOutcome(text, is_error))
    except Text.DoesNotExist:
        raise RequestError(404, "not_found", f"Status of {call.id} is {UNKNOWN}") from None
    return wire.reply(status=204)


def bulk_process(call: QueueCall) -> HttpResponse:
    texts = wire.read_texts(call.request)
    resets = [name for name in RESETS if call.request.GET.get(name, "").lower() in TRUE]
    _queue(call, dict(texts), [state for name in resets for state in RESETS[name]])
    return wire.json_reply([id for id, _ in texts])


def bulk_status(call: QueueCall) -> HttpResponse:
    ids = wire.read_ids(call.request)
    states = lookup.states(call.queue, ids)
    return wire.json_reply({id: wire.STATUSES[states.get(id)] for id in ids})


def bulk_result(call: QueueCall) -> HttpResponse:
    """Fetch in chunks, since a raw result can be many times the size of its conversion."""
    results: dict[str, str] = {}
    for ids in chunks(list(dict.fromkeys(wire.read_ids(call.request)))):
        found = lookup.statuses(call.queue, ids)
        results |= {id: _result(call, id, found.get(id), f"{id}: ") for id in ids}
    return wire.json_reply(results)


@protocol_view(wire.error_response, "GET", "HEAD")
def check_token_route(request: HttpRequest) -> HttpResponse:
    if client_by_token(request):
        return wire.reply("Authentication OK\n")
    if nlpipe_guest(request):
        return wire.reply("Authentication disabled\n")
    raise _login_failed(request)


@protocol_view(wire.error_response, "GET", "HEAD")
def index(request: HttpRequest) -> HttpResponse:
    """NLPipe's front page. It counts the caller's own texts, or all if no token is given."""
    visible = TextQueue.objects.all()
    if client := client_by_token(request):
        visible = visible.filter(namespace=client.namespace)
    totals = defaultdict[str, Counter[str]](
        Counter, {name: Counter() for name in nlp.known_names()}
    )
    for queue, counts in queues.counts(visible).items():
        for state, count in counts.items():
            totals[queue.module][wire.STATUSES[state]] += count
    rows = [
        [name, *(counts[status] for status in INDEX_COLUMNS)] for name, counts in totals.items()
    ]
    page = format_html(
        "<!doctype html><title>docflow</title><table>\n<tr>{}</tr>\n{}\n</table>\n",
        format_html_join("", "<th>{}</th>", ([name] for name in ["Module", *INDEX_COLUMNS])),
        format_html_join("\n", f"<tr>{'<td>{}</td>' * (len(INDEX_COLUMNS) + 1)}</tr>", rows),
    )
    return wire.reply(page, media_type="text/html")


def _route(**handlers: Callable[[QueueCall], HttpResponse]) -> View:
    @protocol_view(wire.error_response, *handlers)
    def view(request: HttpRequest, module: str, id: str = "") -> HttpResponse:
        handle = handlers[str(request.method)]
        try:
            return handle(_call(request, module, id))
        except wire.NoResult as error:
            return error.reply
        except (nlp.UnknownModule, nlp.IllegalId) as error:
            response = wire.reply(f"{error}\n", 400 if isinstance(error, nlp.IllegalId) else 404)
            if handle is status:
                response["Status"] = UNKNOWN
            return response
        except OUTAGES as error:
            if handle is not claim:
                raise
            logger.error("A claim could not be served: %s", error)
            return _empty(module)  # any other answer would end NLPipe's worker

    return view


queue_route = _route(GET=claim, POST=submit)
text_route = _route(HEAD=status, GET=result, PUT=store)
bulk_process_route = _route(POST=bulk_process)
bulk_status_route = _route(POST=bulk_status)
bulk_result_route = _route(POST=bulk_result)


def _call(request: HttpRequest, module: str, id: str) -> QueueCall:
    if not (client := client_by_token(request) or nlpipe_guest(request)):
        raise _login_failed(request)
    queue = TextQueue.of(client.namespace, module)
    return QueueCall(request, client, nlp.load(module), queue, id and nlp.check_id(id))


def _login_failed(request: HttpRequest) -> RequestError:
    match request.headers.get("Authorization", "").lower().split():
        case []:
            reason = "No authentication supplied"
        case ["token" | "bearer" | "basic", _]:
            reason = "Invalid token"
        case _:
            reason = "Incorrectly formatted authorization header"
    return RequestError(403, "not_authenticated", f"Login Failed: {reason}")


def _empty(module: str) -> HttpResponse:
    return wire.reply(f"Queue {module} empty!\n", 404)


def _is_unchanged_result(call: QueueCall, text: str) -> bool:
    """Whether a PUT whose body hashes to its id is a worker's result that equals the input.

    It looks like a submission, but NLPipe's worker would fail on a 202. Workers never send curl's
    default content type, so a person who submits a text again does not make it its own result.
    """
    is_from_curl = call.request.content_type == CURL_TYPE
    return not is_from_curl and claims.may_be_late_result(call.queue, call.id, text)


def _queue(call: QueueCall, texts: dict[str, str], requeue: Collection[str] = ()) -> None:
    clean = {id: without_bom(text) for id, text in texts.items()}
    priority = wire.number(call.request, "priority", MIN_PRIORITY, MAX_PRIORITY)
    intake.submit(call.client, call.queue.module, clean, priority, requeue)


def _submit_one(call: QueueCall, id: str, text: str) -> HttpResponse:
    _queue(call, {id: text})
    return wire.reply_naming(call.queue.module, id, f"{id}\n", 202)


def _result(call: QueueCall, id: str, found: lookup.TextStatus | None, label: str = "") -> str:
    """The result in the format asked for. `label` goes before a message that lacks the id."""
    state, output = found or (None, "")
    if wire.STATUSES[state] == ERROR:
        raise wire.NoResult("Exception", label + (STOPPED if state == State.HELD else output))
    if state != State.DONE:
        raise wire.NoResult("ValueError", f"Status of {id} is {wire.STATUSES[state]}")
    if not (format := call.request.GET.get("format")):
        return output
    try:
        return call.module.convert(id, without_bom(output), format)
    except Exception as error:  # a module of the operator's may raise anything
        message = str(error) or f"The result cannot be converted to {format}"
        raise wire.NoResult(type(error).__name__, label + message) from error
