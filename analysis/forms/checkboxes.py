"""Tie checkboxes and radio buttons to their labels, their questions and their cells."""

import re
from collections.abc import Iterator

from analysis import wording
from analysis.forms import vocabulary
from analysis.forms.evidence import Evidence
from analysis.forms.model import Field, legibility
from analysis.forms.neighbours import flush
from analysis.forms.phrases import Phrase, words_of
from analysis.geometry import in_rows
from analysis.nearby import Nearby
from analysis.tables import Table
from ocr.page import Box, Line, Mark, Page

# In heights of the label.
NEAR = 3.0
FARTHEST_QUESTION = 30
_TYPED = re.compile(r"\[ ?[xX✓✔]? ?\]|\( ?[X✓✔] ?\)|\( \)|_+[xX]_*")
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
                yield Mark(typed.box, bool(_CROSS.search(typed.text)), 0.9)
            start += len(typed.words) if typed else 1


def _is_area_code(typed: Line, line: Line, start: int) -> bool:
    rest = line.words[start + len(typed.words) :]
    return typed.text == "( )" and not (rest and rest[0].text.isalpha())


def crosses(evidence: Evidence, phrases: list[Phrase]) -> list[Mark]:
    """A lone X on a form ticks the option next to it, as in `_X_ Yes`."""

    def has_option(cross: Phrase) -> bool:
        return any(
            each
            and not each.has_colon
            and not vocabulary.is_datum(each.text)
            and -each.box.x_overlap(cross.box) < 2 * NEAR * each.size
            for each in (evidence.near.before(cross.box), evidence.near.after(cross.box))
        )

    free = (phrase for phrase in phrases if evidence.on_form and not phrase.in_table)
    found = [phrase for phrase in free if _CROSS.fullmatch(phrase.text) and has_option(phrase)]
    for phrase in found:
        phrase.taken = True
    return [Mark(Line(phrase.words).box, True, 0.7) for phrase in found]


def checkbox_fields(evidence: Evidence, marks: list[Mark], tables: list[Table]) -> Iterator[Field]:
    page, frame = evidence.paper.page, evidence.paper.frame
    cells = Nearby(
        page,
        ((c.box, (index, c)) for index, t in enumerate(tables) for c in t.cells if marks),
    )
    headings = [_Headings(table) for table in tables if marks]
    questions: dict[Phrase, str] = {}
    for row in in_rows(marks, lambda mark: frame(mark.box)):
        holders = [next(iter(cells.at(m.box.centre)), None) for m in row]
        bare = [bool(h and headings[h[0]].is_bare(h[1].row, h[1].column)) for h in holders]
        labels = _labels(evidence, [frame(mark.box) for mark in row], bare)
        question = _question(evidence, frame(row[0].box), labels[0], questions)
        for mark, holder, label in zip(row, holders, labels, strict=True):
            field = Field("", "", mark.box, mark.box, 0.5 * mark.confidence, mark=mark)
            if label:
                words = words_of(_whole_label(evidence, label))
                field.key, field.key_box, field.key_words = Line(words).text, Line(words).box, words
                field.confidence = 0.95 * mark.confidence * legibility(words)
                field.question = questions[label] = question
            elif holder:
                index, cell = holder
                field.key, field.question = headings[index].of(cell.row, cell.column)
                field.confidence = mark.confidence * tables[index].confidence
            yield field


class _Headings:
    """The texts that a table's checkboxes answer to."""

    def __init__(self, table: Table) -> None:
        starts_with_marks = any(cell.marks for cell in table.cells if not cell.row)
        self._header_rows = table.header_rows or int(not starts_with_marks)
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
        return (
            not self._texts[row, column] and row >= self._header_rows and bool(self._over(column))
        )

    def of(self, row: int, column: int) -> tuple[str, str]:
        """The column's heading and the row's."""
        texts = (self._texts[row, each] for each in range(self._columns))
        return self._over(column), next(filter(wording.has_letters, texts), "")

    def _over(self, column: int) -> str:
        texts = dict.fromkeys(self._texts[row, column] for row in range(self._header_rows))
        return " ".join(filter(None, texts))


def _labels(evidence: Evidence, boxes: list[Box], bare: list[bool]) -> list[Phrase | None]:
    """The options in one row have their labels all on one side: whichever is the closer."""
    centres = [-float("inf"), *(box.centre[0] for box in boxes), float("inf")]
    afters, befores = [], []
    for box, previous, following in zip(boxes, centres, centres[2:], strict=False):
        after, before = evidence.near.after(box), evidence.near.before(box)
        afters.append(after if after and not after.taken and after.box.left < following else None)
        befores.append(
            before if before and not before.taken and before.box.right > previous else None
        )

    def distance(box: Box, label: Phrase | None) -> float:
        if not label:
            return 2 * NEAR
        walled = evidence.paper.walls_between(*sorted([box, label.box]))
        return min(-box.x_overlap(label.box) / label.size + walled, 2 * NEAR)

    # A label mostly follows its box, so the other side has to be clearly closer.
    to_befores, to_afters = (sum(map(distance, boxes, side)) for side in (befores, afters))
    leading = to_befores + 0.4 * len(boxes) < to_afters
    labels: list[Phrase | None] = []
    for box, after, before, is_bare in zip(boxes, afters, befores, bare, strict=True):
        choices = [before, after] if leading else [after, before]
        free = [each for each in choices if each and not each.taken and not is_bare]
        near = [each for each in free if distance(box, each) < NEAR]
        label = next(iter(near or free), None)
        if label:
            label.taken = True
        labels.append(label)
    return labels


def _whole_label(evidence: Evidence, first: Phrase) -> list[Phrase]:
    """With the lines into which it wraps."""
    lines = [first]
    while following := evidence.near.below(lines[-1].box, 0.5 * first.size):
        runs_on = following.text[0].islower() or wording.ends_midway(lines[-1].text)
        if following.taken or not runs_on or not flush(first, following):
            break
        if evidence.paper.has_mark_beside(following.box):
            break
        following.taken = True
        lines.append(following)
    return lines


def _question(evidence: Evidence, box: Box, label: Phrase | None, known: dict[Phrase, str]) -> str:
    """What a row of options answers: the text before it, or else above it."""
    start = Box.around([box, label.box]) if label else box
    before = evidence.near.before(start)
    if (
        before
        and not before.taken
        and start.left - before.box.right < FARTHEST_QUESTION * before.size
        and not evidence.paper.has_input_after(before.box, start.left)
    ):
        before.taken = True
        return before.text
    above = evidence.near.above(start, 1.8 * start.height)
    if above in known:
        # A sentence after a blank line is a statement to agree to, not one more option.
        set_off = start.top - above.box.bottom > 0.8 * above.size
        return "" if set_off and label and vocabulary.is_sentence(label.text) else known[above]
    if not above or above.taken:
        return ""
    if evidence.paper.has_input_after(above.box, above.box.right + FARTHEST_QUESTION * above.size):
        return ""
    if above.has_colon or above.text.endswith("?") or (above.bold and label and not label.bold):
        above.taken = not evidence.near.after(above.box)
        return above.text if above.taken else ""
    return ""
