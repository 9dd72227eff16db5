"""Copy the database, the stored files and the secret key to a new folder, even while serving."""

import argparse
import sys
from pathlib import Path

from docflow.cli.service import configured
from ocr import DocumentError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.epilog = "It needs the service's settings. The backup holds every document and secret."


def run(arguments: argparse.Namespace) -> int:
    with configured(migrate=False):  # an older version may be serving from this database
        from docflow.operations import backups

        try:
            manifest = backups.back_up(arguments.folder)
        except (backups.BackupError, DocumentError, OSError) as error:
            sys.exit(f"docflow: no backup was made: {error}")
    print(f"Backed up {manifest.jobs:,} job(s) to {arguments.folder}.")
    if manifest.missing:
        print(
            f"docflow: the backup lacks {len(manifest.missing):,} file(s) that are not in the "
            f"storage, such as {manifest.missing[0]}. Is DOCFLOW_STORAGE the service's? "
            f"{backups.MANIFEST} lists them all.",
            file=sys.stderr,
        )
    if manifest.damaged:
        print(
            f"docflow: {len(manifest.damaged):,} original(s) in the storage, and so in the backup, "
            f"differ from what was uploaded, such as {manifest.damaged[0]}. Upload them again, "
            f"and keep your earlier backups. {backups.MANIFEST} lists them all.",
            file=sys.stderr,
        )
    return 1 if manifest.missing or manifest.damaged else 0
