"""Read from a page's dictionary, with pikepdf, what PDFium does not report."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from ocr import limits
from ocr.pdf import thresholds as th

PAINTED = re.compile(rb"/([^\s/\[\]<>(){}%]+)\s+Do\b")
MAX_FORM_DEPTH = 40  # PDFium goes no further
UNKNOWN_GLYPH = "\ufffd"


class PageDictionary:
    def __init__(self, page: pikepdf.Page, has_layers: bool) -> None:
        self.has_layers = has_layers  # whether the file has optional content that may be off
        self._page = page.obj
        self._resources = _dictionary(self._page, "/Resources")
        self._form_sizes: dict[tuple[int, int], int] = {}
        self.damaged = False  # whether something that the page draws was found lost or corrupt

    @property
    def unit(self) -> float:
        """The page's UserUnit: the number of points in one unit of its coordinates."""
        unit = self._page.get("/UserUnit")
        try:
            return float(unit) if unit is not None and float(unit) > 0 else 1.0
        except (TypeError, ValueError):
            return 1.0

    def check_limits(self) -> None:
        """Refuse a page whose streams would decompress to too much, before PDFium loads it."""
        contents = self._page.get("/Contents")
        streams = list(contents) if isinstance(contents, Array) else [contents]
        # A reference to a missing object reads as None.
        self.damaged = isinstance(contents, Array) and any(s is None for s in streams)
        size = 0
        for stream in streams:
            if isinstance(stream, Stream):
                size += self._drawn_size(stream, self._resources, 0)
                limits.check_content(size)

    def _drawn_size(self, stream: Object, resources: Object, depth: int) -> int:
        """The decompressed size of a content stream, counting each form every time it is drawn."""
        content = self._unpacked(stream)
        size = len(content)
        limits.check_content(size)
        if "/XObject" not in resources or depth > MAX_FORM_DEPTH:
            return size
        xobjects = _dictionary(resources, "/XObject")
        for name, count in Counter(PAINTED.findall(content)).items():
            xobject = xobjects.get(_unescaped(name))
            self.damaged |= xobject is None and name.isalnum()
            if isinstance(xobject, Stream):
                size += count * (th.XOBJECT_COST + self._xobject_size(xobject, resources, depth))
                limits.check_content(size)
        return size

    def _xobject_size(self, xobject: Object, resources: Object, depth: int) -> int:
        if xobject.get("/Subtype") != Name.Form:
            limits.check_pixels(*_pixels(xobject))
            return 0
        if xobject.objgen not in self._form_sizes:
            self._form_sizes[xobject.objgen] = 0  # a form that draws itself is not drawn again
            own = _dictionary(xobject, "/Resources") if "/Resources" in xobject else resources
            self._form_sizes[xobject.objgen] = self._drawn_size(xobject, own, depth + 1)
        return self._form_sizes[xobject.objgen]

    def _unpacked(self, stream: Object) -> bytes:
        """A stream's decompressed data. Decompression stops just past the limit."""
        filters = _filters(stream)
        try:
            if set(filters) != {"/FlateDecode"}:
                return _unpacked_by_qpdf(stream)
            data = stream.read_raw_bytes()
            for _ in filters:
                data = zlib.decompressobj().decompress(data, limits.MAX_CONTENT_BYTES + 1)
                limits.check_content(len(data))
            return data
        except (zlib.error, pikepdf.PdfError):
            self.damaged = True
            return b""

    def spell_glyph(self, font_name: str, code: int) -> str:
        """The text that a glyph's name stands for. PDFium does not know names such as f_f_i."""
        for font in _fonts(self._resources):
            if name_text(font.get("/BaseFont")).endswith(font_name):
                letters = differences(font).get(code, "").partition(".")[0].split("_")
                if all(len(letter) == 1 for letter in letters):
                    return "".join(letters)
        return UNKNOWN_GLYPH

    def is_plain_image(self, width: int, height: int) -> bool:
        """Whether the page's image of this size is shown as stored: unmasked, in plain colours."""
        images = [
            image
            for image in _dictionary(self._resources, "/XObject").values()
            if isinstance(image, Stream) and _pixels(image) == (width, height)
        ]
        changes = ("/Mask", "/ImageMask", "/SMaskInData", "/OC")
        return bool(images) and not any(
            any(image.get(key) not in (None, False) for key in changes)
            or ("/DCTDecode" in _filters(image) and not _has_plain_colours(image))
            or ("/SMask" in image and not _is_opaque(image.SMask, width, height))
            for image in images
        )


