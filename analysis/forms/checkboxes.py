"""Tie checkboxes and radio buttons to their labels, their questions and their cells."""

import re
from collections.abc import Iterator

from analysis.forms import Field, ocr_confidence, vocabulary
from analysis.forms import thresholds as th
from analysis.forms.extent import whole_key
from analysis.forms.matching import Pair
from analysis.forms.neighbours import flush, same_row
from analysis.forms.scoring import Scorer
from analysis.forms.segments import Segment, reserved, words_of
from analysis.tables import Table
from analysis.text import patterns
from analysis.text.geometry import SpatialIndex, in_rows
from ocr.page import Box, Line, Mark, Page

_TYPED = re.compile(r"\[ ?[xX✓✔]? ?\]|\( ?[X✓✔] ?\)|\( \)|_{1,12}[xX]_*")
_CROSS = re.compile(r"[xX]{1,2}|[✓✔✗✘]")


def typed_marks(page: Page) -> Iterator[Mark]:
    """The checkboxes that are typed as `[X]` or `[ ]`."""
    for line in page.lines:
        text = line.text
        if not _TYPED.search(text) or (vocabulary.is_sentence(text) and not _TYPED.match(text)):
            continue
        start = 0
        while start < len(line.words):
            spans = (Line(line.words[start : start + count]) for count in (1, 2, 3))
            typed = next((span for span in spans if _TYPED.fullmatch(span.text)), None)
            if typed and not _is_area_code(typed, line, start):
                yield Mark(typed.box, bool(_CROSS.search(typed.text)), th.TYPED_CONFIDENCE)
            start += len(typed.words) if typed else 1


def _is_area_code(typed: Line, line: Line, start: int) -> bool:
    rest = line.words[start + len(typed.words) :]
    return typed.text == "( )" and not (rest and rest[0].text.isalpha())


def crosses(scorer: Scorer, segments: list[Segment]) -> list[Mark]:
    """Find each lone X on a form that ticks the option next to it, as in `_X_ Yes`."""

    def has_option(cross: Segment) -> bool:
        return any(
            each
            and not each.has_colon
            and (not vocabulary.is_data(each.text) or vocabulary.has_word(each.text))
            and -each.box.x_overlap(cross.box) < 2 * th.LABEL_DISTANCE * each.size
            for each in (scorer.near.before(cross.box), scorer.near.after(cross.box))
        )

    found = [
        each
        for each in segments
        if scorer.on_form and _CROSS.fullmatch(each.text)
        if (not each.in_table and has_option(each)) or _answer_over(scorer, each.box)
    ]
    for segment in found:
        segment.taken = True
    return [Mark(Line(segment.words).box, True, th.CROSS_CONFIDENCE) for segment in found]


def _answer_over(scorer: Scorer, mark: Box) -> Segment | None:
    """The "Yes" or "No" that heads the narrow ruled column in which the mark stands."""
    cell = scorer.graphics.box_around(mark)
    if not cell or cell.width > th.MAX_ANSWER_COLUMN * mark.height:
        return None
    column = scorer.near.within(cell._replace(top=0, bottom=cell.top))
    texts = (each for each in column if not _CROSS.fullmatch(each.text))
    heading = max(texts, key=lambda each: each.box.top, default=None)
    if not (heading and heading.text.isalpha() and vocabulary.is_answer(heading.text)):
        return None
    own = scorer.graphics.box_around(heading.box)
    in_column = own and abs(own.left - cell.left) + abs(own.right - cell.right) < th.DOUBLE_RULE
    return heading if in_column else None


def _under_heading(scorer: Scorer, mark: Mark, heading: Segment) -> Field:
    """A mark that its column's heading labels. The text before it is its question."""
    box = scorer.graphics.mirror(mark.box)
    heading.taken = True
    confidence = th.LABELLED_CONFIDENCE * mark.confidence * ocr_confidence(heading.words)
    field = Field(heading.text, "", mark.box, mark.box, confidence, mark=mark)
    if (question := scorer.near.before(box)) and _may_ask(question):
        question.taken = True
        field.question = Line(words_of(whole_key(scorer, question))).text
    return field


