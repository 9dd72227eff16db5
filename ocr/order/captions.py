"""Take captions out of the text that wraps around their figures, and put them back after it."""

from collections.abc import Sequence

from ocr.order import thresholds as th
from ocr.order.fragments import Fragment, Row, into_rows
from ocr.page import Box


def extract_captions(
    fragments: list[Fragment], figures: Sequence[Box], unit: float
) -> tuple[list[Fragment], list[list[Row]]]:
    """The body text, and the rows of each caption that has body text beside it."""
    captions = []
    for figure in figures if len(figures) <= th.MAX_FIGURES else ():
        caption = _rows_under(figure, fragments, unit)
        taken = {fragment for row in caption for fragment in row}
        body = [fragment for fragment in fragments if fragment not in taken]
        if caption and _wraps_around(body, figure, caption[0][0], unit):
            captions.append(caption)
            fragments = body
    return fragments, captions


def _rows_under(figure: Box, fragments: list[Fragment], unit: float) -> list[Row]:
    """The few close rows under a figure that are no wider than it."""
    span, middle = figure.grown(th.MAX_CAPTION_OVERHANG * unit), figure.centre[0]
    below = (f for f in fragments if f.middle > figure.bottom)
    under = [
        f for f in below if f.left < middle < f.right or span.left < f.left < f.right < span.right
    ]
    caption: list[Row] = []
    limit = figure.bottom + th.MAX_CAPTION_GAP * unit
    for row in into_rows(under):
        if row[0].top > limit or row[0].left < span.left or row[-1].right > span.right:
            break
        if len(caption) == th.MAX_CAPTION_ROWS:
            return []
        caption.append(row)
        limit = row[0].bottom + th.MAX_CAPTION_LEADING * unit
    return caption


def _wraps_around(body: list[Fragment], figure: Box, caption: Fragment, unit: float) -> bool:
    """Whether lines beside the caption belong to a column that widens above or below the figure."""
    near = (f for f in body if abs(f.middle - caption.middle) < th.BESIDE_CAPTION * unit)
    beside = [fragment for fragment in near if fragment.word_count() >= th.LONG_LINE - 1]
    if all(fragment.bottom > caption.middle for fragment in beside):
        return False  # what starts level with the caption is its other column
    top = figure.top - th.WRAP_REACH * unit
    bottom = caption.bottom + (th.MAX_CAPTION_ROWS + 2) * unit
    return any(
        min(wide.right, figure.right) - max(wide.left, figure.left) > th.MIN_WRAP_OVERLAP * unit
        and any(abs(wide.left - f.left) < unit or abs(wide.right - f.right) < unit for f in beside)
        and any(wide.left < (f.left + f.right) / 2 < wide.right for f in beside)
        for wide in body
        if top < wide.middle < bottom
    )


def insert_caption(rows: list[Row], caption: list[Row], unit: float) -> None:
    """Add a caption after the text, which it would otherwise interrupt, but before a footer."""
    lowest = max((row[0].bottom for row in rows[:-1]), default=float("inf"))
    place = len(rows) - (rows[-1][0].top - lowest > th.MAX_CAPTION_LEADING / 2 * unit)
    rows[place:place] = caption
