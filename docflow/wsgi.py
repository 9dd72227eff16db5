"""The web application."""

import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections

from docflow.accounts.proxies import see_through
from docflow.jobs.uploads import LARGEST_REQUEST


class Request(WSGIRequest):
    def close(self) -> None:
        """Django leaves the file of a broken upload on the disk until garbage is collected."""
        super().close()
        for handler in self.upload_handlers:
            handler.upload_interrupted()


os.environ["DJANGO_SETTINGS_MODULE"] = "docflow.settings"
django_application = get_wsgi_application()
django_application.request_class = Request


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    see_through(environ)
    # Django takes a body of unstated length for an empty one, and Java's and Node's clients send
    # such bodies. Told the most that we accept, it reads to the real end.
    if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
        length = LARGEST_REQUEST if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        environ["CONTENT_LENGTH"] = str(length)
    response = django_application(environ, start_response)
    close_old_connections()  # Django would keep one until a slow download ends
    return response
