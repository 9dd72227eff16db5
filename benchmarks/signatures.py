"""Score SIGNATURE blocks against the signature zones of a GEDI file, as Tobacco800 has them."""

from pathlib import Path
from xml.etree import ElementTree

from benchmarks.truth import Reply
from ocr.page import Box

MIN_OVERLAP = 0.3  # intersection over union


def true_boxes(document: Path) -> list[Box] | None:
    """In fractions of the page. None if the document has no such labels."""
    truth = document.with_suffix(".xml")
    if not truth.exists() or (page := ElementTree.parse(truth).find(".//{*}DL_PAGE")) is None:
        return None
    width, height = float(page.get("width")), float(page.get("height"))
    zones = (zone.attrib for zone in page if zone.get("gedi_type") == "DLSignature")
    sides = ([float(zone[key]) for key in ("col", "row", "width", "height")] for zone in zones)
    return [_box(x / width, y / height, w / width, h / height) for x, y, w, h in sides]


def f1(truth: list[Box], blocks_file: Path) -> float:
    """An unsigned page scores 1 if nothing is found on it."""
    blocks = Reply(blocks_file).of_type("SIGNATURE")
    places = (block["Geometry"]["BoundingBox"] for block in blocks)
    found = [_box(*(place[key] for key in ("Left", "Top", "Width", "Height"))) for place in places]
    right = sum(any(_overlap(box, other) >= MIN_OVERLAP for other in found) for box in truth)
    return 2 * min(right, len(found)) / (len(found) + len(truth)) if found or truth else 1.0


def _box(left: float, top: float, width: float, height: float) -> Box:
    return Box(left, top, left + width, top + height)


def _overlap(a: Box, b: Box) -> float:
    shared = max(0, a.x_overlap(b)) * max(0, a.y_overlap(b))
    return shared / (a.area + b.area - shared)
