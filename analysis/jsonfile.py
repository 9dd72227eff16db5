"""What the JSON results share: they are written a page at a time, and give boxes alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import floor
from pathlib import Path
from typing import IO, Any

from msgspec import json

from analysis.spool import Spool
from ocr.page import Box, Page


def shown(page: Page, box: Box) -> list[float]:
    """Left, top, right and bottom in points, where a viewer shows the box."""
    # Several times faster than round(edge, 2), and this runs for every word.
    left, top, right, bottom = page.bounds(box) if page.skew else box
    return [
        floor(left * 100 + 0.5) / 100,
        floor(top * 100 + 0.5) / 100,
        floor(right * 100 + 0.5) / 100,
        floor(bottom * 100 + 0.5) / 100,
    ]


@contextmanager
def json_list(
    path: Path, name: str, rest: Callable[[], dict[str, Any]] = dict
) -> Iterator[Callable[[list[Any] | dict[str, Any]], None]]:
    """Write `{name: [...], **rest()}`, giving a function that adds to the list.

    The function takes a list of items, or one object whose members may be spools.
    """
    with path.open("wb") as file:
        separator = b""

        def add(items: list[Any] | dict[str, Any]) -> None:
            nonlocal separator
            if isinstance(items, dict):
                _write_members(file, separator + b"{", items)
                file.write(b"}")
            elif items:
                file.write(separator + json.encode(items)[1:-1])
            separator = b",\n" if items else separator

        file.write(b"{%s:[\n" % json.encode(name))
        yield add
        file.write(b"\n]")
        _write_members(file, b",", rest())
        file.write(b"}\n")


def _write_members(file: IO[bytes], opening: bytes, members: dict[str, Any]) -> None:
    """A spool is written item by item, since it may not fit into memory."""
    for index, (key, value) in enumerate(members.items()):
        file.write((b"," if index else opening) + json.encode(key) + b":")
        if isinstance(value, Spool):
            file.write(b"[")
            file.writelines(b"," * bool(n) + json.encode(item) for n, item in enumerate(value))
            file.write(b"]")
        else:
            file.write(json.encode(value))
