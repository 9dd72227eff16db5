"""Group text items, which may be drawn in any order, into runs of words on a baseline."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise, starmap
from operator import attrgetter
from statistics import median

from ocr.direction import RIGHT_TO_LEFT, in_logical_order, reverse_word
from ocr.page import SUBSCRIPTS, SUPERSCRIPTS, Box, Line, Mark, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import FLIP, TURNS, CentreIndex, Matrix, View, intersection, new_box
from ocr.pdf.glyphs import BOXES, TextItem, word_gap

FIRST_IDEOGRAPH = "\u3001"
LIGATURES = "ff", "fi", "fl", "ft", "Th", "ti", "tt"
IDEOGRAPHS = re.compile("[\u3001-\u9fff\uff01-\uff60]{2}")


def upright_turn(items: list[TextItem], view: View) -> int:
    """The rotation that makes a page upright, if nearly all of its text is rotated."""
    for direction, own in _by_direction(items).items():
        horizontal = (item.style.baseline is not None for item in own)
        turn = -(direction + view.rotation) % 360
        if turn and len(own) >= th.MIN_SIDEWAYS_WORDS * len(items) and any(horizontal):
            return turn
    return 0


def _by_direction(items: list[TextItem]) -> dict[int, list[TextItem]]:
    groups: dict[int, list[TextItem]] = defaultdict(list)
    for direction, group in groupby(items, attrgetter("style.direction")):
        groups[direction] += group
    return groups


def placement(direction: int, view: View) -> Matrix:
    """The matrix from the coordinates of items that run in `direction` to those of the view."""
    return TURNS[direction].then(FLIP).then(view.matrix)


def box_of(item: TextItem, view: View) -> Box:
    matrix = placement(item.style.direction, view)
    return matrix.box(item.start, item.top, item.end, item.bottom)


class ItemIndex:
    """A spatial index that finds items by the line through the middle of their letters."""

    def __init__(self, items: list[TextItem], view: View) -> None:
        self.items, self._view = items, view
        self.styles = [style for style, _ in groupby(map(attrgetter("style"), items))]

    @cached_property
    def _sorted(self) -> list[tuple[Matrix, list[float], list[TextItem]]]:
        sorted_items = []
        for direction, own in _by_direction(self.items).items():
            own = sorted(own, key=lambda item: item.top + item.bottom)
            middles = [(item.top + item.bottom) / 2 for item in own]
            sorted_items.append((placement(direction, self._view).inverse(), middles, own))
        return sorted_items

    def box_of(self, item: TextItem) -> Box:
        return box_of(item, self._view)

    def crossing(self, box: Box) -> list[TextItem]:
        """The items whose middle line enters the box, rather than just touching its edge."""
        found = []
        for matrix, middles, items in self._sorted:
            start, top, end, bottom = matrix.box(*box)
            start, end = start + th.MAX_JOINT, end - th.MAX_JOINT
            row = items[bisect_left(middles, top) : bisect_right(middles, bottom)]
            found += [item for item in row if item.start < end and item.end > start]
        return found

    def mark_struck(self, strokes: list[Box]) -> None:
        """Mark the items that a thin line runs through from end to end, unlike a chart's grid."""
        for matrix, middles, items in self._sorted if strokes else ():
            is_level = matrix.b == 0
            for stroke in [s for s in strokes if (s[2] - s[0] > s[3] - s[1]) == is_level]:
                start, top, end, bottom = matrix.box(*stroke)
                y, reach = (top + bottom) / 2, th.MAX_STRIKE_REACH
                row = items[bisect_left(middles, y - reach) : bisect_right(middles, y + reach)]
                row = row and [t for t in row if t.start < end and t.end > start]
                if crossed := row and [t for t in row if _is_crossed(t, start, top, end, bottom)]:
                    before = min(t.start for t in row) - start
                    after = end - max(t.end for t in row)
                    if max(before, after) < th.MAX_STRIKE_OVERHANG * crossed[0].style.size:
                        for item in crossed:
                            item.struck = True


def _is_crossed(item: TextItem, start: float, top: float, end: float, bottom: float) -> bool:
    size, crossed = item.style.size, min(end, item.end) - max(start, item.start)
    return (
        abs(top + bottom - item.top - item.bottom) / 2 < th.MAX_STRIKE_OFFSET * size
        and crossed > th.MIN_STRUCK_SHARE * (item.end - item.start)
        and bottom - top < th.MAX_STRIKE_EMS * size < end - start
        and item.style.baseline is not None
    )


