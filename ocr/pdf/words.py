"""Pieces of text, drawn in any order, to runs of words on a baseline."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from ocr.direction import RIGHT_TO_LEFT, in_logical_order, turned
from ocr.page import Box, Line, Word
from ocr.pdf.geometry import FLIP, TURNS, Matrix, View, new_box
from ocr.pdf.glyphs import BOXES, Piece

# In ems.
FRAGMENT_GAP = 1.0
TOUCHING = 0.04  # pieces this close are one word, drawn in two goes
OVERPRINT = 0.15  # how far a writer shifts the second copy that makes text look bold
SAME_ROW = 0.12
SCRIPT_SHIFT = 0.55  # how far a superscript or subscript leaves its line
IDEOGRAPH_GAP = 0.35

FIRST_IDEOGRAPH = "\u3001"
IDEOGRAPHS = re.compile("[\u3001-\u9fff\uff01-\uff60]{2}")

UPRIGHT_SHARE = 0.75  # of a page's words that must be sideways for the page to be turned


def upright_turn(pieces: list[Piece], view: View) -> int:
    """The turn that makes a page read level, if nearly all its text is sideways."""
    directions = Counter([piece.style.direction for piece in pieces])
    for direction, count in directions.most_common(1):
        level = (p.style.baseline is not None for p in pieces if p.style.direction == direction)
        turn = -(direction + view.rotation) % 360
        if turn and count >= UPRIGHT_SHARE * len(pieces) and any(level):
            return turn
    return 0


def placement(direction: int, view: View) -> Matrix:
    """From the coordinates of pieces that run in `direction` to those of the view."""
    return TURNS[direction].then(FLIP).then(view.matrix)


def box_of(piece: Piece, view: View) -> Box:
    matrix = placement(piece.style.direction, view)
    return matrix.box(piece.start, piece.top, piece.end, piece.bottom)


def on_page(pieces: list[Piece], view: View) -> list[Piece]:
    """Those whose middle lies on the visible part of the page."""
    # Doubled, to be compared with the sum of two edges.
    visible = {way: placement(way, view).inverse().box(*view.box).scaled(2) for way in TURNS}
    return [
        piece
        for piece in pieces
        if (box := visible[piece.style.direction])[0] <= piece.start + piece.end <= box[2]
        and box[1] <= piece.top + piece.bottom <= box[3]
    ]


def fragments(pieces: list[Piece], view: View) -> list[Line]:
    """Runs of words, each in logical order and cut at wide gaps, as `ocr.order` takes them."""
    lines: list[Line] = []
    for direction in sorted({piece.style.direction for piece in pieces}):
        matrix, turn = placement(direction, view), (direction + view.rotation) % 360
        for row in _rows([piece for piece in pieces if piece.style.direction == direction]):
            runs = [_words(run, matrix, turn) for run in _runs(row)]
            if RIGHT_TO_LEFT.search("".join([piece.text for piece in row])):
                runs = [_logical(run) for run in runs]
            lines += map(Line, runs)
    return lines


def _rows(pieces: list[Piece]) -> Iterator[list[Piece]]:
    _assign_rows(pieces)
    pieces.sort(key=attrgetter("row"))
    first = 0
    for index in range(1, len(pieces)):
        if pieces[index].row - pieces[index - 1].row > SAME_ROW * pieces[index].style.size:
            yield pieces[first:index]
            first = index
    yield pieces[first:]


def _assign_rows(pieces: list[Piece]) -> None:
    """A piece's row is its baseline, or that of the piece that it follows as a superscript."""
    previous = None
    for piece in pieces:
        style = piece.style
        if previous and style is previous.style:
            piece.row = previous.row
        else:
            piece.row = piece.bottom if style.baseline is None else style.baseline
            if previous and -0.3 < (piece.start - previous.end) / style.size < FRAGMENT_GAP:
                smaller, larger = sorted((style.size, previous.style.size))
                if abs(piece.row - previous.row) < min(smaller, SCRIPT_SHIFT * larger):
                    piece.row = previous.row
        previous = piece


def _runs(row: list[Piece]) -> list[list[Piece]]:
    row.sort(key=attrgetter("start"))
    last = row[0]
    runs = [[last]]
    for piece in row[1:]:
        gap = (piece.start - last.end) / piece.style.size
        if gap > FRAGMENT_GAP:
            runs.append([piece])
        elif gap > TOUCHING and (piece.text < FIRST_IDEOGRAPH or not _runs_on(piece, last, gap)):
            runs[-1].append(piece)
        elif _overprints(piece, last):
            last.text, last.end = max(last.text, piece.text, key=len), max(last.end, piece.end)
            last.style.bold = True
            continue
        elif gap > -2 * TOUCHING and _continues(piece, last):
            last.text, last.end = _joined(last.text, piece.text), piece.end
            continue
        else:
            runs[-1].append(piece)
        last = piece
    return runs


def _runs_on(piece: Piece, last: Piece, gap: float) -> bool:
    """Chinese and Japanese have no spaces, so a small gap between their characters is none."""
    return gap < IDEOGRAPH_GAP and bool(IDEOGRAPHS.match(last.text[-1] + piece.text[0]))


def _joined(left: str, right: str) -> str:
    if not RIGHT_TO_LEFT.search(left + right):
        return left + right
    return "".join(text if RIGHT_TO_LEFT.search(text) else turned(text) for text in (right, left))


def _overprints(piece: Piece, last: Piece) -> bool:
    shift = piece.start - last.start
    if shift > OVERPRINT * piece.style.size or shift > (last.end - last.start) / 2:
        return False
    return piece.text.startswith(last.text) or last.text.startswith(piece.text)


def _continues(piece: Piece, last: Piece) -> bool:
    """Whether two pieces that touch are one word. An italic f leans across a true space."""
    # PDFium moves the spaces of right-to-left text, so there they prove nothing.
    spaced = piece.after_space and not RIGHT_TO_LEFT.search(last.text + piece.text)
    if spaced or last.text[-1] in BOXES or piece.text[0] in BOXES:
        return False
    return last.text[-1] != "f" and piece.text[0] not in "fj" and not piece.style.invisible


def _words(run: list[Piece], matrix: Matrix, turn: int) -> list[Word]:
    unit, _, _, _, x, y = matrix
    if turn:
        unit = matrix.scale
    words = []
    for p in run:
        if turn:
            box = matrix.box(p.start, p.top, p.end, p.bottom)
        else:
            left, right = p.start * unit + x, p.end * unit + x
            box = new_box((left, p.top * unit + y, right, p.bottom * unit + y))
        words.append(Word(p.text, box, p.style.size * unit, 1.0, p.style.bold, False, turn))
    return words


def _logical(words: list[Word]) -> list[Word]:
    """Words as they were typed, given them from left to right."""
    ordered = []
    for index, text in in_logical_order([word.text for word in words]):
        # Right-to-left words were turned as they were spelt, before their ligatures came apart.
        if not RIGHT_TO_LEFT.search(text):
            words[index].text = text
        ordered.append(words[index])
    return ordered
