"""A document's pages on disk, so that each output can go through them in flat memory."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import Self

from msgspec import Struct, msgpack

from analysis import AnalysedPage
from ocr import Notice


class PageWarnings(Struct):
    warnings: list[Notice] = []


class OnlyWarnings(Struct):
    """An `AnalysedPage` decoded without its words."""

    page: PageWarnings


class PageSpool:
    """Takes encoded pages once, and yields them decoded any number of times."""

    def __init__(self, pages: Iterable[bytes]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes = [self._file.write(page) for page in pages]
        self._file.flush()
        self._warnings: dict[Notice, None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[AnalysedPage]:
        for data in self._encoded():
            analysed = msgpack.decode(data, type=AnalysedPage)
            yield analysed
            self._warnings.update(dict.fromkeys(analysed.page.warnings))  # a writer may add some

    def warnings(self) -> list[Notice]:
        """Those that the pages came with, then those that writers have added to them."""
        pages = (msgpack.decode(data, type=OnlyWarnings).page for data in self._encoded())
        stored = [warning for page in pages for warning in page.warnings]
        return list(dict.fromkeys([*stored, *self._warnings]))

    def _encoded(self) -> Iterator[bytes]:
        offset = 0
        for size in self._sizes:
            yield os.pread(self._file.fileno(), size, offset)
            offset += size
