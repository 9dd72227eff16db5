"""A short way to the NLPipe routes, which outside workers call twice for every text.

They use no session, cookie or static file, so they skip the other middleware. They also reuse
database connections: opening one takes longer than the rest of such a request.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, Full, LifoQueue

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

Handler = Callable[[HttpRequest], HttpResponse]

PREFIX = "/api/modules/"
ROUTES = "docflow.compat.nlpipe.urls"
# Django would keep one for each of the web server's threads, and those are hundreds.
MOST_IDLE_CONNECTIONS = 4

_idle: LifoQueue[BaseDatabaseWrapper] = LifoQueue(MOST_IDLE_CONNECTIONS)


def middleware(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        try:
            match = resolve(request.path_info, ROUTES)
        except Resolver404:
            return get_response(request)
        request.get_host()  # raises for a name that the service does not answer to
        with _borrowed_connection():
            return match.func(request, **match.kwargs)

    return handle


@contextmanager
def _borrowed_connection() -> Iterator[None]:
    own, borrowed = connections[DEFAULT_DB_ALIAS], _take()
    connections[DEFAULT_DB_ALIAS] = borrowed
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = own
        try:
            _idle.put_nowait(borrowed)
        except Full:
            borrowed.close()


def _take() -> BaseDatabaseWrapper:
    try:
        wrapper = _idle.get_nowait()
    except Empty:
        wrapper = connections.create_connection(DEFAULT_DB_ALIAS)
        wrapper.inc_thread_sharing()
    if wrapper.connection and not wrapper.is_usable():
        wrapper.close()
    return wrapper
