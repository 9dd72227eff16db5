"""Put a folder of awkward files through `docflow process`, and check each against its index.

The folder's INDEX.tsv has the columns file, pages, password, expect (ok or refuse) and words.
The words must be in the text and in the searchable PDF. Memory is that of the largest process.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

MAX_SECONDS = 20
MAX_MEGABYTES = 1500


def index(folder: Path) -> list[dict[str, str]]:
    """The rows of the folder's index, if it has one of this kind."""
    lines = path.read_text().splitlines() if (path := folder / "INDEX.tsv").exists() else []
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if "expect" in row]


def process(path: Path, password: str, out: str) -> tuple[int, str, float]:
    """The exit status, what was printed, and peak memory in megabytes."""
    command = [sys.executable, "-m", "docflow", "process", str(path), "--out", out]
    command += ["--outputs", "pdf,text", *(["--password", password] if password else [])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        printed = child.stdout.read().decode(errors="replace") if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), printed, usage.ru_maxrss / 1024


def faults_in(results: Path, row: dict[str, str]) -> list[str]:
    with pdfium.PdfDocument(results / "searchable.pdf", row["password"] or None) as pdf:
        layer = [page.get_textpage().get_text_range() for page in pdf]
    text = (results / "text.txt").read_text().split("\f")
    faults = []
    for name, pages in (("text", text), ("PDF", layer)):
        if len(pages) != int(row["pages"]):
            faults.append(f"the {name} has {len(pages)} pages")
        whole = " ".join(pages).lower()
        faults += [
            f"the {name} lacks {word!r}" for word in row["words"].split() if word not in whole
        ]
        if not row["words"] and whole.split():
            faults.append(f"the {name} invents {whole.split()[:5]}")
    return faults


def check(folder: Path, row: dict[str, str], timed: bool = True) -> tuple[list[str], float, float]:
    path = folder / row["file"]
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        status, printed, megabytes = process(path, row["password"], out)
        seconds = time.perf_counter() - start
        if row["expect"] == "refuse":
            # A crash ends with status 1 too, but names an exception where a refusal gives advice.
            crashed = any(sign in printed for sign in ("Traceback", "Error:", "crashed"))
            faults = [] if status == 1 and not crashed else ["not refused cleanly"]
        else:
            faults = [printed.strip()[-300:]] if status else faults_in(Path(out, path.stem), row)
    if (timed and seconds > MAX_SECONDS) or megabytes > MAX_MEGABYTES:
        faults.append("too slow or too large")
    return faults, seconds, megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--match", default="*", help="check only names that match this pattern")
    arguments = parser.parse_args()
    results = []
    for row in index(arguments.folder):
        if Path(row["file"]).match(arguments.match):
            faults, seconds, megabytes = check(arguments.folder, row)
            results.append((not faults, seconds, megabytes))
            verdict = "; ".join(faults) or "as listed"
            print(f"{row['file']:40} {seconds:5.1f} s {megabytes:5.0f} MB  {verdict}", flush=True)
    if not results:
        parser.error("no row of the index matches")
    passed, times, sizes = zip(*results, strict=True)
    print(
        f"{sum(passed)} of {len(passed)} as listed; at most {max(times):.1f} s, {max(sizes):.0f} MB"
    )
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
