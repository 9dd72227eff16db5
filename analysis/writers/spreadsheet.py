"""Write plain rows as an .xlsx file that can be sent while it is being made.

XlsxWriter gives no byte before the last row, and a proxy would not wait for a year of invoices.
The format is SpreadsheetML (ECMA-376), with its texts inline.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import date
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter.utility import xl_col_to_name

from analysis.writers.workbook import DOUBTFUL_COLOUR, MAX_SHEET_ROWS, TEXT
from analysis.writers.zip_buffer import ZipBuffer

Cell = str | Decimal | date | None

MAX_CELL_LENGTH = 32_767
CHUNK_BYTES = 2**16
_DAY_ZERO = date(1899, 12, 30)
# What XML cannot hold, and an underscore that would be taken for the start of such an escape.
_UNSAFE = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# It comes first in the file, before the number of sheets is known, so they have the default type.
_CONTENT_TYPES = f"""{_XML}<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="{_MEDIA}.worksheet+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_MEDIA}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_MEDIA}.styles+xml"/></Types>"""
_HEADING_STYLE, _TEXT_STYLE = 1, 2  # then each pattern has a plain style and a highlighted one


class Column(NamedTuple):
    heading: str
    width: int  # in characters
    pattern: str = TEXT  # the number format of those of its cells that are no text


class Row(NamedTuple):
    table: str
    cells: Sequence[Cell]
    highlighted: Container[str] = ()  # by the headings of their columns


class _Sheet:
    def __init__(self, columns: list[Column], patterns: list[str], file: IO[bytes]) -> None:
        self.file, self.rows = file, 1
        self._columns = [
            (xl_col_to_name(index), one.heading, _TEXT_STYLE + 2 * patterns.index(one.pattern))
            for index, one in enumerate(columns)
        ]
        widths = "".join(
            f'<col min="{number}" max="{number}" width="{column.width}" customWidth="1"/>'
            for number, column in enumerate(columns, 1)
        )
        headings = "".join(
            _text_cell(f"{letter}1", _HEADING_STYLE, text) for letter, text, _ in self._columns
        )
        start = (
            f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
            '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
            f'</sheetView></sheetViews><cols>{widths}</cols><sheetData><row r="1">{headings}</row>'
        )
        file.write(start.encode())

    def add(self, row: Row) -> None:
        self.rows += 1
        parts = [f'<row r="{self.rows}">']
        for (letter, heading, style), cell in zip(self._columns, row.cells, strict=True):
            place, shift = f"{letter}{self.rows}", heading in row.highlighted
            if cell is None or cell == "":
                parts.append(f'<c r="{place}" s="{style + 1}"/>' if shift else "")
            elif isinstance(cell, str):
                parts.append(_text_cell(place, _TEXT_STYLE + shift, cell))
            else:
                number = (cell - _DAY_ZERO).days if isinstance(cell, date) else cell
                parts.append(f'<c r="{place}" s="{style + shift}"><v>{number}</v></c>')
        self.file.write(f"{''.join(parts)}</row>".encode())

    def end(self) -> None:
        self.file.write(b"</sheetData></worksheet>")


def workbook_chunks(tables: dict[str, list[Column]], rows: Iterable[Row]) -> Iterator[bytes]:
    """A sheet for each table, and more for one that is too long. Tables' rows may be mixed."""
    used = (column.pattern for columns in tables.values() for column in columns)
    patterns, buffer = list(dict.fromkeys([TEXT, *used])), ZipBuffer()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive, ExitStack() as files:
        _add(archive, "[Content_Types].xml", _CONTENT_TYPES)
        _add(archive, "_rels/.rels", _relationships({"xl/workbook.xml": "officeDocument"}))
        _add(archive, "xl/styles.xml", _styles(patterns))
        # The first sheet is sent as it grows, and the others wait on the disk.
        first = files.enter_context(archive.open("xl/worksheets/sheet1.xml", "w"))
        sheets: dict[str, _Sheet] = {}

        def new_sheet(table: str) -> _Sheet:
            name = f"{table} ({len(sheets) + 1})" if table in sheets else table
            file = files.enter_context(TemporaryFile()) if sheets else first
            return sheets.setdefault(name, _Sheet(tables[table], patterns, file))

        current = {table: new_sheet(table) for table in tables}
        for row in rows:
            if current[row.table].rows == MAX_SHEET_ROWS:
                current[row.table] = new_sheet(row.table)
            current[row.table].add(row)
            if len(buffer.held) >= CHUNK_BYTES:
                yield buffer.drain()
        for sheet in sheets.values():
            sheet.end()
        first.close()
        for number, sheet in enumerate(list(sheets.values())[1:], 2):
            sheet.file.seek(0)
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as part:
                while chunk := sheet.file.read(CHUNK_BYTES):
                    part.write(chunk)
                    if len(buffer.held) >= CHUNK_BYTES:
                        yield buffer.drain()
        _add_index(archive, list(sheets))
    yield buffer.drain()


