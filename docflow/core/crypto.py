"""Encrypt, with the service's secret key, the secrets that must be read back later."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def encrypt(secret: str) -> str:
    return cipher().encrypt(secret.encode()).decode() if secret else ""


def decrypt(encrypted: str) -> str:
    return cipher().decrypt(encrypted).decode() if encrypted else ""


def cipher(second_key: str = "") -> Fernet:
    """What is encrypted with a `second_key` cannot be read with the service's key alone."""
    key = salted_hmac("docflow.sealing", second_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
