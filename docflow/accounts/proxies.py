"""Find the caller's address behind a reverse proxy. Only DOCFLOW_PROXIES are trusted."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from django.conf import settings

Address = IPv4Address | IPv6Address

NO_ADDRESS = "0.0.0.0"  # for a request that was made in code
UNTRUSTED_HOPS = "docflow.untrusted_hops"
PROXY_HEADERS = ("HTTP_FORWARDED", "HTTP_VIA", "HTTP_X_FORWARDED_", "HTTP_X_REAL_IP")


def apply_forwarded_headers(environ: WSGIEnvironment) -> None:
    """Give a request from a trusted proxy the address and the scheme of that proxy's caller."""
    address = remote_address(environ)
    if not _is_trusted(address):
        return
    # Each proxy appends its caller, so the hops before the last untrusted one may be forged.
    hops = _items(environ.get("HTTP_X_FORWARDED_FOR", ""))
    while hops and _is_trusted(address):
        try:
            address = _parse(hops.pop())
        except ValueError:
            break
    environ["REMOTE_ADDR"], environ[UNTRUSTED_HOPS] = str(address), hops
    if _items(environ.get("HTTP_X_FORWARDED_PROTO", "").lower())[-1:] == ["https"]:
        environ["wsgi.url_scheme"] = "https"


def remote_address(environ: WSGIEnvironment) -> Address:
    return _parse(environ.get("REMOTE_ADDR") or NO_ADDRESS)


def is_relayed(environ: WSGIEnvironment) -> bool:
    """Whether the caller's address is a proxy's, trusted or not, and so may stand for anyone."""
    if _is_trusted(remote_address(environ)):
        return True
    if UNTRUSTED_HOPS in environ:
        return bool(environ[UNTRUSTED_HOPS])
    # With a bare `proxy_pass`, nginx adds no header, but it uses HTTP/1.0 and clients do not.
    is_bare_nginx = environ["SERVER_PROTOCOL"] == "HTTP/1.0"
    return is_bare_nginx or any(name.startswith(PROXY_HEADERS) for name in environ)


def _is_trusted(address: Address) -> bool:
    return any(address in network for network in settings.PROXIES)


def _items(header: str) -> list[str]:
    return [item.strip() for item in header.split(",") if item.strip()]


def _parse(text: str) -> Address:
    has_port = text.startswith("[") or text.count(":") == 1  # as some load balancers write it
    address = ip_address((urlsplit(f"//{text}").hostname or "") if has_port else text)
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address
