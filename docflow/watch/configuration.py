"""Which watches there are: those made in the dashboard, and those of DOCFLOW_WATCH."""

from urllib.parse import parse_qsl, unquote

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.forms.models import model_to_dict

from docflow.accounts import grants
from docflow.core.database import digest
from docflow.pipeline.folders import SCANS
from docflow.watch import owners
from docflow.watch.models import ScansFolder, Watch

OPTIONS = {
    "owner": "owner_name",
    "write": "write",
    "output": "output_folder",
    "done": "done_folder",
    "language": "language",
    "formats": "formats",
    "split": "split",
    "priority": "priority",
}
BUCKET_GONE = (
    "DOCFLOW_BUCKETS no longer names its bucket. Name it there again, or choose another bucket."
)


def check_setting() -> None:
    for item in settings.WATCHES:
        _parse(item)


def apply_setting() -> None:
    """Synchronise the Watch rows with DOCFLOW_WATCH. An invalid setting raises an error."""
    Watch.objects.exclude(setting_digest__in=_own_digests()).exclude(setting="").delete()
    for item in settings.WATCHES:
        _row_for(item)
    Watch.objects.filter(setting="").exclude(bucket__in=grants.names()).update(problem=BUCKET_GONE)
    owners.assign_granted(current())


def current() -> list[Watch]:
    """Those made in the dashboard, and those of this machine's setting."""
    own = _own_digests()
    watches = [w for w in Watch.objects.all() if not w.setting or w.setting_digest in own]
    # A machine with another setting removes these rows when it starts.
    shown = {watch.setting_digest for watch in watches}
    return watches + [_row_for(item) for item in settings.WATCHES if digest(item) not in shown]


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
    watch = _parse(item)
    if (
        "formats" not in _options(item)
        and ScansFolder.objects.filter(pk=digest(str(watch))).exists()
    ):
        watch.formats = SCANS
    fields = model_to_dict(watch, exclude=["id"]) | {"setting": item}
    return Watch.objects.get_or_create(fields, setting_digest=digest(item))[0]


def _options(item: str) -> dict[str, str]:
    given = dict(parse_qsl(item.partition("?")[2], keep_blank_values=True))
    if unknown := ", ".join(sorted(given.keys() - OPTIONS.keys())):
        raise ImproperlyConfigured(
            f"DOCFLOW_WATCH: {item}: no option {unknown}. Choose from {', '.join(OPTIONS)}."
        )
    if "language" in given:
        # A query string decodes + as a space.
        given["language"] = given["language"].replace(" ", "+")
    return {OPTIONS[name]: value for name, value in given.items()}
