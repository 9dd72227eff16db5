"""Which files a command line names, and the folder that each one's results go to."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from docflow.pipeline.outputs import RESULT_NAME
from ocr import DocumentError
from ocr.formats import CONVERTED_SUFFIXES, SUFFIXES, identify

MANIFEST = ".docflow.json"  # in each result folder
# The files that a search of a folder, or a watch, takes.
ALL, SCANS = "all", "scans"
FORMAT_CHOICES = {ALL: "Every format that docflow reads", SCANS: "Only PDFs and images"}
# What a watch and the Textract Enhancer write beside a document.
WATCH_RESULT = re.compile(
    rf".*(_ocr\.(txt|md|{RESULT_NAME.pattern}|invoice-\d+\.json)|\.(error|warnings)\.txt"
    r"|-page-\d+-table-\d+\.html)",
    re.DOTALL,
)
HIDDEN_PREFIXES = (".", "~$")  # the second marks the lock files of Microsoft Office

# Why a file was skipped.
HIDDEN = "hidden"
RESULT = "written by docflow"
NOT_A_FILE = "not a regular file, or a link to a folder"
OTHER_FORMAT = "not named as a format that docflow reads"
ONLY_SCANS = "not a PDF or an image, and only those are taken"


def why_skipped(name: str, formats: str) -> str:
    """Why a file of this name is not taken as a document, or an empty string if it is."""
    if name.startswith(HIDDEN_PREFIXES):
        return HIDDEN
    if name.lower().endswith(SUFFIXES):
        return ""
    if WATCH_RESULT.fullmatch(name):
        return RESULT
    if name.lower().endswith(CONVERTED_SUFFIXES):
        return ONLY_SCANS if formats == SCANS else ""
    return OTHER_FORMAT


class Skipped:
    """Counts skipped files by their reason, and keeps the first few names of each."""

    NAMES_KEPT = 5

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._names: dict[str, list[str]] = {}

    def add(self, name: str, reason: str) -> None:
        self._counts[reason] += 1
        self._names[reason] = sorted([*self._names.get(reason, []), name])[: self.NAMES_KEPT]

    def lines(self) -> list[str]:
        lines = []
        for reason, names in sorted(self._names.items()):
            more = self._counts[reason] - len(names)
            lines.append(f"{', '.join(names)}{f' and {more:,} more' if more else ''}: {reason}")
        return lines


def files_in(
    folder: Path, out: Path, formats: str, on_error: Callable[[OSError], None]
) -> Iterator[tuple[Path, str]]:
    """What the folder holds at any depth, each with why it is skipped, or "" for a document."""
    out = out.resolve()
    for parent, folders, names in os.walk(folder, onerror=on_error):
        for name in sorted(folders):
            if name.startswith(".") or Path(parent, name).is_symlink():
                folders.remove(name)
                yield Path(parent, name), HIDDEN if name.startswith(".") else NOT_A_FILE
        folders.sort()
        is_in_out = out in Path(parent).resolve().parents and not folder.samefile(parent)
        for name in sorted(set(names) - {MANIFEST}):
            # The searchable PDFs of a run with another `out` are documents like any other.
            holds_results = is_in_out or (MANIFEST in names and not name.endswith(SUFFIXES))
            is_result = holds_results and RESULT_NAME.fullmatch(name)
            path = Path(parent, name)
            yield path, RESULT if is_result else _why_not_a_document(path, formats)


def result_folders(files: Iterable[Path]) -> dict[Path, Path]:
    """The folder that each file asks for, relative to the output folder.

    It is the file's stem; its name where stems collide; and its path where names do as well.
    A PDF or an image keeps its stem beside a file of another format, such as its transcript.
    """
    absolute = {Path(os.path.abspath(file)): file for file in files}  # noqa: PTH100 (keeps links)
    if not absolute:
        return {}
    root = os.path.commonpath([path.parent for path in absolute])
    chosen = {path: Path(path.stem if path.stem.strip(".") else path.name) for path in absolute}
    converted = {path for path in absolute if path.suffix.lower() in CONVERTED_SUFFIXES}
    taken = {_folded(chosen[path]) for path in absolute.keys() - converted}
    chosen |= {path: Path(path.name) for path in converted if _folded(chosen[path]) in taken}
    for longer in (lambda path: Path(path.name), lambda path: path.relative_to(root)):
        while changes := {p: longer(p) for p in _colliding(chosen) if longer(p) != chosen[p]}:
            chosen |= changes
    return {absolute[path]: folder for path, folder in chosen.items()}


def _why_not_a_document(path: Path, formats: str) -> str:
    """A PDF or an image is taken under any name."""
    reason = why_skipped(path.name, formats)
    if reason != HIDDEN and not path.is_file():
        return NOT_A_FILE
    if reason in (OTHER_FORMAT, ONLY_SCANS):
        with suppress(DocumentError, OSError):
            identify(path)
            return ""
    return reason


def _colliding(folders: dict[Path, Path]) -> list[Path]:
    uses = Counter(map(_folded, folders.values()))
    return [file for file, folder in folders.items() if uses[_folded(folder)] > 1]


def _folded(path: Path) -> str:
    """Some file systems take names that differ in case or composition for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()
