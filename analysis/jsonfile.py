"""What the JSON results share: they are written a page at a time, and give boxes alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import floor
from pathlib import Path
from typing import Any

from msgspec import json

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
) -> Iterator[Callable[[list[Any]], None]]:
    """Write `{name: [...], **rest()}`, giving a function that adds items to the list."""
    with path.open("wb") as file:
        separator = b""

        def add(items: list[Any]) -> None:
            nonlocal separator
            if items:
                file.write(separator + json.encode(items)[1:-1])
                separator = b",\n"

        file.write(b"{%s:[\n" % json.encode(name))
        yield add
        file.write(b"\n]")
        for key, value in rest().items():
            file.write(b",%s:%s" % (json.encode(key), json.encode(value)))
        file.write(b"}\n")
