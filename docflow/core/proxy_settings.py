"""Read the two settings that describe a proxy, and refuse what would be unsafe or would loop."""

from contextlib import suppress
from ipaddress import ip_network
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from docflow.core import environment


def proxies(is_needed: bool) -> list[environment.Network]:
    try:
        networks = [ip_network(item, strict=False) for item in environment.items("DOCFLOW_PROXIES")]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"DOCFLOW_PROXIES takes addresses or networks, like 127.0.0.1,10.0.5.0/24: {error}."
        ) from error
    if any(network.prefixlen == 0 for network in networks):
        raise ImproperlyConfigured(
            "DOCFLOW_PROXIES names every address, so anyone could pass for anyone. "
            "Name only the proxies."
        )
    if is_needed and not networks:
        raise ImproperlyConfigured(
            "These settings put docflow behind a proxy. Name its address, as in "
            "DOCFLOW_PROXIES=127.0.0.1, so that its callers can be told apart."
        )
    return networks


def public_url() -> str:
    """The origin at which a TLS proxy offers the service, as a browser writes it; or nothing."""
    if not (value := environment.text("DOCFLOW_PUBLIC_URL")):
        return ""
    origin = value.lower().rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(origin)
        is_bare = origin == f"https://{parts.netloc}" and "@" not in origin
        if is_bare and parts.hostname and parts.port != 0:
            return origin.removesuffix(":443")
    raise ImproperlyConfigured(
        "DOCFLOW_PUBLIC_URL must be an https address with no path, like https://docs.example.org."
    )
