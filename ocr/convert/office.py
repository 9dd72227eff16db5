"""Convert an Office file with LibreOffice: a workbook to its cells, and any other to tagged PDF.

A workbook is not printed, since printing cuts sheets into strips, clips text and shows ### for a
number in a narrow column.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from msgspec import Struct

from ocr.convert import appendix, libreoffice, ooxml
from ocr.convert.content import Block
from ocr.errors import DocumentError
from ocr.page import Notice

PACKAGES = "libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui"
COMPONENTS = {"Writer": "libswlo.so", "Calc": "libsclo.so", "Impress": "libsdlo.so"}
SANDBOX_SETTING = "DOCFLOW_OFFICE_SANDBOX"
DATE_UPDATED = Notice(
    "date_updated",
    "The file has a field or formula that shows the current date or time. The results have that "
    "of the conversion, and not the one that its author saw.",
)

Fact = tuple[str, str]  # as libreoffice.bas notes it: a key and a value


class Converted(Struct):
    content: Path | list[Block]
    used_password: bool
    warnings: list[Notice]
    text: str = ""  # of a PDF's source, with its words unbroken
    appendix: list[Block] = []  # what that PDF's pages do not show


def is_confined() -> bool:
    return os.environ.get(SANDBOX_SETTING, "").strip().lower() not in ("0", "false", "no", "off")


def program_folder() -> Path:
    if not (command := shutil.which("soffice") or shutil.which("libreoffice")):
        raise _missing("LibreOffice")
    folder = Path(command).resolve().parent
    if not (folder / "soffice.bin").exists():
        raise _missing(f"LibreOffice's libraries, and {command} is not beside them")
    return folder


def check_components() -> None:
    folder = program_folder()
    if absent := [name for name, file in COMPONENTS.items() if not (folder / file).exists()]:
        raise _missing(f"LibreOffice {' and '.join(absent)}")


def convert(path: Path, password: str, folder: Path, seconds: float | None) -> Converted:
    """Work in `folder`, which must be empty. Without `seconds` the caller's timeout applies."""
    ooxml.copy_prepared(path, folder / "input")
    facts = _run(folder, password, seconds)
    keys = {key for key, _ in facts}
    if "saved" not in keys:
        raise _not_opened("locked" in keys, password)
    facts += ooxml.missed_facts(path)
    hidden = ", ".join(dict.fromkeys(value for key, value in facts if key == "hidden"))
    message = f"What the file hides was left out of the results: {hidden}."
    warnings = [Notice("hidden_text", message)] if hidden else []
    warnings += [DATE_UPDATED] if "today" in keys else []
    if "sheet" not in keys:
        texts = [value for key, value in facts if key == "box"]
        texts += [file.read_text("utf-8-sig", "replace") for file in folder.glob("text")]
        pdf = folder / "output.pdf"
        unshown = appendix.blocks(facts, pdf)
        return Converted(pdf, "locked" in keys, warnings, "\n".join(texts), unshown)
    from ocr.convert.sheets import sheet_blocks

    return Converted(sheet_blocks(folder / "sheets.html", facts), "locked" in keys, warnings)


def _run(folder: Path, password: str, seconds: float | None) -> list[Fact]:
    """The child keeps our memory cap, and our process group, which a stop or a timeout ends."""
    command = [sys.executable, "-P", "-m", libreoffice.__name__, str(program_folder())]
    environment = {
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path),
        "DOCUMENT_PASSWORD": password.replace("\0", ""),
    }
    try:
        done = subprocess.run(
            command if is_confined() else [*command, libreoffice.UNCONFINED],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        message = f"LibreOffice did not convert it within {seconds:g} seconds."
        raise DocumentError("conversion_failed", message) from None
    if done.returncode == libreoffice.NO_SANDBOX:
        raise DocumentError(
            "converter_unavailable",
            "Office files are opened only in a sandbox, which needs Linux 5.13 with Landlock, and "
            f"libseccomp2. ({done.stdout.decode(errors='replace').strip()}) If every sender is "
            f"trusted, {SANDBOX_SETTING}=off does without it.",
        )
    if done.returncode or not (folder / "facts").exists():
        raise DocumentError(
            "conversion_failed",
            f"LibreOffice crashed or ran out of memory (status {done.returncode}). "
            "Export the file as a PDF.",
        )
    lines = (folder / "facts").read_text("utf-8", "replace").split("\n")
    return [line.partition(" ")[::2] for line in lines]


def _not_opened(is_locked: bool, password: str) -> DocumentError:
    if is_locked and password:
        return DocumentError("wrong_password", "The password does not open this file.")
    if is_locked:
        message = "The file needs a password to open. Send it with its password."
        return DocumentError("password_required", message)
    check_components()
    message = "LibreOffice cannot open the file, which may be damaged. Export it as a PDF."
    return DocumentError("damaged_file", message)


def _missing(what: str) -> DocumentError:
    return DocumentError(
        "converter_unavailable",
        f"Reading Office files needs {what}. On Debian or Ubuntu, run: "
        f"apt install --no-install-recommends {PACKAGES}",
    )
