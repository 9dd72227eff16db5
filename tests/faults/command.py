"""An OCR command that returns its input, after obeying the order at its end."""

import runpy
import signal
import sys
from pathlib import Path

obey = runpy.run_path(str(Path(__file__).with_name("orders.py")))["obey"]
signal.signal(signal.SIGTERM, signal.SIG_IGN)  # as stubborn as a program can be

source = Path(sys.argv[-1])
pdf, _, order = source.read_bytes().partition(b"\n%order ")
obey(order.decode().strip())
source.with_stem(f"{source.stem}_ocr").write_bytes(pdf)
