"""Recognise dashes, equals signs, brackets, bullets, boxes, ticks and crosses by shape."""

from itertools import groupby

from PIL import Image, ImageChops, ImageDraw, ImageOps

from ocr.pdf import thresholds as th

SIDE = 20  # pixels of the square to which a symbol is scaled
HALF = [255 * (level >= 128) for level in range(256)]
TICK, CROSS = "✓", "✗"
BULLETS = {"square": "▪", "round": "•", "pointed": "►"}


def ink_of(grey: Image.Image) -> Image.Image | None:
    """A mask of what differs from the picture's corner, cropped to it."""
    paper = Image.new("L", grey.size, grey.getpixel((0, 0)))
    mask = ImageOps.autocontrast(ImageChops.difference(grey, paper)).point(HALF)
    box = mask.getbbox()
    return mask.crop(box) if box else None


def classify(ink: Image.Image) -> str | None:
    """The character that a mask shows, if it is one of the simple symbols."""
    if ink.height < ink.width and _is_two_bars(ink):
        return "="
    if ink.height < th.MAX_DASH_ASPECT * ink.width:
        return "−" if _share(ink) > th.SOLID_SHARE else None
    if ink.width < th.MAX_BRACKET_ASPECT * ink.height:
        return _bracket(ink)
    if max(ink.size) > th.MAX_SYMBOL_ASPECT * min(ink.size):
        return None
    holes = _holes(ink)
    if _share(holes) < th.STRAY_SHARE:
        return _stroke(ink) or BULLETS.get(_outline(ink))
    outline = _outline(ImageChops.lighter(ink, holes))
    if outline not in ("square", "round"):
        return None
    if _stroke(holes.crop(holes.getbbox())) == TICK:
        return "☑" if outline == "square" else TICK  # a white tick on a coloured badge
    margin = th.FRAME_SHARE * ink.width
    inside = ink.crop((margin, margin, ink.width - margin, ink.height - margin))
    if _share(inside) < th.STRAY_SHARE:
        return "☐" if outline == "square" else "○"
    mark = _stroke(inside.crop(inside.getbbox()))
    if outline == "square":
        return {TICK: "☑", CROSS: "☒"}.get(mark or "")
    return mark or ("◉" if _outline(inside.crop(inside.getbbox())) == "round" else None)


def _is_two_bars(ink: Image.Image) -> bool:
    shares = (level / 255 for level in ink.resize((1, ink.height), Image.Resampling.BOX).tobytes())
    rows = ("#" if s > th.SOLID_SHARE else " " if s < th.STRAY_SHARE else "?" for s in shares)
    return [row for row, _ in groupby(rows)] == ["#", " ", "#"]


def _bracket(ink: Image.Image) -> str | None:
    """A bar or a bracket, told by the side on which its middle is inked."""
    if _share(ink) > th.SOLID_SHARE:
        return "|"
    middle = ink.crop((0, ink.height // 2, ink.width, ink.height // 2 + 1)).getbbox()
    top = ink.crop((0, 0, ink.width, 2)).getbbox()
    if not (middle and top) or 3 * (middle[2] - middle[0]) > 2 * ink.width:
        return None
    pair = "[]" if top[2] - top[0] > th.SOLID_SHARE * ink.width else "()"
    return pair[0] if middle[0] <= 1 else pair[1] if middle[2] >= ink.width - 1 else None


def _share(mask: Image.Image) -> float:
    return mask.histogram()[255] / (mask.width * mask.height)


def _holes(ink: Image.Image) -> Image.Image:
    """The paper that the ink encloses."""
    flooded = ImageOps.expand(ink, 1)
    ImageDraw.floodfill(flooded, (0, 0), 255)
    return ImageChops.invert(ImageOps.crop(flooded, 1))


def _outline(solid: Image.Image) -> str:
    """Whether a solid shape is "square", "round" or "pointed" to the right, or else ""."""
    if max(solid.size) > th.MAX_FRAME_ASPECT * min(solid.size):
        return ""
    right, bottom = solid.width - 1, solid.height - 1
    shapes = {name: Image.new("L", solid.size) for name in BULLETS}
    ImageDraw.Draw(shapes["square"]).rectangle((0, 0, right, bottom), 255)
    ImageDraw.Draw(shapes["round"]).ellipse((0, 0, right, bottom), 255)
    ImageDraw.Draw(shapes["pointed"]).polygon([(0, 0), (right, bottom / 2), (0, bottom)], 255)
    errors = {name: _share(ImageChops.difference(solid, shape)) for name, shape in shapes.items()}
    best = min(errors, key=errors.__getitem__)
    return best if errors[best] < 1 - th.SOLID_SHARE else ""


def _stroke(ink: Image.Image) -> str | None:
    """A tick or a cross, told by the heights at which the ink crosses each column."""
    pixels = ink.resize((SIDE, SIDE), Image.Resampling.BOX).tobytes()
    columns = [
        [y / (SIDE - 1) for y in range(SIDE) if pixels[y * SIDE + x] > 80] for x in range(SIDE)
    ]
    columns = [column for column in columns if column]
    if len(columns) < SIDE - 2 or _share(ink) > th.MAX_STROKE_SHARE:
        return None
    is_split = [(c[-1] - c[0]) * (SIDE - 1) > len(c) + 1 for c in columns]
    middles = [(column[0] + column[-1]) / 2 for column in columns]
    if not any(is_split):
        # A tick falls from half its height to the bottom, left of centre, and rises to the top.
        lowest = middles.index(max(middles))
        is_straight = abs(middles[(lowest + len(middles)) // 2] - 0.5) < 0.2
        falls = 0.3 < middles[0] < middles[lowest] - 0.1 and 0.1 * SIDE <= lowest < 0.5 * SIDE
        return TICK if falls and is_straight and middles[-1] < 0.25 else None
    waist = min(columns[SIDE // 3 : -SIDE // 3], key=lambda column: column[-1] - column[0])
    has_arms = is_split[SIDE // 8] and is_split[-1 - SIDE // 8]
    return CROSS if has_arms and 0.2 < waist[0] < 0.5 < waist[-1] < 0.8 else None