def _text_cell(place: str, style: int, text: str) -> str:
    safe = _UNSAFE.sub(_escape, text[:MAX_CELL_LENGTH])
    inline = f'<is><t xml:space="preserve">{safe}</t></is>'
    return f'<c r="{place}" s="{style}" t="inlineStr">{inline}</c>'


def _escape(unsafe: re.Match[str]) -> str:
    return _ENTITIES.get(unsafe[0]) or f"_x{ord(unsafe[0]):04X}_"


def _add(archive: ZipFile, name: str, text: str) -> None:
    """Unlike `writestr`, this gives a fixed date, so that the same rows give the same bytes."""
    with archive.open(name, "w") as part:
        part.write(text.encode())


def _add_index(archive: ZipFile, names: list[str]) -> None:
    numbered = list(enumerate(names, 1))
    sheets = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>' for n, name in numbered)
    book = (
        f'{_XML}<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{sheets}</sheets></workbook>"
    )
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n, _ in numbered}
    _add(archive, "xl/workbook.xml", book)
    _add(archive, "xl/_rels/workbook.xml.rels", _relationships(parts | {"styles.xml": "styles"}))


def _relationships(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(parts.items(), 1)
    )
    namespace = f"{_SCHEMAS}/package/2006/relationships"
    return f'{_XML}<Relationships xmlns="{namespace}">{links}</Relationships>'


def _styles(patterns: list[str]) -> str:
    ids = range(164, 164 + len(patterns))  # lower numbers are those of built-in formats
    formats = [
        f'<numFmt numFmtId="{id}" formatCode="{pattern}"/>'
        for id, pattern in zip(ids, patterns, strict=True)
    ]
    fonts = [f'<font>{bold}<sz val="11"/><name val="Calibri"/></font>' for bold in ("", "<b/>")]
    colour = f'<fgColor rgb="FF{DOUBTFUL_COLOUR.removeprefix("#")}"/>'
    fills = [
        f'<fill><patternFill patternType="{kind}">{content}</patternFill></fill>'
        for kind, content in (("none", ""), ("gray125", ""), ("solid", colour))
    ]
    styles = [
        f'<xf numFmtId="{id}" fontId="{font}" fillId="{fill}" borderId="0" xfId="0" '
        'applyNumberFormat="1" applyFont="1" applyFill="1"/>'
        for id, font, fill in [(0, 0, 0), (0, 1, 0), *((id, 0, f) for id in ids for f in (0, 2))]
    ]
    sections = {
        "numFmts": formats,
        "fonts": fonts,
        "fills": fills,
        "borders": ["<border><left/><right/><top/><bottom/><diagonal/></border>"],
        "cellStyleXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'],
        "cellXfs": styles,
        "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
    }
    body = "".join(
        f'<{tag} count="{len(members)}">{"".join(members)}</{tag}>'
        for tag, members in sections.items()
    )
    return f"{_XML}<styleSheet {_MAIN}>{body}</styleSheet>"
