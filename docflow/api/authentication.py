from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from docflow.accounts.callers import client_by_token
from docflow.accounts.models import Client


class ClientAuthentication(BaseAuthentication):
    """A client is not a user of the admin, so it goes in `request.auth`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, Client] | None:
        if client := client_by_token(request):
            return AnonymousUser(), client
        if "Authorization" in request.headers:
            raise AuthenticationFailed("The token is not known, or was revoked.")
        return None

    def authenticate_header(self, request: Request) -> str:
        return 'Bearer realm="docflow"'


class IsClient(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Client)
