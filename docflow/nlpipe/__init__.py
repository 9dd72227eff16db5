"""NLPipe's Python client and worker, against a server or a directory. Needs no Django."""

import os
from pathlib import Path

from docflow.nlpipe.client import Client, NLPipeError, NotDone, TaskFailed

__all__ = ["Client", "NLPipeError", "NotDone", "TaskFailed", "get_client"]

TOKEN_FILE = Path(".nlpipe_token")


def get_client(servername: str | os.PathLike[str], token: str | None = None) -> Client:
    """A client for a URL or a directory. The token may be in NLPIPE_TOKEN or ./.nlpipe_token."""
    if str(servername).lower().startswith(("http:", "https:")):
        from docflow.nlpipe.http import HTTPClient

        return HTTPClient(str(servername), token or _stored_token())
    from docflow.nlpipe.directory import FSClient

    return FSClient(servername)


def _stored_token() -> str | None:
    if token := os.environ.get("NLPIPE_TOKEN"):
        return token
    return TOKEN_FILE.read_text(encoding="utf-8-sig") if TOKEN_FILE.is_file() else None
