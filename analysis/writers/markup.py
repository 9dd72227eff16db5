"""Write one region of a page as Markdown."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from urllib.parse import quote

from msgspec import Struct

from analysis.layout import Kind, Region, StyledLine
from analysis.layout.code import code_lines
from analysis.layout.contents import LEADER
from analysis.layout.levels import Rank
from analysis.layout.lists import is_number, marker
from analysis.layout.model import HEADINGS, Place
from analysis.tables import Cell, Table
from analysis.text.geometry import SpatialIndex, split_runs
from analysis.text.hyphenation import Dehyphenator
from analysis.text.words import WordKey, word_key
from ocr.page import Page, Word

LINE_BREAK = "  \n"
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_BLOCK_MARKUP = re.compile(r"^(?=[#>=]|[-+](?![\w.,])|:-)|^\d+(?=[.)](?: |$))")
# Other schemes, such as javascript:, could run in the page that shows the Markdown.
_SAFE_URI = re.compile(r"(?i)(?:https?|ftp)://|mailto:|tel:")

Links = dict[WordKey, str]


class Passage(Struct, array_like=True):
    """A block of Markdown. A long one may be cut between its parts, if each piece is framed."""

    kind: Kind | None  # None for a comment
    parts: list[str]  # lines, items or rows
    separator: str = "\n"
    opening: str = ""  # a table's header, or a fence
    closing: str = ""
    places: list[Place] = []
    rank: Rank | None = None  # of a heading
    title: str = ""  # a heading's plain text

    def framed(self, parts: list[str]) -> str:
        return self.opening + self.separator.join(parts) + self.closing


def comment(text: str) -> str:
    return f"<!-- {html.escape(text, quote=False)} -->"


def linked_words(page: Page) -> Links:
    links = [(link.box, link.uri) for link in page.links if _SAFE_URI.match(link.uri)]
    if not links:
        return {}
    near = SpatialIndex(page, links)
    return {word_key(word): uri for word in page.words for uri in near.at(word.box.centre)}


class Renderer:
    def __init__(self, hyphens: Dehyphenator) -> None:
        self._hyphens = hyphens
        self.links: dict[int, Links] = {}  # by page

    def passage(self, region: Region) -> Passage:
        pages = dict.fromkeys(place.page for place in region.places)
        self._links = [links for page in pages if (links := self.links.get(page))]
        passage = self._table(region.table) if region.table else self._text(region)
        passage.places = region.places
        return passage

    def _text(self, region: Region) -> Passage:
        kind, lines = region.kind, region.lines
        if kind is Kind.LIST:
            return Passage(kind, list(self._items(region.items)))
        if kind is Kind.CODE:
            code = list(code_lines(lines, region.on_grid))
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", "".join(code))))
            return Passage(kind, code, opening=f"{fence}\n", closing=f"\n{fence}")
        if kind in HEADINGS:
            title = self._hyphens.unwrap([line.text for line in lines])
            text = self._inline([line.words for line in lines])
            return Passage(kind, [text], rank=Rank.of(region), title=title)
        return Passage(kind, list(map(escape_start, self._unwrapped(lines))), LINE_BREAK)

    def _unwrapped(self, lines: list[StyledLine]) -> Iterator[str]:
        """Join wrapped lines, but keep the breaks that the author meant, as in an address."""
        for run in split_runs(lines, lambda run, line: not run[-1].wraps):
            yield self._inline([line.words for line in run])

    def _spans(self, lines: list[list[Word]]) -> Iterator[tuple[str, str, bool, str]]:
        """Runs of words: their text, the space after it, whether struck out, and their link."""
        words = [word for line in lines for word in line]
        texts = [f"{word.text} " for word in words]
        end = 0
        for line, following in pairwise(lines):
            end += len(line)
            texts[end - 1] = self._hyphens.word_ending(line[-1], following[0])
        marked = zip(texts, words, strict=True)
        for (struck, uri), run in groupby(marked, lambda w: (w[1].struck, self._uri(w[1]))):
            text = "".join([text for text, _ in run])
            yield text.rstrip(" "), " " * text.endswith(" "), struck, uri

    def _uri(self, word: Word) -> str:
        for links in self._links:
            if uri := links.get(word_key(word)):
                return uri
        return ""

    def _inline(self, lines: list[list[Word]]) -> str:
        written = ""
        for text, space, struck, uri in self._spans(lines):
            if uri and uri in text.replace(" ", ""):
                text, uri = escape(text.replace(" ", "") if uri.startswith(text[:4]) else text), ""
            else:
                text = escape(text)
            text = f"~~{text}~~" if struck else text
            if uri:
                written += " " * written.endswith("!")  # or the link would be a picture
                text = f"[{text}]({_quoted(uri)})"
            written += text + space
        return written.rstrip(" ")

    def _items(self, items: list[Region]) -> Iterator[str]:
        signs: list[str] = []  # of the last item at each depth
        for item in items:
            printed = marker(item.lines[0])
            previous = signs[item.depth] if item.depth < len(signs) else ""
            sign = _sign(printed, previous, nested=item.depth > 0)
            first, *rest = self._unwrapped(item.lines)
            if sign == printed or not is_number(printed):
                first = re.sub(rf"^(\[?(?:~~)?){re.escape(escape(printed))} *", r"\1", first)
            if item.kind is Kind.CONTENTS:
                first = LEADER.sub(lambda dots: f" {dots[0].replace(' ', '')} ", first)
            signs[item.depth :] = [sign]
            indent = " " * sum(len(outer) + 1 for outer in signs[:-1])
            hanging = LINE_BREAK + indent + " " * (len(sign) + 1)
            yield f"{indent}{sign} {hanging.join(map(escape_start, [first, *rest]))}"

    def _table(self, table: Table) -> Passage:
        """A pipe table, or HTML if it has merged cells, which pipes cannot show."""
        rows: list[list[Cell]] = [[] for _ in range(table.rows)]
        for cell in table.cells:
            rows[cell.row].append(cell)
        if any(cell.row_span > 1 or cell.column_span > 1 for cell in table.cells):
            lines = [f"<tr>{''.join(map(self._html_cell, row))}</tr>\n" for row in rows]
            head = min(table.header_rows, table.rows - 1)
            # Rows that a cell spans make one part, so that no cut separates them.
            spanned = {c.row + down for c in table.cells for down in range(1, c.row_span)}
            groups = split_runs(range(head, table.rows), lambda _, row: row not in spanned)
            parts = ["".join(lines[row] for row in group) for group in groups]
            return Passage(Kind.TABLE, parts, "", "<table>\n" + "".join(lines[:head]), "</table>")
        lines = [f"| {' | '.join(self._inline(_lines_in(c)) for c in row)} |" for row in rows]
        header = f"{lines[0]}\n|{' --- |' * table.columns}"
        return Passage(Kind.TABLE, [f"\n{line}" for line in lines[1:]], "", header)

    def _html_cell(self, cell: Cell) -> str:
        written = ""
        for text, space, struck, uri in self._spans(_lines_in(cell)):
            text = html.escape(text, quote=False)
            text = f"<del>{text}</del>" if struck else text
            written += (
                f'<a href="{html.escape(_quoted(uri))}">{text}</a>' if uri else text
            ) + space
        tag = "th" if cell.header else "td"
        spans = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
        spans += f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
        return f"<{tag}{spans}>{written.rstrip()}</{tag}>"


def _lines_in(cell: Cell) -> list[list[Word]]:
    return list(split_runs(cell.shown_words, lambda run, w: w.box.top > run[-1].box.centre[1]))


def _sign(printed: str, previous: str, nested: bool) -> str:
    """The printed number if Markdown's automatic numbering would show it, or else a bullet."""
    if not printed[:-1].isdecimal() or printed[0] == "0":
        return "-"
    if previous[:-1].isdecimal():
        return printed if int(printed[:-1]) == int(previous[:-1]) + 1 else "-"
    return printed if not nested or printed[:-1] == "1" else "-"


def _quoted(uri: str) -> str:
    return quote(uri, safe="%/:?#@!$&+,;=")


def escape(text: str) -> str:
    """Keep text from being taken for Markdown or HTML."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def escape_start(text: str) -> str:
    """Keep the start of a line from beginning a heading, a list or a quote."""
    return _BLOCK_MARKUP.sub(r"\g<0>\\", text, count=1)
