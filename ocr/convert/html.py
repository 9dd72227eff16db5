"""HTML as blocks. Nothing that it refers to is fetched, and no script or style sheet is run."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element
from msgspec.structs import replace

from ocr import limits
from ocr.convert import charsets
from ocr.convert.content import (
    Block,
    Cell,
    Paragraph,
    Picture,
    Run,
    Style,
    Table,
    text_of,
    without_empty_lines,
)
from ocr.errors import DocumentError
from ocr.page import SUBSCRIPTS, SUPERSCRIPTS

# Given an image's address, the picture that came with the page, if there is one.
FindPicture = Callable[[str], Picture | None]

UNSHOWN = {"title", "style", "script", "template", "xml", "svg", "comment", "datalist", "iframe"}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
INDENTING = {"ul", "ol", "blockquote", "dd"}
BLOCKS = {
    *HEADINGS,
    *INDENTING,
    *("p", "div", "li", "dl", "dt", "pre", "hr", "table", "tr", "caption", "center", "address"),
    *("section", "article", "header", "footer", "nav", "aside", "main", "figure", "figcaption"),
    *("form", "fieldset", "legend", "details", "summary", "body"),
}
STYLES = {
    "bold": ({"b", "strong", "th", *HEADINGS}, re.compile(r"font-weight:\s*(bold|[6-9]00)")),
    "italic": ({"i", "em"}, re.compile(r"font-style:\s*italic")),
    "struck": ({"s", "strike", "del"}, re.compile(r"line-through")),
}
HIDDEN = re.compile(r"(?<![\w-])(display:\s*none|visibility:\s*hidden)")
RAISED = {"sup": SUPERSCRIPTS, "sub": SUBSCRIPTS}
DECLARED_CHARSET = re.compile(rb"""(?i)<(?:meta|\?xml)[^>]+(?:charset|encoding)=["']?([\w-]+)""")
SPACES = re.compile(r"[ \t\r\n\f]+")
POINTS_PER_PIXEL = 0.75
MAX_SPAN = 1000
MAX_NESTING = 300  # elements. Deeper ones keep their text and lose their structure
MAX_CELL_CHARACTERS = 1500  # a table with a longer cell only arranges the page


def decode(data: bytes, declared: str = "") -> str:
    return charsets.decode(data, declared or own_charset(data))


def own_charset(markup: bytes) -> str:
    """A declaration that can be read as ASCII is not in UTF-16, whatever it says."""
    found = DECLARED_CHARSET.search(markup[:4096])
    return found[1].decode() if found and not found[1].lower().startswith(b"utf-16") else ""


