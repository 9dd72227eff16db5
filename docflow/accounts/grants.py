"""The buckets that DOCFLOW_BUCKETS names, and who may use them."""

import re
from functools import cache
from pathlib import Path
from typing import Any, cast

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from docflow.accounts.models import Client
from docflow.buckets.bucket import Bucket
from docflow.buckets.folder import FolderBucket
from docflow.buckets.s3 import S3Bucket
from docflow.core.errors import NotAllowed

NAME = re.compile(r"[0-9A-Za-z._-]{1,255}")


def configured() -> dict[str, Bucket]:
    return _parse(tuple(settings.BUCKETS))


def names() -> list[str]:
    return list(configured())


def bucket(name: str) -> Bucket:
    """Skips the grant, for work that was allowed earlier. An unknown name counts as an outage."""
    if name not in configured():
        raise OSError(f"DOCFLOW_BUCKETS names no bucket {name}")
    return configured()[name]


def location(name: str) -> str:
    """Where a bucket's files are, as a path or an s3:// address."""
    found = bucket(name)
    if isinstance(found, S3Bucket):
        return f"s3://{found.real_name}/{found.prefix}".removesuffix("/")
    return str(cast(FolderBucket, found).root)


def granted(client: Client, name: str) -> Bucket:
    """Unknown and ungranted buckets get the same error, so that it reveals no bucket's name."""
    if name not in client.buckets or name not in configured():
        raise NotAllowed(
            "bucket_not_granted",
            f"The client {client} has no bucket {name[:255]!r}. The operator has to name it in "
            "DOCFLOW_BUCKETS and grant it to this client.",
        )
    return configured()[name]


@cache
def _parse(items: tuple[str, ...]) -> dict[str, Bucket]:
    buckets: dict[str, Bucket] = {}
    for item in items:
        name, _, address = (part.strip() for part in item.partition("="))
        if not NAME.fullmatch(name) or not address or ("://" in address and address[:5] != "s3://"):
            raise ImproperlyConfigured(
                f"DOCFLOW_BUCKETS takes name=/a/folder or name=s3://bucket, not {item!r}."
            )
        if name in buckets:
            raise ImproperlyConfigured(f"DOCFLOW_BUCKETS names {name} twice.")
        buckets[name] = _in_s3(name, address) if "://" in address else _folder(name, address)
    return buckets


def _folder(name: str, address: str) -> FolderBucket:
    root = Path(address).expanduser().resolve()
    storage = Path(_storage_options().get("location", settings.DATA_DIR))
    if any(own.is_relative_to(root) for own in (settings.DATA_DIR, storage)):
        raise _holds_our_data(name)
    return FolderBucket(name, root)


def _in_s3(name: str, address: str) -> S3Bucket:
    bucket = S3Bucket(name, address)
    if (url := _storage_options().get("url")) and bucket.holds(S3Bucket("DOCFLOW_STORAGE", url)):
        raise _holds_our_data(name)
    return bucket


def _storage_options() -> dict[str, Any]:
    return settings.STORAGES["default"]["OPTIONS"]


def _holds_our_data(name: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"DOCFLOW_BUCKETS: {name} holds docflow's own data, which its clients could then read. "
        "Choose another place, or move DOCFLOW_DATA_DIR or DOCFLOW_STORAGE."
    )
