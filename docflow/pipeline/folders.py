"""Which files a command line names, and the folder that each one's results go to."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from docflow.pipeline.outputs import RESULT_NAME
from ocr import DocumentError
from ocr.formats import SUFFIXES, identify


def documents_in(folder: Path, out: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """The documents at any depth, leaving out hidden files and earlier results in `out`."""
    out = out.resolve()
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        holds_results = out in Path(parent).resolve().parents and not folder.samefile(parent)
        for name in sorted(names):
            if name.startswith(".") or (holds_results and RESULT_NAME.fullmatch(name)):
                continue
            if _is_document(path := Path(parent, name)):
                yield path


def result_folders(files: Iterable[Path]) -> dict[Path, Path]:
    """The folder that each file asks for, relative to the output folder.

    It is the file's stem; its name where stems collide; and its path where names do as well.
    """
    absolute = {Path(os.path.abspath(file)): file for file in files}  # noqa: PTH100 (keeps links)
    if not absolute:
        return {}
    root = os.path.commonpath([path.parent for path in absolute])
    chosen = {path: Path(path.stem if path.stem.strip(".") else path.name) for path in absolute}
    for longer in (lambda path: Path(path.name), lambda path: path.relative_to(root)):
        while changes := {p: longer(p) for p in _colliding(chosen) if longer(p) != chosen[p]}:
            chosen |= changes
    return {absolute[path]: folder for path, folder in chosen.items()}


def _is_document(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() not in SUFFIXES:
        try:
            identify(path)
        except (DocumentError, OSError):
            return False
    return True


def _colliding(folders: dict[Path, Path]) -> list[Path]:
    uses = Counter(map(_folded, folders.values()))
    return [file for file, folder in folders.items() if uses[_folded(folder)] > 1]


def _folded(path: Path) -> str:
    """Some file systems take names that differ in case or composition for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()
