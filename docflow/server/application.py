"""The web application."""

import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpRequest, HttpResponseBase

from docflow.accounts.proxies import apply_forwarded_headers
from docflow.server.connection_pool import borrowed_connection
from docflow.web.uploads import MAX_REQUEST_BYTES


class Request(WSGIRequest):
    def close(self) -> None:
        """Django leaves the file of a broken upload on the disk until garbage is collected."""
        super().close()
        for handler in self.upload_handlers:
            handler.upload_interrupted()


class Handler(WSGIHandler):
    request_class = Request

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        with borrowed_connection():
            return super().get_response(request)


os.environ["DJANGO_SETTINGS_MODULE"] = "docflow.settings"
django.setup(set_prefix=False)
django_application = Handler()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    apply_forwarded_headers(environ)
    # Django takes a body of unstated length for an empty one, and Java's and Node's clients send
    # such bodies. Told the most that we accept, it reads to the real end.
    if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
        length = MAX_REQUEST_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        environ["CONTENT_LENGTH"] = str(length)
    return django_application(environ, start_response)
