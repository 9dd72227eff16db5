"""Python runs this at start-up. In an engine child, it makes each page's text an order."""

import os
import signal
import sys
from pathlib import Path

if any("docflow.workers.child" in word for word in sys.orig_argv):
    from orders import obey

    from docflow.pipeline import steps

    read_page = steps.read_page

    def read_and_obey(*arguments):
        data = read_page(*arguments)
        obey(steps.decode_page(data).page.text)
        return data

    steps.read_page = read_and_obey

elif mark := os.environ.get("FREEZE_ONCE"):
    from docflow.jobs.signals import job_ended

    def freeze(**_):
        """The first worker to end a job stops in the middle of that transaction."""
        if Path(mark).exists():
            Path(mark).unlink()
            os.kill(os.getpid(), signal.SIGSTOP)

    job_ended.connect(freeze)
