"""Faults in one machine's settings that show only against the database."""

import logging

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import default_storage, storages

from docflow.accounts.models import STAFF_CLIENT, Client
from docflow.jobs.models import Document

logger = logging.getLogger(__name__)

DOCUMENTS_TRIED = 3  # so that one lost file does not keep a machine from starting


class WrongStorage(ImproperlyConfigured):
    """It is not the one that holds the database's documents."""


def check() -> None:
    """Raise ImproperlyConfigured if this machine's workers would fail every job."""
    storages["default"]  # which checks its address
    try:
        check_storage()
    except OSError as error:
        logger.warning("The storage cannot be used at present: %s", error)
    except WrongStorage as error:
        if settings.WORKERS:
            raise
        logger.warning("%s", error)


def check_storage() -> None:
    place = settings.STORAGE or default_storage.path("")
    keys = dict(Document.objects.order_by("-id").values_list("key", "id")[:DOCUMENTS_TRIED])
    if any(map(default_storage.exists, keys)):
        return
    if Document.objects.filter(pk__in=keys.values()).exists():  # and were not deleted meanwhile
        raise WrongStorage(
            f"The newest documents are not in {place}. Every machine needs the same "
            "DOCFLOW_STORAGE, and a share must be mounted. If the files are lost, restore a "
            "backup, or serve with DOCFLOW_WORKERS=0 and delete their jobs."
        )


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
