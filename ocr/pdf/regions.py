"""The parts of a digital page that may hold lettering which is not text."""

from ocr.page import Box
from ocr.pdf import calls
from ocr.pdf.geometry import clusters, common
from ocr.pdf.objects import Placed

# In points. Smaller pictures are icons and logos.
SHORTEST_PICTURE, THINNEST_PICTURE = 90.0, 7.0
SMALLEST_AREA = 1500.0
OUTLINE_REACH = 10.0
SHORTEST_LETTER, TALLEST_LETTER = 2.0, 100.0

FEWEST_LETTER_SEGMENTS = 9  # rectangles have five
MOST_LETTER_SEGMENTS = 150
FEWEST_WORD_SEGMENTS = 80
FEWEST_LETTER_SHAPES = 4  # the dots of a chart are many, but all alike


def picture_regions(images: list[Box], page: Box) -> list[Box]:
    """Where pictures stand, taking one that is stored as strips or tiles as a whole."""
    regions = (common(outline, page) for outline, _ in clusters(images, 1.0))
    return [region for region in regions if region and _could_hold_words(region)]


def outline_regions(paths: list[Placed], page: Box) -> list[Box]:
    """Where there are filled shapes as small, intricate and varied as letters."""
    counts, boxes = [], []
    for path in paths:
        height = path.box[3] - path.box[1]
        count = calls.path_segment_count(path.handle) if height > SHORTEST_LETTER else 0
        if count >= FEWEST_LETTER_SEGMENTS and calls.draw_mode(path.handle)[0]:
            many = count > 10 * FEWEST_WORD_SEGMENTS
            if (height < TALLEST_LETTER or many) and _is_like_letters(path, count):
                counts.append(count)
                boxes.append(path.box)
    regions = []
    for outline, members in clusters(boxes, OUTLINE_REACH):
        sizes = [counts[member] for member in members]
        varied = len(set(sizes)) >= FEWEST_LETTER_SHAPES or max(sizes) >= FEWEST_WORD_SEGMENTS
        if varied and sum(sizes) >= FEWEST_WORD_SEGMENTS and outline.width > 30:
            regions.append(common(outline.grown(OUTLINE_REACH / 2), page))
    return [region for region in regions if region]


def _is_like_letters(path: Placed, count: int) -> bool:
    """Curved, and in short outlines; the line of a graph is one long one."""
    segments = (calls.path_segment(path.handle, index) for index in range(min(count, 600)))
    kinds = list(map(calls.segment_type, segments))
    return calls.CURVE in kinds and len(kinds) <= MOST_LETTER_SEGMENTS * kinds.count(calls.MOVE)


def _could_hold_words(box: Box) -> bool:
    thin, long = sorted((box.width, box.height))
    return long >= SHORTEST_PICTURE and thin >= THINNEST_PICTURE and box.area >= SMALLEST_AREA
