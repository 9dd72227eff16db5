"""Write JSON results a page at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from msgspec import json

from analysis.spool import Spool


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