def parse(html: str) -> Element:
    # libxml2 drops what follows a closing tag of the document, where mailers put their footers.
    whole = re.sub(r"(?i)</(html|body)\s*>", "", html).replace("\0", "")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(whole.encode(errors="replace") or b" ", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise DocumentError("damaged_file", "The HTML is nested too deeply to be read.")
    return etree.Element("html") if root is None else root


def html_blocks(html: str, find_picture: FindPicture = lambda _: None) -> list[Block]:
    return BlockReader(find_picture).read(parse(html))


def image_width(element: Element) -> float:
    """In points, or 0 if it is not given."""
    return _number(element, "width") * POINTS_PER_PIXEL


class BlockReader:
    """Collects the blocks under one element."""

    def __init__(self, find_picture: FindPicture, depth: int = 0) -> None:
        self._find_picture, self._depth = find_picture, depth
        self._blocks: list[Block] = []
        self._runs: list[Run] = []
        self._format = Paragraph([])  # the kind and level of the paragraph being collected
        self._bullet = ""  # for the next paragraph, which starts a list item
        self._lists: list[Iterator[str]] = []

    def read(self, element: Element, style: Style = Style()) -> list[Block]:  # noqa: B008
        self._children(element, _style(element, style))
        self._end_paragraph()
        return self._blocks

    def cells(self, table: Element) -> tuple[list[Cell], list[Picture]]:
        """The table's cells that hold text, and the pictures in it."""
        cells, pictures = [], []
        free_from: dict[int, int] = {}  # by column, the first row that no span covers
        rows = _rows(table)
        for row, element in enumerate(rows):
            column = 0
            for each in _shown(element.iterchildren("td", "th")):
                while free_from.get(column, 0) > row:
                    column += 1
                blocks = BlockReader(self._find_picture, self._depth + 4).read(each)
                pictures += [block for block in blocks if isinstance(block, Picture)]
                cell = Cell(_joined(blocks), row, column)
                cell.rows = min(_number(each, "rowspan") or 1, len(rows) - row)
                cell.columns = min(_number(each, "colspan") or 1, MAX_SPAN)
                cell.is_header = each.tag == "th" or element.getparent().tag == "thead"
                cell.is_right_aligned = _is_right_aligned(each)
                if cell.rows > 1:
                    free_from |= dict.fromkeys(
                        range(column, column + cell.columns), row + cell.rows
                    )
                column += cell.columns
                limits.check_cells(column * len(rows))
                cells.append(cell)
        return without_empty_lines(cells), pictures

    def _children(self, element: Element, style: Style) -> None:
        self._text(element.text, style)
        for child in element:
            if _is_shown(child):
                self._depth += 1
                self._element(child, _style(child, style))
                self._depth -= 1
            self._text(child.tail, style)

    def _element(self, element: Element, style: Style) -> None:
        tag = element.tag
        if self._depth > MAX_NESTING:
            self._text(" ".join(element.itertext()), style)
        elif tag == "br":
            self._runs.append(Run("\n"))
        elif tag == "img":
            self._picture(element)
        elif tag == "input":
            if element.get("type", "text").lower() not in (
                "hidden",
                "password",
                "checkbox",
                "radio",
            ):
                self._text(f" {element.get('value', '')} ", style)
        elif (
            tag in RAISED
            and not len(element)
            and not re.search(r"[^\d+=()\s-]", element.text or "")
        ):
            self._text((element.text or "").translate(RAISED[tag]), style)
        elif tag in BLOCKS:
            self._block(element, style)
        else:
            self._children(element, style)
            if tag in ("td", "th", "option", "button"):
                self._text(" ", style)

    def _block(self, element: Element, style: Style) -> None:
        self._end_paragraph()
        tag, outer = element.tag, self._format
        if tag == "table" and self._data_table(element):
            return
        if tag in HEADINGS:
            self._format = Paragraph([], "heading", HEADINGS[tag])
        elif tag == "pre":
            self._format = Paragraph([], "preformatted")
        elif tag in INDENTING:
            self._format = replace(outer, level=outer.level + 1)
        elif tag == "li":
            self._bullet = next(self._lists[-1]) if self._lists else "•"
        if tag in ("ul", "ol"):
            self._lists.append(_bullets(element))
        self._children(element, style)
        self._end_paragraph()
        self._format = outer
        if tag in ("ul", "ol"):
            self._lists.pop()
        elif tag == "li":
            self._bullet = ""

    def _data_table(self, table: Element) -> bool:
        """Add the table, unless it only arranges other content, as most tables in mail do."""
        has_headers = any(row.find("th") is not None for row in _rows(table))
        inner = table.iterdescendants(*(() if has_headers else ("table", *HEADINGS)), "form")
        if next(inner, None) is not None or len(_rows(table)) < 2:
            return False
        cells, pictures = self.cells(table)
        rows, columns = {cell.row for cell in cells}, {cell.column for cell in cells}
        longest = max((len(text_of(cell.runs)) for cell in cells), default=0)
        is_grid = min(len(rows), len(columns)) > 1 and longest <= MAX_CELL_CHARACTERS
        if not (is_grid or (has_headers and cells)) or _has_loose_text(table):
            return False
        for caption in table.iterchildren("caption"):
            self._block(caption, Style())
        self._blocks += [Table(cells), *pictures]
        return True

    def _picture(self, element: Element) -> None:
        source = element.get("src", "").strip()
        if picture := _embedded(source) or self._find_picture(source):
            self._end_paragraph()
            self._blocks.append(replace(picture, width=image_width(element)))
        else:  # a browser shows this in place of a picture that it has not loaded
            self._text(f" {element.get('alt', '')} " if element.get("alt") else "", Style())

    def _text(self, text: str | None, style: Style) -> None:
        if text:
            keeps_spaces = self._format.kind == "preformatted"
            # A price that is struck out must not form one number with the one that replaces it.
            last = self._runs[-1] if self._runs else Run(" ", style)
            if last.style.struck != style.struck and (last.text[-1] + text[0]).isalnum():
                self._runs.append(Run(" "))
            self._runs.append(Run(text if keeps_spaces else SPACES.sub(" ", text), style))

    def _end_paragraph(self) -> None:
        runs, self._runs = self._runs, []
        if not text_of(runs).strip():
            return
        paragraph = replace(self._format, runs=runs)
        if self._bullet and paragraph.kind == "paragraph":
            paragraph = Paragraph([Run(f"{self._bullet} "), *runs], "item", paragraph.level or 1)
        self._bullet = ""
        self._blocks.append(paragraph)


def _is_shown(element: Element) -> bool:
    if not isinstance(element.tag, str) or element.tag in UNSHOWN:
        return False
    return element.get("hidden") is None and not HIDDEN.search(element.get("style", "").lower())


def _shown(elements: Iterator[Element]) -> list[Element]:
    return list(filter(_is_shown, elements))


def _rows(table: Element) -> list[Element]:
    groups = [_shown(table.iterchildren(*tags)) for tags in (["thead"], ["tbody", "tr"], ["tfoot"])]
    parts = [part for group in groups for part in group]
    return [
        row
        for part in parts
        for row in ([part] if part.tag == "tr" else _shown(part.iterchildren("tr")))
    ]


def _has_loose_text(element: Element) -> bool:
    """Whether a table has text outside its cells, which reading it cell by cell would lose."""
    if element.tag in ("td", "th", "caption") or not _is_shown(element):
        return False
    if element.tag not in ("table", "thead", "tbody", "tfoot", "tr"):
        return bool("".join(element.itertext()).strip())
    own = "".join(filter(None, [element.text, *(child.tail for child in element)]))
    return bool(own.strip()) or any(map(_has_loose_text, element))


def _joined(blocks: list[Block]) -> list[Run]:
    """The text of a cell, with a line for each of its paragraphs."""
    runs: list[Run] = []
    for block in blocks:
        if not isinstance(block, Picture):
            for part in block.cells if isinstance(block, Table) else [block]:
                runs += [Run("\n"), *part.runs]
    return runs[1:]


def _style(element: Element, outer: Style) -> Style:
    css, style = element.get("style", "").lower(), outer
    for name, (tags, pattern) in STYLES.items():
        if element.tag in tags or (css and pattern.search(css)):
            style = replace(style, **{name: True})
    if element.tag == "a" and re.match(r"(?i)https?:|mailto:", uri := element.get("href", "")):
        style = replace(style, uri=uri.strip())
    return style


def _is_right_aligned(cell: Element) -> bool:
    css = cell.get("style", "").replace(" ", "").lower()
    return cell.get("align", "").lower() == "right" or "text-align:right" in css


def _number(element: Element, attribute: str) -> int:
    found = re.fullmatch(r"\s*([0-9]{1,6})(px)?\s*", element.get(attribute, ""))
    return int(found[1]) if found else 0


def _bullets(element: Element) -> Iterator[str]:
    kind = element.get("type", "1")
    for number in count(_number(element, "start") or 1):
        if element.tag == "ul":
            yield "•"
        elif kind in ("a", "A") and number <= 26:
            yield f"{chr(ord(kind) + number - 1)}."
        else:
            yield f"{number}."


def _embedded(source: str) -> Picture | None:
    if found := re.match(r"(?is)data:image/(?!svg)[^,]*;base64,(.*)", source):
        with suppress(ValueError):
            return Picture("picture", base64.b64decode(unquote(found[1]) + "=="))
    return None
