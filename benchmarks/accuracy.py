"""Score every labelled document of a corpus, and print what is worse than in the stored baseline.

The corpus has a folder for each set, where each document lies beside its truth. Every score runs
from 0 to 1, and larger is better. The exit status is 1 after a real fall.
"""

import argparse
import csv
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean, pstdev
from tempfile import TemporaryDirectory

from benchmarks import awkward, cells, forms, invoices, markdown, scoring, signatures

BASELINE = Path(__file__).with_name("baseline.tsv")
OUTPUTS = "text,tables,forms,blocks,markdown"
DOCUMENT_SUFFIXES = scoring.IMAGE_SUFFIXES | {".pdf"}
# Processors round the networks' arithmetic differently, which moves a few words on a page.
MAX_FALL_OF_A_SET, MAX_FALL_OF_A_DOCUMENT = 0.005, 0.15
MIN_FALL_SHOWN = 0.001
# A document has so few of these that one such word can take its score from 1 to 0.
COARSE_MEASURES = {
    *("numbers", "right or flagged", "fields", "signatures"),
    *("invoice fields", "invoice items", "passed", "right or reviewed"),
}

Scores = dict[tuple[str, str, str], float]  # by set, measure and document


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sets", nargs="+", help="score only these folders of the corpus")
    parser.add_argument("--out", type=Path, help="a folder in which to keep docflow's results")
    parser.add_argument("--baseline", type=Path, default=BASELINE)
    parser.add_argument("--update", action="store_true", help="store the scores as the baseline")
    arguments = parser.parse_args()
    names = arguments.sets or sorted(one.name for one in arguments.corpus.glob("*/"))
    scores: Scores = {}
    with nullcontext(arguments.out) if arguments.out else TemporaryDirectory() as out:
        for name in names:
            scores |= score_set(arguments.corpus / name, Path(out, name))
    if not scores:
        parser.error(f"{arguments.corpus} has no folder with labelled documents")
    baseline = read_baseline(arguments.baseline)
    has_fallen = compare({key: baseline[key] for key in baseline if key[0] in names}, scores)
    if arguments.update:
        others = {key: score for key, score in baseline.items() if key[0] not in names}
        write_baseline(arguments.baseline, others | scores)
    return int(has_fallen and not arguments.update)


def score_set(folder: Path, out: Path) -> Scores:
    if rows := awkward.index(folder):
        listed = {row["file"]: not awkward.check(folder, row, timed=False)[0] for row in rows}
        return {(folder.name, "as listed", name): float(is_so) for name, is_so in listed.items()}
    files = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in DOCUMENT_SUFFIXES]
    if documents := list(filter(invoices.true_record, files)):
        return _score_invoices(documents, out)
    if not (documents := list(filter(_is_labelled, files))):
        print(f"{folder.name}: no truth for any of docflow's outputs")
        return {}
    is_signed = any(map(signatures.true_boxes, documents))
    _process(documents, f"{OUTPUTS},signatures" if is_signed else OUTPUTS, out)
    return {
        (folder.name, measure, document.name): round(score, 4)
        for document in documents
        if (out / document.stem / "text.txt").exists()  # a failed document counts as a fall to 0
        for measure, score in score_document(document, out / document.stem)
    }


def _process(documents: list[Path], outputs: str, out: Path) -> None:
    command = [sys.executable, "-m", "docflow", "process", *documents, "--outputs", outputs]
    subprocess.run([*command, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _score_invoices(documents: list[Path], out: Path) -> Scores:
    with TemporaryDirectory() as folder:
        copies = [invoices.without_attachments(document, Path(folder)) for document in documents]
        _process(copies, "invoices", out)
    return {
        (document.parent.name, measure, document.name): round(score, 4)
        for document in documents
        for measure, score in invoices.score(
            invoices.true_record(document), out / document.stem / "invoices.json"
        )
    }


def _is_labelled(document: Path) -> bool:
    if signatures.true_boxes(document) is not None:
        return True
    truths = (scoring.truth_file, cells.readings, forms.true_pairs)
    return document.with_suffix(".md").exists() or any(truth(document) for truth in truths)


def score_document(document: Path, results: Path) -> Iterator[tuple[str, float]]:
    if truth := scoring.truth_file(document):
        text = scoring.score_page(truth, (results / "text.txt").read_text())
        yield "words", text.f1
        if text.characters:
            yield "characters", max(1 - text.edits / text.characters, 0)
        if text.numbers:
            yield "numbers", text.right_numbers / text.numbers
            yield "right or flagged", 1 - scoring.silent_share(truth, results / "lines.json")
    if readings := cells.readings(document):
        found = cells.relations(cells.block_cells(results / "blocks.json"))
        yield "tables", max(cells.score(found, truth, fuzzy=False).f1 for truth in readings)
    if pairs := forms.true_pairs(document):
        yield "fields", forms.f1(forms.pairs_in(results / "blocks.json"), pairs)
    if (boxes := signatures.true_boxes(document)) is not None:
        yield "signatures", signatures.f1(boxes, results / "blocks.json")
    if (true_markdown := document.with_suffix(".md")).exists():
        texts = (path.read_text() for path in (true_markdown, results / "document.md"))
        yield from markdown.score(*texts).items()


def compare(baseline: Scores, scores: Scores) -> bool:
    """Print each set's means, and the documents that fell. Return whether a fall is a real one."""
    groups = defaultdict(list)
    for key in sorted(baseline.keys() | scores.keys()):
        groups[key[:2]].append(key)
    scored = {(name, document) for name, _, document in scores}
    has_fallen = False
    for (name, measure), keys in groups.items():
        # A measure of what is invented, such as tables, does not apply while nothing is.
        old = [baseline.get(key, 1.0) for key in keys]
        new = [scores.get(key, float((name, key[2]) in scored)) for key in keys]
        if not any(key in baseline for key in keys):
            print(f"{name:12}{measure:18}{len(keys):4} documents  {fmean(new):.4f}  (no baseline)")
            continue
        falls = sorted(((a - b, a, b, key[2]) for a, b, key in zip(old, new, keys, strict=True)))
        is_real = _is_real(measure, [fall for fall, *_ in falls])
        has_fallen |= is_real
        change = f"{fmean(new):.4f}  was {fmean(old):.4f}{'  FELL' * is_real}"
        print(f"{name:12}{measure:18}{len(keys):4} documents  {change}")
        for fall, before, after, document in reversed(falls):
            if fall >= MIN_FALL_SHOWN:
                print(f"    worse: {document}  {after:.4f}  was {before:.4f}")
    return has_fallen


def _is_real(measure: str, falls: list[float]) -> bool:
    """Whether the documents' falls are more than another processor's rounding would cause."""
    standard_error = pstdev(falls) / len(falls) ** 0.5
    has_broken_document = measure not in COARSE_MEASURES and max(falls) > MAX_FALL_OF_A_DOCUMENT
    return has_broken_document or fmean(falls) > max(MAX_FALL_OF_A_SET, 2 * standard_error)


def read_baseline(path: Path) -> Scores:
    rows = csv.reader(path.read_text().splitlines() if path.exists() else [], delimiter="\t")
    return {(name, measure, document): float(score) for name, measure, document, score in rows}


def write_baseline(path: Path, scores: Scores) -> None:
    path.write_text("".join("\t".join([*key, f"{scores[key]:.4f}\n"]) for key in sorted(scores)))


if __name__ == "__main__":
    sys.exit(main())
