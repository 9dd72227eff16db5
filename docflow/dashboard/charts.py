"""The overview's charts, with a bar for each minute of the last hour."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from statistics import fmean
from typing import NamedTuple

from django.db.models import CharField, Count
from django.db.models.functions import Cast, Left

from docflow.dashboard.wording import counted, duration
from docflow.jobs.models import Job, StoredPage

MINUTES = 60
WAITS_SAMPLED = 3000


class Bar(NamedTuple):
    minute: datetime
    share: float  # of the tallest bar, in per cent
    label: str


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    peak: str
    summary: str


def last_hour(now: datetime) -> list[Chart]:
    this_minute = now.replace(second=0, microsecond=0)
    minutes = [this_minute - timedelta(minutes=back) for back in reversed(range(MINUTES))]
    return [_pages_chart(minutes), _waiting_chart(minutes)]


def _pages_chart(minutes: list[datetime]) -> Chart:
    # Cut from the stored text, since on SQLite `TruncMinute` calls Python for every row.
    minute = Left(Cast("read_at", CharField()), len("2000-01-01 00:00"))
    read = StoredPage.objects.filter(read_at__gte=minutes[0]).values_list(minute)
    counts = {
        datetime.fromisoformat(text).replace(tzinfo=UTC): count
        for text, count in read.annotate(count=Count("*"))
    }
    total = counted(sum(counts.values()), "page")
    summary = f"{total} in the last hour" if counts else ""
    return _chart("Pages per minute", minutes, counts, lambda n: counted(int(n), "page"), summary)


def _waiting_chart(minutes: list[datetime]) -> Chart:
    # Written as an exclusion, or the database might scan the index of all jobs without texts.
    started = Job.objects.filter(started_at__gte=minutes[0]).exclude(document=None)
    started = started.order_by("-started_at")
    waits = defaultdict(list)
    for created_at, started_at in started.values_list("created_at", "started_at")[:WAITS_SAMPLED]:
        wait = max((started_at - created_at).total_seconds(), 0)
        waits[started_at.replace(second=0, microsecond=0)].append(wait)
    means = {minute: fmean(seconds) for minute, seconds in waits.items()}
    summary = f"The latest jobs waited {duration(means[max(means)])}" if means else ""
    return _chart("Waiting time before a job starts", minutes, means, duration, summary)


def _chart(
    title: str,
    minutes: list[datetime],
    values: Mapping[datetime, float],
    format_value: Callable[[float], str],
    summary: str,
) -> Chart:
    peak = max([1, *values.values()])
    bars = [
        Bar(minute, round(100 * values[minute] / peak, 1), format_value(values[minute]))
        if minute in values
        else Bar(minute, 0, "")
        for minute in minutes
    ]
    return Chart(title, bars, format_value(peak), summary)
