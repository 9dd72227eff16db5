"""Tell django-axes where a login comes from, so that it locks out only whoever failed.

Failures are counted for each name and source. Many people may share an address, and anyone
there who guessed at every name would lock them all out. So a browser that has logged in is given
a signed address of its own, under which that name's failures are counted from then on.
"""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address, ip_network

from django.http import HttpRequest, HttpResponse

from docflow.accounts.proxies import remote_address
from docflow.core.database import digest

PRIVATE_PREFIX = b"\xfd"
REMEMBERED_FOR = timedelta(days=365)
SUBSCRIBER_BITS = 64  # whoever has one IPv6 address has all the others of this prefix


def source(request: HttpRequest) -> str:
    cookie = _cookie(request.POST.get("username", "").strip())
    own = request.get_signed_cookie(cookie, default=None, max_age=REMEMBERED_FOR)
    address = remote_address(request.META)
    if address.version == 6:
        address = ip_network((address, SUBSCRIBER_BITS), strict=False).network_address
    return own or str(address)


def remember_browser(request: HttpRequest, response: HttpResponse) -> None:
    response.set_signed_cookie(
        _cookie(request.user.get_username()),
        str(IPv6Address(PRIVATE_PREFIX + secrets.token_bytes(15))),
        max_age=REMEMBERED_FOR,
        path=request.path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )


def _cookie(username: str) -> str:
    """A cookie's name is part of its signature, so one person's is no use for another's name."""
    return f"browser-{digest(username)[:32]}"
