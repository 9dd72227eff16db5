from datetime import datetime
from typing import Any

from django import template
from django.utils import dateformat, timezone
from django.utils.html import format_html, format_html_join

from docflow.dashboard import wording
from docflow.jobs.models import Job, StoredPage
from docflow.pipeline.outputs import OUTPUTS
from ocr import Box

register = template.Library()
register.filter(wording.counted)
register.filter(wording.duration)


@register.filter
def protocol(name: str) -> str:
    return wording.PROTOCOL_LABELS.get(name, name)


@register.filter
def output(name: str) -> str:
    return OUTPUTS[name].label


@register.filter
def languages(codes: str) -> str:
    return ", ".join(map(wording.language_name, codes.split("+")))


@register.filter
def plain_error(failed: Job | StoredPage) -> str:
    cause = wording.ERRORS.get(failed.error_code, failed.error_message)
    return f"{cause} {wording.REMEDIES.get(failed.error_code, '')}".strip()


@register.filter
def state(status: str) -> str:
    return wording.STATES[status]


@register.filter
def has_stop_switch(job: Any) -> bool:
    """Whether the switch would do anything, for a job from `listing.with_row_details`."""
    return job.is_flagged or job.status not in Job.ENDED or job.has_pending_delivery


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.simple_tag
def local_time(at: datetime, seconds: bool = False) -> str:
    """In local time, with no more of the date than a reader needs."""
    local, today = timezone.localtime(at), timezone.localdate()
    day = dateformat.format(local, "j M" if local.year == today.year else "j M Y")
    time = dateformat.format(local, "H:i:s" if seconds else "H:i")
    day = "Today" if local.date() == today else day
    return format_html('<time datetime="{}">{}, {}</time>', local.isoformat(), day, time)


@register.filter
def placed(box: Box) -> str:
    """The attributes of an SVG rectangle."""
    sides = (round(side, 1) for side in (box.left, box.top, max(box.width, 0), max(box.height, 0)))
    return format_html('x="{}" y="{}" width="{}" height="{}"', *sides)


@register.filter
def marked(spans: list[tuple[str, str]]) -> str:
    """The text of a cell or a field, with the CSS classes of its unsure words and its hits."""
    return format_html_join("", '<span class="{1}">{0}</span>', spans)
