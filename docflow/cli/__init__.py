"""The `docflow` command. Only the module of the command that is named gets imported."""

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence

from docflow import __version__

COMMANDS = {
    "serve": "run the service: web, workers and deliveries",
    "worker": "run workers only",
    "process": "read files or folders, with no server",
    "inspect": "draw what is found on a page, and say why tables and fields are kept or dropped",
    "submit": "send files or folders to a server and save the results",
    "nlpipe": "NLPipe's client, worker and server",
    "client": "manage API clients",
    "models": "list or install languages and spaCy models",
    "doctor": "check this machine's settings and all that the service needs",
    "backup": "copy the database, the files and the secret key to a folder",
    "restore": "fill an empty installation from a backup",
}
INTERRUPTED = 128 + signal.SIGINT


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="docflow", description="Searchable PDFs, text, tables and form fields from documents."
    )
    parser.add_argument("--version", action="version", version=f"docflow {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary)
            if words[:1] == [name]:
                module = importlib.import_module(f"docflow.cli.{name}")
                command.description = module.__doc__
                module.add_arguments(command)
        arguments = parser.parse_args(words or ["--help"])
        return module.run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
