"""Make the blocks of one page: their ids, geometry and relationships."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from msgspec import msgpack

from ocr.page import Box, Page

Block = dict[str, Any]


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
            "Confidence": round(100 * confidence, 2),
            **members,
            "Geometry": self._geometry(box),
        }

    def page_block(self) -> Block:
        return {
            "BlockType": "PAGE",
            "Id": self._next_id("PAGE"),
            "Page": self.page.number,
            "Geometry": _geometry([0.0, 1.0, 1.0, 0.0], [0.0, 0.0, 1.0, 1.0]),
        }

    def _next_id(self, kind: str) -> str:
        self._counts[kind] += 1
        name = self._seed + f"{kind}{self._counts[kind]}".encode()
        digits = blake2b(name, digest_size=15).hexdigest()
        # The fixed digits are the version and the variant that make it a well-formed UUID.
        return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8{digits[15:18]}-{digits[18:]}"

    def _geometry(self, box: Box) -> dict[str, Any]:
        corners = self.page.corners(box)
        return _geometry(
            [_fraction(x, self.page.width) for x, _ in corners],
            [_fraction(y, self.page.height) for _, y in corners],
        )


def _fraction(length: float, whole: float) -> float:
    return 0.0 if length <= 0 else 1.0 if length >= whole else length * 1e6 // whole / 1e6


def _geometry(xs: list[float], ys: list[float]) -> dict[str, Any]:
    left, top = min(xs), min(ys)
    width, height = round(max(xs) - left, 6), round(max(ys) - top, 6)
    return {
        "BoundingBox": {"Width": width, "Height": height, "Left": left, "Top": top},
        "Polygon": [{"X": x, "Y": y} for x, y in zip(xs, ys, strict=True)],
    }


def relate(block: Block, kind: str, others: Iterable[Block]) -> Block:
    """Add a relationship, unless it would be empty: some readers fail on that."""
    if ids := [other["Id"] for other in others]:
        block.setdefault("Relationships", []).append({"Type": kind, "Ids": ids})
    return block
