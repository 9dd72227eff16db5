"""Make the blocks of one page: their ids, geometry and relationships."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from msgspec import Struct, msgpack

from ocr.page import Box, Page

Block = dict[str, Any]


class BoundingBox(Struct, rename="pascal", gc=False):
    width: float
    height: float
    left: float
    top: float


class Corner(Struct, rename="pascal", gc=False):
    x: float
    y: float


class Geometry(Struct, rename="pascal", gc=False):
    """In fractions of the page. Structs, since a page has thousands and dicts are slower."""

    bounding_box: BoundingBox
    polygon: tuple[Corner, ...]


class Sheet:
    """An id follows from the page's content, the block's type and its place among that type.

    So the same page gives the same ids every time, whichever features are asked for.
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        content = msgpack.encode([page.number, page.width, page.height, page.lines])
        self._seed = blake2b(content, digest_size=16).digest()
        self._counts: Counter[str] = Counter()

    def block(self, kind: str, box: Box, confidence: float, **members: Any) -> Block:
        return {
            "BlockType": kind,
            "Id": self._next_id(kind),
            "Page": self.page.number,
            "Confidence": round(10_000 * confidence) / 100,
            **members,
            "Geometry": self._geometry(box),
        }

    def page_block(self) -> Block:
        return {
            "BlockType": "PAGE",
            "Id": self._next_id("PAGE"),
            "Page": self.page.number,
            "Geometry": _level(0.0, 0.0, 1.0, 1.0),
        }

    def _next_id(self, kind: str) -> str:
        self._counts[kind] += 1
        name = self._seed + f"{kind}{self._counts[kind]}".encode()
        digits = blake2b(name, digest_size=15).hexdigest()
        # The fixed digits are the version and the variant that make it a well-formed UUID.
        return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8{digits[15:18]}-{digits[18:]}"

    def _geometry(self, box: Box) -> Geometry:
        width, height = self.page.width, self.page.height
        if not self.page.skew:
            left, right = _fraction(box.left, width), _fraction(box.right, width)
            return _level(left, _fraction(box.top, height), right, _fraction(box.bottom, height))
        corners = self.page.corners(box)
        xs = [_fraction(x, width) for x, _ in corners]
        ys = [_fraction(y, height) for _, y in corners]
        return Geometry(_bounds(min(xs), min(ys), max(xs), max(ys)), tuple(map(Corner, xs, ys)))


def _fraction(length: float, whole: float) -> float:
    return 0.0 if length <= 0 else 1.0 if length >= whole else length * 1e6 // whole / 1e6


def _level(left: float, top: float, right: float, bottom: float) -> Geometry:
    corners = Corner(left, top), Corner(right, top), Corner(right, bottom), Corner(left, bottom)
    return Geometry(_bounds(left, top, right, bottom), corners)


def _bounds(left: float, top: float, right: float, bottom: float) -> BoundingBox:
    # Several times faster than round(length, 6).
    width, height = round((right - left) * 1e6), round((bottom - top) * 1e6)
    return BoundingBox(width / 1e6, height / 1e6, left, top)


def relate(block: Block, kind: str, others: Iterable[Block]) -> Block:
    """Add a relationship, unless it would be empty: some readers fail on that."""
    if ids := [other["Id"] for other in others]:
        block.setdefault("Relationships", []).append({"Type": kind, "Ids": ids})
    return block
