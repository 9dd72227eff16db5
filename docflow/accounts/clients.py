"""Make clients, and give them their credentials."""

import base64
import secrets
from dataclasses import dataclass, field
from typing import Any

from cryptography.fernet import InvalidToken
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.validators import RegexValidator

from docflow.accounts.models import STAFF_CLIENT, Client, RevokedCredential
from docflow.core.crypto import decrypt, encrypt
from docflow.core.database import digest, transactional
from docflow.core.errors import NotAllowed

MIN_TOKEN_LENGTH = 16
NO_CREDENTIALS = (
    f"The client {STAFF_CLIENT} owns the uploads that only staff may see, so it cannot have "
    "credentials. To let a program fetch an upload, send it on behalf of that program's client."
)

check_callback_username = RegexValidator(
    ":", "Basic authentication allows no colon in it.", inverse_match=True
)


@dataclass(frozen=True, repr=False)
class Credentials:
    """A client's secrets, which are shown only once. Those not given are generated."""

    token: str = field(default_factory=lambda: f"df_{secrets.token_hex(24)}")
    access_key: str = field(default_factory=lambda: f"DF{secrets.token_hex(9).upper()}")
    secret_key: str = field(default_factory=lambda: secrets.token_hex(20))
    webhook_secret: str = field(
        default_factory=lambda: f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"
    )


@transactional
def add_client(
    name: str,
    credentials: Credentials,
    *,
    callback_username: str = "",
    callback_password: str = "",
    **fields: Any,
) -> Client:
    """`fields` are the model's. Raises ValidationError for a malformed or duplicate value."""
    token = credentials.token
    if len(token) < MIN_TOKEN_LENGTH or not all("!" <= letter <= "~" for letter in token):
        rule = f"It needs {MIN_TOKEN_LENGTH} or more ASCII characters, and no spaces."
        raise ValidationError({"token": rule})
    try:
        check_callback_username(callback_username)
    except ValidationError as error:
        raise ValidationError({"callback_username": error}) from None
    client = Client(
        name=name,
        token_digest=digest(token),
        access_key=credentials.access_key,
        encrypted_secret_key=encrypt(credentials.secret_key),
        encrypted_webhook_secret=encrypt(credentials.webhook_secret),
        callback_username=callback_username,
        encrypted_callback_password=encrypt(callback_password),
        **fields,
    )
    client.full_clean()
    client.save()
    return client


def staff_client() -> Client:
    """The owner of uploads that are meant for no client. It has no token or keys."""
    secret = encrypt(Credentials().webhook_secret)
    return Client.objects.get_or_create({"encrypted_webhook_secret": secret}, name=STAFF_CLIENT)[0]


def rotate_token(client: Client) -> str:
    """Issue a new token. The earlier one stops working at once."""
    token = Credentials().token
    _update(client, token_digest=digest(token))
    return token


def rotate_keys(client: Client) -> tuple[str, str]:
    """Issue a new access key and secret key. The earlier pair stops working at once."""
    new = Credentials()
    _update(client, access_key=new.access_key, encrypted_secret_key=encrypt(new.secret_key))
    return new.access_key, new.secret_key


def rotate_webhook_secret(client: Client) -> str:
    secret = Credentials().webhook_secret
    _update(client, encrypted_webhook_secret=encrypt(secret))
    return secret


def revoke_token(client: Client) -> None:
    _update(client, token_digest=None)


def revoke_keys(client: Client) -> None:
    _update(client, access_key=None, encrypted_secret_key="")


def set_callback_credentials(client: Client, username: str, password: str) -> None:
    check_callback_username(username)
    _update(client, callback_username=username, encrypted_callback_password=encrypt(password))


def check_secret_key() -> None:
    """Refuse to work with a key other than the one that encrypted this database's secrets."""
    try:
        for encrypted in Client.objects.values_list("encrypted_webhook_secret", flat=True)[:1]:
            decrypt(encrypted)
    except InvalidToken:
        raise ImproperlyConfigured(
            "This database was set up with another secret key. Set DOCFLOW_SECRET_KEY to that "
            "key: it is in the file secret-key in the data folder of the first server."
        ) from None


@transactional
def _update(client: Client, **fields: str | None) -> None:
    if client.is_staff:
        raise NotAllowed("staff_client", NO_CREDENTIALS)
    stored = Client.objects.select_for_update().get(pk=client.pk)
    if "token_digest" in fields and stored.token_digest:
        RevokedCredential.objects.get_or_create(digest=stored.token_digest)
    if "access_key" in fields and stored.access_key:
        RevokedCredential.objects.get_or_create(digest=digest(stored.access_key))
    for name, value in fields.items():
        setattr(client, name, value)
    client.save(update_fields=list(fields))
