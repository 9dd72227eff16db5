"""Score invoice records against their truth. As a command, measure what the output costs.

The cost is the CPU time that `invoices` adds to reading and writing the text of each scan.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import pikepdf
from rapidfuzz.distance import Indel

from analysis.invoices.folding import bare
from docflow.pipeline import steps
from docflow.pipeline.options import Options

MIN_NAME_SIMILARITY = 0.8


def true_record(document: Path) -> dict | None:
    """The labelled fields. `date` lists what the printed date can mean, and `items` the amounts."""
    path = document.with_suffix(".json")
    truth = json.loads(path.read_text()) if path.exists() else None
    return truth if isinstance(truth, dict) and "total" in truth else None


def without_attachments(document: Path, folder: Path) -> Path:
    """A copy without the embedded invoice, so that the page has to be read."""
    if document.suffix.lower() != ".pdf":
        return document
    with pikepdf.open(document) as pdf:
        pdf.attachments.clear()
        pdf.save(folder / document.name)
    return folder / document.name


def score(truth: dict, results: Path) -> Iterator[tuple[str, float]]:
    records = json.loads(results.read_text())["invoices"] if results.exists() else []
    record = records[0] if records else {"fields": {}, "items": [], "needs_review": True}
    values = {name: field["value"] for name, field in record["fields"].items()}
    labelled = truth.keys() - {"items"}
    wrong = {name for name in labelled if not _is_right(name, truth[name], values.get(name))}
    yield "invoice fields", 1 - len(wrong) / len(labelled)
    if expected := Counter(abs(Decimal(amount)) for amount in truth.get("items", [])):
        found = Counter(abs(Decimal(item["amount"]["value"])) for item in record["items"])
        yield "invoice items", 2 * (expected & found).total() / (expected.total() + found.total())
    yield "passed", float(not record["needs_review"])
    yield "right or reviewed", float(record["needs_review"] or wrong <= {"supplier"})


def _is_right(name: str, truth: str | list[str], value: str | None) -> bool:
    if value is None:
        return False
    if name in ("net", "tax", "total"):
        return abs(Decimal(value)) == abs(Decimal(truth))
    if name == "date":
        return value in truth
    short, long = sorted((bare(value), bare(truth)), key=len)
    if name != "supplier":
        return short == long
    is_part = short in long and 3 * len(short) >= len(long)
    return is_part or Indel.normalized_similarity(short, long) >= MIN_NAME_SIMILARITY


def _cpu_seconds(document: Path, outputs: tuple[str, ...]) -> float:
    options, start = Options(outputs=outputs), time.process_time()
    with TemporaryDirectory() as folder:
        count = steps.open_file(document, options, Path(folder)).pages
        pages = [steps.read_page(document, options, number + 1) for number in range(count)]
        steps.assemble(document, options, pages, Path(folder))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, nargs="+")
    scans = parser.parse_args().scans
    choices = ("text",), ("text", "invoices")
    for scan in scans:  # the first reading loads models and libraries
        _cpu_seconds(scan, choices[1])
    times = [[_cpu_seconds(scan, outputs) for outputs in choices] for scan in scans]
    plain, with_invoices = map(sum, zip(*times, strict=True))
    added = with_invoices / plain - 1
    print(f"text {plain:.2f} CPU s, with invoices {with_invoices:.2f} CPU s: {added:+.1%}")


if __name__ == "__main__":
    main()
