"""Give each figure its labels, and its place among the other regions."""

import re
from collections import defaultdict
from collections.abc import Iterator

from analysis.layout import thresholds as th
from analysis.layout.lists import marker
from analysis.layout.model import Containers, Kind, Region, StyledLine
from analysis.text.geometry import SpatialIndex
from ocr.page import Box, Page

_NO_FIGURE = re.compile(r"(?i)\[?(?:tab|listing|表|표)")


def fill_figures(
    page: Page, lines: list[StyledLine], body: float, containers: Containers
) -> list[Region]:
    """Assign each figure the text inside it, and return the figures that have none."""
    if not page.figures:
        return []
    near = SpatialIndex(page, ((line.box, line) for line in lines))
    wordless = []
    for box in page.figures:
        near_lines = (line for line in near.touching(box) if line not in containers)
        inside = [line for line in near_lines if box.grown(body / 2).encloses(line.box)]
        if inside and box.area > th.BACKGROUND_AREA * page.width * page.height:
            continue
        region = Region(Kind.FIGURE, box)
        if inside and not any(_is_body_or_heading(line, body, len(inside)) for line in inside):
            containers.update(dict.fromkeys(inside, region))
        else:
            wordless.append(region)
    return wordless


def _is_body_or_heading(line: StyledLine, body: float, lines: int) -> bool:
    is_long = sum(word.text.isalpha() for word in line.words) > th.MAX_FIGURE_WORDS
    # A picture with one line on it may be the banner behind a heading.
    is_large = line.size > (th.MAX_FIGURE_TEXT if lines > 1 else 1) * th.HEADING_SIZE * body
    return is_large or (is_long and line.size * th.HEADING_SIZE > body)


def with_wordless(page: Page, regions: list[Region], figures: list[Region]) -> Iterator[Region]:
    """Put each figure before the first region that starts under it, or else last."""
    near = SpatialIndex(page, ((region.box, n) for n, region in enumerate(regions) if figures))
    before: dict[int, list[Region]] = {}
    for figure in figures:
        left, top, right, bottom = figure.box
        under = near.touching(Box(left, (top + bottom) / 2, right, page.height))
        place = next((index for index in under if regions[index].box.top > top), len(regions))
        before.setdefault(place, []).append(figure)
    for index, region in enumerate(regions):
        yield from before.get(index, ())
        yield region
    yield from before.get(len(regions), ())


def gather_labels(regions: list[Region], body: float, font: int) -> list[Region]:
    """Make one figure of the pictures and scattered labels that each caption describes.

    They are those from which the caption can be reached without crossing other text.
    """
    captions = [r for r in regions if r.kind is Kind.CAPTION and not _NO_FIGURE.match(r.text)]
    if not captions or len(regions) * len(captions) > th.MAX_LABEL_SEARCH:
        return regions
    pictures = [region.box for region in regions if region.kind is Kind.FIGURE]
    loose = {
        r: None for r in regions if r.kind is Kind.FIGURE or _is_label(r, body, font, pictures)
    }
    walls = [region for region in regions if region not in loose]
    reached = {part: [c for c in captions if _reaches(part, c, walls)] for part in loose}
    # Between two captions, a label goes by whether this page's captions are under their figures.
    sides = [part.box.top < found[0].box.top for part, found in reached.items() if len(found) == 1]
    are_under = 2 * sum(sides) >= len(sides)
    parts: dict[Region, list[Region]] = defaultdict(list)
    for part, found in reached.items():
        if usual := [each for each in found if (part.box.top < each.box.top) == are_under]:
            parts[max(usual, key=lambda each: each.box.x_overlap(part.box))].append(part)
    taken = {part for group in parts.values() for part in group}
    gathered = []
    for region in (region for region in regions if region not in taken):
        gathered.append(region)
        if group := parts.get(region):
            lines = [line for part in group for line in part.lines]
            figure = Region(Kind.FIGURE, Box.around(part.box for part in group), lines)
            gathered.insert(len(gathered) - are_under, figure)
    return gathered


def _is_label(region: Region, body: float, font: int, pictures: list[Box]) -> bool:
    if region.kind is not Kind.TEXT:
        return False
    line = region.lines[-1]
    longest = max(sum(word.text.isalpha() for word in each.words) for each in region.lines)
    if line.words[0].turn or (not longest and not marker(line)):
        return True
    is_pictured = any(picture.contains(region.box.centre) for picture in pictures)
    is_small = region.size < th.FOOTNOTE_SIZE * body
    is_sentence = line.ends_sentence and longest > th.SHORT_LINE_WORDS
    # A drawing brings its own fonts. So does a heading, but that is bold, large or numbered.
    is_foreign = all(w.font != font and not w.italic for each in region.lines for w in each.words)
    is_plain = not (line.bold or region.text[0].isdecimal() or region.size > th.OTHER_SIZE * body)
    is_terse = longest <= th.MAX_FIGURE_WORDS
    is_drawn = is_foreign and is_plain and is_terse and not marker(line)
    return ((is_small or is_drawn) and not is_sentence) or (is_pictured and is_terse)


def _reaches(part: Region, caption: Region, walls: list[Region]) -> bool:
    between = Box.around([part.box, caption.box]).grown(-th.LABEL_CLEARANCE * caption.lines[0].size)
    others = (wall.box for wall in walls if wall is not caption)
    return not any(between.x_overlap(box) > 0 and between.y_overlap(box) > 0 for box in others)
