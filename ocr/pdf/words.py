"""Group text items, which may be drawn in any order, into runs of words on a baseline."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter

from ocr.direction import RIGHT_TO_LEFT, in_logical_order, reverse_word
from ocr.page import Box, Line, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import FLIP, TURNS, Matrix, View, new_box
from ocr.pdf.glyphs import BOXES, TextItem

FIRST_IDEOGRAPH = "\u3001"
IDEOGRAPHS = re.compile("[\u3001-\u9fff\uff01-\uff60]{2}")


def upright_turn(items: list[TextItem], view: View) -> int:
    """The rotation that makes a page upright, if nearly all of its text is rotated."""
    directions = Counter([item.style.direction for item in items])
    for direction, count in directions.most_common(1):
        horizontal = (t.style.baseline is not None for t in items if t.style.direction == direction)
        turn = -(direction + view.rotation) % 360
        if turn and count >= th.MIN_SIDEWAYS_WORDS * len(items) and any(horizontal):
            return turn
    return 0


def placement(direction: int, view: View) -> Matrix:
    """The matrix from the coordinates of items that run in `direction` to those of the view."""
    return TURNS[direction].then(FLIP).then(view.matrix)


def box_of(item: TextItem, view: View) -> Box:
    matrix = placement(item.style.direction, view)
    return matrix.box(item.start, item.top, item.end, item.bottom)


def on_page(items: list[TextItem], view: View) -> list[TextItem]:
    """The items whose centre lies on the visible part of the page."""
    # Doubled, to be compared with the sum of two edges.
    visible = {way: placement(way, view).inverse().box(*view.box).scaled(2) for way in TURNS}
    return [
        item
        for item in items
        if (box := visible[item.style.direction])[0] <= item.start + item.end <= box[2]
        and box[1] <= item.top + item.bottom <= box[3]
    ]


def fragments(items: list[TextItem], view: View) -> list[Line]:
    """Runs of words, each in logical order and cut at wide gaps, as `ocr.order` takes them."""
    lines: list[Line] = []
    for direction in sorted({item.style.direction for item in items}):
        matrix, turn = placement(direction, view), (direction + view.rotation) % 360
        for row in _rows([item for item in items if item.style.direction == direction]):
            runs = [_words(run, matrix, turn) for run in _runs(row)]
            if RIGHT_TO_LEFT.search("".join([item.text for item in row])):
                runs = [_logical(run) for run in runs]
            lines += map(Line, runs)
    return lines


def _rows(items: list[TextItem]) -> Iterator[list[TextItem]]:
    _assign_rows(items)
    items.sort(key=attrgetter("row"))
    first = 0
    for index in range(1, len(items)):
        if items[index].row - items[index - 1].row > th.SAME_ROW * items[index].style.size:
            yield items[first:index]
            first = index
    yield items[first:]


def _assign_rows(items: list[TextItem]) -> None:
    """Set each item's row to its baseline, or for a superscript to that of the item before."""
    previous = None
    for item in items:
        style = item.style
        if previous and style is previous.style:
            item.row = previous.row
        else:
            item.row = item.bottom if style.baseline is None else style.baseline
            if (
                previous
                and -th.MAX_SCRIPT_OVERLAP
                < (item.start - previous.end) / style.size
                < th.FRAGMENT_GAP
            ):
                smaller, larger = sorted((style.size, previous.style.size))
                if abs(item.row - previous.row) < min(smaller, th.MAX_SCRIPT_SHIFT * larger):
                    item.row = previous.row
        previous = item


