"""What an image's header says about each page, and its pixels as a viewer shows them."""

import math
from typing import NamedTuple, cast

from PIL import ExifTags, Image

from ocr import limits

A4_SQUARE_INCHES = 210 * 297 / 25.4**2
SCREEN_DPI = 96.0
LOWEST_SCANNER_DPI, HIGHEST_SCANNER_DPI = 100.0, 4800.0
LONGEST_PAPER = 17.5  # inches; cameras label every photo 72 dpi, which would make it a poster
LONGEST_PAGE = 200.0  # inches; the most that PDF viewers accept

Flip = Image.Transpose
# What each EXIF orientation asks for.
UPRIGHTING = {
    2: Flip.FLIP_LEFT_RIGHT,
    3: Flip.ROTATE_180,
    4: Flip.FLIP_TOP_BOTTOM,
    5: Flip.TRANSPOSE,
    6: Flip.ROTATE_270,
    7: Flip.TRANSVERSE,
    8: Flip.ROTATE_90,
}


class Frame(NamedTuple):
    """One page of an image file."""

    position: int  # among the file's frames
    width: float  # upright, in points
    height: float
    scale: float  # pixels a point, along the side that has more of them
    orientation: int  # still to be applied to the pixels that Pillow returns


def describe(image: Image.Image) -> Frame:
    """The image's current frame, refused if it is too large to unpack."""
    scalable = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
    cheap = scalable or image.mode in ("1", "L")
    limits.check_pixels(*image.size, limits.MAX_PIXELS if cheap else limits.MAX_COLOUR_PIXELS)
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    orientation = orientation if orientation in UPRIGHTING else 1
    across, down = _stated_dpi(image)
    if image.format == "TIFF":
        # Pillow turns a TIFF as it loads it, and gives its size as turned, but not its resolution.
        across, down = (down, across) if orientation >= 5 else (across, down)
        orientation = 1
    width, height = _paper(image.width / across, image.height / down, max(across, down))
    scale = max(image.width / width, image.height / height) / 72
    if orientation >= 5:
        width, height = height, width
    return Frame(image.tell(), round(width * 72, 3), round(height * 72, 3), scale, orientation)


def _stated_dpi(image: Image.Image) -> tuple[float, float]:
    """Pixels an inch, or just their proportions, or 1 by 1."""
    try:
        across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    except (TypeError, ValueError, ZeroDivisionError):
        return 1.0, 1.0
    return (across, down) if down > 0 and 0.25 <= across / down <= 4 else (1.0, 1.0)


def _paper(width: float, height: float, dpi: float) -> tuple[float, float]:
    """A page's size in inches: as stated if that is plausible, or else with the area of A4."""
    longest = LONGEST_PAGE if dpi >= LOWEST_SCANNER_DPI else LONGEST_PAPER
    if 50 <= dpi <= HIGHEST_SCANNER_DPI and 1 <= max(width, height) <= longest:
        return width, height
    scale = min(
        math.sqrt(A4_SQUARE_INCHES / (width * height)),
        dpi / SCREEN_DPI,  # a small clipping is not blown up to fill a sheet
        LONGEST_PAGE / max(width, height),
    )
    return width * scale, height * scale


def flattened(image: Image.Image) -> Image.Image:
    """The pixels on white paper, in one of the modes 1, L and RGB."""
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
    """Pillow would clip deep grey to white. Scanners fill 10, 12 or 16 of the bits."""
    deep = image if image.mode in ("I", "F") else image.convert("I")
    brightest = max(cast(float, deep.getextrema()[1]), 1)
    white = 2 ** math.ceil(math.log2(brightest + 1)) - 1 if deep.mode == "I" else brightest
    grey = deep.point(lambda value: value * (255 / white)).convert("L")
    # Pillow applies a TIFF's "zero is white" to eight bits and fewer only.
    inverted = getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0
    return grey.point(lambda value: 255 - value) if inverted else grey


def upright(image: Image.Image, frame: Frame, size: tuple[int, int]) -> Image.Image:
    """The pixels the right way up, at `size`."""
    stored = (size[1], size[0]) if frame.orientation >= 5 else size
    if image.size != stored:
        image = image.resize(stored, Image.Resampling.BICUBIC, reducing_gap=2.0)
    return image.transpose(UPRIGHTING[frame.orientation]) if frame.orientation > 1 else image
