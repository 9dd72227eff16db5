"""The size and orientation of each frame of an image, and its pixels as a viewer shows them."""

import math
from typing import NamedTuple, cast

from PIL import ExifTags, Image

from ocr import limits
from ocr.images import thresholds as th

A4_SQUARE_INCHES = 210 * 297 / 25.4**2
MAX_PAGE_INCHES = 200.0  # the most that PDF viewers accept

Flip = Image.Transpose
# The transposition that each EXIF orientation calls for.
TRANSPOSITIONS = {
    2: Flip.FLIP_LEFT_RIGHT,
    3: Flip.ROTATE_180,
    4: Flip.FLIP_TOP_BOTTOM,
    5: Flip.TRANSPOSE,
    6: Flip.ROTATE_270,
    7: Flip.TRANSVERSE,
    8: Flip.ROTATE_90,
}


class ImageFrame(NamedTuple):
    """One page of an image file."""

    position: int  # among the file's frames
    width: float  # upright, in points
    height: float
    scale: float  # pixels per point, along the axis with the higher resolution
    orientation: int  # still to be applied to the pixels that Pillow returns
    mode: str  # "L" for grey or "RGB" for colour


def describe(image: Image.Image) -> ImageFrame:
    """Describe the image's current frame, or refuse it if it is too large to decode."""
    scalable = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
    cheap = scalable or image.mode in ("1", "L")
    limits.check_pixels(*image.size, limits.MAX_PIXELS if cheap else limits.MAX_COLOUR_PIXELS)
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    orientation = orientation if orientation in TRANSPOSITIONS else 1
    across, down = _stated_dpi(image)
    if image.format == "TIFF":
        # Pillow turns a TIFF as it loads it, and gives its size as turned, but not its resolution.
        across, down = (down, across) if orientation >= 5 else (across, down)
        orientation = 1
    width, height = _paper(image.width / across, image.height / down, max(across, down))
    scale = max(image.width / width, image.height / height) / 72
    if orientation >= 5:
        width, height = height, width
    size = round(width * 72, 3), round(height * 72, 3)
    mode = "L" if image.mode != "P" and Image.getmodebase(image.mode) == "L" else "RGB"
    return ImageFrame(image.tell(), *size, scale, orientation, mode)


def _stated_dpi(image: Image.Image) -> tuple[float, float]:
    """The horizontal and vertical resolution. Some files give only a ratio; the default is 1:1."""
    try:
        across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    except (TypeError, ValueError, ZeroDivisionError):
        return 1.0, 1.0
    is_plausible = down > 0 and 1 / th.MAX_PIXEL_ASPECT <= across / down <= th.MAX_PIXEL_ASPECT
    return (across, down) if is_plausible else (1.0, 1.0)


def _paper(width: float, height: float, dpi: float) -> tuple[float, float]:
    """A page's size in inches: as stated if that is plausible, or else with the area of A4."""
    longest = MAX_PAGE_INCHES if dpi >= th.MIN_SCANNER_DPI else th.MAX_PAPER_SIDE
    if th.MIN_DPI <= dpi <= th.MAX_SCANNER_DPI and 1 <= max(width, height) <= longest:
        return width, height
    scale = min(
        math.sqrt(A4_SQUARE_INCHES / (width * height)),
        dpi / th.SCREEN_DPI,  # a small clipping is not enlarged to fill a page
        MAX_PAGE_INCHES / max(width, height),
    )
    return width * scale, height * scale


def flattened(image: Image.Image) -> Image.Image:
    """The image composited on white, in mode 1, L or RGB."""
    if image.mode.startswith(("I", "F")):
        return _eight_bit(image)
    if image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        layer = image if image.mode == mode + "A" else image.convert(mode + "A")
        paper = Image.new(mode, image.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    if image.mode == "LAB":
        return image.getchannel("L")
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale 10-, 12- or 16-bit grey to 8 bits. Pillow's own conversion would clip it to white."""
    deep = image if image.mode in ("I", "F") else image.convert("I")
    brightest = max(cast(float, deep.getextrema()[1]), 1)
    white = 2 ** math.ceil(math.log2(brightest + 1)) - 1 if deep.mode == "I" else brightest
    grey = deep.point(lambda value: value * (255 / white)).convert("L")
    # Pillow applies a TIFF's "zero is white" to eight bits and fewer only.
    inverted = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
    return grey.point(lambda value: 255 - value) if inverted else grey


def upright(image: Image.Image, frame: ImageFrame, size: tuple[int, int]) -> Image.Image:
    """The pixels the right way up, at `size`."""
    stored = (size[1], size[0]) if frame.orientation >= 5 else size
    if image.size != stored:
        image = image.resize(stored, Image.Resampling.BICUBIC, reducing_gap=2.0)
    return image.transpose(TRANSPOSITIONS[frame.orientation]) if frame.orientation > 1 else image
