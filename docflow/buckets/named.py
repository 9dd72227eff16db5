"""The buckets that DOCFLOW_BUCKETS names, and who may use them."""

import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from docflow.accounts.models import Client, NotAllowed
from docflow.buckets.bucket import Bucket
from docflow.buckets.folder import FolderBucket
from docflow.buckets.s3 import S3Bucket

NAME = re.compile(r"[0-9A-Za-z._-]{1,255}")


def configured() -> dict[str, Bucket]:
    return _parse(tuple(settings.BUCKETS))


def names() -> list[str]:
    return list(configured())


def bucket(name: str) -> Bucket:
    """For work that was allowed earlier. A name that this machine lacks counts as an outage."""
    if name not in configured():
        raise OSError(f"DOCFLOW_BUCKETS names no bucket {name}")
    return configured()[name]


def granted(client: Client, name: str) -> Bucket:
    """One answer for unknown and ungranted, so that a client cannot learn others' names."""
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
        name, _, place = (part.strip() for part in item.partition("="))
        if not NAME.fullmatch(name) or not place or ("://" in place and place[:5] != "s3://"):
            raise ImproperlyConfigured(
                f"DOCFLOW_BUCKETS takes name=/a/folder or name=s3://bucket, not {item!r}."
            )
        if name in buckets:
            raise ImproperlyConfigured(f"DOCFLOW_BUCKETS names {name} twice.")
        buckets[name] = S3Bucket(name, place) if "://" in place else _folder(name, place)
    return buckets


def _folder(name: str, place: str) -> FolderBucket:
    root = Path(place).expanduser().resolve()
    storage = settings.STORAGES["default"].get("OPTIONS", {}).get("location", settings.DATA_DIR)
    if any(Path(own).is_relative_to(root) for own in (settings.DATA_DIR, storage)):
        raise ImproperlyConfigured(
            f"DOCFLOW_BUCKETS: {name} would let its clients read docflow's own data, which is "
            f"inside {root}. Choose another folder."
        )
    return FolderBucket(name, root)
