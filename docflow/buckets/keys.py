"""Keys: the names of files in a bucket, with `/` between folders.

A file's name on a disk is bytes, which need not be UTF-8. In a key each stray byte is a character
from Unicode's last private block, so that every key can be stored, logged and sent as JSON.
"""

import os
import re

from ocr.errors import DocumentError

MAX_KEY_BYTES = 1024  # bytes, as in S3
ESCAPES = re.compile("[\U0010fe80-\U0010feff]")
_ESCAPE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_UNESCAPE = {character: escape for escape, character in _ESCAPE.items()}


def check_key(key: str, *, empty_parts: bool = False) -> None:
    """S3 allows `empty_parts`, as in `a//b.pdf`."""
    parts = key.split("/")
    if not parts[-1] or "." in parts or ".." in parts or ("" in parts and not empty_parts):
        raise invalid_key("must be a path inside the bucket, with no empty, . or .. part")
    if re.search("[\0\ud800-\udfff]", key):
        raise invalid_key("holds a character that no file's name can have")
    check_length(key)


def check_length(key: str) -> None:
    if len(key.encode()) > MAX_KEY_BYTES:
        raise invalid_key(f"is too long: it and its results' keys may have {MAX_KEY_BYTES:,} bytes")


def invalid_key(fault: str) -> DocumentError:
    return DocumentError("invalid_key", f"The key {fault}.")


def from_path(path: str) -> str:
    if path.isascii():
        return path
    text = os.fsencode(path).decode(errors="surrogateescape")
    # If the name really holds one of these characters, its bytes are escaped too. Otherwise two
    # names could share a key.
    spelt = ESCAPES.sub(lambda found: found[0].encode().decode("ascii", "surrogateescape"), text)
    return spelt.translate(_ESCAPE)


def to_path(key: str) -> str:
    return os.fsdecode(key.translate(_UNESCAPE).encode(errors="surrogateescape"))


def readable(key: str) -> str:
    return ESCAPES.sub("\N{REPLACEMENT CHARACTER}", key)


def join(*parts: str) -> str:
    return "/".join(filter(None, parts))


def split(key: str) -> tuple[str, str, str]:
    """The folder, the stem and the suffix with its dot."""
    folder, _, name = key.rpartition("/")
    stem, dot, ending = name.rpartition(".")
    return (folder, stem, dot + ending) if stem else (folder, name, "")


def shortened(stem: str, max_bytes: int = 190) -> str:
    """Truncate the stem, so that it and a result's ending fit the 255 bytes of a file name."""
    return stem.encode()[:max_bytes].decode(errors="ignore")


def is_inside(key: str, folder: str) -> bool:
    return not folder or key.startswith(f"{folder}/")
