"""Map the page model's coordinates to a PDF page's user space, and add resources to the page."""

from pikepdf import Dictionary, Matrix, Name, Object, Rectangle
from pikepdf import Page as PdfPage

from ocr.page import Page

# What viewers assume for a page with no usable MediaBox.
US_LETTER = Rectangle(0, 0, 612, 792)
MAX_TREE_DEPTH = 64


def inherited(pdf_page: PdfPage, key: str) -> Object | None:
    """An attribute of the page, or of the nearest node above it in the page tree."""
    node: Object | None = pdf_page.obj
    for _ in range(MAX_TREE_DEPTH):
        if not isinstance(node, Dictionary):
            break
        if (value := node.get(key)) is not None:
            return value
        node = node.get(Name.Parent)
    return None


def rotation(pdf_page: PdfPage) -> int:
    """Degrees clockwise by which viewers turn the page."""
    return int(float(inherited(pdf_page, "/Rotate") or 0) / 90) % 4 * 90


def to_user_space(page: Page, pdf_page: PdfPage) -> Matrix:
    """The matrix from the upright, deskewed page, with y running up, to user space.

    The page's /Rotate must already include `page.turn`. Scaling to the box covers UserUnit.
    """
    visible = _visible_box(pdf_page)
    return (
        Matrix().translated(-page.width / 2, -page.height / 2)
        @ Matrix().rotated(-page.skew)
        @ Matrix().scaled(1 / page.width, 1 / page.height)
        @ Matrix().rotated(rotation(pdf_page))
        @ Matrix().scaled(visible.width, visible.height)
        @ Matrix().translated((visible.llx + visible.urx) / 2, (visible.lly + visible.ury) / 2)
    )


def own_resources(resources: Object | None) -> Dictionary:
    """A copy of the resources that can be changed without affecting pages that share them."""
    copy = (
        Dictionary(dict(resources.items())) if isinstance(resources, Dictionary) else Dictionary()
    )
    for kind in (Name.Font, Name.XObject):
        named = copy.get(kind)
        copy[kind] = named.copy() if isinstance(named, Dictionary) else Dictionary()
    return copy


def add_resource(named: Object, prefix: str, resource: Object) -> Name:
    number = len(named.keys())
    while (name := Name(f"/{prefix}{number}")) in named:
        number += 1
    named[name] = resource
    return name


def _visible_box(pdf_page: PdfPage) -> Rectangle:
    media = _box(pdf_page, "/MediaBox") or US_LETTER
    crop = _box(pdf_page, "/CropBox") or media
    visible = media & crop
    return visible if visible.width > 0 and visible.height > 0 else media


def _box(pdf_page: PdfPage, key: str) -> Rectangle | None:
    try:
        x0, y0, x1, y1 = map(float, inherited(pdf_page, key) or ())
    except (TypeError, ValueError):
        return None
    box = Rectangle(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    return box if box.width and box.height else None
