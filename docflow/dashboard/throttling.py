"""Say where a login comes from, so that wrong passwords pause only whoever typed them.

Failures are counted for each name and source. Behind a proxy everyone has one address, and a
stranger who guessed at every name would lock everyone out. So a browser that has logged in is
given a signed address of its own, under which that name's failures are counted from then on.
"""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address

from django.http import HttpRequest, HttpResponse

from docflow.database import digest

PRIVATE_PREFIX = b"\xfd"
REMEMBERED_FOR = timedelta(days=365)


def source(request: HttpRequest) -> str | None:
    cookie = _cookie(request.POST.get("username", "").strip())
    own = request.get_signed_cookie(cookie, default=None, max_age=REMEMBERED_FOR)
    return own or request.META.get("REMOTE_ADDR")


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
