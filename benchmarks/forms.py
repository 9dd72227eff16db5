"""Score form fields against labelled pages, and show how well their confidence is calibrated.

A folder holds documents, each beside FUNSD's NAME.json or Amazon's NAME.textract.json. A pair is
right if its key and its value are each 80% alike to the truth's, counting only letters and digits.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import starmap
from pathlib import Path
from statistics import fmean

from analysis import analyse
from analysis.text.marks import CHECKED, mark_sign
from benchmarks.truth import ALIKE, Reply, likeness, plain
from ocr.document import open_document

Pair = tuple[str, str]
BANDS = 5


def funsd_pairs(path: Path) -> Iterator[Pair]:
    entities = json.loads(path.read_bytes()).get("form", [])
    for key in entities:
        linked = {other for link in key["linking"] for other in link}
        answers = [each for each in entities if each["id"] in linked and each["label"] == "answer"]
        if key["label"] == "question":
            answers.sort(key=lambda answer: (answer["box"][1] // 10, answer["box"][0]))
            yield key["text"], "".join(answer["text"] for answer in answers)


def textract_pairs(path: Path) -> Iterator[Pair]:
    reply = Reply(path)
    for block in reply.of_type("KEY_VALUE_SET"):
        if "KEY" in block["EntityTypes"]:
            yield reply.text(block), reply.text(block, "VALUE")


def comparable(key: str, value: str) -> Pair:
    """A lone X is a tick."""
    return plain(key), CHECKED if plain(value) == "x" else plain(value)


def true_pairs(document: Path) -> list[Pair]:
    if (reply := document.with_suffix(".textract.json")).exists():
        return pairs_in(reply)
    labels = document.with_suffix(".json")
    return _filled(funsd_pairs(labels)) if labels.exists() else []


def pairs_in(blocks: Path) -> list[Pair]:
    return _filled(textract_pairs(blocks))


def _filled(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in starmap(comparable, pairs) if all(pair)]


def matches(found: Iterable[Pair], truth: list[Pair]) -> Iterator[bool]:
    """Whether each pair is right. A true pair is matched only once."""
    waiting = list(truth)
    for one in found:
        if match := next((pair for pair in waiting if likeness(pair, one) >= ALIKE), None):
            waiting.remove(match)
        yield bool(match)


def f1(found: list[Pair], truth: list[Pair]) -> float:
    return 2 * sum(matches(found, truth)) / (len(found) + len(truth))


def judge(document: Path, truth: list[Pair]) -> Iterator[tuple[float, bool]]:
    """The confidence of each filled field, and whether it is right."""
    with open_document(document) as opened:
        fields = analyse(opened.read_page(1), tables=False, forms=True).fields
    pairs = [comparable(one.key, mark_sign(one.mark) if one.mark else one.value) for one in fields]
    filled = [
        (one, pair) for one, pair in zip(fields, pairs, strict=True) if one.is_pair and all(pair)
    ]
    verdicts = matches((pair for _, pair in filled), truth)
    return zip((field.confidence for field, _ in filled), verdicts, strict=True)


def report(folder: Path, limit: int | None) -> None:
    judged, wanted = [], 0
    documents = [path for path in sorted(folder.iterdir()) if path.suffix not in (".json", ".md")]
    for document in documents[:limit]:
        truth = true_pairs(document)
        judged += judge(document, truth)
        wanted += len(truth)
    right = sum(is_right for _, is_right in judged)
    f1 = 2 * right / max(len(judged) + wanted, 1)
    print(f"{folder.name}: {right} right of {len(judged)} found and {wanted} labelled, F1 {f1:.3f}")
    bands = defaultdict(list)
    for confidence, is_right in judged:
        bands[min(int(confidence * BANDS), BANDS - 1)].append((confidence, is_right))
    for _, band in sorted(bands.items()):
        confidence, share = map(fmean, zip(*band, strict=True))
        print(f"  {len(band):4} fields of mean confidence {confidence:.2f}: {share:.2f} are right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, help="documents to read in each folder")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        report(folder, arguments.limit)


if __name__ == "__main__":
    main()
