"""Which addresses a callback may reach."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

from django.conf import settings
from requests_hardened.ip_filter import EXTRA_BLOCKED_NET_RANGES
from urllib3.util import parse_url

from ocr.errors import DocumentError

PORTS = {"http": 80, "https": 443}
MAX_URL_LENGTH = 4000


class Target(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str  # with the query

    @property
    def authority(self) -> str:
        """The host and the port, as a URL or a Host header has them."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == PORTS[self.scheme] else f"{host}:{self.port}"


def parse_target(url: str) -> Target:
    try:
        parts = parse_url(url)
        host = (parts.host or "").strip("[]")
        host.encode("idna")  # as the resolver will
    except ValueError:
        raise _invalid("is not a valid URL") from None
    if parts.scheme not in PORTS or not host or " " in host:
        raise _invalid("must be an absolute http:// or https:// URL")
    if len(url) > MAX_URL_LENGTH:
        raise _invalid(f"is longer than {MAX_URL_LENGTH} characters")
    if parts.auth:
        raise _invalid("must hold no credentials: give them to `docflow client add`")
    return Target(parts.scheme, host, parts.port or PORTS[parts.scheme], parts.request_uri)


def check_callback(url: str) -> None:
    """Raise DocumentError if we may not call `url`."""
    # A name that does not resolve now may do so later, and every attempt checks again.
    with suppress(socket.gaierror):
        allowed_addresses(parse_target(url))


def allowed_addresses(target: Target, may_be_private: bool = False) -> list[str]:
    """Resolve the host. Connect only to what this returns: a second look-up could differ."""
    found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
    addresses = [_unmapped(ip_address(entry[4][0])) for entry in found]
    if any(address.is_link_local for address in addresses):
        raise DocumentError(
            "callback_not_allowed",
            f"The callback host {target.host} is link-local. Such addresses are never called, "
            "whatever DOCFLOW_CALLBACK_ALLOW says.",
        )
    is_trusted = may_be_private or is_listed_by_name(target)
    allowed = [
        str(one) for one in addresses if is_trusted or _is_public(one) or _is_in_listed_network(one)
    ]
    if not allowed:
        raise DocumentError(
            "callback_not_allowed",
            f"The callback host {target.host} is private. The operator can allow it by adding "
            "it to DOCFLOW_CALLBACK_ALLOW.",
        )
    return allowed


def is_listed_by_name(target: Target) -> bool:
    names = (target.host, f"{target.host}:{target.port}")
    return any(entry.lower() in names for entry in settings.CALLBACK_ALLOW)


def _invalid(fault: str) -> DocumentError:
    return DocumentError("invalid_callback", f"The callback address {fault}.")


def _unmapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    is_special = address.is_multicast or address.is_reserved
    is_translated = any(address in network for network in EXTRA_BLOCKED_NET_RANGES)
    return address.is_global and not is_special and not is_translated


def _is_in_listed_network(address: IPv4Address | IPv6Address) -> bool:
    for entry in settings.CALLBACK_ALLOW:
        with suppress(ValueError):  # a host's name, not a network
            if address in ip_network(entry, strict=False):
                return True
    return False
