"""Run an external OCR program that the operator has chosen instead of the built-in one."""

import os
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from msgspec import Struct

FOLDER_PLACEHOLDER = "!!folder!!"
INPUT_NAME, OUTPUT_NAME = "document.pdf", "document_ocr.pdf"
MAX_LOG_BYTES = 600


class CommandFailed(Exception):
    """The program did not write its PDF. Another attempt may succeed."""


class Command(Struct, frozen=True):
    program: list[str]
    arguments: list[str]
    passes_output: bool  # if not, the program has to add `_ocr` to the input's name by itself
    output_flag: list[str]

    def line(self, folder: Path) -> list[str]:
        """The arguments of the command that reads INPUT_NAME in `folder` and writes OUTPUT_NAME."""
        # A container has the folder mounted as its working directory, under some other path.
        in_container = any("docker" in word or FOLDER_PLACEHOLDER in word for word in self.program)
        base = Path() if in_container else folder
        words = [
            word.replace(FOLDER_PLACEHOLDER, str(folder)) for word in self.program + self.arguments
        ]
        output = [*self.output_flag, str(base / OUTPUT_NAME)] if self.passes_output else []
        return [*words, str(base / INPUT_NAME), *output]

    def run(self, folder: Path) -> Path:
        """Run on INPUT_NAME in a private folder, and return the PDF that was written.

        The program stays in the caller's process group, which a timeout or a stop ends as a whole.
        """
        name, output = self.program[0], folder / OUTPUT_NAME
        with tempfile.TemporaryFile() as log:
            try:
                status = subprocess.call(
                    self.line(folder.resolve()),
                    cwd=folder,
                    env=_environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    preexec_fn=_remove_memory_cap,
                )
            except OSError as error:
                raise CommandFailed(
                    f"DOCFLOW_OCR_COMMAND names {name}, which cannot be run: {error.strerror}."
                ) from error
            if status:
                raise CommandFailed(f"{name} ended with status {status}. {_tail(log)}".strip())
        if not output.is_file():
            raise CommandFailed(
                f"{name} wrote no {OUTPUT_NAME}. Check DOCFLOW_OCR_OUTPUT_REQUIRED and "
                "DOCFLOW_OCR_OUTPUT_PREFIX."
            )
        return output


def configured() -> Command | None:
    """The command that the environment sets, if any."""
    program = _words("DOCFLOW_OCR_COMMAND")
    if not program:
        return None
    if "/" in program[0]:  # it will run in another folder
        program[0] = str(Path(program[0]).expanduser().absolute())
    required = os.environ.get("DOCFLOW_OCR_OUTPUT_REQUIRED", "").lower()
    return Command(
        program,
        _words("DOCFLOW_OCR_ARGUMENTS"),
        required in ("1", "true", "yes", "on"),
        _words("DOCFLOW_OCR_OUTPUT_PREFIX"),
    )


def _words(setting: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(setting, ""))
    except ValueError as error:
        raise CommandFailed(f"{setting} cannot be split into words: {error}.") from error


def _environment() -> dict[str, str]:
    """This process's environment without docflow's settings, which include secrets."""
    ours = ("DOCFLOW_", "DATABASE_URL")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


def _remove_memory_cap() -> None:
    """Runtimes such as Go's and Java's reserve far more memory than docflow's cap allows."""
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))


def _tail(log: IO[bytes]) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - MAX_LOG_BYTES, 0))
    return " ".join(log.read().decode(errors="replace").split())
