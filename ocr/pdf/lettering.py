"""Tell at a glance whether a picture is writing, or a chart, logo or photograph."""

import re

from PIL import Image, ImageChops

# In pixels, at about 100 dpi. The picture is looked at in upright strips a word wide.
STRIP = 40
EDGE = 28  # the step in grey between ink and paper, after blurring by a scanner or a resize
RULE_REACH = 9  # an edge that is also this far above and below belongs to a rule, not a letter

# Each row of a strip is blank (.), crossed by a stroke or two (-), or by many (#).
ROWS = bytes(ord("." if share < 6 else "-" if share < 38 else "#") for share in range(256))
INKED = re.compile(rb"[-#]+")
LINE_HEIGHTS = range(4, 40)


FEWEST_ROWS = 15  # of writing, counted in every strip: a short word
# Of a picture's strokes. Letters, forms, tables and receipts have 0.65 to 1; charts and maps less.
WRITING_SHARE = 0.64
SIDEWAYS_SHARE = 0.8


def has_writing(grey: Image.Image) -> bool:
    """Whether there is any, upright or sideways."""
    return _writing_share(grey) > 0 or _writing_share(_sideways(grey)) > 0


def is_writing(grey: Image.Image) -> bool:
    """Whether writing is most of what the picture shows, and not just its labels."""
    return (
        _writing_share(grey) >= WRITING_SHARE or _writing_share(_sideways(grey)) >= SIDEWAYS_SHARE
    )


def _sideways(image: Image.Image) -> Image.Image:
    return image.transpose(Image.Transpose.TRANSPOSE)


def _writing_share(grey: Image.Image) -> float:
    """How much of the ink lies in short bands of many strokes, with paper above and below."""
    steps = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
    edges = steps.point(lambda step: 255 * (step >= EDGE))
    above, below = (ImageChops.offset(edges, 0, shift) for shift in (RULE_REACH, -RULE_REACH))
    strokes = ImageChops.subtract(edges, ImageChops.darker(above, below))
    strips = _sideways(strokes.reduce((STRIP, 1))).tobytes()
    bands = INKED.findall(strips.translate(ROWS))
    lines = (b for b in bands if len(b) in LINE_HEIGHTS and 3 * b.count(b"#") >= len(b))
    writing = sum(map(len, lines))
    return writing / sum(map(len, bands)) if writing >= FEWEST_ROWS else 0.0
