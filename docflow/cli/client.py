"""Manage the programs that may send jobs."""

import argparse
import json
import sys
from dataclasses import asdict

from django.core.exceptions import ValidationError

from docflow.cli.service import configured
from ocr import DocumentError

ADOPTABLE = ("token", "access_key", "secret_key")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="make a client, and print its credentials as JSON")
    add.add_argument("name", help="letters, digits, hyphens and underscores")
    add.add_argument(
        "--bucket", action="append", default=[], metavar="NAME", help="grant a bucket; repeatable"
    )
    add.add_argument(
        "--highest-priority", type=int, metavar="N", help="the most it may ask for (default: any)"
    )
    add.add_argument(
        "--namespace", default="", help="share texts with the other clients that have this name"
    )
    add.add_argument(
        "--invoice-webhook", default="", metavar="URL", help="post its invoices' outcomes here"
    )
    retention = add.add_argument_group("erase the client's jobs (default: keep them for ever)")
    retention.add_argument("--keep-days", type=int, metavar="N", help="N days after they end")
    retention.add_argument(
        "--erase-once-delivered", action="store_true", help="once the client has their results"
    )
    callbacks = add.add_argument_group("Basic credentials for the client's callback receiver")
    callbacks.add_argument("--callback-username", default="")
    callbacks.add_argument("--callback-password", default="")
    existing = add.add_argument_group("adopt credentials that the client already has")
    for name in ADOPTABLE:
        existing.add_argument(f"--{name.replace('_', '-')}")


def run(arguments: argparse.Namespace) -> int:
    adopted = {name: value for name in ADOPTABLE if (value := getattr(arguments, name))}
    if ("access_key" in adopted) != ("secret_key" in adopted):
        sys.exit("docflow: give both --access-key and --secret-key, or neither.")
    with configured():
        from docflow.accounts import grants
        from docflow.accounts.clients import Credentials, add_client
        from docflow.accounts.models import MAX_PRIORITY, Activity
        from docflow.deliveries.addresses import check_callback

        credentials, highest = Credentials(**adopted), arguments.highest_priority
        try:
            if arguments.invoice_webhook:
                check_callback(arguments.invoice_webhook)
            add_client(
                arguments.name,
                credentials,
                callback_username=arguments.callback_username,
                callback_password=arguments.callback_password,
                buckets=arguments.bucket,
                highest_priority=MAX_PRIORITY if highest is None else highest,
                shared_namespace=arguments.namespace,
                invoice_webhook_url=arguments.invoice_webhook,
                keep_days=arguments.keep_days,
                erases_delivered=arguments.erase_once_delivered,
            )
        except DocumentError as error:
            sys.exit(f"docflow: invoice webhook: {error.message}")
        except ValidationError as error:
            problems = (_field_error(field, each[0]) for field, each in error.error_dict.items())
            sys.exit(f"docflow: {' '.join(problems)}")
        Activity.record("(command line)", "Added a client", arguments.name)
        for name in sorted(set(arguments.bucket) - set(grants.names())):
            print(f"docflow: warning: DOCFLOW_BUCKETS has no bucket {name} here.", file=sys.stderr)
    print(json.dumps({"name": arguments.name} | asdict(credentials), indent=2))
    return 0


def _field_error(field: str, error: ValidationError) -> str:
    reason = "Another client has it." if error.code == "unique" else error.messages[0]
    return f"{field.removesuffix('_digest').replace('_', ' ')}: {reason}"
