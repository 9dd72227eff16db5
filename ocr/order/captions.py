"""Lift captions out of the text that flows round their pictures, and put them back after it."""

from collections.abc import Sequence

from ocr.order.gutters import LONG_LINE
from ocr.order.pieces import Piece, Row, into_rows
from ocr.page import Box

MOST_ROWS = 8
MOST_FIGURES = 20  # more make a catalogue or a table of icons, which is read across
REACH = 2.0  # from a picture to its caption, in line heights
LEADING = 0.8  # the most white between a caption's lines
OVERHANG = 1.0


def lift_captions(
    pieces: list[Piece], figures: Sequence[Box], unit: float
) -> tuple[list[Piece], list[list[Row]]]:
    """The body text, and the rows of each caption that has body text running past it."""
    captions = []
    for figure in figures if len(figures) <= MOST_FIGURES else ():
        caption = _rows_under(figure, pieces, unit)
        lifted = {piece for row in caption for piece in row}
        body = [piece for piece in pieces if piece not in lifted]
        if caption and _flows_past(body, figure, caption[0][0], unit):
            captions.append(caption)
            pieces = body
    return pieces, captions


def _rows_under(figure: Box, pieces: list[Piece], unit: float) -> list[Row]:
    """The few close rows under a picture that are no wider than it."""
    span, middle = figure.grown(OVERHANG * unit), figure.centre[0]
    under = [
        piece
        for piece in pieces
        if piece.middle > figure.bottom
        and (piece.left < middle < piece.right or span.left < piece.left < piece.right < span.right)
    ]
    caption: list[Row] = []
    limit = figure.bottom + REACH * unit
    for row in into_rows(under):
        if row[0].top > limit:
            break
        if row[0].left < span.left or row[-1].right > span.right:
            break
        if len(caption) == MOST_ROWS:
            return []
        caption.append(row)
        limit = row[0].bottom + LEADING * unit
    return caption


def _flows_past(body: list[Piece], figure: Box, caption: Piece, unit: float) -> bool:
    """Whether lines beside the caption belong to a column that widens under or over it."""
    beside = [
        piece
        for piece in body
        if abs(piece.middle - caption.middle) < 1.5 * unit and piece.word_count() >= LONG_LINE - 1
    ]
    return any(
        min(wide.right, figure.right) - max(wide.left, figure.left) > 2 * unit
        and any(abs(wide.left - p.left) < unit or abs(wide.right - p.right) < unit for p in beside)
        and any(wide.left < (p.left + p.right) / 2 < wide.right for p in beside)
        for wide in body
        if figure.top - 3 * unit < wide.middle < caption.bottom + (MOST_ROWS + 2) * unit
    )


def put_back(rows: list[Row], caption: list[Row], unit: float) -> None:
    """Add a caption after the text, which it would otherwise interrupt, but before a footer."""
    lowest = max((row[0].bottom for row in rows[:-1]), default=float("inf"))
    place = len(rows) - (rows[-1][0].top - lowest > LEADING / 2 * unit)
    rows[place:place] = caption