def may_hide_layers(catalogue: Object) -> bool:
    """Whether any optional content may be switched off when the file is opened."""
    properties = _dictionary(catalogue, "/OCProperties")
    default, groups = _dictionary(properties, "/D"), properties.get("/OCGs")
    views = (
        _dictionary(_dictionary(group, "/Usage"), "/View")
        for group in (groups if isinstance(groups, Array) else ())
        if isinstance(group, Dictionary)
    )
    off = default.get("/OFF")
    return (
        (isinstance(off, Array) and len(off) > 0)
        or default.get("/BaseState") == Name.OFF
        or any(view.get("/ViewState") == Name.OFF for view in views)
    )


def _is_opaque(mask: Object, width: int, height: int) -> bool:
    """Whether a soft mask hides nothing, as is usual for a screenshot or an exported PNG."""
    if not isinstance(mask, Stream) or _pixels(mask) != (width, height) or "/Decode" in mask:
        return False
    if _filters(mask) != ["/FlateDecode"] or mask.get("/BitsPerComponent") != 8:
        return False
    try:
        return _unpacked_by_qpdf(mask).count(0xFF) == width * height
    except pikepdf.PdfError:
        return False


def _unpacked_by_qpdf(stream: Object) -> bytes:
    before = pikepdf.settings.qpdf_limit_errors()
    previous: dict[str, Any] = pikepdf.settings.set_qpdf_limits(
        flate_max_memory=limits.MAX_CONTENT_BYTES, run_length_max_memory=limits.MAX_CONTENT_BYTES
    )
    try:
        return stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    finally:
        pikepdf.settings.set_qpdf_limits(**previous)
        if pikepdf.settings.qpdf_limit_errors() > before:
            limits.check_content(limits.MAX_CONTENT_BYTES + 1)


def _dictionary(holder: Object, key: str) -> Object:
    value = holder.get(key)
    return value if isinstance(value, Dictionary) else Dictionary()


def _unescaped(token: bytes) -> str:
    unescaped = re.sub(rb"#([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), token)
    return "/" + unescaped.decode(errors="replace")


def name_text(name: Object | None) -> str:
    """A name, which need not be UTF-8."""
    return bytes(name).decode("latin-1") if isinstance(name, Name) else ""


def _filters(stream: Object) -> list[str]:
    filters = stream.get("/Filter", Array())
    return [name_text(name) for name in (filters if isinstance(filters, Array) else [filters])]


def _pixels(image: Object) -> tuple[int, int]:
    width, height = image.get("/Width"), image.get("/Height")
    return (width, height) if isinstance(width, int) and isinstance(height, int) else (0, 0)


def _has_plain_colours(image: Object) -> bool:
    space = image.get("/ColorSpace")
    family = space[0] if isinstance(space, Array) and len(space) else space
    plain = (Name.DeviceGray, Name.DeviceRGB, Name.ICCBased, Name.CalGray, Name.CalRGB)
    decode = image.get("/Decode")
    return family in plain and not (isinstance(decode, Array) and len(decode) and decode[0] != 0)


def _fonts(resources: Object) -> Iterator[Object]:
    """The fonts of a page, and of the forms directly on it."""
    forms = (x for x in _dictionary(resources, "/XObject").values() if isinstance(x, Stream))
    for holder in (resources, *(_dictionary(form, "/Resources") for form in forms)):
        yield from (f for f in _dictionary(holder, "/Font").values() if isinstance(f, Dictionary))


def differences(font: Object) -> dict[int, str]:
    names, code = {}, 0
    entries = _dictionary(font, "/Encoding").get("/Differences")
    for entry in entries if isinstance(entries, Array) else ():
        if isinstance(entry, int):
            code = entry
        elif isinstance(entry, Name):
            names[code] = name_text(entry)[1:]
            code += 1
    return names