def checkbox_fields(
    scorer: Scorer, segments: list[Segment], marks: list[Mark], tables: list[Table]
) -> list[Field]:
    """The checkboxes, none of which takes another field's value as its label or its question."""
    clear = scorer.clear(segments) if marks else []
    with reserved([pair.value for pair in clear if _is_entry(scorer, pair)]):
        headed = [(mark, _answer_over(scorer, scorer.graphics.mirror(mark.box))) for mark in marks]
        fields = list(_labelled(scorer, [mark for mark, heading in headed if not heading], tables))
        return fields + [
            _under_heading(scorer, mark, heading) for mark, heading in headed if heading
        ]


def _labelled(scorer: Scorer, marks: list[Mark], tables: list[Table]) -> Iterator[Field]:
    page, mirror = scorer.graphics.page, scorer.graphics.mirror
    boxed = ((c.box, (index, c)) for index, t in enumerate(tables) for c in t.cells)
    cells = SpatialIndex(page, boxed if marks else ())
    headings = [_Headings(table) for table in tables if marks]
    questions: dict[Segment, str] = {}
    for row in in_rows(marks, lambda mark: mirror(mark.box)):
        holders = [next(iter(cells.at(m.box.centre)), None) for m in row]
        bare = [bool(h and headings[h[0]].is_bare(h[1].row, h[1].column)) for h in holders]
        labels = _labels(scorer, [mirror(mark.box) for mark in row], bare)
        question = _question(scorer, mirror(row[0].box), labels[0], questions)
        for mark, holder, label in zip(row, holders, labels, strict=True):
            question = _next_question(scorer, mirror(mark.box), label) or question
            confidence = th.UNLABELLED_CONFIDENCE * mark.confidence
            field = Field("", "", mark.box, mark.box, confidence, mark=mark)
            if label:
                words = words_of(_whole_label(scorer, label))
                field.key, field.key_box, field.key_words = Line(words).text, Line(words).box, words
                field.confidence = th.LABELLED_CONFIDENCE * mark.confidence * ocr_confidence(words)
                if len(row) == 1 and _is_between_options(scorer, mirror(mark.box), label):
                    field.confidence *= th.EITHER_SIDE
                field.question = questions[label] = question
            elif holder:
                index, cell = holder
                field.key, field.question = headings[index].of(cell.row, cell.column)
                field.confidence = mark.confidence * tables[index].confidence
            yield field


def _is_entry(scorer: Scorer, pair: Pair) -> bool:
    """Whether the value was filled in, and is not an option after its question."""
    _, key, value = pair
    if not scorer.graphics.has_mark_beside(value.box):
        return True
    return not patterns.has_letters(value.text) or (
        scorer.conventions.contrast(key, value) and not same_row(key.box, value.box)
    )


class _Headings:
    """The row and column headings that label a table's checkboxes."""

    def __init__(self, table: Table) -> None:
        starts_with_marks = any(cell.marks for cell in table.cells if not cell.row)
        self._header_rows = 0 if starts_with_marks else table.header_rows or 1
        self._texts = {
            (cell.row + down, cell.column + across): " ".join(
                word.text
                for word in cell.words
                if not any(m.box.contains(word.box.centre) for m in cell.marks)
            )
            for cell in table.cells
            for down in range(cell.row_span)
            for across in range(cell.column_span)
        }
        self._columns = table.columns

    def is_bare(self, row: int, column: int) -> bool:
        """Whether the cell has no text and stands under a heading, which then is its label."""
        in_body = row >= self._header_rows
        return in_body and not self._texts[row, column] and bool(self._over(column))

    def of(self, row: int, column: int) -> tuple[str, str]:
        """The column's heading and the row's."""
        texts = (self._texts[row, each] for each in range(self._columns))
        return self._over(column), next(filter(patterns.has_letters, texts), "")

    def _over(self, column: int) -> str:
        texts = dict.fromkeys(self._texts[row, column] for row in range(self._header_rows))
        return " ".join(filter(None, texts))


