"""Modules that hang, crash or lose their back end when a text says so."""

import os
import signal
import time
from pathlib import Path

from analysis.nlp import Unavailable


class Failing:
    name = "test_upper"

    def process(self, text):
        word, _, place = text.partition(" ")
        if word == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if word == "fail":
            raise RuntimeError("cannot parse this")
        if word == "lose":
            raise Unavailable("the parser is gone")
        if word == "hang" and not Path(place).is_symlink():
            Path(place).symlink_to(str(os.getpid()))  # tells the test who is in mid-task
            time.sleep(600)
        return text.upper()
