"""What the table and field scores share: Textract's blocks, and when two texts count as one."""

import json
import unicodedata
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from analysis.text.marks import CHECKED, UNCHECKED

ALIKE = 0.8
TICKS = str.maketrans("☒✓✔✗✘", CHECKED * 5)
SIGNS = {"SELECTED": CHECKED, "NOT_SELECTED": UNCHECKED}


class Reply:
    """A file in the shape of a Textract response: Amazon's own, or docflow's blocks.json."""

    def __init__(self, path: Path) -> None:
        self._blocks = {block["Id"]: block for block in json.loads(path.read_bytes())["Blocks"]}

    def of_type(self, kind: str) -> list[dict]:
        return [block for block in self._blocks.values() if block["BlockType"] == kind]

    def linked(self, block: dict, kind: str = "CHILD") -> list[dict]:
        links = block.get("Relationships") or ()
        return [self._blocks[id] for link in links if link["Type"] == kind for id in link["Ids"]]

    def text(self, block: dict, kind: str = "CHILD") -> str:
        own = block.get("Text") or SIGNS.get(block.get("SelectionStatus", ""), "")
        return own + "".join(map(self.text, self.linked(block, kind)))


def plain(text: str) -> str:
    """Its letters, digits and checkboxes, in lower case."""
    text = unicodedata.normalize("NFKC", text.translate(TICKS)).casefold()
    return "".join(c for c in text if c.isalnum() or c in SIGNS.values())


def likeness(first: tuple[str, str], second: tuple[str, str]) -> float:
    """Of two pairs of texts, that of the less alike members: 1 less the share of edits."""
    return min(map(Levenshtein.normalized_similarity, first, second))
