"""Find the fields of a form.

Lines are cut into phrases. Interactive fields and checkboxes take their labels first; the other
phrases are paired by the evidence of their wording, their places and the rules around them.
"""

from analysis.forms.checkboxes import checkbox_fields, crosses, typed_marks
from analysis.forms.evidence import Evidence
from analysis.forms.model import Field
from analysis.forms.neighbours import Neighbours
from analysis.forms.pairs import printed_fields
from analysis.forms.paper import Paper
from analysis.forms.phrases import cut_phrases
from analysis.forms.tables import note_tables
from analysis.forms.widgets import name_buttons, widget_fields
from analysis.geometry import in_rows
from analysis.marks import page_marks
from analysis.nearby import Nearby
from analysis.tables import Table
from ocr.page import Page, Word


def find_fields(page: Page, tables: list[Table]) -> list[Field]:
    """The page's fields and all its checkboxes, from the top down."""
    marks = page_marks(page, typed_marks(page))
    paper = Paper(page, marks)
    boxes = Nearby(page, ((mark.box, mark.box) for mark in marks))

    def is_answer(word: Word) -> bool:
        if not marks and not page.widgets:
            return False
        inputs = paper.inputs.at(paper.frame(word.box).centre)
        in_mark = any(word.box.width < 2 * box.width for box in boxes.at(word.box.centre))
        return in_mark or any(word.text in widget.value for widget in inputs)

    phrases = cut_phrases(paper, skip=is_answer)
    note_tables(phrases, tables)
    evidence = Evidence(paper, Neighbours(page, phrases), phrases)
    fields = list(checkbox_fields(evidence, marks + crosses(evidence, phrases), tables))
    name_buttons(page, fields)
    fields += widget_fields(evidence)
    fields += printed_fields(evidence, phrases)
    return [field for row in in_rows(fields, lambda f: paper.frame(f.key_box)) for field in row]
