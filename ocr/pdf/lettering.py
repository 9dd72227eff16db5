"""Tell at a glance whether a picture is worth reading."""

from PIL import Image, ImageChops, ImageFilter

# In pixels, at about 100 dpi: a few letters of one line.
TILE = (32, 6)
EDGE = 48  # the step in grey between ink and paper, after blurring by a scanner or a resize
FLAT = 6
# Shares of a tile, out of 255.
FEWEST_EDGES = 40
LEAST_PAPER = 70
FEWEST_TILES = 3


def has_lettering(grey: Image.Image) -> bool:
    """Whether the picture has rows dense in sharp upright strokes, next to plain paper.

    Photographs have soft edges or no plain ground, and charts and logos have few strokes.
    """
    across = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
    down = ImageChops.difference(grey, ImageChops.offset(grey, 0, 1))
    edges = across.point(lambda step: 255 * (step >= EDGE)).reduce(TILE)
    flat = ImageChops.lighter(across, down).point(lambda step: 255 * (step <= FLAT)).reduce(TILE)
    strokes = edges.point(lambda share: 255 * (share >= FEWEST_EDGES))
    paper = flat.filter(ImageFilter.BoxBlur(1)).point(lambda share: 255 * (share >= LEAST_PAPER))
    return ImageChops.darker(strokes, paper).histogram()[255] >= FEWEST_TILES
