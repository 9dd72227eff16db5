"""How a text's name, input and output are kept in its row."""

import zlib

from django.db import connection

from docflow.core import database
from docflow.core.database import digest
from docflow.jobs.models import TextQueue
from ocr import DocumentError

MEGABYTE = 2**20
SQLITE_MAX_ROW_BYTES = 10**9
USABLE_SHARE = 0.9  # of a MySQL packet: escaping makes a value longer


class TooLarge(DocumentError):
    pass


def name_digest(queue: TextQueue, name: str) -> str:
    return digest(f"{queue.pk}/{name}")[:32]


def pack(text: str) -> bytes:
    """Compressed, since annotations are many times the size of their text and very repetitive."""
    packed = zlib.compress(text.encode(errors="replace"), level=1)
    if len(packed) > MEGABYTE // 2 and len(packed) > (most := _largest_value()):
        raise TooLarge(
            "too_large",
            f"This takes {len(packed) / MEGABYTE:.0f} MB compressed, and the database stores "
            f"{most / MEGABYTE:.0f} MB at most (on MySQL, raise max_allowed_packet).",
        )
    return packed


def unpack(packed: bytes | memoryview) -> str:
    return zlib.decompress(packed).decode()


def _largest_value() -> float:
    if connection.vendor != "mysql":
        return SQLITE_MAX_ROW_BYTES * USABLE_SHARE
    return database.scalar("SELECT @@max_allowed_packet") * USABLE_SHARE