def _runs(row: list[TextItem]) -> list[list[TextItem]]:
    row.sort(key=attrgetter("start"))
    last = row[0]
    runs = [[last]]
    for item in row[1:]:
        gap = (item.start - last.end) / item.style.size
        if gap > th.FRAGMENT_GAP:
            runs.append([item])
        elif gap > th.TOUCHING and (item.text < FIRST_IDEOGRAPH or not _adjoins(item, last, gap)):
            runs[-1].append(item)
        elif _overprints(item, last):
            last.text, last.end = max(last.text, item.text, key=len), max(last.end, item.end)
            last.style.bold = True
            continue
        elif gap > -2 * th.TOUCHING and _continues(item, last):
            last.text, last.end = _joined(last.text, item.text), item.end
            continue
        else:
            runs[-1].append(item)
        last = item
    return runs


def _adjoins(item: TextItem, last: TextItem, gap: float) -> bool:
    """Chinese and Japanese have no spaces, so a small gap between their characters is ignored."""
    return gap < th.MAX_IDEOGRAPH_GAP and bool(IDEOGRAPHS.match(last.text[-1] + item.text[0]))


def _joined(left: str, right: str) -> str:
    if not RIGHT_TO_LEFT.search(left + right):
        return left + right
    return "".join(t if RIGHT_TO_LEFT.search(t) else reverse_word(t) for t in (right, left))


def _overprints(item: TextItem, last: TextItem) -> bool:
    shift = item.start - last.start
    if shift > th.MAX_OVERPRINT_SHIFT * item.style.size or shift > (last.end - last.start) / 2:
        return False
    return item.text.startswith(last.text) or last.text.startswith(item.text)


def _continues(item: TextItem, last: TextItem) -> bool:
    """Whether two touching items are one word. An italic f can lean across a real space."""
    # PDFium moves the spaces of right-to-left text, so they are ignored there.
    spaced = item.after_space and not RIGHT_TO_LEFT.search(last.text + item.text)
    if spaced or last.text[-1] in BOXES or item.text[0] in BOXES:
        return False
    return last.text[-1] != "f" and item.text[0] not in "fj" and not item.style.invisible


def _words(run: list[TextItem], matrix: Matrix, turn: int) -> list[Word]:
    unit, _, _, _, x, y = matrix
    if turn:
        unit = matrix.scale
    words = []
    for t in run:
        if turn:
            box = matrix.box(t.start, t.top, t.end, t.bottom)
        else:
            left, right = t.start * unit + x, t.end * unit + x
            box = new_box((left, t.top * unit + y, right, t.bottom * unit + y))
        words.append(Word(t.text, box, t.style.size * unit, 1.0, t.style.bold, False, turn))
    return words


def _logical(words: list[Word]) -> list[Word]:
    """Put words that are given from left to right into logical order."""
    ordered = []
    for index, text in in_logical_order([word.text for word in words]):
        # Right-to-left words were already reversed, before their ligatures were expanded.
        if not RIGHT_TO_LEFT.search(text):
            words[index].text = text
        ordered.append(words[index])
    return ordered


def drawn_bullets(paths: Iterable[Box], fragments: list[Line]) -> list[Line]:
    """A bullet for each small round or square path that starts a line, as browsers draw them."""
    sized = (box for box in paths if th.MIN_BULLET <= box[2] - box[0] <= th.MAX_BULLET)
    dots = [box for box in sized if abs(box.height - box.width) < th.MAX_BULLET_SKEW * box.width]
    if not dots:
        return []
    lines = [line for line in fragments if not line.words[0].turn]
    lines.sort(key=lambda line: line.words[0].box.centre[1])
    middles = [line.words[0].box.centre[1] for line in lines]
    bullets = {}
    for dot in dots:
        y, reach = dot.centre[1], th.MAX_BULLET_OFFSET * dot.height
        row = lines[bisect_left(middles, y - reach) : bisect_right(middles, y + reach)]
        near = [r for r in row if -dot.x_overlap(r.box) < th.MAX_BULLET_GAP * r.words[0].size]
        if len(near) == 1 and (first := near[0].words[0]).box.left > dot.right:
            box = first.box._replace(left=dot.left, right=dot.right)
            bullets[first.box] = Line([Word("•", box, first.size)])
    return list(bullets.values())
