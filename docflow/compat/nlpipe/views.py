"""NLPipe's routes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.views.decorators.csrf import csrf_exempt

from analysis import nlp
from docflow.accounts.callers import client_by_token, nlpipe_guest
from docflow.accounts.models import Client
from docflow.compat.nlpipe import wire
from docflow.database import OUTAGES
from docflow.jobs.models import Text, TextQueue
from docflow.jobs.refusals import refusal_for
from docflow.jobs.texts import claims, intake, lookup, queues

logger = logging.getLogger(__name__)

State = Text.State

STATUSES: dict[str | None, str] = {
    State.WAITING: "PENDING",
    State.RUNNING: "STARTED",
    State.DONE: "DONE",
    State.FAILED: "ERROR",
    State.HELD: "ERROR",
    None: "UNKNOWN",
}
HEAD_CODES = {"PENDING": 202, "STARTED": 202, "DONE": 200, "ERROR": 500, "UNKNOWN": 404}
RESETS = {"reset_error": [State.FAILED, State.HELD], "reset_pending": [State.RUNNING]}
FORMAT_TYPES = {"csv": "text/csv", "json": wire.JSON}
ERROR_TYPE = "application/prs.error+text"
CURL_TYPE = "application/x-www-form-urlencoded"
STOPPED = "The text was stopped. Resume its job, or send it again with reset_error."
LARGEST_N = 10**9


@dataclass
class Call:
    request: HttpRequest
    client: Client
    module: nlp.Module
    queue: TextQueue
    id: str


def submit(call: Call) -> HttpResponse:
    text, chosen = wire.read_text(call.request), call.request.GET.get("id")
    return _submit_one(call, nlp.text_id(text) if chosen is None else nlp.check_id(chosen), text)


def claim(call: Call) -> HttpResponse:
    count = wire.number(call.request, "n", 1, LARGEST_N)
    if not (texts := claims.claim_from_outside(call.queue, count or 1)):
        return _empty(call.queue.module)
    if count:
        return wire.json_reply({text.name: text.input for text in texts})
    return wire.reply_naming(call.queue.module, texts[0].name, texts[0].input, 200)


def status(call: Call) -> HttpResponse:
    name = _status(call)
    response = wire.reply(status=HEAD_CODES[name])
    response["Status"] = name
    return response


def result(call: Call) -> HttpResponse:
    standing = lookup.standings(call.queue, [call.id]).get(call.id)
    if not standing:
        raise wire.exception("ValueError", f"Status of {call.id} is UNKNOWN", 404)
    media_type = FORMAT_TYPES.get(call.request.GET.get("format", ""), wire.PLAIN)
    return wire.reply(_result(call, call.id, standing), media_type=media_type)


def store(call: Call) -> HttpResponse:
    """A PUT carries a worker's result or error, or else a new text under its own hash."""
    text, is_error = wire.read_text(call.request), call.request.content_type == ERROR_TYPE
    if not is_error and call.id == nlp.text_id(text) and not _is_unchanged_result(call, text):
        return _submit_one(call, call.id, text)
    try:
        claims.store_from_outside(call.queue, call.id, claims.Outcome(text, is_error))
    except Text.DoesNotExist:
        raise wire.refusal(f"Status of {call.id} is UNKNOWN", 404) from None
    return wire.reply(status=204)


def bulk_process(call: Call) -> HttpResponse:
    texts = wire.read_texts(call.request)
    requeue = [state for name in RESETS if wire.flag(call.request, name) for state in RESETS[name]]
    priority = wire.priority(call.request)
    intake.submit(call.client, call.queue.module, dict(texts), priority, requeue)
    return wire.json_reply([id for id, _ in texts])


def bulk_status(call: Call) -> HttpResponse:
    ids = wire.read_ids(call.request)
    states = lookup.states(call.queue, ids)
    return wire.json_reply({id: STATUSES[states.get(id)] for id in ids})


def bulk_result(call: Call) -> HttpResponse:
    ids = wire.read_ids(call.request)
    found = lookup.standings(call.queue, ids)
    return wire.json_reply({id: _result(call, id, found.get(id), f"{id}: ") for id in ids})


