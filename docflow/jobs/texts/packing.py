"""How a text's name, input and output are kept in its row."""

import zlib

from docflow.core.database import SAFE_BYTES, digest, max_value_bytes
from docflow.jobs.models import TextQueue
from ocr import DocumentError

MEGABYTE = 2**20


class TooLarge(DocumentError):
    pass


def name_digest(queue: TextQueue, name: str) -> str:
    return digest(f"{queue.pk}/{name}")[:32]


def pack(text: str) -> bytes:
    """Compressed, since annotations are many times the size of their text and very repetitive."""
    packed = zlib.compress(text.encode(errors="replace"), level=1)
    if len(packed) > SAFE_BYTES and len(packed) > (most := max_value_bytes()):
        raise TooLarge(
            "too_large",
            f"This takes {len(packed) / MEGABYTE:.0f} MB compressed, and the database stores "
            f"{most / MEGABYTE:.0f} MB at most (on MySQL, raise max_allowed_packet).",
        )
    return packed


def unpack(packed: bytes | memoryview) -> str:
    return zlib.decompress(packed).decode()
