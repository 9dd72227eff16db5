"""Start-up checks of this machine's settings against the database."""

import logging

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import storages

from docflow.accounts.models import STAFF_CLIENT, Client
from docflow.jobs import originals

logger = logging.getLogger(__name__)


def check() -> None:
    """Raise ImproperlyConfigured if this machine's workers would fail every job."""
    storages["default"]  # creating the storage validates its address
    try:
        originals.check_mounted()
    except OSError as error:
        if settings.WORKERS and isinstance(error, originals.WrongStorage):
            raise ImproperlyConfigured(str(error)) from None
        logger.warning("The storage cannot be used at present: %s", error)


def unknown_clients() -> list[str]:
    """What is wrong with the clients that settings name for callers without credentials."""
    named = [("DOCFLOW_OPEN_NETWORKS", name) for _, name in settings.OPEN_NETWORKS]
    if settings.NLPIPE_GUEST:
        named.append(("DOCFLOW_NLPIPE_GUEST", settings.NLPIPE_GUEST))
    faults = []
    for setting, name in named:
        if name.lower() == STAFF_CLIENT:
            faults.append(
                f"{setting} names {name}, which is kept for staff, so its callers are refused. "
                "Name another client."
            )
        elif not Client.objects.filter(name=name).exists():
            faults.append(f"{setting} names no such client: run `docflow client add {name}`.")
    return faults
