"""`docflow nlpipe server`: turn the flags of NLPipe's server into settings, and start serving."""

import os
import secrets
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from analysis import nlp
from docflow.cli.serve import serve
from docflow.cli.service import configured
from docflow.nlpipe.directory import FSClient
from docflow.nlpipe.supervisor import run_round_robin

if TYPE_CHECKING:
    from docflow.accounts.models import Client

NAMESPACE = "nlpipe"  # NLPipe has one store for all callers
OWN_CLIENT = "nlpipe-server"  # stands for the directory, and for callers without a token


def run(arguments: Namespace) -> int:
    if arguments.print_token:
        with configured():
            print(f"Authentication token:\n{_issue_token()}")
        return 0
    chosen = _choose_modules(arguments.workers or [])
    _apply_flags(arguments, chosen)
    with configured():
        owner = _own_client()
        processes = (
            _directory_processes(FSClient(arguments.directory), owner, chosen)
            if arguments.directory
            else {}
        )
    if arguments.workers is None:
        print("Texts sent here wait for outside workers. To process them too, add --workers.")
    if arguments.disable_authentication:
        print("Authentication is disabled: whoever can reach this port may use NLPipe's routes.")
    return serve(NAMESPACE, **processes)


def _choose_modules(names: list[str]) -> list[str]:
    """The modules' names, after making any dotted paths known to the whole service."""
    if paths := [name for name in names if not nlp.is_name(name)]:
        _extend("DOCFLOW_MODULES", *paths)
        # As under `python -m`, a class may be in the current folder. Engines start afresh.
        sys.path.append(str(Path.cwd()))
        _extend("PYTHONPATH", str(Path.cwd()), separator=os.pathsep)
    return [nlp.load_or_import(name).name for name in names]


def _apply_flags(arguments: Namespace, chosen: list[str]) -> None:
    host = arguments.host.strip("[]")
    os.environ["DOCFLOW_BIND"] = f"{f'[{host}]' if ':' in host else host}:{arguments.port}"
    os.environ["DOCFLOW_TEXT_MODULES"] = "none" if arguments.workers is None else ",".join(chosen)
    if arguments.disable_authentication:
        os.environ["DOCFLOW_NLPIPE_GUEST"] = OWN_CLIENT
    if arguments.verbose:
        os.environ["DOCFLOW_LOG_LEVEL"] = "DEBUG"


def _extend(setting: str, *items: str, separator: str = ",") -> None:
    os.environ[setting] = separator.join(filter(None, [os.environ.get(setting), *items]))


def _issue_token() -> str:
    """Each token is a client of its own, so earlier ones go on working and any can be revoked."""
    from docflow.accounts.clients import Credentials, add_client

    credentials = Credentials()
    add_client(f"{NAMESPACE}-{secrets.token_hex(4)}", credentials, shared_namespace=NAMESPACE)
    return credentials.token


def _own_client() -> "Client":
    from docflow.accounts.clients import Credentials, add_client
    from docflow.accounts.models import Client

    existing = Client.objects.filter(name__iexact=OWN_CLIENT).first()
    return existing or add_client(OWN_CLIENT, Credentials(), shared_namespace=NAMESPACE)


def _directory_processes(
    directory: FSClient, owner: "Client", chosen: list[str]
) -> dict[str, Callable[[], None]]:
    from docflow.compat.nlpipe.adoption import Adopter

    directory.result_dir.mkdir(parents=True, exist_ok=True)
    adopter = Adopter(directory, owner)
    print(f"Adopting the results in {directory.result_dir}", flush=True)
    adopter.adopt_new()
    for name in adopter.unknown_modules():
        print(f"Passing over {name}, which is not a known module. Add it to DOCFLOW_MODULES.")
    worker = partial(run_round_robin, directory, chosen or nlp.known_names())
    return {"adopter": adopter.run, "directory worker": worker}