def not_on_page(items: list[TextItem], view: View) -> list[TextItem]:
    """The items whose middle line leaves the visible part of the page."""
    found = []
    for direction, own in groupby(items, attrgetter("style.direction")):
        start, top, end, bottom = placement(direction, view).inverse().box(*view.box)
        top, bottom = 2 * top, 2 * bottom  # to be compared with the sum of two edges
        found += [
            t
            for t in own
            if t.start < start or t.end > end or not top <= t.top + t.bottom <= bottom
        ]
    return found


def fragments(items: list[TextItem], view: View) -> list[Line]:
    """Runs of words, each in logical order and cut at wide gaps, as `ocr.order` takes them."""
    lines: list[Line] = []
    has_right_to_left = RIGHT_TO_LEFT.search("".join([item.text for item in items]))
    for direction, own in sorted(_by_direction(items).items()):
        matrix, turn = placement(direction, view), (direction + view.rotation) % 360
        for row in _rows(_with_drop_caps_joined(own)):
            runs = [_words(run, matrix, turn) for layer in _layers(row) for run in _runs(layer)]
            if has_right_to_left and RIGHT_TO_LEFT.search("".join([item.text for item in row])):
                runs = [_logical(run) for run in runs]
            lines += map(Line, runs)
    return lines


def watermark_lines(items: list[TextItem], view: View) -> list[Line]:
    """A line for each run of words that was drawn in one go. They may share no baseline."""
    lines: list[Line] = []
    for last, item in zip([None, *items], items, strict=False):
        direction, box = item.style.direction, box_of(item, view)
        words = _words([item], placement(direction, view), (direction + view.rotation) % 360)
        near = last and intersection(box_of(last, view), box.grown(item.style.size))
        if last and near and 0 <= item.first - last.stop <= 2:
            lines[-1].words += words
        else:
            lines.append(Line(words))
    return lines


def _with_drop_caps_joined(items: list[TextItem]) -> list[TextItem]:
    """Move each drop cap to the start of the top line beside it."""
    initials = [item for item in items if len(item.text) == 1 and item.text.isupper()]
    for initial in (each for each in initials if each.style.size >= th.MIN_DROP_CAP):
        largest = initial.style.size / th.MIN_DROP_CAP_SCALE
        beside = [t for t in items if t.style.size < largest and _is_dropped_beside(initial, t)]
        if len({round(item.bottom) for item in beside}) < 2:
            continue
        level = min(item.bottom for item in beside) + th.SAME_ROW * largest
        first = min((item for item in beside if item.bottom < level), key=attrgetter("start"))
        indent = first.start - min(item.start for item in beside)
        if initial.text in "AI" and (first.after_space or indent > th.WORD_GAP * first.style.size):
            initial.style, initial.top, initial.bottom = first.style, first.top, first.bottom
            initial.end = min(initial.end, first.start - th.WORD_GAP * first.style.size)
        else:
            first.text, first.start = initial.text + first.text, initial.start
            items = [item for item in items if item is not initial]
    return items


def _is_dropped_beside(initial: TextItem, item: TextItem) -> bool:
    gap = (item.start - initial.end) / item.style.size
    lowest = initial.bottom - th.DESCENT * initial.style.size
    is_level = initial.top < (item.top + item.bottom) / 2 < lowest
    return is_level and -th.MAX_SCRIPT_OVERLAP < gap < th.FRAGMENT_GAP and item.text[0].isalpha()


def _rows(items: list[TextItem]) -> Iterator[list[TextItem]]:
    _assign_rows(items)
    _attach_marks(items)
    items.sort(key=attrgetter("row"))
    first, last = 0, items[0].row
    for index, item in enumerate(items):
        if item.row != last and item.row - last > th.SAME_ROW * item.style.size:
            yield items[first:index]
            first = index
        last = item.row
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
            if previous and _shares_row(item, previous):
                item.row = previous.row
        previous = item


