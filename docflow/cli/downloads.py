"""Fetch a model whose hash is known, and put it in place in one step."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

TIMEOUT_SECONDS = 30
MAX_BYTES = 128 * 2**20  # several times the largest file


class NotInstalled(Exception):
    pass


def download(source: str, name: str, sha256: str) -> bytes:
    url = f"{source.rstrip('/')}/{name}"
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
            data = reply.read(MAX_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise NotInstalled(f"Cannot download {url}: {error}.") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise NotInstalled("The download does not have the expected SHA-256 hash.")
    return data


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A place to write in before moving into `folder`: a service must never see half a model."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            yield Path(temporary)
    except OSError as error:
        raise NotInstalled(f"Cannot write to {folder}: {error.strerror}.") from error
