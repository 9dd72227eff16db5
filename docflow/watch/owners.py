"""The client that owns a watch's jobs. If the watch names none, one is chosen once and kept."""

from collections.abc import Iterable

from docflow.accounts.models import Client
from docflow.core.database import digest
from docflow.watch.models import DefaultOwner, Watch


class NoOwner(Exception):
    """The watch's owner cannot be given jobs at present. No other client stands in for it."""


def owner_of(watch: Watch) -> Client:
    """The client for a new job. If none was chosen yet, this chooses one."""
    if not _names_owner(watch) and not _default(watch):
        _assign(watch, candidate(watch))
    client = current_owner(watch)
    if reason := why_waiting(watch, client):
        raise NoOwner(reason)
    if not client:
        raise NoOwner("There is no client yet.")
    return client


def current_owner(watch: Watch) -> Client | None:
    if watch.owner_id:
        return Client.objects.get(pk=watch.owner_id)
    if watch.owner_in_setting:
        return Client.objects.filter(name=watch.owner_in_setting).first()
    default = _default(watch)
    return default.client if default else None


def candidate(watch: Watch) -> Client | None:
    """The client that would be chosen now."""
    return _grantee(watch) or Client.objects.order_by("id").first()


def why_waiting(watch: Watch, owner: Client | None) -> str:
    """Why the watch's current owner can get no jobs, if that is so."""
    if not owner:
        name = watch.owner_in_setting
        return name and f"There is no client {name}. Add it, or name another owner."
    if not owner.is_active:
        return f"The owner {owner} is turned off. Turn it on, or name another owner."
    if not _names_owner(watch) and watch.bucket not in owner.buckets:
        default = _default(watch)
        if default and default.needs_grant:
            return f"The owner {owner} has lost the bucket. Grant it again, or name an owner."
    return ""


def assign_granted(watches: Iterable[Watch]) -> None:
    """Choose the owner of each watch that has none, if a client was granted its bucket.

    The others wait for their first file, since a grant often follows the first start.
    """
    for watch in watches:
        if not _names_owner(watch) and not _default(watch):
            _assign(watch, _grantee(watch))


def forget_default(watch: Watch) -> None:
    """For a new watch, which must not inherit the owner of an earlier one of its folder."""
    if not any(str(other) == str(watch) for other in Watch.objects.exclude(pk=watch.pk)):
        DefaultOwner.objects.filter(digest=digest(str(watch))).delete()


def _names_owner(watch: Watch) -> bool:
    return bool(watch.owner_id or watch.owner_in_setting)


def _default(watch: Watch) -> DefaultOwner | None:
    return DefaultOwner.objects.filter(digest=digest(str(watch))).select_related("client").first()


def _grantee(watch: Watch) -> Client | None:
    clients = Client.objects.order_by("-is_active", "id")
    return next((client for client in clients if watch.bucket in client.buckets), None)


def _assign(watch: Watch, client: Client | None) -> None:
    if client:
        fields = {"client": client, "needs_grant": watch.bucket in client.buckets}
        DefaultOwner.objects.get_or_create(fields, digest=digest(str(watch)))
