"""A short way to the NLPipe routes, which outside workers call twice for every text.

They use no session, cookie or static file, so they skip the other middleware.
"""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

Handler = Callable[[HttpRequest], HttpResponse]

PREFIX = "/api/modules/"
ROUTES = "docflow.compat.nlpipe.urls"


def middleware(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        try:
            match = resolve(request.path_info, ROUTES)
        except Resolver404:
            return get_response(request)
        request.get_host()  # raises for a name that the service does not answer to
        return match.func(request, **match.kwargs)

    return handle
