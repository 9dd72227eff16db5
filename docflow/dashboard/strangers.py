"""Take no large body from someone who has not logged in.

Django's CSRF check reads a whole form, files included, before any view asks who sent it.
"""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

LARGEST_LOGIN_FORM = 2**16


class SmallFormsMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False):  # the doors for programs check their own callers
            return None
        length = int(request.META.get("CONTENT_LENGTH") or 0)
        if length > LARGEST_LOGIN_FORM and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path(), "admin:login")
        return None