def index(request: HttpRequest) -> HttpResponse:
    """Counts by module and status: totals for anyone, and its own for a client that is known."""
    visible = TextQueue.objects.all()
    if client := client_by_token(request):
        visible = visible.filter(namespace=client.namespace)
    totals = defaultdict[str, Counter[str]](
        Counter, {name: Counter() for name in nlp.known_names()}
    )
    for queue, counts in queues.counts(visible).items():
        for state, count in counts.items():
            totals[queue.module][STATUSES[state]] += count
    shown = ["PENDING", "STARTED", "DONE", "ERROR"]
    rows = [[name, *(counts[status] for status in shown)] for name, counts in totals.items()]
    page = format_html(
        "<!doctype html><title>docflow</title><table>\n<tr>{}</tr>\n{}\n</table>\n",
        format_html_join("", "<th>{}</th>", ([name] for name in ["Module", *shown])),
        format_html_join("\n", f"<tr>{'<td>{}</td>' * (len(shown) + 1)}</tr>", rows),
    )
    return wire.reply(page, media_type="text/html")


@csrf_exempt
def check_token_route(request: HttpRequest) -> HttpResponse:
    if client_by_token(request):
        return wire.reply("Authentication OK\n")
    if nlpipe_guest(request):
        return wire.reply("Authentication disabled\n")
    return _login_failed(request).reply


def _route(**methods: Callable[[Call], HttpResponse]) -> Callable[..., HttpResponse]:
    @csrf_exempt
    def view(request: HttpRequest, module: str, id: str = "") -> HttpResponse:
        if not (handle := methods.get(request.method or "")):
            response = wire.reply(f"Use {' or '.join(methods)}.\n", 405)
            response["Allow"] = ", ".join(methods)
            return response
        try:
            return handle(_call(request, module, id))
        except Exception as error:
            if handle is claim and isinstance(error, OUTAGES):  # any other answer ends a worker
                logger.error("A claim could not be served: %s", error)
                return _empty(module)
            response = _reply_to(error)
            if handle is status and response.status_code in (400, 404):
                response["Status"] = "UNKNOWN"
            return response

    return view


queue_route = _route(GET=claim, POST=submit)
text_route = _route(HEAD=status, GET=result, PUT=store)
bulk_process_route = _route(POST=bulk_process)
bulk_status_route = _route(POST=bulk_status)
bulk_result_route = _route(POST=bulk_result)


def _call(request: HttpRequest, module: str, id: str) -> Call:
    if not (client := client_by_token(request) or nlpipe_guest(request)):
        raise _login_failed(request)
    queue = TextQueue.of(client.namespace, module)
    return Call(request, client, nlp.load(module), queue, id and nlp.check_id(id))


def _login_failed(request: HttpRequest) -> wire.Refused:
    match request.headers.get("Authorization", "").lower().split():
        case []:
            reason = "No authentication supplied"
        case ["token" | "bearer" | "basic", _]:
            reason = "Invalid token"
        case _:
            reason = "Incorrectly formatted authorization header"
    return wire.refusal(f"Login Failed: {reason}", 403)


def _reply_to(error: Exception) -> HttpResponse:
    match error:
        case wire.Refused():
            return error.reply
        case nlp.UnknownModule():
            return wire.reply(f"{error}\n", 404)
        case nlp.IllegalId():
            return wire.reply(f"{error}\n", 400)
    refusal = refusal_for(error)
    response = wire.reply(f"{refusal.message}\n", refusal.status)
    for name, value in refusal.headers.items():
        response[name] = value
    return response


def _empty(module: str) -> HttpResponse:
    return wire.reply(f"Queue {module} empty!\n", 404)


def _status(call: Call) -> str:
    return STATUSES[lookup.states(call.queue, [call.id]).get(call.id)]


def _is_unchanged_result(call: Call, text: str) -> bool:
    """A result that equals its input looks like a submission, but a 202 would fail its worker."""
    if _status(call) == "STARTED":
        return True
    is_typed_by_hand = call.request.content_type == CURL_TYPE
    return not is_typed_by_hand and claims.may_be_late_result(call.queue, call.id, text)


def _submit_one(call: Call, id: str, text: str) -> HttpResponse:
    intake.submit(call.client, call.queue.module, {id: text}, wire.priority(call.request))
    return wire.reply_naming(call.queue.module, id, f"{id}\n", 202)


def _result(call: Call, id: str, standing: lookup.Standing | None, label: str = "") -> str:
    """The result in the format asked for. `label` goes before a message that lacks the id."""
    state, output = standing or (None, "")
    if STATUSES[state] == "ERROR":
        raise wire.exception("Exception", label + (STOPPED if state == State.HELD else output))
    if state != State.DONE:
        raise wire.exception("ValueError", f"Status of {id} is {STATUSES[state]}")
    if not (format := call.request.GET.get("format")):
        return output
    try:
        return call.module.convert(id, output, format)
    except Exception as error:  # a module of the operator's may raise anything
        message = str(error) or f"The result cannot be converted to {format}"
        raise wire.exception(type(error).__name__, label + message) from error
