"""A list that moves to a temporary file when it grows, so that its length costs no memory."""

import os
import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from msgspec import msgpack

Item = TypeVar("Item")
MAX_BYTES_IN_MEMORY = 2**20


class Spool(Generic[Item]):
    """Items are added in batches, and can be read back in order any number of times."""

    def __init__(self, batch_type: type[list[Item]]) -> None:
        self._batch_type = batch_type
        self._file = SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        self._batches: list[tuple[int, int]] = []  # the offset and size of each
        self._length = 0
        weakref.finalize(self, self._file.close)

    def extend(self, items: list[Item]) -> None:
        offset = self._file.seek(0, os.SEEK_END)
        self._batches.append((offset, self._file.write(msgpack.encode(items))))
        self._length += len(items)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Item]:
        for offset, size in self._batches:
            self._file.seek(offset)
            yield from msgpack.decode(self._file.read(size), type=self._batch_type)
