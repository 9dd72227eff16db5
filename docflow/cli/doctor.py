"""Check this machine's settings and all that the service needs. It migrates and mails nothing."""

import argparse

from django.core.exceptions import ImproperlyConfigured

from docflow.cli.service import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Give it the service's settings. The exit status is 1 if anything failed."


def run(arguments: argparse.Namespace) -> int:
    try:
        start_django()
    except ImproperlyConfigured as error:
        _show("FAIL", "settings", str(error))
        return 1
    from docflow.operations.doctor import FAIL, findings

    verdicts = set()
    for finding in findings():
        _show(*finding)
        verdicts.add(finding.verdict)
    return 1 if FAIL in verdicts else 0


def _show(verdict: str, subject: str, text: str) -> None:
    print(f"{verdict:6}{subject:12}{text}", flush=True)
