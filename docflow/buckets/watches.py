"""Which watches there are, and which files are each one's to take."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.forms.models import model_to_dict

from docflow.accounts.models import Client
from docflow.buckets import keys
from docflow.buckets.models import Watch
from docflow.database import digest
from docflow.pipeline.folders import DOCUMENT_SUFFIX
from ocr.errors import DocumentError

OPTIONS = {
    "owner": "owner_name",
    "write": "write",
    "output": "output_folder",
    "done": "done_folder",
    "language": "language",
    "priority": "priority",
}
# Thumbnails and deleted files, as file servers keep them.
SERVER_FOLDERS = {"@eaDir", "@Recycle", "#recycle", "#snapshot", "$RECYCLE.BIN"}


@dataclass(frozen=True)
class Scope:
    folder: str
    excluded: tuple[str, ...]

    @classmethod
    def of(cls, watch: Watch, watches: Iterable[Watch]) -> "Scope":
        """Without the folders inside it that take results or have a watch of their own."""
        inner = {
            folder
            for other in watches
            if other.bucket == watch.bucket
            for folder in (other.folder, other.output_folder, other.done_folder)
            if folder and keys.is_inside(folder, watch.folder)
        }
        return cls(watch.folder, tuple(sorted(f"{folder}/" for folder in inner)))

    def covers(self, key: str) -> bool:
        if not DOCUMENT_SUFFIX.fullmatch(key, key.rfind(".")) or key.startswith(self.excluded):
            return False
        parts = key[len(self.folder) :].split("/")
        is_hidden = any(part.startswith(".") or part in SERVER_FOLDERS for part in parts)
        return keys.is_inside(key, self.folder) and not is_hidden


def check_setting() -> None:
    for item in settings.WATCHES:
        _parse(item)


def apply_setting() -> None:
    """Make the rows that show DOCFLOW_WATCH match it, or say what is wrong with it."""
    Watch.objects.exclude(setting_digest__in=_own_digests()).exclude(setting="").delete()
    for item in settings.WATCHES:
        _row_for(item)


def current() -> list[Watch]:
    """Those made in the dashboard, and those of this machine's setting."""
    own = _own_digests()
    watches = [w for w in Watch.objects.all() if not w.setting or w.setting_digest in own]
    # A machine with another setting removes these rows when it starts.
    shown = {watch.setting_digest for watch in watches}
    return watches + [_row_for(item) for item in settings.WATCHES if digest(item) not in shown]


def owner_of(watch: Watch) -> Client:
    clients = Client.objects.filter(is_active=True).order_by("id")
    if watch.owner_id:
        owner = clients.filter(pk=watch.owner_id).first()
    elif name := _options(watch.setting).get("owner_name"):
        owner = clients.filter(name=name).first()
    else:
        owner = next((c for c in clients if watch.bucket in c.buckets), None) or clients.first()
    if not owner:
        raise DocumentError("no_owner", "Its owner is not an active client, so files are waiting.")
    return owner


def _own_digests() -> list[str]:
    return [digest(item) for item in settings.WATCHES]


def _parse(item: str) -> Watch:
    bucket, _, folder = item.partition("?")[0].partition("/")
    fields = _options(item) | {"bucket": bucket, "folder": unquote(folder), "setting": item}
    fields.pop("owner_name", None)  # looked up for each file, since the client may be added later
    watch = Watch(setting_digest=digest(item), **fields)
    try:
        watch.full_clean(validate_unique=False)
    except ValidationError as error:
        raise ImproperlyConfigured(f"DOCFLOW_WATCH: {item}: {' '.join(error.messages)}") from None
    return watch


def _row_for(item: str) -> Watch:
    fields = model_to_dict(_parse(item), exclude=["id"]) | {"setting": item}
    return Watch.objects.get_or_create(fields, setting_digest=digest(item))[0]


def _options(item: str) -> dict[str, str]:
    given = dict(parse_qsl(item.partition("?")[2], keep_blank_values=True))
    if unknown := ", ".join(sorted(given.keys() - OPTIONS.keys())):
        raise ImproperlyConfigured(
            f"DOCFLOW_WATCH: {item}: no option {unknown}. Choose from {', '.join(OPTIONS)}."
        )
    if "language" in given:
        given["language"] = given["language"].replace(" ", "+")  # which a query takes for a space
    return {OPTIONS[name]: value for name, value in given.items()}