def _labels(scorer: Scorer, boxes: list[Box], bare: list[bool]) -> list[Segment | None]:
    """Find the labels of a row of checkboxes. They are all on one side, the closer one."""
    centres = [-float("inf"), *(box.centre[0] for box in boxes), float("inf")]
    afters, befores = [], []
    for box, previous, following in zip(boxes, centres, centres[2:], strict=False):
        after, before = scorer.near.after(box), scorer.near.before(box)
        afters.append(after if after and not after.taken and after.box.left < following else None)
        is_free = before and not before.taken and before.box.right > previous
        befores.append(before if is_free else None)

    def distance(box: Box, label: Segment | None) -> float:
        if not label:
            return 2 * th.LABEL_DISTANCE
        divided = scorer.graphics.dividers_between(*sorted([box, label.box]))
        return min(-box.x_overlap(label.box) / label.size + divided, 2 * th.LABEL_DISTANCE)

    # A label mostly follows its box, so the other side has to be clearly closer.
    to_befores, to_afters = (sum(map(distance, boxes, side)) for side in (befores, afters))
    leading = to_befores + th.LABEL_AFTER_BIAS * len(boxes) < to_afters
    if len(boxes) == 1 and befores[0] and afters[0]:  # "Yes _X_ No ___"
        own, other = scorer.blank(befores[0]), scorer.blank(afters[0])
        leading |= bool(own and other and own != other and own.x_overlap(boxes[0]) > 0)
        leading |= _has_cells_after(scorer, befores[0], boxes[0], afters[0])
    labels: list[Segment | None] = []
    for box, after, before, is_bare in zip(boxes, afters, befores, bare, strict=True):
        choices = [before, after] if leading else [after, before]
        free = [each for each in choices if each and not each.taken and not is_bare]
        numbers = [each for each in free if len(each.text) <= th.MAX_NUMBER_LABEL]
        free = [each for each in free if patterns.has_letters(each.text)] or numbers
        near = [each for each in free if distance(box, each) < th.LABEL_DISTANCE]
        undivided = [e for e in free if not scorer.graphics.dividers_between(*sorted([box, e.box]))]
        over = None if near or undivided or is_bare else _over_in_box(scorer, box)
        label = over or next(iter(near or free), None)
        if label:
            label.taken = not (label.amount or _has_entry(scorer, label))
        labels.append(label)
    return labels


def _has_entry(scorer: Scorer, label: Segment) -> bool:
    """Whether the option is a key too, as in "☑ Other: bicycle"."""
    entry = scorer.near.after(label.box) if label.has_colon else None
    if not entry or entry.has_colon or entry.entry or scorer.blank(entry):
        return False
    if scorer.graphics.has_mark_between(label.box, entry.box):
        return False
    is_close = entry.box.left - label.box.right < th.VALUE_WORD_GAP * label.size
    return label.entry is entry or (is_close and vocabulary.is_data(entry.text))


def _has_cells_after(scorer: Scorer, first: Segment, mark: Box, second: Segment) -> bool:
    """Whether the cells read "Yes", "X", "No", with no empty cell before the first option."""
    dividers, question = scorer.graphics.dividers_between, scorer.near.before(first.box)
    if not (question and dividers(first.box, mark) and dividers(mark, second.box)):
        return False
    return dividers(question.box, first.box) == 1 and _is_between_options(scorer, mark, first)


def _is_between_options(scorer: Scorer, mark: Box, label: Segment) -> bool:
    """Whether it stands in "Yes X No", where it may belong to either."""
    sides = scorer.near.before(mark), scorer.near.after(mark)
    return label in sides and {each and each.text.casefold() for each in sides} == {"yes", "no"}


def _over_in_box(scorer: Scorer, mark: Box) -> Segment | None:
    """The text just over a checkbox, with no rule between them."""
    over = scorer.near.above(mark, mark.height)
    if not over or over.taken:
        return None
    rules = scorer.graphics.rules_between(over.box, mark)
    return None if any(rule.width > 2 * mark.width for rule in rules) else over


def _whole_label(scorer: Scorer, first: Segment) -> list[Segment]:
    """Return the label with the lines onto which it wraps."""
    lines = whole_key(scorer, first) if first.text[0].islower() else [*first.lead, first]
    while following := scorer.near.below(lines[-1].box, th.LABEL_WRAP_GAP * first.size):
        runs_on = following.text[0].islower() or patterns.ends_open(lines[-1].text)
        runs_on |= following.text.isupper() and first.text.isupper() and not following.has_colon
        if following.taken or not runs_on or not flush(first, following):
            break
        if scorer.graphics.has_mark_beside(following.box) or scorer.is_option(following):
            break
        following.taken = True
        lines.append(following)
    return lines


