"""An OCR command that returns its input, after obeying the instruction at its end."""

import runpy
import signal
import sys
from pathlib import Path

obey = runpy.run_path(str(Path(__file__).with_name("instructions.py")))["obey"]
signal.signal(signal.SIGTERM, signal.SIG_IGN)  # as stubborn as a program can be

source = Path(sys.argv[-1])
pdf, _, instruction = source.read_bytes().partition(b"\n%instruction ")
obey(instruction.decode().strip())
source.with_stem(f"{source.stem}_ocr").write_bytes(pdf)
