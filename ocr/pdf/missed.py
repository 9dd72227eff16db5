"""Account for each word of a faulty font that the OCR of its region missed.

Short entries in the boxes of a form give the line finder too little to work with. The PDF says
where each word is, so it can be rendered alone and read, or else reported.
"""

from ocr.page import Line, Notice, Page, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import CentreIndex, View, intersection
from ocr.pdf.glyphs import TextItem
from ocr.pdf.spelling import Speller
from ocr.pdf.words import box_of


def add_missed_words(page: Page, unusable: list[TextItem], view: View, speller: Speller) -> None:
    from ocr.scan.lettering import read_word

    seen = CentreIndex([word for word in page.all_words if word.scanned])
    readings: dict[tuple[object, str], tuple[str, float]] = {}
    unread = []
    for item in unusable:
        box, key = box_of(item, view), (item.style.font_handle, item.text)
        near = [word.box for word in seen.within(box.grown(th.MISSED_REACH * box.height))]
        core = box.grown(-min(box.width, box.height) / 4)
        if any(intersection(other, core) for other in near + [mark.box for mark in page.marks]):
            continue
        if key not in readings and len(readings) < th.MAX_MISSED_WORDS:
            readings[key] = read_word(speller.picture_of(item))
        text, chance = readings.get(key, ("", 0.0))
        if any(map(str.isalnum, text)) and chance > th.MIN_MISSED_CONFIDENCE:
            size, turn = (
                item.style.size * view.matrix.scale,
                (item.style.direction + view.rotation) % 360,
            )
            page.lines.append(
                Line([Word(text, box, size, round(chance, 3), scanned=True, turn=turn)])
            )
        elif len(set(item.text)) > 1:  # one glyph is more often a sign or a leader
            unread.append(box)
    if unread:
        page.warnings.append(Notice.unread_text(page.number, unread))