def _attach_marks(items: list[TextItem]) -> None:
    """Move a small number to the row of the word that it touches, though it was drawn apart."""
    small = th.MAX_SCRIPT * usual_size(items)
    marks = [t for t in items if t.style.size < small and t.text.isdecimal()]
    marks = [t for t in marks if len(t.text) <= th.MAX_MARK_LENGTH and t.row == t.style.baseline]
    if not marks:
        return
    ends = defaultdict(list)
    for item in items:
        ends[item.end // th.SAME_PLACE].append(item)
    for mark in marks:
        column = mark.start // th.SAME_PLACE
        for base in (base for step in (-1, 0, 1) for base in ends[column + step]):
            if mark.style.size < th.MAX_SCRIPT * base.style.size and mark.row < base.row:
                mark.row = base.row if _shares_row(mark, base) else mark.row


def usual_size(items: list[TextItem]) -> float:
    """The median font size, from a sample."""
    return median([item.style.size for item in items[:: len(items) // 32 + 1]])


def _shares_row(item: TextItem, previous: TextItem) -> bool:
    shift, size = abs(item.row - previous.row), item.style.size
    gap = (item.start - previous.end) / size
    if not shift or gap >= th.FRAGMENT_GAP:
        return False
    if gap <= -th.MAX_SCRIPT_OVERLAP:
        # A subscript may stand under a superscript, which has already joined their row.
        is_under = shift < size > abs(item.start - previous.start)
        baseline = previous.style.baseline or previous.row
        return is_under and abs(previous.row - baseline) > th.SAME_ROW * size
    smaller, larger = sorted((size, previous.style.size))
    if gap < th.MAX_SCRIPT_GAP and smaller < th.MAX_SCRIPT * larger:
        mark = item if size == smaller else previous
        is_number = mark.text[0].isdecimal() and len(mark.text) <= th.MAX_MARK_LENGTH
        if is_number or item.first == previous.stop:
            return shift < th.MAX_MARK_SHIFT * larger
    return shift < min(smaller, th.MAX_SCRIPT_SHIFT * larger)


def _layers(row: list[TextItem]) -> list[list[TextItem]]:
    """The row from left to right, or each of the lines that were printed over each other in it."""
    ordered = sorted(row, key=attrgetter("start"))
    if ordered == row or sum(starmap(_collide, pairwise(ordered))) < th.MIN_COLLISIONS:
        return [ordered]
    layers: list[list[TextItem]] = []
    for item in sorted(row, key=attrgetter("first")):
        if not layers or item.start < layers[-1][-1].start:
            layers.append([])
        layers[-1].append(item)
    return layers


def _collide(last: TextItem, item: TextItem) -> bool:
    return last.end - item.start > item.style.size and not _overprints(item, last)


def _runs(row: list[TextItem]) -> list[list[TextItem]]:
    last = row[0]
    if len({item.bottom for item in row}) > 1:
        _mark_scripts(row)
    if len(last.text) == 1:
        last.tracking = max(item.tracking for item in row[:4])  # a single letter has none
    runs, tracked = [[last]], th.MIN_TRACKING * last.style.size
    for item in row[1:]:
        gap = (item.start - last.end) / item.style.size
        if gap > th.FRAGMENT_GAP:
            runs.append([item])
        elif (item.first == last.stop and _is_same_word(item, last, gap)) or (
            (item.tracking > tracked or last.tracking > tracked) and _is_spaced_out(item, last, gap)
        ):
            _append(last, item)
            continue
        elif gap > th.TOUCHING and (item.text < FIRST_IDEOGRAPH or not _adjoins(item, last, gap)):
            runs[-1].append(item)
        elif _overprints(item, last):
            last.text, last.end = max(last.text, item.text, key=len), max(last.end, item.end)
            last.style.bold = True
            continue
        elif (gap > -2 * th.TOUCHING and _continues(item, last)) or _follows_ligature(
            item, last, gap
        ):
            _append(last, item)
            continue
        else:
            runs[-1].append(item)
        last = item
    return runs


def _mark_scripts(row: list[TextItem]) -> None:
    """Rewrite the digits and signs that are raised or lowered beside a word of the row."""
    for items in (row, row[::-1]):
        base = last = items[0]
        for item in items[1:]:
            gap = max(item.start - last.end, last.start - item.end) / base.style.size
            script = _script(item, base) if gap < th.MAX_SCRIPT_GAP else None
            # A mark that precedes its word is raised. The base of a superscript is not lowered.
            if script is None or (items is not row and script is SUBSCRIPTS):
                base = item
            elif item.text[0].isdecimal() or not any(map(str.isalpha, item.text)):
                item.text = item.text.translate(script)
            last = item


def _script(item: TextItem, base: TextItem) -> dict[int, int] | None:
    style, size = item.style, base.style.size
    if style.baseline is None or base.style.baseline is None or style.size > th.MAX_SCRIPT * size:
        return None
    rise = (base.style.baseline - style.baseline) / size
    return (
        SUPERSCRIPTS if rise > th.MIN_RAISING else SUBSCRIPTS if -rise > th.MIN_LOWERING else None
    )


def _is_same_word(item: TextItem, last: TextItem, gap: float) -> bool:
    """Whether two items that follow each other without a space were cut only for their style."""
    gap *= min(item.style.size / last.style.size, 1)
    is_close = -th.MAX_SCRIPT_OVERLAP < gap < word_gap(last.tracking / last.style.size)
    is_box = last.text[-1] in BOXES or item.text[0] in BOXES
    return is_close and not is_box and item.struck == last.struck


def _is_spaced_out(item: TextItem, last: TextItem, gap: float) -> bool:
    """Whether the space between two items is one that PDFium put into a letter-spaced word."""
    tracking = max(item.tracking, last.tracking) / item.style.size
    is_next = item.first - last.stop == 1 and not item.after_space
    is_alike = item.style.font is last.style.font and item.style.baseline == last.style.baseline
    is_usual = 0 < gap < tracking + th.MAX_TRACKING_CHANGE
    return is_next and is_alike and is_usual and not item.style.invisible


def _append(word: TextItem, item: TextItem) -> None:
    if item.style.size > word.style.size and len(item.text) > len(word.text):
        word.style, word.top, word.bottom = item.style, item.top, item.bottom
    word.text, word.end, word.stop = _joined(word.text, item.text), item.end, item.stop
    word.tracking = item.tracking or word.tracking
    word.confidence = min(word.confidence, item.confidence)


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
    if spaced or last.text[-1] in BOXES or item.text[0] in BOXES or item.struck != last.struck:
        return False
    leans = (last.text[-1] == "f" and _is_cursive(last)) or (
        item.text[0] in "fj" and _is_cursive(item)
    )
    return not (leans or item.style.invisible)


def _is_cursive(item: TextItem) -> bool:
    return item.style.font.italic or item.style.font.pictorial


def _follows_ligature(item: TextItem, last: TextItem, gap: float) -> bool:
    """Whether the space between two items lies under a ligature, where InDesign draws one."""
    widest = -2 * th.TOUCHING if last.text[-1] == "f" and _is_cursive(last) else th.TOUCHING / 2
    is_next = item.first - last.stop == 1 and -th.MAX_SCRIPT_OVERLAP < gap < widest
    return is_next and last.text.endswith(LIGATURES) and not item.style.invisible


def _words(run: list[TextItem], matrix: Matrix, turn: int) -> list[Word]:
    unit, _, _, _, x, y = matrix
    if turn:
        unit = matrix.scale
    words, style = [], None
    for t in run:
        if turn:
            box = matrix.box(t.start, t.top, t.end, t.bottom)
        else:
            left, right = t.start * unit + x, t.end * unit + x
            box = new_box((left, t.top * unit + y, right, t.bottom * unit + y))
        if t.style is not style:
            style = t.style
            size, bold, (red, green, blue, _) = style.size * unit, style.bold, style.colour
            face = style.font.italic, style.font.checksum, red << 16 | green << 8 | blue
        words.append(
            Word(t.text, box, size, t.confidence, bold, False, turn, t.struck, *face, t.first)
        )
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


def drawn_bullets(paths: list[Box], fragments: list[Line]) -> list[Line]:
    """A bullet for each small round or square path that starts a line, as browsers draw them."""
    sized = (box for box in paths if th.MIN_BULLET <= box[2] - box[0] <= th.MAX_BULLET)
    dots = [box for box in sized if abs(box.height - box.width) < th.MAX_BULLET_SKEW * box.width]
    if not dots:
        return []
    # The dot of a selected radio button lies inside its ring.
    rings = [box for box in paths if th.MIN_CHECKBOX < box.width <= th.MAX_CHECKBOX >= box.height]
    around = CentreIndex([Mark(ring, True) for ring in rings])
    dots = [
        d for d in dots if not any(m.box.width > d.width + th.MAX_BORDER for m in around.within(d))
    ]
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
