"""Tell at a glance whether a picture is writing, or a chart, logo or photograph."""

import re

from PIL import Image, ImageChops

# In pixels, at about 100 dpi. The picture is looked at in upright strips a word wide.
STRIP = 40
EDGE = 28  # the step in grey between ink and paper, after blurring by a scanner or a resize
EDGES = [255 * (step >= EDGE) for step in range(256)]
RULE_REACH = 9  # an edge that is also this far above and below belongs to a rule, not a letter

# Each row of a strip is blank (.), crossed by a stroke or two (-), or by many (#).
ROWS = bytes(ord("." if share < 6 else "-" if share < 38 else "#") for share in range(256))
INKED = re.compile(rb"[-#]+")
LINE_HEIGHTS = range(4, 40)


FEWEST_ROWS = 15  # of writing, counted in every strip: a short word
# Of a picture's strokes. Letters, forms, tables and receipts have 0.65 to 1; charts and maps less.
WRITING_SHARE = 0.64
SIDEWAYS_SHARE = 0.8
SMALLEST_SHEET = 450  # pixels; what is pasted in sideways is a scan or a wide table, and so large


def has_writing(grey: Image.Image) -> bool:
    """Whether there is any, upright or sideways."""
    inked = _without_margins(grey)
    return _writing_share(inked) > 0 or _writing_share(_sideways(inked)) > 0


def is_writing(grey: Image.Image) -> bool:
    """Whether writing is most of what the picture shows, and not just its labels."""
    inked = _without_margins(grey)
    if _writing_share(inked) >= WRITING_SHARE:
        return True
    is_sheet = max(grey.size) >= SMALLEST_SHEET
    return is_sheet and _writing_share(_sideways(inked)) >= SIDEWAYS_SHARE


def _without_margins(grey: Image.Image) -> Image.Image:
    """A page's background is mostly white, which need not be looked through."""
    left, top, right, bottom = ImageChops.invert(grey).getbbox() or (0, 0, 1, 1)
    return grey.crop((left, max(top - RULE_REACH, 0), right, min(bottom + RULE_REACH, grey.height)))


def _shifted_right(image: Image.Image) -> Image.Image:
    shifted = image.copy()
    shifted.paste(image, (1, 0))
    return shifted


def _sideways(image: Image.Image) -> Image.Image:
    return image.transpose(Image.Transpose.TRANSPOSE)


def _writing_share(grey: Image.Image) -> float:
    """How much of the ink lies in short bands of many strokes, with paper above and below."""
    edges = ImageChops.difference(grey, _shifted_right(grey)).point(EDGES)
    above, below = (
        edges.crop((0, shift, edges.width, edges.height + shift))
        for shift in (-RULE_REACH, RULE_REACH)
    )
    strokes = ImageChops.subtract(edges, ImageChops.darker(above, below))
    strips = _sideways(strokes.reduce((STRIP, 1))).tobytes()
    bands = INKED.findall(strips.translate(ROWS))
    lines = (b for b in bands if len(b) in LINE_HEIGHTS and 3 * b.count(b"#") >= len(b))
    writing = sum(map(len, lines))
    return writing / sum(map(len, bands)) if writing >= FEWEST_ROWS else 0.0
