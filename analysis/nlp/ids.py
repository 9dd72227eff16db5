"""The ids of texts. Clients compute them too, and in a directory they are file names."""

import hashlib
import re

MAX_ID_BYTES = 255
HASH_LENGTH = 34
_FORBIDDEN = re.compile(r"^\.|[/\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class IllegalId(ValueError):
    pass


def text_id(text: str) -> str:
    """The id of a text whose sender chose none. One that looks like a hash is its own."""
    if len(text) == HASH_LENGTH and text.startswith("0x") and is_legal_id(text):
        return text
    return "0x" + hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def is_legal_id(id: str) -> bool:
    return not _FORBIDDEN.search(id) and 0 < len(id.encode()) <= MAX_ID_BYTES


def check_id(id: str) -> str:
    if not is_legal_id(id):
        raise IllegalId(
            f"Illegal id {id[:MAX_ID_BYTES]!r}: an id has 1 to {MAX_ID_BYTES} bytes, does not "
            "start with a dot, and holds no slash, backslash or control character."
        )
    return id
