"""The WSGI application, whose requests share a pool of database connections.

Opening a connection takes longer than most requests do. Django's persistent connections would keep
one for each of the web server's threads, and there are hundreds of those.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from queue import Empty, Full, LifoQueue
from wsgiref.types import StartResponse, WSGIEnvironment

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpRequest, HttpResponseBase

from docflow.accounts.proxies import apply_forwarded_headers
from docflow.web.uploads import MAX_REQUEST_BYTES

MAX_IDLE_CONNECTIONS = 4
# Connections that were idle for longer are replaced, because on a frozen database server a new
# connection times out much sooner than a query does.
MAX_IDLE_SECONDS = 2

_idle: LifoQueue[tuple[BaseDatabaseWrapper, float]] = LifoQueue(MAX_IDLE_CONNECTIONS)


@contextmanager
def borrowed_connection() -> Iterator[None]:
    """Inside the block, Django's `connection` is one from the pool."""
    own, borrowed = connections[DEFAULT_DB_ALIAS], _idle_or_new_connection()
    connections[DEFAULT_DB_ALIAS] = borrowed
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = own
        try:
            _idle.put_nowait((borrowed, time.monotonic()))
        except Full:
            borrowed.close()


def _idle_or_new_connection() -> BaseDatabaseWrapper:
    try:
        wrapper, since = _idle.get_nowait()
    except Empty:
        wrapper = connections.create_connection(DEFAULT_DB_ALIAS)
        wrapper.inc_thread_sharing()
        return wrapper
    is_stale = time.monotonic() - since > MAX_IDLE_SECONDS
    if wrapper.connection and (is_stale or not wrapper.is_usable()):
        wrapper.close()
    return wrapper


class UploadCleaningRequest(WSGIRequest):
    def close(self) -> None:
        """Django leaves the file of a broken upload on the disk until garbage is collected."""
        super().close()
        for handler in self.upload_handlers:
            handler.upload_interrupted()


class PoolingHandler(WSGIHandler):
    request_class = UploadCleaningRequest

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        with borrowed_connection():
            return super().get_response(request)


os.environ["DJANGO_SETTINGS_MODULE"] = "docflow.settings"
django.setup(set_prefix=False)
django_application = PoolingHandler()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    apply_forwarded_headers(environ)
    # Django treats a chunked body as empty, and Java's and Node's clients send such bodies. Given
    # our maximum as the length, it reads to the real end.
    if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
        length = MAX_REQUEST_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        environ["CONTENT_LENGTH"] = str(length)
    return django_application(environ, start_response)
