"""A page's checkboxes, and how they are written in text."""

from collections.abc import Iterable

from analysis.combs import find_combs
from analysis.nearby import Nearby
from ocr.page import Mark, Page, Word

CHECKED, UNCHECKED = "☑", "☐"


def page_marks(page: Page, typed: Iterable[Mark] = ()) -> list[Mark]:
    """The buttons of an interactive form, the printed boxes, then `typed`: one for each place."""
    marks = [Mark(w.box, w.checked) for w in page.widgets if w.kind in ("checkbox", "radio")]
    for group in _outside_combs(page), typed:
        known = Nearby(page, ((mark.box, mark) for mark in marks))
        marks += [mark for mark in group if not known.at(mark.box.centre)]
    return marks


def _outside_combs(page: Page) -> list[Mark]:
    """The squares of a comb are checkboxes only if one of them is ticked."""
    if not page.marks:
        return []
    combs = find_combs(page)
    ticked = {comb for mark in page.marks if mark.checked for comb in combs.at(mark.box.centre)}
    return [mark for mark in page.marks if ticked.issuperset(combs.at(mark.box.centre))]


def mark_sign(mark: Mark) -> str:
    return CHECKED if mark.checked else UNCHECKED


def draws_mark(word: Word, mark: Mark) -> bool:
    """Whether the word is a checkbox typed as a character, or the cross typed into one."""
    return len(word.text) == 1 and mark.box.contains(word.box.centre)
