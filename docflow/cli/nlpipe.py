"""Send texts to modules, work for them, or serve them, with the arguments that NLPipe takes."""

import logging
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from typing import Any, NamedTuple

from analysis import nlp
from docflow.nlpipe import NLPipeError, get_client
from docflow.pipeline import limits

DEFAULT_PORT = "5001"
LOG_FORMAT = "[%(asctime)s %(name)-12s %(levelname)-5s] %(message)s"


class Argument(NamedTuple):
    name: str  # that of the client's parameter
    options: dict[str, Any]


TEXT = {"metavar": "TEXT", "help": "- reads standard input"}
DOC, RESULT = Argument("doc", TEXT), Argument("result", TEXT)
ID = Argument("id", {"metavar": "ID"})
CHOSEN_ID = Argument("id", {"metavar": "ID", "nargs": "?"})
IDS = Argument("ids", {"metavar": "ID", "nargs": "+"})
FORMAT = Argument("--format", {"help": "such as csv or json"})

# Each verb is a method of the client.
VERBS = {
    "process": ("queue a text and print its id", [DOC, CHOSEN_ID]),
    "process_inline": ("queue a text, wait, and print its result", [DOC, CHOSEN_ID, FORMAT]),
    "status": ("print a text's state", [ID]),
    "result": ("print a text's result", [ID, FORMAT]),
    "bulk_status": ("print the states of several texts", [IDS]),
    "bulk_result": ("print the results of several texts", [IDS, FORMAT]),
    "store_result": ("end a claimed text with a result", [ID, RESULT]),
    "store_error": ("end a claimed text with an error", [ID, RESULT]),
    "check": ("test the module's back end from this machine", []),
}


def add_arguments(parser: ArgumentParser) -> None:
    roles = parser.add_subparsers(required=True, metavar="ROLE")
    for name, summary, declare, act in (
        ("client", "send texts and fetch results", _client_arguments, _run_client),
        ("worker", "process the texts of a server or a directory", _worker_arguments, _run_worker),
        ("server", "run the service on NLPipe's port", _server_arguments, _run_server),
    ):
        role = roles.add_parser(name, help=summary)
        role.add_argument("--verbose", "-v", action="store_true", help="log more")
        role.set_defaults(act=act)
        declare(role)


def run(arguments: Namespace) -> int:
    try:
        return arguments.act(arguments)
    except (NLPipeError, nlp.Unavailable, OSError, ValueError) as error:
        if arguments.verbose:
            raise
        print(f"docflow: {error}", file=sys.stderr)
        return 1


def _connection_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("server", metavar="SERVER", help="a URL, or else a directory")
    parser.add_argument("--token", "-t", help="default: NLPIPE_TOKEN, then ./.nlpipe_token")


def _client_arguments(parser: ArgumentParser) -> None:
    _connection_arguments(parser)
    parser.add_argument("module", metavar="MODULE")
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    for name, (summary, parameters) in VERBS.items():
        verb = verbs.add_parser(name, help=summary)
        added = [verb.add_argument(argument.name, **argument.options) for argument in parameters]
        verb.set_defaults(parameters=[action.dest for action in added])


def _worker_arguments(parser: ArgumentParser) -> None:
    _connection_arguments(parser)
    parser.add_argument("modules", nargs="+", metavar="MODULE", help="a name or a dotted path")
    parser.add_argument(
        "--processes", "-p", type=limits.count, default=1, metavar="N", help="for each module"
    )
    parser.add_argument("--quit", "-q", action="store_true", help="end once no text is waiting")


def _server_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        nargs="?",
        default=os.environ.get("NLPIPE_DIR"),
        metavar="DIR",
        help="an NLPipe directory to adopt and work for (default: NLPIPE_DIR, or none)",
    )
    host, port = os.environ.get("NLPIPE_HOST"), os.environ.get("NLPIPE_PORT")
    parser.add_argument("--host", "-H", default=host or "localhost", help="or NLPIPE_HOST")
    parser.add_argument("--port", "-p", default=port or DEFAULT_PORT, help="or NLPIPE_PORT")
    parser.add_argument(
        "--workers", "-w", nargs="*", metavar="MODULE", help="process these modules; bare, all"
    )
    parser.add_argument("--debug", "-d", dest="verbose", action="store_true", help="log more")
    parser.add_argument(
        "--disable-authentication", "-A", action="store_true", help="ask no caller for a token"
    )
    parser.add_argument("--print-token", "-T", action="store_true", help="issue a token and end")


def _run_client(arguments: Namespace) -> int:
    _start_logging(arguments.verbose)
    values = {name: getattr(arguments, name) for name in arguments.parameters}
    values |= {name: _text(values[name]) for name in (DOC.name, RESULT.name) if name in values}
    client = get_client(arguments.server, arguments.token)
    try:
        answer = getattr(client, arguments.verb)(arguments.module, **values)
    except AssertionError as error:  # how NLPipe's modules refuse a format
        raise ValueError(f"{arguments.module} cannot give that format. {error}") from error
    if answer is not None:
        sys.stdout.buffer.write(f"{answer}\n".encode())
    return 0


def _run_worker(arguments: Namespace) -> int:
    from docflow.nlpipe.supervisor import run_workers

    _start_logging(arguments.verbose)
    limits.task_timeout()  # a bad setting is better refused before any claim
    limits.attempts()
    sys.path.append("")  # as under `python -m`, a class may be in the current folder
    modules = [nlp.load_or_import(name) for name in arguments.modules]
    client = get_client(arguments.server, arguments.token)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    return 0 if run_workers(client, modules, arguments.processes, arguments.quit) else 1


def _run_server(arguments: Namespace) -> int:
    from docflow.cli import nlpipe_server

    return nlpipe_server.run(arguments)


def _text(argument: str) -> str:
    """Read as bytes, since a changed line ending would change the id."""
    try:
        return (sys.stdin.buffer.read() if argument == "-" else os.fsencode(argument)).decode()
    except UnicodeDecodeError as error:
        raise ValueError(f"The text is not UTF-8: {error}.") from error


def _start_logging(verbose: bool) -> None:
    logging.basicConfig(level=logging.DEBUG if verbose else logging.INFO, format=LOG_FORMAT)
