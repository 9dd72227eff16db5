"""The fields of an interactive form. Their values are exact; only their keys have to be found."""

from collections.abc import Iterator

from analysis import wording
from analysis.forms.evidence import Evidence
from analysis.forms.model import Field
from analysis.forms.pairs import whole_key
from analysis.forms.paper import text_widgets
from analysis.forms.phrases import Phrase, words_of
from analysis.nearby import Nearby
from ocr.page import Box, Line, Page, Widget

# In type sizes, from a label to its field.
FARTHEST_BEFORE = 25
FARTHEST_ABOVE = 1.2
LINE_HEIGHT = 14  # points: a tall field's label is level with its first line


def widget_fields(evidence: Evidence) -> Iterator[Field]:
    page = evidence.paper.page
    widgets = text_widgets(page)
    words = Nearby(page, ((word.box, word) for word in page.words if widgets))
    for widget in widgets:
        value = "\n".join(widget.value.splitlines())
        field = Field(
            widget.label or widget.name, value, widget.box, widget.box, 1.0, name=widget.name
        )
        inside = [
            word for word in words.touching(widget.box) if widget.box.contains(word.box.centre)
        ]
        if Line(inside).text.split() == value.split():
            field.value_words = inside
        if label := _label(evidence, widget):
            label.taken = True
            key = Line(words_of(whole_key(evidence, label)))
            field.key, field.key_box, field.key_words = key.text, key.box, key.words
            field.confidence = 0.98 if label.has_colon or not widget.label else 0.95
        yield field


def _label(evidence: Evidence, widget: Widget) -> Phrase | None:
    """The nearest free text before or above the field, with no other field between."""
    box = evidence.paper.frame(widget.box)
    choices = []
    before = evidence.near.before(box._replace(bottom=min(box.bottom, box.top + LINE_HEIGHT)))
    if before := before or evidence.near.before(box):
        y = before.box.centre[1]
        between = evidence.paper.inputs.touching(
            Box(before.box.right + before.size, y, box.left, y)
        )
        distance = (box.left - before.box.right) / before.size / FARTHEST_BEFORE
        if all(other is widget for other in between):
            choices.append((distance, before))
    if above := evidence.near.above(box, FARTHEST_ABOVE * LINE_HEIGHT):
        choices.append((0.4 + 0.4 * (box.top - above.box.bottom) / LINE_HEIGHT, above))
    free = [
        (distance - 0.3 * label.has_colon, label)
        for distance, label in choices
        if distance < 1 and not label.taken and wording.has_letters(label.text)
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
