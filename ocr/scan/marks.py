"""Find checkboxes and radio buttons, which differ from letters in their exact shape."""

import math

import cv2
import numpy as np

from ocr.page import Box, Mark
from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.components import Components
from ocr.scan.pixels import morph


def find_marks(
    image: np.ndarray, factor: int, components: Components, letter: float
) -> list[tuple[Mark, Box]]:
    """Each mark, and the box of its ink. `image` is `factor` times as large as these boxes."""
    width, height = bx.widths(components.boxes), bx.heights(components.boxes)
    short, long = np.minimum(width, height), np.maximum(width, height)
    sized = (short >= max(th.MIN_TYPED_MARK * letter, 7 / factor)) & (long <= th.MAX_MARK * letter)
    marks, solids = [], []
    squarish = np.flatnonzero(sized & (long <= 2 * short))
    candidates, alone = _outside_words(squarish, components.boxes)
    for index in candidates.tolist():
        component = Box(*components.boxes[index].tolist())
        left, top, right, bottom = map(int, component.scaled(factor))
        patch = image[top:bottom, left:right]
        dark = patch < (int(patch.min()) + 2 * 255) // 3
        is_small = short[index] < th.MIN_MARK * letter  # as a typed box is beside capitals
        if is_small and not (index in alone and _has_corners(dark)):
            continue
        mark = _checkbox(dark, (th.MIN_TYPED_MARK if is_small else th.MIN_MARK) * letter * factor)
        if mark and not mark.checked and index not in alone and not _has_corners(dark):
            continue  # the D or O that starts a word
        if not mark and index in alone and short[index] >= th.MIN_RADIO * letter:
            mark = _radio_button(dark)
        if mark:
            a, b, c, d = mark.box
            mark.box = Box(left + a, top + b, left + c, top + d).scaled(1 / factor)
            # A label may touch its box, and a tick may run out of it on any other side.
            marks.append((mark, component._replace(right=mark.box.right)))
        elif long[index] < th.MAX_SOLID_ASPECT * short[index] and _is_solid(dark):
            solids.append(component)
    # A black square is a filled checkbox if there are others of its size, and otherwise a bullet.
    sizes = np.array([mark.box.height for mark, _ in marks])
    filled = (s for s in solids if (np.abs(sizes / s.height - 1) < th.MAX_SOLID_MISMATCH).any())
    return marks + [(Mark(box, True, th.SOLID_CONFIDENCE), box) for box in filled]


def find_frames(image: np.ndarray, letter: float) -> list[Mark]:
    """Checkboxes that are too faint to be one component, or that touch a rule or their label.

    They are the square holes between straight strokes, where those strokes end at the corners.
    """
    marks: list[Mark] = []
    # In a coarse picture a hairline falls between pixels, so each box shows at a level of its own.
    for level in th.FRAME_INKS[: 1 if letter >= th.SMALL_FRAME_LETTER else None]:
        found = _frames_at(image, letter, level)
        marks += [m for m in found if not any(k.box.contains(m.box.centre) for k in marks)]
    return marks


