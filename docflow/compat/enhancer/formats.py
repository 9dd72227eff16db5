"""One page's lines, fields and tables, as the Enhancer makes them from Textract's blocks."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.dom import minidom

Block = dict[str, Any]

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class TableMarkup(NamedTuple):
    attributes: dict[str, str]
    rows: list[list[str]]

    def html(self) -> str:
        document = minidom.Document()
        table = document.appendChild(document.createElement("table"))
        for name, value in self.attributes.items():
            table.setAttribute(name, value)
        for row in self.rows:
            line = table.appendChild(document.createElement("tr"))
            for text in row:
                cell = line.appendChild(document.createElement("td"))
                if text:
                    cell.appendChild(document.createTextNode(text))
        return document.toprettyxml(indent="  ")

    def json(self) -> dict[str, Any]:
        rows = [{"td": _unwrapped([text or None for text in row])} for row in self.rows]
        attributes = {f"@{name}": value for name, value in self.attributes.items()}
        return {"table": {"tr": _unwrapped(rows)} | attributes}


class BlockPage:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.by_id = {block["Id"]: block for block in blocks}

    def lines(self) -> list[str]:
        return [line["Text"] for line in self._of_type("LINE")]

    def fields(self) -> Iterator[tuple[str, str]]:
        """Keys and values, with a space before every word."""
        for block in self._of_type("KEY_VALUE_SET"):
            if "KEY" in block["EntityTypes"]:
                (value,) = self._related(block, "VALUE")
                yield _spaced(self._words(block)), _spaced(self._words(value))

    def tables(self) -> Iterator[TableMarkup]:
        for number, block in enumerate(self._of_type("TABLE"), 1):
            rows: dict[int, list[str]] = {}
            for cell in self._related(block, "CHILD"):
                text = NOT_IN_XML.sub("", " ".join(self._words(cell))).strip()
                rows.setdefault(cell["RowIndex"], []).append(text)
            attributes = {
                "Id": block["Id"],
                "ContainingPage": str(block["Page"]),
                "border": "1",
                "TableNumber": str(number),
            }
            yield TableMarkup(attributes, list(rows.values()))

    def _of_type(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block["BlockType"] == kind]

    def _related(self, block: Block, kind: str) -> list[Block]:
        relations = (each for each in block.get("Relationships", ()) if each["Type"] == kind)
        return [self.by_id[identifier] for each in relations for identifier in each["Ids"]]

    def _words(self, block: Block) -> list[str]:
        children = self._related(block, "CHILD")
        return [child.get("SelectionStatus") or child["Text"] for child in children]


def page_name(number: int) -> str:
    return f"Page-{number:02}"


def numbered_lines(lines: list[str]) -> dict[str, dict[str, str]]:
    return {f"Line-{number:04}": {"Text": text} for number, text in enumerate(lines, 1)}


def _spaced(words: list[str]) -> str:
    return "".join(f" {word}" for word in words)


def _unwrapped(children: list[Any]) -> Any:
    """The Enhancer turns XML into JSON, where an only child does not become a list."""
    return children[0] if len(children) == 1 else children
