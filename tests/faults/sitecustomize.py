"""Python runs this at start-up. In an engine child, it makes each page's text an instruction."""

import os
import signal
import sys
from pathlib import Path

if any("docflow.pipeline.calls" in word for word in sys.orig_argv):
    from instructions import obey

    from docflow.pipeline import steps

    read_page = steps.read_page

    def read_and_obey(*arguments):
        data = read_page(*arguments)
        obey(steps.decode_page(data).page.text)
        return data

    steps.read_page = read_and_obey
    assemble = steps.assemble

    def obey_and_assemble(path, options, pages, folder):
        pages = list(pages)
        obey(steps.decode_page(pages[0]).page.text.partition("ASSEMBLING ")[2])
        return assemble(path, options, pages, folder)

    steps.assemble = obey_and_assemble

elif mark := os.environ.get("FREEZE_ONCE"):
    from django.db.models.signals import post_save

    def freeze(sender, **_):
        """The first worker to end a job stops in the middle of that transaction."""
        if sender.__name__ == "CounterRow" and Path(mark).exists():
            Path(mark).unlink()
            os.kill(os.getpid(), signal.SIGSTOP)

    post_save.connect(freeze)
