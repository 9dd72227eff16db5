"""Python runs this at start-up. An engine child then does nothing: a file is its page count."""

import sys

if any("docflow.pipeline.calls" in word for word in sys.orig_argv):
    from msgspec import msgpack

    from docflow.pipeline import steps
    from ocr import Page

    steps.warm_up = lambda: None
    steps.open_file = lambda path, *_: steps.Opened(int(path.read_text()), "pdf")
    steps.read_page = lambda _, __, number: msgpack.encode({"page": Page(number, *steps.A4)})
    steps.assemble = lambda *_: steps.Assembled([])
