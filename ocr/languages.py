"""Find the installed Tesseract language files, and the cache of converted models."""

import os
import re
import sys
from pathlib import Path

import platformdirs

from ocr.errors import DocumentError

SUFFIX = ".traineddata"
# Tesseract's files for finding orientation and equations.
NOT_LANGUAGES = {"osd", "equ"}
SYSTEM_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
)


def install_folder() -> Path:
    """Where `docflow models install` puts language files."""
    chosen = os.environ.get("DOCFLOW_TESSDATA")
    return Path(chosen) if chosen else platformdirs.user_data_path("docflow") / "tessdata"


def search_folders() -> list[Path]:
    """Where language files are looked for, in order. DOCFLOW_TESSDATA rules out the others."""
    if os.environ.get("DOCFLOW_TESSDATA"):
        return [install_folder()]
    return [install_folder(), Path(sys.prefix, "share", "tessdata"), *map(Path, SYSTEM_FOLDERS)]


def installed() -> dict[str, Path]:
    """The file of each installed language, by its code."""
    files = {
        path.stem: path
        for folder in reversed(search_folders())
        if os.access(folder, os.R_OK)
        for path in folder.glob(f"*{SUFFIX}")
        if path.stem not in NOT_LANGUAGES
    }
    return dict(sorted(files.items()))


def parse(text: str) -> tuple[str, ...]:
    """The codes in a choice such as "eng+fra". No codes means that the language is detected."""
    codes = tuple(dict.fromkeys(re.findall(r"[^+,\s]+", text.lower())))
    available = installed() if codes else {}
    if missing := " ".join(code for code in codes if code not in available):
        raise DocumentError(
            "language_not_installed",
            f"Language not installed: {missing}. Installed: {', '.join(available) or 'none'}. "
            f"Get it with `docflow models install {missing}`.",
        )
    return codes


def cache_folder() -> Path:
    """A writable folder for converted models, which can be made again at any time."""
    for folder in (platformdirs.user_cache_path("docflow"), Path(sys.prefix, "var", "docflow")):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError:
            continue
        if os.access(folder, os.W_OK):
            return folder
    raise PermissionError("No folder to keep converted models in: set XDG_CACHE_HOME to one.")
