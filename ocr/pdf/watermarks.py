"""Tell the text of watermarks and stamps from the body of a digital page."""

from collections import defaultdict

from ocr.pdf import thresholds as th
from ocr.pdf.glyphs import Style, TextItem
from ocr.pdf.words import ItemIndex, usual_size


def find_watermarks(index: ItemIndex) -> list[TextItem]:
    """The items that are set apart by slant, size or paleness, and are laid across the page."""
    items = index.items
    if not items:
        return []
    large = min(th.MIN_WATERMARK_SCALE * usual_size(items), th.LARGE_WATERMARK)
    pale = {colour for colour in {style.colour for style in index.styles} if _is_pale(colour)}
    unusual = {id(s) for s in index.styles if s.slanted or s.size >= large or s.colour in pale}
    kinds = defaultdict(list)
    for item in items if unusual else ():
        if id(item.style) in unusual:
            kinds[_kind(item.style)].append(item)
    return [item for kind in kinds.values() if _is_watermark(kind, index, large) for item in kind]


def _kind(style: Style) -> tuple[object, ...]:
    return style.font_handle, round(style.size), style.colour, style.slanted


def _is_pale(colour: tuple[int, int, int, int]) -> bool:
    """Whether a colour is a tint on white paper. White itself is for text on a dark ground."""
    red, green, blue, alpha = colour
    darkness = (1 - (0.3 * red + 0.59 * green + 0.11 * blue) / 255) * alpha / 255
    return th.MIN_TINT < darkness < th.MAX_TINT


def _is_watermark(kind: list[TextItem], index: ItemIndex, large: float) -> bool:
    style = kind[0].style
    if sum(letter.isalnum() for item in kind for letter in item.text) < 2:
        return False  # a drop cap, a bracket or an ornament
    is_pale, is_minor = _is_pale(style.colour), 2 * len(kind) < len(index.items)
    # A chart's slanted labels may be grey too, but they are small and all different.
    is_tiled = 2 * len({item.text for item in kind}) <= len(kind)
    is_prominent = style.size * th.MIN_WATERMARK_SCALE >= large or is_tiled
    if style.slanted and ((is_pale and is_prominent) or (is_minor and style.size >= large)):
        return True
    over_text = sum(_lies_over_text(item, index) for item in kind)
    return (is_pale or is_minor) and over_text >= th.MIN_OVERPRINTED_SHARE * len(kind)


def _lies_over_text(item: TextItem, index: ItemIndex) -> bool:
    """Whether other words, in another colour, run through the item's letters."""
    style, inset = item.style, th.DESCENT * item.style.size
    box = index.box_of(item).grown(-inset)
    return any(
        other.style.colour != style.colour
        and not other.style.slanted
        and other.style.size <= style.size / th.SAME_SIZE
        and other.text not in item.text  # a shadow repeats its text
        and item.text not in other.text
        for other in index.crossing(box)
    )
