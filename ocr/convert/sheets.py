"""A workbook as blocks, from the HTML that LibreOffice exports: each sheet is one table."""

import re
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from ocr import limits
from ocr.convert import appendix, html
from ocr.convert.content import Block, Cell, Paragraph, Picture, Run, Table, without_empty_lines


def sheet_blocks(path: Path, facts: list[tuple[str, str]]) -> list[Block]:
    """`facts` names each visible sheet, and after it its text boxes and comments."""
    files = {file.name: file for file in path.parent.iterdir()}

    def find_picture(address: str) -> Picture | None:
        file = files.get(address) if address.startswith(path.stem) else None
        return Picture("picture", file.read_bytes()) if file else None

    texts: dict[str, list[Block]] = {}
    for key, value in facts:
        if key == "sheet":
            own = texts[value] = []
        elif key == "text" and value.strip():
            own.append(Paragraph([Run(value)]))
        elif key == "comment":
            own.append(appendix.comment(value))
    # The export leaves out empty sheets, and names the others only if there are several.
    contents: dict[str, list[Block]] = {name: [] for name in texts}
    name = next((value for key, value in facts if key == "filled"), "")
    exported = path.read_bytes() if path.exists() else b""
    limits.check_cells(exported.count(b"<td"))
    for element in html.parse(exported.decode(errors="replace")).iter("h1", "table", "img"):
        if element.tag == "h1":
            name = element.findtext("em") or name
        elif element.tag == "table":
            _use_iso_dates(element)
            contents.setdefault(name, []).extend(
                _table(html.BlockReader(find_picture).cells(element)[0])
            )
        elif picture := find_picture(element.get("src", "")):
            picture.width = html.image_width(element)
            contents.setdefault(name, []).append(picture)
    blocks: list[Block] = []
    for name, content in contents.items():
        if shown := content + texts.get(name, []):
            blocks += [Paragraph([Run(name)], "heading", 1), *shown]
    return blocks


def _use_iso_dates(table: html.Element) -> None:
    """Excel shows its standard date in each reader's own order, so 3/4/2026 would be misread."""
    for text in table.xpath(".//td[contains(@sdnum, ';M/D/YYYY')]//text()"):
        if found := re.fullmatch(r"(\d+)/(\d+)/(\d{4})(.*)", text):
            month, day, year, time = found.groups()
            text.getparent().text = f"{year}-{month:0>2}-{day:0>2}{time}"


def _table(cells: list[Cell]) -> list[Block]:
    """Rows with a single text above all fuller rows are the table's title, not its header."""
    rows = [list(row) for _, row in groupby(cells, attrgetter("row"))]
    first = next((n for n, row in enumerate(rows) if not _is_title(row)), 0)
    titles: list[Block] = [Paragraph(row[0].runs) for row in rows[:first]]
    body = without_empty_lines([cell for row in rows[first:] for cell in row])
    return [*titles, Table(body, is_sheet=True)] if body else titles


def _is_title(row: list[Cell]) -> bool:
    """A cell that starts further right may head some of the columns."""
    return len(row) == 1 and row[0].column == 0 and row[0].rows == 1
