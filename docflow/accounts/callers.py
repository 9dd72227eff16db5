"""Which client is calling."""

import base64

from django.conf import settings
from django.http import HttpRequest

from docflow import plain
from docflow.accounts import proxies
from docflow.accounts.models import Client
from docflow.database import digest


def client_by_token(request: HttpRequest) -> Client | None:
    """The client whose token came as `Bearer`, as `Token` or as a Basic password."""
    token = _token(request.headers.get("Authorization", ""))
    return _active("token_digest", digest(token)) if token else None


def client_by_network(request: HttpRequest) -> Client | None:
    """The client that DOCFLOW_OPEN_NETWORKS names for the caller's address."""
    if not settings.OPEN_NETWORKS or _is_from_a_page(request) or proxies.is_relayed(request.META):
        return None
    address = proxies.caller(request.META)
    for network, name in settings.OPEN_NETWORKS:
        if address in network:
            return _active("name", name)
    return None


def nlpipe_guest(request: HttpRequest) -> Client | None:
    """The client that a caller without a token acts as on NLPipe's routes."""
    client = client_by_network(request)
    if client or not settings.NLPIPE_GUEST or _is_from_a_page(request):
        return client
    return _active("name", settings.NLPIPE_GUEST)


def _is_from_a_page(request: HttpRequest) -> bool:
    """A browser showing some site's page lends its address to that site."""
    site = request.META.get("HTTP_SEC_FETCH_SITE", "none")  # which a GET has in place of Origin
    return "HTTP_ORIGIN" in request.META or site not in ("none", "same-origin")


def _active(column: str, value: str) -> Client | None:
    """In plain SQL, since building the query would take most of a small request's time."""
    return plain.first(Client, f"is_active AND {column} = %s", value)


def _token(authorization: str) -> str:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() in ("bearer", "token"):
        return value.strip()
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(value).decode().partition(":")[2]
        except ValueError:
            return ""
    return ""
