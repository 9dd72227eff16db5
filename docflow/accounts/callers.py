"""Which client is calling."""

import base64
from ipaddress import IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest

from docflow.accounts.models import Client
from docflow.database import digest

PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


def client_by_token(request: HttpRequest) -> Client | None:
    """The client whose token came as `Bearer`, as `Token` or as a Basic password."""
    token = _token(request.headers.get("Authorization", ""))
    return _active("token_digest", digest(token)) if token else None


def client_by_network(request: HttpRequest) -> Client | None:
    """The client that DOCFLOW_OPEN_NETWORKS names for the caller's address."""
    if _is_relayed(request):
        return None
    address = ip_address(request.META["REMOTE_ADDR"])
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    for network, name in settings.OPEN_NETWORKS:
        if address in network:
            return _active("name", name)
    return None


def _is_relayed(request: HttpRequest) -> bool:
    """A proxy, or a browser showing some site's page, lends its address to a stranger."""
    return any(header in request.headers for header in (*PROXY_HEADERS, "Origin"))


def _active(column: str, value: str) -> Client | None:
    """In plain SQL, since building the query would take most of a small request's time."""
    query = f"SELECT * FROM {Client._meta.db_table} WHERE is_active AND {column} = %s"
    return next(iter(Client.objects.raw(query, [value])), None)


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