def _frames_at(image: np.ndarray, letter: float, level: int) -> list[Mark]:
    faint = cv2.threshold(image, level, 255, cv2.THRESH_BINARY_INV)[1]
    side = th.MIN_MARK * letter
    across, down = morph(faint, cv2.MORPH_OPEN, side, 1), morph(faint, cv2.MORPH_OPEN, 1, side)
    contours, _ = cv2.findContours(across | down, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    marks = []
    for contour in contours:
        x, y, width, height = cv2.boundingRect(contour)
        short, long = min(width, height), max(width, height)
        is_sized = short >= max(8, th.MIN_FRAME * letter) and long <= th.MAX_FRAME * letter
        if not is_sized or long > th.MAX_BOX_ASPECT * short:
            continue
        if cv2.contourArea(contour, oriented=True) < th.MIN_SOLID_FILL * (width - 1) * (height - 1):
            continue
        hole = Box(x + 1, y + 1, x + width - 1, y + height - 1)
        frame = _frame(faint, hole, may_touch=short > th.MIN_TOUCHED_FRAME * letter)
        if frame and long > th.MAX_JOINED_FRAME * letter and not _stands_free(faint, frame):
            continue  # a table's cell
        if frame and width < th.MIN_BOX_ASPECT * height and _is_in_number(faint, frame):
            continue
        if frame and not _is_finder_pattern(
            faint[int(frame.top) : int(frame.bottom), int(frame.left) : int(frame.right)] > 0
        ):
            left, top, right, bottom = map(int, hole.grown(-max(1, round(th.BOX_RIM * short))))
            if not _holds_print(inside := image[top:bottom, left:right] < th.INK):
                marks.append(_mark(frame, float(inside.mean())))
    return marks


def _frame(faint: np.ndarray, hole: Box, may_touch: bool) -> Box | None:
    """The frame around a hole, unless that is a letter's bowl or a table's cell."""
    margin = max(5, round(hole.height / 2))
    left, top, right, bottom = map(int, hole.grown(margin))
    if min(left, top) < 0 or right > faint.shape[1] or bottom > faint.shape[0]:
        return None
    patch = faint[top:bottom, left:right] > 0
    before, after = (side[margin:-margin, margin - 1 :: -1] for side in (patch, patch[:, ::-1]))
    border = int(np.argmin(before.mean(axis=0) > 0.5))
    if not 0 < border <= max(2, th.MAX_FRAME_BORDER * hole.height):
        return None
    may_touch &= border < th.MAX_BOX_BORDER * hole.height  # unlike a headline's O
    # A hairline that falls between two columns of pixels is wider than the frame's other sides.
    sides = before, after, patch.T[margin:-margin, margin - 1 :: -1]
    thinnest = min(int(np.argmin(np.append(side.mean(axis=0) > 0.5, False))) for side in sides)
    inset = margin - (1 if may_touch else min(max(thinnest, 1), border, 2 + border // 3))
    has_corners = patch[np.ix_([inset, -inset - 1], [inset, -inset - 1])].sum() >= 3
    is_apart = before[:, border + 1 :].mean() < 0.1
    is_apart &= may_touch or after[:, border + 1 : border + 3].mean(axis=0).min() < 0.3
    # A cell's top and bottom rules both run on past one of its sides.
    rims = patch[margin - border : margin], patch[-margin : border - margin]
    ruled = rims[0].max(axis=0) & rims[1].max(axis=0)
    runs_on = ruled[:margin].all() or ruled[-margin:].all()
    return hole.grown(border) if has_corners and is_apart and not runs_on else None


def _is_in_number(faint: np.ndarray, frame: Box) -> bool:
    """Whether a character of its height stands beside it, as beside a square-cut 0."""
    left, top, right, bottom = map(int, frame)
    reach = 2 * (right - left)
    sides = (
        faint[top:bottom, max(0, left - reach) : left - 1],
        faint[top:bottom, right + 1 :][:, :reach],
    )
    return any(side.size and side.any(axis=1).mean() > th.MIN_SOLID_FILL for side in sides)


def _stands_free(faint: np.ndarray, frame: Box) -> bool:
    """Whether no ink touches a ring just outside the frame."""
    left, top, right, bottom = map(int, frame.grown(3))
    around = faint[max(top, 0) : bottom, max(left, 0) : right]
    return not (around[[0, -1]].any() or around[:, [0, -1]].any())


def _has_corners(dark: np.ndarray) -> bool:
    """Whether the outline fills its bounding box, as a square does and a round letter does not."""
    points = cv2.findNonZero(dark.view(np.uint8))
    _, _, width, height = cv2.boundingRect(points)
    hull = cv2.contourArea(cv2.convexHull(points))
    return hull > th.MIN_SQUARENESS * (width - 1) * (height - 1)


def _is_solid(dark: np.ndarray) -> bool:
    return dark.mean() > th.MIN_SOLID_FILL and dark[[1, -2]].mean() > th.MIN_SOLID_EDGE


def _outside_words(candidates: np.ndarray, boxes: np.ndarray) -> bx.Pair:
    """The candidates that are not inside a word, and those with nothing close beside them."""
    own = boxes[candidates]
    height = bx.heights(own)
    i, j = bx.meeting(bx.grown(own, 0.3 * height, -0.3 * height), boxes)
    gap, size = bx.x_gaps(own[i], boxes[j]) / height[i], bx.heights(boxes[j]) / height[i]
    beside = (gap > -0.2) & (size > 0.15)
    # A checkbox may have a smaller label close after it, but only a letter has a letter before it.
    is_before = boxes[j, bx.LEFT] < own[i, bx.LEFT]
    in_word = beside & (gap <= np.where(is_before, th.MAX_GAP_BEFORE, th.MAX_GAP_AFTER))
    in_word &= size > np.where(is_before, th.MIN_SIZE_BEFORE, th.MIN_SIZE_AFTER)
    return np.delete(candidates, i[in_word]), np.delete(candidates, i[beside])


def _checkbox(dark: np.ndarray, smallest: float) -> Mark | None:
    """Recognise four straight sides that meet in corners, and whether the inside is marked."""
    if not (rows := _sides(dark, smallest)) or not (columns := _sides(dark.T, smallest)):
        return None
    square = dark[rows, columns]
    height, width = square.shape
    is_square = th.MIN_BOX_ASPECT <= width / height <= th.MAX_BOX_ASPECT
    if min(height, width) < 0.9 * smallest or not is_square:
        return None
    rim = max(1, round(th.BOX_RIM * height))
    edges = square[:rim], square[-rim:], square.T[:rim], square.T[-rim:]
    if min(edge.any(axis=0).mean() for edge in edges) < th.MIN_BOX_EDGE:
        return None
    # A bold O has no square corners. A heavy tick may thicken one side of a true square.
    is_even = abs(width - height) <= 1
    is_exact = is_even and _has_corners(dark)
    if not (is_exact or all(edge[:, end].any() for edge in edges[:2] for end in (0, 1, -2, -1))):
        return None
    borders = sorted(map(_border, (square, square[::-1], square.T, square.T[::-1])))
    border = borders[-2 if is_exact else -1]
    inset = max(border + 1, round(th.BOX_INSET * height))
    is_sharp = is_exact or (is_even and square[np.ix_([0, -1], [0, -1])].all())
    widest = th.MAX_FRAME_BORDER if is_sharp else th.MAX_BOX_BORDER
    is_heavy = border > max(2, widest * height) and square.mean() < 0.9
    if is_heavy or 2 * inset + 2 > min(height, width):
        return None
    inside = square[inset:-inset, inset:-inset]
    if inside.all(axis=1).any() and not inside.any(axis=1).all() and inside.mean() < 0.6:
        return None  # a bar across it makes it a B or an 8
    if _is_finder_pattern(square):
        return None
    if _holds_print(inside):
        return None
    if not inside.any() and max(rows.start, len(dark) - rows.stop, columns.start) > 0.2 * height:
        return None  # the bowl of a d or a p
    return _mark(Box(columns.start, rows.start, columns.stop, rows.stop), float(inside.mean()))


def _holds_print(inside: np.ndarray) -> bool:
    """Whether a box has a word in it, as a chart's legend has, and not a tick."""
    if min(inside.shape) < th.MIN_PRINTED_BOX:
        return False
    heights = bx.heights(Components.of(np.ascontiguousarray(inside).view(np.uint8)).boxes)
    letters = heights[heights >= th.MIN_SMALL_PRINT]
    return len(letters) >= th.MIN_RUN and letters.max() < th.MAX_BOXED_PRINT * len(inside)


def _is_finder_pattern(square: np.ndarray) -> bool:
    """Whether it is the corner of a QR code: ink, paper and ink as one to one to three."""
    cells = cv2.resize(square.astype(np.float32), (7, 7), interpolation=cv2.INTER_AREA)
    core, middle = cells[2:5, 2:5].sum(), cells[1:6, 1:6].sum()
    ink, paper = min(core / 9, (cells.sum() - middle) / 24), (middle - core) / 16
    return bool(ink > th.MIN_SOLID_EDGE and paper < ink / 2)


def _sides(dark: np.ndarray, smallest: float) -> slice | None:
    """The rows from the first to the last that holds a long, unbroken run of ink."""
    if dark.tobytes().count(b"\1" * math.ceil(th.MIN_SIDE * smallest)) < 2:
        return None  # which settles most letters at once
    columns = np.arange(1, dark.shape[1] + 1)
    runs = (columns - np.maximum.accumulate(columns * ~dark, axis=1)).max(axis=1)
    full = np.flatnonzero(runs >= max(th.MIN_SIDE * smallest, th.MIN_SIDE_SHARE * runs.max()))
    return slice(int(full[0]), int(full[-1]) + 1) if len(full) > 1 else None


def _border(square: np.ndarray) -> int:
    """The thickness of the top border: the number of rows that are mostly ink."""
    return int(np.argmin(np.append(square.mean(axis=1) > th.MIN_SOLID_EDGE, False)))


def _radio_button(dark: np.ndarray) -> Mark | None:
    """Recognise a thin, even, true circle (unlike an O), and whether its centre is filled."""
    left, top, width, height = cv2.boundingRect(dark.view(np.uint8))
    if height < 12 or abs(width - height) > max(1, th.MAX_RADIO_OVALITY * height):
        return None
    disc = dark[top : top + height, left : left + width]
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    radius = np.hypot(x, y)
    ring = disc & (radius > th.RING_RADIUS)
    sectors = np.bincount(((np.arctan2(y, x)[ring] / np.pi + 1) * 5.99).astype(int), minlength=12)
    if disc[radius > 1.12].any() or sectors.min() < th.MIN_RING_EVENNESS * sectors.max():
        return None
    filled = float(disc[radius < th.DOT_RADIUS].mean())
    is_thick = disc[(radius > 0.62) & (radius < 0.72)].mean() > th.MAX_INNER_RING
    if is_thick or th.MAX_EMPTY_DOT < filled < th.MIN_FULL_DOT:
        return None  # a bullet, or a sign such as ©
    return _mark(Box(left, top, left + width, top + height), filled)


def _mark(box: Box, filled: float) -> Mark:
    confidence = min(0.99, 0.55 + 6 * abs(filled - th.MIN_CHECKED))
    return Mark(box, filled > th.MIN_CHECKED, confidence)
