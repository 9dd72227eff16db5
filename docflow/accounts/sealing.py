"""Encrypt, under the service's secret key, what we must be able to read back."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def seal(secret: str) -> str:
    return cipher().encrypt(secret.encode()).decode() if secret else ""


def unseal(sealed: str) -> str:
    return cipher().decrypt(sealed).decode() if sealed else ""


def cipher() -> Fernet:
    key = salted_hmac("docflow.sealing", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
