"""Hear of changes in a folder from the operating system. Listing finds whatever this misses."""

import logging
import os
from collections.abc import Callable
from threading import Event

from django.conf import settings

from docflow.buckets import keys
from docflow.buckets.folder import FolderBucket

logger = logging.getLogger(__name__)

STEP_MILLISECONDS = 200


def report_changes(bucket: FolderBucket, report: Callable[[str], None], stop: Event) -> None:
    """Call `report` with the key of each file that is written, moved or deleted, until stopped."""
    from watchfiles import watch

    last_fault = None
    while not stop.is_set():
        try:
            for changes in watch(
                bucket.root,
                watch_filter=None,
                step=STEP_MILLISECONDS,
                debounce=STEP_MILLISECONDS,
                stop_event=stop,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                for path in sorted({path for _, path in changes}):
                    report(keys.from_path(os.path.relpath(path, bucket.root)))
        except (OSError, RuntimeError) as error:  # too many folders, or a name that is not UTF-8
            if type(error) is not last_fault:
                logger.info("Bucket %s: only listing will find some files: %s", bucket.name, error)
            last_fault = type(error)
            stop.wait(settings.RETRY_INTERVAL if isinstance(error, OSError) else 1)
