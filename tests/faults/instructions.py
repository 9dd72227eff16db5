import os
import signal
import sys
import time
from pathlib import Path


def obey(instruction):
    verb, _, argument = instruction.partition(" ")
    if verb == "CRASH":
        os.kill(os.getpid(), signal.SIGKILL)
    elif verb == "GREED":
        bytes(2**33)  # reserved but never touched, so it is harmless if no cap refuses it
    elif verb == "FAIL":
        sys.exit("out of toner")
    elif verb == "WAIT":
        wait_at_gate(Path(argument))


def wait_at_gate(folder):
    with (folder / "arrivals").open("a") as arrivals:
        print(os.getpid(), file=arrivals)
    while not (folder / "open").exists():
        time.sleep(0.02)
