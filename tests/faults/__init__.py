"""Stand-ins that fail on purpose, as the document tells them to.

`sitecustomize.py` obeys a page's first line, inside the engine child. `command.py` is an external
OCR command that obeys a comment at the end of the file.
"""

import os
import shlex
import sys
from pathlib import Path

import psutil

from tests.printing import LETTER, typeset
from tests.service import eventually

FOLDER = Path(__file__).parent
SETTINGS = {
    "PYTHONPATH": os.pathsep.join([str(FOLDER), str(FOLDER.parents[1])]),
    "DOCFLOW_OCR_COMMAND": shlex.join([sys.executable, "-I", "-S", str(FOLDER / "command.py")]),
}

CRASHING_PAGE = ["CRASH"]
GREEDY_PAGE = ["GREED"]


def for_command(instruction, pdf=None):
    return (pdf or typeset(LETTER)) + f"\n%instruction {instruction}\n".encode()


class Gate:
    """Holds whoever reads its page or document, until it is opened."""

    def __init__(self, folder):
        self.folder = folder

    def page(self, canvas):
        canvas.setFontSize(6)
        canvas.drawString(20, 700, f"WAIT {self.folder}")

    def first_page(self, canvas):
        """Holds whoever assembles a document that starts with it."""
        canvas.setFontSize(6)
        canvas.drawString(20, 700, f"ASSEMBLING WAIT {self.folder}")

    @property
    def document(self):
        return for_command(f"WAIT {self.folder}")

    @property
    def arrivals(self):
        """The id of each process that has come to the gate, in order."""
        path = self.folder / "arrivals"
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def wait(self, count=1):
        """The `count`th process to arrive."""
        eventually(lambda: len(self.arrivals) >= count)
        return psutil.Process(self.arrivals[count - 1])

    def open(self):
        (self.folder / "open").touch()
