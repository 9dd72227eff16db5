"""Find the fields of a form.

Lines are cut into segments. Filled boxes, checkboxes and interactive fields take theirs first; the
other segments are paired by the evidence of their wording, their places and the rules around them.
"""

from collections.abc import Iterator

from analysis.diagnostics import decisions, record
from analysis.forms import Field
from analysis.forms import thresholds as th
from analysis.forms.amounts import mark_numbered_lines, tax_amount
from analysis.forms.blanks import mark_entries
from analysis.forms.checkboxes import checkbox_fields, crosses, typed_marks
from analysis.forms.extent import whole_key
from analysis.forms.graphics import Graphics, text_widgets
from analysis.forms.headings import mark_heading_rows
from analysis.forms.lists import mark_lists
from analysis.forms.neighbours import Neighbours
from analysis.forms.pairs import boxed_fields, listed_fields, printed_fields
from analysis.forms.scoring import Scorer
from analysis.forms.segments import Segment, cut_segments, words_of
from analysis.forms.tables import mark_table_segments
from analysis.tables import Table
from analysis.tables.finder import find_tables
from analysis.text import patterns
from analysis.text.geometry import SpatialIndex, in_rows
from analysis.text.marks import page_marks
from analysis.text.turning import TurnedPage
from ocr.page import Box, Line, Page, Widget, Word


def find_fields(page: Page, tables: list[Table]) -> list[Field]:
    """The page's fields and all its checkboxes, from the top down."""
    turns = {line.words[0].turn for line in page.lines}
    if len(turns) != 1 or turns == {0} or page.widgets:
        return _upright_fields(page, tables)
    turned = TurnedPage(
        page, turns.pop()
    )  # a receipt that lies sideways or upside down among others
    earlier = len(decisions.get() or [])
    fields = _upright_fields(turned.page, find_tables(turned.page))
    for decision in (decisions.get() or [])[earlier:]:
        decision.box = turned.box_back(decision.box)
    for field in fields:
        field.key_box, field.value_box = map(turned.box_back, (field.key_box, field.value_box))
        field.key_words = turned.words_back(field.key_words)
        field.value_words = turned.words_back(field.value_words)
        field.mark = field.mark and turned.mark_back(field.mark)
    return fields


def _upright_fields(page: Page, tables: list[Table]) -> list[Field]:
    marks = page_marks(page, typed_marks(page))
    graphics = Graphics(page, marks)
    boxes = SpatialIndex(page, ((mark.box, mark.box) for mark in marks))

    def is_answer(word: Word) -> bool:
        if not marks and not page.widgets:
            return False
        inputs = graphics.inputs.at(graphics.mirror(word.box).centre)
        in_mark = any(word.box.width < 2 * box.width for box in boxes.at(word.box.centre))
        return in_mark or any(word.text in widget.value for widget in inputs)

    segments = cut_segments(graphics, skip=is_answer)
    mark_table_segments(segments, tables)
    near = Neighbours(segments)
    mark_entries(segments, near, graphics)
    mark_numbered_lines(segments, near)
    mark_heading_rows(segments, near, graphics)
    mark_lists(segments, near)
    for segment in segments:
        segment.amount = segment.amount or tax_amount(segment, near)
    scorer = Scorer(graphics, near, segments)
    boxed = list(boxed_fields(scorer, segments))
    fields = checkbox_fields(scorer, segments, marks + crosses(scorer, segments), tables)
    name_buttons(page, fields)
    fields += widget_fields(scorer)
    for field in fields:
        reason = "find_fields: every checkbox and interactive field is kept"
        record("field", field.value_box, True, reason, key=field.key, value=field.value)
    fields += [*boxed, *listed_fields(scorer, segments), *printed_fields(scorer, segments)]
    return [field for row in in_rows(fields, lambda f: graphics.mirror(f.key_box)) for field in row]


def widget_fields(scorer: Scorer) -> Iterator[Field]:
    page = scorer.graphics.page
    widgets = text_widgets(page)
    words = SpatialIndex(page, ((word.box, word) for word in page.words if widgets))
    for widget in widgets:
        value = "\n".join(widget.value.splitlines())
        key_text, box = widget.label or widget.name, widget.box
        field = Field(key_text, value, box, box, 1.0, name=widget.name)
        inside = [word for word in words.touching(box) if box.contains(word.box.centre)]
        if Line(inside).text.split() == value.split():
            field.value_words = inside
        if label := _label(scorer, widget):
            label.taken = True
            key = Line(words_of(whole_key(scorer, label)))
            field.key, field.key_box, field.key_words = key.text, key.box, key.words
            is_clear = label.has_colon or not widget.label
            field.confidence = th.CLEAR_CONFIDENCE if is_clear else th.WIDGET_CONFIDENCE
        yield field


def _label(scorer: Scorer, widget: Widget) -> Segment | None:
    """The nearest free text before or above the field, with no other field between."""
    box = scorer.graphics.mirror(widget.box)
    choices = []
    before = scorer.near.before(box._replace(bottom=min(box.bottom, box.top + th.LINE_HEIGHT)))
    if before := before or scorer.near.before(box):
        y = before.box.centre[1]
        between = Box(before.box.right + before.size, y, box.left, y)
        distance = (box.left - before.box.right) / before.size / th.WIDGET_BEFORE
        if all(other is widget for other in scorer.graphics.inputs.touching(between)):
            choices.append((distance, before))
    if above := scorer.near.above(box, th.WIDGET_ABOVE * th.LINE_HEIGHT):
        gap = box.top - above.box.bottom
        choices.append((th.ABOVE_COST + th.ABOVE_COST * gap / th.LINE_HEIGHT, above))
    free = [
        (distance - th.COLON_BONUS * label.has_colon, label)
        for distance, label in choices
        if distance < 1 and not label.taken and patterns.has_letters(label.text)
    ]
    return min(free, key=lambda choice: choice[0])[1] if free else None


def name_buttons(page: Page, fields: list[Field]) -> None:
    """Give checkboxes their interactive fields' names, which stand in for what is not printed."""
    buttons = {widget.box: widget for widget in page.widgets}
    for field in fields:
        if field.mark and (button := buttons.get(field.mark.box)):
            field.name = button.name
            called = button.label or button.name
            if button.kind == "radio":
                field.question = field.question or called
            if not field.key:
                field.key = button.value or called if button.kind == "radio" else called
                field.confidence = 1.0
