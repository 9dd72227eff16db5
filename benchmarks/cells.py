"""Score docflow's tables by adjacency relations, the measure of the ICDAR 2013 table competition.

A relation joins a cell that has text to the next such cell on its right or under it. It is right if
the truth has the same two texts in that direction on that page, counting only letters and digits.
Precision and recall are means over the documents, and F1 is that of the two means.

A folder holds documents, each beside the competition's NAME-str.xml or Amazon's NAME.textract.json.
Where NAMEa.pdf has a second reading in NAMEb-str.xml, the better score counts.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from statistics import fmean, harmonic_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks.truth import ALIKE, Reply, likeness, plain
from tests.printing import bind, render, worn

SCAN_DPI = 200


class Cell(NamedTuple):
    page: int
    table: int
    rows: range
    columns: range
    text: str


class Relation(NamedTuple):
    page: int
    downwards: bool
    texts: tuple[str, str]


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return harmonic_mean(self)

    def __str__(self) -> str:
        return f"precision {self.precision:.4f}, recall {self.recall:.4f}, F1 {self.f1:.4f}"


def competition_cells(path: Path) -> Iterator[Cell]:
    def covered(region: ElementTree.Element, cell: ElementTree.Element, axis: str) -> range:
        shift, start = int(region.get(f"{axis}-increment", 0)), int(cell.attrib[f"start-{axis}"])
        return range(shift + start, shift + max(start, int(cell.get(f"end-{axis}", 0))) + 1)

    for number, table in enumerate(ElementTree.parse(path).iterfind("table")):
        for region in table.iterfind("region"):
            for cell in region.iterfind("cell"):
                rows, columns = covered(region, cell, "row"), covered(region, cell, "col")
                text = cell.findtext("content", "")
                yield Cell(int(region.attrib["page"]), number, rows, columns, text)


def block_cells(path: Path) -> Iterator[Cell]:
    def covered(cell: dict, axis: str) -> range:
        return range(cell[f"{axis}Index"], cell[f"{axis}Index"] + cell[f"{axis}Span"])

    reply = Reply(path)
    for number, table in enumerate(reply.of_type("TABLE")):
        merged = reply.linked(table, "MERGED_CELL")
        whole = {part["Id"]: cell for cell in merged for part in reply.linked(cell)}
        for part in reply.linked(table):
            cell = whole.get(part["Id"], part)
            rows, columns = covered(cell, "Row"), covered(cell, "Column")
            yield Cell(table.get("Page") or 1, number, rows, columns, reply.text(cell))


def relations(cells: Iterable[Cell]) -> Counter[Relation]:
    """Go through the grid's slots, remembering the last cell met in each row and each column."""
    slots = [
        (row, column, cell)
        for cell in dict.fromkeys(cells)
        if cell.text.strip()
        for row, column in product(cell.rows, cell.columns)
    ]
    last: dict[tuple[int, int, bool, int], Cell] = {}
    neighbours = set()
    for row, column, cell in sorted(slots, key=lambda slot: slot[:2]):
        for downwards, line in (False, row), (True, column):
            key = cell.page, cell.table, downwards, line
            if last.get(key, cell) != cell:
                neighbours.add((downwards, last[key], cell))
            last[key] = cell
    return Counter(
        Relation(one.page, downwards, (plain(one.text), plain(other.text)))
        for downwards, one, other in neighbours
    )


def score(found: Counter[Relation], truth: Counter[Relation], fuzzy: bool) -> Score:
    """Each relation is matched once: with its equal, or else, if `fuzzy`, the likest first."""
    extra, missed = found - truth, truth - found
    near = [
        (alike, ours, theirs)
        for ours, theirs in product(extra if fuzzy else (), missed)
        if ours[:2] == theirs[:2] and (alike := likeness(ours.texts, theirs.texts)) >= ALIKE
    ]
    for _, ours, theirs in sorted(near, reverse=True):
        matched = min(extra[ours], missed[theirs])
        extra[ours] -= matched
        missed[theirs] -= matched
    right = found.total() - extra.total()
    return Score(right / max(found.total(), 1), right / max(truth.total(), 1))


def readings(document: Path) -> list[Counter[Relation]]:
    """The document's accepted truths. A reply without tables may not have been asked for any."""
    stems = {document.stem, re.sub("a$", "b", document.stem)}
    labels = [document.with_name(f"{stem}-str.xml") for stem in sorted(stems)]
    truths = [relations(competition_cells(path)) for path in labels if path.exists()]
    if (reply := document.with_suffix(".textract.json")).exists():
        truths.append(relations(block_cells(reply)))
    return [truth for truth in truths if truth]


def scan_of(document: Path, folder: Path) -> Path:
    """A copy of a PDF as a scanner would return it: up to a degree askew, soft and grainy."""
    chance = random.Random(document.name)
    pages = enumerate(render(document, SCAN_DPI))
    images = [worn(image, chance.uniform(-1, 1), blur=0.6, seed=seed) for seed, image in pages]
    copy = folder / document.name
    copy.write_bytes(bind(images, SCAN_DPI))
    return copy


def score_documents(
    truths: dict[Path, list[Counter[Relation]]], results: Path, fuzzy: bool
) -> Iterator[tuple[Score, str]]:
    for document, accepted in truths.items():
        found = relations(block_cells(results / document.stem / "blocks.json"))
        scores = (score(found, truth, fuzzy) for truth in accepted)
        yield max(scores, key=lambda each: each.f1), document.name


def report(title: str, scores: list[tuple[Score, str]], worst: int) -> None:
    mean = Score(*map(fmean, zip(*(each for each, _ in scores), strict=True)))
    print(f"{title}, {len(scores)} documents: {mean}")
    for each, name in sorted(scores, key=lambda scored: scored[0].f1)[:worst]:
        print(f"  {name}: {each}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scan", action="store_true", help="read scans of the PDFs (slower)")
    parser.add_argument("--limit", type=int, help="documents to read")
    parser.add_argument("--worst", type=int, default=0, help="documents to list")
    parser.add_argument("--out", type=Path, help="a folder in which to keep docflow's results")
    arguments = parser.parse_args()
    files = [path for path in arguments.folder.glob("*.*") if path.suffix not in (".json", ".xml")]
    labelled = [(path, accepted) for path in sorted(files) if (accepted := readings(path))]
    truths = dict(labelled[: arguments.limit])
    if not truths:
        parser.error(f"no documents with labelled tables in {arguments.folder}")
    with TemporaryDirectory() as scratch:
        results = arguments.out or Path(scratch)
        inputs = [scan_of(path, Path(scratch)) if arguments.scan else path for path in truths]
        command = [sys.executable, "-m", "docflow", "process", *inputs, "--out", results]
        subprocess.run(
            [*command, "--outputs", "tables,blocks"], check=True, stdout=subprocess.DEVNULL
        )
        for title, fuzzy in ("exact", False), (f"fuzzy (texts {ALIKE:.0%} alike)", True):
            report(title, list(score_documents(truths, results, fuzzy)), arguments.worst)


if __name__ == "__main__":
    main()
