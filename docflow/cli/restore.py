"""Fill an empty database and storage from a folder that `docflow backup` made."""

import argparse
import os
import sys
from pathlib import Path

from docflow.cli.service import check_data_folder, configured
from ocr import DocumentError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the backup")
    parser.epilog = "Run it before the first `docflow serve`, with the settings that will be used."


def run(arguments: argparse.Namespace) -> int:
    os.umask(os.umask(0) | 0o007)  # like any stored file, the restored ones are not for every user
    with configured(migrate=False):  # the backup decides which tables are made first
        from docflow.operations import backups

        check_data_folder()
        try:
            manifest = backups.restore(arguments.folder)
        except (backups.BackupError, DocumentError, OSError) as error:
            sys.exit(f"docflow: not restored: {error}")
    print(f"Restored {manifest.jobs:,} job(s), as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    return 0
