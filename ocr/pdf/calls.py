"""Fast bindings for the PDFium functions that are called for every character or object.

pypdfium2's bindings wrap each handle in a pointer object and release the GIL around each call,
which costs more than the calls do. Here handles are integers, which can also be used as keys.
"""

import ctypes
from collections.abc import Callable, Iterator
from ctypes import c_double, c_float, c_int, c_uint, c_ulong, c_void_p
from functools import partial
from itertools import repeat
from typing import Any

from pypdfium2 import raw

Handle = int
Rgba = tuple[int, int, int, int]
TextPage = Any  # from `ctypes.byref`, whose type has no public name

MOVE, LINE, CURVE = raw.FPDF_SEGMENT_MOVETO, raw.FPDF_SEGMENT_LINETO, raw.FPDF_SEGMENT_BEZIERTO


def handle_of(pointer: Any) -> Handle:
    return ctypes.addressof(pointer.contents)


def _bind(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    address = ctypes.cast(function, c_void_p).value or 0
    return ctypes.PYFUNCTYPE(result, *arguments)(address)


def _unchecked(function: Any, result: Any) -> Callable[..., Any]:
    bound: Any = _bind(function, result)
    bound.argtypes = None
    return bound


_P = c_void_p

# The most frequent calls skip ctypes' argument checks, which saves a third of their time.
char_code = _unchecked(raw.FPDFText_GetUnicode, c_uint)
char_box = _unchecked(raw.FPDFText_GetLooseCharBox, None)
char_matrix = _unchecked(raw.FPDFText_GetMatrix, c_int)
char_object = _unchecked(raw.FPDFText_GetTextObject, _P)
char_font_size = _unchecked(raw.FPDFText_GetFontSize, c_double)
char_ink = _unchecked(raw.FPDFText_GetCharBox, c_int)
char_fill = _unchecked(raw.FPDFText_GetFillColor, c_int)
char_is_generated = _unchecked(raw.FPDFText_IsGenerated, c_int)
char_is_unmapped = _unchecked(raw.FPDFText_HasUnicodeMapError, c_int)
char_is_hyphen = _unchecked(raw.FPDFText_IsHyphen, c_int)

text_font = _bind(raw.FPDFTextObj_GetFont, _P, _P)
text_render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, _P)
font_name = _bind(raw.FPDFFont_GetBaseFontName, c_ulong, _P, _P, c_ulong)
font_data = _bind(raw.FPDFFont_GetFontData, c_int, _P, _P, ctypes.c_size_t, _P)
font_flags = _bind(raw.FPDFFont_GetFlags, c_int, _P)
font_weight = _bind(raw.FPDFFont_GetWeight, c_int, _P)
font_ascent = _bind(raw.FPDFFont_GetAscent, c_int, _P, c_float, _P)

page_object_count = _bind(raw.FPDFPage_CountObjects, c_int, _P)
page_object = _bind(raw.FPDFPage_GetObject, _P, _P, c_int)
form_object_count = _bind(raw.FPDFFormObj_CountObjects, c_int, _P)
form_object = _bind(raw.FPDFFormObj_GetObject, _P, _P, c_ulong)
object_type = _bind(raw.FPDFPageObj_GetType, c_int, _P)
object_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int, _P, _P, _P, _P, _P)
object_matrix = _bind(raw.FPDFPageObj_GetMatrix, c_int, _P, _P)
object_set_active = _bind(raw.FPDFPageObj_SetIsActive, c_int, _P, c_int)
object_clip = _bind(raw.FPDFPageObj_GetClipPath, _P, _P)
clip_path_count = _bind(raw.FPDFClipPath_CountPaths, c_int, _P)
clip_segment_count = _bind(raw.FPDFClipPath_CountPathSegments, c_int, _P, c_int)
clip_segment = _bind(raw.FPDFClipPath_GetPathSegment, _P, _P, c_int, c_int)
object_mcid = _bind(raw.FPDFPageObj_GetMarkedContentID, c_int, _P)
object_mark_count = _bind(raw.FPDFPageObj_CountMarks, c_int, _P)
object_mark = _bind(raw.FPDFPageObj_GetMark, _P, _P, c_ulong)
mark_name = _bind(raw.FPDFPageObjMark_GetName, c_int, _P, _P, c_ulong, _P)
fill_colour = _bind(raw.FPDFPageObj_GetFillColor, c_int, _P, _P, _P, _P, _P)
stroke_colour = _bind(raw.FPDFPageObj_GetStrokeColor, c_int, _P, _P, _P, _P, _P)
stroke_width = _bind(raw.FPDFPageObj_GetStrokeWidth, c_int, _P, _P)
image_size = _bind(raw.FPDFImageObj_GetImagePixelSize, c_int, _P, _P, _P)

