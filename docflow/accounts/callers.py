"""Authenticate a request as a client, by its token, its access key or its network."""

import base64
import re

from django.conf import settings
from django.http import HttpRequest

from docflow.accounts import proxies
from docflow.accounts.models import STAFF_CLIENT, Client, RevokedCredential
from docflow.core.database import digest

ACCESS_KEY = re.compile(r"\bCredential=([^/]+)/")  # in an AWS signature


def client_by_token(request: HttpRequest) -> Client | None:
    """The client whose token came as `Bearer`, as `Token` or as a Basic password."""
    token = _token(request.headers.get("Authorization", ""))
    return _active(token_digest=digest(token)) if token else None


def client_by_access_key(access_key: str) -> Client | None:
    """The client that a signature claims to be from. The signature has yet to be checked."""
    return _active(access_key=access_key)


def client_by_network(request: HttpRequest) -> Client | None:
    """The client that DOCFLOW_OPEN_NETWORKS names for the caller's address."""
    return _guest(request, _name_for_network(request))


def nlpipe_guest(request: HttpRequest) -> Client | None:
    """The client that a caller without a token acts as on NLPipe's routes."""
    return _guest(request, _name_for_network(request) or settings.NLPIPE_GUEST)


def _name_for_network(request: HttpRequest) -> str:
    if not settings.OPEN_NETWORKS or proxies.is_relayed(request.META):
        return ""
    address = proxies.remote_address(request.META)
    return next((name for network, name in settings.OPEN_NETWORKS if address in network), "")


def _guest(request: HttpRequest, name: str) -> Client | None:
    if not name or _is_cross_site(request) or _has_issued_credentials(request):
        return None
    return _active(name=name)


def _has_issued_credentials(request: HttpRequest) -> bool:
    """Whether it carries a token or an access key that is, or once was, some client's.

    A program whose client was turned off, or whose token was revoked, must be refused. As a guest
    it would hand its documents to another client. Made-up credentials count as none.
    """
    authorization = request.headers.get("Authorization", "")
    if signed := ACCESS_KEY.search(authorization):
        credential, holders = signed[1], Client.objects.filter(access_key=signed[1])
    elif credential := _token(authorization):
        holders = Client.objects.filter(token_digest=digest(credential))
    else:
        return False
    return holders.exists() or RevokedCredential.objects.filter(pk=digest(credential)).exists()


def _is_cross_site(request: HttpRequest) -> bool:
    """Another site's page could make a browser on an open network send requests for it."""
    site = request.META.get("HTTP_SEC_FETCH_SITE", "none")  # a GET has no Origin header
    return "HTTP_ORIGIN" in request.META or site not in ("none", "same-origin")


def _active(**condition: str) -> Client | None:
    """Every look-up ends here, so no caller can act as the client that owns staff uploads."""
    return Client.objects.filter(is_active=True, **condition).exclude(name=STAFF_CLIENT).first()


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
