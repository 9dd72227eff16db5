"""Interpret a content stream and its Form XObjects to find where and how text is shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pikepdf
from pikepdf import Array, Matrix, Name, Object, Stream, String

from ocr.searchable.placement import own_resources

SHOWS_TEXT = {"Tj", "TJ", "'", '"'}
STARTS_LINE = {"BT", "Tm", "Td", "TD", "T*", "'", '"'}
INVISIBLE = 3  # the text rendering mode
MAX_FORM_DEPTH = 16

FontKey = bytes


@dataclass(frozen=True)
class TextState:
    """The part of the graphics state that says where and how text is shown."""

    matrix: Matrix
    font: Object | None = None
    size: Any = 0
    leading: float = 0
    mode: int = 0


@dataclass
class ShownText:
    """One instruction that shows text."""

    index: int
    state: TextState
    text: bytes
    origin: tuple[float, float]  # of its line, on the deskewed page
    marks: list[int]  # the instructions that open the marked content around it
    # Visible text follows on the same line, and would move if this instruction were deleted.
    holds_place: bool = False

    @property
    def font_key(self) -> FontKey:
        return b"" if self.state.font is None else self.state.font.unparse()


class Content:
    """The instructions of a page or a form, with the text and the forms that they show."""

    def __init__(
        self, source: Object, resources: Object | None, state: TextState, within: set
    ) -> None:
        self.source = source
        self.resources = own_resources(resources)
        self.instructions: list[Any] = pikepdf.parse_content_stream(source)
        self.shown: list[ShownText] = []
        self.forms: dict[int, Content] = {}
        self._within = within | {source.objgen}
        self._state, self._saved = state, list[TextState]()
        self._line, self._on_line = Matrix(), list[ShownText]()
        self._marks: list[int] = []
        for index, instruction in enumerate(self.instructions):
            try:
                self._follow(index, str(instruction.operator), instruction.operands)
            except (IndexError, TypeError, ValueError):
                continue  # viewers also skip an instruction with bad or missing operands

    def all_shown(self) -> Iterator[ShownText]:
        yield from self.shown
        for form in self.forms.values():
            yield from form.all_shown()

    def _follow(self, index: int, operator: str, operands: Any) -> None:
        state = self._state
        if operator in STARTS_LINE:
            self._start_line(operator, operands)
        if operator in SHOWS_TEXT:
            self._show(index, operands[-1])
        elif operator == "q":
            self._saved.append(state)
        elif operator == "Q":
            self._state = self._saved.pop()
        elif operator == "cm":
            self._state = replace(state, matrix=Matrix(*map(float, operands)) @ state.matrix)
        elif operator == "Tf":
            font = self.resources.Font.get(operands[0])
            self._state = replace(state, font=font, size=operands[1])
        elif operator == "TL":
            self._state = replace(state, leading=float(operands[0]))
        elif operator == "Tr":
            self._state = replace(state, mode=int(operands[0]))
        elif operator in ("BMC", "BDC"):
            self._marks.append(index)
        elif operator == "EMC":
            self._marks.pop()
        elif operator == "Do":
            self._enter(index, self.resources.XObject.get(operands[0]))

    def _start_line(self, operator: str, operands: Any) -> None:
        self._on_line = []
        if operator in ("BT", "Tm"):
            self._line = Matrix(*map(float, operands))
            return
        x, y = map(float, operands) if operator in ("Td", "TD") else (0, -self._state.leading)
        self._line = Matrix().translated(x, y) @ self._line
        if operator == "TD":
            self._state = replace(self._state, leading=-y)

    def _show(self, index: int, operand: Object) -> None:
        parts: Iterable[Object] = operand if isinstance(operand, Array) else [operand]
        text = b"".join(bytes(part) for part in parts if isinstance(part, String))
        origin = (self._line @ self._state.matrix).transform((0, 0))
        shown = ShownText(index, self._state, text, origin, self._marks.copy())
        self.shown.append(shown)
        if self._state.mode == INVISIBLE:
            self._on_line.append(shown)
        else:
            while self._on_line:
                self._on_line.pop().holds_place = True

    def _enter(self, index: int, form: Object | None) -> None:
        if not isinstance(form, Stream) or form.get(Name.Subtype) != Name.Form:
            return
        if form.objgen in self._within or len(self._within) > MAX_FORM_DEPTH:
            return
        matrix = Matrix(*map(float, form.get(Name.Matrix, Array()))) @ self._state.matrix
        resources = form.get(Name.Resources, self.resources)
        self.forms[index] = Content(
            form, resources, replace(self._state, matrix=matrix), self._within
        )
