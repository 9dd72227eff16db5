"""Tie each label to the text on the line to write on that follows it."""

from analysis.forms import thresholds as th
from analysis.forms import vocabulary
from analysis.forms.graphics import Graphics
from analysis.forms.neighbours import Neighbours
from analysis.forms.segments import Segment
from ocr.page import Box


def mark_entries(segments: list[Segment], near: Neighbours, graphics: Graphics) -> None:
    """The line shows that the two are a pair, even in a table, in prose or at different heights."""
    first_on: dict[Box, Segment] = {}
    for segment in sorted(segments, key=lambda each: each.box.left):
        if segment.rule:
            first_on.setdefault(segment.rule, segment)
    for key in segments if first_on else ():
        blank = _own_blank(key, graphics)
        if not blank or not (entry := first_on.get(blank)):
            continue
        following = near.after(key.box)
        is_passed = following and not following.rule and following.box.left < entry.box.left
        is_after = entry.box.left > key.box.right - key.size and entry.box.top < key.box.centre[1]
        if is_after and not is_passed:
            key.entry = entry
            key.in_table = entry.in_table = False
            key.in_prose &= key.text[0].islower()


def _own_blank(key: Segment, graphics: Graphics) -> Box | None:
    """The line that starts right after the text, which unlike a table's cell has none under it."""
    if key.rule or key.in_record or not (blank := graphics.blank_after(key.box)):
        return None
    if blank.left - key.box.right > th.BLANK_GAP * key.size or graphics.rule_under(key.box):
        return None
    is_words = sum(map(len, vocabulary.terms(key.text))) >= th.MIN_PROMPT_LENGTH
    return blank if is_words and not graphics.dividers_between(key.box, blank) else None