path_draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, _P, _P, _P)
path_segment_count = _bind(raw.FPDFPath_CountSegments, c_int, _P)
path_segment = _bind(raw.FPDFPath_GetPathSegment, _P, _P, c_int)
segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, _P)
segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, _P, _P, _P)


class OutBuffer:
    """A reusable buffer for the numbers that a getter returns through pointers."""

    def __init__(self, number_type: Any, count: int) -> None:
        self.values = (number_type * count)()
        self.address = ctypes.addressof(self.values)
        self.reference = ctypes.byref(self.values)
        step = ctypes.sizeof(number_type)
        self.pointers = tuple(range(self.address, self.address + count * step, step))
        self.references = [ctypes.byref(self.values, step * n) for n in range(count)]

    def of(self, getter: Callable[..., int], handle: Handle) -> list[Any]:
        """Call a getter that takes one pointer for each number. Return zeros if it fails."""
        return self.values[:] if getter(handle, *self.pointers) else [0] * len(self.pointers)


_one_float, _two_floats, _four_floats, _six_floats = (OutBuffer(c_float, n) for n in (1, 2, 4, 6))
_two_ints, _four_ints = OutBuffer(c_uint, 2), OutBuffer(c_uint, 4)
_four_doubles = OutBuffer(c_double, 4)
_boxes = (c_float * 4 * 512)()
_box_pointers = [ctypes.byref(box) for box in _boxes]

# Left, bottom, right and top, in the space of the page or form that holds the object.
bounds = partial(_four_floats.of, object_bounds)
fill = partial(_four_ints.of, fill_colour)  # red, green, blue and alpha
stroke = partial(_four_ints.of, stroke_colour)
draw_mode = partial(_two_ints.of, path_draw_mode)  # whether filled, and whether stroked
point = partial(_two_floats.of, segment_point)
pixels = partial(_two_ints.of, image_size)  # width and height


def char_boxes(text_page: TextPage, count: int) -> "memoryview[float]":
    """Left, top, right and bottom of each character in turn."""
    data = bytearray()
    for first in range(0, count, len(_boxes)):
        list(map(char_box, repeat(text_page), range(first, count), _box_pointers))
        data += _boxes
    return memoryview(data).cast("f")[: 4 * count]


def segments(path: Handle, count: int) -> Iterator[tuple[int, float, float]]:
    """The kind and the end point of each segment of a path."""
    values, (x, y) = _two_floats.values, _two_floats.pointers
    for segment in map(path_segment, repeat(path), range(count)):
        segment_point(segment, x, y)
        yield segment_type(segment), values[0], values[1]


def matrix(handle: Handle) -> list[float]:
    object_matrix(handle, _six_floats.address)
    return _six_floats.values[:]


def text_matrix(text_page: TextPage, index: int) -> list[float]:
    char_matrix(text_page, index, _six_floats.reference)
    return _six_floats.values[:]


def text_colour(text_page: TextPage, index: int) -> Rgba:
    char_fill(text_page, index, *_four_ints.references)
    return tuple(_four_ints.values[:])


def ink_box(text_page: TextPage, index: int) -> tuple[float, float, float, float]:
    """Left, bottom, right and top of a character's outline."""
    char_ink(text_page, index, *_four_doubles.references)
    left, right, bottom, top = _four_doubles.values
    return left, bottom, right, top


def clips_with_text(handle: Handle) -> bool:
    return text_render_mode(handle) >= raw.FPDF_TEXTRENDERMODE_FILL_CLIP


def ascent(font: Handle) -> float:
    font_ascent(font, 1.0, _one_float.address)
    return _one_float.values[0]


def name(font: Handle) -> str:
    buffer = ctypes.create_string_buffer(256)
    font_name(font, buffer, len(buffer))
    return buffer.value.decode("latin-1")


def font_program(font: Handle) -> bytes:
    size = ctypes.c_size_t()
    font_data(font, None, 0, ctypes.addressof(size))
    buffer = ctypes.create_string_buffer(size.value)
    font_data(font, buffer, size.value, ctypes.addressof(size))
    return buffer.raw


def mark_names(handle: Handle) -> Iterator[str]:
    """The tags of the marked-content sequences that an object lies in."""
    for index in range(object_mark_count(handle)):
        buffer, size = ctypes.create_string_buffer(64), c_ulong()
        mark_name(object_mark(handle, index), buffer, len(buffer), ctypes.byref(size))
        yield buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def line_width(handle: Handle) -> float:
    return _one_float.of(stroke_width, handle)[0]
