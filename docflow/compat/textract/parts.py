"""Cut runs of blocks out of a stored blocks.json, at a cost that does not grow with the file.

Nothing is parsed. JSON escapes every quotation mark and line break inside a string, so the bytes
that open a block and those that close the list cannot occur in a document's text.
"""

from typing import IO, NamedTuple

BLOCK_START = b'{"BlockType":'
LIST_END = b"\n]"
CHUNK_BYTES = 2**19  # about a thousand blocks


class Part(NamedTuple):
    blocks: bytes  # a JSON array
    next_offset: int | None  # None after the last block


def read_part(file: IO[bytes], offset: int, count: int) -> Part:
    """Up to `count` blocks, from the first that starts at or after `offset`."""
    file.seek(offset)
    data = b""
    while data.count(BLOCK_START) <= count and (chunk := file.read(max(CHUNK_BYTES, len(data)))):
        data += chunk
    pieces = data.split(BLOCK_START, count + 1)
    start = len(pieces[0])
    if len(pieces) <= count + 1:
        return Part(b"[%s]" % data[start : data.rindex(LIST_END)], None)
    end = len(data) - len(pieces[-1]) - len(BLOCK_START)
    return Part(b"[%s]" % data[start:end].rstrip(b",\n"), offset + end)
