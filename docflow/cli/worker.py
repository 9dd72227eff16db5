"""Run workers only, for a service that `docflow serve` runs on this machine or another."""

import argparse
import sys

from django.conf import settings

from docflow.cli.service import configured


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It needs the server's DATABASE_URL, DOCFLOW_STORAGE and DOCFLOW_SECRET_KEY."


def run(arguments: argparse.Namespace) -> int:
    with configured():
        from docflow.operations import startup
        from docflow.server.supervisor import Supervisor

        if not settings.WORKERS:
            sys.exit("docflow: DOCFLOW_WORKERS is 0, so there is nothing to run.")
        startup.check()
    print(f"docflow is working, with {settings.WORKERS} worker(s).", flush=True)
    Supervisor().run()
    return 0