def _is_other_answer(scorer: Scorer, text: Segment, options: Box) -> bool:
    """Whether the text before the options is an entry, or stands in another part of the form."""
    if text.has_colon or text.text.endswith("?"):
        return False
    dividers = scorer.graphics.dividers_between(text.box, options)
    is_apart = dividers > 1 or (dividers == 1 and _is_under_label(scorer, text))
    return is_apart or scorer.conventions.is_value_style(text)


def _is_under_label(scorer: Scorer, text: Segment) -> bool:
    """Whether it starts anew under other text in its box, as an entry does."""
    box = scorer.graphics.box_around(text.box)
    if not box or text.text[0].islower():
        return False
    return bool(scorer.near.above(text.box, text.box.top - box.top - text.size / 2))


def _may_ask(segment: Segment) -> bool:
    is_words = len(segment.text) >= th.MIN_PROMPT_LENGTH and patterns.has_letters(segment.text)
    return is_words and not vocabulary.is_item_number(segment.text)


def _is_heading(scorer: Scorer, text: Segment, option: Box, label: Segment | None) -> bool:
    """Whether it is bold text that starts over the option, and has no value beside it."""
    if text.taken or not (text.bold and label and not label.bold) or scorer.blank(text):
        return False
    following = scorer.near.after(text.box)
    if following and not following.words[0].bold:
        return False
    is_alone = not following or following.box.left - text.box.right > th.VALUE_WORD_GAP * text.size
    return is_alone and abs(text.box.left - option.left) < th.ALIGNED * text.size


def _next_question(scorer: Scorer, box: Box, label: Segment | None) -> str:
    """A further question in a row of options: "You: ☐ Blind   Spouse: ☐ Blind"."""
    start = Box.around([box, label.box]) if label else box
    before = scorer.near.before(start)
    if not before or before.taken or not (before.has_colon or before.text.endswith("?")):
        return ""
    if start.left - before.box.right > th.TAB * before.size or scorer.blank(before):
        return ""
    before.taken = not scorer.graphics.has_input_after(before.box, start.left)
    return before.text if before.taken else ""


def _whole_question(scorer: Scorer, last: Segment) -> str:
    last.taken = True
    return Line(words_of(whole_key(scorer, last))).text if last.text[0].islower() else last.text


def _question(scorer: Scorer, box: Box, label: Segment | None, known: dict[Segment, str]) -> str:
    """Find the question that a row of options answers: the text before it, or else above it."""
    start = Box.around([box, label.box]) if label else box
    before = scorer.near.before(start)
    is_near = before and start.left - before.box.right < th.QUESTION_DISTANCE * before.size
    is_free = before and not scorer.graphics.has_input_after(before.box, start.left)
    is_free = is_free and before and not _is_other_answer(scorer, before, start)
    above = scorer.near.above(start, th.QUESTION_ABOVE * start.height)
    is_headed = above in known or (above and _is_heading(scorer, above, start, label))
    if before and above and is_headed and scorer.graphics.dividers_between(before.box, start):
        is_free = is_free and bool(scorer.graphics.rules_between(above.box, start))
    if before and not before.taken and is_near and is_free and _may_ask(before):
        return _whole_question(scorer, before)
    if above in known:
        # A sentence after a blank line is a statement to agree to, not one more option.
        set_off = start.top - above.box.bottom > th.STATEMENT_GAP * above.size
        return "" if set_off and label and vocabulary.is_sentence(label.text) else known[above]
    if not above or above.taken:
        return ""
    reach = above.box.right + th.QUESTION_DISTANCE * above.size
    if scorer.graphics.has_input_after(above.box, reach):
        return ""
    if above.has_colon or above.text.endswith("?") or (above.bold and label and not label.bold):
        is_own = not scorer.near.after(above.box) or _is_heading(scorer, above, start, label)
        return _whole_question(scorer, above) if is_own else ""
    return ""
