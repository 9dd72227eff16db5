"""The client for a server: docflow's, or NLPipe's own."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter, Retry

from analysis.nlp import check_id
from docflow.nlpipe.client import (
    ERROR,
    ERROR_TYPE,
    Client,
    Completion,
    Id,
    NLPipeError,
    NotDone,
    Task,
    TaskFailed,
    Unreachable,
)

TEXT_TYPE = "text/plain; charset=utf-8"
CONNECT_SECONDS, READ_SECONDS = 10, 600
BUSY_STATUSES = (429, 502, 503, 504)
# Bulk calls are split, so that no list is too long for the server.
TEXTS_PER_REQUEST = 10_000
CHARACTERS_PER_REQUEST = 4_000_000
RESULTS_PER_REQUEST = 1000
MAX_MESSAGE_LENGTH = 1000


class HTTPClient(Client):
    def __init__(self, server: str = "http://localhost:5001", token: str | None = None) -> None:
        self.server = server.rstrip("/")
        self._session = requests.Session()
        if token := (token or "").strip():
            if not (token.isascii() and token.isprintable()):
                raise NLPipeError("The token holds characters that no token has.")
            self._session.auth = partial(_authorize, token)  # .netrc would replace a plain header
        # A kept connection may have been closed by the time that it is used again.
        retry = Retry(total=1, allowed_methods=None, respect_retry_after_header=False)
        self._session.mount(self.server, HTTPAdapter(max_retries=retry))

    def _submit(
        self, module: str, tasks: list[Task], reset_error: bool, reset_pending: bool
    ) -> None:
        resets = {"reset_error": reset_error, "reset_pending": reset_pending}
        for body in _bodies(tasks):
            self._send("POST", module, "bulk/process", params=resets, json=body)

    def bulk_status(self, module: str, ids: Iterable[Id]) -> dict[str, str]:
        return self._look_up(module, "bulk/status", ids, TEXTS_PER_REQUEST)

    def bulk_result(
        self, module: str, ids: Iterable[Id], format: str | None = None
    ) -> dict[str, str]:
        return self._look_up(module, "bulk/result", ids, RESULTS_PER_REQUEST, format=format)

    def result(self, module: str, id: Id, format: str | None = None) -> str:
        path = quote(check_id(str(id)))
        return self._send("GET", module, path, params={"format": format}).text

    def get_tasks(self, module: str, n: int) -> list[Task]:
        reply = self._request("GET", module, "", params={"n": n})
        if reply.status_code == 404 and reply.text.startswith("Queue "):
            return []
        if reply.status_code >= 500:
            raise Unreachable(f"The server answered {reply.status_code}.")
        if "ID" in _successful(reply).headers:  # NLPipe's server gives one text whatever `n` is
            return [(reply.headers["ID"], reply.text)]
        return list(_json(reply).items())

    def store(self, module: str, completions: Sequence[Completion]) -> None:
        for id, state, text in completions:
            headers = {"Content-Type": ERROR_TYPE if state == ERROR else TEXT_TYPE}
            self._send("PUT", module, quote(id), data=text.encode(), headers=headers)

    def _look_up(
        self, module: str, path: str, ids: Iterable[Id], step: int, **params: str | None
    ) -> dict[str, str]:
        names, found = [str(id) for id in ids], {}
        for start in range(0, len(names), step):
            body = names[start : start + step]
            found.update(_json(self._send("POST", module, path, params=params, json=body)))
        return found

    def _send(self, method: str, module: str, path: str, **options: Any) -> requests.Response:
        return _successful(self._request(method, module, path, **options))

    def _request(self, method: str, module: str, path: str, **options: Any) -> requests.Response:
        url = f"{self.server}/api/modules/{quote(module, safe='')}/{path}"
        timeout = CONNECT_SECONDS, READ_SECONDS
        try:
            # Following a redirect would turn a POST into a GET.
            reply = self._session.request(
                method, url, timeout=timeout, allow_redirects=False, **options
            )
        except requests.exceptions.InvalidURL as error:
            raise NLPipeError(f"{self.server} is not a server's address.") from error
        except requests.RequestException as error:
            raise Unreachable(f"Cannot reach {self.server}: {_first_cause(error)}") from error
        reply.encoding = "utf-8"
        return reply


def _authorize(token: str, request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Token {token}"
    return request


def _bodies(tasks: list[Task]) -> Iterator[dict[str, str]]:
    body: dict[str, str] = {}
    length = 0
    for id, text in tasks:
        if body and (len(body) == TEXTS_PER_REQUEST or length + len(text) > CHARACTERS_PER_REQUEST):
            yield body
            body, length = {}, 0
        body.setdefault(id, text)
        length += len(text)
    if body:
        yield body


def _successful(reply: requests.Response) -> requests.Response:
    if 200 <= reply.status_code < 300:
        return reply
    if reply.is_redirect:
        raise NLPipeError(f"The server redirects to {reply.headers['Location']}. Use its address.")
    text = reply.text.strip()[:MAX_MESSAGE_LENGTH]
    is_page = text.startswith("<")  # NLPipe labels its plain messages as HTML too
    message = f"The server answered {reply.status_code}: {reply.reason if is_page else text}"
    if reply.status_code in BUSY_STATUSES:
        raise Unreachable(message)
    try:
        kind, message = reply.json()["exception_class"], reply.json()["message"]
    except (ValueError, LookupError, TypeError):
        raise NLPipeError(message) from None
    if kind == "Exception":
        raise TaskFailed(message)
    raise NotDone(message) if message.startswith("Status of ") else NLPipeError(message)


def _json(reply: requests.Response) -> dict[str, str]:
    try:
        return reply.json()
    except ValueError as error:
        raise NLPipeError(f"{reply.url} does not answer as an NLPipe server does.") from error


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.__context__) if error.__context__ else error
