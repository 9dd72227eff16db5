"""Remove the text that OCR replaced from a page, without changing how the page looks.

Invisible text is deleted. Painted text, such as that of a font with a wrong ToUnicode map or old
OCR under its scan, is blanked: it keeps its glyphs, but they extract as spaces.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name, Object, Operator, Pdf
from pikepdf import Page as PdfPage

from ocr.page import Page, Word
from ocr.searchable.content import INVISIBLE, SHOWS_TEXT, Content, FontKey, ShownText, TextState
from ocr.searchable.font import deflated, unicode_map
from ocr.searchable.placement import add_resource, inherited, to_user_space

PAINTS = SHOWS_TEXT | {"Do", "sh", "INLINE IMAGE", "S", "s", "f", "F", "f*", "B", "B*", "b", "b*"}
CELL = 4  # points; the grid size for matching old text to the page's words

Instruction = tuple[Any, Operator]  # operands, operator


def remove_old_text(pdf: Pdf, pdf_page: PdfPage, page: Page) -> None:
    to_page = to_user_space(page, pdf_page).inverse() @ Matrix(1, 0, 0, -1, 0, page.height)
    content = Content(pdf_page.obj, inherited(pdf_page, "/Resources"), TextState(to_page), set())
    shown = list(content.all_shown())
    rewriter = Rewriter(pdf, shown, _replaced_fonts(shown, page))
    if (instructions := rewriter.rewrite(content)) is not None:
        pdf_page.Contents = deflated(pdf, pikepdf.unparse_content_stream(instructions))
        pdf_page.Resources = content.resources


def _replaced_fonts(shown: list[ShownText], page: Page) -> set[FontKey]:
    """The fonts whose painted text lies more on OCR words than on digital words that were kept."""
    kept = _cells(word for word in page.all_words if not word.scanned)
    if not kept:
        return {text.font_key for text in shown}
    scanned = _cells(word for word in page.words if word.scanned)
    votes: Counter[FontKey] = Counter()
    for text in shown:
        cell = text.origin[0] // CELL, text.origin[1] // CELL
        if text.state.mode != INVISIBLE and (cell in kept or cell in scanned):
            votes[text.font_key] += -len(text.text) if cell in kept else len(text.text)
    return set(+votes)


def _cells(words: Iterable[Word]) -> set[tuple[int, int]]:
    cells: set[tuple[int, int]] = set()
    for word in words:
        left, top, right, bottom = (int(edge // CELL) for edge in word.box.grown(CELL / 2))
        cells.update(product(range(left, right + 1), range(top, bottom + 1)))
    return cells


class Rewriter:
    """Rewrites one page. Forms and fonts are copied, since other pages may share them."""

    def __init__(self, pdf: Pdf, shown: list[ShownText], unwanted: set[FontKey]) -> None:
        self._pdf = pdf
        self._unwanted = unwanted
        self._texts: dict[FontKey, list[bytes]] = defaultdict(list)
        for text in shown:
            self._texts[text.font_key].append(text.text)

    def rewrite(self, content: Content) -> list[Any] | None:
        """The content's new instructions, with `content.resources` to match; None for no change."""
        changes = self._change_text(content) | self._change_forms(content)
        if not changes:
            return None
        return [
            new
            for index, old in enumerate(content.instructions)
            for new in changes.get(index, [old])
        ]

    def _change_text(self, content: Content) -> dict[int, list[Instruction]]:
        changes: dict[int, list[Instruction]] = {}
        names: dict[FontKey, tuple[Name, Name]] = {}
        for text in content.shown:
            instruction = content.instructions[text.index]
            font, key = text.state.font, text.font_key
            invisible = text.state.mode == INVISIBLE
            if invisible and not text.holds_place:
                changes[text.index] = _without_text(instruction)
            elif (invisible or key in self._unwanted) and font is not None and _can_blank(font):
                if key not in names:
                    fonts, blanked = content.resources.Font, self._blanked(font, self._texts[key])
                    names[key] = add_resource(fonts, "M", blanked), add_resource(fonts, "F", font)
                blank, restore = (([name, text.state.size], Operator("Tf")) for name in names[key])
                changes[text.index] = [blank, instruction, restore]
            elif key in self._unwanted:
                span = [Name.Span, Dictionary(ActualText=" ")], Operator("BDC")
                changes[text.index] = [span, instruction, ([], Operator("EMC"))]
            else:
                continue
            for mark in text.marks:
                changes[mark] = [_without_actual_text(content.instructions[mark])]
        return changes

    def _change_forms(self, content: Content) -> dict[int, list[Instruction]]:
        changes: dict[int, list[Instruction]] = {}
        for index, form in content.forms.items():
            if (instructions := self.rewrite(form)) is None:
                continue
            changes[index] = []
            if any(str(operator) in PAINTS for _, operator in instructions):
                copy = deflated(self._pdf, pikepdf.unparse_content_stream(instructions))
                for key in set(form.source.keys()) - {"/Length", "/Filter", "/DecodeParms"}:
                    copy[key] = form.source[key]
                copy.Resources = form.resources
                name = add_resource(content.resources.XObject, "X", copy)
                changes[index] = [([name], Operator("Do"))]
        # Removing an old form's name leaves it and its fonts out of the saved file.
        drawn = {index: str(content.instructions[index].operands[0]) for index in content.forms}
        still_drawn = {name for index, name in drawn.items() if index not in changes}
        for unused in set(drawn.values()) - still_drawn:
            del content.resources.XObject[unused]
        return changes

    def _blanked(self, font: Object, texts: list[bytes]) -> Object:
        size = 2 if font.get(Name.Subtype) == Name.Type0 else 1
        codes = {text[n : n + size].hex() for text in texts for n in range(0, len(text), size)}
        blanked = Dictionary(dict(font.items()))
        blanked.ToUnicode = unicode_map(self._pdf, dict.fromkeys(sorted(codes), " "), size)
        return self._pdf.make_indirect(blanked)


def _can_blank(font: Object) -> bool:
    """Whether ToUnicode may be replaced. Viewers use it to draw a composite font not embedded."""
    return isinstance(font, Dictionary) and all(
        any(key.startswith("/FontFile") for key in descendant.get(Name.FontDescriptor, {}).keys())  # noqa: SIM118
        for descendant in font.get(Name.DescendantFonts, Array())
    )


def _without_text(instruction: Any) -> list[Instruction]:
    """The instructions that have this one's side effects, without showing its text."""
    operands, operator = instruction.operands, str(instruction.operator)
    if operator == '"' and len(operands) == 3:
        return [
            ([operands[0]], Operator("Tw")),
            ([operands[1]], Operator("Tc")),
            ([], Operator("T*")),
        ]
    return [([], Operator("T*"))] if operator == "'" else []


def _without_actual_text(instruction: Any) -> Instruction:
    operands = list(instruction.operands)
    if operands and isinstance(operands[-1], Dictionary) and Name.ActualText in operands[-1]:
        del operands[-1][Name.ActualText]
    return operands, instruction.operator
