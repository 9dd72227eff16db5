"""A page's checkboxes, and how they are written in text."""

from collections.abc import Iterable

from analysis.nearby import Nearby
from ocr.page import Mark, Page, Word

CHECKED, UNCHECKED = "☑", "☐"


def page_marks(page: Page, typed: Iterable[Mark] = ()) -> list[Mark]:
    """The buttons of an interactive form, the printed boxes, then `typed`: one for each place."""
    marks = [Mark(w.box, w.checked) for w in page.widgets if w.kind in ("checkbox", "radio")]
    for group in page.marks, typed:
        known = Nearby(page, ((mark.box, mark) for mark in marks))
        marks += [mark for mark in group if not known.at(mark.box.centre)]
    return marks


def mark_sign(mark: Mark) -> str:
    return CHECKED if mark.checked else UNCHECKED


def draws_mark(word: Word, mark: Mark) -> bool:
    """Whether the word is a checkbox typed as a character, or the cross typed into one."""
    return len(word.text) == 1 and mark.box.contains(word.box.centre)
