"""Write checkboxes into the lines that they stand in, since a form means little without them."""

from msgspec.structs import replace

from analysis import AnalysedPage
from analysis.marks import draws_mark, mark_sign, page_marks
from analysis.nearby import Nearby
from ocr.page import Box, Line, Page, Word

REACH = 12  # from a box to its line, in box widths


def with_checkboxes(analysed: AnalysedPage) -> Page:
    """The page with ☑ or ☐ as a word for each mark outside its tables."""
    page = analysed.page
    in_cells = {m.box for table in analysed.tables for cell in table.cells for m in cell.marks}
    marks = [mark for mark in page_marks(page) if mark.box not in in_cells]
    if not marks:
        return page
    lines = [Line(list(line.words)) for line in page.lines]
    near = Nearby(page, ((word.box, (word, line)) for line in lines for word in line.words))
    for mark in marks:
        x, y = mark.box.centre
        reach = REACH * mark.box.width
        beside = near.touching(Box(x - reach, y, x + reach, y))
        if not beside:
            continue
        word, line = min(beside, key=lambda each: -each[0].box.x_overlap(mark.box))
        if word.text in ("X", "x") and draws_mark(word, mark):
            line.words.remove(word)
        elif word.box.contains((x, y)):
            continue  # typed as a character that is there already
        box = Box(mark.box.left, word.box.top, mark.box.right, word.box.bottom)
        place = sum(other.box.left < box.left for other in line.words)
        line.words.insert(place, Word(mark_sign(mark), box, word.size))
    return replace(page, lines=lines)
