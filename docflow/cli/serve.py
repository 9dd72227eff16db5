"""Bring the database up to date, then run the web server, workers, deliveries and watches."""

import argparse
import logging
import os
import secrets
import shlex
import socket
import sys
from collections.abc import Callable
from typing import NamedTuple

from django.conf import settings
from django.db import IntegrityError, transaction

from docflow.cli.service import configured

logger = logging.getLogger(__name__)

ADMIN = "admin"
FIRST_CLIENT = "default"


class FirstLogin(NamedTuple):
    password: str
    token: str
    webhook_secret: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Settings come from the environment, such as DOCFLOW_BIND=0.0.0.0:8085."


def run(arguments: argparse.Namespace) -> int:
    return serve()


def serve(shared_namespace: str = "", **more_processes: Callable[[], None]) -> int:
    with configured():
        from docflow.operations import startup
        from docflow.server.gunicorn_app import WebServer, listen
        from docflow.server.supervisor import Supervisor
        from docflow.workers.sender import run_sender

        startup.check()
        more_processes |= _watcher()
        listener = listen()
        print(_welcome(_address(listener), _first_login(shared_namespace)), flush=True)
        for problem in startup.unknown_clients():
            logger.warning("%s", problem)
    Supervisor(web=lambda: WebServer(listener).run(), sender=run_sender, **more_processes).run()
    return 0


def _watcher() -> dict[str, Callable[[], None]]:
    """The watcher's process, if there is a bucket. Raises if their settings are wrong."""
    from docflow.accounts import grants
    from docflow.compat.enhancer.tracking import submit_fetched
    from docflow.watch import configuration
    from docflow.watch.watcher import Watcher

    buckets = grants.configured()
    configuration.apply_setting()
    return {"watcher": Watcher(submit_fetched).run} if buckets else {}


def _first_login(shared_namespace: str) -> FirstLogin | None:
    from django.contrib.auth.models import User

    from docflow.accounts.clients import Credentials, add_client, check_secret_key
    from docflow.accounts.models import Client

    if User.objects.exists():
        return None
    credentials, password = Credentials(), secrets.token_hex(10)
    is_taken = Client.objects.filter(name__iexact=FIRST_CLIENT).exists()
    try:
        with transaction.atomic():
            User.objects.create_superuser(ADMIN, password=password)
            name = f"{FIRST_CLIENT}-{secrets.token_hex(2)}" if is_taken else FIRST_CLIENT
            add_client(name, credentials, shared_namespace=shared_namespace)
    except IntegrityError:  # a server that started at the same moment has printed the login
        check_secret_key()
        return None
    return FirstLogin(password, credentials.token, credentials.webhook_secret)


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _welcome(address: str, first: FirstLogin | None) -> str:
    if first:
        access = [
            f"  Login:          {ADMIN}",
            f"  Password:       {first.password}",
            f"  API token:      {first.token}",
            f"  Webhook secret: {first.webhook_secret}",
            "  Keep these: they are shown only this once.",
        ]
    else:
        reset = _command("django", "changepassword", ADMIN, "--settings=docflow.settings")
        access = [
            f"  To reset the login: {reset}",
            f"  For another token:  {_command('docflow', 'client', 'add', 'NAME')}",
        ]
    if settings.PUBLIC_URL:
        access.insert(0, f"  Dashboard:      {settings.PUBLIC_URL}/admin/")
    token = first.token if first else "$DOCFLOW_TOKEN"
    upload = shlex.quote(f"file=@{settings.PACKAGE / 'sample.pdf'}")
    url = f"{address}/api/v1/jobs/?wait=60"
    return "\n".join(
        [
            f"docflow is at {address}/ (data in {settings.DATA_DIR})",
            "",
            *access,
            "",
            "Try it:" if first else "Try it, with your token in DOCFLOW_TOKEN:",
            f'  curl -H "Authorization: Bearer {token}" -F {upload} "{url}"',
            "",
        ]
    )


def _command(module: str, *words: str) -> str:
    """A command line for another shell, which may lack this one's settings."""
    folder = shlex.quote(str(settings.DATA_DIR))
    prefix = f"DOCFLOW_DATA_DIR={folder} " if "DOCFLOW_DATA_DIR" in os.environ else ""
    return prefix + shlex.join([sys.executable, "-m", module, *words])
